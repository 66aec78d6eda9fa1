"""Cross-validation folds, so that a score comes from data that training never saw.

Whole animals are held out where the data allows it, then whole recordings, and as a last resort
blocks of time. Activity models and event models both follow that order. They differ in what each
fold needs a share of, which is the `stratify` parameter: every class, or the few events.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, train_test_split

from collarkit_codegen.spec.model import HeldOut

from ..arrays import Ints, Mask

_MOST_FOLDS = 5


class WindowTimes(Protocol):
    """Each window's recording and times. Windows are in order of recording, and then of time."""

    @property
    def recording(self) -> Ints: ...
    @property
    def start_ms(self) -> Ints: ...
    @property
    def end_ms(self) -> Ints: ...


@dataclass(frozen=True)
class Split:
    """The fold in which each window is held out."""

    held_out: HeldOut
    fold: Ints  # for each window; -1 is never held out
    windows: WindowTimes

    @property
    def count(self) -> int:
        return int(self.fold.max()) + 1

    @property
    def optimistic(self) -> bool:
        """Whether one recording is used both for training and for scoring."""
        return self.held_out in ("blocks of time", "random windows")

    def training_mask(self, fold: int) -> Mask:
        """The windows to train on while this fold is held out."""
        held = self.fold == fold
        return ~held if self.held_out == "random windows" else ~_overlapping(self.windows, held)


@dataclass(frozen=True)
class ByClass:
    """Gives each fold a similar mix of the classes."""

    classes: Ints  # for each window

    def lone_classes(self, groups: Ints) -> list[int]:
        """The classes that occur in only one group, such as one animal or one recording."""
        return [label for label, count in self._group_counts(groups).items() if count == 1]

    def can_hold_out_animals(self, animal: Ints) -> bool:
        # If most classes occur in only one folder, the folders are activities and not animals.
        return 2 * len(self.lone_classes(animal)) < len(np.unique(self.classes))

    def recording_folds(self, recording: Ints) -> int:
        """The number of folds to make from whole recordings, or 0 if that cannot be done."""
        # With more folds than this, some would lack a class, and their spliced copies would lack
        # the changes to and from it.
        fewest = min(self._group_counts(recording).values())
        return min(fewest, _MOST_FOLDS) if fewest >= 2 else 0

    def assign_groups(self, groups: Ints, folds: int) -> Ints:
        """A fold for each window, keeping each group in one fold."""
        fold = _renumbered(groups)
        if fold.max() >= folds:
            splits = StratifiedGroupKFold(folds).split(groups, self.classes, groups)
            for number, (_, rows) in enumerate(splits):
                fold[rows] = number
        return _renumbered(fold)

    def assign_blocks(self, recording: Ints) -> Ints:
        """Cuts up only the recordings that hold the sole examples of a class."""
        fold = self.assign_groups(recording, _MOST_FOLDS)
        for one in np.unique(recording[np.isin(self.classes, self.lone_classes(recording))]):
            # Each class is cut up separately, since people often record one activity after another.
            for label in np.unique(self.classes):
                rows = np.flatnonzero((recording == one) & (self.classes == label))
                fold[rows] = np.arange(len(rows)) * _MOST_FOLDS // max(len(rows), 1)
        return _renumbered(fold)

    def _group_counts(self, groups: Ints) -> dict[int, int]:
        """For each class, the number of groups that it occurs in."""
        labels = np.unique(self.classes)
        return {int(label): len(np.unique(groups[self.classes == label])) for label in labels}


@dataclass(frozen=True)
class ByEvent:
    """Gives each fold a similar number of events. Its methods match those of `ByClass`."""

    middles: Ints  # for each event, the position of the window at its middle
    negative: Mask  # for each window, whether it is known to hold no event

    def can_hold_out_animals(self, animal: Ints) -> bool:
        # A folder that holds nothing but clips of the event is a class and not an animal.
        return len(np.intersect1d(animal[self.middles], animal[self.negative])) >= 2

    def recording_folds(self, recording: Ints) -> int:
        return _MOST_FOLDS if len(np.unique(recording[self.middles])) >= 2 else 0

    def assign_groups(self, groups: Ints, folds: int) -> Ints:
        """Each group joins the fold with the fewest events so far. A group with no events joins
        the fold with the fewest windows.
        """
        windows = np.bincount(groups)
        events = np.bincount(groups[self.middles], minlength=len(windows))
        totals = np.zeros((min(folds, int(np.count_nonzero(events))), 2), np.int64)
        fold = np.zeros(len(windows), np.int64)
        for group in np.argsort(-events, kind="stable"):
            fold[group] = totals[:, 0 if events[group] else 1].argmin()
            totals[fold[group]] += (events[group], windows[group])
        return np.asarray(fold[groups])

    def assign_blocks(self, recording: Ints) -> Ints:
        """Each cut falls halfway between two events."""
        middles = np.unique(self.middles)
        shares = np.array_split(np.arange(len(middles)), min(_MOST_FOLDS, len(middles)))
        cuts = [(middles[share[0] - 1] + middles[share[0]] + 1) // 2 for share in shares[1:]]
        return np.searchsorted(cuts, np.arange(len(recording)), side="right")


def choose_split(windows: WindowTimes, animals: list[str], stratify: ByClass | ByEvent) -> Split:
    """The strictest split that the data allows. `animals` names the animal of each recording."""
    animal = animal_numbers(windows, animals)
    if stratify.can_hold_out_animals(animal):
        return Split("animals", stratify.assign_groups(animal, _MOST_FOLDS), windows)
    if folds := stratify.recording_folds(windows.recording):
        return Split("recordings", stratify.assign_groups(windows.recording, folds), windows)
    return Split("blocks of time", stratify.assign_blocks(windows.recording), windows)


def random_split(windows: WindowTimes, classes: Ints) -> Split:
    """Holds out a fifth of each class. Those windows overlap the training windows, so the score
    flatters any model.
    """
    rows = np.arange(len(classes))
    _, held = train_test_split(rows, test_size=0.2, stratify=classes, random_state=0)
    return Split("random windows", np.where(np.isin(rows, held), 0, -1), windows)


def animal_numbers(windows: WindowTimes, animals: list[str]) -> Ints:
    """A number for each window's animal, given the animal of each recording."""
    return np.unique(animals, return_inverse=True)[1][windows.recording]


def _renumbered(values: Ints) -> Ints:
    """The values replaced by 0, 1, 2... in their own order."""
    return np.unique(values, return_inverse=True)[1]


def _overlapping(windows: WindowTimes, held: Mask) -> Mask:
    """The held-out windows, and every window that shares a sample with one."""
    # Laying the recordings end to end lets one search cover them all.
    offset_ms = windows.recording * (int(windows.end_ms.max()) + 1)
    start, end = windows.start_ms + offset_ms, windows.end_ms + offset_ms
    begun = np.searchsorted(start[held], end, side="left")
    finished = np.searchsorted(end[held], start, side="right")
    return np.asarray(begun > finished)
