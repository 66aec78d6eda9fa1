"""One known motion is written in each logger's format, and must be read back unchanged."""

import json
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from collarkit.loading.folders import find_recordings
from collarkit.loading.read import read_recordings
from collarkit.recordings import sheet, text
from collarkit.recordings.options import Reading
from collarkit_codegen.errors import CollarError
from support.recordings import save, shaking

G = 9.80665
T = np.arange(200) / 40
WAVE = np.sin(T[:, None] * [7, 11, 13, 5, 3, 9] + 1)
MOTION = (WAVE * [0.2, 0.2, 0.2, 90, 70, 50] + [0.3, -0.5, 0.8, 0, 0, 0]).round(3)
SI = MOTION * ([G] * 3 + [np.pi / 180] * 3)
COUNTS = (MOTION * ([16384] * 3 + [131] * 3)).round().astype(int)
NOON = pd.Timestamp("2025-10-23 12:00:00")


def rows(pattern, values=MOTION, start=NOON):
    """A line for each sample. The pattern can use {0} to {5} for the axes, and these fields:

    i is the row number, s and ms the elapsed time, epoch the Unix time in ms, at the timestamp, and
    arrival the Serial Monitor's stamp, which comes in batches of four.
    """
    lines = []
    for i, (s, row) in enumerate(zip(T, values.tolist(), strict=True)):
        at, ms = start + pd.Timedelta(milliseconds=i * 25), i * 25
        arrival = f"{start + pd.Timedelta(milliseconds=(i // 4 + 1) * 100):%H:%M:%S.%f}"[:-3]
        known = {"i": i, "s": s, "ms": ms, "epoch": at.value // 10**6, "at": at, "arrival": arrival}
        lines.append(pattern.format(*row, **known) + "\n")
    return "".join(lines)


def actigraph(epoch="00:00:00"):
    return (
        "--- Data File Created By ActiGraph GT3X+ date format dd/MM/yyyy at 40 Hz ---\n"
        f"Serial Number: 1\nStart Time 12:00:00\nStart Date 03/10/2025\n"
        f"Epoch Period (hh:mm:ss) {epoch}\nDownload Time 13:00:00\nDownload Date 03/10/2025\n"
        "Current Memory Address: 0\nCurrent Battery Voltage: 4.1     Mode = 12\n-----\n"
    )


def edge_impulse(interval_ms=25):
    sensors = [{"name": f"acc{letter}", "units": "m/s2"} for letter in "XYZ"]
    payload = {"interval_ms": interval_ms, "sensors": sensors, "values": SI[:, :3].tolist()}
    return json.dumps({"protected": {"ver": "v1"}, "payload": payload})


XYZ, SIX = "{0},{1},{2}", "{0},{1},{2},{3},{4},{5}"
FIXED = "{0:.3f},{1:.3f},{2:.3f}"
RATE = {"rate_hz": 40}
TWO_SENSORS = (
    "t_sec,ABack_x,ABack_y,ABack_z,ANeck_x,ANeck_y,ANeck_z,GBack_x,GBack_y,GBack_z,GNeck_x,"
    "GNeck_y,GNeck_z\n" + rows("{s},0,0,1," + XYZ + ",0,0,0,{3},{4},{5}")
)
SENSOR_LOGGER = "time,seconds_elapsed,z,y,x\n"
FORMS = {
    "whole seconds": (3, "Time,AccX,AccY,AccZ\n" + rows("{at:%H:%M:%S}," + XYZ), {}),
    "two sensors": (6, TWO_SENSORS, {"sensor": "neck"}),
    "two sensors, in capitals": (6, TWO_SENSORS.upper(), {"sensor": "Neck"}),
    "monitor": (3, "12:00:00.000 -> Booting 1.2\n" + rows("{arrival} -> " + XYZ), {}),
    "monitor with a header": (3, "z,y,x\n" + rows("{arrival} -> {2},{1},{0}"), {}),
    "monitor with millis": (3, rows("{arrival} -> {ms} {0} {1} {2}"), {}),
    "monitor, names first": (3, rows("{arrival} ->  X,Y,Z= " + XYZ, SI), {}),
    "monitor, cut": (3, "05,0.100,0.900\n" + rows(FIXED) + "0.100,0.200,0.9", RATE),
    "monitor, several lines": (
        6,
        "Rotation X: 0.1, Y: 0.2, Z: 0.3 rad/s\n"
        + rows(
            "Acceleration X: {0}, Y: {1}, Z: {2} m/s^2\nRotation X: {3}, Y: {4}, Z: {5} rad/s\n"
            "Temperature: 21.5 degC\n",
            SI,
        ),
        RATE,
    ),
    "plotter, named": (6, "MPU6050 ok\n" + rows("gx:{3} gy:{4} gz:{5} ax:{0} ay:{1} az:{2}"), RATE),
    "plotter, tabs": (6, "Sample rate = 104.00 Hz\n" + rows(SIX.replace(",", "\t")), RATE),
    "plotter, spaces": (3, rows(" {0}  {1} {2} "), RATE),
    "bare decimal commas": (3, rows("{0};{1};{2}").replace(".", ","), RATE),
    "bare with a label": (3, rows("{ms}," + XYZ + ",walk"), {}),
    "bare, named by option": (
        3,
        rows("7,{2},{1},{0},{s}"),
        {"columns": {"az": "2", "ay": "3", "ax": "4", "time": "5"}},
    ),
    "unknown names": (
        3,
        "uhr,surge,sway,heave\n" + rows("{s}," + XYZ),
        {"columns": {"time": "Uhr", "ax": "surge", "ay": "sway", "az": "heave"}},
    ),
    "edge impulse": (6, "timestamp,accX,accY,accZ,gyrX,gyrY,gyrZ\n" + rows("{ms}," + SIX), {}),
    "edge impulse json": (3, edge_impulse(), {}),
    "actigraph": (3, actigraph() + rows(XYZ), {}),
    "actigraph with times": (
        3,
        actigraph()
        + "Timestamp,Accelerometer X,Accelerometer Y,Accelerometer Z\n"
        + rows("03/10/2025 {at:%H:%M:%S.%f}," + XYZ),
        {},
    ),
    "sensor logger": (3, SENSOR_LOGGER + rows("{epoch}000000,{s},{2},{1},{0}", SI), {}),
    "phyphox": (
        3,
        '"Time (s)"\t"Acceleration x (m/s^2)"\t"Acceleration y (m/s^2)"\t"Acceleration z (m/s^2)"'
        '\t"Absolute acceleration (m/s^2)"\n'
        + rows("{s:E}\t{0:E}\t{1:E}\t{2:E}\t9.8", SI).replace(".", ","),
        {},
    ),
    "units below the names": (
        6,
        "t,ax,ay,az,wx,wy,wz\ns,m/s²,m/s²,m/s²,rad/s,rad/s,rad/s\n" + rows("{s}," + SIX, SI),
        {},
    ),
    "units in the names": (
        6,
        "micros,acc_x_mg,acc_y_mg,acc_z_mg,gyro_x_mdps,gyro_y_mdps,gyro_z_mdps,mag_x,mag_y,mag_z\n"
        + rows("{ms}000," + SIX + ",1,2,3", MOTION * 1000),
        {},
    ),
    "counts": (
        6,
        "time,AcX,AcY,AcZ,GyX,GyY,GyZ\n" + rows("{i}," + SIX, COUNTS),
        {"gyro_unit": 131.0, **RATE},
    ),
    "counts, no gyro": (3, rows(SIX, COUNTS), {"gyro_unit": "none", **RATE}),
    "a row number called id": (3, "id,t_ms,x,y,z\n" + rows("{i},{ms}," + XYZ), {}),
    "a message among the rows": (
        3,
        "t_ms,x,y,z\n" + rows("{ms}," + XYZ).replace("\n500,", "\nlow, so, very, low, cell\n500,"),
        {},
    ),
}


def read(content, tmp_path, name="r.txt", **options):
    (tmp_path / name).write_text(content)
    return read_recordings([tmp_path / name], Reading(**options))


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("block", [1500, text.BLOCK_CHARACTERS], ids=["blocks", "whole"])
def test_every_form_gives_the_same_motion(form, block, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", block)
    axes, content, options = FORMS[form]
    (got,) = read(content, tmp_path, **options)
    np.testing.assert_allclose(
        got.values, MOTION[:, :axes], rtol=1e-3, atol=0.0001 if axes == 3 else 0.004
    )
    assert (got.clock.rate_hz, len(got.clock.runs)) == (pytest.approx(40, rel=0.005), 1)
    assert (got.problem, got.faults) == (None, {})
    assert find_recordings([tmp_path]) == [got.path]


@pytest.mark.parametrize(
    ("spelling", "options", "start"),
    [
        ("{at:%Y-%m-%dT%H:%M:%S.%f}", {}, "2025-10-23 12:00:00.000"),
        ("{at:%Y/%m/%d %H:%M:%S.%f}+02:00", {}, "2025-10-23 12:00:00.000+02:00"),
        ("{at:%Y-%m-%d %H:%M:%S.%f} UTC+2", {}, "2025-10-23 12:00:00.000+02:00"),
        ("{at:%d/%m/%Y %H:%M:%S.%f}", {}, "2025-10-23 12:00:00.000"),
        ("{at:%m/%d/%y %I:%M:%S.%f %p}", {}, "2025-10-23 12:00:00.000"),
        ("{at:%d %b %Y %H:%M:%S,%f}", {}, "2025-10-23 12:00:00.000"),
        ("{at:%d/%m/%Y %H:%M:%S}", {}, "2025-10-23 12:00:00.000"),
        ("{at:01.02.2025 %H:%M:%S.%f}", {}, "2025-02-01 12:00:00.000"),
        ("{at:01/02/2025 %H:%M:%S.%f}", {"date_order": "dmy"}, "2025-02-01 12:00:00.000"),
        ("{at:01/02/2025 %H:%M:%S.%f}", {"date_order": "mdy"}, "2025-01-02 12:00:00.000"),
        ("{at:2025-01-02 %H:%M:%S.%f}", {"date_order": "dmy"}, "2025-01-02 12:00:00.000"),
        ("{at:%H:%M:%S.%f}", {}, "12:00:00.000"),
    ],
)
def test_spellings_of_a_time(spelling, options, start, tmp_path):
    (got,) = read("Time;X;Y;Z\n" + rows(spelling + ";{0};{1};{2}"), tmp_path, **options)
    assert got.origin.describe() == start
    assert got.clock.t_ms == pytest.approx(T * 1000, abs=0.01)


@pytest.mark.parametrize(
    "head", ["Time,|{at:%H:%M:%S.%f},", "Date,Time,|{at:%d/%m/%Y,%H:%M:%S.%f},"]
)
def test_a_recording_runs_through_midnight(head, tmp_path):
    names, pattern = head.split("|")
    late = pd.Timestamp("2025-10-12 23:59:58")
    (got,) = read(names + "X,Y,Z\n" + rows(pattern + XYZ, start=late), tmp_path)
    assert (got.seconds, len(got.clock.runs)) == (pytest.approx(5), 1)


def test_a_recording_runs_through_the_end_of_summer_time(collarkit):
    start = pd.Timestamp("2025-10-26 00:59:58Z").tz_convert("Europe/Oslo")
    Path("r.csv").write_text("t,x,y,z\n" + rows("{at:%Y-%m-%d %H:%M:%S.%f}," + XYZ, start=start))
    facts = collarkit("inspect", "r.csv", "--timezone", "Europe/Oslo", "--json").json
    assert (facts["seconds"], facts["gaps"]) == (5, 0)
    assert facts["start"] == "2025-10-26 02:59:58.000+02:00"


@pytest.mark.parametrize("kind", ["datetime64[ns]", "timedelta64[ns]", "index"])
def test_parquet_times(kind, tmp_path):
    frame = pd.DataFrame(MOTION, columns=["Ax", "Ay", "Az", "Gx", "Gy", "Gz"])
    frame["time"] = (T * 1000).round().astype(int) * 10**6
    frame = frame.set_index("time") if kind == "index" else frame.astype({"time": kind})
    frame["Activity"] = pd.Categorical(["eat", None] * 100)
    frame.to_parquet(tmp_path / "r.parquet")
    (got,) = read_recordings([tmp_path / "r.parquet"], Reading())
    assert (got.axes, got.label_seconds()) == (6, pytest.approx({"eat": 2.5}))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (rows(XYZ), "--rate"),
        ("time,x,y,z\n" + rows("{i}," + XYZ), "row numbers.*--rate"),
        (rows("12:00:00.000 -> " + XYZ), "never advance.*--rate"),
        ("time,x,y,z\n" + rows("{i}000," + XYZ), "--time-unit"),
        ("time,x,y,z\n" + rows("{at:01/02/2025 %H:%M:%S.%f}," + XYZ), "--date-order"),
        ("time,x,y,z\n" + rows("{at:%Y-%m-%d %H:%M:%S.%f} IST," + XYZ), "line 2.*not a time"),
        (TWO_SENSORS, "'back', 'neck'.*--sensor"),
        (rows(XYZ + ",1,2"), "5 columns and no header.*--columns"),
        ("t,surge,sway,heave\n" + rows("{s}," + XYZ), "'surge'.*--columns ax="),
        ("t,x,y,z,activity,behaviour\n" + rows("{s}," + XYZ + ",a,b"), "--columns label="),
        (actigraph("00:01:00") + "1,2,3\n", "counts for each epoch"),
        (edge_impulse()[:-30], "cut short"),
        (edge_impulse(0), "not a recording"),
        (edge_impulse(1000), "1 samples a second"),
        ("0.5\t1.5\tbark\n", "holds labels.*--labels"),
        ('t_ms,x,y,z\n0,213,5,"16,384"\n25,213,5,900\n', "line 2.*two ways"),
    ],
    ids=lambda value: "" if "\n" in value or len(value) > 50 else value,
)
def test_an_unreadable_or_ambiguous_file_is_refused_with_its_cause(content, message, tmp_path):
    with pytest.raises(CollarError, match=message):
        read(content, tmp_path)


