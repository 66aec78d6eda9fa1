"""Checks of a collar's battery divider, and of its standby."""

import time
from collections.abc import Callable

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.collar import Collar

from ..link.battery import ask_battery
from ..link.connection import Connection, Refused
from ..link.messages import Message
from ..link.minutes import Status
from .finding import Finding, Outcome, judged

# The board leaves USB within a second. A port that is open then may come back under another name.
LEAVING_S = 1.5
RETURNING_S = 15
_RETRY_S = 0.25
_TEST_S = 4
_SLEEP_TOLERANCE = 0.05
_IDLE_INSTEAD = (
    "Report it with this output. Until then, call ck_samd21::idle in place of ck_samd21::sleep in "
    "an exported sketch."
)


def check_battery(connection: Connection, status: Status, collar: Collar | None) -> Finding | None:
    """There is no finding for a collar with no divider."""
    battery = ask_battery(connection, status)
    if not battery.has_divider:
        if collar and collar.battery_pin:
            text = f"Its firmware does not read pin {collar.battery_pin}. Run `collarkit flash`."
            return Finding("Battery", Outcome.FAILED, text)
        return None
    if not battery.cell_mv:
        text = "The pin shows no battery. If there is one, check the divider and the pin's name."
        return Finding("Battery", Outcome.SKIPPED, text)
    found = f"The battery reads {battery.cell_mv / 1000:.2f} V."
    cure = "The collar stops at that. Charge it, or else check that the two resistors are equal."
    return judged("Battery", found, not battery.is_flat, cure)


def start_standby_test(connection: Connection) -> bool:
    """Returns False if the firmware has no such test. Otherwise, close the port at once."""
    try:
        connection.request("standby", 1, echoes=1)
    except Refused:
        return False
    return True


def check_standby(connect: Callable[[], Connection]) -> Finding:
    """Waits for the board to come back to USB, and judges its test."""
    if not (reply := _result_on_return(connect)):
        text = "It did not come back to this port. Press its reset button, and try again."
        return Finding("Standby", Outcome.FAILED, f"{text} If that fails too: {_IDLE_INSTEAD}")
    asked_ms, slept_ms = reply.number("asked_ms"), reply.number("slept_ms")
    if not slept_ms:
        return Finding("Standby", Outcome.FAILED, f"Its alarm did not wake it. {_IDLE_INSTEAD}")
    by_usb = bool(reply.number("woken_by_usb"))
    found = (
        f"It slept for {slept_ms} ms of {asked_ms}, and its alarm woke it. USB "
        f"{'woke it from' if by_usb else 'did not end'} a second sleep."
    )
    on_time = abs(slept_ms / asked_ms - 1) <= _SLEEP_TOLERANCE if asked_ms else False
    return judged("Standby", found, on_time and by_usb, _IDLE_INSTEAD)


def _result_on_return(connect: Callable[[], Connection]) -> Message | None:
    time.sleep(LEAVING_S)
    deadline_s = time.monotonic() + RETURNING_S
    while True:
        try:
            with connect() as connection:
                return _result(connection)
        except CollarError:  # a new port may be missing, busy or forbidden for a moment
            if time.monotonic() >= deadline_s:
                return None
            time.sleep(_RETRY_S)


def _result(connection: Connection) -> Message:
    deadline_s = connection.transport.now_s() + _TEST_S
    while True:
        reply = connection.request("standby", 0, echoes=1)
        if reply.number("slept_ms") or connection.transport.now_s() >= deadline_s:
            return reply
        connection.events(_RETRY_S)
