"""One fit of a forest or of boosting to an event, as integer trees with no threshold yet."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit, logit
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from collarkit_codegen.spec.model import Confidence, Trees

from ..arrays import Floats, Ints, Mask
from ..inference.decide import class_scores
from ..training.convert import convert, convert_chances
from ..training.estimators import importances
from .truth import Timeline

_NEGATIVES_EACH = 2  # for each positive
_MOST_POSITIVES = 1500


@dataclass(frozen=True)
class Size:
    kind: Literal["forest", "boosting"]
    trees: int
    leaves: int | None = None  # as many as it grows

    def __str__(self) -> str:
        return f"{self.kind} of {self.trees}" + (f", {self.leaves} leaves" if self.leaves else "")


FULL_SIZES = (Size("forest", 300), Size("boosting", 200))


@dataclass(frozen=True)
class Detector:
    size: Size
    body: Trees
    scale: int  # a forest's score when it is sure; for boosting, the lead that doubles the odds
    importances: Floats
    agreement: float

    def chances(self, features: Ints) -> Floats:
        lead = np.diff(class_scores(self.body, features))[:, 0] / self.scale
        return np.asarray(lead if self.size.kind == "forest" else expit(lead * math.log(2)))

    def with_threshold(self, chance: float) -> tuple[Trees, Confidence]:
        """The event wins above that chance, where its confidence is one half."""
        forest = self.size.kind == "forest"
        lead = chance if forest else logit(chance) / math.log(2)
        start = [self.body.start[0] + math.floor(lead * self.scale), self.body.start[1]]
        confidence = Confidence(method="odds", scale=self.scale // 10 if forest else self.scale)
        return Trees(start=start, trees=self.body.trees), confidence


def choose_gate(jolts: Ints) -> int:
    """Well under nearly all of these, which are the events'."""
    return int(np.percentile(jolts, 5) / 2)


def training_rows(line: Timeline, within: Mask, jolts: Ints, gate_mg: int) -> Ints:
    """Every positive, and up to twice as many negatives. Half of those are as sharp as the events,
    since they are the ones that fool a threshold, and chance would seldom pick them.
    """
    rng = np.random.default_rng(0)
    positives = rng.permutation(np.flatnonzero(line.shows & within & (jolts > gate_mg)))
    positives = positives[:_MOST_POSITIVES]
    others = rng.permutation(np.flatnonzero(line.clear & within))
    sharp = others[jolts[others] >= np.percentile(jolts[positives], 25)][: len(positives)]
    others = others[~np.isin(others, sharp)]
    # The gate answers for quiet windows, so they only fill up what is left.
    others = others[np.argsort(jolts[others] <= gate_mg, kind="stable")]
    negatives = np.append(sharp, others)[: _NEGATIVES_EACH * len(positives)]
    return np.sort(np.append(positives, negatives))


def fit_detector(size: Size, features: Ints, shows: Mask) -> Detector:
    common = {"n_estimators": size.trees, "max_leaf_nodes": size.leaves, "random_state": 0}
    if size.kind == "forest":
        estimator = RandomForestClassifier(class_weight="balanced", max_depth=24, **common)
        body, scale = convert_chances(estimator.fit(features, shows))
    else:
        rate = 0.1 * math.sqrt(FULL_SIZES[1].trees / size.trees)  # fewer trees take longer strides
        estimator = GradientBoostingClassifier(
            max_depth=3, subsample=0.8, learning_rate=min(rate, 0.5), min_samples_leaf=2, **common
        )
        body, confidence = convert(estimator.fit(features, shows), features)
        scale = confidence.scale
    ours = Detector(size, body, scale, importances(estimator), 1).chances(features) > 0.5
    agreement = float((ours == estimator.predict(features)).mean())
    return Detector(size, body, scale, importances(estimator), agreement)
