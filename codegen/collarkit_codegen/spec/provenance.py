"""The parts of a model file that say where it came from, and how it scored."""

import base64
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .part import Index, Part

Share = Annotated[float, Field(ge=0, le=1)]
HeldOut = Literal["animals", "recordings", "blocks of time", "random windows"]


class ClassScore(Part):
    windows: Index
    precision: Share
    recall: Share
    f1: Share


class Score(Part):
    """How well a model labelled the held-out windows."""

    windows: Index
    macro_f1: Share
    accuracy: Share
    classes: dict[str, ClassScore]


def _check_stretches(text: str) -> str:
    if len(base64.b64decode(text, validate=True)) % 8:
        raise ValueError("a fingerprint is cut short")
    return text


# Fingerprints of short stretches of samples, in base64, by which an excerpt is recognised.
Stretches = Annotated[str, AfterValidator(_check_stretches)]


class HeldOutAnimal(Part):
    """The errors on one held-out animal. The intervals of a time budget come from these."""

    hours: float = Field(gt=0, allow_inf_nan=False)
    confusion: list[list[Index]]  # windows, by true class and then by predicted class
    # How many were labelled, how many of those were matched one to one, and the count in all.
    events: dict[str, tuple[Index, Index, Index]] = Field(default={})


class TuningData(Part):
    """The recordings that one run of `tune` used. They count as trained on."""

    recordings: list[str]
    stretches: Stretches = Field(repr=False)


class Training(Part):
    """Where a model came from. None of this changes its answers."""

    labels: dict[str, list[str]]  # the class map
    recordings: list[str]  # fingerprints, so that a test on the training data can be recognised
    slowest_rate_hz: float = Field(gt=0)
    simulated: bool
    held_out: HeldOut
    optimistic: bool  # the held-out data was so like the training data that the score flatters
    score: Score
    turned_f1: Share | None = None  # with the samples rotated, as if the collar had turned
    spliced_f1: Share | None = None  # with the recordings cut into short bouts and shuffled
    agreement: Share  # with the floating-point estimator, on the training windows
    # These two are None in a file that is too old to have them.
    stretches: Stretches | None = Field(default=None, repr=False)
    animals: list[HeldOutAnimal] | None = None  # empty unless whole animals were held out
