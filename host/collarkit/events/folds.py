"""What to hold out for an event: whole animals or recordings where there are several."""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec.model import HeldOut

from ..arrays import Ints, Mask
from ..training.splits import FOLDS
from .truth import Timeline


@dataclass(frozen=True)
class Folds:
    held_out: HeldOut
    of_window: Ints
    learn: list[Mask]  # for each fold, the windows that share no sample with it


def choose_folds(line: Timeline, animals: list[str]) -> Folds:
    first, stop = line.near(line.events)
    middles = (first + stop - 1) // 2
    animal = np.unique(animals, return_inverse=True)[1][line.recording]
    # A folder that holds only the event's clips is a class, and not an animal.
    mixed = np.intersect1d(animal[middles], animal[line.clear])
    held_out: HeldOut
    if len(mixed) >= 2:
        held_out, fold = "animals", _deal(animal, middles)
    elif len(np.unique(line.recording[middles])) >= 2:
        held_out, fold = "recordings", _deal(line.recording, middles)
    else:
        held_out, fold = "blocks of time", _blocks(len(line), middles)
    learn = []
    for number in range(int(fold.max()) + 1):
        held = fold == number
        begun = np.searchsorted(line.start_ms[held], line.end_ms, side="left")
        learn.append(begun <= np.searchsorted(line.end_ms[held], line.start_ms, side="right"))
    return Folds(held_out, fold, learn)


def _deal(group: Ints, middles: Ints) -> Ints:
    """Each group goes whole to the fold with the fewest events or, if it has none, windows."""
    windows = np.bincount(group)
    events = np.bincount(group[middles], minlength=len(windows))
    totals = np.zeros((min(FOLDS, int(np.count_nonzero(events))), 2), np.int64)
    fold = np.zeros(len(windows), np.int64)
    for one in np.argsort(-events, kind="stable"):
        fold[one] = totals[:, 0 if events[one] else 1].argmin()
        totals[fold[one]] += (events[one], windows[one])
    return np.asarray(fold[group])


def _blocks(windows: int, middles: Ints) -> Ints:
    """With about as many events in each, and cut halfway between two."""
    middles = np.unique(middles)
    shares = np.array_split(np.arange(len(middles)), min(FOLDS, len(middles)))
    cuts = [(middles[share[0] - 1] + middles[share[0]] + 1) // 2 for share in shares[1:]]
    return np.searchsorted(cuts, np.arange(windows), side="right")
