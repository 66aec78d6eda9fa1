"""Checks of a board on a port. No finding quotes a collar's key or name."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import BOARDS, Board
from collarkit_codegen.spec.collar import Calibration, Collar

from ..link.collars import collar_with_id
from ..link.connection import Connection, Hello
from ..link.keys import Untrusted, unlock
from ..link.messages import Garbled
from ..link.minutes import Status, ask_status
from ..link.transport import LinkLost
from ..link.usb import UsbTransport
from .finding import Finding, Outcome, judged
from .power import check_battery, check_standby, start_standby_test
from .sensor import check_sensor

_SCAN_S = 20
_CLOCK_TOLERANCE = 0.03  # a Nano has no crystal, so its clock can be off by up to 1.4 %
_LSM6_CHIPS = {0x69: "LSM6DS3", 0x6A: "LSM6DS3TR-C", 0x6C: "LSM6DSOX"}
_MPU_6050, _MPU_RATE_HZ, _LSM6_RATE_HZ = 0x68, 100, 104
_REPORT = "If it happens again, report it with this output."

_SENSOR_CURES = {
    "starting": "It should be ready within a second. Check its power.",
    "missing": "Check its power, and that SDA and SCL are on the right pins and not swapped.",
    "not a known chip": "Use an MPU-6050, an LSM6DS3, an LSM6DS3TR-C or an LSM6DSOX.",
    "asleep": "Its power has dipped. Check its wires.",
    "stuck on one reading": "Unplug the board for ten seconds; if that does not help, replace it.",
    "on a stuck bus": "Something holds SDA or SCL low. Look for a short circuit.",
}

# Indexed by the protocol's reset code: the cause, and advice if that cause is a fault.
_RESETS = (
    ("The board does not say what caused it.", ""),
    ("The power came on.", ""),
    ("The supply's voltage fell too low.", "Charge the battery, and check the wiring."),
    ("The reset button, or its pin.", ""),
    ("The firmware hung, and the watchdog restarted it.", _REPORT),
    ("An upload, or a restart by software.", ""),
)


class _Radio(IntEnum):
    NONE = 0
    WORKS = 1
    FAILED = 2


@dataclass(frozen=True)
class _SelfTest:
    """The board's reply to the `check` request."""

    reset: int
    chip_id: int
    flash_works: bool
    radio: _Radio


def check_port(port: str) -> Iterator[Finding]:
    """Checks the board on a port. A failure of the link ends the checks, as a last finding."""

    def connect() -> Connection:
        return Connection(UsbTransport(port))

    try:
        with connect() as connection:
            hello = connection.settled_hello()
            yield from _findings(connection, hello)
            if not BOARDS[hello.board].has_standby:
                return
            is_testing = start_standby_test(connection)
        old = "This firmware has no test of standby. `collarkit flash` updates it."
        yield check_standby(connect) if is_testing else Finding("Standby", Outcome.SKIPPED, old)
    except CollarError as error:
        yield Finding("Link", Outcome.FAILED, str(error))


def _findings(connection: Connection, hello: Hello) -> Iterator[Finding]:
    board, collar = BOARDS[hello.board], collar_with_id(hello.collar_id)
    model = f"model {hello.model_id}" if int(hello.model_id, 16) else "no model"
    yield Finding("Firmware", Outcome.OK, f"{hello.firmware}, with {model}.")
    tested = _self_test(connection) if board.has_log else None
    chip_id = tested.chip_id if tested else None
    yield _chip(hello, board, chip_id)
    if tested:
        cause, cure = _RESETS[tested.reset]
        yield judged("Last reset", cause, not cure, cure)
        yield _flash(tested.flash_works, board)
        yield from _radio(tested.radio, board, collar)
    before = ask_status(connection) if tested else None
    if hello.health == "working":
        nominal_hz = _LSM6_RATE_HZ if chip_id in _LSM6_CHIPS else _MPU_RATE_HZ
        calibration = collar.calibration if collar else Calibration()
        yield from check_sensor(connection, nominal_hz, calibration)
        if before:
            yield _clock(before, ask_status(connection))
    if before and (battery := check_battery(connection, before, collar)):
        yield battery


