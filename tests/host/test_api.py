"""The Python API gives what the commands give."""

import logging
import re
import shutil
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import collarkit as api
from support.models import tree_model
from support.recordings import REST, RUN, WALK, record, save, shaking

PAGE = Path(__file__).parents[2] / "docs" / "python.md"
QUICK = {"model": "tree", "features": "gravity"}
FRAME = shaking([REST, WALK])


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_pages_examples_run(cats):
    for file in cats[:2]:
        shutil.copytree(file.parent, Path("recordings", file.parent.name))
    shutil.copy(cats[2], "today.csv")
    code = "\n".join(re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (said.returncode, said.stderr) == (0, "")
    assert said.stdout.startswith("animals 0.")
    assert re.search(r"Cat/Cat.ino \d{3} 0\n$", said.stdout)


def test_importing_it_loads_no_heavy_library():
    code = "import sys, collarkit, collarkit.cli; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert api.__version__ == version("collarkit")
    assert all(getattr(api, name).__doc__ for name in api.__all__)


def test_keywords_match_the_command_options_and_nothing_is_printed(collarkit, capsys):
    record({f"pets/{name}/day.csv": [REST, WALK, RUN] for name in "ab"}, gyro=True)
    Path("map.toml").write_text('still = ["rest"]\nmoving = ["walk", "run"]')
    flags = "--model tree --features gravity,posture --smoothing 4 --no-gyro --board uno --window 1"
    flags += " --group-size 70 130 --count moving --classes map.toml"
    collarkit("train", "pets", *flags.split(), "-o", "command.json")
    model = api.train(
        "pets",
        {"still": "rest", "moving": ("walk", "run")},
        model="tree",
        features=["gravity", "posture"],
        smoothing=4,
        no_gyro=True,
        board="uno",
        window=1,
        step=None,
        group_size=(70, 130),
        count=["moving"],
    )
    model.save("api.json")
    scores = api.evaluate(model, "pets")
    windows, events = (api.predict("api.json", "pets/a/day.csv", events=e) for e in (False, True))
    assert capsys.readouterr() == ("", "")
    assert Path("api.json").read_bytes() == Path("command.json").read_bytes()
    assert api.load_model("api.json") == model

    printed = collarkit("evaluate", "api.json", "pets", "--json").json
    assert (scores.activities.macro_f1, scores.optimistic) == (printed["macro_f1"], True)
    assert scores.classes.to_dict("index") == printed["classes"]
    assert scores.confusion.to_dict("index") == printed["confusion"]
    for frame, more in ((windows, []), (events, ["--events"])):
        printed = collarkit("predict", "api.json", "pets/a/day.csv", *more).out
        assert frame.to_csv(index=False, lineterminator="\n") == printed


@pytest.mark.parametrize(
    "changed",
    [
        lambda frame: frame,
        lambda frame: frame.set_index("t_ms"),
        lambda frame: frame.set_axis(frame.index * 2 + 7),
        lambda frame: frame.astype({"label": "category"}),
        lambda frame: frame.rename(columns={"ax": "AccX", "ay": "AccY", "az": "AccZ"}),
        lambda frame: frame.set_axis(pd.to_timedelta(frame.pop("t_ms").to_numpy(), "ms")),
        lambda frame: frame.set_axis(pd.to_datetime(frame.pop("t_ms") + 1.8e12, unit="ms").array),
    ],
    ids=["plain", "indexed", "filtered", "categories", "renamed", "durations", "dates"],
)
def test_a_dataframe_is_read_as_its_file_is(changed):
    expected = api.read(save(FRAME, Path("day.csv"))).to_frame()
    pd.testing.assert_frame_equal(api.read(changed(FRAME.copy())).to_frame(), expected)
    pd.testing.assert_frame_equal(api.read(expected).to_frame(), expected, atol=1e-3)


def test_an_array_takes_its_rate_and_unit_and_is_left_unchanged():
    samples = FRAME[["ax", "ay", "az"]].to_numpy() * 1000
    before = samples.copy()
    recording = api.read(samples, rate=26, accel_unit="mg")
    assert recording.values == pytest.approx(before / 1000, abs=1e-6)
    assert repr(recording) == "<Recording Array 1: 40 s at 26 Hz>"
    assert np.array_equal(samples, before)


def test_a_dataframe_gets_no_labels_from_the_working_folder_unless_asked():
    Path("DataFrame 1.labels.csv").write_text("start_ms,end_ms,label\n0,5000,eating\n")
    unlabelled = FRAME.drop(columns="label")
    assert api.read(unlabelled).label_names == []
    assert api.read(unlabelled, labels="DataFrame 1.labels.csv").label_names == ["eating"]


def test_a_column_of_animals_holds_them_out_and_notes_go_to_the_log(caplog):
    frames = [shaking([REST, WALK, RUN], seed=n).assign(animal=f"pet {n}") for n in range(2)]
    with caplog.at_level(logging.INFO, "collarkit"):
        model = api.train(iter(frames), {"rest": "rest", "walk": "walk"}, **QUICK)
    assert model.training.held_out == "animals"
    assert "'run'" in caplog.text
    assert repr(model) == f"<Model {model.id}: tree of rest, walk, off>"


def test_a_name_that_a_spreadsheet_would_run_is_escaped_only_in_the_commands_file(collarkit):
    tree_model(classes=["=a", "=b"], features=["strength"], axes=3).save("m.json")
    assert set(api.predict("m.json", FRAME)["label"]) <= {"=a", "=b"}
    assert ",'=" in collarkit("predict", "m.json", save(FRAME, Path("day.csv"))).out


def test_combine_and_export_equal_the_commands(collarkit):
    tree_model(features=["strength"]).save("main.json")
    collarkit("rule", "-o", "bark.json")
    collarkit("combine", "main.json", "bark.json", "-o", "both.json")
    assert api.combine("main.json", "bark.json") == api.load_model("both.json")
    collarkit("export", "both.json", "--board", "micropython", "--collar", "Tom", "-o", "Command")
    assert api.export("both.json", "Api", "micropython", collar="Tom") == Path("Api/main.py")
    for name in ("collar_model.py", "collar_identity.py"):
        assert Path("Api/lib", name).read_bytes() == Path("Command/lib", name).read_bytes()


@pytest.mark.parametrize(
    ("main_hz", "event_hz", "cure"),
    [
        (25, [26], "main model again with --model-rate 26"),
        (26, [13], "main model again with --model-rate 13"),
        (26, [26, 52], "event models again with the same --model-rate"),
    ],
)
def test_models_whose_rates_clash_get_a_cure(collarkit, main_hz, event_hz, cure):
    for n, rate_hz in enumerate(event_hz):
        collarkit("rule", "--event", f"e{n}", "--model-rate", rate_hz, "-o", f"{n}.json")
    main = api.train(record({"1.csv": [REST, WALK]}), model="tree", model_rate=main_hz)
    with pytest.raises(api.CollarError, match=cure):
        api.combine(main, *(f"{n}.json" for n in range(len(event_hz))))


def test_a_notebook_shows_a_models_training_without_its_fingerprints():
    training = api.train(record({"1.csv": [REST, WALK]}), model="tree").training
    assert training.stretches
    assert training.stretches not in repr(training)


def test_a_notebook_shows_whether_scores_are_optimistic():
    files = record({"1.csv": [REST, WALK]})
    assert "optimistic=True" in repr(api.evaluate(api.train(files, model="tree"), files))


def test_predict_says_that_it_takes_one_recording():
    files = record({"1.csv": [REST], "2.csv": [WALK]})
    with pytest.raises(api.CollarError, match="2 recordings, but only one"):
        api.predict("starter", files)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda _: api.read("absent.csv"), "no file or folder absent.csv"),
        (lambda _: api.read(7), "cannot be given as int"),
        (lambda _: api.read_all([]), "no recordings"),
        (lambda _: api.read(pd.DataFrame()), "DataFrame 1"),
        (lambda _: api.read(FRAME.assign(ax=[1, "x"] * 520)), "values of one type"),
        (lambda _: api.read(pd.concat([FRAME, FRAME["ax"]], axis=1)), "its own name"),
        (lambda _: api.read(np.zeros((3, 100))), r"shape \(3, 100\)"),
        (lambda _: api.read(np.ones((100, 3))), "--rate"),
        (lambda _: api.read(api.read(FRAME), rate=50), "already been read"),
        (lambda _: api.load_model("absent.json"), "absent.json: No such file"),
        (lambda _: api.train(FRAME, smoothing=3), "--smoothing"),
        (lambda _: api.train(FRAME, window=float("nan")), "not a number"),
        (lambda _: api.train(FRAME, group_size=80), "takes 2 values"),
        (lambda _: api.train(FRAME, no_gyro="no"), "--no-gyro"),
        (lambda _: api.train(FRAME, windw=2), "no option 'windw'"),
        (lambda _: api.train(FRAME, event="bark", smoothing=2), "does not apply to --event"),
        (lambda _: api.train(FRAME, {"a": "rest", "b": "Rest"}), "under both"),
        (lambda _: api.train(FRAME, {1: "rest"}), "name that is text"),
        (lambda model: api.predict(model, FRAME, events=True), "counts no events"),
        (lambda model: api.combine(model, model), "not a model of a single event"),
        (lambda model: api.export(model, "Cat", "mega"), "--board"),
        (lambda model: api.export(model, ".", "uno"), "not empty"),
        (lambda model: api.verify(model, FRAME, "micropython", compiler="emlearn"), "writes C"),
        (lambda model: model.save("m.json"), "already exists"),
    ],
)
def test_every_failure_is_one_kind_of_error(call, cause):
    (model := tree_model(features=["strength"], axes=3)).save("m.json")
    with pytest.raises(api.CollarError, match=cause):
        call(model)
