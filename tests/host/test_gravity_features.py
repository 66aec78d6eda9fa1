"""The sets `gravity` and `context` against floating point, within docs/features.md's errors."""

import numpy as np
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation

from collarkit.features.measure import measure
from collarkit.recordings.resample import STEPS, resample
from collarkit_codegen.spec.catalogue import FEATURES, SETS, with_sources
from support.models import sampling

SAMPLING = sampling(step=26)
GRAVITY = [feature for feature in SETS["context"] if feature.channels]


@pytest.fixture(scope="module")
def samples(cat_recordings):
    return resample(cat_recordings[0], SAMPLING)[0].samples


def physical(samples, features):
    return measure(samples, SAMPLING, features) / [feature.unit.steps for feature in features]


def channels(window):
    accel, gyro = window[:, :3], window[:, 3:]
    size = np.linalg.norm(accel.mean(axis=0))
    up = accel.mean(axis=0) / size
    return {
        "vertical": accel @ up / size - 1,
        "horizontal": np.linalg.norm(np.cross(accel, up), axis=1) / size,
        "jerk": np.linalg.norm(np.diff(accel, axis=0), axis=1) * SAMPLING.rate_hz / size,
        "spin": gyro @ up,
        "sway": np.linalg.norm(np.cross(gyro, up), axis=1),
    }


def autocorrelation(x, lag):
    x = x - x.mean()
    return x[lag:] @ x[:-lag] / (x @ x)


SHAPES = {
    "skewness": (stats.skew, 0.06),
    "kurtosis": (stats.kurtosis, 0.3),
    "autocorrelation": (autocorrelation, 0.02),
}


def test_gravity_features_are_within_their_stated_errors(samples):
    got = physical(samples, GRAVITY)
    windows = [channels(samples[26 * i : 26 * i + 52] / STEPS) for i in range(len(got))]
    for feature, values in zip(GRAVITY, got.T, strict=True):
        x = np.array([window[feature.channels[0]] for window in windows])
        step = 1 / FEATURES[f"{feature.channels[0]}_max"].unit.steps
        if feature.statistic in SHAPES:
            function, error = SHAPES[feature.statistic]
            clear = x.std(axis=1) > 30 * step  # below that, rounding changes the shape
            assert clear.sum() > 20
            expected = [function(row, *feature.arguments) for row in x[clear]]
            assert values[clear] == pytest.approx(expected, abs=error), feature.name
        else:
            expected = getattr(np, feature.statistic)(x, axis=1)
            assert np.all(abs(values - expected) <= 3 * step + 0.003 * abs(expected)), feature.name


def test_neither_a_turn_nor_a_wrong_gain_changes_them(samples):
    sizes = [feature for feature in GRAVITY if feature.statistic in ("mean", "std")]
    turn = Rotation.from_rotvec([1, 2, -0.5])
    turned = turn.apply(samples.reshape(-1, 3).astype(float)).reshape(-1, 6) * ([1.3] * 3 + [1] * 3)
    before, after = (
        measure(np.rint(x).astype(np.int16), SAMPLING, sizes) for x in (samples, turned)
    )
    assert after == pytest.approx(before, abs=2, rel=0.005)


def running_average(values, windows):
    averages = [values[0]]
    for count, value in enumerate(values[1:], start=2):
        averages.append(averages[-1] + (value - averages[-1]) / min(count, windows))
    return averages


def test_features_made_from_others_follow_their_sources(samples):
    features = with_sources(SETS["context"])
    steps = dict(zip(features, measure(samples, SAMPLING, features).T.astype(float), strict=True))
    for feature in (feature for feature in features if feature.sources):
        given = [steps[source] for source in feature.sources]
        if feature.statistic == "level":
            expected, error = 1024 * np.log2(abs(given[0]) + 2), 10
        elif feature.statistic == "difference":
            expected, error = given[0] - given[1], 0
        elif feature.statistic == "average":
            expected, error = (
                running_average(given[0], *feature.arguments),
                feature.arguments[0] / 2,
            )
        else:
            expected, error = np.linalg.norm(np.subtract(given[:3], given[3:]), axis=0), 0.5
        assert steps[feature] == pytest.approx(expected, abs=error), feature.name


def test_posture_is_the_direction_of_gravity():
    samples = np.tile(np.array([0, -780, 1040], np.int16), (52, 1))
    got = measure(samples, sampling(axes=3), SETS["posture"])[0] / 16384
    assert got == pytest.approx([0, -0.6, 0.8], abs=0.001)
