"""Nearest centroid, on features that are each divided by their spread within the classes."""

import numpy as np
from scipy.special import logsumexp

from collarkit_codegen.spec.model import Centroids, Confidence

from ..arrays import Floats, Ints
from ..features.arithmetic import INT16_MAX
from ..inference.decide import class_scores
from .examples import inseparable


def separation(features: Ints, classes: Ints) -> Floats:
    """The share of each feature's variance that lies between the classes."""
    means = np.array([features[classes == c].mean(axis=0) for c in np.unique(classes)])
    return np.asarray(means[classes].var(axis=0) / features.var(axis=0).clip(1e-9))


def fit_centroids(features: Ints, classes: Ints) -> tuple[Centroids, Confidence, Ints]:
    """Returns the integer model, its confidence scale, and the class that the floating-point
    version predicts for each training row.
    """
    offsets = np.rint(features.mean(axis=0))
    own_means = np.array([features[classes == c].mean(axis=0) for c in np.unique(classes)])[classes]
    # A floor keeps a feature that hardly varies within classes from outweighing all the others.
    spreads = np.maximum((features - own_means).std(axis=0), features.std(axis=0) / 10).clip(1)
    multipliers = np.minimum(256 * INT16_MAX // spreads, INT16_MAX)
    scales = np.column_stack([multipliers, np.rint(multipliers * spreads / 256)])
    scaled = (features - offsets) / spreads
    centres = np.array([scaled[classes == label].mean(axis=0) for label in np.unique(classes)])
    if np.allclose(centres, centres[0]):
        raise inseparable()
    limit = INT16_MAX // 2
    body = Centroids(
        offsets=offsets.astype(int).tolist(),
        scales=scales.astype(int).tolist(),
        centroids=np.clip(np.rint(centres * 256), -limit, limit).astype(int).tolist(),
    )
    distances = np.stack([((scaled - centre) ** 2).sum(axis=1) for centre in centres], axis=1)
    return body, _confidence(class_scores(body, features), classes), distances.argmin(axis=1)


def _confidence(scores: Ints, classes: Ints) -> Confidence:
    """Calibrates distances as odds, with the scale that gives the lowest log loss in training."""

    def log_loss(doubling: int) -> float:
        logs = scores * np.log(2) / doubling
        return float((logsumexp(logs, axis=1) - logs[np.arange(len(logs)), classes]).mean())

    return Confidence(method="odds", scale=min((2**bits for bits in range(5, 17)), key=log_loss))
