"""One tree to C, through emlearn or micromlgen.

Used as documented, both disagree with scikit-learn: they count one vote for each tree, and emlearn
rounds thresholds the other way. So we give them one tree at a time, with each leaf's index as its
"class", and keep only the `if` statements. Our runtime adds up the leaves' scores. This relies on
their internals, which is why their versions are pinned.
"""

import re
from types import SimpleNamespace

import numpy as np

from ...spec.model import Tree
from .c_features import COLUMNS

_INDENT = "  "


class DecisionTreeClassifier:
    """A stand-in with the attributes that the compilers read. They recognise it by its name."""

    def __init__(self, tree: Tree, threshold_shift: int) -> None:
        nodes = [list(split) for split in tree.splits]
        leaf_of_node = [0] * len(nodes)
        for node in nodes[:]:
            for side in (2, 3):
                if node[side] < 0:
                    leaf_of_node.append(~node[side])
                    node[side] = len(nodes)
                    nodes.append([0, 0, -1, -1])
        feature, threshold, left, right = np.array(nodes).T
        self.n_features_in_ = int(feature.max()) + 1
        self.n_classes_ = len(tree.leaves)
        self.tree_ = SimpleNamespace(
            node_count=len(nodes),
            feature=feature,
            threshold=threshold + threshold_shift,
            children_left=left,
            children_right=right,
            value=np.eye(len(tree.leaves), dtype=np.int8)[leaf_of_node][:, None, :],
        )


def _through_emlearn(tree: Tree) -> str:
    with np.errstate():  # its import makes every numpy underflow an exception
        import emlearn

    # It tests `<` where the model file tests `<=`.
    converted = emlearn.convert(DecisionTreeClassifier(tree, 1), method="inline", dtype="int16_t")
    return str(converted.save(name="model", include_proba=False))


def _through_micromlgen(tree: Tree) -> str:
    import micromlgen

    return str(micromlgen.port(DecisionTreeClassifier(tree, 0)))


_COMPILERS = {"emlearn": _through_emlearn, "micromlgen": _through_micromlgen}


def compile_tree(tree: Tree, compiler: str, feature_names: list[str]) -> list[str]:
    """The lines of a function body that reads `features` and returns the number of a leaf.

    If the tree scores only one class, it returns the leaf's score instead.
    """
    code = _COMPILERS[compiler](tree)
    code = re.sub(
        r"\b(?:features|x)\[(\d+)]", lambda m: f"features[{feature_names[int(m[1])]}]", code
    )
    code = re.sub(r"}\s*else", "} else", code[code.index("if (") :])
    lines: list[tuple[int, str]] = []
    depth, is_scored = 0, tree.only_class is not None
    for line in filter(None, map(str.strip, code.splitlines())):
        depth -= line.startswith("}")
        leaf = re.fullmatch(r"return (\d+);", line) if is_scored else None
        lines.append((depth, f"return {tree.leaves[int(leaf[1])][1]};" if leaf else line))
        depth += line.endswith("{")
        if depth == 0:
            break
    # A very deep tree stops indenting before its lines get too wide. The template adds a level.
    deepest = (COLUMNS - max(len(line) for _, line in lines)) // len(_INDENT) - 1
    return [_INDENT * min(depth, deepest) + line for depth, line in lines]
