"""From features to labels and confidences. Matches ck_decide.c."""

from itertools import pairwise

import numpy as np

from collarkit_codegen.spec.model import Centroids, Confidence, Settling, Tree, Trees

from ..arrays import Ints, Mask
from ..features.arithmetic import INT16_MAX, ONE, clamp, divide, fraction

# Up to this size, evaluating every split for all windows is quicker than walking down the tree.
_MOST_SPLITS_AT_ONCE = 100


def _leaves(tree: Tree, columns: Ints) -> Ints:
    """The number of the leaf that each window reaches. `columns` has a row for each feature."""
    if len(tree.splits) > _MOST_SPLITS_AT_ONCE:
        return _walk(tree, columns)

    def below(child: int) -> Ints:
        if child < 0:
            return np.array(~child, np.int16)
        feature, threshold, left, right = tree.splits[child]
        otherwise = below(right)
        return np.asarray(otherwise + (columns[feature] <= threshold) * (below(left) - otherwise))

    return below(0)


def _walk(tree: Tree, columns: Ints) -> Ints:
    feature, threshold, left, right = np.array(tree.splits).T
    node = np.zeros(columns.shape[1], np.int64)
    rows = np.arange(len(node))
    while len(rows):
        at = node[rows]
        node[rows] = np.where(columns[feature[at], rows] <= threshold[at], left[at], right[at])
        rows = rows[node[rows] >= 0]
    return ~node


def _standardise(features: Ints, body: Centroids) -> Ints:
    multipliers, divisors = np.array(body.scales).T
    return clamp(
        divide((features - np.array(body.offsets)) * multipliers, divisors), INT16_MAX // 2
    )


def class_scores(body: Trees | Centroids, features: Ints) -> Ints:
    """The scores, with a row for each window and a column for each class. The highest wins."""
    if isinstance(body, Centroids):
        values = _standardise(features, body)
        distances = [(((values - centre) ** 2 + 128) >> 8).sum(axis=1) for centre in body.centroids]
        return -np.stack(distances, axis=1)
    columns = np.ascontiguousarray(features.T)
    scores = np.repeat(np.array(body.start, np.int64)[:, None], len(features), axis=1)
    for tree in body.trees:
        reached = _leaves(tree, columns)
        labels, values = np.array(tree.leaves).T
        for label in np.unique(labels):
            scores[label] += np.where(labels == label, values, 0).take(reached)
    return np.ascontiguousarray(scores.T)


def smooth(scores: Ints, after_gap: Mask, shift: int, *, evenly: bool = False) -> Ints:
    """An exponential moving average that gives each new window a weight of 1 / 2^shift.

    It restarts at each window that `after_gap` marks. With `evenly`, the first windows after that
    get more weight, so that the very first does not dominate.
    """
    if not shift:
        return scores
    # Each window depends on the one before, but separate runs can be stepped through together.
    # Sorted by position in the run, and then with the longest run first, each step is one slice.
    firsts = np.flatnonzero(after_gap)
    lengths = np.diff(firsts, append=len(scores))
    positions = np.arange(len(scores)) - np.repeat(firsts, lengths)
    order = np.lexsort((-np.repeat(lengths, lengths), positions))
    packed = scores[order]
    before = packed
    edges = np.bincount(positions).cumsum().tolist()
    for position, (start, end) in enumerate(pairwise(edges), 1):
        step, before = packed[start:end], before[: end - start]
        step -= before
        step >>= min(shift, position.bit_length()) if evenly else shift
        step += before
        before = step
    result = np.empty_like(scores)
    result[order] = packed
    return result


def later_rows(after_gap: Mask, wait: int) -> Ints:
    """For each window, the one that comes `wait` later, or else the last before the next gap."""
    lasts = np.append(np.flatnonzero(after_gap)[1:], len(after_gap)) - 1
    return np.asarray(np.minimum(np.arange(len(after_gap)) + wait, lasts[after_gap.cumsum() - 1]))


def final_scores(scores: Ints, after_gap: Mask, smoothing: int, settling: Settling | None) -> Ints:
    """Each window's scores once any wait is over."""
    if not settling:
        return smooth(scores, after_gap, smoothing)
    settled = smooth(scores, after_gap, settling.smoothing, evenly=True)
    return settled[later_rows(after_gap, settling.wait_windows)]


def _odds(behind: Ints, doubling: int) -> Ints:
    """A class's odds against the winner, 2^(-behind / doubling), in units of 1 / ONE."""
    part = fraction(behind % doubling, doubling)
    drop = part * (22007 - (5623 * part >> 15)) >> 15
    return np.asarray((ONE - drop) >> np.minimum(behind // doubling, 16))


def decide(scores: Ints, confidence: Confidence) -> tuple[Ints, Ints]:
    """Each window's class, and its confidence in thousandths."""
    best = scores.max(axis=1)
    if confidence.method == "share":
        thousandths = divide(np.clip(best, 0, confidence.scale) * 1000, confidence.scale)
    else:
        total = _odds(best[:, None] - scores, confidence.scale).sum(axis=1)
        thousandths = divide(np.full(len(scores), 1000 * ONE), total)
    return scores.argmax(axis=1), thousandths
