"""Class scores from a table of trees. The exporter's mpy_trees.py describes its layout."""

from ..viper import const, micropython, ptr16, ptr32

_BIAS = const(32768)
_LEFT_LEAF = const(0x100)
_RIGHT_LEAF = const(0x200)


@micropython.viper
def add_trees(table: ptr16, features: ptr16, scores: ptr32) -> int:
    """Runs every tree, and adds the score of the leaf that it reaches to that leaf's class."""
    tree = 0
    while table[tree]:
        at = tree + 1
        tree += table[tree]
        while True:
            head = table[at]
            if (features[head & 0xFF] + _BIAS) & 0xFFFF > table[at + 1]:
                at += 2
                if head & _RIGHT_LEAF:
                    break
                at += table[at]
            else:
                at += 3
                if head & _LEFT_LEAF:
                    break
        label = (head >> 10) - 1
        if label < 0:  # the leaves' classes differ, so this one points to a score and a class
            at = tree - table[at]
            label = table[at + 1]
        scores[label] = scores[label] + (table[at] - _BIAS)
    return 0
