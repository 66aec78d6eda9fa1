"""Resampling, and cutting the result into windows."""

import numpy as np
import pytest

from collarkit.features.windows import cut_windows
from collarkit.loading.read import read_recording
from collarkit.recordings.resample import resample
from collarkit_codegen.spec.catalogue import FEATURES
from support.models import sampling
from support.recordings import save, shaking

THREE_AXES = sampling(axes=3)


@pytest.fixture
def load(tmp_path):
    return lambda frame: read_recording(save(frame, tmp_path / "r.csv"))


def test_samples_at_the_models_rate_are_kept_as_they_are(load):
    frame = shaking([("", 20, 0.5)], gyro=True).round(3)
    frame[["gx", "gy", "gz"]] = (frame[["gx", "gy", "gz"]] * 1000).round(1)
    (run,) = resample(load(frame), sampling())
    expected = frame.iloc[:, 1:7].to_numpy() * [1000, 1000, 1000, 10, 10, 10]
    assert np.array_equal(run.samples, np.rint(expected))


@pytest.mark.parametrize("rate_hz", [10, 20, 27, 100, 416])
def test_slow_movement_keeps_its_size_and_timing(load, rate_hz):
    (run,) = resample(load(shaking([("", 20, 0.5)], rate_hz)), THREE_AXES)
    assert np.diff(run.t_ms) == pytest.approx(1000 / 26)
    expected = 1000 + 500 * np.sin(4 * np.pi * run.t_ms / 1000)
    assert np.abs(run.samples[:, 2] - expected)[13:-13].max() < 25


def test_a_fast_vibration_does_not_pass_for_a_slow_one(load):
    frame = shaking([("", 20, 0)], 100)
    frame["az"] += np.sin(2 * np.pi * 24 * frame["t_ms"] / 1000)
    (run,) = resample(load(frame), THREE_AXES)
    assert run.samples[13:-13, 2].std() < 10


def test_windows_overlap_and_never_bridge_a_gap(load):
    frame = shaking([("", 20, 0.5)])
    recording = load(frame[(frame["t_ms"] < 5000) | (frame["t_ms"] >= 6000)])
    windows = cut_windows(recording, THREE_AXES, [FEATURES["az_std"]])
    assert windows.start_ms.tolist() == [*range(0, 3001, 500), *range(6000, 18001, 500)]
    assert set(windows.end_ms - windows.start_ms) == {2000}
    assert set(windows.group_size) == {52}


def test_state_restarts_at_a_gap(load):
    frame = shaking([("", 10, 0)], gyro=True)
    frame.loc[frame["t_ms"] < 5000, "ax"] += 1
    features = [FEATURES["tilt_x"], FEATURES["complementary_tilt_x"]]
    windows = cut_windows(load(frame[frame["t_ms"] // 1000 != 5]), sampling(), features)
    (after,) = windows.features[windows.start_ms == 6000]
    assert after[0] == after[1] == pytest.approx(0, abs=30)


def test_a_window_takes_its_majority_label(load):
    recording = load(shaking([("a", 2.75, 0), ("b", 3, 0), ("", 2.25, 0)]))
    windows = cut_windows(recording, THREE_AXES, [FEATURES["az_std"]])
    assert windows.majority(recording.labels).tolist() == [0] * 4 + [1] * 6 + [-1] * 3


@pytest.mark.parametrize("rate_hz", [13, 100])
def test_windows_that_lost_many_samples_are_out_of_bounds(load, rate_hz):
    frame = shaking([("", 60, 0.5)], rate_hz)
    lossy = frame["t_ms"].between(20_000, 30_000) & (frame.index % 2 == 0)
    recording = load(frame[~lossy])
    windows = cut_windows(recording, sampling(26, rate_hz=13, axes=3), [FEATURES["az_std"]])
    assert len(recording.clock.runs) == 1
    assert not windows.in_bounds[(windows.start_ms > 21_000) & (windows.end_ms < 29_000)].any()
    assert windows.in_bounds[(windows.end_ms < 19_000) | (windows.start_ms > 31_000)].all()
