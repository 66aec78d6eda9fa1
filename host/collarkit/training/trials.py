"""Trying one way of training on every fold, and scoring it as recorded, turned and spliced."""

from dataclasses import dataclass, field

import numpy as np

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.catalogue import Feature
from collarkit_codegen.spec.choices import Kind

from ..arrays import Ints, Mask
from ..inference.decide import class_scores, smooth
from .balance import Balance, chosen_rows, filled_up
from .copies import Copy
from .estimators import Shape
from .examples import Examples
from .fit import Fitted, fit
from .memory_budget import MemoryBudget
from .scores import confusion
from .splits import Split

WAYS = ("as recorded", "turned", "spliced")


@dataclass(frozen=True)
class Recipe:
    sets: tuple[str, ...]
    features: tuple[Feature, ...] = field(repr=False)
    turns: bool = False  # whether it also learns from the turned copy

    def __str__(self) -> str:
        return "+".join(self.sets) + (", turns" if self.turns else "")


@dataclass(frozen=True)
class Candidate:
    kind: Kind
    shape: Shape | None
    recipe: Recipe


@dataclass(frozen=True)
class Dataset:
    """The examples, their folds and the limits that every candidate is trained with."""

    features: list[Feature]  # the columns of every table
    examples: Examples
    turned: Copy
    spliced: Copy
    split: Split
    classes: int
    budget: MemoryBudget
    balance: Balance

    def fit(self, candidate: Candidate, fold: int | None = None) -> Fitted:
        """On all but one fold, or on all."""
        copies = [self.spliced, self.turned] if candidate.recipe.turns else [self.spliced]
        learn = self.examples.in_bounds & (True if fold is None else self.split.training_mask(fold))
        parts = [(self.examples.features, self.examples.classes, learn)]
        # Windows drawn at random leave no stretch whole for a copy to be made from.
        if fold is None or self.split.held_out != "random windows":
            parts += [(copy.features, copy.classes, copy.fold != fold) for copy in copies]
        features = list(candidate.recipe.features)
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

    def held(self, way: int, fold: int) -> tuple[Ints, Ints, Ints, Mask]:
        """The rows of a fold in one of WAYS, their table, their truth, and where they restart."""
        source: Examples | Copy = (self.examples, self.turned, self.spliced)[way]
        if isinstance(source, Examples):
            rows, truth = np.flatnonzero(self.split.fold == fold), source.classes
        else:
            rows, truth = np.flatnonzero(source.fold == fold), source.truth
        return (
            rows,
            source.features,
            truth[rows],
            source.fresh[rows] | (np.diff(rows, prepend=-2) > 1),
        )

    def scores(self, fitted: Fitted, way: int, fold: int) -> Ints:
        """Before smoothing, with a column for each of the fit's own classes."""
        rows, table, _, _ = self.held(way, fold)
        return class_scores(fitted.body, self._columns(table, rows, fitted.features))

    def confusions(
        self, fitted: Fitted, fold: int, smoothings: tuple[int, ...] = (0,), *, every: bool = False
    ) -> Ints:
        """By smoothing, way, truth and answer. `every` also scores windows out of bounds."""
        counts = np.zeros((len(smoothings), len(WAYS), self.classes, self.classes), np.int64)
        for way in range(len(WAYS)):
            rows, _, truth, fresh = self.held(way, fold)
            scores = self.scores(fitted, way, fold)
            fair = self.examples.in_bounds[rows] if way == 0 and not every else slice(None)
            for index, shift in enumerate(smoothings):
                said = fitted.classes[smooth(scores, fresh, shift).argmax(axis=1)]
                counts[index, way] = confusion(truth[fair], said[fair], self.classes)
        return counts
