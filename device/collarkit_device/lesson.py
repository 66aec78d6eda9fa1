"""Teaching on the board: type an activity's letter, press the button, and move.

The learning is in main.py, which pupils change, so nothing from it is trusted. A mistake is named
while all three LEDs blink, and nothing is learned or counted from that window.
"""

from math import isfinite
from struct import pack

from .classroom import BLINKING, GREEN, RED, YELLOW, Classroom, decimal
from .classroom.taught import Examples, Taught
from .link import number

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import TypeAlias

    from .classroom.taught import Activity, Feature, Samples, Save
    from .hardware import Board
    from .link import Link

    Window: TypeAlias = Samples
    # main.py's centroid, spread and distance.
    Geometry: TypeAlias = tuple[
        Callable[[str, int], float], Callable[[int], float], Callable[[str, list[float]], float]
    ]
else:
    Window = list

__all__ = ["Examples", "Lesson", "Window"]

_ROUND_WINDOWS = 8
_DOUBLINGS = 8  # how often the odds double for a lead of one squared spread
_MOST_STEPS = 32767  # the protocol sends a feature as a 16-bit number


class _Mistake(Exception):
    """In main.py."""


def _one_of(words: "Sequence[str]") -> str:
    return (", ".join(words[:-1]) + " or ") * (len(words) > 1) + words[-1]


