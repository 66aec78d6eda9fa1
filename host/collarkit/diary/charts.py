"""The geometry of the report's charts.

Each is an SVG that stretches to any width, a unit to a column and 100 units high. Its words are
HTML around it, so they stay readable on a phone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from collarkit_codegen.spec.choices import OFF, UNKNOWN

from ..arrays import Floats

COLOURS = (
    *("#c3d9ee", "#1b9e77", "#e69f00", "#c2366f", "#2b62b5", "#8a5a2b"),
    *("#8e6bd0", "#a6c636", "#e4572e", "#27b7cf", "#f2a2c0", "#14574b"),
)
_NOT_WORN = {OFF: "#6b7280", UNKNOWN: "#dedbd3"}


def colours(names: Sequence[str]) -> dict[str, str]:
    """The first is pale, for the activity that fills most of the day."""
    more = (f"hsl({n * 137.5 % 360:.0f} 55% {35 + n % 3 * 15}%)" for n in range(len(names)))
    return dict(zip(dict.fromkeys(names), (*COLOURS, *more), strict=False)) | _NOT_WORN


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
    noticed: list[tuple[int, int]] = field(default_factory=list)  # place, width
    rules: list[float] = field(default_factory=list)  # changes of model


def round_up(amount: float) -> float:
    power = 10.0 ** math.floor(math.log10(max(amount, 1)))
    return next(m * power for m in (1, 1.5, 2, 3, 4, 5, 6, 8, 10) if m * power >= amount)


def bars(places: Floats, widths: Floats, lows: Floats, highs: Floats) -> str:
    """Heights are shares of the chart's."""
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
    """Far enough apart for a phone, and always the last."""
    kept: list[tuple[float, str]] = []
    for place, words in reversed(labels):
        if not kept or kept[-1][0] - place >= columns * (0.1 + 0.03 * len(words)):
            kept.append((place, words))
    return kept
