"""Finding labels that fit the movement much better when they are moved by some seconds.

The model cannot be the judge: if every file is out by more than a bout, it has learned nothing. So
each half second is described by how strongly the collar moves, and the labels are slid along that.
Where they belong, each class is most uniform, both in itself and from one recording to the next.

The best of some hundred shifts always fits a little better than none. A shift therefore counts
only if it removes much of the misfit, and does so in many bouts and not just in one.
"""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import uniform_filter1d

from ..arrays import Floats, Ints
from ..labels.class_map import ClassMap, sample_classes
from ..recordings.recording import Recording

_CELL_S = 0.5
_REACH = 180  # the largest shift, in cells
_SHIFTS = np.arange(-_REACH, _REACH + 1)
_NEAR = 4  # a smaller shift than this many cells is a labeller's usual lag, and does little harm
_NOISE_G = 0.01
# A shift must pass one of these pairs: the share of the misfit that it removes, and how many
# standard errors that gain is over the bouts. A larger gain needs fewer bouts to show it.
# Two bouts can reach only 1.41 standard errors, so they are never enough.
_EVIDENCE = ((0.05, 3.5), (0.2, 2.5), (0.35, 2.0), (0.5, 1.5))
_BOUTS_AT_ONCE = 1000
# The columns of a cell, and so of any sum of cells.
_COUNT, _SQUARES, _MOVEMENT = 0, 1, slice(2, None)
_COLUMNS = 5


@dataclass(frozen=True)
class _Track:
    """One recording's cells and its bouts, which are unbroken stretches of one class."""

    running: Floats  # the sum of the cells before each one, with a margin of empty cells
    first: Ints  # each bout's first cell
    end: Ints
    classes: Ints

    def bout_sums(self, shift: int) -> Floats:
        return np.asarray(self.running[self.end + shift] - self.running[self.first + shift])

    def class_sums(self, shifts: Ints, class_count: int) -> Floats:
        """The sum of the cells that each class covers, by shift, class and column."""
        sums = np.zeros((len(shifts), class_count, _COLUMNS))
        for at in range(0, len(self.first), _BOUTS_AT_ONCE):
            some = slice(at, at + _BOUTS_AT_ONCE)
            ends, firsts = (edge[some] + shifts[:, None] for edge in (self.end, self.first))
            member = np.eye(class_count)[:, self.classes[some]]
            sums += member @ (self.running[ends] - self.running[firsts])
        return sums


def find_shifts(recordings: list[Recording], classes: ClassMap) -> dict[int, float]:
    """The seconds to add to the labels of each recording that needs it, by its position."""
    search = _Search([_track(one, classes) for one in recordings], len(classes))
    # First move all the recordings together, since each alone may have too few bouts to tell.
    search.move_if_better(search.movable)
    # Then move each alone. The worst go first, because they spoil what the others are compared to.
    for index in sorted(search.movable, key=lambda index: -search.best([index])[1]):
        search.move_if_better([index])
        search.move_back_unless_worse(index)
    return {
        index: shift * _CELL_S for index, shift in enumerate(search.shifts) if abs(shift) >= _NEAR
    }


class _Search:
    """The shift of each recording so far, and the sum of the cells that each class then covers."""

    def __init__(self, tracks: list[_Track], class_count: int) -> None:
        self.shifts = [0] * len(tracks)
        self.movable = [index for index, track in enumerate(tracks) if len(track.first) > 1]
        self._tracks = tracks
        self._sums = {
            index: tracks[index].class_sums(_SHIFTS, class_count) for index in self.movable
        }
        unmoved = np.zeros(1, np.int64)
        self._total = np.sum([track.class_sums(unmoved, class_count)[0] for track in tracks], 0)

    def _totals(self, group: list[int]) -> Floats:
        """What the total would be with this group of recordings at each shift."""
        totals = np.tile(self._total, (len(_SHIFTS), 1, 1))
        for index in group:
            totals += self._sums[index] - self._sums[index][self.shifts[index] + _REACH]
        return totals

    def best(self, group: list[int]) -> tuple[int, float]:
        """The group's best shift, and the fit of all the labels with it."""
        fits = _fit(self._totals(group))
        return int(_SHIFTS[fits.argmax()]), float(fits.max())

    def move_if_better(self, group: list[int]) -> None:
        shift, _ = self.best(group)
        # A fit that is best at the limit of the search has no peak, and so names no shift.
        if not group or abs(shift) == _REACH or abs(shift - self.shifts[group[0]]) < _NEAR:
            return
        total = self._totals(group)[shift + _REACH]
        before = np.concatenate(
            [_misfits(self._tracks[index], self.shifts[index], self._total) for index in group]
        )
        gains = before - np.concatenate([_misfits(self._tracks[i], shift, total) for i in group])
        gain, error = gains.sum(), np.linalg.norm(gains)
        if any(gain > max(share * before.sum(), errors * error) for share, errors in _EVIDENCE):
            self._move(group, shift)

    def move_back_unless_worse(self, index: int) -> None:
        """Clears a recording that was moved with the others, but gained nothing by it."""
        fits = _fit(self._totals([index]))
        if fits[_REACH] >= fits[self.shifts[index] + _REACH]:
            self._move([index], 0)

    def _move(self, group: list[int], shift: int) -> None:
        self._total = self._totals(group)[shift + _REACH]
        for index in group:
            self.shifts[index] = shift


