"""The centroids of a nearest-centroid model, in each feature's own unit, for plotting."""

import struct
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..link.connection import Connection, Refused
from ..link.messages import Garbled

if TYPE_CHECKING:
    from collarkit_codegen.spec.model import Model

_MOST_FEATURES = 255


@dataclass(frozen=True)
class Axis:
    name: str
    unit: str
    steps: int  # in one unit
    spread: float  # in units. Distances are measured in spreads


@dataclass(frozen=True)
class Map:
    axes: list[Axis]
    centroids: dict[str, list[float]]  # of the classes that have been taught

    def place(self, features: tuple[int, ...]) -> list[float] | None:
        """A window's position. Any values after the features, such as event counts, are ignored."""
        if len(features) < len(self.axes):
            return None
        return [value / axis.steps for value, axis in zip(features, self.axes, strict=False)]

    @cached_property
    def best_pair(self) -> tuple[int, int]:
        """The two features over which the centroids spread most widely, and not along one line."""
        if len(self.axes) < 3 or len(self.centroids) < 2:
            return 0, min(1, len(self.axes) - 1)
        places = np.array(list(self.centroids.values())) / [axis.spread for axis in self.axes]
        shared = np.cov(places.T) + 0.01 * np.eye(len(self.axes))
        areas = np.outer(shared.diagonal(), shared.diagonal()) - shared**2
        across, up = sorted(divmod(int(areas.argmax()), len(self.axes)))
        return across, up


def ask_map(connection: Connection, classes: list[str]) -> Map | None:
    """Asks the lesson for its features and centroids. Returns None if the board has none."""
    axes = []
    for k in range(_MOST_FEATURES):
        try:
            reply = connection.request("feature", k, echoes=1)
        except Refused:
            break
        if not (steps := reply.number("steps")):
            raise Garbled("feature")
        axes.append(
            Axis(
                reply.text("name"),
                reply.text("unit").strip(),
                steps,
                max(reply.number("spread"), 1) / steps,
            )
        )
    if not axes:
        return None
    found = Map(axes, {})
    for n, name in enumerate(classes):
        reply = connection.request("centroid", n, echoes=1)
        means = tuple(
            mean for (mean,) in struct.iter_unpack("<h", reply.data("means", multiple_of=2))
        )
        if not (place := found.place(means)):
            raise Garbled("centroid")
        if reply.number("examples"):
            found.centroids[name] = place
    return found


def model_map(model: "Model") -> Map | None:
    """From a model file. None for trees."""
    body = model.body
    if body.type != "centroids":
        return None
    axes = [
        Axis(one.name, one.unit.name, one.unit.steps, 256 * over / times / one.unit.steps)
        for one, (times, over) in zip(model.inputs, body.scales, strict=True)
    ]
    centroids = {
        name: [
            offset / axis.steps + value / 256 * axis.spread
            for value, offset, axis in zip(row, body.offsets, axes, strict=True)
        ]
        for name, row in zip(model.classes, body.centroids, strict=True)
    }
    return Map(axes, centroids)
