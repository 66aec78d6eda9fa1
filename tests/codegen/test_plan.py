"""Any feature that the operations allow gets the same value in numpy, C and MicroPython."""

import numpy as np
import pytest

from collarkit.features import measure as measuring
from collarkit.verification.compare import difference, expected_rows
from collarkit_codegen.spec.catalogue import FEATURES, GATE, SETS, Feature, with_sources
from collarkit_codegen.spec.operations import ACCEL, CHANNEL_OPERATIONS, STATISTICS, Input
from collarkit_codegen.spec.plan import make_plan
from support.models import hard_signals, sampling, tree_model
from support.runtimes import RUNTIMES

# The arguments that the catalogue uses with each statistic, which are therefore valid for it.
ARGUMENTS = {
    name: sorted({f.arguments for f in FEATURES.values() if f.statistic == name})
    for name in STATISTICS
}

CORRELATION = Feature("frame_correlation", "correlation", ("vertical", "horizontal"))
LEVEL_OF_AVERAGE = Feature("slow_level", "level", sources=(FEATURES["jerk_mean_level_over_4"],))
PERCENTILE_OF_AXIS = Feature("ax_p75", "percentile", ("ax",), (75,))


def random_features(seed):
    """Two features for every statistic, each on random channels or random earlier features."""
    rng, features = np.random.default_rng(seed), [FEATURES["az_std"]]

    def pick(choices, count=1):
        return tuple(choices[index] for index in rng.integers(len(choices), size=count))

    # Use only a few channels, so that statistics share a block and compete for its buffers.
    channels = pick(list(CHANNEL_OPERATIONS), 5)
    for number, name in enumerate(rng.permutation(2 * list(STATISTICS)).tolist()):
        inputs, count = STATISTICS[name].inputs, STATISTICS[name].operands
        if Input.SOURCES in inputs:
            operands = {"sources": pick(features, count)}
        elif {Input.CHANNELS, Input.SPECTRUM} & set(inputs):
            shorter = CHANNEL_OPERATIONS[pick(channels)[0]].is_shorter
            alike = [one for one in channels if CHANNEL_OPERATIONS[one].is_shorter == shorter]
            operands = {"channels": pick(alike, count)}
        else:
            operands = {"channels": pick(ACCEL, count)}
        (arguments,) = pick(ARGUMENTS[name])
        features.append(Feature(f"{name}_{number}", name, arguments=arguments, **operands))
    return features


@pytest.fixture
def assert_same(monkeypatch, tmp_path):
    def check(runtime, features, seed=0, **settings):
        for feature in features:
            monkeypatch.setitem(FEATURES, feature.name, feature)
        model = tree_model(features=[f.name for f in features], window=14, step=5, **settings)
        runs = list(hard_signals(seed, 14 + 4 * 5).values())
        expected = np.concatenate([expected_rows(model, run) for run in runs])
        words = np.array(RUNTIMES[runtime](model, runs, expected.size, tmp_path))
        assert difference(model, expected, words) is None

    return check


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_compositions_that_no_set_has(assert_same, runtime):
    assert_same(runtime, [CORRELATION, LEVEL_OF_AVERAGE, PERCENTILE_OF_AXIS])


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_two_channels_of_a_block_take_turns_with_the_work_buffer(assert_same, runtime):
    features = [
        Feature(f"{channel}_{statistic}", statistic, (channel,))
        for statistic in ("dominant_frequency", "peakiness", "iqr", "spectral_entropy")
        for channel in CORRELATION.channels
    ]
    assert_same(runtime, [*features, CORRELATION])


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize("seed", range(4))
def test_random_compositions(assert_same, runtime, seed):
    features, settings = random_features(seed), {}
    if seed % 2:
        kept = (f for f in features if not any(s.needs_every_window for s in with_sources([f])))
        features, settings = [FEATURES[GATE], *kept], {"gate_mg": 500}
    assert_same(runtime, features, seed, **settings)


def test_those_compositions_have_their_defined_values():
    samples = hard_signals(0, 200)["skewed 300"] + np.int16([0, 0, 3000, 0, 0, 0])
    features = [CORRELATION, LEVEL_OF_AVERAGE, *LEVEL_OF_AVERAGE.sources, PERCENTILE_OF_AXIS]
    correlation, level, average, p75 = measuring.measure(samples, sampling(50, 50), features).T
    windows = samples[:, :3].reshape(4, 50, 3).astype(float)
    for window, found in zip(windows, correlation, strict=True):
        up = window.mean(axis=0) / np.linalg.norm(window.mean(axis=0))
        across = np.linalg.norm(window - np.outer(window @ up, up), axis=1)
        assert found == pytest.approx(1000 * np.corrcoef(window @ up, across)[0, 1], abs=10)
    assert level == pytest.approx(1024 * np.log2(average + 2), abs=10)
    assert p75 == pytest.approx(np.percentile(windows[:, :, 0], 75, axis=1), abs=0.5)


def test_numpy_gives_the_same_features_at_any_batch_size(monkeypatch):
    given = (hard_signals(0, 300)["noise 300"], sampling(14, 5), random_features(0))
    whole = measuring.measure(*given)
    monkeypatch.setattr(measuring, "_BATCH_SAMPLES", 3 * 14)
    assert np.array_equal(measuring.measure(*given), whole)


def test_the_sets_need_one_buffer_and_one_stage_of_averages():
    plan = make_plan(with_sources(feature for one in SETS.values() for feature in one))
    assert plan.buffer_count == 1
    assert [stage[0].statistic for stage in plan.stages].count("average") == 1


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        (("correlation", ("jerk", "vertical")), "differ in length"),
        (("correlation", ("ax",)), "wrong channels"),
        (("level", ("ax",)), "wrong channels"),
        (("tilt", ("gx",)), "axis of acceleration"),
        (("percentile", ("ax",)), "wrong arguments"),
    ],
)
def test_a_feature_that_cannot_be_computed_is_refused(parts, cause):
    with pytest.raises(ValueError, match=cause):
        Feature("new", *parts)
