"""Reading and aligning label files. Each format's example labels 10 to 20.5 s as walking."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from collarkit.cli import reading
from collarkit.loading.folders import find_recordings
from collarkit.loading.read import read_recording, read_recordings
from collarkit.recordings.marks import Mark
from collarkit.recordings.options import Labelling, Reading
from support.recordings import save, shaking

START = "2025-10-23 10:30:00"
EPOCH_MS = pd.Timestamp(START, tz="Europe/Oslo").value // 10**6
OSLO = ["--timezone", "Europe/Oslo"]


def recording(start=START, name="r.csv", seconds=60, rate_hz=20):
    """`start` is a clock time, or the first t_ms."""
    frame = shaking([("", seconds, 0.1)], rate_hz).drop(columns="label")
    if isinstance(start, str):
        times = pd.Timestamp(start) + pd.to_timedelta(frame.pop("t_ms"), "ms")
        frame["Time"] = times.dt.strftime("%F %T.%f%z" if "-" in start else "%T.%f")
    else:
        frame["t_ms"] += start
    return save(frame, Path(name))


def placed(collarkit, text, *options, start=START):
    """The start and end, in seconds, of the samples that this label file labels as walking."""
    Path("labels.txt").write_text(text)
    seen = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "collarkit.cli.recordings.read_all",
            lambda *a: seen.extend(reading.read_all(*a)) or seen,
        )
        collarkit("inspect", recording(start), "--labels", "labels.txt", *options)
    rows = np.flatnonzero(seen[0].labels == seen[0].label_names.index("walk"))
    assert len(rows) == rows[-1] - rows[0] + 1
    return rows[0] / 20, (rows[-1] + 1) / 20


def studio(*values, name="r.csv"):
    """A Label Studio export of these values, among other results that must be ignored."""
    results = [{"value": value} for value in values]
    other = {
        "value": values[0]
        | ({"ranges": [{"start": 1, "end": 2}]} if "ranges" in values[0] else {"instant": True})
    }
    return json.dumps(
        [
            {"id": 1, "annotations": [{"result": [other]}], "data": {"csv": "/a/0badf00d-q.csv"}},
            {
                "id": 2,
                "annotations": [{"result": results}, {"result": [other], "was_cancelled": True}],
                "predictions": [{"result": [other]}],
                "data": {"csv": f"/data/upload/6/12345abc-{name}"},
            },
        ]
    )


BORIS = (
    "Observation id,one,\n,,\nTime offset (s),0.0,\n\nTime,FPS,Subject,Behavior,Comment,Status\n"
)
AGGREGATED = '"Observation.id","Subject","Behavior","Behavior.type","Start..s.","Stop..s."\n'
FRAMES = studio({"ranges": [{"start": 101, "end": 205}], "timelinelabels": ["walk"]}, name="r.mp4")
FORMS = {
    "typed": "2025-10-23T10:30:10.000 - 2025-10-23T10:30:20.500 \N{EM DASH} walk\n",
    "typed, tight": "My cat, 23 October\n\n10:30:10\N{EN DASH}10:30:20.5 walk",
    "typed, offsets": "2025-10-23T03:30:10-05:00 - 2025-10-23T03:30:20.5-05:00 - walk",
    "typed, one date": "23/10/2025 10:30:10 AM to 10:30:20.5 AM: walk",
    "typed, video time": "0:10 - 0:20.5 walk",
    "typed, seconds": "10 - 20.5 - walk",
    "spreadsheet": "Label,End,Start\nwalk,20.5,10\n,,\n",
    "spreadsheet, commas": "\ufeffMorning\r\nstart;end;behaviour\r\n10,0;20,5;walk\r\n",
    "spreadsheet, clock": "date,from,to,activity\n23.10.2025,10:30:10,10:30:20.5,walk\n",
    "spreadsheet, duration": "start,duration,what\n10:30:10,10.5,walk\n",
    "spreadsheet, ms": "start_ms,end_ms,label\n10000,20500,walk\n",
    "spreadsheet, epoch": f"start,end,label\n{EPOCH_MS + 10_000},{EPOCH_MS + 20_500},walk\n",
    "spreadsheet, no header": "10,20.5,walk\n",
    "spreadsheet, label first": "walk,10:30:10,10:30:20.5\n",
    "boris, tabular": BORIS + "10.0,25,a,walk,,START\n12,25,a,bark,,POINT\n20.5,25,a,walk,,STOP\n",
    "boris, newer": "Behavior\tBehavior type\tTime\nwalk\tSTART\t10\nwalk\tSTOP\t20.5\n",
    "boris, aggregated": AGGREGATED + "o,NA,walk,STATE,10,20.5\no,NA,bark,POINT,12,NA\n",
    "boris, since midnight": AGGREGATED
    + "o,2,sit,STATE,36000,36010\no,2,walk,STATE,37810,37820.5\n",
    "boris, observations": AGGREGATED + "q,2,walk,STATE,1,2\nr,2,walk,STATE,10,20.5\n",
    "audacity": "10.000000\t20.500000\twalk\n\\\t100.0\t900.0\n12.0\t12.0\tbark\n",
    "elan": "moves\t\t00:00:10.000\t10.0\t00:00:20.500\t20.5\t00:00:10.500\t10.5\twalk\n",
    "elan, tier as class": "walk\t\t10.0\t20.5\t10.5\t\nsit\t\t30.0\t31.0\t1.0\t\n",
    "elan, ms": "moves\t10000\t20500\twalk\n",
    "elan, a column each": "Begin Time - msec\tEnd Time - msec\tlegs\ttail\n10000\t20500\twalk\t\n",
    "label studio": studio({"start": 10, "end": 20.5, "timeserieslabels": ["walk"]}),
    "label studio, dates": studio(
        {
            "start": "2025-10-23 10:30:10",
            "end": "2025-10-23 10:30:20.5",
            "timeserieslabels": ["walk"],
        }
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_labels_the_same_samples(collarkit, form):
    assert placed(collarkit, FORMS[form], *OSLO) == (10, 20.5)
    assert find_recordings([Path()]) == [Path("r.csv")]
    assert collarkit("inspect", "labels.txt", "--json").json["spans"] >= 1


@pytest.mark.parametrize(
    ("start", "text", "options"),
    [
        (EPOCH_MS, FORMS["typed"], OSLO),
        (EPOCH_MS, "08:30:10 - 08:30:20.5 walk", ["--timezone", "UTC"]),
        (START + "+09:00", FORMS["typed"], []),
        (START + "Z", "2025-10-23 12:30:10 - 12:30:20.5 walk", OSLO),
        (START, "12:30:10 - 12:30:20.5 walk", ["--timezone", "UTC", "--label-timezone", "+2"]),
        (START, "11:30:10 - 11:30:20.5 walk", ["--label-offset", -3600]),
        ("10:30:00", FORMS["typed"], []),
        ("10:30:00", FORMS["typed, offsets"], OSLO),
        ("2025-10-23 23:59:45", "23:59:55 - 00:00:05.5 walk", []),
        ("23:59:55", "00:00:05 - 00:00:15.5 walk", ["--label-zero", "midnight"]),
        ("2025-03-30 00:59:45Z", "01:59:55 - 03:00:05.5 walk", OSLO),
        (0, FORMS["typed"], ["--start", START]),
        (0, "7.0\t17.5\twalk\n", ["--label-offset", 3]),
        (0, FRAMES, ["--fps", 10]),
        (5000, FORMS["audacity"], []),
        (5000, studio({"start": 15_000, "end": 25_500, "timeserieslabels": ["walk"]}), []),
        (5000, "start,end,label\n15,25.5,walk\n", ["--label-zero", "column"]),
        (900_000, "start_ms,end_ms,label\n910000,920500,walk\n", []),
        (0, AGGREGATED + "o,a,walk,STATE,1,2\no,b,walk,STATE,10,20.5\n", ["--animal", "B"]),
        (0, "legs\t\t10.0\t20.5\twalk\ntail\t\t5.0\t15.0\twag\n", ["--label-part", "legs"]),
        (0, "walk\t\t10.0\t20.5\tx\n", ["--label-column", "tier"]),
    ],
    ids=range(21),
)
def test_clocks_zones_and_offsets(collarkit, start, text, options):
    assert placed(collarkit, text, *options, start=start) == (10, 20.5)


@pytest.mark.parametrize(
    ("start", "text", "message"),
    [
        (0, "start,end,label\n1,2,sit\n20,10,walk\n", "line 3: 'walk' is reversed"),
        (START, "\n10:30:20 - 10:30:10 walk", "line 2: 'walk' is reversed"),
        (START, "2025-10-23 23:00:00 - 2025-10-23 01:00:00 walk", "line 1: 'walk' is reversed"),
        (START, "11:30:10 - 11:30:20 walk", "line 1: 'walk' misses.*-1 h.*--label-offset -3600"),
        (0, "100.0\t110.0\twalk\n", "line 1: 'walk' misses.*starts 40.0 s after its end"),
        (0, "start,end,label\n0,5000,sit\n6000,9000,walk\n", "line 3.*milliseconds"),
        (0, FORMS["typed"], "--start"),
        (5000, "start,end,label\n15,25,walk\n", "--label-zero"),
        (START, "01/02/2025 10:30:10 - 10:30:20 walk", "--date-order"),
        (START, "10:30:10 - 10:30:20 walk\n10:30:30 -", "line 2"),
        (0, "start,end,label\n1,2,sit\n3,soon,walk\n", "line 3: 'soon' is not a time"),
        (0, 'start,end,label\n1,2,"sit\n3,4,walk\n', "line 2: a quote"),
        (0, "start,end,label\n1,2,sit\n3,,walk\n", "line 3: 'walk' has no end"),
        (0, "1.0\t2.0\tsit\n3.0\t4.0\twalk\n5.0", "line 3 is cut short"),
        (0, BORIS + "10.0,25,a,walk,,START\n", "line 6: 'walk' has no STOP"),
        (0, BORIS + "10.0,25,a,walk,,STOP\n", "line 6: 'walk' has no START"),
        (0, AGGREGATED + "o,a,walk,STATE,1,2\no,b,walk,STATE,3,4\n", "'a', 'b'.*--animal"),
        (0, AGGREGATED + "o,a,walk,STATE,1,2\np,a,walk,STATE,3,4\n", "--label-part: 'o', 'p'"),
        (0, FRAMES, "--fps"),
        (0, '{"annotations": 3}', "not Label Studio"),
        (0, "Remember to buy cat food", "not a label file"),
    ],
    ids=lambda value: value if "--" in str(value) or "line" in str(value) else "",
)
def test_faults_are_reported_with_their_line(collarkit, start, text, message):
    Path("labels.txt").write_text(text)
    said = collarkit.fails("inspect", recording(start), "--labels", "labels.txt")
    assert re.search(message, said), said


def test_labels_an_hour_out_are_refused_even_if_some_fit(collarkit):
    recording(seconds=5400, rate_hz=5)
    Path("r.txt").write_text("11:31:00 - 11:32:00 sit\n12:40:00 - 12:41:00 walk\n")
    assert "line 2: 'walk' misses" in collarkit.fails("inspect", "r.csv")


def test_overlaps_and_labels_outside_the_recording_are_noted_and_ignored(collarkit):
    recording(0)
    Path("r.txt").write_text("0.0\t10.0\tsit\n8.0\t20.0\twalk\n15.0\t25.0\tWalk\n70.0\t80.0\trun\n")
    result = collarkit("inspect", "r.csv", "--json")
    assert result.json["labels"] == {"sit": 8, "walk": 15}
    assert "line 2: 'walk' overlaps 'sit' of line 1. What" in result.err
    assert "line 4: 'run' misses" in result.err


def test_a_file_of_only_points_keeps_the_label_column(tmp_path):
    path = save(shaking([("rest", 10, 0)], 20), tmp_path / "r.csv.gz")
    (tmp_path / "r.txt").write_text("2.5\t2.5\t'=bark\n")
    got = read_recording(path)
    assert (got.marks, got.label_seconds()) == (
        [Mark(2500, 2500, "=bark")],
        pytest.approx({"rest": 10}),
    )


def test_which_file_beside_a_recording_is_read(collarkit):
    def labels():
        return collarkit("inspect", "r.csv", "--json").json["labels"]

    save(shaking([("rest", 10, 0)], 20), Path("r.csv"))
    Path("r.json").write_text('{"format": "collarkit-model"}')
    Path("r.tsv").write_text("start_ms,end_ms,label,confidence,flag\n0,2000,guess,0.5,\n")
    assert labels() == {"rest": 10}
    Path("r.txt").write_text("She ate first, and then she slept.\n")
    assert "r.txt is not read as labels" in collarkit("inspect", "r.csv").err
    Path("r.txt").write_text("0.0\t2.0\t1\n2.0\t3.0\t2\n")
    assert labels() == {"1": 2, "2": 1}
    Path("r_labels.csv").write_text("start,end,label\n0,3,sit\n")
    assert "both r_labels.csv and r.txt" in collarkit.fails("inspect", "r.csv")
    Path("r.labels.csv").write_text("start_ms,end_ms,label\n")
    assert labels() == {}


def test_one_file_labels_many_recordings_only_if_it_tells_them_apart(collarkit):
    files = [recording(f"2025-10-23 {hour}:30:00", f"{hour}.csv") for hour in (10, 11, 12)]
    Path("l.txt").write_text("10:30:10 - 10:30:20 walk\n11:30:00 - 11:30:05 sit\n")
    got = read_recordings(files, Reading(labels=Labelling(Path("l.txt"))))
    assert [r.label_names for r in got] == [["walk"], ["sit"], []]
    Path("l.txt").write_text(FORMS["audacity"])
    assert "which recording" in collarkit.fails("train", ".", "--labels", "l.txt", "-o", "m.json")


def test_subjects_go_to_their_own_animals(collarkit):
    frame = shaking([("", 10, 0)], 20)
    save(pd.concat([frame.assign(ID="a"), frame.assign(ID="b")]), Path("r.csv"))
    Path("r.txt").write_text(AGGREGATED + "o,a,sit,STATE,1,2\no,b,walk,STATE,3,6\n")
    assert collarkit("inspect", "r.csv", "--json").json["labels"] == {"sit": 1, "walk": 3}
    assert collarkit("inspect", "r.csv", "--animal", "b", "--json").json["labels"] == {"walk": 3}


def test_a_plot_shows_labels_as_text_and_gaps(collarkit):
    frame = shaking([("$rest_$", 10, 0), ("walk", 20, 0.3)], gyro=True)
    save(frame[frame["t_ms"] // 5000 != 3], Path("r.csv"))
    collarkit("inspect", "r.csv", "--plot", "r.svg")
    assert all(f"<!-- {text} -->" in Path("r.svg").read_text() for text in ("$rest_$", "gap", "gz"))
    assert "--force" in collarkit.fails("inspect", "r.csv", "--plot", "r.svg")
    assert ".png" in collarkit.fails("inspect", "r.csv", "--plot", "r.csv", "--force")
