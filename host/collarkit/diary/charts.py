"""The geometry of the report's charts.

Each is an SVG that stretches to any width. A column is one unit wide, and the chart is 100 units
high. Its text is HTML around the SVG, so that it does not stretch, and stays readable on a phone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats


@dataclass(frozen=True)
class Layer:
    colour: str
    path: str


@dataclass
class Chart:
    title: str
    columns: float
    top: str  # the amount at its upper edge
    layers: list[Layer]
    ticks: list[tuple[float, str]] = field(default_factory=list)  # all places are in columns
    tips: list[tuple[float, float, str]] = field(default_factory=list)  # place, width, words
    faded: list[int] = field(default_factory=list)  # little wear
    noticed: list[int] = field(default_factory=list)
    rules: list[float] = field(default_factory=list)  # changes of model
    usual: float | None = None  # the usual amount, as a share of the chart's height


def round_up(amount: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(amount, 1)))
    return next(m * power for m in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if m * power >= amount)


def bars(places: Floats, widths: Floats, lows: Floats, highs: Floats) -> str:
    """An SVG path of rectangles. `lows` and `highs` are shares of the chart's height."""
    return "".join(
        f"M{x:g} {100 * (1 - low):.1f}V{100 * (1 - high):.1f}h{width:g}V{100 * (1 - low):.1f}z"
        for x, width, low, high in zip(places, widths, lows, highs, strict=True)
        if high - low > 0.0005
    )


def stack(shares: Floats, layer_colours: Sequence[str], gap: float = 0.14) -> list[Layer]:
    """A row of `shares` is a column of the chart, from the bottom up."""
    highs = shares.cumsum(axis=1)
    places, widths = np.arange(len(shares)) + gap / 2, np.full(len(shares), 1 - gap)
    return [
        Layer(colour, bars(places, widths, highs[:, k] - shares[:, k], highs[:, k]))
        for k, colour in enumerate(layer_colours)
    ]


def spaced(labels: Sequence[tuple[float, str]], columns: float) -> list[tuple[float, str]]:
    """Thins an axis's labels so that they do not touch on a phone. The last is always kept."""
    kept: list[tuple[float, str]] = []
    for place, words in reversed(labels):
        if not kept or kept[-1][0] - place >= columns * (0.1 + 0.03 * len(words)):
            kept.append((place, words))
    return kept
