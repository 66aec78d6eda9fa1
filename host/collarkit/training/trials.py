"""Training a candidate without one fold, and scoring it on that fold."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.catalogue import Feature
from collarkit_codegen.spec.choices import Kind
from collarkit_codegen.spec.model import Settling

from ..arrays import Ints, Mask
from ..inference.decide import class_scores, final_scores
from .balance import Balance, chosen_rows, filled_up
from .copies import Copy
from .estimators import Shape
from .examples import Examples
from .fit import Fitted, fit
from .memory_budget import MemoryBudget
from .scores import confusion
from .shrink import cheaper
from .splits import Split

# A fold is scored on the recordings themselves, and on each augmented copy. See copies.py.
CONDITIONS = ("as recorded", "turned", "spliced")
AS_RECORDED, TURNED, SPLICED = range(len(CONDITIONS))


@dataclass(frozen=True)
class Recipe:
    """The features to train on, with the names of the sets that they come from."""

    sets: tuple[str, ...]
    features: tuple[Feature, ...] = field(repr=False)
    turns: bool = True  # whether it also learns from the turned copy
    drops_gyro: bool = False

    def __str__(self) -> str:
        return "+".join(self.sets) + ", no turns" * (not self.turns) + ", no gyro" * self.drops_gyro

    def without_gyro(self) -> "Recipe":
        features = tuple(feature for feature in self.features if not feature.needs_gyro)
        return replace(self, features=features, drops_gyro=True)


class Steadying(NamedTuple):
    """How a model's scores are averaged over time."""

    smoothing: int = 0
    settling: Settling | None = None

    def of(self, scores: Ints, after_gap: Mask) -> Ints:
        return final_scores(scores, after_gap, *self)


@dataclass(frozen=True)
class Candidate:
    """One entry in the leaderboard: a kind of model, its size and its features."""

    kind: Kind
    shape: Shape | None
    recipe: Recipe
    work_share: float = 1  # of the cycles that all the recipe's features take


@dataclass(frozen=True)
class Dataset:
    """The examples, their folds and the limits that every candidate is trained with."""

    features: list[Feature]  # the columns of every table
    examples: Examples
    turned: Copy
    spliced: Copy
    split: Split
    class_count: int
    budget: MemoryBudget
    balance: Balance
    # Several stages of training ask for the same fit.
    _fits: dict[tuple[Candidate, int | None], Fitted] = field(default_factory=dict, init=False)

    def fit(self, candidate: Candidate, fold: int | None = None) -> Fitted:
        """Trains with `fold` held out, or on all the data if that is None."""
        if (candidate, fold) not in self._fits:
            self._fits[candidate, fold] = self._fit(candidate, fold)
        return self._fits[candidate, fold]

    def _fit(self, candidate: Candidate, fold: int | None) -> Fitted:
        copies = [self.spliced, self.turned] if candidate.recipe.turns else [self.spliced]
        trained_on = self.examples.in_bounds & (
            True if fold is None else self.split.training_mask(fold)
        )
        parts = [(self.examples.features, self.examples.classes, trained_on)]
        # A random split holds out windows from all over, so every copy contains held-out samples.
        if fold is None or self.split.held_out != "random windows":
            parts += [(copy.features, copy.classes, copy.fold != fold) for copy in copies]
        features = list(candidate.recipe.features)
        if candidate.work_share < 1:
            whole = self.fit(replace(candidate, work_share=1), fold)
            window = self.budget.sampling.window_samples
            features = cheaper(whole.features, whole.importances, window, candidate.work_share)
        table, classes = self._balanced(parts, features)
        if len(np.unique(classes)) < 2:
            raise CollarError(
                f"With some {self.split.held_out} held out for scoring, fewer than two classes are "
                "left to learn from. Record each behaviour again, or for longer."
            )
        return fit(candidate.kind, candidate.shape, features, table, classes, self.budget)

    def _balanced(
        self, parts: list[tuple[Ints, Ints, Mask]], features: list[Feature]
    ) -> tuple[Ints, Ints]:
        """Each part is a table, its classes and a mask of the rows that may be used."""
        classes = np.concatenate([own[mask] for _, own, mask in parts])
        sizes = [int(mask.sum()) for *_, mask in parts]
        source = np.repeat(np.arange(len(parts)), sizes)
        rows, target = chosen_rows(classes, self.balance, source)
        chosen = np.zeros(len(classes), bool)
        chosen[rows] = True
        masks = np.split(chosen, np.cumsum(sizes[:-1]))
        table = np.concatenate(
            [
                self._columns(own, np.flatnonzero(mask)[kept], features)
                for (own, _, mask), kept in zip(parts, masks, strict=True)
            ]
        )
        if self.balance.method == "resample":
            return filled_up(table, classes[rows], target)
        return table, classes[rows]

    def _columns(self, table: Ints, rows: Ints, features: list[Feature]) -> Ints:
        places = {feature.name: index for index, feature in enumerate(self.features)}
        return table[rows][:, [places[feature.name] for feature in features]]

    def held_out(self, condition: int, fold: int) -> tuple[Ints, Ints, Ints, Mask]:
        """A fold's windows in one of CONDITIONS.

        Returns their row numbers, the whole table that those refer to, their true classes, and a
        mask of the windows at which smoothing must restart.
        """
        source: Examples | Copy = (self.examples, self.turned, self.spliced)[condition]
        if isinstance(source, Examples):
            rows, truth = np.flatnonzero(self.split.fold == fold), source.classes
        else:
            rows, truth = np.flatnonzero((source.fold == fold) & (source.truth >= 0)), source.truth
        return (
            rows,
            source.features,
            truth[rows],
            source.after_gap[rows] | (np.diff(rows, prepend=-2) > 1),
        )

    def scores(self, fitted: Fitted, condition: int, fold: int) -> Ints:
        """A fold's class scores before smoothing, with a column for each of `fitted.classes`."""
        rows, table, _, _ = self.held_out(condition, fold)
        return class_scores(fitted.body, self._columns(table, rows, fitted.features))

    def confusions(
        self,
        fitted: Fitted,
        fold: int,
        steadyings: tuple[Steadying, ...] = (Steadying(),),
        *,
        out_of_bounds: bool = False,
    ) -> Ints:
        """A fold's confusion counts, by steadying, condition, true class and predicted class.

        With `out_of_bounds`, windows that received too few or too many samples are scored too.
        """
        counts = np.zeros(
            (len(steadyings), len(CONDITIONS), self.class_count, self.class_count), np.int64
        )
        for condition in range(len(CONDITIONS)):
            rows, _, truth, after_gap = self.held_out(condition, fold)
            scores = self.scores(fitted, condition, fold)
            only_in_bounds = condition == AS_RECORDED and not out_of_bounds
            scored = self.examples.in_bounds[rows] if only_in_bounds else slice(None)
            for index, steadying in enumerate(steadyings):
                predicted = fitted.classes[steadying.of(scores, after_gap).argmax(axis=1)]
                counts[index, condition] = confusion(
                    truth[scored], predicted[scored], self.class_count
                )
        return counts
