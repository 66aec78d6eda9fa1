"""What a model holds. Whatever passes these checks runs in every runtime without overflow."""

import hashlib
import math
import unicodedata
from os import PathLike
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from ..errors import os_errors_explained
from ..output import check_file
from . import choices
from .catalogue import FEATURES, GATE, Feature, axes_needed
from .part import Index, Part
from .plan import Plan, make_plan
from .provenance import ClassScore as ClassScore
from .provenance import HeldOut as HeldOut
from .provenance import HeldOutAnimal as HeldOutAnimal
from .provenance import Score as Score
from .provenance import Training as Training
from .provenance import TuningData as TuningData

MAX_IMPULSE_MG = 16383  # keeps the sum of three squares within 30 bits
MAX_SPACING_SAMPLES = 8191

Int16 = Annotated[int, Field(ge=-32767, le=32767)]
Standardised = Annotated[int, Field(ge=-16383, le=16383)]
# emlearn tests `feature < threshold + 1`, and that sum must fit 16 bits too.
Threshold = Annotated[int, Field(ge=-32768, le=32766)]
Positive = Annotated[int, Field(ge=1, le=32767)]


def check_name(name: str) -> str:
    if not 0 < len(name.encode()) <= choices.MAX_NAME_BYTES:
        raise ValueError(f"a name takes 1 to {choices.MAX_NAME_BYTES} bytes")
    if any(unicodedata.category(letter) in ("Cc", "Zl", "Zp") for letter in name):
        raise ValueError("a name cannot hold line breaks or control characters")
    return name


def check_class_name(name: str) -> str:
    if check_name(name).casefold() == choices.UNKNOWN:
        raise ValueError(f"'{choices.UNKNOWN}' is kept for time that was not observed")
    return name


ClassName = Annotated[str, AfterValidator(check_class_name)]


class Sampling(Part):
    """How the sensor is read, and how its samples are cut into windows."""

    rate_hz: int = Field(ge=1, le=255)
    axes: Literal[3, 6]
    accel_range_g: int = 16
    gyro_range_dps: int = 2000
    window_samples: int = Field(ge=choices.MIN_WINDOW, le=choices.MAX_WINDOW)
    step_samples: int = Field(ge=1)
    # The fewest and most recorded samples that a usable window has, as percentages of the expected.
    group_size_percent: tuple[Index, Index] = (80, 120)

    # The corner of the sensor's own filter, which the computer copies when it resamples.
    # Version 1 models have none, and get a sharp anti-aliasing filter.
    filter_hz: int | None = Field(default=None, ge=1, le=255)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.step_samples > self.window_samples:
            raise ValueError("the step is longer than the window")
        if self.accel_range_g not in choices.ACCEL_RANGES_G:
            raise ValueError(f"accel_range_g is not one of {choices.ACCEL_RANGES_G}")
        if self.gyro_range_dps not in choices.GYRO_RANGES_DPS:
            raise ValueError(f"gyro_range_dps is not one of {choices.GYRO_RANGES_DPS}")
        return self


class Tree(Part):
    """A split is (feature, threshold, left, right), and goes left if feature <= threshold.

    A child is either the index of a later split, or `-1 - i` for leaf i. A leaf is (class, score).
    """

    splits: list[tuple[Index, Threshold, int, int]] = Field(
        min_length=1, max_length=choices.MAX_SPLITS
    )
    leaves: list[tuple[Index, Int16]]

    @model_validator(mode="after")
    def _check(self) -> Self:
        depths = {0: 1}
        for index, (_, _, *children) in enumerate(self.splits):
            if index not in depths:
                raise ValueError(f"nothing leads to split {index}")
            if depths[index] > choices.MAX_DEPTH:
                raise ValueError(f"a tree is deeper than {choices.MAX_DEPTH}")
            for child in children:
                if child in depths or not -len(self.leaves) <= child < len(self.splits):
                    raise ValueError(f"split {index} has an impossible child")
                if child > 0:
                    depths[child] = depths[index] + 1
        return self

    @property
    def only_class(self) -> int | None:
        """The class that every leaf scores, as in boosting, or None if they differ."""
        labels = {label for label, _ in self.leaves}
        return labels.pop() if len(labels) == 1 else None


