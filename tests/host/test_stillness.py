"""A collar on a shelf is off, in `predict`, on each board and in the diary."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from collarkit.diary.store import Diary
from collarkit.features.stillness import still_windows
from collarkit.verification.compare import difference, expected_rows
from collarkit_codegen.spec.model import Rule, Stillness
from collarkit_codegen.spec.model_file import load_model, save_model
from support import collar
from support.collar import MOTION_HZ, SIMPLE, bouts, by_usb, fetch, query
from support.micropython import RealCollar
from support.models import sampling, tree_model
from support.runtimes import RUNTIMES

# It takes a desk for rest, as a model does that was never shown one.
NO_DESK = SIMPLE.model_copy(
    update={
        "rules": [Rule(when="desk", becomes="resting", after_windows=0)],
        "stillness": Stillness(minutes=5),
    }
)


def noisy(rng, count, noise_mg, level=(0, 600, -800)):
    return np.rint(rng.normal(level, noise_mg, (count, 3))).astype(np.int16)


def test_stillness_is_the_standard_deviation_of_each_axis():
    rng = np.random.default_rng(0)
    samples = np.concatenate([noisy(rng, 400, noise_mg) for noise_mg in (2, 11, 12, 13, 30)])
    windows = samples.reshape(-1, 40, 3)
    found = still_windows(samples, sampling(40, 40, axes=3), 13)
    assert found.tolist() == (windows.std(axis=1) <= 13).all(axis=1).tolist()
    assert 15 < found.sum() < 40


@pytest.mark.parametrize("runtime", RUNTIMES)
def test_every_runtime_agrees(runtime, tmp_path):
    rng, rules = np.random.default_rng(1), [Rule(when="c0", becomes="off", after_windows=0)]
    model = tree_model(
        classes=31,
        features=["az_std"],
        stillness=Stillness(minutes=1, limit_mg=20),
        rules=rules,
        **{"window": 256, "step": 200, "rate_hz": 13, "axes": 3, "accel_range_g": 2},
    )
    runs = [noisy(rng, 3000, noise_mg) for noise_mg in (0, 18, 19, 40)]
    runs.append(noisy(rng, 3000, 500, (9000, -9000, 9000)))  # still, once it is clamped
    runs.append(noisy(rng, 3000, 0))
    runs[-1][::200] += 160  # the largest sums that are allowed
    runs[-1][1800] += 1
    expected = np.concatenate([expected_rows(model, run) for run in runs])
    assert 20 < (expected[:, -2] == 32).sum() < 60
    words = np.array(RUNTIMES[runtime](model, runs, expected.size, tmp_path))
    assert difference(model, expected, words) is None


def test_a_new_model_reports_a_shelf_as_off_after_an_hour(collarkit, cats, trained):
    model, said = trained(cats[0], "--no-gyro")
    assert "stillness is reported as off after 60 min" in said
    rng = np.random.default_rng(0)
    values = noisy(rng, 26 * 60 * 125, 6) / 1000
    values[26 * 60 * 59 :][:26] += rng.normal(0, 0.05, (26, 3))  # a sleeping animal stirs
    table = pd.DataFrame(values, columns=["ax", "ay", "az"])
    table.insert(0, "t_ms", np.arange(len(values)) * 1000 / 26)
    table.to_csv("shelf.csv", index=False)
    collarkit("predict", "m.json", "shelf.csv", "-o", "p.csv")
    windows = pd.read_csv("p.csv")
    off = windows[windows["label"] == "off"]
    assert off["end_ms"].min() / 60_000 == pytest.approx(59 + 60, abs=0.1)
    assert (off.index[-1], len(off)) == (len(windows) - 1, len(windows) - off.index[0])
    assert set(off["confidence"]) == {1}
    assert model.labels[-1] == "off"
    assert trained(cats[0], "--off-after", 0)[0].stillness is None


@pytest.mark.parametrize("start", [collar.start, RealCollar])
def test_the_diary_counts_the_whole_stretch_as_off(start, tmp_path):
    board = start(model=NO_DESK, collar=collar.ARCHIE)
    board.play(bouts(("walking", 120), ("desk", 480), ("walking", 200)), MOTION_HZ)
    board.run(725)
    with Diary(tmp_path / "d") as diary:
        fetch(by_usb(board), diary)
        assert diary.models()[NO_DESK.id].activity_id == NO_DESK.activity_id != NO_DESK.id
    minutes = dict(query(diary.path, "SELECT name, sum(amount) / 60 FROM quarters GROUP BY 1"))
    assert minutes["off"] == pytest.approx(7.5, abs=0.6)
    assert minutes["walking"] == pytest.approx(4, abs=0.15)


def test_a_desk_class_does_not_reach_back(tmp_path):
    board = collar.start(model=SIMPLE.model_copy(update={"stillness": Stillness(minutes=5)}))
    board.play(bouts(("walking", 360), ("desk", 200)), MOTION_HZ)
    board.run(485)
    with Diary(tmp_path / "d") as diary:
        fetch(by_usb(board), diary)
    minutes = dict(query(diary.path, "SELECT name, sum(amount) / 60 FROM quarters GROUP BY 1"))
    assert (minutes["walking"], minutes["off"]) == pytest.approx((6, 2), abs=0.1)


def test_combining_keeps_the_activity_id(collarkit):
    save_model(plain := NO_DESK.model_copy(update={"events": []}), Path("m.json"))
    collarkit("rule", "-o", "r.json")
    collarkit("combine", "m.json", "r.json", "-o", "both.json")
    both = load_model(Path("both.json"))
    assert both.activity_id == plain.id != both.id
    assert (both.stillness, both.beside[0].stillness) == (plain.stillness, None)
