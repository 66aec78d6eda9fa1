"""The classroom: a collar with three LEDs, a button, typed letters, and the day's totals.

It runs a model from a computer as it is. `lesson.py` adds teaching on the board.
"""

from ..arithmetic import divide, since
from ..channels import magnitude
from ..collar import Collar
from ..sensors.sensor import STARTING
from ..statistics import peak_rate, std, summarised
from ..today import Today
from ..viper import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..classifier import Model
    from ..hardware import Board

GREEN = const(1)
YELLOW = const(2)
RED = const(4)
BLINKING = const(8)
_ALL_LEDS = const(7)

_POLL_MS = const(20)
_TAP_FLASH_MS = const(100)
_NOW_EVERY_MS = const(1900)  # print no more often than the lesson, though windows come faster
_LETTER_PAUSE_MS = const(500)  # with no line ending, a pause this long ends the input
_WORD_PAUSE_MS = const(3000)  # after a rejected letter, wait this long for the rest of a word
_BURST_MS = const(30)  # bytes that come closer together than this were sent as one message

# What has been typed since the last command. A serial monitor sends a whole message in a burst; a
# terminal sends each key as it is pressed.
_NOTHING = const(0)
_ONE_LETTER = const(1)
_SLOW_WORD = const(2)
_WHOLE_WORD = const(3)
_REST_OF_WORD = const(4)

_HEALTH = (
    "is working again",
    "",
    "is missing. Check VCC to 3V3, GND to GND, {}",
    "is not an MPU-6050 or an LSM6. Check which module has {}",
    "fell asleep, as after a dip in its power. Check its VCC and GND wires",
    "is stuck on one reading. Check its VCC and GND wires, or try another",
    "wires are stuck. Check {}, and that they do not touch GND or each other",
)


