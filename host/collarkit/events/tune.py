"""Tuning an event model to the way that one collar is worn.

A loose collar rattles and a padded one muffles, so the same bark can be twice or half as sharp. The
model's thresholds on the size of movement are all scaled by one gain, which a few labelled events
are enough to find.
"""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.catalogue import Feature
from collarkit_codegen.spec.model import MAX_IMPULSE_MG, Model, Tree, Trees
from collarkit_codegen.spec.operations import JERK, G

from ..labels.class_map import ClassMap
from ..recordings.recording import Recording
from ..training.seen import tuning_data
from .evaluate import RULE_TITLE, answers, model_timeline, score_model, score_rule
from .scores import EventScore, best_of, tally

MIN_EVENTS = 3
_GAINS = 2 ** np.linspace(-2, 2, 33)


@dataclass(frozen=True)
class Tuning:
    """The tuned model, its gain, and the scores before and after."""

    model: Model
    gain: float
    scores: dict[str, EventScore]


def _scaled(feature: Feature, threshold: int, gain: float) -> int:
    """Only thresholds on the size of acceleration or jerk change."""
    statistic = feature.statistic
    if (statistic in ("std", "range", "iqr", "jolt") and feature.unit == G) or feature.unit == JERK:
        threshold = round(threshold * gain)
    elif feature.channels == ("magnitude",) and feature.unit == G:
        threshold = G.steps + round((threshold - G.steps) * gain)  # gravity is not muffled
    return min(max(threshold, -32768), 32766)


def with_gain(model: Model, gain: float) -> Model:
    """The model adjusted for movement that is `gain` times as strong."""
    assert isinstance(model.body, Trees)
    inputs = model.inputs
    trees = [
        Tree(
            splits=[(s[0], _scaled(inputs[s[0]], s[1], gain), s[2], s[3]) for s in tree.splits],
            leaves=tree.leaves,
        )
        for tree in model.body.trees
    ]
    gate_mg = model.gate_mg and min(int(model.gate_mg * gain), 32767)
    body = Trees(start=model.body.start, trees=trees)
    impulses = {
        name: own.model_copy(update={"size_mg": min(int(own.size_mg * gain), MAX_IMPULSE_MG)})
        for name, own in model.impulses.items()
    }
    return model.model_copy(update={"body": body, "gate_mg": gate_mg, "impulses": impulses})


def tune_to_collar(model: Model, recordings: list[Recording], classes: ClassMap | None) -> Tuning:
    """Finds the gain with the best F1. The answers are unchanged if no gain beats a gain of 1."""
    # Features are not computed below the gate, so use the lowest gate that any gain will have.
    timeline, labels = model_timeline(with_gain(model, _GAINS[0]), recordings, classes)
    if len(timeline.events) < MIN_EVENTS:
        raise CollarError(
            f"The recording holds {len(timeline.events)} of {model.events[0]!r}, and "
            f"calibrating needs {MIN_EVENTS}. Record and label some more, with the collar as it "
            "will be worn."
        )
    tallies = [tally(timeline, answers(with_gain(model, gain), timeline)[1]) for gain in _GAINS]
    best = best_of(tallies)
    unchanged = len(_GAINS) // 2
    gain = float(_GAINS[best if tallies[best].f1 > tallies[unchanged].f1 else unchanged])
    scores = {}
    for title, own in (("before", model), ("after", with_gain(model, gain))):
        timeline, _ = model_timeline(own, recordings, classes)
        scores[title] = score_model(own, timeline)
    scores[RULE_TITLE] = score_rule(recordings, labels, model.sampling)
    tuned = own.model_copy(update={"tuned_on": [*model.tuned_on, tuning_data(recordings)]})
    return Tuning(tuned, gain, scores)
