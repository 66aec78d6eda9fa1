"""The packed form of trees: its edges on every processor, and its size."""

import numpy as np
import pytest

from collarkit.emulation.replay import feature_words
from collarkit.inference.decide import class_scores
from collarkit_codegen.spec.catalogue import FEATURES
from collarkit_codegen.spec.choices import MAX_DEPTH, MAX_SPLITS
from collarkit_codegen.spec.model import Tree, Trees
from collarkit_codegen.spec.packed import most_tree_bytes, pack
from collarkit_codegen.targets.arduino.export import write_sources
from support.models import feature_names, tree_model
from support.native import PROCESSORS, STRICT

FEW = feature_names([f"{axis}_min" for axis in ("ax", "ay", "az", "gx", "gy", "gz")])
EVERY = feature_names(list(FEATURES))
# For each size of score, some scores that need it, with both ends of its range.
SCORES = {0: [-77], 1: [0, 128, 127 * 128, 128 * 128, 255 * 128], 2: [-32767, -1, 0, 256, 32767]}


def balanced(splits):
    """A tree's outline, which is None for a leaf and a pair of outlines for a split."""
    return (balanced(splits // 2), balanced((splits - 1) // 2)) if splits else None


def uneven(rng, splits, depth=MAX_DEPTH):
    if not splits or splits.bit_length() >= depth:
        return balanced(splits)
    left = int(rng.integers(splits))
    return uneven(rng, left, depth - 1), uneven(rng, splits - 1 - left, depth - 1)


def leaning(splits, chain):
    """It starts with a chain of splits that each jump over nearly all the rest."""
    return (leaning(splits - 2, chain - 1), balanced(1)) if chain else balanced(splits)


def grown(rng, outline, scores, labels, features):
    """A tree, and for each leaf a row of features that only just leads there."""
    splits, leaves, rows = [], [], []

    def place(node, low, high):
        if node is None:
            leaves.append((int(rng.choice(labels)), int(rng.choice(scores))))
            rows.append(np.where(rng.random(features) < 0.5, low, high))
            return -len(leaves)
        index, feature = len(splits), rng.choice(np.flatnonzero(low < high))
        splits.append(None)
        threshold = rng.integers(low[feature], high[feature])
        under, over = high.copy(), low.copy()
        under[feature], over[feature] = threshold, threshold + 1
        children = place(node[0], low, under), place(node[1], over, high)
        splits[index] = (int(feature), int(threshold), *children)
        return index

    place(outline, np.full(features, -32768), np.full(features, 32767))
    return Tree(splits=splits, leaves=leaves), rows


def ensemble(rng, outlines, size, classes, features, *, mixed):
    trees, rows = [], []
    for outline in outlines:
        labels = range(classes) if mixed else [rng.choice([1, 7, classes - 1])]
        tree, own = grown(rng, outline, SCORES[size], labels, features)
        trees.append(tree)
        rows += own
    return Trees(start=[0] * classes, trees=trees), np.array(rows, np.int16)


def assert_same_scores(processor, body, features, rows, folder):
    """A wrong score may change no answer, so the program is edited to report the scores too."""
    classes = len(body.start)
    model = tree_model(classes=classes, features=features, window=4)
    write_sources(model.model_copy(update={"body": body}), "packed", folder / "src")
    source, call = folder / "src/ck_model.c", "ck_model_score(features, scores);"
    report = """void replay_write(int16_t word);
        for (int n = 0; n < 2 * CK_MODEL_CLASSES; n++) {
          replay_write((int16_t)(scores[n / 2] >> n % 2 * 16));
        }"""
    source.write_text(source.read_text().replace(call, call + report))
    room = len(rows) * (2 * classes + len(features) + 2)
    outcome = PROCESSORS[processor](folder / "src", STRICT).run(feature_words(rows), room)
    assert outcome.failure is None
    found = outcome.words.reshape(len(rows), -1)[:, : 2 * classes].copy().view("<i4")
    assert np.array_equal(found, class_scores(body, rows))


@pytest.mark.parametrize("processor", PROCESSORS)
@pytest.mark.parametrize("size", SCORES)
@pytest.mark.parametrize(
    ("classes", "mixed", "wide", "features"),
    [
        (32, False, False, FEW),
        (8, False, True, FEW),
        (8, True, False, EVERY),
        (8, True, True, FEW),
        (32, True, True, FEW),
    ],
    ids=["one class", "one class, wide", "mixed, many features", "mixed, wide", "wide pairs"],
)
def test_every_leaf_of_every_form_scores_the_same(
    processor, size, classes, mixed, wide, features, tmp_path
):
    rng = np.random.default_rng([size, classes, mixed, wide])
    longest = {0: 125 if classes <= 8 else 62, 1: 24, 2: 41}[size]  # splits that a link can jump
    outlines = [uneven(rng, splits) for splits in (1, 1, 2, 2, 3, 9, 20)]
    outlines += [(balanced(longest + more), balanced(2)) for more in range(1 + 2 * wide)]
    body, rows = ensemble(rng, outlines, size, classes, len(features), mixed=mixed)
    packed = pack(body)
    assert (packed.packing.score_bytes, packed.packing.mixed, packed.wide) == (size, mixed, wide)
    assert_same_scores(processor, body, features, rows, tmp_path)


@pytest.mark.parametrize("processor", ["native", "m0"])
@pytest.mark.parametrize(("size", "classes"), [(0, 8), (0, 32), (1, 32), (2, 32)])
def test_the_largest_tree(processor, size, classes, tmp_path):
    rng = np.random.default_rng(size)
    outlines = [leaning(MAX_SPLITS, MAX_DEPTH - 12), balanced(3)]
    body, rows = ensemble(rng, outlines, size, classes, len(FEW), mixed=True)
    assert_same_scores(processor, body, FEW, rows[::9], tmp_path)


@pytest.mark.parametrize(
    ("scores", "size"),
    [
        ((0, 0), 0),
        ((0, 32767), 1),
        ((1, 255), 1),
        ((1, 256), 2),
        ((100, 25_500), 1),
        ((100, 25_600), 2),
        ((-1, 1), 2),
    ],
)
def test_scores_take_no_more_room_than_they_need(scores, size, tmp_path):
    tree = Tree(splits=[(0, 0, -1, -2)], leaves=list(enumerate(scores)))
    body, rows = Trees(start=[0, 0], trees=[tree]), np.eye(2, len(FEW), dtype=np.int16)
    assert pack(body).packing.score_bytes == size
    assert_same_scores("avr", body, FEW, rows, tmp_path)


@pytest.mark.parametrize("size", SCORES)
@pytest.mark.parametrize(("classes", "mixed"), [(32, False), (8, True), (32, True)])
def test_the_bound_on_a_tree_holds_for_any_shape_and_is_near(size, classes, mixed):
    rng = np.random.default_rng([size, classes])
    for splits in (1, 2, 5, 15, 26, 27, 28, 43, 44, 64, 65, 127, 128):
        most = most_tree_bytes(splits + 1, classes, size, mixed=mixed)
        outlines = [uneven(rng, splits), leaning(splits, min(splits // 2, MAX_DEPTH - 7))]
        found = []
        for outline in outlines:
            # A model may also turn out to need narrower scores, or to have fewer classes.
            for own_size, own_classes in {(size, classes), (size // 2, classes), (size, 8)}:
                body, _ = ensemble(rng, [outline], own_size, own_classes, 6, mixed=mixed)
                found += map(len, pack(body).trees)
        assert 0.85 * most - 4 <= max(found) <= most, splits
