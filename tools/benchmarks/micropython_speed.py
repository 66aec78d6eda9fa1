"""Under MicroPython, for micropython_cost.py: times the exported model, and a plain floating-point
version of the `axes` features on the same windows. That version classifies nothing.

usage: micropython micropython_speed.py SAMPLES. It prints microseconds a window for each.
"""

import math
import struct
import sys
from time import ticks_us  # type: ignore[attr-defined]

from collar_model import model
from collarkit_device.classifier import Classifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence


class Plain:
    """The `axes` features as one would ordinarily write them, with lists of floats."""

    def __init__(self) -> None:
        self.axes: list[list[float]] = [[] for _ in range(model.sampling[0])]
        self.tilts = [0.0, 0.0]

    def add(self, sample: "Sequence[float]") -> bool:
        for index, axis in enumerate(self.axes):
            axis.append(sample[index])
        if len(self.axes[0]) < model.window_samples:
            return False
        self.features = self.measure()
        self.axes = [axis[model.step_samples :] for axis in self.axes]
        return True

    def measure(self) -> "list[float]":
        count, features, means, spreads, deviations = model.window_samples, [], [], [], []
        for axis in self.axes:
            mean = sum(axis) / count
            own = [value - mean for value in axis]
            second = third = fourth = 0.0
            for value in own:
                square = value * value
                second += square
                third += square * value
                fourth += square * square
            std = math.sqrt(second / count) or 1e-9
            features += [mean, min(axis), max(axis), std]
            features += [third / count / std**3, fourth / count / std**4 - 3]
            means.append(mean)
            spreads.append(std)
            deviations.append(own)
        for first in range(0, len(self.axes), 3):
            for i, j in ((first, first + 1), (first, first + 2), (first + 1, first + 2)):
                total = sum([a * b for a, b in zip(deviations[i], deviations[j])])  # noqa: B905
                features.append(total / count / (spreads[i] * spreads[j]))
        for vectors in (self.axes, deviations):
            area = length = 0.0
            for x, y, z in zip(vectors[0], vectors[1], vectors[2]):  # noqa: B905
                area += abs(x) + abs(y) + abs(z)
                length += math.sqrt(x * x + y * y + z * z)
            features += [area / count, length / count]
        for index in range(2):
            i, j = (index + 1) % 3, (index + 2) % 3
            across = math.sqrt(means[i] ** 2 + means[j] ** 2) or 1e-9
            features.append(tilt := math.degrees(math.atan2(means[index], across)))
            if len(means) == 6:
                turn = (means[3 + j] * means[i] - means[3 + i] * means[j]) / across
                carried = self.tilts[index] + turn * model.step_samples / model.sampling[1]
                self.tilts[index] = 0.75 * carried + 0.25 * tilt
                features += [turn * count / model.sampling[1], self.tilts[index]]
        return features


def timed(add: "Callable[..., object]", samples: "Sequence[Sequence[float]]") -> float:
    """Microseconds for each window, over a run long enough to include garbage collection."""
    windows, began_us = 0, ticks_us()
    for sample in samples:
        if add(sample):
            windows += 1
    return float((ticks_us() - began_us) / windows)


def main() -> None:
    axes = model.sensor[0]
    with open(sys.argv[1], "rb") as file:  # noqa: PTH123
        data = file.read()
    whole = [struct.unpack_from(f"<{axes}h", data, at) for at in range(0, len(data), 2 * axes)]
    real = [[n / (1000 if i < 3 else 10) for i, n in enumerate(sample)] for sample in whole]
    # Alternate them and keep each one's best time, to lessen the effect of other programs.
    pairs = [
        (timed(Classifier(model, rate_hz=model.sensor[1]).add, whole), timed(Plain().add, real))
        for _ in range(60)
    ]
    print(min(ours for ours, _ in pairs), min(plain for _, plain in pairs))


if __name__ == "__main__":
    main()
