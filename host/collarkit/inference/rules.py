"""A model's rules, which have the last word on each label. The twin of the generated `rules`."""

import numpy as np

from collarkit_codegen.spec.model import Model

from ..arrays import Ints, Mask


def apply_rules(model: Model, classes: Ints, fresh: Mask) -> Ints:
    """Positions in `model.labels`. `fresh` marks the first window after each gap."""
    position = np.arange(len(classes))
    begins = fresh | (np.diff(classes, prepend=-1) != 0)
    lasted = position - np.maximum.accumulate(np.where(begins, position, 0))
    labels = classes.copy()
    for rule in reversed(model.rules):  # the first that applies wins
        applies = (classes == model.labels.index(rule.when)) & (lasted >= rule.after_windows)
        labels[applies] = model.labels.index(rule.becomes)
    return labels