def _self_test(connection: Connection) -> _SelfTest:
    reply = connection.request("check")
    reset, radio = reply.number("reset"), reply.number("radio")
    if reset >= len(_RESETS) or radio >= len(_Radio):
        raise Garbled("check")
    return _SelfTest(
        reset, reply.number("chip_id"), bool(reply.number("flash_works")), _Radio(radio)
    )


def _chip(hello: Hello, board: Board, chip_id: int | None) -> Finding:
    """The sensor's health. `chip_id` is None for a board with no self-test, such as an UNO."""
    working = hello.health == "working"
    name = "The sensor"
    if working and chip_id:
        relative = "MPU-6050" if chip_id == _MPU_6050 else "relative of the MPU-6050"
        name = f"The {_LSM6_CHIPS.get(chip_id, relative)}"
    found = f"{name}{f' (id {chip_id:#04x})' if chip_id else ''} is {hello.health}."
    if hello.overflows:
        found += f" Overflows of its FIFO since it was last set up: {hello.overflows:,}."
    built_in = f"It is part of the board: take everything off A4 and A5, and unplug it. {_REPORT}"
    cure = built_in if board.sensor_is_built_in else _SENSOR_CURES.get(hello.health, "")
    return judged("Sensor", found, working, cure)


def _flash(works: bool, board: Board) -> Finding:
    found = f"A test write {'was' if works else 'could not be'} read back."
    first = "Flash it again" if board.log_is_in_program_flash else "Delete some of its files"
    cure = f"It cannot keep a log. {first}; if that does not help, its flash is worn out."
    return judged("Flash", found, works, cure)


def _radio(radio: _Radio, board: Board, collar: Collar | None) -> Iterator[Finding]:
    if radio is _Radio.NONE:
        text = "It has no radio. If the board has Bluetooth, run `mpremote mip install aioble`."
        yield Finding("Radio", Outcome.SKIPPED, text)
    elif radio is _Radio.FAILED:
        yield Finding("Radio", Outcome.FAILED, f"It does not start. {board.radio_cure}")
    else:
        yield Finding("Radio", Outcome.OK, "It starts.")
        yield Finding("Radio link", *_connect_by_radio(collar))


def _connect_by_radio(collar: Collar | None) -> tuple[Outcome, str]:
    """Tries a real connection. The `check` request has just turned the radio on for 30 s."""
    from ..link import ble  # slow to import

    if not collar:
        return Outcome.SKIPPED, "This computer lacks its key. `collarkit flash` gives it a new one."
    try:
        with Connection(ble.BleTransport([collar], _SCAN_S)) as connection:
            unlock(connection, collar)
            connection.hello()
    except ble.NoBluetooth as error:
        return Outcome.SKIPPED, str(error)
    except ble.NotInRange:
        return Outcome.FAILED, (
            "This computer did not hear it. Stop any `collarkit log` that may have taken the "
            "connection, keep metal away from its aerial, and try again."
        )
    except Untrusted:
        return Outcome.FAILED, "It does not share this computer's key. Run `collarkit flash`."
    except LinkLost:
        return Outcome.FAILED, f"The link was lost. Turn Bluetooth off and on again. {_REPORT}"
    return Outcome.OK, "This computer connected, proved the key, and had an encrypted reply."


def _clock(before: Status, after: Status) -> Finding:
    """Compares the processor's clock, which times the log's minutes, with this computer's."""
    if after.boot != before.boot:
        return Finding("Clock", Outcome.FAILED, "The board restarted. Check its power and cable.")
    error = (after.uptime_s - before.uptime_s) / (after.utc_s - before.utc_s) - 1
    return judged(
        "Clock",
        f"{error:+.1%} from this computer's.",
        abs(error) <= _CLOCK_TOLERANCE,
        f"Its minutes would be the wrong length. Try again when this computer is idle. {_REPORT}",
    )
