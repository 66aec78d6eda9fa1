"""Scoring labels against the truth."""

import numpy as np

from collarkit_codegen.spec.model import ClassScore, Score

from ..arrays import Floats, Ints


def confusion(truth: Ints, said: Ints, classes: int) -> Ints:
    """Counts, with a row for each true class and a column for each answer."""
    return np.bincount(truth * classes + said, minlength=classes**2).reshape(classes, classes)


def macro_f1(counts: Ints) -> Floats:
    """For each confusion in the last two axes, over the classes that its truth holds."""
    true, said = counts.sum(axis=-1), counts.sum(axis=-2)
    f1 = 2 * counts.diagonal(axis1=-2, axis2=-1) / np.maximum(true + said, 1)
    return np.asarray(f1.sum(axis=-1) / np.maximum((true > 0).sum(axis=-1), 1))


def score(counts: Ints, names: list[str]) -> Score:
    right, true, said = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    present = np.flatnonzero(true)
    f1 = 2 * right / np.maximum(true + said, 1)
    return Score(
        windows=int(counts.sum()),
        macro_f1=round(float(macro_f1(counts)), 4),
        accuracy=round(float(right.sum() / counts.sum()), 4),
        classes={
            names[c]: ClassScore(
                windows=int(true[c]),
                precision=round(float(right[c] / max(said[c], 1)), 4),
                recall=round(float(right[c] / true[c]), 4),
                f1=round(float(f1[c]), 4),
            )
            for c in present
        },
    )
