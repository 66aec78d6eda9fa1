"""Fitting a forest or boosting to an event, as integer trees whose threshold is set afterwards."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit, logit
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier

from collarkit_codegen.spec.model import Confidence, Trees

from ..arrays import Floats, Ints, Mask
from ..inference.decide import class_scores
from ..training.convert import convert, convert_probabilities
from ..training.estimators import importances
from .truth import Timeline

_NEGATIVES_PER_POSITIVE = 2
_MOST_POSITIVES = 1500
_PASSES = 2  # that look for false alarms to learn from
_ALARMS_PER_POSITIVE = 3  # the most that one pass adds
_NEARLY_AN_ALARM = 0.3  # a probability


@dataclass(frozen=True)
class Size:
    """A detector's kind, its number of trees, and the most leaves in each."""

    kind: Literal["forest", "boosting"]
    trees: int
    leaves: int | None = None  # None for no limit
    retrained: bool = False  # it also learns from the false alarms of earlier passes

    def __str__(self) -> str:
        leaves = f", {self.leaves} leaves" if self.leaves else ""
        return f"{self.kind} of {self.trees}{leaves}{', retrained' * self.retrained}"


FULL_SIZES = (Size("forest", 300), Size("boosting", 200))


@dataclass(frozen=True)
class Detector:
    """Fitted trees that give each window a probability of holding the event."""

    size: Size
    body: Trees
    # For a forest, the score that means a probability of 1. For boosting, the lead in score that
    # doubles the odds.
    scale: int
    importances: Floats
    agreement: float  # the share of training rows where it matches the floating-point estimator

    def probabilities(self, features: Ints) -> Floats:
        lead = np.diff(class_scores(self.body, features))[:, 0] / self.scale
        return np.asarray(lead if self.size.kind == "forest" else expit(lead * math.log(2)))

    def with_threshold(self, probability: float) -> tuple[Trees, Confidence]:
        """Builds a threshold into the trees, by giving the other class a head start.

        The event then wins above that probability, and its confidence there is one half.
        """
        forest = self.size.kind == "forest"
        lead = probability if forest else logit(probability) / math.log(2)
        start = [self.body.start[0] + math.floor(lead * self.scale), self.body.start[1]]
        confidence = Confidence(method="odds", scale=self.scale // 10 if forest else self.scale)
        return Trees(start=start, trees=self.body.trees), confidence


def choose_gate(jolts: Ints) -> int:
    """The jolt below which a board skips a window, given the jolts of the positive windows.

    It is half their 5th percentile, so that almost no event is skipped.
    """
    return int(np.percentile(jolts, 5) / 2)


def training_rows(timeline: Timeline, within: Mask, jolts: Ints, gate_mg: int) -> Ints:
    """The windows to train on: the positives that pass the gate, and up to twice as many negatives.

    Up to half of the negatives are hard ones, with jolts as large as the events'. Those are what
    fools a simple threshold, and a random sample would hold few of them.
    """
    rng = np.random.default_rng(0)
    positives = rng.permutation(np.flatnonzero(timeline.positive & within & (jolts > gate_mg)))
    positives = positives[:_MOST_POSITIVES]
    others = rng.permutation(np.flatnonzero(timeline.negative & within))
    sharp = others[jolts[others] >= np.percentile(jolts[positives], 25)][: len(positives)]
    others = others[~np.isin(others, sharp)]
    # The trees never see a window below the gate, so those are used only if others run short.
    others = others[np.argsort(jolts[others] <= gate_mg, kind="stable")]
    negatives = np.append(sharp, others)[: _NEGATIVES_PER_POSITIVE * len(positives)]
    return np.sort(np.append(positives, negatives))


def with_false_alarms(size: Size, timeline: Timeline, rows: Ints, others: Ints) -> Ints:
    """The training rows, and those of the `others` that a detector most wrongly takes for events.

    The capped negatives are a tiny part of the time without events, and leave out most of the rare
    movements that resemble one. Each pass fits a small detector to find some of those.
    """
    scout = Size(size.kind, min(size.trees, 100), 24 if size.kind == "forest" else None, True)
    most = _ALARMS_PER_POSITIVE * int(timeline.positive[rows].sum())
    for _ in range(_PASSES):
        if not len(others := np.setdiff1d(others, rows)):
            break
        estimator = _estimator(scout).fit(timeline.features[rows], timeline.positive[rows])
        probabilities = estimator.predict_proba(timeline.features[others])[:, 1]
        worst = np.argsort(-probabilities, kind="stable")[:most]
        if not len(alarms := others[worst[probabilities[worst] > _NEARLY_AN_ALARM]]):
            break  # another pass would fit the same detector
        rows = np.union1d(rows, alarms)
    return rows


def _estimator(size: Size) -> RandomForestClassifier | GradientBoostingClassifier:
    common = {"n_estimators": size.trees, "max_leaf_nodes": size.leaves, "random_state": 0}
    if size.kind == "forest":
        return RandomForestClassifier(class_weight="balanced", max_depth=24, **common)
    return GradientBoostingClassifier(
        max_depth=3,
        subsample=0.8,
        # Fewer trees need a higher learning rate.
        learning_rate=min(0.1 * math.sqrt(FULL_SIZES[1].trees / size.trees), 0.5),
        min_samples_leaf=2,
        # With all features to choose from, boosting leans on one, which a new animal may not share.
        max_features="sqrt" if size.retrained else None,
        **common,
    )


def fit_detector(size: Size, features: Ints, positive: Mask) -> Detector:
    estimator = _estimator(size).fit(features, positive)
    if size.kind == "forest":
        body, scale = convert_probabilities(estimator)
    else:
        body, confidence = convert(estimator, features)
        scale = confidence.scale
    detector = Detector(size, body, scale, importances(estimator), 1)
    agrees = (detector.probabilities(features) > 0.5) == estimator.predict(features)
    return replace(detector, agreement=float(agrees.mean()))