class Lesson(Classroom):
    """A classroom that is taught on the board. It calls main.py's `loop` for each window."""

    firmware = "micropython-lesson"
    model: Taught

    def __init__(
        self,
        board: "Board",
        activities: "Sequence[Activity]",
        features: "Sequence[Feature]",
        taught: "dict[str, Examples]",
        loop: "Callable[[Lesson, Window], None]",
        geometry: "Geometry",
    ) -> None:
        """`collarkit live` draws what `geometry` gives, and the confidence comes from it."""
        self.recording: str | None = None  # the activity of the round under way
        self._loop = loop
        self._centroid, self._spread, self._distance = geometry
        self._chosen: str | None = None  # the activity whose letter was typed
        self._windows_left = 0  # in the round
        self._examples_before = 0.0  # of the activity being recorded, before this window
        self._shown: tuple[str | None, list[float], int] | None = None
        self._has_mistake = False
        super().__init__(board, Taught(board.folder, activities, features, taught))

    def show(self, activity: "str | None", features: "list[float]") -> None:
        """Lights the activity's LEDs, prints it with the features, and counts time under it.

        All that happens when `loop` has returned with no mistake.
        """
        self._check_features(features)
        if self.recording:
            examples = self.model.totals[self.recording]
            if examples.count != self._examples_before + 1 or not isfinite(sum(examples.row())):
                raise _Mistake("learn() must count each example once, and add up real numbers.")
            self._shown = (self.recording, features, 0)
        else:
            sure = 0 if activity is None else self._confidence(activity, features)
            self._shown = (activity, features, sure)

    def _check_features(self, features: "list[float]") -> None:
        taught = self.model
        if len(features) != taught.feature_count:
            raise _Mistake("lesson.show() needs one number for each row of FEATURES.")
        for row, steps, value in zip(taught.table, taught.steps, features):
            if not isinstance(value, (int, float)) or not isfinite(value):
                raise _Mistake(f"the feature {row[0]} is not a number.")
            if abs(value) * steps > _MOST_STEPS:
                cure = "Give it fewer decimals, or divide it to make it smaller."
                raise _Mistake(f"the feature {row[0]} is too big. {cure}")

    def _confidence(self, activity: str, features: "list[float]") -> int:
        """In thousandths, and never 0, which tells a computer that the window was recorded."""
        known = [name for name in self.model.labels if self.model.totals[name].count]
        if activity not in known:
            raise _Mistake("classify() must return an activity that was taught, or None.")
        squares = [self._distance(name, features) ** 2 for name in known]
        if not isfinite(sum(squares)):
            raise _Mistake("a distance is not a number.")
        odds = [2 ** (_DOUBLINGS * (min(squares) - square)) for square in squares]
        return max(int(1000 * odds[known.index(activity)] / sum(odds) + 0.5), 1)

    def _in_steps(self, value: float, f: int) -> int:
        return round(min(max(value * self.model.steps[f], -_MOST_STEPS), _MOST_STEPS))

    def _set_label(self, activity: "str | None") -> int:
        labels = self.model.labels
        label = labels.index(activity) if activity else len(labels)
        self.tracker.label = self.tracker.settled = label
        return label

    def end_window(self) -> None:
        classifier = self.tracker.classifier
        assert classifier
        values, length = classifier.window.samples, classifier.window.length
        in_g = [(value - 32768) / 1000 for value in values]
        window = list(zip(in_g[:length], in_g[length:], in_g[2 * length :]))
        if self.recording:
            self._examples_before = self.model.totals[self.recording].count
        self._shown, self._has_mistake = None, True
        try:
            self._loop(self, window)
            if not (shown := self._shown):
                raise _Mistake("loop() must call lesson.show() for every window.")
            self._has_mistake = False
        except _Mistake as mistake:
            self.say(f"Check main.py: {mistake}")
            return
        finally:  # any other exception goes on, to be printed with its line number
            if self._has_mistake and self.recording:
                self._stop_round()
        activity, features, classifier.confidence = shown
        classifier.index, classifier.label = self._set_label(activity), activity or "unknown"
        for f, value in enumerate(features):
            classifier.features[f] = self._in_steps(value, f)
        super().end_window()

    def tell_window(self) -> None:
        assert self._shown
        activity, features, _ = self._shown
        parts = []
        for (name, _, unit, decimals), value in zip(self.model.table, features):
            text = decimal(round(value * 10**decimals), 10**decimals, decimals)
            parts.append(f"{name} {text} {unit}" if self.recording else f"{name} {text}")
        values = ", ".join(parts)
        if self.recording:
            self.say(f"Recorded {activity}: {values}")
            self._windows_left -= 1
            if not self._windows_left:
                self.recording = self._chosen = None
                self._save(self.model.current(), "Done and saved.")
        elif activity:
            self.say(f"Now: {activity}  ({values})")

    def _save(self, examples: "Save", message: str) -> None:
        try:
            self.model.save(examples)
        finally:  # if the files are full, the totals must not stay ahead of the last save
            self.model.restore()
        if self.model.known() < 2:
            self._set_label(None)
        self.say(message)
        self._tell_what_is_missing()

    def _is_sensing(self) -> bool:
        return not self.health and not self.tracker.mode

    def _tell_what_is_missing(self) -> None:
        taught = self.model
        if taught.discarded:
            self.say("The activities or features have changed, so teach it again.")
        for name in taught.changed_features():
            cure = "Type x, and teach it again."
            self.say(f"The code of {name} has changed since it was taught. {cure}")
        missing = [name for name in taught.labels if not taught.totals[name].count]
        if missing and taught.known():
            more = ". It needs two activities to choose between" * (taught.known() == 1)
            self.say(f"Not taught yet: {', '.join(missing)}{more}.")

    def _say_if_busy(self) -> bool:
        if self.recording:
            self.say(f"Still recording {self.recording}. Type u to stop.")
        return bool(self.recording)

    def _stop_round(self) -> None:
        self.recording = self._chosen = None
        self.model.restore()
        self._set_label(None)
        self.say("Stopped. Nothing was learned from that round.")

    def help(self) -> None:
        letters, names = _one_of(self.model.letters), _one_of(self.model.labels)
        self.say(f"Type {letters} and press the button to teach it {names}.")
        self.say("Type x to forget all it was taught, or u to undo.")
        self._tell_what_is_missing()

    def letter(self, letter: str) -> bool:
        taught = self.model
        if letter == "u":
            self._undo()
        elif letter != "x" and letter not in taught.letters:
            return False
        elif self._say_if_busy():
            pass
        elif letter != "x":
            self._chosen = taught.labels[taught.letters.index(letter)]
            self.say(f"Ready to record {self._chosen}. Press the button when you are.")
        elif taught.known():
            self._save({}, "Forgotten. Type u to undo that.")
        else:
            self.say("There is nothing to forget.")  # a save would overwrite what undo restores
        return True

    def _undo(self) -> None:
        if self.recording:
            self._stop_round()
        elif self.model.earlier is not None:
            self._save(self.model.earlier, "Undone. Type u again to bring it back.")
        else:
            self.say("There is nothing to undo.")

    def tap(self) -> None:
        if self._say_if_busy():
            return
        if not self._is_sensing():
            self.say("It cannot record without the sensor.")
        elif self._chosen is None:
            self.say(f"First type {_one_of(self.model.letters)}.")
        else:
            assert self.tracker.classifier
            self.tracker.classifier.restart()  # discard the samples from before the press
            self.recording, self._windows_left = self._chosen, _ROUND_WINDOWS
            self._set_label(self.recording)
            self.say(f"Recording {self.recording}...")

    def leds(self) -> int:
        if self.recording and not self._is_sensing():
            self._stop_round()
        if self.recording:
            return self.model.leds[self.model.labels.index(self.recording)] | BLINKING
        return GREEN | YELLOW | RED | BLINKING if self._has_mistake else super().leds()

    def answer(self, link: "Link", words: "list[str]") -> None:
        taught = self.model
        if words[0] == "feature":
            f = number(words, 1, taught.feature_count - 1)
            name, _, unit, _ = taught.table[f]
            spread = abs(self._in_steps(self._spread(f) if taught.known() else 1, f))
            link.send("feature", f, name.encode(), (unit or " ").encode(), taught.steps[f], spread)
        elif words[0] == "centroid":
            index = number(words, 1, taught.classes - 1)
            name = taught.labels[index]
            count = int(taught.totals[name].count)
            means = [
                self._in_steps(self._centroid(name, f), f) if count else 0
                for f in range(taught.feature_count)
            ]
            link.send("centroid", index, count, pack(f"<{len(means)}h", *means))
        elif words[0] == "feed":
            raise ValueError  # only main.py's loop can answer a window
        else:
            super().answer(link, words)
