"""Turns class scores into a label and a confidence. The twin of ck_decide.c.

Scores are held with _BIAS added, because viper cannot portably read a negative number through a
pointer (see viper.py). No model's scores reach that far either side of zero.
"""

from array import array

from ..arithmetic import divide, fraction
from ..viper import const, micropython, ptr32

_BIAS = const(0x3FFFFFFF)


def biased(scores: "tuple[int, ...]") -> "array[int]":
    return array("i", [score + _BIAS for score in scores])


@micropython.viper
def smooth(last: ptr32, scores: ptr32, classes: int, shift: int) -> int:
    """Moves `last` 1 / 2**shift of the way to `scores`, and returns the class that then leads.

    A tie goes to the first class.
    """
    winner = 0
    label = 0
    while label < classes:
        last[label] = last[label] + ((scores[label] - last[label]) >> shift)
        if last[label] > last[winner]:
            winner = label
        label += 1
    return winner


def by_share(scores: ptr32, winner: int, total: int) -> int:
    """The confidence when scores are votes: the winner's share of `total`."""
    return divide(max(0, min(scores[winner] - _BIAS, total)) * 1000, total)


@micropython.viper
def by_odds(scores: ptr32, winner: int, doubling: int, classes: int) -> int:
    """The confidence when scores are log odds, where a lead of `doubling` doubles the odds."""
    total = 0
    while classes > 0:
        classes -= 1
        behind = scores[winner] - scores[classes]
        halvings = behind // doubling
        if halvings < 16:
            part = int(fraction(behind - halvings * doubling, doubling, 32768))
            total += (32768 - (part * (22007 - (5623 * part >> 15)) >> 15)) >> halvings
    return int(divide(32768000, total))
