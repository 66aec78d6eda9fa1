"""The winner and its confidence, at the ends of their ranges."""

import numpy as np
import pytest

from collarkit.emulation.replay import feature_words
from collarkit.verification.compare import answers, difference
from collarkit_codegen.spec.model import Confidence, Tree, Trees
from support.models import tree_model
from support.native import PROCESSORS, build_for

LARGEST = 2**20


@pytest.mark.parametrize("processor", PROCESSORS)
@pytest.mark.parametrize(
    ("method", "scale", "start", "score", "ends"),
    [
        ("share", 2000, [-5, -1], 51, (0, 1000)),  # every other share is a half, and rounds up
        ("share", LARGEST, [0, -100], 26_220, (0, 1000)),
        ("odds", LARGEST, [0] * 32, 32767, (31, 71)),  # a tie of all gives the largest total
        ("odds", 1000, [0, -3000], 400, (534, 1000)),
        ("odds", 4096, [0, -3], 1777, (500, 1000)),  # this scale has its own code
    ],
)
def test_confidence_over_its_whole_range(processor, method, scale, start, score, ends, tmp_path):
    """The last class gains `score` for each step of the only feature."""
    leaves = [(0, 0), (len(start) - 1, score)]
    trees = [Tree(splits=[(0, step, -1, -2)], leaves=leaves) for step in range(40)]
    model = tree_model(classes=len(start), features=["ax_min"], window=4).model_copy(
        update={
            "body": Trees(start=start, trees=trees),
            "confidence": Confidence(method=method, scale=scale),
        }
    )
    rows = np.arange(41, dtype=np.int16)[:, None]
    expected = answers(model, rows)
    assert (expected[:, -1].min(), expected[:, -1].max()) == ends
    built = build_for(processor, model, tmp_path, "packed")
    outcome = built.run(feature_words(rows), expected.size)
    assert (outcome.failure, difference(model, expected, outcome.words)) == (None, None)