# M/s² without gravity, whose size could be mistaken for 1 g.
MOVEMENT = WAVE * [1.5, 1.5, 1.5, 1, 1, 1]
SWINGING = np.column_stack([np.sin(np.sin(T * 3)), T * 0 + WAVE[:, 1] / 50, np.cos(np.sin(T * 3))])


@pytest.mark.parametrize(
    ("names", "values", "message"),
    [
        ("ax,ay,az", MOVEMENT, "gravity has been removed"),
        (
            "Linear Acceleration x,Linear Acceleration y,Linear Acceleration z",
            SI,
            "gravity has been",
        ),
        ("ax,ay,az", MOTION * 700, "--accel-unit"),
        ("x (g),y (g),z (g)", SI, "not 1 g in g"),
        ("ax,ay,az,gx,gy,gz", COUNTS, "--gyro-unit"),
        ("ax,ay,az,gx,gy,gz", SI, "--gyro-unit"),
        (
            "ax,ay,az,wx,wy,wz",
            np.hstack([SWINGING, 3 * np.cos(T * 3)[:, None] * [0, 1, 0]]),
            "--gyro-unit",
        ),
    ],
    ids=range(7),
)
def test_unusable_values_are_reported_and_features_refuses_them(names, values, message, collarkit):
    pattern = XYZ if names.count(",") == 2 else SIX
    Path("r.csv").write_text(f"t_ms,{names}\n" + rows("{ms}," + pattern, values))
    assert message in collarkit("inspect", "r.csv").err
    assert message in collarkit.fails("features", "r.csv", "--set", "axes", "-o", "f.csv")


