"""From class scores to an answer: the highest wins, and of equals the first. The twin of
ck_decide.c.
"""

from ..arithmetic import divide, fraction

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array


def _winner(scores: "array[int]", best: int) -> int:
    label = 0
    while scores[label] != best:
        label += 1
    return label


def by_share(scores: "array[int]", total: int) -> "tuple[int, int]":
    """For votes: the confidence is the winner's share of `total`."""
    best = max(scores)
    return _winner(scores, best), divide(max(0, min(best, total)) * 1000, total)


def by_odds(scores: "array[int]", doubling: int) -> "tuple[int, int]":
    """For logarithms of odds: a class that is `doubling` ahead of another is twice as likely."""
    best, total = max(scores), 0
    for score in scores:
        halvings = (best - score) // doubling
        if halvings < 16:
            part = fraction((best - score) % doubling, doubling, 32768)
            total += (32768 - (part * (22007 - (5623 * part >> 15)) >> 15)) >> halvings
    return _winner(scores, best), divide(32768000, total)
