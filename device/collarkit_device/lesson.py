"""Teaching on the board: type an activity's letter, press the button, and move."""

from struct import pack

from .arithmetic import divide
from .classroom import BLINKING, Classroom, decimal
from .classroom.taught import Taught
from .link import number
from .saved import load, save

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from .classroom.taught import Activity, Examples, Feature
    from .hardware import Board
    from .link import Link

_ROUND_WINDOWS = 8


def _one_of(words: "Sequence[str]") -> str:
    return (", ".join(words[:-1]) + " or ") * (len(words) > 1) + words[-1]


class Lesson(Classroom):
    """A classroom whose model is taught on the board, from tables of activities and features."""

    firmware = "micropython-lesson"
    model: Taught

    def __init__(
        self, board: "Board", activities: "Sequence[Activity]", features: "Sequence[Feature]"
    ) -> None:
        self._path = board.folder + "/taught.json"
        self._feature_names = [feature[0] for feature in features]
        self._chosen: int | None = None
        self._round: list[list[int]] = []
        self._earlier: Examples | None = None  # what an undo brings back
        taught = Taught(activities, features)
        # Examples that were taught with other features are of no use, and are ignored.
        if (kept := load(self._path)) and kept["features"] == self._feature_names:
            taught.adopt(kept["examples"])
            self._earlier = kept["earlier"]
        super().__init__(board, taught)

    def _save(self, examples: "Examples", message: str) -> None:
        earlier = self.model.examples
        save(
            self._path, {"features": self._feature_names, "examples": examples, "earlier": earlier}
        )
        self._earlier = earlier
        self.model.adopt(examples)
        self._relabel()
        self.say(message)
        self._tell_what_is_missing()

    def _relabel(self) -> None:
        """Updates the label after the model has changed, without waiting for the next window."""
        classifier = self.tracker.classifier
        assert classifier
        if self._is_sensing():
            self.tracker.label = self.tracker.settled = classifier.decide()[0]

    def _is_sensing(self) -> bool:
        return not self.health and not self.tracker.mode

    def _tell_what_is_missing(self) -> None:
        taught = self.model
        missing = [name for name, count in zip(taught.labels, taught.counts) if not count]
        if missing and taught.known():
            more = ". It needs two activities to choose between" * (taught.known() == 1)
            self.say(f"Not taught yet: {', '.join(missing)}{more}.")

    def _say_if_busy(self) -> bool:
        if (activity := self.model.teaching) is not None:
            self.say(f"Still recording {self.model.labels[activity]}. Type u to stop.")
        return activity is not None

    def _stop_round(self) -> None:
        self.model.teaching = self._chosen = None
        self.tracker.label = self.tracker.settled = self.tracker.unknown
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
            self._chosen = taught.letters.index(letter)
            name = taught.labels[self._chosen]
            self.say(f"Ready to record {name}. Press the button when you are.")
        elif taught.known():
            self._save({}, "Forgotten. Type u to undo that.")
        else:
            self.say("There is nothing to forget.")  # a save would overwrite what undo restores
        return True

    def _undo(self) -> None:
        if self.model.teaching is not None:
            self._stop_round()
        elif self._earlier is not None:
            self._save(self._earlier, "Undone. Type u again to bring it back.")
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
            self.model.teaching, self._round = self._chosen, []
            self._relabel()
            self.say(f"Recording {self.model.labels[self._chosen]}...")

    def tell_window(self) -> None:
        taught, classifier = self.model, self.tracker.classifier
        assert classifier
        activity = taught.teaching
        shown = [
            f"{name} {decimal(value, steps, decimals)}" + f" {unit}" * (activity is not None)
            for (name, _, unit, steps, decimals), value in zip(taught.table, classifier.features)
        ]
        if activity is None:
            if classifier.index < taught.classes:
                self.say(f"Now: {classifier.label}  ({', '.join(shown)})")
            return
        self._round.append(list(classifier.features))
        self.say(f"Recorded {classifier.label}: {', '.join(shown)}")
        if len(self._round) == _ROUND_WINDOWS:
            taught.teaching = self._chosen = None
            self._save(taught.with_examples(activity, self._round), "Done and saved.")

    def leds(self) -> int:
        if self.model.teaching is not None and not self._is_sensing():
            self._stop_round()
        activity = self.model.teaching
        return super().leds() if activity is None else self.model.leds[activity] | BLINKING

    def answer(self, link: "Link", words: "list[str]") -> None:
        taught = self.model
        if words[0] == "feature":
            k = number(words, 1, len(taught.table) - 1)
            name, _, unit, steps, _ = taught.table[k]
            link.send("feature", k, name.encode(), (unit or " ").encode(), steps, taught.spreads[k])
        elif words[0] == "centroid":
            activity = number(words, 1, taught.classes - 1)
            count = taught.counts[activity]
            means = [divide(total, max(count, 1)) for total in taught.sums[activity]]
            link.send("centroid", activity, count, pack(f"<{len(means)}h", *means))
        else:
            super().answer(link, words)