def test_a_damaged_file_is_read_or_refused_in_one_line(collarkit):
    rng, statuses = random.Random(0), set()
    for _, content, _ in [*FORMS.values()] * 3:
        content = content[: rng.choice([60, 900, 2000])]
        at = rng.randrange(len(content))
        Path("r.txt").write_text(content[:at] + rng.choice(',;\t\n"-:.\0é') + content[at + 2 :])
        result = collarkit.run("inspect", "r.txt", "--rate", 40)
        assert result.status == 0 or result.err.count("\n") == 1
        statuses.add(result.status)
    assert statuses == {0, 1}


def test_a_sensor_logger_export_gives_its_one_usable_file(collarkit):
    Path("Metadata.csv").write_text("version,device name\n2,phone\n")
    for name, values in [("Accelerometer", MOVEMENT), ("Gravity", SI), ("TotalAcceleration", SI)]:
        Path(f"{name}.csv").write_text(
            SENSOR_LOGGER + rows("{epoch}000000,{s},{2},{1},{0}", values)
        )
    assert "Use TotalAcceleration.csv" in collarkit("inspect", "Accelerometer.csv").err
    assert "Use TotalAcceleration.csv" in collarkit.fails("inspect", "Gravity.csv")
    assert find_recordings([Path()]) == [Path("TotalAcceleration.csv")]


