"""Turns class scores into a label and a confidence. The twin of ck_decide.c.

The highest score wins, and a tie goes to the first class.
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
    """Picks the winner when scores are votes. The confidence is its share of `total`."""
    best = max(scores)
    return _winner(scores, best), divide(max(0, min(best, total)) * 1000, total)


def by_odds(scores: "array[int]", doubling: int) -> "tuple[int, int]":
    """Picks the winner when scores are log odds, where a lead of `doubling` doubles the odds."""
    best, total = max(scores), 0
    for score in scores:
        halvings = (best - score) // doubling
        if halvings < 16:
            part = fraction((best - score) % doubling, doubling, 32768)
            total += (32768 - (part * (22007 - (5623 * part >> 15)) >> 15)) >> halvings
    return _winner(scores, best), divide(32768000, total)
