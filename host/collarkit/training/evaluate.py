"""Scoring a model file on labelled recordings."""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec.model import Model, Score

from ..arrays import Ints
from ..features.windows import too_short
from ..inference.predict import check_suits, final_classes, model_windows
from ..labels.class_map import ClassMap, sample_classes, without_non_behaviours
from ..loading.animals import by_animal
from ..loading.failures import check_each
from ..recordings.label_names import label_key
from ..recordings.recording import Recording
from .examples import check_labelled, note_left_out
from .scores import confusion, score
from .uncertainty import Interval, counts_by_part, f1_interval


@dataclass(frozen=True)
class Evaluation:
    score: Score
    interval: Interval  # of macro F1
    animals: dict[str, tuple[Score, Interval]]
    confusion: Ints
    notes: list[str]


def evaluate(model: Model, recordings: list[Recording], classes: ClassMap | None) -> Evaluation:
    """Scores an activity model. With no class map, it uses the one stored in the model."""
    check_labelled(recordings)
    check_each(recordings, lambda recording: check_suits(model, recording))
    classes = without_non_behaviours(_class_map(model, classes), keep_empty=True)
    parts = []
    for recording in recordings:
        windows = model_windows(model, recording)
        predicted = final_classes(model, windows)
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
    owner = np.repeat(np.arange(len(parts)), [len(part[0]) for part in parts])
    overlapping = model.sampling.window_samples / model.sampling.step_samples
    animals, by_part = {}, []
    for name, numbers in by_animal(recordings).items():
        if not (own := scored & np.isin(owner, numbers)).any():
            notes.append(f"{name!r} has no score, since none of its windows has a class.")
            continue
        by_part.append(some := counts_by_part(truth[own], predicted[own], len(model.classes)))
        animals[name] = score(some.sum(axis=0), model.classes), f1_interval(some[None], overlapping)
    interval = f1_interval(np.stack(by_part), overlapping)
    return Evaluation(score(counts, model.classes), interval, animals, counts, notes)


def _class_map(model: Model, given: ClassMap | None) -> ClassMap:
    """The labels that belong to each of the model's classes, in the model's order."""
    if given is None:
        stored = model.training.labels if model.training else {}
        return {name: stored.get(name, [name]) for name in model.classes}
    by_key = {label_key(name): labels for name, labels in given.items()}
    return {name: by_key.get(label_key(name), []) for name in model.classes}
