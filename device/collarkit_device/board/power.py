"""Saving power between polls, on a Pico or a Pico W. Other boards only idle.

`lightsleep` stops the clocks, and with them every other asyncio task and all PWM. It also stops USB
until a computer has set the board up. So it is used only for a collar that runs no code of its
owner's, and only when the supply's voltage shows that the board is on a cell.
"""

import asyncio
import sys
from time import ticks_diff, ticks_ms  # type: ignore[attr-defined]

import machine

from ..viper import const

_SHORTEST_SLEEP_MS = const(50)  # the collar asks for less only when it is busy, or its radio is on
_USB_PATIENCE_MS = const(2000)  # a computer may pause while it sets up a new device
# A cell gives VSYS at most 4.2 V, and USB about 4.7 V. A board that only looks like a Pico has
# nothing on that pin, and reads lower than any cell.
_LEAST_CELL_MV = const(2700)
_MOST_CELL_MV = const(4300)

_RADIO_POWER_PIN = const(23)  # these two are only on a Pico W
_RADIO_SELECT_PIN = const(25)
_VSYS_PIN = const(29)  # a third of VSYS
_GPIO_OUT = 0xD0000010
_USB_FRAME_NUMBER = 0x50110048


def _has_other_tasks() -> bool:
    """MicroPython has no `all_tasks`, so this looks in asyncio's own two queues."""
    core = asyncio.core  # type: ignore[attr-defined]
    return bool(core._task_queue.peek() or core._io_queue.map)


class Power:
    def __init__(self, has_radio_chip: bool) -> None:
        self._has_radio_chip = has_radio_chip
        self._frame, self._usb_ms = 0, ticks_ms()
        self._on_usb = True

    def rest(self, ms: int) -> bool:
        """Sleeps for up to `ms` if that is safe, and returns whether it did."""
        if ms < _SHORTEST_SLEEP_MS or not self._radio_chip_is_off():
            return False
        if _has_other_tasks() or not self._is_on_a_cell():
            return False
        machine.lightsleep(ms)
        return True

    def _radio_chip_is_off(self) -> bool:
        """Powers a Pico W's radio chip down, unless Wi-Fi is using it.

        The chip stays powered when Bluetooth goes off, and also starts whenever the LED is set.
        """
        if not (self._has_radio_chip and machine.mem32[_GPIO_OUT] >> _RADIO_POWER_PIN & 1):
            return True
        import network

        station = network.WLAN(network.STA_IF)
        if station.active() or network.WLAN(network.AP_IF).active():
            return False
        station.deinit()
        return True

    def _is_on_a_cell(self) -> bool:
        # A computer starts a new frame every millisecond, even if its voltage is low.
        frame = machine.mem32[_USB_FRAME_NUMBER]
        if frame != self._frame or not _LEAST_CELL_MV < self._vsys_mv() < _MOST_CELL_MV:
            self._frame, self._usb_ms, self._on_usb = frame, ticks_ms(), True
        elif self._on_usb and ticks_diff(ticks_ms(), self._usb_ms) >= _USB_PATIENCE_MS:
            self._on_usb = False
        return not self._on_usb

    def _vsys_mv(self) -> int:
        """A Pico W shares the pin with its radio, and connects VSYS while that is not selected."""
        if self._has_radio_chip:
            machine.Pin(_RADIO_SELECT_PIN, machine.Pin.OUT, value=1)
        reading: int = machine.ADC(machine.Pin(_VSYS_PIN)).read_u16()
        if self._has_radio_chip:
            machine.Pin(_RADIO_SELECT_PIN, machine.Pin.OUT, value=0)
        return reading * 9900 >> 16


def this_power(program: object) -> "Power | None":
    """None for the classroom, which has no key, and for a collar that has a callback set."""
    callbacks = (getattr(program, name, None) for name in ("on_label", "on_event", "on_minute"))
    if not getattr(program, "key", None) or any(callbacks):
        return None
    name = sys.implementation._machine
    if name.startswith("Raspberry Pi Pico") and name.endswith("RP2040"):
        return Power("Pico W" in name)
    return None
