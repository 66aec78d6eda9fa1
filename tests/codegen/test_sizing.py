"""Checks the estimates of flash, RAM and cycles against real builds."""

import numpy as np
import pytest

from collarkit.emulation.replay import sample_words
from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.boards import NANO_33_IOT, UNO
from collarkit_codegen.spec.catalogue import FEATURES, SETS
from collarkit_codegen.spec.model import Impulses
from collarkit_codegen.toolchain import static_size
from support.models import centroid_model, hard_signals, like_lightgbm, tree_model, voting
from support.native import build_for

ANY = (-32768, 32767)
ONE_OF_EACH = list({(f.statistic, f.channels[:1]): n for n, f in FEATURES.items()}.values())
BARK = tree_model(features=["jolt", "jerk_3d_max"], events=["c1"], gate_mg=0, window=26, rate_hz=52)


def of_set(name, **settings):
    return tree_model(trees=20, features=[feature.name for feature in SETS[name]], **settings)


def counting(events):
    timed = {f"c{n}": Impulses(size_mg=50, spacing_samples=5) for n in range(events)}
    return tree_model(classes=6, features=["jerk_3d_max"], events=list(timed), impulses=timed)


MODELS = {
    "boosted": tree_model(trees=75, splits=7, thresholds=ANY),
    "forest": tree_model(trees=10, splits=60, thresholds=ANY),
    "stumps": tree_model(trees=200, splits=1, classes=32),
    "centroids": centroid_model(classes=32, window=100),
    "context packed": of_set("context", smoothing=1),
    "votes packed": voting(tree_model(trees=4, splits=400, classes=8, thresholds=ANY)),
    "bytes packed": like_lightgbm(tree_model(trees=30, splits=60, thresholds=ANY)),
    "bark": of_set("bark", window=32),
    "beside": tree_model(features=["strength"], events=["c0"], beside=[BARK], window=26),
    "one timed event": counting(1),
    "six timed events": counting(6),
    **{
        f"few features {seed}": tree_model(
            trees=1,
            features=np.random.default_rng(seed).permutation(ONE_OF_EACH)[:5].tolist(),
            window=32,
        )
        for seed in range(3)
    },
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(("board", "processor"), [(UNO, "avr"), (NANO_33_IOT, "m0")])
def test_the_estimate_is_an_upper_bound_and_near(name, board, processor, tmp_path):
    model, compiler = MODELS[name], "packed" if "packed" in name else "emlearn"
    built = build_for(processor, model, tmp_path, compiler)
    size = static_size(built.program)
    samples = hard_signals(0, 300)["noise 300"]
    stack_bytes = built.run(sample_words([samples]), 10_000).stack_bytes
    assert stack_bytes > 20
    assert 0 <= sizing.ram_bytes(model, board) - (size.ram_bytes + stack_bytes) <= 300
    estimate = sizing.flash_bytes(model, board, compiler)
    assert size.flash_bytes <= estimate <= 1.2 * size.flash_bytes + 2800
    if name in ("boosted", "context packed", "bark"):
        cycles = [built.count_cycles(sample_words([samples[:n]]), 10_000) for n in (52, 156)]
        guess = sizing.cycles_per_second(board, model.sampling, model.inputs, len(model.body.trees))
        assert 0.6 < guess / ((cycles[1] - cycles[0]) / 4) < 1.6


def test_trees_are_packed_only_when_their_code_would_not_fit():
    large = tree_model(trees=100, splits=7)
    assert sizing.choose_compiler(large, NANO_33_IOT, "auto") == "emlearn"
    assert sizing.choose_compiler(large, UNO, "auto") == "packed"
    sizing.check_fits(large, UNO)
    with pytest.raises(CollarError, match="--compiler packed"):
        sizing.check_fits(large, UNO, "micromlgen")
