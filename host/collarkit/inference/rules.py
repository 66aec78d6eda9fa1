"""A model's rules, the last step in choosing a label. Matches the generated `rules` function."""

import numpy as np

from collarkit_codegen.spec.model import Model

from ..arrays import Ints, Mask


def apply_rules(model: Model, classes: Ints, after_gap: Mask) -> Ints:
    """Each window's final label, as a position in `model.labels`. A gap restarts the delays."""
    position = np.arange(len(classes))
    begins = after_gap | (np.diff(classes, prepend=-1) != 0)
    lasted = position - np.maximum.accumulate(np.where(begins, position, 0))
    labels = classes.copy()
    for rule in reversed(model.rules):  # the first that applies wins
        applies = (classes == model.labels.index(rule.when)) & (lasted >= rule.after_windows)
        labels[applies] = model.labels.index(rule.becomes)
    return labels
