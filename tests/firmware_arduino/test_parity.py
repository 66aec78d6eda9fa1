"""The C gives the host's numbers, to the bit, on all three compilers and with no warning."""

import numpy as np
import pytest

from collarkit.emulation.replay import feature_words, sample_words
from collarkit.recordings.resample import resample
from collarkit.training.train import Options, train
from collarkit.verification.compare import answers, difference, expected_rows
from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.spec.catalogue import FEATURES, feature_set
from collarkit_codegen.spec.choices import COMPILERS, KINDS
from collarkit_codegen.spec.model import Centroids
from collarkit_codegen.spec.operations import Input
from collarkit_codegen.spec.plan import make_plan
from support.models import centroid_model, hard_signals, tree_model, voting
from support.native import PROCESSORS, build_for


def assert_same(processor, model, words, expected):
    outcome = processor.run(words, expected.size)
    assert outcome.failure is None
    assert difference(model, expected, outcome.words) is None


def assert_same_on_samples(processor, model, runs):
    expected = np.concatenate([expected_rows(model, run) for run in runs])
    assert_same(processor, model, sample_words(runs), expected)


def threshold_rows(model, seed):
    """Features on, just under and just over the thresholds, and at the ends of their range."""
    rng = np.random.default_rng(seed)
    values = [[-32767, 0, 32767] for _ in model.features]
    if isinstance(model.body, Centroids):
        for own, offset in zip(values, model.body.offsets, strict=True):
            own += [offset - 1, offset, offset + 1]
    else:
        for feature, threshold, *_ in (s for tree in model.body.trees for s in tree.splits):
            values[feature] += [threshold - 1, threshold, threshold + 1]
    rows = np.column_stack([rng.choice(own, 1000) for own in values])
    return np.clip(rows, -32768, 32767).astype(np.int16)


@pytest.mark.parametrize("processor", PROCESSORS)
@pytest.mark.parametrize(
    "settings",
    [
        {"window": 4, "step": 1, "rate_hz": 104},
        {"window": 27, "step": 27, "rate_hz": 13, "accel_range_g": 2, "gyro_range_dps": 250},
        {"window": 104, "rate_hz": 52},
        {"window": 256, "step": 255, "rate_hz": 13},
    ],
    ids=lambda settings: f"window{settings['window']}",
)
@pytest.mark.parametrize(
    "sets", [("axes", "classroom", "bark-context"), ("context", "posture")], ids="+".join
)
def test_every_feature_on_hard_signals(processor, sets, settings, tmp_path):
    features = [feature.name for feature in feature_set(*sets, gyro=True)]
    if processor == "avr":
        features, settings = within_2_kb(features, settings)
    model = tree_model(features=features, smoothing=2, **settings)
    length = model.sampling.window_samples + 3 * model.sampling.step_samples
    runs = [
        run for seed in (1, 2) for run in hard_signals(seed, length, model.sampling.axes).values()
    ]
    assert_same_on_samples(build_for(processor, model, tmp_path), model, runs)


def within_2_kb(names, settings):
    """An ATmega has no room for six axes of a long window, nor for its spectrum."""
    if settings["window"] > 64:
        names = [n for n in names if Input.WORK not in make_plan([FEATURES[n]]).needs]
        names = [n for n in names if not FEATURES[n].needs_gyro]
        settings = {**settings, "axes": 3, "window": min(settings["window"], 160), "step": 40}
    return names, settings


@pytest.mark.parametrize("processor", PROCESSORS)
@pytest.mark.parametrize("step", [1, 4])
def test_events_beside_a_model_with_long_memory(processor, step, cat_recordings, tmp_path):
    fast = {"rate_hz": 52, "window": 26, "step": 2 * step + 1, "thresholds": (0, 300)}
    bark = ["jolt", "jerk_3d_p95", "jerk_3d_mean_level_over_4", "gyro_magnitude_max", "tilt_x"]
    beside = [
        tree_model(1, classes=["no", "bark"], features=bark, events=["bark"], gate_mg=60, **fast),
        tree_model(5, classes=["no", "jump"], features=["jolt"], events=["jump"], axes=3, **fast),
    ]
    slow = ["tilt_from_last_255", "jerk_mean_to_vertical_std_over_32", "jerk_std"]
    settings = {"rate_hz": 13, "window": 8, "step": step, "axes": 3, "accel_range_g": 2}
    model = tree_model(
        2, features=slow, smoothing=1, events=["c1"], beside=beside, thresholds=(0, 300), **settings
    )
    (run,) = resample(cat_recordings[2], model.sensor)
    runs = [run.samples[:6001], run.samples[6001:6040], *hard_signals(1, 70).values()]
    counts = expected_rows(model, runs[0])[-1, [-7, -6, -4]]
    assert counts.min() >= 1
    assert_same_on_samples(build_for(processor, model, tmp_path, "packed"), model, runs)


@pytest.fixture(scope="module", params=KINDS)
def of_each_kind(request, cat_recordings):
    options = Options(UNO, "emlearn", request.param, ("context",), smoothing=1)
    return train(cat_recordings[:2], None, options)[0]


@pytest.mark.parametrize("processor", PROCESSORS)
@pytest.mark.parametrize("compiler", COMPILERS)
def test_every_kind_of_trained_model(of_each_kind, compiler, processor, cat_recordings, tmp_path):
    trained = of_each_kind
    board = build_for(processor, trained, tmp_path, compiler)
    (run,) = resample(cat_recordings[2], trained.sampling)
    hard = hard_signals(3, trained.sampling.window_samples, trained.sampling.axes)
    assert_same_on_samples(board, trained, [run.samples[:2600], *hard.values()])
    rows = threshold_rows(trained, 4)
    assert_same(board, trained, feature_words(rows), answers(trained, rows))


@pytest.mark.parametrize("processor", PROCESSORS)
@pytest.mark.parametrize(
    ("model", "compiler"),
    [
        (tree_model(1, 20, 7, 32, thresholds=(32760, 32767)), "emlearn"),
        (tree_model(2, 20, 7, 2, thresholds=(-32768, -32760), method="share"), "emlearn"),
        (tree_model(3, 20, 7, 32, thresholds=(-32768, -32760)), "micromlgen"),
        (tree_model(4, 1, 700, 32, method="share"), "emlearn"),
        (tree_model(5, 1, 300, 32, thresholds=(32760, 32767)), "micromlgen"),
        (tree_model(6, 300, 1, 2, features=["ax_min"]), "emlearn"),
        (centroid_model(7, 32), "emlearn"),
        (tree_model(8, 2, 900, 32, thresholds=(-32768, 32767)), "packed"),
        (voting(tree_model(9, 9, 90, 8, method="share")), "packed"),
        (voting(tree_model(10, 9, 20, 32, method="share")), "packed"),
    ],
)
def test_models_at_the_limits(model, compiler, processor, tmp_path):
    rows = threshold_rows(model, 5)
    expected = answers(model, rows)
    assert len(np.unique(expected[:, -2:], axis=0)) > 1
    assert_same(
        build_for(processor, model, tmp_path, compiler), model, feature_words(rows), expected
    )
