"""Trees as a table of 16-bit words, for ck_packed.c. docs/formats.md has the layout."""

from dataclasses import dataclass

from .model import Tree, Trees

_LONG_TREE = 0x7FF
_LEFT_LEAF, _RIGHT_LEAF, _WIDE = 0x80, 0x40, 0x3F


@dataclass(frozen=True)
class Packed:
    """The words of each tree. The stored table joins them, and ends with a zero."""

    trees: list[list[int]]
    vote: int  # the score that all leaves share, or 0 if the table holds a score for each

    @property
    def size_bytes(self) -> int:
        return 2 * (sum(map(len, self.trees)) + 1)


def pack(body: Trees) -> Packed:
    scores = {score for tree in body.trees for _, score in tree.leaves}
    vote = scores.pop() if len(scores) == 1 else 0
    return Packed([_pack_tree(tree, scored=not vote) for tree in body.trees], vote)


def _pack_tree(tree: Tree, *, scored: bool) -> list[int]:
    # Classes are stored XOR this. All leaves of a boosted tree have one class, so they store zeros.
    base = tree.leaves[0][0]

    def words(index: int) -> list[int]:
        feature, threshold, left, right = tree.splits[index]
        leaves = [tree.leaves[~child] for child in (left, right) if child < 0]
        below = [words(child) for child in (left, right) if child > 0]
        labels = [label ^ base for label, _ in leaves]
        if len(labels) == 2:
            narrow = labels[0] | labels[1] << 3 if max(labels) < 8 else _WIDE
            wide = labels[0] | labels[1] << 8
        else:
            wide = labels[0] if labels else len(below[0])
            narrow = min(wide, _WIDE)
        link = _LEFT_LEAF * (left < 0) | _RIGHT_LEAF * (right < 0) | narrow
        own = [threshold & 0xFFFF, feature | link << 8, *([wide] if narrow == _WIDE else [])]
        own += [score & 0xFFFF for _, score in leaves if scored]
        return own + [word for part in below for word in part]

    table = words(0)
    short = len(table) < _LONG_TREE
    return (
        [base << 11 | len(table), *table]
        if short
        else [base << 11 | _LONG_TREE, len(table), *table]
    )
