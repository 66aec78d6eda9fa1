"""What labels teach about an event's impulses, for `--event` and `--count`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from collarkit.inference.events import Jolts, count_impulses
from collarkit.training.impulses import Evidence, choose_impulses
from collarkit_codegen.spec.model_file import load_model
from support.models import sampling
from support.recordings import save, shaking

RATE_HZ = 50


def learned(knocks_s, spans_s, noise_mg=5):
    """The impulses that these labels teach, and the count of the same 200 s with them."""
    samples = np.random.default_rng(0).normal(0, noise_mg, (200 * RATE_HZ, 3))
    samples[np.rint(np.array(knocks_s) * RATE_HZ).astype(int), 0] += 400
    jolts = Jolts.of([samples.astype(np.int16)], sampling(100, 25, RATE_HZ, axes=3))
    start_ms, spans_ms = jolts.firsts * 1000 // RATE_HZ, 1000.0 * np.array(spans_s)
    flagged = np.any([(start_ms < b) & (start_ms + 2000 > a) for a, b in spans_ms], axis=0)
    impulses = choose_impulses(Evidence(jolts, start_ms, spans_ms), flagged)
    return impulses, len(count_impulses(jolts, flagged, impulses))


def test_lone_events_keep_the_usual_spacing_so_that_a_fit_will_be_counted():
    times_s = range(10, 190, 20)
    impulses, count = learned(times_s, [(t - 0.15, t + 0.15) for t in times_s])
    assert (impulses.spacing_samples, count) == (12, 9)
    assert impulses.size_mg == pytest.approx(240, rel=0.05)


def test_close_labels_shorten_the_spacing():
    times_s = [t + n / 5 for t in range(10, 190, 20) for n in range(3)]
    assert learned(times_s, [(t - 0.05, t + 0.05) for t in times_s])[1] == 27


def test_an_event_of_two_knocks_counts_once():
    starts_s = range(10, 190, 20)
    knocks_s = [t + later for t in starts_s for later in (0, 0.7)]
    impulses, count = learned(knocks_s, [(t - 0.1, t + 0.8) for t in starts_s])
    assert (count, impulses.spacing_samples) == (9, RATE_HZ)


def test_a_label_over_a_whole_fit_does_not_make_it_one_event():
    starts_s = range(10, 190, 30)
    knocks_s = [t + n * 0.6 for t in starts_s for n in range(10)]
    assert learned(knocks_s, [(t - 0.1, t + 6) for t in starts_s])[1] == 60


def test_a_long_event_with_no_impulses_counts_once():
    assert learned([], [(t, t + 12) for t in range(10, 190, 30)], noise_mg=30)[1] == 6


def hopping(seed, jumps, every_s):
    """A resting animal that jumps in fits, each jump a labelled 0.3 s of strong movement."""
    rest = [("rest", 12, 0.02)]
    fit = [("jump", 0.3, 1.0), ("", every_s - 0.3, 0.02)] * jumps
    return shaking((rest + fit) * 6 + rest, rate_hz=52, seed=seed)


def test_count_gives_each_jump_of_a_fit(collarkit):
    for seed in range(3):
        frame = hopping(seed, 8, 0.9)
        in_fit = (frame["label"] == "jump").rolling(40, min_periods=1).max() > 0
        save(frame.assign(label=np.where(in_fit, "jump", "rest")), Path(f"pets/{seed}/day.csv"))
    collarkit("train", "pets", "--count", "jump", "--model", "tree", "-o", "m.json")
    assert load_model(Path("m.json")).timed_events == ["jump"]
    save(hopping(9, 12, 0.9), Path("new.csv"))
    collarkit("predict", "m.json", "new.csv", "--events", "-o", "e.csv")
    assert len(pd.read_csv("e.csv")) == pytest.approx(72, rel=0.1)
