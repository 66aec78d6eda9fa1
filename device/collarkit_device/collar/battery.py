"""A collar that measures its cell, and stops before it is flat.

A flat cell browns the board out again and again, perhaps in the middle of a write to flash. So the
collar stops a little earlier, and only keeps time until the cell is charged. ck_collar_power.c
follows the same rules. This is a subclass so that it takes no heap unless a pin is named.
"""

from ..arithmetic import since
from ..viper import const
from . import Collar

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..classifier import Model
    from ..hardware import Board, Identity
    from ..link import Link

_FLAT_MV = const(3400)
_CHARGED_MV = const(3650)  # higher, since a cell recovers a little when its load goes
_LEAST_MV = const(2500)  # no working cell is outside these two, so the divider must be loose
_MOST_MV = const(4600)
_FLAT_READINGS = const(3)  # in a row, so that one dip does not stop the collar
_MEASURE_MS = const(20000)
_USB_POWER_MS = const(60000)  # after a request over USB, the cable is taken to be in for this long
_STOPPED_SLEEP_MS = const(100)  # a Pico notices its cable only between sleeps


class BatteryCollar(Collar):
    def __init__(self, board: "Board", identity: "Identity", model: "Model | None") -> None:
        super().__init__(board, identity, model)
        self._pin = identity.battery_pin
        self.cell_mv = self._flat_readings = 0  # 0 mV means that it is not known
        self._stopped = self._on_usb = False
        self._measure()
        if self._flat_readings:  # one is enough, since starting the radio could brown it out
            self._flat_readings = _FLAT_READINGS

    def poll(self) -> int:
        self._watch_cell()
        if not self._stopped:
            return super().poll()
        while self.minute.count(self.tracker.unknown, self.board.now_ms()):
            self._uptime += 1
            counters = self.minute.end() + (self._events.end_minute() if self._events else [])
            if counters[self.tracker.unknown] < 60:  # the minute in which it stopped
                self.end_minute(counters)
        self.usb.listen(self.serve)
        return _STOPPED_SLEEP_MS

    def answer(self, link: "Link", words: "list[str]") -> None:
        if link is self.usb:  # a computer powers the board, so the collar runs for it
            self._on_usb = True
            self._watch_cell()
        if words[0] == "battery":
            link.send("battery", self.cell_mv, int(self._is_flat()))
        else:
            super().answer(link, words)

    def _is_flat(self) -> bool:
        return self._flat_readings >= _FLAT_READINGS

    def _watch_cell(self) -> None:
        """Measures the cell when that is due, and stops or restarts the collar."""
        now_ms = self.board.now_ms()
        if since(now_ms, self._measured_ms) >= _MEASURE_MS:
            self._measure()
        if since(now_ms, self.usb.asked_ms) > _USB_POWER_MS:
            self._on_usb = False
        if self._stopped != (self._is_flat() and not self._on_usb):
            self._stopped = not self._stopped
            self.stop()
            if self._stopped:
                self.tracker.sensor.chip_id()  # which resets the chip, and so powers it down

    def _measure(self) -> None:
        self._measured_ms = self.board.now_ms()
        try:
            mv = 2 * self.board.pin_mv(self._pin)
        except ValueError:
            mv = 0
        self.cell_mv = mv if _LEAST_MV <= mv <= _MOST_MV else 0
        if not self.cell_mv or mv >= (_CHARGED_MV if self._is_flat() else _FLAT_MV):
            self._flat_readings = 0
        elif not self._is_flat():
            self._flat_readings += 1
