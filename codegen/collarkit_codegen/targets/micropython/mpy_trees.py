"""Trees as 16-bit words, for `collarkit_device.pipeline.trees`.

Viper spends several instructions on each shift or test, and these boards have flash to spare. So
unlike C's packed trees, this layout gives most fields a whole word.

A tree is its length, and then its splits, parents first and left before right. A split is:

1. A head: the feature (low byte), "left is a leaf" (bit 8), "right is a leaf" (bit 9), and above
   those, one more than the class that all of the tree's leaves share, or else 0.
2. The threshold.
3. The right child's leaf word, or else the distance from here to that child.
4. The left child's leaf word, or else that child itself.

If the leaves share a class, as a boosted tree's do, a leaf word is the score. Otherwise the tree
ends with its distinct pairs of a score and a class, and a leaf word is the distance back from the
tree's end to its pair.
"""

from ...spec.model import Tree

BIAS = 32768  # added to signed values, because viper reads 16-bit words as unsigned
_LEFT_LEAF, _RIGHT_LEAF = 0x100, 0x200


def tree_words(tree: Tree) -> list[int]:
    shared = 0 if tree.only_class is None else tree.only_class + 1
    pairs = [] if shared else sorted(set(tree.leaves))
    distances = {pair: 2 * (len(pairs) - number) for number, pair in enumerate(pairs)}

    def words(child: int) -> list[int]:
        if child < 0:
            leaf = tree.leaves[~child]
            return [leaf[1] + BIAS if shared else distances[leaf]]
        feature, threshold, left, right = tree.splits[child]
        head = feature | _LEFT_LEAF * (left < 0) | _RIGHT_LEAF * (right < 0) | shared << 10
        near, far = words(left), words(right)
        children = far + near if right < 0 else [1 + len(near), *near, *far]
        return [head, threshold + BIAS, *children]

    table = words(0) + [word for label, score in pairs for word in (score + BIAS, label)]
    return [1 + len(table), *table]
