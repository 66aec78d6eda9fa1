"""An event model's score on recordings, beside the rule's on the same windows."""

import numpy as np

from collarkit_codegen.spec.catalogue import FEATURES
from collarkit_codegen.spec.choices import RULE_JERK
from collarkit_codegen.spec.model import Model, Sampling
from collarkit_codegen.spec.operations import JERK

from ..arrays import Floats, Mask
from ..features.windows import cut_windows, too_short
from ..inference.decide import class_scores
from ..inference.predict import check_suits, classify, model_windows
from ..labels.class_map import ClassMap
from ..recordings.label_names import label_key
from ..recordings.recording import Recording
from .scores import EventScore, score_events
from .truth import Timeline, timeline

RULE_TITLE = f"rule, {RULE_JERK:g} g/s"


def event_labels(event: str, classes: ClassMap | None) -> list[str]:
    by_key = {label_key(name): labels for name, labels in (classes or {}).items()}
    return by_key.get(label_key(event), [event])


def score_rule(recordings: list[Recording], labels: list[str], sampling: Sampling) -> EventScore:
    peak = [FEATURES["jerk_3d_max"]]
    line = timeline(recordings, labels, sampling, lambda one: cut_windows(one, sampling, peak))
    jerk = line.features[:, 0]
    return score_events(line, jerk / JERK.steps, jerk > round(RULE_JERK * JERK.steps))


def model_timeline(
    model: Model, recordings: list[Recording], classes: ClassMap | None
) -> tuple[Timeline, list[str]]:
    """With the labels that stand for its event."""
    for recording in recordings:
        check_suits(model, recording)
    stored = model.training.labels if model.training else {}
    labels = event_labels(model.events[0], {**stored, **(classes or {})})
    line = timeline(recordings, labels, model.sampling, lambda one: model_windows(model, one))
    if not len(line):
        raise too_short("The data", model.sampling)
    return line, labels


def answers(model: Model, line: Timeline) -> tuple[Floats, Mask]:
    """How strongly each window shows the event, and whether the model says that it does."""
    flagged = classify(model, line.features, line.fresh)[0] == 1
    if model.kind == "rule":
        return line.features[:, -1].astype(float), flagged
    lead = np.diff(class_scores(model.body, line.features))[:, 0].astype(float)
    gated = line.features[:, 0] <= model.gate_mg if model.gate_mg is not None else False
    return np.where(gated, lead.min() - 1, lead), flagged


def evaluate_event(
    model: Model, recordings: list[Recording], classes: ClassMap | None
) -> dict[str, EventScore]:
    """By title: the model's, then the rule's."""
    line, labels = model_timeline(model, recordings, classes)
    return {
        "this model": score_events(line, *answers(model, line)),
        RULE_TITLE: score_rule(recordings, labels, model.sampling),
    }
