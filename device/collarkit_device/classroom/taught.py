"""A nearest-centroid classifier that learns on the board.

It keeps only running totals. An activity's centroid is its average example, and a new window goes
to the nearest. Each difference is first divided by that feature's spread over all the examples, or
else the feature with the biggest numbers would decide everything.
"""

from binascii import crc32

from ..arithmetic import clamp, divide, root
from ..classifier import Model
from ..pipeline.decide import by_odds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Callable, Sequence
    from typing import TypeAlias

    from ..window import Window

    # The letter, the name and the LEDs.
    Activity: TypeAlias = tuple[str, str, int]
    # The name, the function, the unit, the function's value for one unit, and the decimals to
    # print.
    Feature: TypeAlias = tuple[str, Callable[[Window], int], str, int, int]
    # For each letter: a count, each feature's sum, then each feature's sum of squares.
    Examples: TypeAlias = dict[str, list[int]]

_DOUBLING = 32  # the lead that doubles the odds, in 256ths of a squared spread
_TOO_FAR = 0x20000000  # the distance given to an activity with no examples, so it never wins
_FARTHEST = 16383  # 64 spreads


def _quotient(value: int, divisor: int) -> int:
    """Divides, rounding towards zero as C does on the UNO."""
    return -(-value // divisor) if value < 0 else value // divisor


class Taught(Model):
    """The lesson's model, built from main.py's tables and from the examples taught so far."""

    # Two seconds, at the widest range, so that a harder shake never reads as a weaker one.
    sensor = sampling = (3, 25, 16, 250)
    window_samples = step_samples = 50

    def __init__(self, activities: "Sequence[Activity]", features: "Sequence[Feature]") -> None:
        self.table = features
        self.letters = [letter for letter, _, _ in activities]
        if len(set(self.letters + ["c", "u", "x"])) < len(activities) + 3:
            raise ValueError("each activity needs a letter of its own, and not c, u or x")
        self.labels = tuple([name for _, name, _ in activities])
        self.leds = bytes([leds for _, _, leds in activities])
        self.feature_count, self.classes = len(features), len(activities)
        self.teaching: int | None = None  # the activity being recorded, which is then the answer
        self.adopt({})

    def adopt(self, examples: "Examples") -> None:
        """Replaces the examples, and recomputes the centroids, the spreads and the model's id."""
        self.examples = examples
        rows = [examples.get(letter, [0] * (1 + 2 * len(self.table))) for letter in self.letters]
        self.counts = [row[0] for row in rows]
        self.start = tuple([0 if count else -_TOO_FAR for count in self.counts])
        self.id = crc32(str([self.labels, rows]).encode())
        self.sums = [row[1 : 1 + len(self.table)] for row in rows]
        self.spreads, self._means, self._centroids = [], [], []
        count = max(sum(self.counts), 1)
        for k, feature in enumerate(self.table):
            total = sum([sums[k] for sums in self.sums])
            squares = sum([row[1 + len(self.table) + k] for row in rows])
            mean = _quotient(total, count)
            variance = (squares - mean * (2 * total - mean * count)) // count
            # The spread is at least a twentieth of a unit, so that noise is not magnified.
            spread = max(clamp(root(variance), 32767), (feature[3] + 19) // 20)
            offsets = [
                _quotient((sums[k] - mean * own) * 256, max(own, 1))
                for sums, own in zip(self.sums, self.counts)
            ]
            self._means.append(mean)
            self.spreads.append(spread)
            self._centroids.append([clamp(divide(offset, spread), _FARTHEST) for offset in offsets])

    def with_examples(self, activity: int, windows: "list[list[int]]") -> "Examples":
        """Returns a copy of the examples, with these windows' features added to an activity."""
        examples, letter = dict(self.examples), self.letters[activity]
        row = examples.get(letter, [0] * (1 + 2 * len(self.table)))
        for values in windows:
            row = [old + new for old, new in zip(row, [1] + values + [v * v for v in values])]
        examples[letter] = row
        return examples

    def known(self) -> int:
        """How many activities have examples."""
        return len(self.counts) - self.counts.count(0)

    def measure(self, window: "Window", features: "array[int]") -> None:
        for k, feature in enumerate(self.table):
            features[k] = clamp(int(feature[1](window)), 32767)

    def score(self, features: "array[int]", scores: "array[int]") -> None:
        for k, centroids in enumerate(self._centroids):
            scaled = clamp(divide((features[k] - self._means[k]) * 256, self.spreads[k]), _FARTHEST)
            for activity, centroid in enumerate(centroids):
                scores[activity] -= ((scaled - centroid) ** 2 + 128) >> 8

    def decide(self, scores: "array[int]") -> "tuple[int, int]":
        if self.teaching is not None:
            return self.teaching, 1000
        # With fewer than two there is nothing to choose between.
        return by_odds(scores, _DOUBLING) if self.known() >= 2 else (self.classes, 0)
