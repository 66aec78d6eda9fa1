import numpy as np
import pytest

from collarkit.loading.read import read_recording
from collarkit.recordings import resample
from collarkit.recordings.clock import repair_clock, spread_whole_seconds
from support.models import sampling
from support.recordings import save, shaking


def true_times(rate_hz, seconds=60):
    return np.arange(round(rate_hz * seconds)) * 1000 / rate_hz


def in_batches(t_ms, batch_ms, jitter_ms=0, seed=0):
    """Each sample takes the time at which its batch arrives."""
    batch = (t_ms // batch_ms).astype(int)
    delays = np.random.default_rng(seed).exponential(jitter_ms + 1e-9, batch.max() + 1)
    return np.maximum.accumulate(np.rint((batch + 1) * batch_ms + delays[batch]))


def worst_error_ms(clock, t_ms):
    error = clock.t_ms - t_ms
    return np.abs(error - np.median(error)).max()


@pytest.mark.parametrize("rate_hz", [10, 16.5, 26, 104, 800])
def test_an_even_clock_is_kept(rate_hz):
    clock = repair_clock(np.rint(true_times(rate_hz)) + 1.7e12)
    assert clock.rate_hz == pytest.approx(rate_hz, rel=1e-3)
    assert worst_error_ms(clock, true_times(rate_hz)) < 1
    assert len(clock.runs) == 1


@pytest.mark.parametrize(
    ("rate_hz", "batch_ms", "jitter_ms"),
    [(104, 45, 0), (104, 45, 20), (100, 200, 30), (104, 500, 20), (40, 1000, 0), (26, 100, 30)],
)
def test_batches_become_an_even_clock(rate_hz, batch_ms, jitter_ms):
    t_ms = true_times(rate_hz)
    clock = repair_clock(in_batches(t_ms, batch_ms, jitter_ms))
    assert clock.rate_hz == pytest.approx(rate_hz, rel=0.005)
    assert len(clock.runs) == 1
    assert np.diff(clock.t_ms) == pytest.approx(1000 / rate_hz, rel=0.03)
    assert worst_error_ms(clock, t_ms) < 40


def test_a_delay_that_is_caught_up_is_not_a_gap():
    t_ms = true_times(104)
    clock = repair_clock(np.where((t_ms > 20_000) & (t_ms < 21_500), 21_500, t_ms))
    assert len(clock.runs) == 1
    assert worst_error_ms(clock, t_ms) < 1


@pytest.mark.parametrize("batch_ms", [1, 60])
@pytest.mark.parametrize("lost_ms", [400, 1000, 30_000])
def test_a_real_dropout_is_a_gap_at_the_right_sample(batch_ms, lost_ms):
    t_ms = true_times(100, 90)
    t_ms = t_ms[(t_ms < 24_000) | (t_ms >= 24_000 + lost_ms)]
    clock = repair_clock(in_batches(t_ms, batch_ms, batch_ms / 6))
    assert [run.start for run in clock.runs] == [0, 2400]
    assert clock.rate_hz == pytest.approx(100, rel=0.005)
    assert worst_error_ms(clock, t_ms) < 40


def test_short_clips_keep_their_rate():
    t_ms = true_times(20, 120)
    t_ms = t_ms[t_ms % 2000 < 1000]
    clock = repair_clock(t_ms)
    assert (len(clock.runs), clock.rate_hz) == (60, pytest.approx(20))
    assert worst_error_ms(clock, t_ms) < 1


def test_bouts_stamped_in_whole_seconds_get_their_fractions_back():
    t_ms = true_times(40, 120)
    t_ms = t_ms[(t_ms % 10_000 >= 700) & (t_ms % 10_000 < 6300)]
    stamps_ms = t_ms // 1000 * 1000
    spread_whole_seconds(stamps_ms)
    clock = repair_clock(stamps_ms)
    assert (len(clock.runs), clock.rate_hz) == (12, pytest.approx(40))
    assert clock.t_ms + clock.first_ms == pytest.approx(t_ms)


def test_a_drifting_clock_is_followed():
    t_ms = np.cumsum(np.linspace(59, 63, 20_000))
    clock = repair_clock(np.rint(t_ms))
    assert len(clock.runs) == 1
    assert worst_error_ms(clock, t_ms) < 120


@pytest.mark.parametrize("rate_hz", [10, 26, 100])
def test_resampling_in_blocks_leaves_no_seam(rate_hz, tmp_path, monkeypatch):
    frame = shaking([("", 120, 0.5)], rate_hz).drop(index=[500, 900])
    recording, wanted = read_recording(save(frame, tmp_path / "r.csv")), sampling(axes=3)
    (whole,) = resample.resample(recording, wanted)
    monkeypatch.setattr(resample, "BLOCK_SAMPLES", 333)
    (blocks,) = resample.resample(recording, wanted)
    assert len(whole.t_ms) > 3000
    assert np.array_equal(whole.samples, blocks.samples)
    assert np.array_equal(whole.t_ms, blocks.t_ms)
