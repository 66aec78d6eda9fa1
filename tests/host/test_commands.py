import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from support.recordings import save, shaking

TWO = [("rest", 20, 0), ("walk", 20, 0.3)]


def test_inspect(collarkit):
    frame = shaking([("rest", 10, 0), ("", 10, 0), ("walk", 10, 0)], 50, gyro=True)
    save(frame[frame["t_ms"] // 5000 != 4], Path("r.csv"))
    assert collarkit("inspect", "r.csv", "--json").json == {
        "samples": 1250,
        "rate_hz": 50,
        "seconds": 25,
        "axes": ["ax", "ay", "az", "gx", "gy", "gz"],
        "median_g": pytest.approx(1, abs=0.002),
        "gaps": 1,
        "labels": {"rest": 10, "walk": 5},
        "events": {},
        "animals": {},
        "start": None,
        "understood": {
            "form": "table",
            "columns": "time=t_ms, ax=ax, ay=ay, az=az, gx=gx, gy=gy, gz=gz, label=label",
            "time unit": "ms",
            "acceleration unit": "g",
            "gyroscope unit": "deg/s",
            "labels from": "label",
        },
        "problems": [],
    }
    assert "1,250 samples at 50 Hz" in collarkit("inspect", "r.csv").out


def test_the_demo_needs_no_compiler_and_marks_every_figure(collarkit, monkeypatch):
    monkeypatch.setenv("PATH", "")
    lines = collarkit("demo", "-o", "Demo").out.splitlines()
    figures = [line for line in lines if any(word in line for word in ("F1", "flash", "predicted"))]
    assert len(figures) >= 6
    assert all("simulated" in line for line in figures)
    assert Path("Demo/SimulatedCat/SimulatedCat.ino").exists()
    assert pd.read_csv("Demo/simulated-predictions.csv")["label"].nunique() == 5
    scored = collarkit("evaluate", "Demo/simulated-cat.json", "Demo/simulated-cat-4", "--json").json
    assert scored["simulated"]
    assert 0.6 < scored["macro_f1"] < 1
    table = next(n for n, line in enumerate(lines) if line.endswith("logged"))
    for line in lines[table + 1 : table + 6]:
        *_, predicted, logged = line.split()
        assert float(logged) == pytest.approx(float(predicted), abs=0.5)
    assert any(line.startswith("Less playing than usual") for line in lines)
    assert "<h1>Cat (simulated)</h1>" in Path("Demo/simulated-diary.html").read_text()
    days = collarkit("report", "--diary", "Demo/simulated-diary.sqlite", "--json").json["days"]
    assert {day["simulated"] for day in days} == {True}


def test_help_loads_no_heavy_library():
    code = "import sys, collarkit.cli as c; c.run(['--help']); print(*sys.modules)"
    words = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True
    ).stdout.split()
    assert "verify" in words
    assert not {"numpy", "pandas", "pydantic", "sklearn"} & set(words)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (shaking(TWO[:1]), [], "Only one class, 'rest'"),
        (shaking([TWO[0], ("walk", 3, 0.3)]), [], "too little of 'walk'"),
        (shaking([("a", 0.5, 0), ("b", 0.5, 1)]), [], "never runs for 2 s"),
        (shaking(TWO).drop(columns="label"), [], "No sample has a label"),
        (shaking([("unsure", 20, 0)]), [], "No class includes the labels 'unsure'"),
        (shaking(TWO).drop(columns="ay"), [], "no column ay"),
        (shaking(TWO).assign(ax=0, ay=0, az=1), [], "No feature tells the classes apart"),
        (shaking(TWO).assign(ax=0, ay=0, az=1), ["--model", "centroid"], "No feature tells"),
        (shaking(TWO).assign(az=700), [], "--accel-unit"),
        (shaking(TWO).assign(az=0), [], "gravity has been removed"),
        (shaking([(f"c{n}", 2, 0) for n in range(33)]), [], "33 classes"),
        (shaking([TWO[0], ("x" * 49, 20, 0.3)]), [], "48 bytes"),
        (shaking(TWO), ["--window", 30], "4 to 256 samples"),
        (shaking(TWO), ["--window", "nan"], "not a number"),
        (shaking(TWO), ["--step", 3], "--step is longer"),
        (shaking(TWO), ["--model-rate", 104, "--board", "uno"], "B of RAM"),
        (shaking(TWO), ["--board", "mega"], "'uno'"),
        (shaking(TWO), ["--classes", "none.toml"], "does not exist"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_training_input(collarkit, frame, options, message):
    save(frame, Path("r.csv"))
    assert message in collarkit.fails("train", "r.csv", *options, "-o", "m.json")
    assert [path.name for path in Path().iterdir()] == ["r.csv"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rest = [rest]", "not valid TOML"),
        ("", "lists no classes"),
        ('[classes]\nrest = ["rest"]', "not a list of labels"),
        ('a = ["rest"]\nb = ["Rest"]', "under both 'a' and 'b'"),
        ('a = ["x"]\nb = ["y"]', "No class includes the labels 'rest', 'walk'"),
        ('a = ["rest"]\nunknown = ["walk"]', "not observed"),
    ],
)
def test_bad_class_maps(collarkit, text, message):
    save(shaking(TWO), Path("r.csv"))
    Path("c.toml").write_text(text)
    assert message in collarkit.fails("train", "r.csv", "--classes", "c.toml", "-o", "m.json")


@pytest.mark.parametrize("command", ["predict", "evaluate"])
@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (shaking(TWO), "has no gx, gy and gz"),
        (shaking(TWO, 10, gyro=True), "too slow"),
        (shaking(TWO, gyro=True).assign(az=9.81), "--gyro-unit"),
        (shaking([("resting", 1, 0)], gyro=True), "never runs for 2 s"),
    ],
    ids=["no gyro", "slow", "units", "short"],
)
def test_a_recording_that_does_not_suit_the_model(
    collarkit, cat_model_file, command, frame, message
):
    assert message in collarkit.fails(command, cat_model_file, save(frame, Path("r.csv")))


def test_swapped_arguments_and_empty_folders(collarkit, cat_model_file, cats):
    assert "not a collarkit model" in collarkit.fails("predict", cats[0], cat_model_file)
    assert "holds no recordings" in collarkit.fails("evaluate", cat_model_file, ".")


@pytest.mark.parametrize("command", ["train", "features", "predict"])
def test_nothing_is_overwritten_by_accident(collarkit, cat_model_file, command):
    recording = save(shaking(TWO, gyro=True), Path("r.csv"))
    before = recording.read_bytes()
    words = {
        "train": ["train", recording],
        "features": ["features", recording, "--set", "axes"],
        "predict": ["predict", cat_model_file, recording],
    }[command]
    Path("mine").write_text("mine")
    Path("link").symlink_to(recording)
    assert "--force" in collarkit.fails(*words, "-o", "mine")
    assert "inputs" in collarkit.fails(*words, "-o", "link", "--force")
    assert "no folder" in collarkit.fails(*words, "-o", "nowhere/out")
    assert (Path("mine").read_text(), recording.read_bytes()) == ("mine", before)
    collarkit(*words, "-o", "mine", "--force")
    assert Path("mine").read_text() != "mine"


def test_class_names_stay_text_in_a_spreadsheet(collarkit):
    save(shaking([("=1+1", 20, 0), ('a, "b"', 20, 0.3)]), Path("r.csv"))
    collarkit("train", "r.csv", "-o", "m.json")
    collarkit("predict", "m.json", "r.csv", "-o", "p.csv")
    assert set(pd.read_csv("p.csv")["label"]) == {"'=1+1", 'a, "b"'}
