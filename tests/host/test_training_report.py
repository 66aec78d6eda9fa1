"""The page of scores, and the sweep."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from collarkit.training import findings, timelines
from collarkit.training.held_out import Answers
from support.browser import browser, page  # noqa: F401
from support.recordings import REST, WALK, record, save, shaking

QUICK = ("--model", "tree", "--features", "classroom")
AWKWARD = "<script>alert(1)</script>"


def answers(truth, said, confidence):
    chances = np.where(np.eye(2)[said], np.c_[confidence], 1 - np.c_[confidence])
    columns = map(np.array, (truth, said, confidence))
    return Answers(np.arange(len(truth)), *columns, chances, np.zeros(0))


def test_the_figures_match_a_worked_example():
    found = answers([0, 0, 0, 0, 1, 1], [0, 0, 0, 1, 1, 1], [0.9, 0.8, 0.7, 0.6, 0.55, 0.9])
    assert findings.overall(found) == pytest.approx(
        {
            **{"Accuracy": 5 / 6, "AUC": 7 / 8, "Recall": 7 / 8, "Precision": 5 / 6},
            **{"F1": (6 / 7 + 4 / 5) / 2, "Kappa": 2 / 3, "MCC": 6 / 72**0.5},
        }
    )
    first, second = findings.for_classes(found, np.array([0, 0, 1, 1, 1, 0]), 2)
    assert vars(first) == pytest.approx(
        {
            **{"confidence": 0.75, "when_right": 0.8, "when_wrong": 0.6},
            **{"true_minutes": 960, "error_minutes": -240, "worst_error_minutes": -480},
        }
    )
    assert second.when_wrong is None


def test_the_page_points_at_a_wrong_label_and_escapes_names(collarkit, tmp_path):
    odd = (AWKWARD, 40, 0.9)
    files = {f"{animal}/1.csv": [REST, WALK, odd, REST] for animal in ("a", "b", "c")}
    files["d/1.csv"] = [REST, WALK, odd, ("walk", 20, 0)]
    collarkit("train", *record(files), *QUICK, "--report", "r.html", "-o", "m.json")
    html = Path("r.html").read_text()
    suspect = re.sub("<.*?>", "", re.search(r"second look.*?<li>(.*?)</li>", html, re.S)[1])
    assert suspect.startswith("Labelled walk, but looks like rest")
    assert re.search(r"d/1.csv, after 1 min (19|20) s, for 2[01] s", suspect)
    assert "<script" not in html
    assert "&lt;script&gt;" in html
    assert not re.search(r"https?:|src=", html)
    assert str(tmp_path) not in html
    assert html.count('class="strip"') == 4


@pytest.mark.parametrize(
    ("ms", "text"), [(0, "0 s"), (59_600, "1 min"), (3_920_000, "1 h 5 min 20 s")]
)
def test_an_offset_has_units(ms, text):
    assert timelines.duration(ms) == text


def test_a_timeline_lays_the_stretches_end_to_end():
    start_ms = np.array([0, 1000, 2000, 3_600_000])
    labels = np.array([0, 0, 1, 1])
    line = timelines.timeline(labels, labels, start_ms, start_ms + 2000)
    assert [(bar.left, bar.width, bar.label) for bar in line.truth] == [(0, 0.5, 0), (0.5, 0.5, 1)]
    assert (line.shown_ms, line.stretches, line.cuts) == (6000, 2, [0.75])


def show(page, name, width):  # noqa: F811
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(Path(name).resolve().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_the_report_of_clips_spread_over_hours_can_be_read(collarkit, page):  # noqa: F811
    clips = [("sleep", 10, 0), ("walk", 10, 0.3), (AWKWARD, 10, 0), ("walk", 10, 0.3)] * 2
    for animal, last in (("a", []), ("b", []), ("c", [("sleep", 10, 0.3)])):
        frames = [shaking([clip], seed=ord(animal) * 20 + n) for n, clip in enumerate(clips + last)]
        spread = [one.assign(t_ms=one.t_ms + n * 1_800_000) for n, one in enumerate(frames)]
        save(pd.concat(spread), Path(f"pets/{animal}/day.csv"))
    Path("c.toml").write_text(f'resting = ["sleep", "unused", "{AWKWARD}"]\nwalk = ["walk"]')
    collarkit("train", "pets", "--classes", "c.toml", *QUICK, "--report", "r.html", "-o", "m.json")
    for width in (360, 1280):
        show(page, "r.html", width)
        strip = page.locator(".strip").first
        drawn = sum(bar.bounding_box()["width"] for bar in strip.locator('rect[y="0"]').all())
        assert drawn == pytest.approx(strip.bounding_box()["width"], rel=0.01)
    text = page.inner_text("main")
    assert "in 8 stretches spread over 3 h 30 min" in text
    assert not re.search(r"\d:\d\d", text)
    assert "Labelled sleep (class resting), but looks like walk" in text
    assert "c/day.csv, after 4 h, for" in text
    assert f"labelled sleep, {AWKWARD}" in text
    assert "F1, spliced" in text
    assert "Spliced is" in text


def test_the_sweeps_plots_keep_their_size_on_a_phone(collarkit, page):  # noqa: F811
    files = record({f"{animal}/1.csv": [REST, WALK] for animal in "ab"})
    lists = ("--window", "1,2", "--step", "1", "--max-features", "2")
    collarkit("sweep", *files, *QUICK, *lists, "-o", "s.html")
    for width, rows in ((360, 3), (1280, 1)):
        show(page, "s.html", width)
        boxes = [plot.bounding_box() for plot in page.locator("img").all()]
        assert len({box["y"] for box in boxes}) == rows
        assert [280 < box["width"] < 400 for box in boxes] == [True] * 3


def test_the_report_and_the_model_cannot_be_one_file(collarkit):
    files = record({"1.csv": [REST, WALK]})
    assert "one file" in collarkit.fails("train", *files, "--report", "m.json", "-o", "m.json")


def test_a_sweep_tries_every_setting_and_names_the_values_that_fail(collarkit):
    files = record({f"{animal}/1.csv": [REST, WALK] for animal in "ab"})
    result = collarkit("sweep", *files, *QUICK, "--json", "-o", "s.html").json
    assert len({point["setting"] for point in result["points"]}) == 5
    assert all(point["scores"]["as recorded"] > 0.9 for point in result["points"])
    assert "data:image/png;base64," in Path("s.html").read_text()
    said = collarkit("sweep", *files, *QUICK, "--window", "1, 60")
    assert "window, s 60 was not tried" in said.err
    assert said.out.count("window, s") == 2
    assert "'x'" in collarkit.fails("sweep", *files, "--step", "1,x")


def test_a_sweep_shows_that_a_long_window_reacts_late_to_changes(collarkit):
    files = record({f"{animal}/1.csv": [REST, WALK] * 4 for animal in "ab"})
    points = collarkit("sweep", *files, *QUICK, "--window", "0.5,6", "--json").json["points"]
    assert points[0]["scores"]["spliced"] > points[1]["scores"]["spliced"] + 0.05
