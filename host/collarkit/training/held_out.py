"""Out-of-fold predictions. Each window's model was neither trained on it nor chosen by it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints
from ..inference.decide import decide, smooth
from .fit import Fitted
from .trials import AS_RECORDED, Dataset


@dataclass(frozen=True)
class Answers:
    """The held-out predictions. Every array but `counts` has a row for each window scored."""

    rows: Ints  # positions in the examples, in ascending order
    truth: Ints
    predicted: Ints
    confidence: Floats
    probabilities: Floats  # a column for each class
    counts: Ints  # confusion counts, by condition, true class and predicted class


def held_out_answers(dataset: Dataset, fits: list[tuple[Fitted, int]]) -> Answers:
    """`fits` gives, for each fold, the model that was trained without it and its smoothing."""
    parts, counts = [], []
    for fold, (fitted, smoothing) in enumerate(fits):
        rows, _, truth, after_gap = dataset.held_out(AS_RECORDED, fold)
        scores = smooth(dataset.scores(fitted, AS_RECORDED, fold), after_gap, smoothing)
        own, thousandths = decide(scores, fitted.confidence)
        probabilities = np.zeros((len(rows), dataset.class_count), np.float32)
        probabilities[:, fitted.classes] = _probabilities(scores, fitted)
        columns = (rows, truth, fitted.classes[own], thousandths / 1000, probabilities)
        parts.append([column[dataset.examples.in_bounds[rows]] for column in columns])
        counts.append(dataset.confusions(fitted, fold, (smoothing,))[0])
    joined = [np.concatenate(column) for column in zip(*parts, strict=True)]
    rows, truth, predicted, confidence, probabilities = (
        column[np.argsort(joined[0])] for column in joined
    )
    return Answers(rows, truth, predicted, confidence, probabilities, np.sum(counts, axis=0))


def _probabilities(scores: Ints, fitted: Fitted) -> Floats:
    scale = fitted.confidence.scale
    if fitted.confidence.method == "odds":
        return np.asarray(softmax(scores * np.log(2) / scale, axis=1))
    # A single tree scores only its winning class, so the other classes share what is left.
    shares = scores / scale
    spare = (1 - shares.sum(axis=1, keepdims=True)).clip(0) / (scores.shape[1] - 1)
    return np.asarray(np.where(shares > 0, shares, spare))
