"""One fit: labelled windows in, the body of a model file out."""

from dataclasses import dataclass

import numpy as np

from collarkit_codegen.spec.catalogue import Feature, with_sources
from collarkit_codegen.spec.choices import Kind
from collarkit_codegen.spec.model import Centroids, Confidence, Tree, Trees

from ..arrays import Floats, Ints
from ..features.arithmetic import INT16_MAX
from ..inference.decide import class_scores
from .centroids import fit_centroids, separation
from .convert import convert, estimator_labels
from .estimators import Shape, fit_trees, importances, largest_shape
from .memory_budget import MemoryBudget
from .shrink import features_that_fit


@dataclass(frozen=True)
class Fitted:
    """The result of one fit, already converted to integers."""

    features: list[Feature]  # the body's input columns, in order
    body: Trees | Centroids
    confidence: Confidence
    classes: Ints  # for each of the body's classes, its position in the class map
    shape: Shape | None  # after any shrinking
    importances: Floats
    agreement: float  # the share of training rows where it matches the floating-point estimator


def fit(
    kind: Kind,
    shape: Shape | None,
    features: list[Feature],
    table: Ints,
    classes: Ints,
    budget: MemoryBudget,
) -> Fitted:
    """Fits one model, with fewer features and smaller trees if the budget needs that.

    `table` has a column for each feature. `shape` is None for centroids.
    """
    present, own = np.unique(classes, return_inverse=True)

    def importances_of_all() -> Floats:
        return importances(fit_trees(kind, shape, table, own)) if shape else separation(table, own)

    kept = features_that_fit(features, importances_of_all, budget, centroids=shape is None)
    if len(kept) < len(features):
        features, table = [features[index] for index in kept], table[:, kept]
    body: Trees | Centroids
    if shape is None:
        body, confidence, expected = fit_centroids(table, own)
        importance = separation(table, own)
    else:
        shape = largest_shape(kind, shape, len(present), budget, budget.body_bytes(features))
        estimator = fit_trees(kind, shape, table, own)
        body, confidence = convert(estimator, table)
        expected, importance = estimator_labels(estimator, table), importances(estimator)
    agreement = float((class_scores(body, table).argmax(axis=1) == expected).mean())
    return Fitted(
        features, body, confidence, present, shape, importance / importance.sum(), agreement
    )


def with_needed_features(
    body: Trees | Centroids, features: list[Feature], first: tuple[Feature, ...] = ()
) -> tuple[Trees | Centroids, list[Feature]]:
    """Returns the body renumbered for the list of features that a board must compute, and the list.

    The list drops features that no tree reads, and adds the sources of derived features. For trees,
    it starts with those in `first`.
    """
    if isinstance(body, Trees):
        used = sorted({split[0] for tree in body.trees for split in tree.splits})
        every = with_sources([*first, *(features[index] for index in used)])
        place = {index: every.index(features[index]) for index in used}
        trees = [
            Tree(splits=[(place[s[0]], s[1], s[2], s[3]) for s in tree.splits], leaves=tree.leaves)
            for tree in body.trees
        ]
        return Trees(start=body.start, trees=trees), every
    # A feature that is only needed as a source must not affect which centroid is nearest. So it is
    # scaled down to almost nothing, and is 0 in every centroid.
    every = with_sources(features)
    places = [features.index(feature) if feature in features else -1 for feature in every]
    return Centroids(
        offsets=[[*body.offsets, 0][index] for index in places],
        scales=[[*body.scales, (1, INT16_MAX)][index] for index in places],
        centroids=[[[*centroid, 0][index] for index in places] for centroid in body.centroids],
    ), every
