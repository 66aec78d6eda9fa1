"""Encodings, archives, workbooks and folders: what is read, and what is said of the rest."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import collarkit as api
from collarkit.labels.class_map import read_class_map
from collarkit.recordings import text
from collarkit_codegen.errors import CollarError
from support.recordings import record, save, shaking

BOUTS = [("rest", 12, 0), ("walk", 12, 0.3)]
WALK = shaking(BOUTS, 25)
CSV = WALK.to_csv(index=False)
SECONDS = {"rest": 12, "walk": 12}


def archive(name, files):
    with zipfile.ZipFile(name, "w", zipfile.ZIP_DEFLATED) as packed:
        for member, content in files.items():
            packed.writestr(member, content)
    return name


def workbook(name, sheets):
    """Writes an OpenDocument workbook, given each sheet's rows."""

    def cell(value):
        if isinstance(value, str):
            inner = f'office:value-type="string"><text:p>{value}</text:p></table:table-cell'
        elif isinstance(value, pd.Timestamp):
            inner = f'office:value-type="date" office:date-value="{value.isoformat()}"/'
        else:
            inner = f'office:value-type="float" office:value="{value}"/'
        return f"<table:table-cell {inner}>"

    tables = "".join(
        f'<table:table table:name="{title}">'
        + "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        + "</table:table>"
        for title, rows in sheets.items()
    )
    files = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:document-content>{tables}</office:document-content>",
    }
    return archive(name, files)


def rows_of(frame):
    return [list(frame.columns), *frame.to_numpy().tolist()]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
@pytest.mark.parametrize("label", ["løper", "é", "ÄÖÜ", "“œil”"])
def test_a_label_keeps_its_letters_however_late_it_comes(encoding, label, collarkit, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 30_000)
    frame = shaking([("rest", 100, 0), (label, 4, 0.3)], 25)
    frame.to_csv("r.csv", index=False, encoding=encoding)
    result = collarkit("inspect", "r.csv", "--json")
    assert result.json["labels"] == {"rest": 100, label: 4}
    assert ("Western European" in result.err) == (encoding == "cp1252")
    Path("l.txt").write_text(f"0.0\t3.0\t{label}\n", encoding=encoding)
    assert collarkit("inspect", "l.txt", "--json").json["labels"] == {label: 3}


@pytest.mark.parametrize("garbled", [b"\n\xff\xfe0,", b"\n4\x8100,", b"\xff400,"])
def test_a_bad_byte_costs_only_its_line(garbled, collarkit):
    content = WALK.drop(columns="label").to_csv(index=False).encode()
    Path("r.txt").write_bytes(content.replace(b"\n400,", garbled))
    result = collarkit("inspect", "r.txt", "--json")
    assert result.json["samples"] == 599 - (b"\n" not in garbled)
    assert "left out" in result.err


def test_an_archive_gives_its_one_recording(collarkit):
    extras = {"meta/device.csv": "a,b\n1,2\n", "__MACOSX/._Raw Data.csv": "\0\5"}
    Path("r.labels.csv").write_text("start_ms,end_ms,label\n0,2000,eat\n")
    result = collarkit("inspect", archive("r.zip", {"Raw Data.csv": CSV, **extras}), "--json")
    assert (result.json["samples"], result.json["labels"]) == (600, {"eat": 2})
    assert "device.csv" in result.err
    two = archive("two.zip", {"a.csv": CSV, "b.csv": CSV})
    assert "several recordings: 'a.csv', 'b.csv'" in collarkit.fails("inspect", two)
    Path("cut.zip").write_bytes(Path("r.zip").read_bytes()[:-30])
    assert "cut short" in collarkit.fails("inspect", "cut.zip")


def test_a_workbook_gives_samples_or_labels(collarkit):
    times = pd.Timestamp("2025-05-06 23:59:50") + pd.to_timedelta(WALK["t_ms"], unit="ms")
    frame = WALK.rename(columns={"t_ms": "time"}).assign(time=times)
    workbook("r.ods", {"About": [["Tom", "4 kg"]], "Data": rows_of(frame)})
    facts = collarkit("inspect", "r.ods", "--json").json
    assert (facts["labels"], facts["start"]) == (SECONDS, "2025-05-06 23:59:50.000")
    workbook("r_labels.ods", {"About": [["Tom"]], "Bouts": [["start", "end", "label"], [1, 4, 7]]})
    assert collarkit("inspect", "r.ods", "--json").json["labels"] == {"7": 3}
    Path("bad.xlsx").write_text(CSV)
    assert "not a workbook" in collarkit.fails("inspect", "bad.xlsx")


