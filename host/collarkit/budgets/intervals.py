"""95 % intervals for a day's totals, from the errors that training saw on held-out animals.

A model's errors differ much more between animals than chance would make them, so the unit is the
animal and not the window. A new animal is taken to be one more like those held out, which gives
Student's prediction interval. It is centred on the total as counted, because correcting totals by
the confusion matrix made them worse on real animals.
"""

import numpy as np
from scipy.special import stdtrit

from collarkit_codegen.spec.model import HeldOutAnimal, Model

from ..arrays import Floats
from .pieces import behaviours

_UPPER_SHARE = 0.975
_NORMAL_LIMIT = 1.96


def held_out_animals(model: Model) -> list[HeldOutAnimal]:
    return (model.training and model.training.animals) or []


def why_no_intervals(model: Model) -> str | None:
    """The cause and the cure, if this model's own figures can have no intervals."""
    cure = "Train on two or more animals, each in a folder of its own."
    if not (training := model.training):
        return f"it was not trained on any animal. {cure}"
    if training.held_out != "animals":
        return f"it was scored on held-out {training.held_out}, not on other animals. {cure}"
    if not training.animals:
        return "its file is too old to hold the errors on held-out animals. Train it again."
    return None


def minute_limits(model: Model, minutes: Floats) -> Floats:
    """A row of (low, high) for each of `behaviours`, or NaN where there is no interval.

    Training scores the classes before the rules. So a label that a rule makes, such as `resting`
    from `still`, is given the whole error of its class.
    """
    limits, names = np.full((len(minutes), 2), np.nan), behaviours(model)
    made_from = {rule.becomes: rule.when for rule in reversed(model.rules)}
    made_from |= {name: name for name in model.classes}
    rows = [names.index(label) for label in made_from]
    classes = [model.classes.index(name) for name in made_from.values()]
    totals = np.bincount(classes, minutes[rows], len(model.classes))
    if (animals := held_out_animals(model)) and totals.any():
        counts = np.array([animal.confusion for animal in animals], float)
        errors = share_limits(counts, totals / totals.sum()) * totals.sum() - totals[:, None]
        limits[rows] = (minutes[rows, None] + errors[classes]).clip(0, totals.sum())
    return limits


def share_limits(counts: Floats, shares: Floats) -> Floats:
    """A row of (low, high) for each class's share of the time.

    `counts` has a confusion matrix for each held-out animal. The spread is the larger of two: that
    of their real errors, and that of the errors they would have shown on a day with these shares.
    """
    counts = counts[counts.any(axis=(1, 2))]
    if not len(counts):
        return np.full((len(shares), 2), np.nan)
    true, predicted = counts.sum(axis=2), counts.sum(axis=1)
    windows = true.sum(axis=1, keepdims=True)
    real = _angle(predicted / windows) - _angle(true / windows)
    # For a class that an animal never showed, it borrows the errors of all the animals.
    rows = np.where(true[:, :, None] > 0, counts, counts.sum(axis=0))
    today = _angle(shares @ (rows / rows.sum(axis=2, keepdims=True).clip(1))) - _angle(shares)
    variance = np.maximum((real**2).mean(axis=0), (today**2).mean(axis=0))
    # A faultless score on so many windows still leaves this much doubt.
    variance += 1 / (4 * windows.sum())
    half = stdtrit(len(counts), _UPPER_SHARE) * np.sqrt(variance)
    angles = _angle(shares)[:, None] + np.column_stack([-half, half])
    return np.asarray(np.sin(angles.clip(0, np.pi / 2)) ** 2)


def _angle(shares: Floats) -> Floats:
    """The arcsine scale, on which rare and common behaviours have errors of a similar size."""
    return np.asarray(np.arcsin(np.sqrt(shares.clip(0, 1))))


def event_limits(model: Model, event: str, count: int, hours: float) -> tuple[int, int] | None:
    """The fewest and most events that `count` in so many observed hours may stand for."""
    (own,) = (one for one in (model, *model.beside) if event in one.events)
    animals = [animal for animal in held_out_animals(own) if event in animal.events]
    labelled, found, counted = np.array([one.events[event] for one in animals]).reshape(-1, 3).T
    if not labelled.any():
        return None
    # Two events that are close together may both be found, and counted as one.
    found = np.minimum(found, counted)
    # Half an error of each kind is shared out, since seeing none does not show that there are none.
    spare = 0.5 / len(animals)
    recall = ((found + spare) / (labelled + 2 * spare))[labelled > 0]
    false = hours * (counted - found + spare) / np.array([animal.hours for animal in animals])
    # Missed events raise the true count and false ones lower it. They are not trusted to cancel.
    missed, false = (count + 1) * (1 / recall - 1), np.minimum(false, count)
    return max(int(np.floor(count - _margin(false))), 0), int(np.ceil(count + _margin(missed)))


def _margin(errors: Floats) -> float:
    """The limit for a new animal's count of errors, given the count expected from each held out."""
    between_animals = stdtrit(len(errors), _UPPER_SHARE) ** 2 * (errors**2).mean()
    return float(np.sqrt(between_animals + _NORMAL_LIMIT**2 * errors.mean()))
