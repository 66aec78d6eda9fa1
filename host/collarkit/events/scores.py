"""Scoring a detector, with 95 % confidence intervals.

Scores cover all the recorded time and not a balanced sample of it, so events are as rare as they
really are.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from sklearn.metrics import average_precision_score, roc_auc_score

from collarkit_codegen.spec.model import Impulses

from ..arrays import Floats, Mask
from ..inference.events import count_impulses
from ..training.event_labels import matches, near_any
from .truth import Timeline


@dataclass(frozen=True)
class Estimate:
    """A value and its 95 % confidence interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        digits = 2 if self.high <= 1 else 1 if self.high < 100 else 0
        return f"{self.value:,.{digits}f} ({self.low:,.{digits}f} to {self.high:,.{digits}f})"


@dataclass(frozen=True)
class Tally:
    """The raw counts that a score is made from."""

    events: int
    found: int
    false_alarms: int
    hours: float  # of time with no event, in which a false alarm could occur

    @property
    def f1(self) -> float:
        return 2 * self.found / max(self.found + self.events + self.false_alarms, 1)


@dataclass(frozen=True)
class EventScore:
    """A detector's counts and metrics. A metric is None where the data cannot define it."""

    events: int
    found: int
    false_alarms: int
    counted: int  # what a collar would log, outside any unsure stretch
    matched: int  # those of them that pair off with a label, one to one
    count_error: float | None  # of the total, as a share of the labelled events
    count_precision: Estimate | None
    count_recall: Estimate | None
    hours: float
    false_alarms_an_hour: Estimate | None
    precision: Estimate | None
    recall: Estimate | None
    f1: Estimate | None
    roc_auc: Estimate | None
    pr_auc: Estimate | None

    @property
    def count_f1(self) -> float:
        """The F1 of the events that are matched one to one."""
        return 2 * self.matched / max(self.counted + self.events, 1)


def tally(timeline: Timeline, flagged: Mask, within: Mask | None = None) -> Tally:
    """Counts the events found and the false alarms, in all windows or only those `within`.

    An unbroken stretch of wrongly flagged windows counts as one false alarm for each window length
    that it lasts. Otherwise a detector that flagged everything would have only one false alarm.
    """
    within = np.ones(len(timeline), bool) if within is None else within
    first, stop = timeline.near(timeline.events)
    hits, own = (np.append(0, np.cumsum(mask)) for mask in (flagged & within, within))
    # An event is included if most of the windows near it are.
    included = 2 * (own[stop] - own[first]) > stop - first
    false_alarms, until_ms = 0, -1
    wrong = flagged & timeline.negative & within
    for start_ms, end_ms in zip(
        timeline.start_ms[wrong].tolist(), timeline.end_ms[wrong].tolist(), strict=True
    ):
        if start_ms >= until_ms:
            false_alarms, until_ms = false_alarms + 1, end_ms
    quiet = timeline.negative & within
    starts, ends = timeline.start_ms[quiet], timeline.end_ms[quiet]
    quiet_ms = (ends - np.maximum(starts, np.append(0, ends[:-1]))).sum()
    found = included & (hits[stop] > hits[first])
    return Tally(int(included.sum()), int(found.sum()), false_alarms, float(quiet_ms) / 3_600_000)


def counted_spans(timeline: Timeline, flagged: Mask, impulses: Impulses) -> Floats:
    """A row of (start_ms, end_ms) for each event that a collar would count.

    Those in an unsure stretch are left out, since they are neither right nor wrong.
    """
    spans = count_impulses(timeline.jolts, flagged, impulses).spans_ms(timeline.start_ms)
    unsure, labelled = (
        near_any(spans[:, 0], spans[:, 1], own) for own in (timeline.unsure, timeline.events)
    )
    return spans[labelled | ~unsure]


def _share(part: int, whole: int) -> Estimate | None:
    """A proportion, with its Clopper-Pearson interval."""
    if not whole:
        return None
    interval = stats.binomtest(part, whole).proportion_ci(method="exact")
    return Estimate(part / whole, float(interval.low), float(interval.high))


def _rate(count: int, hours: float) -> Estimate | None:
    """A count per hour, with its exact Poisson interval."""
    if not hours:
        return None
    low = stats.gamma.ppf(0.025, count) if count else 0
    return Estimate(count / hours, low / hours, stats.gamma.ppf(0.975, count + 1) / hours)


def _area(value: float, events: int) -> Estimate:
    """An area under a curve, with Wilson's interval for a proportion.

    The sample size is the number of events, because the windows of one event are not independent.
    """
    z2 = 1.96**2 / events
    middle, half = value + z2 / 2, np.sqrt(z2 * value * (1 - value) + z2**2 / 4)
    return Estimate(
        value, float((middle - half) / (1 + z2)), min(float((middle + half) / (1 + z2)), 1)
    )


def score_events(
    timeline: Timeline, strength: Floats, flagged: Mask, counted: Floats
) -> EventScore:
    """`strength` says how event-like each window is, and is used only for ROC-AUC and PR-AUC.

    `counted` is from `counted_spans`.
    """
    t, matched = tally(timeline, flagged), matches(counted, timeline.events)
    # F1 is 2x / (1 + x), where x = found / (events + false alarms). Since x is a proportion, its
    # interval gives one for F1.
    right = _share(t.found, t.events + t.false_alarms) if t.events else None
    f1 = right and Estimate(*(2 * x / (1 + x) for x in (right.value, right.low, right.high)))
    scored = timeline.positive | timeline.negative
    roc = pr = None
    if timeline.positive.any() and timeline.negative.any():
        truth, ranks = timeline.positive[scored], strength[scored]
        roc = _area(float(roc_auc_score(truth, ranks)), t.events)
        pr = _area(float(average_precision_score(truth, ranks)), t.events)
    return EventScore(
        events=t.events,
        found=t.found,
        false_alarms=t.false_alarms,
        counted=len(counted),
        matched=matched,
        count_error=len(counted) / t.events - 1 if t.events else None,
        count_precision=_share(matched, len(counted)) if t.events else None,
        count_recall=_share(matched, t.events),
        hours=t.hours,
        false_alarms_an_hour=_rate(t.false_alarms, t.hours),
        precision=_share(t.found, t.found + t.false_alarms) if t.events else None,
        recall=_share(t.found, t.events),
        f1=f1,
        roc_auc=roc,
        pr_auc=pr,
    )


def merit(one: Tally, most_an_hour: float | None) -> tuple[float, ...]:
    """What ranks detectors and thresholds: the F1 of their events.

    With a limit on false alarms an hour, the best is the one that finds the most events within the
    limit, or else comes closest to it.
    """
    if most_an_hour is None:
        return (one.f1,)
    excess = max(one.false_alarms - most_an_hour * one.hours, 0)
    return (-excess, one.found, -one.false_alarms)


def best_of(tallies: list[Tally], most_an_hour: float | None = None) -> int:
    """The best tally's position. A tie goes to the middle one, for a margin on both sides."""
    merits = [merit(one, most_an_hour) for one in tallies]
    best = [index for index, own in enumerate(merits) if own == max(merits)]
    return best[len(best) // 2]
