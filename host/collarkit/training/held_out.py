"""Out-of-fold predictions. Each window's model was neither trained on it nor chosen by it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from collarkit_codegen.spec.model import HeldOutAnimal

from ..arrays import Floats, Ints, Mask
from ..inference.decide import decide
from .counting import class_impulses, held_out_counts
from .fit import Fitted
from .prepare import Prepared
from .scores import confusion
from .splits import Split, animal_numbers
from .trials import AS_RECORDED, Dataset, Steadying

_MOST_ANIMALS = 50  # the errors on more would only make the model file larger


@dataclass(frozen=True)
class Answers:
    """The held-out predictions. Every array but `counts` has a row for each window scored."""

    rows: Ints  # positions in the examples, in ascending order
    truth: Ints
    predicted: Ints
    confidence: Floats
    probabilities: Floats  # a column for each class
    counts: Ints  # confusion counts, by condition, true class and predicted class


def held_out_answers(dataset: Dataset, fits: list[tuple[Fitted, Steadying]]) -> Answers:
    """`fits` gives, for each fold, the model that was trained without it and its steadying."""
    parts, counts = [], []
    for fold, (fitted, steadying) in enumerate(fits):
        rows, _, truth, after_gap = dataset.held_out(AS_RECORDED, fold)
        scores = steadying.of(dataset.scores(fitted, AS_RECORDED, fold), after_gap)
        own, thousandths = decide(scores, fitted.confidence)
        probabilities = np.zeros((len(rows), dataset.class_count), np.float32)
        probabilities[:, fitted.classes] = _probabilities(scores, fitted)
        columns = (rows, truth, fitted.classes[own], thousandths / 1000, probabilities)
        parts.append([column[dataset.examples.in_bounds[rows]] for column in columns])
        counts.append(dataset.confusions(fitted, fold, (steadying,))[0])
    joined = [np.concatenate(column) for column in zip(*parts, strict=True)]
    rows, truth, predicted, confidence, probabilities = (
        column[np.argsort(joined[0])] for column in joined
    )
    return Answers(rows, truth, predicted, confidence, probabilities, np.sum(counts, axis=0))


def held_out_animals(split: Split, animals: list[str]) -> list[Mask]:
    """The windows of each animal whose errors are to be stored, if whole animals were held out."""
    if split.held_out != "animals":
        return []
    animal = animal_numbers(split.windows, animals)
    every = np.unique(animal)
    spread = np.linspace(0, len(every) - 1, min(len(every), _MOST_ANIMALS)).round().astype(int)
    return [animal == number for number in every[spread]]


def animal_errors(prepared: Prepared, answers: Answers) -> list[HeldOutAnimal]:
    """The errors on each held-out animal, for the model file."""
    dataset, names = prepared.dataset, list(prepared.classes)
    sampling, errors, counting = dataset.budget.sampling, [], class_impulses(prepared)
    for windows in held_out_animals(dataset.split, [one.animal for one in prepared.recordings]):
        own = windows[answers.rows]
        if not own.any():
            continue
        rows, truth, predicted = answers.rows[own], answers.truth[own], answers.predicted[own]
        events = {
            name: held_out_counts(prepared, name, impulses, rows, predicted == names.index(name))
            for name, impulses in counting.items()
            if name in names
        }
        errors.append(
            HeldOutAnimal(
                hours=round(len(rows) * sampling.step_samples / sampling.rate_hz / 3600, 7),
                confusion=confusion(truth, predicted, len(names)).tolist(),
                events=events,
            )
        )
    return errors


def _probabilities(scores: Ints, fitted: Fitted) -> Floats:
    scale = fitted.confidence.scale
    if fitted.confidence.method == "odds":
        return np.asarray(softmax(scores * np.log(2) / scale, axis=1))
    # A single tree scores only its winning class, so the other classes share what is left.
    shares = scores / scale
    spare = (1 - shares.sum(axis=1, keepdims=True)).clip(0) / (scores.shape[1] - 1)
    return np.asarray(np.where(shares > 0, shares, spare))
