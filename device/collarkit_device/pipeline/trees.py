"""Class scores from packed trees. The twin of ck_packed.c; docs/formats.md has the layout.

The table is read by the byte, since a Cortex-M0+ faults on a word that is not aligned.
"""

from ..viper import const, micropython, ptr8, ptr16, ptr32

_LONG_TREE = const(0x7FF)
_LEFT_LEAF = const(0x80)
_RIGHT_LEAF = const(0x40)
_WIDE = const(0x3F)


@micropython.viper
def add_trees(scores: ptr32, features: ptr16, table: ptr8, vote: int) -> int:
    """Runs every tree, and adds the score of the leaf that it reaches to that leaf's class.

    `vote` is the score of every leaf, or 0 if the table holds a score for each.
    """
    score_bytes = 2 if vote == 0 else 0
    tree = 0
    while table[tree] | table[tree + 1]:
        base = table[tree + 1] >> 3
        words = (table[tree] | table[tree + 1] << 8) & _LONG_TREE
        at = tree + 2
        if words == _LONG_TREE:
            words = table[at] | table[at + 1] << 8
            at += 2
        tree = at + 2 * words
        while True:
            threshold = (table[at] | table[at + 1] << 8) ^ 32768
            right = (features[table[at + 2]] + 32768) & 0xFFFF > threshold
            link = table[at + 3]
            value = link & _WIDE
            at += 4
            if value == _WIDE:
                value = table[at] | table[at + 1] << 8
                at += 2
            if link & (_RIGHT_LEAF if right else _LEFT_LEAF):
                break
            if link >= _RIGHT_LEAF:
                at += score_bytes  # skip the score of the other side's leaf
            elif right:
                at += 2 * value
        if link >= _LEFT_LEAF | _RIGHT_LEAF:
            shift = 8 if link & _WIDE == _WIDE else 3
            value = value >> shift if right else value & ((1 << shift) - 1)
            if right:
                at += score_bytes
        score = ((table[at] | table[at + 1] << 8) ^ 32768) - 32768 if vote == 0 else vote
        scores[value ^ base] = scores[value ^ base] + score
    return 0