def sensor_files(late_ms=0, unit=" (rad/s)"):
    t_ms = np.arange(0, 24_000, 20)
    turning = {"epoch (ms)": t_ms + 1_746_523_800_000 + late_ms, f"x{unit}": t_ms / 10_000}
    gyro = pd.DataFrame(turning | {f"y{unit}": -0.1, f"z{unit}": 0.1})
    accel = WALK.assign(t_ms=WALK["t_ms"] + 1_746_523_800_000)
    files = {"tom_Accelerometer_25Hz.csv": accel, "tom_Gyroscope_50Hz.csv": gyro}
    return {name: frame.to_csv(index=False) for name, frame in files.items()}


def test_a_file_for_each_sensor_is_one_recording(collarkit):
    for name, content in sensor_files().items():
        Path(name).write_text(content)
    for source in (".", "tom_Accelerometer_25Hz.csv", None):
        got = api.read(source or archive("r.zip", sensor_files()))
        np.testing.assert_allclose(got.values[:, 3], np.degrees(WALK["t_ms"] / 10_000), atol=1e-3)
    assert "Use tom_Accel" in collarkit.fails("inspect", "tom_Gyroscope_50Hz.csv")
    late = api.read(archive("r.zip", sensor_files(late_ms=1000)))
    assert (late.axes, late.seconds) == (6, pytest.approx(23.1, abs=0.1))
    for options, why in [({"late_ms": 60_000}, "do not cover"), ({"unit": ""}, "--gyro-unit")]:
        got = api.read(archive("r.zip", sensor_files(**options)))
        assert (got.axes, why in got.notes[0]) == (3, True)


def test_every_file_of_a_training_folder_is_read_or_noted(trained):
    record({"d/a/r.csv": BOUTS})
    Path("d/a/r.labels.csv").write_text("start_ms,end_ms,label\n0,12000,rest\n12000,24000,walk\n")
    for seed, animal in enumerate("bc", 1):
        Path("d", animal).mkdir()
        frame = shaking(BOUTS, seed=seed)
        if animal == "b":
            archive("d/b/r.zip", {"r.csv": frame.to_csv(index=False)})
        else:
            workbook("d/c/r.ods", {"Sheet": rows_of(frame)})
    others = {
        "r.cwa": "MD",
        "notes.txt": "Tom",
        "r.mp4": "",
        "lost.csv": "start,end,label\n1,2,a\n",
    }
    for name, content in others.items():
        Path("d/a", name).write_text(content)
    model, said = trained("d")
    assert model.training.held_out == "animals"
    passed = "".join(line for line in said.splitlines() if "Passed over" in line)
    assert [name for name in others if name not in passed] == []
    assert not any(name in passed for name in ("r.labels.csv", "r.zip", "r.ods"))


def test_the_sides_of_a_split_are_not_animals(trained):
    record({f"d/{side}/{n}.csv": BOUTS for side in ("training", "testing") for n in (1, 2)})
    assert trained("d")[0].training.held_out == "recordings"
    record({f"e/{side}/{cat}/r.csv": BOUTS for side in ("train", "test") for cat in "ab"})
    assert len({one.animal for one in api.read_all("e")}) == 2


def test_folders_or_names_as_labels(collarkit, trained):
    for seed, (bout, name) in enumerate((bout, name) for bout in BOUTS for name in "12"):
        frame = shaking([bout], seed=seed).drop(columns="label")
        save(frame, Path("d", bout[0], f"my {bout[0]}_{name}.csv"))
    assert "--labels-from folder" in collarkit.fails("train", "d", "-o", "m.json")
    model, _ = trained("d", "--labels-from", "folder")
    assert (list(model.classes), model.training.held_out) == (["rest", "walk"], "recordings")
    assert api.read("d/rest/my rest_1.csv", labels_from="name").label_names == ["my rest"]


SPANS = [{"startIndex": 25, "endIndex": 99, "label": "eat"}]