class Trees(Part):
    """An ensemble. Each class's score begins at `start`, and every tree adds one leaf's score."""

    type: Literal["trees"] = "trees"
    start: list[Annotated[int, Field(ge=-(2**28), le=2**28)]]
    trees: list[Tree] = Field(min_length=1, max_length=choices.MAX_TREES)

    def fits(self, classes: int, features: int) -> bool:
        """Whether the trees are valid for a model with this many classes and features."""
        return len(self.start) == classes and all(
            max(split[0] for split in tree.splits) < features
            and max(label for label, _ in tree.leaves) < classes
            for tree in self.trees
        )


class Centroids(Part):
    """A centroid for each class, in standard units: 256ths of each feature's spread.

    A feature in those units is (feature - offset) * scale[0] / scale[1].
    """

    type: Literal["centroids"] = "centroids"
    offsets: list[Int16]
    scales: list[tuple[Positive, Positive]]
    centroids: list[list[Standardised]]

    def fits(self, classes: int, features: int) -> bool:
        """Whether the tables have the sizes for this many classes and features."""
        rows = [self.offsets, *self.centroids]
        return len(self.centroids) == classes and {len(self.scales), *map(len, rows)} == {features}


class Confidence(Part):
    """How scores become a confidence.

    With `share` it is the winner's score divided by `scale`. With `odds` it is a softmax, in which
    a lead of `scale` doubles the odds.
    """

    method: Literal["share", "odds"]
    scale: int = Field(ge=1, le=2**20)


class Rule(Part):
    """Reports class `when` as `becomes`, once it has already won `after_windows` in a row."""

    when: str
    becomes: ClassName
    after_windows: int = Field(ge=0, le=65535)


class Settling(Part):
    """A second, steadier label for the minute totals and `predict`, which can afford to wait.

    It comes from a running average of the scores, so it describes a window that is already past.
    """

    smoothing: int = Field(ge=1, le=choices.MAX_SMOOTHING)  # a weight of 1 / 2^smoothing, as below
    wait_windows: int = Field(ge=1, le=choices.MAX_WAIT_WINDOWS)  # how far in the past


class Stillness(Part):
    """A collar that lies this still for this long is not being worn, and is reported as `off`."""

    # The defaults are those by which GGIR finds that a person's sensor is not worn.
    minutes: int = Field(default=choices.STILL_MINUTES, ge=1, le=1440)
    limit_mg: int = Field(default=13, ge=1, le=20)  # on each axis's standard deviation in a window

    @property
    def name(self) -> str:
        return choices.STILL_NAME.format(self.minutes)


