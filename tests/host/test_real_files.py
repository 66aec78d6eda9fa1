"""What loggers, apps and spreadsheets do to times, columns and units is undone, or is named."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import collarkit as api
from collarkit_codegen.errors import CollarError
from support.recordings import save, shaking

WALK = shaking([("walk", 12, 0.3)], 25, gyro=True)
ACCEL, GYRO = ["ax", "ay", "az"], ["gx", "gy", "gz"]
T_MS = WALK["t_ms"]


def clock(start, pattern="%Y-%m-%d %H:%M:%S.%f", t_ms=T_MS):
    return (pd.Timestamp(start) + pd.to_timedelta(t_ms, unit="ms")).dt.strftime(pattern)


@pytest.fixture
def read(tmp_path):
    def read(frame, header=True, **options):
        frame.to_csv(tmp_path / "r.csv", index=False, header=header)
        return api.read(tmp_path / "r.csv", **options)

    return read


def timed(times, name="time", frame=WALK):
    return pd.concat([times.rename(name), frame[ACCEL]], axis="columns")


def assert_is_the_walk(got):
    np.testing.assert_allclose(got.values[:, :3], WALK[ACCEL], atol=1e-4)
    np.testing.assert_allclose(got.clock.t_ms, T_MS, atol=1)


TIMES = {
    "micros() wraps": timed((T_MS * 1000 - 3_000_000) % 2**32, "micros"),
    "a signed counter wraps": timed((T_MS * 1000 - 3_000_000) % 2**32 - 2**31),
    "ticks_us() wraps": timed((T_MS * 1000 - 9_000_000) % 2**30),
    "16 bits wrap": timed((T_MS + 60_000) % 2**16, "millis"),
    "mm:ss passes the hour": timed(clock("2025-05-06 09:59:55", "%M:%S.%f")),
    "12:59 becomes 01:00": timed(clock("2025-05-06 12:59:55", "%I:%M:%S.%f")),
    "newest first": timed(T_MS / 1000)[::-1],
    "newest first, over midnight": timed(clock("2025-05-06 23:59:55", "%H:%M:%S.%f"))[::-1],
    "a symbol in the name": timed(T_MS / 1000, "Elapsed time t (s)"),
    "an unknown name with a unit": timed(T_MS, "Laufzeit [ms]"),
    "fractions of a day": timed(0.5 + T_MS / 86_400_000),
    "minutes": timed(T_MS / 60_000, "Time (min)"),
}


@pytest.mark.parametrize("form", TIMES)
def test_times_are_put_right(form, read):
    assert_is_the_walk(read(TIMES[form]))


def test_a_restart_is_not_taken_for_a_wrap(read):
    with pytest.raises(CollarError, match="goes back"):
        read(timed((T_MS + 55_000) % 60_000, "millis"))


@pytest.mark.parametrize("day", [45_783.5, 739_743.5, 2_460_802.0])
def test_day_numbers(day, read):
    got = read(timed(day + T_MS / 86_400_000), header=False)
    assert_is_the_walk(got)
    assert got.origin.describe() == "2025-05-06 12:00:00.000"


@pytest.mark.parametrize("zone", ["+0200 [Europe/Oslo]", " Europe/Oslo", "+02:00 (Summer Time)"])
def test_a_zone_by_name(zone, read):
    got = read(timed(clock("2025-05-06 09:30") + zone))
    assert got.origin.describe() == "2025-05-06 09:30:00.000+02:00"


BURST_MS = pd.Series(T_MS.index // 60 * 120_000)


@pytest.mark.parametrize(
    "times",
    [
        clock("2025-05-06 09:30", t_ms=BURST_MS),
        clock("2025-05-06 09:30", t_ms=BURST_MS).where(T_MS.index % 60 == 0),
        BURST_MS // 1000 + 1_746_523_800,
    ],
    ids=["repeated", "once", "unix"],
)
def test_bursts_with_one_stamp_need_a_rate_and_keep_their_gaps(times, read):
    with pytest.raises(CollarError, match=r"every 60 samples, 120 s apart.*--rate"):
        read(timed(times))
    got = read(timed(times), rate=20)
    np.testing.assert_allclose(got.clock.t_ms, BURST_MS + T_MS.index % 60 * 50, atol=0.01)
    assert len(got.clock.runs) == 5


def test_a_rate_is_not_overruled_by_bursts_in_an_unknown_unit(read):
    with pytest.raises(CollarError, match="--time-unit"):
        read(timed(BURST_MS // 400), rate=20)
    assert len(read(timed(BURST_MS // 400), rate=20, time_unit="s").clock.runs) == 5


def test_times_cut_to_the_minute(read):
    long = shaking([("walk", 150, 0.3)], 25)
    frame = timed(clock("2026-03-02 09:00:40", "%d.%m.%Y %H:%M", long["t_ms"]), frame=long)
    for options in ({}, {"rate": 10}):
        with pytest.raises(CollarError, match=r"cut off the seconds.*that is 25\."):
            read(frame, **options)
    got = read(frame, rate=25)
    np.testing.assert_allclose(got.clock.t_ms, long["t_ms"], atol=0.01)
    assert got.origin.describe() == "2026-03-02 09:00:40.000"


@pytest.mark.parametrize("name", ["frame", "Sample No", "id", ""])
def test_numbered_rows_are_sorted_and_missing_numbers_are_a_gap(name, read):
    frame = timed(pd.Series(WALK.index + 7), name)
    got = read(frame.sample(frac=1, random_state=0), rate=25)
    assert_is_the_walk(got)
    assert "out of order" in got.notes[0]
    assert len(read(frame.drop(range(100, 150)), rate=25).clock.runs) == 2


def test_numbers_that_repeat_cannot_sort_the_rows(read):
    frame = timed(pd.Series(WALK.index % 64), "seq")
    assert_is_the_walk(read(frame, rate=25))
    with pytest.raises(CollarError, match=r"out of order.*--columns order="):
        read(frame.sample(frac=1, random_state=0), rate=25)


@pytest.mark.parametrize(("first", "end"), [(100, 150), (20, 280)])
def test_a_sleeping_logger_leaves_a_gap(first, end, read):
    frame = WALK[ACCEL] * 9.80665
    frame[first:end] = 0
    got = read(frame, rate=25)
    assert (len(got.clock.runs), got.problem) == (2, None)
    np.testing.assert_allclose(got.clock.t_ms, T_MS.drop(range(first, end)))


def tilting(per_dps):
    """A collar that rocks about its x axis, with a gyroscope that reads `per_dps` to a deg/s."""
    t_s = T_MS / 1000
    angle, dps = 0.6 * np.sin(2 * t_s), np.degrees(1.2 * np.cos(2 * t_s))
    gx = (dps * per_dps).round(0 if per_dps > 1 else 3)
    return WALK.assign(ay=np.sin(angle), az=np.cos(angle), gx=gx, gy=0, gz=0)


@pytest.mark.parametrize(("per_dps", "said"), [(np.pi / 180, "rad/s"), (16.4, "raw counts")])
def test_gravity_shows_that_the_gyroscope_is_not_in_degrees(per_dps, said, read):
    assert said in read(tilting(per_dps)).problem.split("Give --gyro-unit")[0]
    assert read(tilting(1)).problem is None


@pytest.mark.parametrize(("scale", "hz"), [(1, 5), (9.80665, 4.5), (2048, 6.3)])
def test_hard_shaking_still_has_gravity(scale, hz, read):
    t_s = np.arange(500) / 100
    wave = 6 * np.sin(2 * np.pi * hz * t_s)
    frame = pd.DataFrame({"ax": wave, "ay": np.roll(wave, 5), "az": 1 + 0 * wave})
    got = read(frame * scale, rate=100)
    assert got.problem is None
    np.testing.assert_allclose(got.values, frame, atol=1e-4)
    assert "gravity has been removed" in read(frame.assign(az=0) * scale, rate=100).problem


def test_a_wrong_unit_in_the_header_is_not_called_missing_gravity(read):
    assert "--accel-unit" in read(WALK[ACCEL].add_suffix(" (m/s2)"), rate=25).problem


def test_other_sensors_are_not_taken_for_a_gyroscope(read):
    got = read(timed(T_MS).assign(light=T_MS % 7, button=0, celsius=18.5), header=False)
    assert (got.axes, "time,ax,ay,az,-,-,-" in got.notes[0]) == (3, True)
    cold = timed(T_MS).assign(light=T_MS % 7, volts=3 + T_MS % 9 / 10, celsius=-1 - T_MS % 11)
    assert read(cold, header=False).axes == 3
    compass = pd.concat([timed(T_MS), WALK[GYRO] + [31.5, 0, 40]], axis="columns")
    assert "unlike a gyroscope" in read(compass, header=False).problem


def test_a_gyroscope_is_matched_by_part_of_its_name_or_else_noted(read):
    one, other = WALK[ACCEL].add_prefix("IMU1_"), WALK[ACCEL].add_prefix("IMU12_")
    accels = pd.concat([one, other], axis="columns").add_suffix("_body")
    frame = accels.join((WALK[GYRO] * 9000).add_prefix("IMU1_"))
    assert read(frame, rate=25, sensor="imu1").axes == 6
    got = read(frame, rate=25, sensor="imu12body")
    assert (got.axes, "'IMU1_gx', 'IMU1_gy', 'IMU1_gz' are not read" in got.notes[0]) == (3, True)


def test_physics_toolbox(read):
    frame = tilting(np.pi / 180)
    names = ["time", "gFx", "gFy", "gFz", "ax", "ay", "az", "wx", "wy", "wz"]
    parts = [T_MS / 1000, frame[ACCEL], WALK[GYRO], frame[GYRO]]
    got = read(pd.concat(parts, axis="columns").set_axis(names, axis="columns"))
    np.testing.assert_allclose(got.values[:, :4], tilting(1)[[*ACCEL, "gx"]], atol=0.05)


@pytest.mark.parametrize(
    ("header", "row", "options"),
    [
        ("start (min),end (min),label", "0.05,0.1", {}),
        ("Start [m],Stop [m],Behavior", "0.05,0.1", {}),
        ("minutes_start,minutes_end,label", "0.05,0.1", {}),
        ("Anfang (min),Ende (min),Verhalten", "0.05,0.1", {}),
        ("start (s),duration (ms),label", "3,3000", {}),
        ("start_s,end_ms,label", "3,6000", {}),
        ("start (s),minutes,label", "3,0.05", {}),
        ("start,duration in minutes,label", "0:03,0.05", {}),
        ("start (h),end (h),label", "0.00083333,0.00166667", {}),
        ("start_frame,end_frame,label", "90,180", {"fps": 30}),
        ("start_idx,end_idx,label", "75,150", {"fps": 25}),
        ("Frame start,Frame end,start time,end time,label", "90,180,3,6", {}),
    ],
)
def test_a_unit_in_a_label_header_holds(header, row, options, read, tmp_path):
    (tmp_path / "l.csv").write_text(f"{header}\n{row},eat\n")
    got = read(WALK, labels=tmp_path / "l.csv", **options)
    assert (got.marks[0].start_ms, got.marks[0].end_ms) == pytest.approx((3000, 6000), abs=1)


def test_hours_and_minutes_are_not_minutes_and_seconds(collarkit):
    Path("l.csv").write_text("start (hh:mm),end (hh:mm),label\n0:01,0:03,eat\n")
    assert collarkit("inspect", "l.csv", "--json").json["labels"] == {"eat": 120}


def test_a_spreadsheets_error_is_not_a_comment_and_spellings_are_one_label(collarkit):
    Path("l.txt").write_text("# Tom\n0.0\t1.0\teat\n1.0\t3.0\tEat\n")
    assert collarkit("inspect", "l.txt", "--json").json["labels"] == {"eat": 3}
    Path("l.txt").write_text("0.0\t1.0\teat\n#REF!\t2.0\tsit\n2.0\t3.0\teat\n")
    assert "line 2" in collarkit.fails("inspect", "l.txt")


def test_boris_categories_and_modifiers(collarkit):
    Path("l.csv").write_text(
        "Behavior,Behavioral category,Modifier #1,Behavior type,Start (s),Stop (s)\n"
        "lying,posture,,STATE,0,8\nstanding,posture,alert,STATE,8,12\n"
        "grooming,action,,STATE,2,7\nbark,sound,,POINT,9,9\n"
    )
    words = ["inspect", save(WALK, Path("r.csv")), "--labels", "l.csv", "--json"]
    assert "'action', 'posture'. Choose one with --label-category" in collarkit.fails(*words)
    assert "no category 'x'" in collarkit.fails(*words, "--label-category", "x")
    result = collarkit(*words, "--label-category", "Posture")
    assert result.json["labels"] == {"lying": 8, "standing": 4}
    assert result.json["events"] == {"bark": 1}
    assert "--label-column 'Modifier #1'" in result.err
    result = collarkit(*words, "--label-category", "posture", "--label-column", "Modifier #1")
    assert result.json["labels"] == {"lying": 8, "alert": 4}
