"""What the lesson has been taught: its tables, its totals, and the file that keeps them.

The learning itself is in the lesson's main.py.
"""

from binascii import crc32

from ..classifier import Model
from ..saved import load, save

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable, Sequence
    from typing import TypeAlias

    from .. import window

    Samples: TypeAlias = list[tuple[float, float, float]]
    # The letter, the name and the LEDs.
    Activity: TypeAlias = tuple[str, str, int]
    # The name, the function, the unit, and the decimals to print.
    Feature: TypeAlias = tuple[str, Callable[[Samples], float], str, int]
    # For each letter: a count, each feature's sum, then each feature's sum of squares. Under
    # "checks": each feature of a fixed window, which shows when its code has been changed.
    Save: TypeAlias = dict[str, list[float]]

_VERSION = 2
_STEPS = (1, 100, 100, 1000)  # in one unit, on the wire, for a feature with 0 to 3 decimals
_LETTERS = "abdefghijklmnopqrstvwyz0123456789"  # c, u and x are commands


class Examples:
    """The running totals of one activity's examples."""

    def __init__(self, row: "list[float]") -> None:
        features = len(row) // 2
        self.count, self.sums, self.squares = row[0], row[1 : 1 + features], row[1 + features :]

    def row(self) -> "list[float]":
        return [self.count] + self.sums + self.squares


def _check_tables(activities: "Sequence[Activity]", features: "Sequence[Feature]") -> None:
    if len(activities) < 2 or not features:
        raise ValueError("have at least two activities and one feature")
    for letter, name, leds in activities:
        if len(letter) != 1 or letter not in _LETTERS:
            raise ValueError(f"{name} needs a small letter or a digit, and not c, u or x")
        if name in ("", "unknown") or not (0 < leds < 16 and leds & 7):
            raise ValueError(f"activity {letter} needs a name other than unknown, and LEDs")
    if any(len(set(column)) < len(activities) for column in zip(*activities)):
        raise ValueError("two activities have the same letter, the same name or the same LEDs")
    for row in features:
        if len(row) != 4 or not (row[0] and callable(row[1]) and row[3] in range(4)):
            raise ValueError("a feature's row is a name, a function, a unit and 0 to 3 decimals")


class Taught(Model):
    """The lesson as a model. It only gathers windows, because main.py answers them."""

    # Two seconds, at the widest range, so that a harder shake never reads as a weaker one.
    sensor = sampling = (3, 25, 16, 250)
    window_samples = step_samples = 50
    start = ()

    def __init__(
        self,
        folder: str,
        activities: "Sequence[Activity]",
        features: "Sequence[Feature]",
        totals: "dict[str, Examples]",
    ) -> None:
        """`totals` is main.py's own, and is kept filled with each activity's examples."""
        _check_tables(activities, features)
        self.letters = [letter for letter, _, _ in activities]
        self.labels = tuple([name for _, name, _ in activities])
        self.leds = bytes([leds for _, _, leds in activities])
        self.table, self.totals = features, totals
        self.steps = [_STEPS[row[3]] for row in features]
        self.feature_count, self.classes = len(features), len(activities)
        fixed = [i * i % 61 / 50 - 0.4 for i in range(150)]
        samples = list(zip(fixed[:50], fixed[50:100], fixed[100:]))
        self._checks = [row[1](samples) for row in features]
        for row, value in zip(features, self._checks):
            if not isinstance(value, (int, float)):
                raise ValueError(f"the feature {row[0]} must return a number")
        self._path, self._names = folder + "/taught.json", [row[0] for row in features]
        self._saved: Save = {}
        self.earlier: Save | None = None  # what an undo brings back
        self.discarded = False  # there were examples, but of other features or activities
        self._load()
        self.restore()

    def _load(self) -> None:
        if not (kept := load(self._path, _VERSION) or load(self._path, 1)):
            return
        saves, taught = [kept["examples"], kept["earlier"]], set(kept["examples"]) - {"checks"}
        fits = kept["features"] == self._names
        self.discarded = bool(taught) and not (fits and taught & set(self.letters))
        if fits:
            self._saved, self.earlier = (
                map(self._upgraded, saves) if kept["version"] == 1 else saves
            )

    def _upgraded(self, old: "Save") -> "Save":
        """Version 1 had no checks, and held whole numbers of steps."""
        units = [1] + self.steps + [steps * steps for steps in self.steps]
        new = {key: [n / unit for n, unit in zip(row, units)] for key, row in old.items()}
        return dict(new, checks=self._checks) if new else new

    def restore(self) -> None:
        """Sets the totals to the last save, and updates the model's id."""
        empty = [0.0] * (1 + 2 * self.feature_count)
        rows = [self._saved.get(letter, empty) for letter in self.letters]
        self.totals.clear()
        self.totals.update(zip(self.labels, map(Examples, rows)))
        self.id = crc32(str([self.labels, rows]).encode())

    def current(self) -> "Save":
        """The totals as they are now, in the form that `save` takes."""
        now = dict(self._saved) if self.known() else {"checks": self._checks}
        for letter, name in zip(self.letters, self.labels):
            if self.totals[name].count:
                now[letter] = self.totals[name].row()
        return now

    def save(self, examples: "Save") -> None:
        """Call `restore` afterwards."""
        fields = {"features": self._names, "examples": examples, "earlier": self._saved}
        save(self._path, fields, _VERSION)
        self._saved, self.earlier, self.discarded = examples, self._saved, False

    def known(self) -> int:
        """How many activities have saved examples."""
        return len([letter for letter in self.letters if letter in self._saved])

    def changed_features(self) -> "list[str]":
        """The names of those whose code has been changed since they were taught."""
        rows = zip(self._names, self._saved.get("checks", ()), self._checks)
        return [name for name, then, now in rows if abs(then - now) > abs(now) / 1000]

    def measure(self, window: "window.Window", features: "array[int]") -> None:
        pass

    def score(self, features: "array[int]", scores: "array[int]") -> None:
        pass

    def decide(self, scores: "array[int]", winner: int) -> "tuple[int, int]":
        return self.classes, 0
