"""Scoring an event model on recordings, with the jerk rule on the same windows as a baseline."""

import numpy as np

from collarkit_codegen.spec.catalogue import FEATURES
from collarkit_codegen.spec.choices import RULE_JERK
from collarkit_codegen.spec.model import Model, Sampling
from collarkit_codegen.spec.operations import JERK

from ..arrays import Floats, Mask
from ..features.windows import too_short
from ..inference.decide import class_scores
from ..inference.predict import check_suits, classify, model_runs
from ..labels.class_map import ClassMap
from ..loading.animals import by_animal
from ..loading.failures import check_each
from ..recordings.label_names import label_key
from ..recordings.recording import Recording
from ..recordings.resample import resample
from .rule import rule_impulses
from .scores import EventScore, counted_spans, score_events
from .truth import Timeline, make_timeline

RULE_TITLE = f"rule, {RULE_JERK:g} g/s"


def event_labels(event: str, classes: ClassMap | None) -> list[str]:
    """The labels that stand for an event: those in the class map, or else its own name."""
    by_key = {label_key(name): labels for name, labels in (classes or {}).items()}
    return by_key.get(label_key(event), [event])


def score_rule(recordings: list[Recording], labels: list[str], sampling: Sampling) -> EventScore:
    runs = [resample(one, sampling) for one in recordings]
    timeline = make_timeline(recordings, labels, sampling, runs, [FEATURES["jerk_3d_max"]])
    jerk = timeline.features[:, 0]
    flagged = jerk > round(RULE_JERK * JERK.steps)
    counted = counted_spans(timeline, flagged, rule_impulses(sampling))
    return score_events(timeline, jerk / JERK.steps, flagged, counted)


def model_timeline(
    model: Model, recordings: list[Recording], classes: ClassMap | None
) -> tuple[Timeline, list[str]]:
    """The recordings cut into the model's windows, and the labels that stand for its event."""
    check_each(recordings, lambda recording: check_suits(model, recording))
    timeline, labels = _timeline(model, recordings, classes)
    if not len(timeline):
        raise too_short("The data", model.sampling)
    return timeline, labels


def _timeline(
    model: Model, recordings: list[Recording], classes: ClassMap | None
) -> tuple[Timeline, list[str]]:
    stored = model.training.labels if model.training else {}
    labels = event_labels(model.events[0], {**stored, **(classes or {})})
    runs = [model_runs(model, one) for one in recordings]
    timeline = make_timeline(recordings, labels, model.sampling, runs, model.inputs, model.gate_mg)
    return timeline, labels


def answers(model: Model, timeline: Timeline) -> tuple[Floats, Mask]:
    """How strongly each window shows the event, and whether the model flags it."""
    flagged = classify(model, timeline.features, timeline.after_gap)[0] == 1
    if model.kind == "rule":
        return timeline.features[:, -1].astype(float), flagged
    lead = np.diff(class_scores(model.body, timeline.features))[:, 0].astype(float)
    gated = timeline.features[:, 0] <= model.gate_mg if model.gate_mg is not None else False
    return np.where(gated, lead.min() - 1, lead), flagged


def score_model(model: Model, timeline: Timeline) -> EventScore:
    strength, flagged = answers(model, timeline)
    counted = counted_spans(timeline, flagged, model.impulses_of(model.events[0]))
    return score_events(timeline, strength, flagged, counted)


def event_by_animal(
    model: Model, recordings: list[Recording], classes: ClassMap | None
) -> dict[str, EventScore]:
    """The model's score on each animal that has at least one window."""
    scores = {}
    for name, numbers in by_animal(recordings).items():
        timeline = _timeline(model, [recordings[number] for number in numbers], classes)[0]
        if len(timeline):
            scores[name] = score_model(model, timeline)
    return scores


def evaluate_event(
    model: Model, recordings: list[Recording], classes: ClassMap | None
) -> dict[str, EventScore]:
    """The model's score and then the rule's, each under the title to print for it."""
    timeline, labels = model_timeline(model, recordings, classes)
    return {
        "this model": score_model(model, timeline),
        RULE_TITLE: score_rule(recordings, labels, model.sampling),
    }
