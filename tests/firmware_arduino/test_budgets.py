"""Sizes and cycle counts, which are the same on every run, held to what they are now.

They are of the whole replay program, built by Debian 12's compilers. Lower a figure when a change
improves it.
"""

import numpy as np
import pytest

from collarkit.emulation.replay import sample_words
from collarkit_codegen.spec.catalogue import SETS
from collarkit_codegen.toolchain import static_size
from support.models import like_lightgbm, tree_model, voting
from support.native import build_for

SLACK = 1.03


def of_set(name, **settings):
    return tree_model(features=[feature.name for feature in SETS[name]], **settings)


MODELS = {
    "forest": voting(
        tree_model(trees=10, splits=130, classes=5, features=["ax_min"], window=4, step=4)
    ),
    "boosted": tree_model(trees=100, splits=14, classes=5, features=["ax_min"], window=4, step=4),
    "lightgbm": like_lightgbm(
        tree_model(trees=100, splits=14, classes=5, features=["ax_min"], window=4, step=4)
    ),
    "axes": of_set("axes", trees=1, rate_hz=104, window=104),
    "context": of_set("context", trees=120, splits=5, smoothing=1),
    "bark": of_set("bark", trees=200, splits=7, classes=2, rate_hz=104, window=208),
}


@pytest.mark.parametrize(
    ("name", "processor", "flash_bytes", "window_cycles"),
    [
        ("forest", "avr", 6_886, 7_190),
        ("forest", "m0", 6_776, 3_996),
        ("boosted", "avr", 10_476, 21_976),
        ("boosted", "m0", 10_342, 12_013),
        ("lightgbm", "avr", 9_068, 17_875),
        ("lightgbm", "m0", 8_910, 13_193),
        ("axes", "avr", 7_452, 343_228),
        ("axes", "m0", 5_162, 106_202),
        ("context", "avr", 15_096, 380_476),
        ("context", "m0", 10_894, 88_693),
        ("bark", "m0", 15_076, 463_832),
    ],
)
def test_nothing_has_grown(name, processor, flash_bytes, window_cycles, tmp_path):
    model = MODELS[name]
    built = build_for(processor, model, tmp_path, "packed")
    window, step = model.sampling.window_samples, model.sampling.step_samples
    samples = np.random.default_rng(0).integers(-400, 400, (window + 8 * step, 6))
    samples[:, 2] += 1000
    first, every = (built.count_cycles(sample_words([samples[:n]]), 5000) for n in (window, None))
    found = (static_size(built.program).flash_bytes, (every - first) // 8)
    assert 0.8 < found[0] / flash_bytes <= SLACK, found
    assert 0.8 < found[1] / window_cycles <= SLACK, found
