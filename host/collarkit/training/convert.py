"""Converting fitted scikit-learn and LightGBM estimators to a model file's integer trees."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from collarkit_codegen.spec.choices import Kind
from collarkit_codegen.spec.model import Confidence, Tree, Trees
from collarkit_codegen.spec.packed import BYTE_STEPS, ScoreBytes

from ..arrays import Floats, Ints
from ..features.arithmetic import INT16_MAX
from .examples import inseparable

_FINEST_DOUBLING = 4096  # the most integer steps that a doubling of the odds is divided into
VOTE = 256  # the score for one tree's vote, large so that integer smoothing loses little

# The most room that a leaf's score takes in packed trees, once `convert` has rounded it.
SCORE_BYTES: dict[Kind, ScoreBytes] = {
    "forest": 0,
    "extra-trees": 0,
    "tree": 1,
    "lightgbm": 1,
    "boosting": 2,
}


@dataclass(frozen=True)
class Leaf:
    label: int
    score: float


@dataclass(frozen=True)
class Branch:
    feature: int
    threshold: float
    left: "Node"
    right: "Node"


Node = Leaf | Branch


def _from_sklearn(tree: Any, leaf: Callable[[Floats], Leaf], at: int = 0) -> Node:  # noqa: ANN401
    if tree.children_left[at] < 0:
        return leaf(tree.value[at, 0])
    children = (_from_sklearn(tree, leaf, s[at]) for s in (tree.children_left, tree.children_right))
    return Branch(int(tree.feature[at]), float(tree.threshold[at]), *children)


def _from_lightgbm(node: dict[str, Any], label: int) -> Node:
    if "leaf_value" in node:
        return Leaf(label, node["leaf_value"])
    children = (_from_lightgbm(node[side], label) for side in ("left_child", "right_child"))
    return Branch(node["split_feature"], node["threshold"], *children)


def _leaves(node: Node) -> Iterator[Leaf]:
    if isinstance(node, Leaf):
        yield node
    else:
        yield from _leaves(node.left)
        yield from _leaves(node.right)


def _lowered(node: Node, by: float) -> Node:
    if isinstance(node, Leaf):
        return Leaf(node.label, node.score - by)
    return Branch(node.feature, node.threshold, _lowered(node.left, by), _lowered(node.right, by))


def _rounded(node: Node, scale: float, step: int) -> Node:
    """Rounds scores to whole steps and thresholds to integers, and removes splits whose sides then
    match.
    """
    if isinstance(node, Leaf):
        return Leaf(node.label, step * round(node.score * scale / step))
    left, right = _rounded(node.left, scale, step), _rounded(node.right, scale, step)
    # Features are whole numbers, so `x <= t` is `x <= floor(t)`.
    return left if left == right else Branch(node.feature, math.floor(node.threshold), left, right)


def _flatten(root: Branch) -> Tree:
    splits: list[tuple[int, int, int, int]] = []
    leaves: dict[tuple[int, int], int] = {}

    def place(node: Node) -> int:
        if isinstance(node, Leaf):
            return ~leaves.setdefault((node.label, int(node.score)), len(leaves))
        index = len(splits)
        splits.append((0, 0, 0, 0))
        splits[index] = (node.feature, int(node.threshold), place(node.left), place(node.right))
        return index

    place(root)
    return Tree(splits=splits, leaves=list(leaves))


def _body(roots: list[Node], start: list[int], scale: float, step: int = 1) -> Trees:
    trees = []
    for root in (_rounded(root, scale, step) for root in roots):
        if isinstance(root, Leaf):
            start[root.label] += int(root.score)
        else:
            trees.append(_flatten(root))
    if not trees:
        raise inseparable()
    return Trees(start=start, trees=trees)


def _boosted(
    roots: list[Node], start: Floats, most_steps: int = INT16_MAX
) -> tuple[Trees, Confidence]:
    """Boosted leaves hold log odds. They are scaled up as far as 16 bits allow for the largest,
    and rounded so that it is at most `most_steps` steps.
    """
    largest = max(abs(leaf.score) for root in roots for leaf in _leaves(root))
    doubling = min(int(INT16_MAX * math.log(2) / max(largest, 1)), _FINEST_DOUBLING)
    scale = doubling / math.log(2)
    step = max(math.ceil(largest * scale / most_steps), 1)
    body = _body(roots, [round(score * scale) for score in start], scale, step)
    return body, Confidence(method="odds", scale=doubling)


def _boosted_in_bytes(roots: list[Node], start: Floats) -> tuple[Trees, Confidence]:
    """Rounds the scores so that each takes one byte when it is packed.

    Each tree's lowest score moves into its class's start, so the byte only has to span the
    differences within a tree. That suits LightGBM, whose leaves are limited. In scikit-learn's
    boosting one huge leaf would make the steps too coarse for all the others.
    """
    lowest = [min(_leaves(root), key=lambda leaf: leaf.score) for root in roots]
    moved = np.bincount([low.label for low in lowest], [low.score for low in lowest], len(start))
    lowered = [_lowered(root, low.score) for root, low in zip(roots, lowest, strict=True)]
    return _boosted(lowered, start + moved, BYTE_STEPS)


def convert(estimator: Any, features: Ints) -> tuple[Trees, Confidence]:  # noqa: ANN401
    """Returns the integer trees, and how to turn their scores into a confidence.

    The estimator's classes must be 0, 1, 2... `features` holds one or more of its training rows,
    which are used to recover the initial scores of scikit-learn's boosting.
    """
    classes = len(estimator.classes_)
    # With two classes, boosting grows one tree a round, which scores the second.
    scored = list(range(classes)) if classes > 2 else [1]
    start = np.zeros(classes)

    if hasattr(estimator, "booster_"):
        trees = estimator.booster_.dump_model()["tree_info"]
        labels = scored * (len(trees) // len(scored))
        pairs = zip(trees, labels, strict=True)
        roots = [_from_lightgbm(tree["tree_structure"], label) for tree, label in pairs]
        return _boosted_in_bytes(roots, start)

    if hasattr(estimator, "learning_rate"):
        roots = []
        start[scored] = np.ravel(estimator.decision_function(features[:1]))
        for one_round in estimator.estimators_:
            for label, tree in zip(scored, one_round, strict=True):
                start[label] -= estimator.learning_rate * tree.predict(features[:1])[0]

                def step(value: Floats, label: int = label) -> Leaf:
                    return Leaf(label, estimator.learning_rate * float(value[0]))

                roots.append(_from_sklearn(tree.tree_, step))
        return _boosted(roots, start)

    if hasattr(estimator, "estimators_"):
        votes = [
            _from_sklearn(tree.tree_, lambda shares: Leaf(int(shares.argmax()), VOTE))
            for tree in estimator.estimators_
        ]
        return _body(votes, [0] * classes, 1), Confidence(method="share", scale=VOTE * len(votes))

    root = _from_sklearn(
        estimator.tree_, lambda share: Leaf(int(share.argmax()), round(float(share.max()), 2))
    )
    return _body([root], [0] * classes, 10_000), Confidence(method="share", scale=10_000)


def convert_probabilities(forest: Any) -> tuple[Trees, int]:  # noqa: ANN401
    """Converts a two-class forest so that each leaf holds the second class's probability, in
    hundredths, instead of a vote. Also returns the total score that means a probability of 1.
    """
    roots = [_from_sklearn(t.tree_, lambda shares: Leaf(1, shares[1])) for t in forest.estimators_]
    return _body(roots, [0, 0], 100), 100 * len(roots)


def estimator_labels(estimator: Any, features: Ints) -> Ints:  # noqa: ANN401
    """The estimator's predictions. A forest takes one vote from each tree, as the board does."""
    if not hasattr(estimator, "bootstrap"):
        return np.asarray(estimator.predict(features))
    votes = np.zeros((len(features), len(estimator.classes_)), np.int64)
    for tree in estimator.estimators_:
        votes[np.arange(len(features)), tree.predict(features).astype(int)] += 1
    return np.asarray(votes.argmax(axis=1))
