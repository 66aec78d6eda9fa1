"""What to hold out, so that a score comes from data that training never saw."""

from dataclasses import dataclass

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold, train_test_split

from collarkit_codegen.spec.model import HeldOut

from ..arrays import Ints, Mask
from .examples import Examples

FOLDS = 5


@dataclass(frozen=True)
class Split:
    held_out: HeldOut
    optimistic: bool
    fold: Ints  # for each example; -1 is never held out
    examples: Examples
    lone_classes: list[int]  # shown by one animal only, and so unknown when it is held out

    @property
    def count(self) -> int:
        return int(self.fold.max()) + 1

    def learn(self, fold: int) -> Mask:
        """The rows to train on, when this fold is scored."""
        held = self.fold == fold
        return ~held if self.held_out == "random windows" else ~_touches(self.examples, held)


def random_split(examples: Examples) -> Split:
    """A fifth of each class. Its windows overlap those trained on, so it flatters any model."""
    rows = np.arange(len(examples.classes))
    _, held = train_test_split(rows, test_size=0.2, stratify=examples.classes, random_state=0)
    return Split("random windows", True, np.where(np.isin(rows, held), 0, -1), examples, [])


def choose_split(examples: Examples, animals: list[str]) -> Split:
    """`animals` says whose each recording is."""
    animal = np.unique(animals, return_inverse=True)[1][examples.recording]
    lone = _lone_classes(examples.classes, animal)
    # Where most classes have a folder to themselves, the folders are activities and not animals.
    if 2 * len(lone) < len(np.unique(examples.classes)):
        return Split("animals", False, _deal(examples, animal, FOLDS), examples, lone)

    lone = _lone_classes(examples.classes, examples.recording)
    if not lone:
        # Few enough that each fold can hold every class, and so have changes to splice.
        fewest = min(_groups_of_each(examples.classes, examples.recording).values())
        fold = _deal(examples, examples.recording, int(np.clip(fewest, 2, FOLDS)))
        return Split("recordings", False, fold, examples, [])

    fold = _deal(examples, examples.recording, FOLDS)
    for recording in np.unique(examples.recording[np.isin(examples.classes, lone)]):
        # Each class is cut up by itself, since people often record one activity after another.
        for label in np.unique(examples.classes):
            rows = np.flatnonzero((examples.recording == recording) & (examples.classes == label))
            fold[rows] = np.arange(len(rows)) * FOLDS // max(len(rows), 1)
    return Split("blocks of time", True, np.unique(fold, return_inverse=True)[1], examples, [])


def _groups_of_each(classes: Ints, groups: Ints) -> dict[int, int]:
    return {int(label): len(np.unique(groups[classes == label])) for label in np.unique(classes)}


def _lone_classes(classes: Ints, groups: Ints) -> list[int]:
    return [label for label, count in _groups_of_each(classes, groups).items() if count == 1]


def _deal(examples: Examples, groups: Ints, folds: int) -> Ints:
    """A fold for each row, with each group whole."""
    fold = np.unique(groups, return_inverse=True)[1]
    if fold.max() >= folds:
        dealt = StratifiedGroupKFold(folds).split(groups, examples.classes, groups)
        for number, (_, rows) in enumerate(dealt):
            fold[rows] = number
    return np.unique(fold, return_inverse=True)[1]


def _touches(examples: Examples, held: Mask) -> Mask:
    """The held windows, and all that share a sample with one."""
    # End to end on one time line, the recordings can be searched together.
    offset_ms = examples.recording * (int(examples.end_ms.max()) + 1)
    start, end = examples.start_ms + offset_ms, examples.end_ms + offset_ms
    begun = np.searchsorted(start[held], end, side="left")
    finished = np.searchsorted(end[held], start, side="right")
    return np.asarray(begun > finished)
