"""Scoring labels against the truth."""

import numpy as np

from collarkit_codegen.spec.model import ClassScore, Score

from ..arrays import Floats, Ints


def confusion(truth: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts, with a row for each true class and a column for each predicted class."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def macro_f1(counts: Ints) -> Floats:
    """The mean F1 of the classes that really occur, for each confusion matrix in the last axes."""
    true, predicted = counts.sum(axis=-1), counts.sum(axis=-2)
    f1 = 2 * counts.diagonal(axis1=-2, axis2=-1) / np.maximum(true + predicted, 1)
    return np.asarray(f1.sum(axis=-1) / np.maximum((true > 0).sum(axis=-1), 1))


def score(counts: Ints, names: list[str]) -> Score:
    right, true, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    present = np.flatnonzero(true)
    f1 = 2 * right / np.maximum(true + predicted, 1)
    return Score(
        windows=int(counts.sum()),
        macro_f1=round(float(macro_f1(counts)), 4),
        accuracy=round(float(right.sum() / counts.sum()), 4),
        classes={
            names[c]: ClassScore(
                windows=int(true[c]),
                precision=round(float(right[c] / max(predicted[c], 1)), 4),
                recall=round(float(right[c] / true[c]), 4),
                f1=round(float(f1[c]), 4),
            )
            for c in present
        },
    )
