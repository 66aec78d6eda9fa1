"""Fitting one size of detector to several training sets at once.

The work is shared among processes. Threads would not do: most of the time for a small tree goes to
Python code, which runs in one thread at a time, and a forest swaps the process's warning filters
as it works, which is not safe in threads.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

from joblib import Parallel, cpu_count, delayed

from collarkit_codegen.spec.catalogue import Feature

from ..arrays import Ints, Mask
from ..training.memory_budget import MemoryBudget
from ..training.shrink import features_that_fit
from .detector import Detector, Size, fit_detector, with_false_alarms
from .truth import Timeline

_MOST_JOBS = 4  # since each process loads its own copy of the libraries
_Result = TypeVar("_Result")


@dataclass(frozen=True)
class TrainingSet:
    """The data for one fit.

    Each training set has its own gate. Features are not computed below the gate, which also changes
    their running averages, so each has its own timeline too.
    """

    timeline: Timeline
    gate_mg: int
    rows: Ints
    negatives: Ints  # all that pass the gate, among which false alarms are looked for


class Fit(NamedTuple):
    detector: Detector
    kept: list[int]  # the feature columns that it reads


def _fit(
    size: Size, table: Ints, positive: Mask, features: list[Feature], budget: MemoryBudget | None
) -> Fit:
    """With a budget, it drops the features that there is no room for."""
    kept = list(range(len(features)))
    if budget:
        kept = features_that_fit(
            features, lambda: fit_detector(size, table, positive).importances, budget
        )
    return Fit(fit_detector(size, table[:, kept], positive), kept)


class Fitter:
    """Fits detectors to its training sets, and keeps the work that later fits would repeat."""

    def __init__(
        self, sets: list[TrainingSet], features: list[Feature], budget: MemoryBudget
    ) -> None:
        self._sets, self._features, self._budget = sets, features, budget
        self._retraining_rows: dict[str, list[Ints]] = {}
        self._fits: dict[Hashable, Fit] = {}

    def on_each(self, size: Size, *, shrunk: bool) -> list[Fit]:
        """A fit for each training set. Only a shrunk one may drop features."""
        return self._on(range(len(self._sets)), size, shrunk=shrunk)

    def shrunk_on_last(self, size: Size) -> Fit:
        """A fit for the last training set alone, to see whether that size suits the board."""
        return self._on([len(self._sets) - 1], size, shrunk=True)[0]

    def _on(self, numbers: Iterable[int], size: Size, *, shrunk: bool) -> list[Fit]:
        # Retraining only adds rows. A forest to which it adds none is the same as before.
        settings = replace(size, retrained=False) if size.kind == "forest" else size
        keys, jobs, budget = [], {}, self._budget if shrunk else None
        for number in numbers:
            timeline, rows = self._sets[number].timeline, self._rows(size)[number]
            keys.append(key := (settings, shrunk, number, len(rows)))
            if key not in self._fits:
                table, positive = timeline.features[rows], timeline.positive[rows]
                jobs[key] = settings, table, positive, self._features, budget
        self._fits.update(zip(jobs, self._map(_fit, jobs.values()), strict=True))
        return [self._fits[key] for key in keys]

    def _rows(self, size: Size) -> list[Ints]:
        if not size.retrained:
            return [data.rows for data in self._sets]
        if size.kind not in self._retraining_rows:
            jobs = [(size, data.timeline, data.rows, data.negatives) for data in self._sets]
            self._retraining_rows[size.kind] = self._map(with_false_alarms, jobs)
        return self._retraining_rows[size.kind]

    def _map(
        self, function: Callable[..., _Result], jobs: Iterable[tuple[object, ...]]
    ) -> list[_Result]:
        # The number is the same for every call, so that the processes are started only once.
        processes = min(len(self._sets), cpu_count(), _MOST_JOBS)
        parallel = Parallel(processes, batch_size=1, max_nbytes=None)
        return list(parallel(delayed(function)(*arguments) for arguments in jobs))
