"""A model's rules, the last step in choosing a label. Matches the generated `rules` function."""

import numpy as np

from collarkit_codegen.spec.model import Model

from ..arrays import Ints, Mask
from ..features.stillness import still_windows


def _lasted(values: Ints | Mask, after_gap: Mask) -> Ints:
    """For each window, how many in a row before it had the same value."""
    position = np.arange(len(values))
    begins = after_gap | np.append(True, values[1:] != values[:-1])[: len(values)]
    return np.asarray(position - np.maximum.accumulate(np.where(begins, position, 0)))


def apply_rules(
    model: Model, classes: Ints, confidence: Ints, after_gap: Mask, runs: list[Ints]
) -> tuple[Ints, Ints]:
    """Each window's final label, as a position in `model.labels`, and its confidence.

    `runs` are the samples that the windows were cut from. A gap restarts the delays.
    """
    labels, lasted = classes.copy(), _lasted(classes, after_gap)
    for rule in reversed(model.rules):  # the first that applies wins
        applies = (classes == model.labels.index(rule.when)) & (lasted >= rule.after_windows)
        labels[applies] = model.labels.index(rule.becomes)
    if not model.stillness or len(classes) < model.still_windows:
        return labels, confidence
    limit_mg = model.stillness.limit_mg
    still = np.concatenate([still_windows(run, model.sampling, limit_mg) for run in runs])
    is_off = still & (_lasted(still, after_gap) + 1 >= model.still_windows)
    return np.where(is_off, len(model.labels) - 1, labels), np.where(is_off, 1000, confidence)
