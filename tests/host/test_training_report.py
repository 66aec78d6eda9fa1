"""The page of scores, and the sweep."""

import re
from pathlib import Path

import numpy as np
import pytest

from collarkit.training import findings
from collarkit.training.held_out import Answers
from support.recordings import REST, WALK, record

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
    page = Path("r.html").read_text()
    suspect = re.search(r"second look.*?<tbody>(.*?)</tr>", page, re.S)[1]
    assert re.findall(r">([^<>\n]+)<", suspect)[:5] == [
        "d/1.csv",
        "0:01:19",
        "0:01:40",
        "walk",
        "rest",
    ]
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert not re.search(r"https?:|src=", page)
    assert str(tmp_path) not in page
    assert page.count('class="strip"') == 4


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
