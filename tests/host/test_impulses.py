"""Dividing flagged windows into events, in every runtime."""

import numpy as np
import pytest

from collarkit.inference.events import Jolts, count_impulses
from collarkit.verification.compare import difference, expected_rows
from collarkit_codegen.spec.model import Impulses, Settling
from support.models import hard_signals, sampling, tree_model
from support.runtimes import RUNTIMES


def knocks(seed, length):
    """Quiet samples, with knocks of every size at random times."""
    rng = np.random.default_rng(seed)
    sizes = rng.integers(-600, 600, (length, 3)) * (rng.random((length, 1)) < 0.06)
    return (sizes + rng.integers(-20, 20, (length, 3))).astype(np.int16)


def counting(seed, event, impulses, **settings):
    return tree_model(
        seed,
        classes=["no", event],
        features=["jolt"],
        events=[event],
        impulses={event: impulses} if impulses else {},
        **{"axes": 3, "thresholds": (0, 700), **settings},
    )


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_counts_and_times_are_equal_in_every_runtime(runtime, tmp_path):
    fast = {"rate_hz": 52, "window": 16}
    beside = [
        counting(1, "bark", Impulses(size_mg=300, spacing_samples=5), step=5, **fast),
        counting(2, "old", None, step=16, **fast),
        counting(3, "long", Impulses(size_mg=0, spacing_samples=40), accel_range_g=2, **fast),
    ]
    settling = Settling(smoothing=1, wait_windows=1)
    own = Impulses(size_mg=150, spacing_samples=3)
    model = counting(4, "jump", own, window=8, step=8, beside=beside, settling=settling)
    runs = [knocks(0, 3000), knocks(1, 200), *hard_signals(1, 70, axes=3).values()]
    rows = [expected_rows(model, run) for run in runs]
    assert rows[0][-1, 1:-3].min() >= 5
    expected = np.vstack(rows)
    words = RUNTIMES[runtime](model, runs, expected.size, tmp_path)
    assert difference(model, expected, np.asarray(words)) is None


@pytest.mark.parametrize(("window", "step"), [(8, 8), (8, 7), (8, 4), (9, 4), (8, 1)])
def test_a_model_with_no_impulses_counts_a_window_that_no_flagged_one_overlaps(window, step):
    settings = sampling(window, step, axes=3)
    jolts = Jolts.of([knocks(0, 4000)], settings)
    flagged = np.random.default_rng(0).random(len(jolts.firsts)) < 0.2
    counted = count_impulses(jolts, flagged, Impulses.of_bouts(settings))
    at = np.flatnonzero(flagged)
    is_new = np.diff(at, prepend=-99) > max((window - 1) // step, 1)
    assert counted.windows[counted.begins].tolist() == at[is_new].tolist()


def test_time_runs_through_a_fit_but_not_between_fits_or_across_a_gap():
    samples = np.zeros((1000, 3), np.int16)
    for at in (100, 120, 140, 600, 995):
        samples[at:, 0] += 500
    jolts = Jolts.of([samples, samples[95:]], sampling(50, 10, axes=3))
    counted = count_impulses(jolts, jolts.firsts < 1400, Impulses(size_mg=500, spacing_samples=12))
    assert (len(counted), counted.time_samples.sum()) == (5 + 3, 41 + 1 + 1 + 41)
