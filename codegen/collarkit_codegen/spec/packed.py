"""Trees as a table of bytes, for ck_packed.h. docs/formats.md has the layout."""

import math
import struct
from dataclasses import dataclass
from typing import Literal

from .model import Tree, Trees

BYTE_STEPS = 255  # the most steps in a score that takes one byte
ScoreBytes = Literal[0, 1, 2]

# The ranges of a split's link byte. One that is below them all is a jump.
_WIDE_JUMP, _WIDE_PAIR, _LEFT_LEAF, _TWO_LEAVES, _RIGHT_LEAF = 0x7E, 0x7F, 0x80, 0xA0, 0xE0
_PAIRED_CLASSES = 8  # a link has room for two classes that are below this
_SPLIT_BYTES = 4


@dataclass(frozen=True)
class Packing:
    """How a table is stored. ck_packed.h has the same fields."""

    step: int  # a leaf adds this times its stored score, or just this if no score is stored
    score_bytes: ScoreBytes  # a byte is unsigned, and two are signed
    cell_bytes: int  # everything is aligned to this, and a link counts its jump in these
    mixed: bool  # whether some tree has leaves of more than one class

    @property
    def word_bytes(self) -> int:
        """The room that a 16-bit number takes, other than a threshold."""
        return max(2, self.cell_bytes)


@dataclass(frozen=True)
class Packed:
    """The bytes of each tree. The stored table joins them, and ends with a word of zero."""

    trees: list[bytes]
    packing: Packing
    wide: bool  # whether some split's jump or classes did not fit its link

    @property
    def size_bytes(self) -> int:
        """Without the last word, which is counted with the walker's code."""
        return sum(map(len, self.trees))


def pack(body: Trees) -> Packed:
    """Packs the trees with the narrowest scores that hold theirs exactly."""
    scores = {score for tree in body.trees for _, score in tree.leaves}
    mixed = any(tree.only_class is None for tree in body.trees)
    step = math.gcd(*scores)
    if len(scores) == 1:
        packing = Packing(min(scores), 0, _cell_bytes(0, len(body.start)), mixed)
    elif min(scores) >= 0 and max(scores) <= BYTE_STEPS * step:
        packing = Packing(step, 1, 1, mixed)
    else:
        packing = Packing(1, 2, 2, mixed)
    writer = _Writer(packing)
    # With each class's trees together, the walker can keep their sum in registers.
    trees = [writer.tree(tree) for tree in sorted(body.trees, key=lambda tree: tree.leaves[0][0])]
    return Packed(trees, packing, writer.wide)


def most_tree_bytes(leaves: int, classes: int, score_bytes: ScoreBytes, *, mixed: bool) -> int:
    """An upper bound on the packed size of a tree with this many leaves, whatever its shape.

    It also holds if the model turns out to have fewer classes.
    """
    forms = {n: Packing(1, score_bytes, _cell_bytes(score_bytes, n), mixed) for n in (2, classes)}
    return max(_most_bytes(leaves - 1, count, packing) for count, packing in forms.items())


def _most_bytes(splits: int, classes: int, packing: Packing) -> int:
    word_bytes, score_bytes = packing.word_bytes, packing.score_bytes
    pair_bytes = word_bytes if packing.mixed and classes > _PAIRED_CLASSES else 0

    def without_wide_jumps(count: int) -> int:
        return _SPLIT_BYTES * count + score_bytes * (count + 1) + pair_bytes * ((count + 1) // 2)

    # A wide jump passes over more than `near` splits, and lands on another. So there are most of
    # them in a chain, in which each takes two splits.
    far_bytes = _WIDE_JUMP * packing.cell_bytes
    near = max(count for count in range(_WIDE_JUMP) if without_wide_jumps(count) < far_bytes)
    return without_wide_jumps(splits) + word_bytes * (1 + max(splits - near - 1, 0) // 2)


def _cell_bytes(score_bytes: ScoreBytes, classes: int) -> int:
    """A 32-bit processor reads a split quickest as one cell, but a wide pair then takes one too."""
    return score_bytes or (4 if classes <= _PAIRED_CLASSES else 2)


class _Writer:
    """Turns trees into bytes, and notes whether any of them needed a wide split."""

    def __init__(self, packing: Packing) -> None:
        self.wide = False
        self._packing = packing

    def tree(self, tree: Tree) -> bytes:
        splits = self._subtree(tree, 0)
        return self._word(len(splits)) + splits

    def _word(self, value: int) -> bytes:
        return value.to_bytes(self._packing.word_bytes, "little")

    def _subtree(self, tree: Tree, index: int) -> bytes:
        feature, threshold, left, right = tree.splits[index]
        leaves = [tree.leaves[~child] for child in (left, right) if child < 0]
        below = [self._subtree(tree, child) for child in (left, right) if child > 0]
        if len(below) == 2:
            link = self._jump(len(below[0]))
        elif below:
            link = bytes([(_LEFT_LEAF if left < 0 else _RIGHT_LEAF) + leaves[0][0]])
        else:
            link = self._pair(leaves[0][0], leaves[1][0])
        # Rotated left, the number of each of the first 128 features is its offset in bytes.
        rotated = (feature << 1 | feature >> 7) & 0xFF
        own = struct.pack("<hBB", threshold, link[0], rotated) + link[1:]
        return b"".join([own, *(self._score(score) for _, score in leaves), *below])

    def _jump(self, length_bytes: int) -> bytes:
        """The link over a left subtree, and after it the word that a wide link needs."""
        cells = length_bytes // self._packing.cell_bytes
        return bytes([cells]) if cells < _WIDE_JUMP else self._widened(_WIDE_JUMP, length_bytes)

    def _pair(self, left: int, right: int) -> bytes:
        """The same for two leaves of these classes."""
        if not self._packing.mixed:
            return bytes([_TWO_LEAVES + left])
        if max(left, right) < _PAIRED_CLASSES:
            return bytes([_TWO_LEAVES + (left | right << 3)])
        return self._widened(_WIDE_PAIR, left | right << 8)

    def _widened(self, link: int, value: int) -> bytes:
        self.wide = True
        return bytes([link]) + self._word(value)

    def _score(self, score: int) -> bytes:
        if not (size := self._packing.score_bytes):
            return b""
        return (score // self._packing.step).to_bytes(size, "little", signed=size == 2)
