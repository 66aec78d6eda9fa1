"""Released recordings, label files and settings of the labelling page are read as they were."""

import numpy as np
import pandas as pd
import pytest

from collarkit.labelling.app import label_app
from collarkit.loading.read import read_recording, read_recordings
from collarkit.recordings.options import Reading
from support import released


def open_page(path, animal=None):
    (recording,) = read_recordings([path], reading := Reading(animal=animal))
    return label_app(recording, reading).test_client()


def assert_shows(page, then):
    now = page.get("/state").json
    assert now["marks"] == [pytest.approx(mark) for mark in then["marks"]]
    assert now["seconds"] == pytest.approx(then["seconds"])
    assert now["settings"]["sync"] == then["settings"]["sync"]
    listed = [{"name": one["name"], "event": one["event"]} for one in now["settings"]["behaviours"]]
    assert listed == then["settings"]["behaviours"]


def test_a_recording_has_the_same_samples_times_and_labels(collarkit):
    path = released.copy("recordings/tom.csv")
    then = released.answer("recordings/tom.inspect.json")
    now = collarkit("inspect", path, "--json", "--timezone", "UTC").json
    assert {key: now[key] for key in then} == then
    read = released.answer("recordings/tom.read.json")
    sums = np.abs(read_recording(path).values.astype(float)).sum(axis=0)
    assert sums == pytest.approx(read["sums"], abs=1e-3)
    assert_shows(open_page(path), read)
    windows = collarkit("predict", released.copy("models/lightgbm.json"), path).out
    assert windows == released.content("recordings/tom.windows.csv").decode()


@pytest.mark.parametrize(("stem", "animal"), [("walk", None), ("herd", "Tom"), ("herd", "Mía")])
def test_the_page_shows_the_same_labels_and_a_save_keeps_them(tmp_path, stem, animal):
    path = released.save_motion(tmp_path / f"{stem}.csv")
    if animal:
        herd = pd.concat([released.motion().assign(animal=name) for name in ("Tom", "Mía")])
        herd.to_csv(path, index=False)
    names = [f"labels/{stem}.labels.csv", f"labels/{stem}.page.json"]
    labels, settings = (released.copy(name, tmp_path) for name in names)
    then, page = released.answer("labels/shown.json")[animal or stem], open_page(path, animal)
    assert_shows(page, then)
    assert [labels.read_bytes(), settings.read_bytes()] == list(map(released.content, names))

    state = page.get("/state").json
    unchanged = {key: state[key] for key in ("revision", "marks", "settings")}
    assert page.put("/state", json=unchanged).status_code == 200
    assert_shows(open_page(path, animal), then)
    rows = released.content(names[0]).splitlines()
    assert sorted(labels.read_bytes().splitlines()) == sorted(rows)
