"""Scoring a model file on labelled recordings."""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec.model import Model, Score

from ..arrays import Ints
from ..features.windows import too_short
from ..inference.predict import check_suits, classify, model_windows
from ..labels.class_map import ClassMap, sample_classes, without_non_behaviours
from ..recordings.label_names import label_key
from ..recordings.recording import Recording
from .examples import check_labelled, note_left_out
from .scores import confusion, score


@dataclass(frozen=True)
class Evaluation:
    score: Score
    confusion: Ints
    notes: list[str]


def evaluate(model: Model, recordings: list[Recording], classes: ClassMap | None) -> Evaluation:
    """Scores an activity model. With no class map, it uses the one stored in the model."""
    check_labelled(recordings)
    for recording in recordings:
        check_suits(model, recording)
    classes = without_non_behaviours(_class_map(model, classes), keep_empty=True)
    parts = []
    for recording in recordings:
        windows = model_windows(model, recording)
        predicted, _ = classify(model, windows.features, windows.after_gap)
        parts.append(
            (windows.majority(sample_classes(recording, classes)), predicted, windows.in_bounds)
        )
    truth, predicted, in_bounds = map(np.concatenate, zip(*parts, strict=True))
    if not len(truth):
        raise too_short("The data", model.sampling)
    notes: list[str] = []
    note_left_out(recordings, classes, in_bounds[truth >= 0], notes)
    scored = in_bounds & (truth >= 0)
    counts = confusion(truth[scored], predicted[scored], len(model.classes))
    return Evaluation(score(counts, model.classes), counts, notes)


def _class_map(model: Model, given: ClassMap | None) -> ClassMap:
    """The labels that belong to each of the model's classes, in the model's order."""
    if given is None:
        stored = model.training.labels if model.training else {}
        return {name: stored.get(name, [name]) for name in model.classes}
    by_key = {label_key(name): labels for name, labels in given.items()}
    return {name: by_key.get(label_key(name), []) for name in model.classes}
