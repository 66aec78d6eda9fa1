"""Each integer feature against a floating-point definition, within docs/features.md's errors."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.transform import Rotation

from collarkit.features.measure import measure
from collarkit.recordings.resample import STEPS, resample
from collarkit_codegen.spec.catalogue import FEATURES, SETS
from collarkit_codegen.spec.operations import AXES
from support.models import hard_signals, sampling
from support.recordings import save, shaking

SATURATION_G = 32.767

# statistic: (absolute error in the feature's own steps, relative error)
ERRORS = {
    "mean": (2, 0),
    "min": (0, 0),
    "max": (0, 0),
    "std": (1, 0.002),
    "skewness": (30, 0),
    "kurtosis": (3, 0.005),
    "correlation": (3, 0),
    "tilt": (25, 0),
    "gyro_tilt": (3, 0.005),
    "complementary_tilt": (40, 0),
}


def channel(window, name):
    accel = window[:, :3] - (window[:, :3].mean(axis=0) if name.startswith("body_") else 0)
    if name in AXES:
        return window[:, AXES.index(name)]
    made = np.abs(accel).sum(axis=1) if name.endswith("area") else np.linalg.norm(accel, axis=1)
    return np.minimum(made, SATURATION_G)


def tilt(gravity, axis):
    return np.degrees(np.arcsin(gravity[axis] / np.linalg.norm(gravity)))


def tilt_rate(window, axis):
    """A numerical derivative: rotates gravity by the gyroscope's reading for a very short time."""
    gravity, gyro = window[:, :3].mean(axis=0), window[:, 3:].mean(axis=0)
    turned = Rotation.from_rotvec(-gyro * 1e-7, degrees=True).apply(gravity)
    return (tilt(turned, axis) - tilt(gravity, axis)) / 1e-7


def definition(feature, windows, rate_hz, step):
    columns = [np.array([channel(window, name) for window in windows]) for name in feature.channels]
    x = columns[0]
    varies = np.all([np.ptp(column, axis=1) > 0 for column in columns], axis=0)
    if feature.statistic in ("mean", "min", "max", "std"):
        return getattr(np, feature.statistic)(x, axis=1)
    if feature.statistic in ("skewness", "kurtosis", "correlation"):
        function = {
            "skewness": stats.skew,
            "kurtosis": stats.kurtosis,
            "correlation": lambda a, b: np.corrcoef(a, b)[0, 1],
        }[feature.statistic]
        return [function(*row) if ok else 0 for ok, *row in zip(varies, *columns, strict=True)]
    axis = AXES.index(feature.channels[0])
    tilts = [tilt(window[:, :3].mean(axis=0), axis) for window in windows]
    rates = np.array([tilt_rate(window, axis) for window in windows])
    if feature.statistic == "gyro_tilt":
        return np.clip(rates * x.shape[1] / rate_hz, -3276.7, 3276.7)
    if feature.statistic == "complementary_tilt":
        for i in range(1, len(tilts)):
            carried = np.clip(tilts[i - 1] + rates[i] * step / rate_hz, -90, 90)
            tilts[i] = 0.75 * carried + 0.25 * tilts[i]
    return tilts


def assert_near(feature, samples, settings):
    limits = np.array([16] * 3 + [2000] * 3)
    physical = np.clip(samples / STEPS, -limits, limits)
    size, step = settings.window_samples, settings.step_samples
    windows = [physical[i : i + size] for i in range(0, len(samples) - size + 1, step)]
    expected = np.array(definition(feature, windows, settings.rate_hz, step)) * feature.unit.steps
    absolute, relative = ERRORS[feature.statistic]
    error = np.abs(measure(samples, settings, [feature])[:, 0] - expected)
    assert np.all(error <= absolute + relative * np.abs(expected) + 1e-6), error.max()


@pytest.mark.parametrize("name", [*(feature.name for feature in SETS["axes"]), "strength"])
def test_a_feature_is_within_its_stated_error(name, cat_recordings):
    feature = FEATURES[name]
    (run,) = resample(cat_recordings[0], sampling())
    assert_near(feature, run.samples[:3900], sampling(step=39 if "tilt" not in name else 13))
    if "tilt" not in name:  # an angle means little where gravity is near zero
        for size in (4, 26, 256):
            for samples in hard_signals(size, size + 1).values():
                assert_near(feature, samples, sampling(size, 1))


def test_rhythm_counts_the_peaks_above_the_mean(cat_recordings):
    (run,) = resample(cat_recordings[0], sampling())
    got = measure(run.samples, sampling(50, 50, 25), [FEATURES["rhythm"]])[:, 0] / 100
    lengths = np.linalg.norm(run.samples[: 50 * len(got), :3] / 1000, axis=1).reshape(-1, 50)
    expected = [
        sum(x[i] > x.mean() + 0.08 and x[i - 1] < x[i] >= x[i + 1] for i in range(1, 49)) / 2
        for x in lengths
    ]
    assert max(expected) >= 2
    # A peak within a thousandth of a g of the threshold can fall on either side.
    assert np.abs(got - expected).max() <= 0.5
    assert np.mean(got == expected) > 0.95


@pytest.mark.parametrize("upside_down", [0, 180])
def test_gyro_tilt_follows_gravity_whichever_way_up(upside_down):
    angles = np.outer(upside_down + 10 * np.arange(52) / 26, [0, 1, 0])
    gravity = Rotation.from_rotvec(angles, degrees=True).inv().apply([0, 0, 1000])
    samples = np.hstack([gravity, np.tile([0, 100, 0], (52, 1))]).round().astype(np.int16)
    turned = measure(samples, sampling(), [FEATURES["gyro_tilt_x"]])[0, 0] / 10
    assert turned == pytest.approx(tilt(gravity[-1], 0) - tilt(gravity[0], 0), abs=0.5)


@pytest.mark.parametrize(("gyro", "columns"), [(True, 52), (False, 27)])
def test_the_command_writes_physical_units(collarkit, tmp_path, gyro, columns):
    frame = shaking([("", 10, 0.5)], gyro=gyro)
    recording = save(frame.assign(gx=-12.3) if gyro else frame, tmp_path / "r.csv")
    collarkit("features", recording, "--set", "axes", "--window", 1, "-o", "axes.csv")
    collarkit("features", recording, "--set", "classroom", "-o", "classroom.csv")
    axes, classroom = pd.read_csv("axes.csv"), pd.read_csv("classroom.csv")
    assert axes.shape[1] == 2 + columns
    assert axes.loc[0, ["start_ms", "end_ms"]].tolist() == [0, 1000]
    first = axes.loc[0, ["az_mean", "az_std", "az_kurtosis", "tilt_x"]].tolist()
    assert first == pytest.approx([1, 0.354, -1.5, 0], abs=0.06)
    assert not gyro or set(axes["gx_mean"]) == {-12.3}
    assert classroom.iloc[0].tolist() == pytest.approx([0, 2000, 0.354, 2], abs=0.005)