def test_clipping_and_a_frozen_sensor_are_reported(collarkit):
    frame = shaking([("walk", 30, 0.3), ("run", 10, 2)], 50)
    frame["az"] = frame["az"].clip(-2, 2)
    frame.loc[500:999, ["ax", "ay", "az"]] = 0.01, 0.02, 0.98
    said = collarkit("inspect", save(frame, Path("r.csv"))).err
    assert "clipped at 2 g in 8.0%" in said
    assert "frozen sensor: the same values for 10.0 s, first at 10.0 s" in said
    assert (
        "no change at all in ay"
        in collarkit("inspect", save(frame[:400].assign(ay=0), Path("s.csv"))).err
    )


def test_an_edge_impulse_clip_has_its_label_in_its_name(tmp_path):
    for name, form in [("bark.3ab.csv", "edge impulse"), ("bark.1.json", "edge impulse json")]:
        assert read(FORMS[form][1], tmp_path, name)[0].label_seconds() == pytest.approx({"bark": 5})


def test_an_id_column_separates_animals_and_their_bouts(collarkit):
    head = "DogID,TestNum,t_sec,ax,ay,az,Task,Behavior_1,Behavior_2,PointEvent\n"
    bout = rows("{{}},1,{s}," + XYZ + ",<undefined>,{{}},Panting,<undefined>")
    bouts = [
        bout.format(*[dog, label] * 200)
        for dog, label in [(16, "Sit"), (18, "<undefined>"), (16, "Trot")]
    ]
    bouts[1] = bouts[1].replace("<undefined>\n18,1,2.025", "Bark\n18,1,2.025")
    one, other = read(head + "".join(bouts), Path(), "dogs.csv")
    assert (one.animal, len(one.clock.runs), other.animal) == ("16", 2, "18")
    assert one.label_seconds() == pytest.approx({"Sit": 5, "Trot": 5})
    assert [(m.start_ms, m.end_ms, m.label) for m in other.marks] == [(2000, 2000, "Bark")]
    facts = collarkit("inspect", "dogs.csv", "--columns", "label=Behavior_2", "--json").json
    assert (facts["animals"], facts["labels"]) == ({"16": 10, "18": 5}, {"Panting": 15})
    words = ["features", "dogs.csv", "--set", "axes", "-o", "f.csv"]
    assert "'16', '18'. Choose one with --animal" in collarkit.fails(*words)
    assert "--animal '16', '18'" in collarkit.fails(*words, "--animal", "17")
    collarkit(*words, "--animal", "18")


