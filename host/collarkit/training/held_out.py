"""Each window's answer from a model that never saw it, and was not picked by it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ..arrays import Floats, Ints
from ..inference.decide import decide, smooth
from .fit import Fitted
from .trials import Dataset


@dataclass(frozen=True)
class Answers:
    rows: Ints  # of the examples, in order
    truth: Ints
    said: Ints
    confidence: Floats
    chances: Floats  # a column for each class
    counts: Ints  # by way, truth and answer


def held_out_answers(dataset: Dataset, fits: list[tuple[Fitted, int]]) -> Answers:
    """`fits` has a fit and its smoothing for each fold."""
    parts, counts = [], []
    for fold, (fitted, smoothing) in enumerate(fits):
        rows, _, truth, fresh = dataset.held(0, fold)
        scores = smooth(dataset.scores(fitted, 0, fold), fresh, smoothing)
        own, confidence = decide(scores, fitted.confidence)
        chances = np.zeros((len(rows), dataset.classes), np.float32)
        chances[:, fitted.classes] = _chances(scores, fitted)
        columns = (rows, truth, fitted.classes[own], confidence / 1000, chances)
        parts.append([column[dataset.examples.in_bounds[rows]] for column in columns])
        counts.append(dataset.confusions(fitted, fold, (smoothing,))[0])
    joined = [np.concatenate(column) for column in zip(*parts, strict=True)]
    rows, truth, said, sure, chances = (column[np.argsort(joined[0])] for column in joined)
    return Answers(rows, truth, said, sure, chances, np.sum(counts, axis=0))


def _chances(scores: Ints, fitted: Fitted) -> Floats:
    scale = fitted.confidence.scale
    if fitted.confidence.method == "odds":
        return np.asarray(softmax(scores * np.log(2) / scale, axis=1))
    # What a single tree does not give its winner is shared among the rest.
    shares = scores / scale
    spare = (1 - shares.sum(axis=1, keepdims=True)).clip(0) / (scores.shape[1] - 1)
    return np.asarray(np.where(shares > 0, shares, spare))