def decimal(value: int, steps: int, decimals: int) -> str:
    """Formats value / steps with this many decimals, without floating point."""
    shown = divide(value * 10**decimals, steps)
    digits = str(abs(shown) % 10**decimals + 10**decimals)[1:]
    return "-" * (shown < 0) + str(abs(shown) // 10**decimals) + "." * bool(digits) + digits


class Classroom(Collar):
    """Shows a model's label on the LEDs, and prints it and the day's totals over USB."""

    model: "Model"

    def __init__(self, board: "Board", model: "Model") -> None:
        super().__init__(board, None, model)
        self.typed = self._type
        self.health = 0  # the sensor's, as it was last reported
        self.today = Today(board.folder, model)
        self._panel = board.open_panel()
        self._typing, self._letter = _NOTHING, ""
        self._typed_ms = self._told_ms = self._tapped_ms = 0
        self._lit_by_tap = False
        # Each label's seconds in the current minute from before the totals were cleared.
        self._cleared_s = [0] * (len(model.labels) + 1)
        self._help()
        if self.today.total_s:
            so_far = decimal(self.today.total_s, 60, 1)
            self.say(f"Today's totals carry on from earlier: {so_far} min so far.")

    def poll(self) -> int:
        sleep_ms = super().poll()
        now_ms = self.board.now_ms()
        pause_ms = _WORD_PAUSE_MS if self._typing == _REST_OF_WORD else _LETTER_PAUSE_MS
        if since(now_ms, self.heard_ms) >= pause_ms:
            self.usb.length = 0  # a typed "@" must not swallow what is typed next
        if since(now_ms, self._typed_ms) >= pause_ms:
            self._end_typing(False)
        if self._panel.tapped():
            self._lit_by_tap, self._tapped_ms = True, now_ms
            self._end_typing(True)
            self.tap()
        if self.tracker.sensor.health not in (self.health, STARTING):
            self.health = self.tracker.sensor.health
            self._tell_health()
        self._show(now_ms)
        return min(sleep_ms, _POLL_MS)

    def stop(self) -> None:
        super().stop()
        self._panel.show(0)

    def _show(self, now_ms: int) -> None:
        if since(now_ms, self._tapped_ms) >= _TAP_FLASH_MS:
            self._lit_by_tap = False
        leds = self.leds()
        if self._lit_by_tap:
            leds = _ALL_LEDS
        elif self.health:
            leds = _ALL_LEDS | BLINKING
        self._panel.show(0 if leds & BLINKING and now_ms & 256 else leds & _ALL_LEDS)

    def _tell_health(self) -> None:
        self.say(f"The sensor {_HEALTH[self.health].format(self._panel.wiring)}.")

    def _help(self) -> None:
        self.help()
        self.say("Type c to clear today's totals.")

    def _type(self, byte: int) -> None:
        if byte in (10, 13):
            self._end_typing(True)
        elif byte > 32:
            now_ms = self.board.now_ms()
            word = _WHOLE_WORD if since(now_ms, self._typed_ms) < _BURST_MS else _SLOW_WORD
            self._typing = word if self._typing else _ONE_LETTER
            self._letter, self._typed_ms = chr(byte).lower(), now_ms

    def _end_typing(self, line_ended: bool) -> None:
        """Only a letter on its own is a command, so the x in "exit" does nothing."""
        typing, self._typing = self._typing, _NOTHING
        if typing in (_NOTHING, _REST_OF_WORD):
            return
        if typing == _ONE_LETTER and self._letter == "c":
            # The log still needs the whole minute. So note its seconds so far, and leave them out
            # of the totals when it ends.
            self._cleared_s = [own_ms // 1000 for own_ms in self.minute.label_ms]
            self.today.clear()
            self.say("Today's totals are cleared.")
        elif typing != _ONE_LETTER or not self.letter(self._letter):
            self.say("That is not a command, so nothing has changed.")
            self._help()
            if not line_ended and typing != _WHOLE_WORD:
                self._typing = _REST_OF_WORD

    def end_minute(self, counters: "list[int]") -> None:
        super().end_minute(counters)
        counted = list(counters)
        for label, cleared_s in enumerate(self._cleared_s):
            counted[label] -= cleared_s
            self._cleared_s[label] = 0
        if self.today.add(counted):
            self.say("A new day: the totals start from zero.")
        totals = [f"{name} {decimal(seconds, 60, 1)} min" for name, seconds in self.today.seconds]
        self.say("Today: " + ", ".join(totals[:-1]))
        # On a line of its own, so that the line above is the one on the worksheet.
        if self.today.seconds[-1][1] >= 3:
            self.say("Not observed: " + totals[-1])
        if self.health:
            self._tell_health()

    def end_window(self) -> None:
        super().end_window()
        self.tell_window()

    # `Lesson` overrides the methods below.

    def help(self) -> None:
        colours = (" green", " yellow", " red", " blinking")
        for name, leds in zip(self.model.labels, self.model.leds):
            lit = "".join([colour for bit, colour in enumerate(colours) if leds >> bit & 1])
            self.say(f"LEDs for {name}:{lit}")
        self.say("This model was trained on a computer, and cannot be taught.")

    def letter(self, letter: str) -> bool:
        """Handles a typed letter. Returns False if it is not a command."""
        return False

    def tap(self) -> None:
        self.help()

    def tell_window(self) -> None:
        """Prints the label, with strength and rhythm because the worksheet asks for them.

        The model itself may use other features.
        """
        now_ms, classifier = self.board.now_ms(), self.tracker.classifier
        assert classifier
        if since(now_ms, self._told_ms) < _NOW_EVERY_MS:
            return
        self._told_ms = now_ms
        total = summarised(magnitude(classifier.window))
        strength, rhythm = decimal(std(total), 1000, 3), decimal(peak_rate(total), 100, 1)
        self.say(f"Now: {classifier.label}  (strength {strength}, rhythm {rhythm})")

    def leds(self) -> int:
        label = self.tracker.label
        return self.model.leds[label] if label < self.tracker.unknown else 0