def _scatter(sums: Floats) -> Floats:
    """The squared distances of some cells from their mean, given the cells' sum."""
    length = np.square(sums[..., _MOVEMENT]).sum(axis=-1)
    return np.asarray(sums[..., _SQUARES] - length / np.maximum(sums[..., _COUNT], 1))


def _variance(class_sums: Floats) -> Floats:
    """The variance of all the labelled cells. It has a floor, for a collar that never moves."""
    every = class_sums.sum(axis=-2)
    return np.asarray(np.maximum(_scatter(every) / np.maximum(every[..., _COUNT], 1), 0.01))


def _fit(class_sums: Floats) -> Floats:
    """The share of the variance that the classes explain, times the cells that they cover."""
    covered = class_sums[..., _COUNT].sum(axis=-1)
    return np.asarray(covered - _scatter(class_sums).sum(axis=-1) / _variance(class_sums))


def _misfits(track: _Track, shift: int, class_sums: Floats) -> Floats:
    """How much each bout falls short of a perfect `_fit`. A cell moved into a gap costs 1."""
    means = (class_sums[:, _MOVEMENT] / np.maximum(class_sums[:, [_COUNT]], 1))[track.classes]
    sums = track.bout_sums(shift)
    cross = (means * (sums[:, [_COUNT]] * means - 2 * sums[:, _MOVEMENT])).sum(axis=1)
    uncovered = track.end - track.first - sums[:, _COUNT]
    return np.asarray((sums[:, _SQUARES] + cross) / _variance(class_sums) + uncovered)


def _track(recording: Recording, classes: ClassMap) -> _Track:
    clock, cell_ms = recording.clock, _CELL_S * 1000
    labels = sample_classes(recording, classes)
    numbers, rows, movement = [], [], []
    for run in clock.runs:
        t_ms = clock.t_ms[run]
        # A cell is described by the sample at its middle.
        own = np.arange(np.ceil(t_ms[0] / cell_ms - 0.5), np.floor(t_ms[-1] / cell_ms - 0.5) + 1)
        middles = np.searchsorted(t_ms, (own + 0.5) * cell_ms).clip(max=len(t_ms) - 1)
        numbers.append(own.astype(np.int64))
        rows.append(run.start + middles)
        movement.append(_movement(recording.values[run, :3], clock.rate_hz, middles))
    # No shift reaches across a long gap, so shortening it changes nothing and saves memory.
    number = np.concatenate(numbers)
    place = _REACH + np.cumsum(np.diff(number, prepend=number[:1]).clip(1, _REACH + 1))
    length = int(place.max(initial=0)) + _REACH + 2
    cells, cell_classes = np.zeros((length, _COLUMNS)), np.full(length, -1)
    strengths = np.concatenate(movement)
    cells[place] = np.c_[np.ones(len(place)), np.square(strengths).sum(axis=1), strengths]
    cell_classes[place] = labels[np.concatenate(rows)]
    edges = np.flatnonzero(np.diff(cell_classes)) + 1
    labelled = cell_classes[edges[:-1]] >= 0
    first, end = edges[:-1][labelled], edges[1:][labelled]
    return _Track(np.cumsum(cells, axis=0) - cells, first, end, cell_classes[first])


def _movement(acceleration_g: Floats, rate_hz: float, rows: Ints) -> Floats:
    """The logarithms of three strengths over the second around each row.

    They are the movement along gravity, the movement across it, and the change in a tenth of a
    second. None depends on how the collar sits, so animals can be compared.
    """
    second, tenth = max(round(rate_hz), 2), max(round(rate_hz / 10), 1)
    gravity = uniform_filter1d(acceleration_g, second, axis=0)
    moving = acceleration_g - gravity
    along = _dot(moving, gravity) ** 2 / np.maximum(_dot(gravity, gravity), 1e-6)
    change = acceleration_g - acceleration_g[(np.arange(len(moving)) - tenth).clip(0)]
    powers = (along, _dot(moving, moving) - along, _dot(change, change))
    means = np.stack([uniform_filter1d(power, second)[rows] for power in powers], axis=1)
    return np.asarray(np.log(means.clip(0) + _NOISE_G**2) / 2)


def _dot(one: Floats, other: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", one, other))
