"""The six kinds of estimator, each as large as a flash budget allows."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.choices import MAX_DEPTH, Kind

from ..arrays import Floats, Ints
from .convert import SCORE_BYTES
from .memory_budget import MemoryBudget
from .shrink import largest_that_fits

_BOOSTED = ("boosting", "lightgbm")
_RUNAWAY_STEP = 20  # in log odds. A leaf larger than this means that boosting has diverged
_ROWS_FOR_A_TREE = 1500  # limits the time in scikit-learn, which sorts the rows for every split


@dataclass(frozen=True)
class Shape:
    """The size of a tree model."""

    rounds: int  # the number of trees, except that boosting may grow one for each class in a round
    leaves: int  # the most in one tree

    def __str__(self) -> str:
        return f"{self.rounds}x{self.leaves}"


# The sizes to try if the board has room, with the likeliest winner first. Much larger ones overfit:
# they learn the animals in the training data rather than their behaviours.
SHAPES: dict[Kind, tuple[Shape | None, ...]] = {
    "lightgbm": (Shape(40, 6), Shape(25, 16)),
    "boosting": (Shape(20, 6),),
    "extra-trees": (Shape(30, 32), Shape(20, 128)),
    "forest": (Shape(25, 24), Shape(20, 96)),
    "tree": (Shape(1, 24), Shape(1, 96)),
    "centroid": (None,),
}


def largest_shape(
    kind: Kind, full: Shape, classes: int, budget: MemoryBudget, budget_bytes: int
) -> Shape:
    """The largest shape, up to `full`, whose trees fit `budget_bytes` however they grow."""
    boosted = kind in _BOOSTED
    full_leaves = full.leaves if boosted else max(full.leaves, 3 * classes)
    trees_a_round = classes if boosted and classes > 2 else 1

    def fits(shape: Shape) -> bool:
        each = budget.tree_bytes(shape.leaves, SCORE_BYTES[kind], mixed=not boosted)
        return shape.rounds * trees_a_round * each <= budget_bytes

    if shape := largest_that_fits(_scaled_down(Shape(full.rounds, full_leaves)), fits):
        return shape
    raise CollarError(
        f"Even the smallest {kind} model of {classes} classes is too big for the "
        f"{budget.board.title}. Merge classes with --classes, or choose --model tree."
    )


def _scaled_down(full: Shape) -> Iterator[Shape]:
    """Rounds shrink faster than leaves, because each tree must still tell the classes apart."""
    for percent in range(100, 0, -1):
        rounds = max(1, round(full.rounds * percent / 100))
        leaves = max(2, round(full.leaves * (percent / 100) ** (0.4 if full.rounds > 1 else 1)))
        yield Shape(rounds, leaves)


def importances(estimator: Any) -> Floats:  # noqa: ANN401
    """Each feature's importance, as the total gain of the splits that use it."""
    return np.asarray(np.nan_to_num(estimator.feature_importances_).clip(0), float)


def fit_trees(kind: Kind, shape: Shape, features: Ints, classes: Ints) -> Any:  # noqa: ANN401
    """Fits an estimator, giving each class the same total weight however rare it is."""
    weights = compute_sample_weight("balanced", classes)
    estimator = _estimator(kind, shape, *features.shape).fit(
        features, classes, sample_weight=weights
    )
    # scikit-learn's boosting has no limit on a leaf's value, and can diverge with many classes.
    while kind == "boosting" and _largest_step(estimator) > _RUNAWAY_STEP:
        estimator.learning_rate /= 2
        estimator.fit(features, classes, sample_weight=weights)
    return estimator


def _largest_step(boosted: Any) -> float:  # noqa: ANN401
    values = (np.abs(tree.tree_.value).max() for tree in boosted.estimators_.flat)
    return float(boosted.learning_rate * max(values))


def _estimator(kind: Kind, shape: Shape, examples: int, features: int) -> Any:  # noqa: ANN401
    least = int(np.clip(examples // 200, 2, 20))  # examples in a leaf
    common = {"max_depth": MAX_DEPTH, "random_state": 0}
    grown = {"max_leaf_nodes": shape.leaves, "min_samples_leaf": least, **common}
    rate = 0.2 if shape.rounds >= 16 else 0.4  # fewer rounds need a higher learning rate
    drawn = min(examples, 2 * _ROWS_FOR_A_TREE)
    if kind == "tree":
        return DecisionTreeClassifier(max_features=0.5, **grown)
    if kind == "forest":
        return ensemble.RandomForestClassifier(shape.rounds, max_samples=drawn, **grown)
    if kind == "extra-trees":
        return ensemble.ExtraTreesClassifier(shape.rounds, max_features=0.2, **grown)
    if kind == "boosting":
        return ensemble.GradientBoostingClassifier(
            n_estimators=shape.rounds,
            learning_rate=rate,
            max_features="sqrt",
            subsample=min(0.8, _ROWS_FOR_A_TREE / examples),
            **grown,
        )
    return load_lightgbm().LGBMClassifier(
        n_estimators=shape.rounds,
        num_leaves=shape.leaves,
        learning_rate=rate,
        min_child_samples=least,
        extra_trees=True,
        colsample_bytree=0.25 if features > 40 else 0.5 if features > 8 else 1.0,
        max_bin=63,
        importance_type="gain",
        reg_lambda=1.0,
        max_delta_step=4.0,  # keeps leaves small enough to store precisely in 16 bits
        deterministic=True,
        force_col_wise=True,
        n_jobs=1,
        verbose=-1,
        random_state=0,
        max_depth=MAX_DEPTH,
    )


def load_lightgbm() -> ModuleType:
    try:
        import lightgbm
    except OSError as error:
        raise CollarError(
            "LightGBM cannot load OpenMP. Run `sudo apt install libgomp1` or, on macOS, "
            "`brew install libomp`; or choose --model boosting."
        ) from error
    return lightgbm