def test_animals_in_one_file_are_held_out_whole(collarkit):
    bouts = [("rest", 12, 0), ("walk", 12, 0.3)]
    cats = [shaking(bouts, seed=seed).assign(ID=f"cat{seed}") for seed in range(3)]
    save(pd.concat(cats), Path("cats.csv"))
    assert (
        "held-out animals" in collarkit("train", "cats.csv", "--model", "tree", "-o", "m.json").out
    )


def test_other_rates_units_and_sensors_train_together(collarkit):
    bouts = [("rest", 12, 0), ("walk", 12, 0.3)]
    save(shaking(bouts, 100, gyro=True), Path("data/a/r.csv"))
    phone = shaking(bouts, 62.5, seed=1).set_axis(["t_ms", "X", "Y", "Z", "label"], axis="columns")
    save((phone.iloc[:, 1:4] * G).assign(time=phone["t_ms"] / 1000), Path("data/b/r.csv"))
    Path("data/b/r.txt").write_text("0.0\t12.0\trest\n12.0\t24.0\twalk\n")
    counts = (shaking(bouts, 30, seed=2).iloc[:, 1:4] * 256).round().astype(int)
    save(counts.assign(label=["rest"] * 360 + ["walk"] * 360), Path("data/c/r.log"))
    for name, content in [("README.txt", "Taken in 2025 at 30, 62 and 100 Hz\n"), ("c.toml", "")]:
        Path("data", name).write_text(content)
    collarkit("train", "data", "--rate", 30, "--model", "tree", "-o", "data/m.json")
    model = json.loads(Path("data/m.json").read_text())
    assert (model["sampling"]["axes"], model["training"]["held_out"]) == (3, "animals")
    assert model["training"]["score"]["macro_f1"] > 0.9
    collarkit("predict", "data/m.json", "data/a/r.csv", "-o", "data/a/said.csv")
    recordings = [Path("data/a/r.csv"), Path("data/b/r.csv"), Path("data/c/r.log")]
    assert find_recordings([Path("data")]) == recordings
    assert find_recordings([*Path("data/b").iterdir(), Path("data/m.json")]) == recordings[1:2]


@pytest.mark.parametrize("name", ["r.csv", "r.csv.gz", "r.parquet"])
def test_too_many_samples_are_refused_from_the_first_block(name, tmp_path, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_SAMPLES", 10_000)
    monkeypatch.setattr(text, "BLOCK_CHARACTERS", 50_000)
    frame = shaking([("walk", 2000, 0.3)]).astype({"ax": str})
    frame.loc[3000, "ax"] = "1 unread"
    (frame.to_parquet if "parquet" in name else frame.to_csv)(tmp_path / name, index=False)
    with pytest.raises(CollarError, match="up to 10,000 from one file"):
        read_recordings([tmp_path / name], Reading())


@pytest.mark.parametrize(
    "words",
    [
        ["--columns", "ax,ax"],
        ["--columns", "tail=3"],
        ["--columns", "ax=nothing"],
        ["--accel-unit", "0"],
        ["--gyro-unit", "rpm"],
        ["--timezone", "../x"],
        ["--start", "noon"],
    ],
    ids=" ".join,
)
def test_bad_options(collarkit, words):
    assert words[0] in collarkit.fails(
        "inspect", save(shaking([("a", 2, 0)]), Path("r.csv")), *words
    )
