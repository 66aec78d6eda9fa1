"""Time budgets: what a day is, overlaps, unobserved time, and many files."""

import io
import shutil
import tracemalloc
from pathlib import Path

import joblib
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster

import collarkit as api
from collarkit.budgets import gather
from collarkit_codegen.spec.model import Rule, Stillness
from support import released
from support.recordings import REST, RUN, WALK, save, shaking

QUICK = {"model": "tree", "features": "gravity"}
VERSION_1 = released.FILES / "models/minimal.json"
THREE_MINUTES = shaking([("", 60, 0), ("", 60, 0.3), ("", 60, 0.9)], seed=9).drop(columns="label")


def dated(frame, start, suffix=""):
    times = pd.Timestamp(start) + pd.to_timedelta(frame["t_ms"] - frame["t_ms"].iloc[0], "ms")
    stamps = times.dt.strftime("%Y-%m-%d %H:%M:%S.%f") + suffix
    return frame.drop(columns="t_ms").assign(time=stamps)


def write(files):
    for name, frame in files.items():
        save(frame, Path("study", name))


def minutes(table, *keys):
    return table.groupby(list(keys or ["behaviour"]))["minutes"].sum().to_dict()


def near(expected):
    return pytest.approx(expected, abs=0.05)


@pytest.fixture(autouse=True)
def one_process(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with joblib.parallel_config(n_jobs=1):
        yield


@pytest.fixture(scope="module")
def model():
    frames = [shaking([REST, WALK, RUN] * 2, seed=n).assign(animal=f"pet {n}") for n in range(3)]
    return api.train(frames, count=["run"], **QUICK)


def test_days_turn_at_midnight_and_add_up_to_their_length(model):
    write({"rex/a.csv": dated(THREE_MINUTES, "2025-06-01 23:58:30")})
    table = api.budget(model, "study", timezone="Europe/Oslo")
    got = minutes(table, "day", "behaviour")
    assert got["2025-06-01", "rest"] == near(1)
    assert got["2025-06-01", "walk"] == got["2025-06-02", "walk"] == near(0.5)
    assert got["2025-06-02", "unknown"] == near(1438.5)
    assert minutes(table, "day") == near({"2025-06-01": 1440, "2025-06-02": 1440})
    assert table.dropna(subset="events").set_index("day")["events"].tolist() == [0, 1]
    seen = table[table["behaviour"].isin(model.classes)]
    assert (seen["minutes_low"] <= seen["minutes"]).all()
    assert (seen["minutes"] <= seen["minutes_high"]).all()
    assert "Europe/Oslo" in " ".join(table.attrs["notes"])


@pytest.mark.parametrize(("zone", "day"), [(None, "2025-06-02"), ("UTC", "2025-06-01")])
def test_a_files_own_zone_holds_unless_another_is_given(model, zone, day):
    write({"rex/a.csv": dated(THREE_MINUTES, "2025-06-02 03:00", "+10:00")})
    assert set(api.budget(model, "study", timezone=zone)["day"]) == {day}


def test_the_day_that_summer_time_begins_has_23_hours(model):
    before, after = THREE_MINUTES[:1560], THREE_MINUTES[1560:]
    frame = pd.concat([dated(before, "2025-03-30 01:59"), dated(after, "2025-03-30 23:58")])
    write({"rex/a.csv": frame})
    table = api.budget(model, "study", timezone="Europe/Oslo")
    assert minutes(table, "day") == near({"2025-03-30": 1380})
    assert minutes(table)["unknown"] == near(1377)


def test_gaps_and_missing_days_are_unknown_and_never_rest(model):
    rest = shaking([("", 180, 0)])
    rest = pd.concat([rest[:1560], rest[3120:]])
    write({"rex/a.csv": dated(rest, "2025-06-01 12:00"), "tom/a.csv": rest})
    write({"rex/b.csv": dated(THREE_MINUTES, "2025-06-03 12:00")})
    got = minutes(api.budget(model, "study", timezone="UTC"), "day", "behaviour")
    assert (got["2025-06-01", "rest"], got["2025-06-01", "unknown"]) == near((2, 1438))
    assert {k: v for k, v in got.items() if "2025-06-02" in k} == {("2025-06-02", "unknown"): 1440}
    assert (got["day 1 of a.csv", "rest"], got["day 1 of a.csv", "unknown"]) == near((2, 1))


@pytest.mark.parametrize("stamped", ["both", "one", "neither"])
def test_overlapping_files_of_one_animal_count_once(model, stamped):
    first, second = THREE_MINUTES[:3900], THREE_MINUTES[1560:]
    second = second.assign(t_ms=second["t_ms"] - 60_000)
    first = dated(first, "2025-06-01 12:00") if stamped != "neither" else first
    second = dated(second, "2025-06-01 12:01") if stamped == "both" else second
    write({"rex/a.csv": first, "rex/b.csv": second, "rex/c.csv": second, "tom/a.csv": second})
    table = api.budget(model, "study", timezone="UTC")
    rex = table[table["animal"] == "rex"]
    assert [minutes(rex)[name] for name in ("rest", "walk", "run")] == near([1, 1, 1])
    assert (rex["day"].nunique(), rex["events"].sum()) == (1, 1)
    assert minutes(table, "animal", "behaviour")["tom", "walk"] == near(1)
    assert "counted once" in " ".join(table.attrs["notes"])


def test_a_second_file_fills_the_gap_in_the_first(model):
    whole = dated(THREE_MINUTES, "2025-06-01 12:00")
    write({"rex/a.csv": pd.concat([whole[:1560], whole[3120:]]), "rex/b.csv": whole[780:3900]})
    got = minutes(api.budget(model, "study", timezone="UTC"))
    assert got == near({"rest": 1, "walk": 1, "run": 1, "unknown": 1437, "off": 0})


def test_files_with_no_dates_stay_apart_and_say_what_a_day_is(model):
    clock = dated(shaking([WALK] * 6), "2025-06-01 23:59")
    write({"rex/a.csv": THREE_MINUTES, "rex/b.csv": clock.assign(time=clock["time"].str[11:])})
    table = api.budget(model, "study")
    expected = {"day 1 of a.csv": 3, "day 1 of b.csv": 1440, "day 2 of b.csv": 1440}
    assert minutes(table, "day") == near(expected)
    assert "24 hours from its first sample" in " ".join(table.attrs["notes"])


def test_animals_come_from_a_column_or_from_enough_of_the_folders_path(model):
    both = pd.concat([shaking([WALK], seed=n).assign(animal=f"id {n}") for n in (4, 5)])
    write({"x/rex/a.csv": THREE_MINUTES, "y/rex/a.csv": THREE_MINUTES, "both.csv": both})
    assert list(api.budget(model, "study")["animal"].unique()) == ["id 4", "id 5", "x/rex", "y/rex"]
    assert set(api.budget(model, "study/both.csv", animal="id 5")["animal"]) == {"id 5"}
    with pytest.raises(api.CollarError, match="no animal 'z'"):
        api.budget(model, "study/both.csv", animal="z")


def test_files_of_one_name_get_days_of_their_own(model):
    write({f"week{n}/a.csv": shaking([WALK], seed=n).assign(animal="rex") for n in (4, 5)})
    assert set(api.budget(model, "study")["day"]) == {f"day 1 of week{n}/a.csv" for n in (4, 5)}


def test_a_collar_that_lies_still_is_off_from_the_start_of_the_stillness(model):
    model = model.model_copy(update={"stillness": Stillness(minutes=1)})
    got = minutes(api.budget(model, shaking([("", 60, 0.3), ("", 120, 0)])))
    assert (got["walk"], got["rest"], got["off"]) == near((1, 0, 2))


def test_a_label_made_by_a_rule_has_the_interval_of_its_class(model):
    rules = [Rule(when="rest", becomes="asleep", after_windows=60)]
    table = api.budget(model.model_copy(update={"rules": rules}), THREE_MINUTES)
    asleep = table.set_index("behaviour").loc["asleep"]
    assert asleep["minutes_low"] < asleep["minutes"] < asleep["minutes_high"]


def test_a_model_with_no_held_out_animals_says_why_it_has_no_intervals(model):
    old = model.model_copy(update={"training": model.training.model_copy(update={"animals": None})})
    alone = api.train(shaking([REST, WALK] * 2), **QUICK)
    for one, reason in ((old, "too old"), (alone, "blocks of time"), (VERSION_1, "no intervals")):
        table = api.budget(one, THREE_MINUTES)
        assert table[["minutes_low", "minutes_high"]].isna().all(axis=None)
        assert reason in table.attrs["notes"][-1]


def test_an_event_model_beside_the_main_one_adds_counts_with_intervals(model):
    barks = [shaking([("", 4, 0), ("bark", 0.5, 1.5)] * 8, rate_hz=52, seed=n) for n in range(3)]
    pets = [frame.assign(animal=f"pet {n}") for n, frame in enumerate(barks[:2])]
    both = api.combine(model, api.train(pets, event="bark", model="forest", model_rate=52))
    bark = api.budget(both, barks[2]).set_index("behaviour").loc["bark"]
    counted = (api.predict(both, barks[2], events=True)["event"] == "bark").sum()
    assert bark["events_low"] <= bark["events"] == counted < bark["events_high"]
    assert pd.isna(bark["minutes"])


def test_the_command_gives_the_same_table_and_can_be_run_again(collarkit, model):
    write({"=rex/a.csv": THREE_MINUTES, "tom/a.csv": dated(THREE_MINUTES, "2025-06-01 12:00")})
    model.save("m.json")
    table = api.budget(model, "study")
    collarkit("budget", "m.json", "study", "-o", "study/budget.csv")
    printed = collarkit("budget", "m.json", "study").out
    assert printed == Path("study/budget.csv").read_text()
    assert printed == table.to_csv(index=False, lineterminator="\n").replace("=rex", "'=rex")
    found = collarkit("budget", "m.json", "study", "--json").json
    assert [row["minutes"] for row in found["rows"]] == table["minutes"].tolist()
    assert (found["rows"][0]["animal"], found["rows"][0]["events"]) == ("=rex", None)
    assert list(pd.read_csv(io.StringIO(printed)))[:4] == ["animal", "day", "behaviour", "minutes"]
    assert "already exists" in collarkit.fails(
        "budget", "m.json", "study", "-o", "study/budget.csv"
    )
    assert "single file" in collarkit.fails("budget", "m.json", "study", "--start", "12:00")


@pytest.mark.parametrize(
    "words", ["budget m.json study -o out", "train study -o out", "evaluate m.json study"]
)
def test_every_bad_file_is_named_at_once(collarkit, model, words):
    good = shaking([REST, WALK])
    write({"a/good.csv": good, "b/no_gravity.csv": good.assign(az=good["az"] - 1)})
    Path("study/a/empty.csv").write_text("")
    Path("study/b/words.csv").write_text("t_ms,ax,ay,az\nno,numbers,at,all\n")
    model.save("m.json")
    result = collarkit.run(*words.split())
    assert (result.status, result.out, Path("out").exists()) == (1, "", False)
    assert all(name in result.err for name in ("empty.csv", "words.csv", "no_gravity.csv"))
    assert "good.csv" not in result.err
    assert str(Path.cwd()) not in result.err


def test_memory_does_not_grow_with_the_number_of_files(model):
    def peak_bytes(count):
        shutil.rmtree("study", ignore_errors=True)
        write({f"rex/{n}.csv": shaking([("", 600, 0.3)], seed=n) for n in range(count)})
        tracemalloc.start()
        try:
            api.budget(model, "study")
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak_bytes(16) < 1.2 * peak_bytes(2)


def test_it_runs_unchanged_in_processes_and_on_a_dask_cluster(model):
    write({f"pet{n}/a.csv": shaking([REST, WALK, RUN], seed=n) for n in range(5, 8)})
    expected = api.budget(model, "study")
    pd.testing.assert_frame_equal(api.budget(model, "study", jobs=2), expected)
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    # Even with no dashboard, the scheduler serves a status page, so give that a free port too.
    local["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        Client(cluster) as client,
        joblib.parallel_config(backend="dask"),
    ):
        pd.testing.assert_frame_equal(api.budget(model, "study"), expected)
        has_worked = client.run(lambda dask_worker: dask_worker.state.executed_count)
        processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
        sockets = [one for process in processes for one in process.net_connections()]
    assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}
    assert sum(has_worked.values()) == 3


def test_the_number_of_jobs_comes_from_joblibs_configuration(model, monkeypatch):
    made = []

    def parallel(*words, **options):
        made.append(joblib.Parallel(*words, **options))
        return made[-1]

    monkeypatch.setattr(gather, "Parallel", parallel)
    with joblib.parallel_config(backend="threading", n_jobs=3):
        api.budget(model, THREE_MINUTES)
    monkeypatch.setattr(gather, "cpu_count", lambda: 2)
    with joblib.parallel_config(backend="threading", n_jobs=None):
        api.budget(model, [THREE_MINUTES] * 3)
    assert [one.n_jobs for one in made] == [3, 2]
