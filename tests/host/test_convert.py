"""The integer model against the floating-point estimator that it came from."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.datasets import make_classification
from sklearn.neighbors import NearestCentroid

from collarkit.inference.decide import class_scores, decide
from collarkit.training.centroids import fit_centroids
from collarkit.training.convert import SCORE_BYTES, convert
from collarkit.training.estimators import Shape, fit_trees
from collarkit_codegen.spec.model import Confidence
from collarkit_codegen.spec.packed import pack


def examples(classes):
    """Training rows and their classes, and other rows. Small features often sit on thresholds."""
    values, labels = make_classification(
        6000, 12, n_informative=8, n_classes=classes, n_clusters_per_class=1, random_state=classes
    )
    values = np.rint(values * np.geomspace(2, 2000, 12)).astype(np.int16)
    return values[:2000], labels[:2000], values[2000:]


@pytest.mark.parametrize("classes", [2, 5, 32])
@pytest.mark.parametrize("kind", ["tree", "forest", "extra-trees", "boosting", "lightgbm"])
def test_trees_agree_in_label_and_confidence(kind, classes):
    known, labels, new = examples(classes)
    estimator = fit_trees(kind, Shape(5 if classes == 32 else 25, 12), known, labels)
    if kind in ("forest", "extra-trees"):
        votes = np.array([tree.predict(new) for tree in estimator.estimators_])
        shares = np.column_stack([(votes == label).mean(axis=0) for label in range(classes)])
    else:
        shares = estimator.predict_proba(new)
    body, confidence = convert(estimator, known)
    said, sure = decide(class_scores(body, new), confidence)
    assert np.mean(said == shares.argmax(axis=1)) >= 0.995
    assert np.percentile(np.abs(sure / 1000 - shares.max(axis=1)), 99.5) <= 0.01


@pytest.mark.parametrize("classes", [2, 5, 32])
def test_centroids_agree_with_scikit_learn(classes):
    known, labels, new = examples(classes)
    spreads = NearestCentroid().fit(known.astype(float), labels).within_class_std_dev_
    estimator = NearestCentroid().fit(known / spreads, labels)
    body, confidence, _ = fit_centroids(known, labels)
    said, sure = decide(class_scores(body, new), confidence)
    assert np.mean(said == estimator.predict(new / spreads)) >= 0.995
    right = decide(class_scores(body, known), confidence)[0] == labels
    assert sure.mean() / 1000 == pytest.approx(right.mean(), abs=0.12)


def test_odds_are_a_softmax():
    scores = np.random.default_rng(0).integers(-3000, 3000, (2000, 7))
    _, sure = decide(scores, Confidence(method="odds", scale=500))
    assert sure / 1000 == pytest.approx(
        softmax(scores * np.log(2) / 500, axis=1).max(axis=1), abs=0.003
    )


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("kind", SCORE_BYTES)
def test_packed_scores_take_the_room_that_training_allows_them(kind, classes):
    known, labels, _ = examples(classes)
    body, _ = convert(fit_trees(kind, Shape(25, 12), known, labels), known)
    assert pack(body).packing.score_bytes == SCORE_BYTES[kind]
