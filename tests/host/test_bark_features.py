"""The set `bark` against numpy and scipy, within the errors that docs/features.md states."""

import numpy as np
import pandas as pd
import pytest
from scipy import fft, signal, stats

from collarkit.features.measure import measure
from collarkit.recordings.resample import STEPS, resample
from collarkit_codegen.spec.catalogue import FEATURES, SETS
from support.models import hard_signals, sampling
from support.recordings import save, shaking


def longest_run(above):
    return max(map(len, "".join(".#"[int(x)] for x in above).split(".")))


def autocorrelations(x):
    x = x - x.mean()
    return signal.correlate(x, x)[len(x) - 1 :] / (x @ x)


def definitions(window, rate_hz):
    """For each feature's name, the lowest and highest value that rounding can explain."""
    jerk = np.linalg.norm(np.diff(window[:, :3], axis=0), axis=1) * rate_hz
    size, gyro = (np.linalg.norm(part, axis=1) for part in (window[:, :3], window[:, 3:]))
    jerk, gyro = np.minimum(jerk, 655.34), np.minimum(gyro, 3276.7)
    slack = rate_hz / 2000 + 0.02
    found = {}

    def near(name, value, absolute, relative=0.002):
        found[name] = (
            value - absolute - relative * abs(value),
            value + absolute + relative * abs(value),
        )

    for name, x, error in (("jerk_3d", jerk, slack), ("magnitude", size, 0.002)):
        for statistic in ("max", "mean", "std"):
            near(f"{name}_{statistic}", getattr(np, statistic)(x), error)
        for percent in (75, 95):
            near(f"{name}_p{percent}", np.percentile(x, percent), error)
    for statistic in ("max", "mean", "std"):
        near(f"gyro_magnitude_{statistic}", getattr(np, statistic)(gyro), 0.2)
    near("magnitude_range", np.ptp(size), 0.002)
    near("magnitude_iqr", stats.iqr(size), 0.002)
    near("magnitude_rms", np.sqrt(np.mean(size**2)), 0.002)
    found["jerk_3d_share_above_3"] = [np.mean(jerk > 3 + e) for e in (slack, -slack)]
    found["magnitude_share_still"] = [np.mean(size < 1.1 + e) for e in (-0.001, 0.001)]
    for level in (3, 8):
        runs = [longest_run(jerk > level + e) / rate_hz for e in (slack, -slack)]
        found[f"jerk_3d_run_above_{level}"] = runs
    if jerk.std() > 30 * slack:
        lags = autocorrelations(jerk)[int(np.ceil(rate_hz / 8)) : rate_hz + 1]
        near("jerk_3d_peakiness", lags.max(initial=0), 0.01)
    if size.std() > 0.03:
        near("magnitude_lag_1", autocorrelations(size)[1], 0.01)
        unsure = 2 * np.sum(abs(size - size.mean()) < 0.001) / (len(size) - 1)
        near("magnitude_crossings", np.mean(np.diff(size > size.mean())), unsure, 0)
        padded = 2 ** int(np.ceil(np.log2(len(size))))
        power = abs(fft.rfft(size - size.mean(), padded))[1:] ** 2
        hz = fft.rfftfreq(padded, 1 / rate_hz)[1:]
        for low, high in ((0, 2), (2, 5), (5, 15)):
            share = power[(hz >= low) & (hz < high)].sum() / power.sum()
            near(f"energy_{low}_{high}_hz", share, 0.01)
        near("spectral_entropy", stats.entropy(power) / np.log(len(power)), 0.015)
        strongest = hz[power > 0.95 * power.max()]
        found["dominant_frequency"] = (strongest.min() - 0.005, strongest.max() + 0.005)
    return found


@pytest.mark.parametrize(("rate_hz", "size"), [(104, 208), (52, 104), (13, 26), (104, 256)])
def test_all_28_are_within_their_stated_errors(rate_hz, size, cat_recordings):
    settings = sampling(size, size, rate_hz)
    (run,) = resample(cat_recordings[0], settings)
    hard = hard_signals(1, size)
    kept = [hard[name] for name in hard if rate_hz > 50 or "noise" in name]
    samples = np.concatenate([run.samples[: 60 * size], *kept])
    got = measure(samples, settings, SETS["bark"]) / [f.unit.steps for f in SETS["bark"]]
    limits = np.array([16] * 3 + [2000] * 3)
    checked = set()
    for index, row in enumerate(got):
        window = np.clip(samples[index * size : (index + 1) * size] / STEPS, -limits, limits)
        if np.linalg.norm(np.diff(window[:, :3], axis=0), axis=1).max() > 32.767 and rate_hz < 20:
            continue  # the change between samples saturates here, before the jerk would
        values = dict(zip((feature.name for feature in SETS["bark"]), row, strict=True))
        for name, (low, high) in definitions(window, rate_hz).items():
            assert low - 0.0006 <= values[name] <= high + 0.0006, (name, index)
            checked.add(name)
    assert len(checked) == len(SETS["bark"]) == 28


def test_a_gate_leaves_quiet_windows_at_zero():
    samples = np.tile(np.array([0, 0, 1000], np.int16), (52, 1))
    samples[10, 1], samples[36, 1] = 50, -51
    features = [FEATURES[name] for name in ("jolt", "magnitude_max")]
    got = measure(samples, sampling(26, 26, axes=3), features, gate_mg=50)
    assert got.tolist() == [[50, 0], [51, 1001]]


def test_the_command_names_a_band_that_reaches_above_half_the_rate(collarkit, tmp_path):
    recording = save(shaking([("", 10, 0.5)], rate_hz=26), tmp_path / "r.csv")
    said = collarkit("features", recording, "--set", "bark", "-o", "bark.csv").err
    assert "nothing above 13 Hz, so energy_5_15_hz" in said
    first = pd.read_csv("bark.csv").iloc[0]
    assert first["dominant_frequency"] == pytest.approx(2, abs=0.2)
    assert first["jerk_3d_max"] == pytest.approx(0.5 * 4 * np.pi, rel=0.1)
