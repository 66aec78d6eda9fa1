"""Shrinking a model until it fits a board: first fewer features, then fewer and smaller trees."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from collarkit_codegen.spec.catalogue import Feature
from collarkit_codegen.spec.costs import all_work

from ..arrays import Floats
from .examples import inseparable
from .memory_budget import MemoryBudget

SizeT = TypeVar("SizeT")

_UPKEEP_CYCLES = 200  # charged to each feature, so that a useless one is not kept for being cheap


def features_that_fit(
    features: list[Feature],
    importances: Callable[[], Floats],
    budget: MemoryBudget,
    *,
    centroids: bool = False,
) -> list[int]:
    """The positions of the features to keep, which is all of them if the budget allows.

    `importances` is called only if some must go, because it may have to fit a model.
    """
    if budget.has_room_for(features, centroids=centroids):
        return list(range(len(features)))
    if not (kept := select_features(features, importances(), budget, centroids=centroids)):
        raise inseparable()
    return kept


def select_features(
    features: list[Feature], importances: Floats, budget: MemoryBudget, *, centroids: bool = False
) -> list[int]:
    """The positions of the most valuable features that fit the budget."""

    def fits(some: list[int]) -> bool:
        return budget.has_room_for([features[index] for index in some], centroids=centroids)

    needs = [all_work([feature], budget.sampling.window_samples) for feature in features]
    # Every feature also takes memory. Charging each the mean cost on top of its own keeps a feature
    # from winning only because it is cheap.
    overhead = sum(sum(own.values()) for own in needs) / len(needs)
    return _most_valuable(needs, importances, fits, overhead)


def cheaper(
    features: list[Feature], importances: Floats, window_samples: int, share: float
) -> list[Feature]:
    """The most valuable features that take at most this share of the cycles that all would take."""
    needs = [all_work([feature], window_samples) for feature in features]

    def cycles(some: Iterable[int]) -> int:
        return sum({name: own for index in some for name, own in needs[index].items()}.values())

    most = share * cycles(range(len(features)))
    kept = _most_valuable(needs, importances, lambda some: cycles(some) <= most, _UPKEEP_CYCLES)
    return [features[index] for index in kept]


def _most_valuable(
    needs: list[dict[object, int]],
    importances: Floats,
    fits: Callable[[list[int]], bool],
    overhead: float,
) -> list[int]:
    """Picks features greedily by importance per processor cycle, and returns their positions.

    `needs` has each feature's work. Work that a chosen feature already needs, such as a channel or
    a spectrum, costs the later features nothing. Each is charged `overhead` cycles besides.
    """
    shared: set[object] = set()
    chosen: list[int] = []
    waiting = [index for index in range(len(needs)) if importances[index] > 0]

    def value(index: int) -> float:
        extra = sum(cycles for name, cycles in needs[index].items() if name not in shared)
        return float(importances[index] / (overhead + extra))

    while waiting:
        waiting.remove(best := max(waiting, key=value))
        if not chosen or fits([*chosen, best]):
            chosen.append(best)
            shared |= set(needs[best])
    return sorted(chosen)


def largest_that_fits(sizes: Iterable[SizeT], fits: Callable[[SizeT], bool]) -> SizeT | None:
    """The first of `sizes`, which run from large to small, that fits. None if none does.

    An activity model is judged by the most flash that its trees could take, which needs no
    training. An event model is trained at each size and then measured.
    """
    return next(filter(fits, sizes), None)