@pytest.mark.parametrize(
    ("file", "content", "seconds"),
    [
        ("t/info.labels", {"files": [{"path": "s.1.csv", "label": {"labels": SPANS}}]}, {"eat": 3}),
        ("info.labels", {"files": [{"path": "t/s.1.csv", "label": {"label": "a"}}]}, {"a": 24}),
        ("t/info.labels", {"files": [{"path": "s.1.csv", "label": {"type": "unlabeled"}}]}, {}),
        ("t/structured_labels.labels", {"structuredLabels": {"s.1.csv": SPANS}}, {"eat": 3}),
    ],
)
def test_edge_impulse_lists_its_labels(file, content, seconds, collarkit):
    clip = save(WALK.drop(columns="label").rename(columns={"t_ms": "timestamp"}), Path("t/s.1.csv"))
    Path(file).write_text(json.dumps(content))
    assert collarkit("inspect", clip, "--json").json["labels"] == seconds


@pytest.mark.parametrize(
    ("content", "named"),
    [
        (b"MD\xfc\x03" + b"\xff" * 900, "Axivity"),
        (b"Device Identity\nDevice Type:GENEActiv\n", "GENEActiv PC"),
        ((b"Ua\x0c\0\x16\x03b\x07" + bytes(12)) * 50, "WitMotion"),
        (b'[{"ID": 1, "recordings": [{"data": {"x": [0.1]}}]}]', "CreateAI"),
        (b'{"project_format_version": "7.0"}', "BORIS project"),
        (b"time\trest\twalk\n" + b"0.0\t1\t0\n" * 9, "Aggregated events"),
        ((b"0.1,0.2,0.9," * 30 + b"walk\n") * 3, "burst"),
        (b'id,raw\n7,"' + b"2048 " * 60 + b'1"\n', "burst"),
        (bytes(range(256)) * 9, "binary file"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b"[" * 100_000, "nested too deeply"),
    ],
    ids=range(11),
)
def test_a_format_that_is_not_read_is_named(content, named, collarkit):
    Path("f.txt").write_bytes(content)
    assert named in collarkit.fails("inspect", "f.txt", "--rate", 25)
    if named != "burst":
        assert named in collarkit.fails("inspect", save(WALK, Path("r.csv")), "--labels", "f.txt")


@pytest.mark.parametrize("content", ["a = " + "[" * 100_000, "a." * 5000 + "a = 1"], ids=range(2))
def test_a_deep_class_map_is_refused(content, tmp_path):
    (tmp_path / "c.toml").write_text(content)
    with pytest.raises(CollarError, match="nested too deeply"):
        read_class_map(tmp_path / "c.toml")


def test_a_huge_class_map_or_model_is_called_that(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(30_000_000)
    with pytest.raises(CollarError, match="over 1 MB"):
        read_class_map(tmp_path / "huge")
    with pytest.raises(CollarError, match="too large"):
        api.load_model(tmp_path / "huge")


@pytest.mark.parametrize("output", ["own.csv", "own.csv.gz", "own.parquet"])
def test_convert_writes_what_needs_no_options(output, collarkit):
    frame = shaking(BOUTS, 25, gyro=True).drop(range(200, 300)).drop(columns="label")
    save(frame.set_axis(["uhr", *"abcdef"], axis="columns"), Path("r.csv"))
    Path("l.csv").write_text("start_frame,end_frame,label\n0,60,=eat\n400,500,sit\n90,90,bark\n")
    options = {
        "columns": "time,ax,ay,az,gx,gy,gz",
        "gyro_unit": "rad/s",
        "labels": "l.csv",
        "fps": 30,
        "start": "2025-05-06 09:30:00",
        "timezone": "Asia/Tokyo",
    }
    words = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    collarkit("convert", "r.csv", *words, "-o", output)
    before, after = api.read("r.csv", **options), api.read(output)
    pd.testing.assert_frame_equal(after.to_frame(), before.to_frame())
    assert after.origin.start == pd.Timestamp("2025-05-06 00:30:00Z")
    assert [(mark.start_ms, mark.label) for mark in after.marks] == [(3000, "bark")]
    assert "already exists" in collarkit.fails("convert", "r.csv", *words, "-o", output)


def test_convert_keeps_animals_apart_and_spares_its_inputs(collarkit):
    save(pd.concat([WALK.assign(ID="tom"), WALK[:300].assign(ID="kit")]), Path("d/r.csv"))
    collarkit("convert", "d", "-o", "own.csv")
    assert collarkit("inspect", "own.csv", "--json").json["animals"] == {"kit": 12, "tom": 24}
    assert "inputs" in collarkit.fails("convert", "d", "-o", "d/r.csv", "--force")
