"""What differs between processors: the watchdog, why one was reset, and whether USB is plugged in.

MicroPython gives no way to stop a watchdog, and one that ran on after Ctrl-C would reset the board
under the prompt and mpremote. The RP2040's can be stopped through a register, so only it has one.
The addresses are from the Pico SDK's `hardware/regs`.
"""

import sys
from time import sleep_us  # type: ignore[attr-defined]

import machine

from ..viper import const

# The causes of a reset, as the reply to `check` numbers them.
_UNKNOWN = const(0)
_POWER_ON = const(1)
_RESET_PIN = const(3)
_WATCHDOG = const(4)
_SOFTWARE = const(5)

_WATCHDOG_MS = const(8000)  # the RP2040 allows 8388 at most

_WATCHDOG_CTRL_CLEAR = 0x4005B000  # each bit that is written here is cleared in CTRL
_WATCHDOG_ENABLE = 0x40000000
_WATCHDOG_SCRATCH4 = 0x4005801C  # survives every reset except by the power or the reset pin
_STARTED = 0x6AB73121  # the SDK writes this to SCRATCH4 when it starts the watchdog
_STOPPED = const(1)  # we write this to SCRATCH4 when we stop it
_CHIP_RESET = 0x40064008
_HAD_RUN = const(0x10000)
_USB_FRAME_NUMBER = 0x50110048


class Processor:
    """The defaults, for any processor that MicroPython runs on. They use no watchdog."""

    def reset_cause(self) -> int:
        """Call this before the watchdog is first fed. A brown-out is reported as a power-on."""
        cause = machine.reset_cause()
        if cause == machine.PWRON_RESET:
            return _POWER_ON
        if cause == machine.WDT_RESET:
            # A Raspberry Pi chip also uses its watchdog for `machine.reset` and after an upload.
            return _SOFTWARE if sys.platform == "rp2" else _WATCHDOG
        return _SOFTWARE if cause == getattr(machine, "SOFT_RESET", None) else _UNKNOWN

    def feed_watchdog(self) -> None:
        """Feeds the watchdog, and starts it if it is stopped."""

    def stop_watchdog(self) -> None:
        """Stops the watchdog until it is next fed."""

    def usb_unplugged(self) -> bool:
        """True if the cable is known to be out. False if it is in, or the processor cannot tell."""
        return False


class Rp2040(Processor):
    def reset_cause(self) -> int:
        cause, mark = super().reset_cause(), machine.mem32[_WATCHDOG_SCRATCH4]
        if mark == _STOPPED:  # by Ctrl-C, so this start is a soft reset
            return _SOFTWARE
        if cause == _SOFTWARE:
            return _WATCHDOG if mark == _STARTED else _SOFTWARE
        return _RESET_PIN if machine.mem32[_CHIP_RESET] & _HAD_RUN else _POWER_ON

    def feed_watchdog(self) -> None:
        machine.WDT(0, _WATCHDOG_MS)

    def stop_watchdog(self) -> None:
        machine.mem32[_WATCHDOG_CTRL_CLEAR] = _WATCHDOG_ENABLE
        machine.mem32[_WATCHDOG_SCRATCH4] = _STOPPED

    def usb_unplugged(self) -> bool:
        """A computer starts a new frame every millisecond, unless it is asleep."""
        frame = machine.mem32[_USB_FRAME_NUMBER]
        for _ in range(20):
            sleep_us(100)
            if machine.mem32[_USB_FRAME_NUMBER] != frame:
                return False
        return True


def this_processor() -> Processor:
    return Rp2040() if "RP2040" in sys.implementation._machine else Processor()