class Impulses(Part):
    """How the windows that show an event are divided into separate events.

    A sample is sharp if the acceleration has moved at least `size_mg` since the sample before. It
    begins a new event if the last sharp one was more than `spacing_samples` earlier. With a size
    of 0 every sample is sharp, so each unbroken stretch is one event.
    """

    size_mg: int = Field(ge=0, le=MAX_IMPULSE_MG)
    spacing_samples: int = Field(ge=1, le=MAX_SPACING_SAMPLES)

    @classmethod
    def of_bouts(cls, sampling: Sampling) -> Self:
        """Counts a window unless it overlaps, or directly follows, another that shows the event."""
        return cls(size_mg=0, spacing_samples=1 + sampling.step_samples // sampling.window_samples)


class Model(Part):
    """All that a board needs to label motion, and its held-out score. See docs/formats.md."""

    kind: Literal[choices.Kind, "rule"]
    classes: list[ClassName] = Field(min_length=2, max_length=choices.MAX_CLASSES)
    sampling: Sampling
    features: list[str] = Field(min_length=1, max_length=choices.MAX_OUTPUTS)
    # A window whose jolt is at most this gets the first class, without running the classifier.
    gate_mg: int | None = Field(default=None, ge=0, le=32767)
    # The scores are a running average, in which the newest window has a weight of 1 / 2^smoothing.
    smoothing: int = Field(default=0, ge=0, le=choices.MAX_SMOOTHING)
    settling: Settling | None = None
    rules: list[Rule] = Field(default=[], max_length=8)
    stillness: Stillness | None = None
    events: list[str] = Field(default=[], max_length=choices.MAX_EVENTS)  # classes to count
    # An event that is not listed here, as in a version 1 file, is counted in bouts and not timed.
    impulses: dict[str, Impulses] = Field(default={})
    training: Training | None = None
    tuned_on: list[TuningData] = Field(default=[])  # apart from `training`, as a rule has none
    confidence: Confidence
    body: Trees | Centroids = Field(discriminator="type")
    beside: list["Model"] = Field(default=[])  # event models that run on the same samples

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(
            len(set(names)) < len(names)
            for names in (self.classes, self.features, self.event_names)
        ):
            raise ValueError("a class, a feature or an event is listed twice")
        if missing := [name for name in self.features if name not in FEATURES]:
            raise ValueError(f"there is no feature {missing[0]!r}")
        for position, feature in enumerate(self.inputs):
            if not {source.name for source in feature.sources} <= set(self.features[:position]):
                raise ValueError(f"{feature.name} does not come after what it is made from")
        if self.gate_mg is not None and (
            GATE not in self.features
            or self.smoothing
            or self.settling
            or any(feature.needs_every_window for feature in self.inputs)
        ):
            raise ValueError(
                f"a gate needs {GATE}, and cannot be used with smoothing or a complementary tilt"
            )
        if self.sampling.axes < axes_needed(self.inputs):
            raise ValueError("its features need a gyroscope, but it reads three axes")
        if not self.body.fits(len(self.classes), len(self.features)):
            raise ValueError("its body does not match its classes and features")
        if not {r.when for r in self.rules} <= set(self.classes) or set(self.events) - set(
            self.labels
        ):
            raise ValueError("a rule or an event names a class that it does not have")
        if self.impulses.keys() - set(self.events):
            raise ValueError("it has impulses for an event that it does not count")
        if len(self.labels) - bool(self.stillness) > choices.MAX_CLASSES:
            raise ValueError(f"its rules bring it to more than {choices.MAX_CLASSES} classes")
        return self

    @model_validator(mode="after")
    def _check_beside(self) -> Self:
        if any(len(other.events) != 1 or other.beside or other.settling for other in self.beside):
            raise ValueError("a model that runs beside another counts exactly one event")
        rates = {other.sampling.rate_hz for other in self.beside}
        if len(rates) > 1 or any(rate_hz % self.sampling.rate_hz for rate_hz in rates):
            raise ValueError("event models need one rate, which is a multiple of the main model's")
        if len(self.event_names) > choices.MAX_EVENTS:
            raise ValueError(f"it counts more than {choices.MAX_EVENTS} events")
        if len(self.outputs) > choices.MAX_OUTPUTS:
            raise ValueError("it has too many features")
        return self

    @model_validator(mode="after")
    def _check_training(self) -> Self:
        for animal in (self.training and self.training.animals) or []:
            if {len(animal.confusion), *map(len, animal.confusion)} != {len(self.classes)}:
                raise ValueError("the errors on a held-out animal do not match its classes")
        return self

    def __repr__(self) -> str:
        """Short, since a notebook shows it, and the trees would fill pages."""
        names = dict.fromkeys([*self.labels, *self.event_names])
        return f"<Model {self.id}: {self.kind} of {', '.join(names)}>"

    __str__ = __repr__

    @os_errors_explained()
    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Writes the model file. Only with `force` does it replace one that exists."""
        from .model_file import save_model  # imported late, as it imports this module

        check_file(Path(path), force=force)
        save_model(self, Path(path))

    @property
    def is_for_an_event(self) -> bool:
        """Whether it detects one event, such as a bark, instead of labelling activities."""
        event = self.classes[1]
        return self.events == [event] and self.classes == [choices.not_event(event), event]

    @property
    def event_names(self) -> list[str]:
        """The model's own events, then those of the event models that run beside it."""
        return [*self.events, *(name for other in self.beside for name in other.events)]

    @property
    def timed_events(self) -> list[str]:
        """Those of `event_names` that are counted by their impulses, and so have a time too."""
        return [name for one in (self, *self.beside) for name in one.events if name in one.impulses]

    @property
    def event_counters(self) -> list[str]:
        """The name of each byte that a logged minute has for events.

        Each event's count comes first. A timed event's name then comes twice more, for its seconds
        and for its count's high byte. No two events share a name, so a repeat cannot be mistaken.
        """
        return [*self.event_names, *(name for name in self.timed_events for _ in range(2))]

    def impulses_of(self, event: str) -> Impulses:
        """How one of the model's own events is counted."""
        return self.impulses.get(event) or Impulses.of_bouts(self.sampling)

    @property
    def outputs(self) -> list[str]:
        """Names of the numbers that a board reports for a window, besides label and confidence."""
        own = [f"the count of {name}" for name in self.events]
        for name in self.event_names[len(own) :]:
            own += [f"the count of {name}", f"the check of {name}'s windows"]
        own += [f"the time of {name}" for name in self.timed_events]
        return self.features + own + ["the settled label"] * bool(self.settling)

    @property
    def ratio(self) -> int:
        """How many of the sensor's samples are averaged into one of this model's."""
        return self.beside[0].sampling.rate_hz // self.sampling.rate_hz if self.beside else 1

    @property
    def sensor(self) -> Sampling:
        """The sensor settings that suit this model and all of its event models.

        The window and step are this model's, but counted in samples at the sensor's rate.
        """
        every = [self.sampling, *(other.sampling for other in self.beside)]
        widest = ("rate_hz", "axes", "accel_range_g", "gyro_range_dps")
        changes = {name: max(getattr(one, name) for one in every) for name in widest}
        changes["filter_hz"] = max(every, key=lambda one: one.rate_hz).filter_hz
        for name in ("window_samples", "step_samples"):
            changes[name] = getattr(self.sampling, name) * self.ratio
        return self.sampling.model_copy(update=changes)

    @property
    def labels(self) -> list[str]:
        """All that a board can report: the classes, whatever the rules add, and stillness.

        Stillness has an `off` of its own, even if there is another, because the diary must count
        that one from an earlier start.
        """
        named = dict.fromkeys([*self.classes, *(rule.becomes for rule in self.rules)])
        return [*named, *[choices.OFF] * bool(self.stillness)]

    @property
    def still_windows(self) -> int:
        """How many still windows in a row cover the minutes of `stillness`."""
        assert self.stillness
        sampling = self.sampling
        beyond_first = 60 * self.stillness.minutes * sampling.rate_hz - sampling.window_samples
        return 1 + max(math.ceil(beyond_first / sampling.step_samples), 0)

    @property
    def inputs(self) -> list[Feature]:
        """The catalogue's entry for each name in `features`."""
        return [FEATURES[name] for name in self.features]

    @property
    def plan(self) -> Plan:
        return make_plan(self.inputs, gated=self.gate_mg is not None)

    @property
    def simulated(self) -> bool:
        """Whether this model, or any of its event models, was trained on simulated data."""
        own = self.training is not None and self.training.simulated
        return own or any(other.simulated for other in self.beside)

    @property
    def id(self) -> str:
        """Eight hex digits that change whenever the answers could."""
        # Without defaults, so that a field added later leaves older models' ids as they are.
        left_out = {"training", "tuned_on", "beside"}
        own = self.model_dump_json(exclude=left_out, exclude_defaults=True)
        text = own + "".join(other.id for other in self.beside)
        return hashlib.sha256(text.encode()).hexdigest()[:8]

    @property
    def activity_id(self) -> str:
        """The id without the events, so that the diary can tell that adding one changes nothing."""
        return self.model_copy(update={"events": [], "impulses": {}, "beside": []}).id
