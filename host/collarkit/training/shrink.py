"""Shrinking a model until it fits a board: first fewer features, then fewer and smaller trees."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from collarkit_codegen.spec.catalogue import Feature, with_sources
from collarkit_codegen.spec.costs import work

from ..arrays import Floats
from .examples import inseparable
from .memory_budget import MemoryBudget

SizeT = TypeVar("SizeT")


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
    """Picks features greedily by importance per processor cycle, and returns their positions.

    Work that a chosen feature already needs, such as a channel or a spectrum, costs the later
    features nothing.
    """
    window = budget.sampling.window_samples
    needs = [
        {name: cycles for own in with_sources([f]) for name, cycles in work(own, window).items()}
        for f in features
    ]
    # Every feature also takes memory. Charging each the mean cost on top of its own keeps a feature
    # from winning only because it is cheap.
    overhead = sum(sum(own.values()) for own in needs) / len(needs)
    shared: set[object] = set()
    chosen: list[int] = []
    waiting = [index for index in range(len(features)) if importances[index] > 0]

    def value(index: int) -> float:
        extra = sum(cycles for name, cycles in needs[index].items() if name not in shared)
        return float(importances[index] / (overhead + extra))

    while waiting and len(chosen) != budget.most_features:
        waiting.remove(best := max(waiting, key=value))
        wanted = [features[index] for index in [*chosen, best]]
        if not chosen or budget.has_room_for(wanted, centroids=centroids):
            chosen.append(best)
            shared |= set(needs[best])
    return sorted(chosen)


def largest_that_fits(sizes: Iterable[SizeT], fits: Callable[[SizeT], bool]) -> SizeT | None:
    """The first of `sizes`, which run from large to small, that fits. None if none does.

    An activity model is judged by the most flash that its trees could take, which needs no
    training. An event model is trained at each size and then measured.
    """
    return next(filter(fits, sizes), None)
