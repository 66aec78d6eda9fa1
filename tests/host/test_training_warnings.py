"""The warnings for a model that is no better than chance, and for labels that are out of sync."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import collarkit as api
from collarkit.training.label_shifts import find_shifts
from support.recordings import REST, RUN, WALK, record, save, shaking

SIZES = {"rest": 0, "walk": 0.3, "run": 0.9}
CLASSES = {name: [name] for name in SIZES}


def bouts(seed, count=14):
    rng = np.random.default_rng(seed)
    names = np.array(list(SIZES))[np.cumsum(rng.integers(1, 3, count)) % 3]
    return [(str(name), int(rng.integers(8, 35)), SIZES[name]) for name in names]


def late(frame, seconds):
    return frame.assign(label=frame["label"].shift(round(seconds * 26)))


def day(seed, late_s=0):
    return late(shaking(bouts(seed), seed=seed), late_s)


def shifts(frames):
    return find_shifts(api.read_all(frames), CLASSES)


def with_label_file(seed, late_s):
    path = save(day(seed).drop(columns="label"), Path(f"pet{seed}/day.csv"))
    names, lengths, _ = zip(*bouts(seed), strict=True)
    ends = np.cumsum(lengths) + late_s
    spans = pd.DataFrame({"start": ends - lengths, "end": ends, "label": names})
    save(spans, path.with_name("day_labels.csv"))
    return path


@pytest.mark.parametrize("late_s", [3, -7, 25, -60, 60])
def test_a_shift_is_found_in_one_recording_or_in_all(late_s):
    wanted = pytest.approx(-late_s, abs=0.5)
    assert shifts([day(0, late_s)]) == {0: wanted}
    assert shifts([day(0), day(1, late_s), day(2)]) == {1: wanted}
    assert shifts([day(0, late_s), day(1, late_s), day(2)]) == {0: wanted, 1: wanted}
    assert shifts([day(seed, late_s) for seed in range(3)]) == dict.fromkeys(range(3), wanted)


def test_each_recording_gets_its_own_shift():
    found = shifts([day(0, 10), day(1), day(2, -20)])
    assert found == pytest.approx({0: -10, 2: 20}, abs=0.5)


@pytest.mark.parametrize("late_s", [8, 15, 20, -15])
def test_the_other_recordings_settle_a_routine_that_repeats(late_s):
    frames = [shaking([REST, WALK, RUN] * 3, seed=seed) for seed in range(3)]
    found = shifts([frames[0], late(frames[1], late_s), frames[2]])
    assert found == pytest.approx({1: -late_s}, abs=0.5)


def test_good_labels_and_labels_that_no_shift_mends_give_no_shift():
    for seed in range(15):
        assert shifts([day(seed), day(seed + 50, 1)]) == {}
        assert shifts([day(seed).assign(label=day(seed + 100)["label"])]) == {}
    assert shifts([shaking([one]) for one in (REST, WALK, ("run", 0.2, 0.9))]) == {}
    assert shifts([shaking([("rest", 20, 0), ("walk", 20, 0)] * 4)]) == {}


def test_a_shift_is_found_when_only_the_middle_of_each_bout_is_labelled():
    parts = [(own, s, g) for name, n, g in bouts(0, 20) for own, s in (("", 1), (name, n), ("", 1))]
    assert shifts([shaking(parts)]) == {}
    assert shifts([late(shaking(parts), 40)]) == pytest.approx({0: -40}, abs=1)


def test_good_labels_give_no_warning(trained):
    assert "Warning" not in trained(*(with_label_file(seed, 0) for seed in range(2)))[1]


def test_the_offset_that_the_warning_gives_mends_every_file(trained):
    files = [with_label_file(seed, 30) for seed in range(3)]
    _, said = trained(*files, "--label-offset", "5")
    assert "all 3 recordings fit the movement much better 35 s earlier" in said
    assert "Train again with --label-offset -30." in said
    model, said = trained(*files, "--label-offset", "-30")
    assert "Warning" not in said
    assert model.training.score.macro_f1 > 0.9


@pytest.mark.parametrize("source", ["column", "label file", "page"])
def test_the_command_that_the_warning_gives_mends_one_file(trained, collarkit, source):
    files = [with_label_file(seed, 0) for seed in range(2)]
    if source == "column":
        files.append(save(day(2, -12), Path("my pet/day.csv")))
    else:
        files.append(with_label_file(2, -12))
    if source == "page":
        collarkit("label", files[2], "--shift", "0.001")
    _, said = trained(*files, "--report", "r.html")
    assert f"The labels of {files[2]} fit the movement much better 12 s later" in said
    assert "12 s later" in Path("r.html").read_text().partition("<h2>")[0]
    before = files[2].read_bytes()
    moved = collarkit(*shlex.split(re.search("`collarkit (.*)`", said)[1]))
    assert "Moved the labels 12 s later" in moved.out
    assert files[2].read_bytes() == before
    assert "Warning" not in trained(*files)[1]


def test_a_shift_that_makes_no_sense_changes_nothing(collarkit):
    (file,) = record({"1.csv": [REST, WALK]})
    assert "most of the labels outside" in collarkit.fails("label", file, "--shift", "5000")
    assert "opens no page" in collarkit.fails("label", file, "--shift", "1", "--event", "bark")
    bare = save(shaking([REST]).drop(columns="label"), Path("2.csv"))
    assert "no labels to move" in collarkit.fails("label", bare, "--shift", "1")
    assert sorted(Path().iterdir()) == [file, bare]


def test_a_model_no_better_than_chance_says_so_last(trained):
    alike = [(name, 20, 0.3) for name in SIZES] * 2
    _, said = trained(*record({f"{animal}/1.csv": alike for animal in "abc"}))
    assert "little better than chance" in said.splitlines()[-1]
    assert "guessing would score 0.33" in said
    assert "out of sync" not in said


def test_python_logs_the_warning(caplog):
    api.train([day(0), day(1), day(2, 10)], model="tree", features="gravity")
    (warning,) = caplog.records
    assert warning.levelname == "WARNING"
    assert "DataFrame 3" in warning.message
    assert "Add -10 s to the times" in warning.message
