"""Training, scoring and counting short events. The dog is simulated."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from collarkit.events import train as training
from collarkit.events.detector import Size, training_rows, with_false_alarms
from collarkit.events.evaluate import RULE_TITLE, evaluate_event
from collarkit.events.rule import rule_impulses, rule_model
from collarkit.events.scores import counted_spans, score_events
from collarkit.events.truth import make_timeline
from collarkit.events.tune import tune_to_collar
from collarkit.inference.predict import predict_events
from collarkit.loading.read import read_recording
from collarkit.recordings.resample import resample
from collarkit.simulation.dog import simulate_dog
from collarkit.training.event_labels import spans_of
from collarkit.training.options import Options
from collarkit_codegen.spec.catalogue import FEATURES
from collarkit_codegen.spec.model_file import load_model, save_model
from support.models import sampling
from support.recordings import save, shaking


@pytest.fixture(scope="module")
def dogs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dogs")
    return [save(simulate_dog(seed, 300), folder / f"dog{seed}" / "day.csv") for seed in range(4)]


@pytest.fixture(scope="module")
def study(dogs):
    return training.train_event(list(map(read_recording, dogs[:3])), "bark", None, Options())


@pytest.fixture
def small(monkeypatch):
    """Trains one small forest, for tests that do not depend on the detector's quality."""
    monkeypatch.setattr(training, "FULL_SIZES", (Size("forest", 20),))


def jolted(at_s, seconds=60, size_g=0.5, rate_hz=52):
    """A still recording with one sharp sample at each of these times, which are labelled."""
    frame = shaking([("", seconds, 0)], rate_hz)
    frame[["ax", "ay", "az"]] = [0, 0, 1] + (frame[["ax", "ay", "az"]] - [0, 0, 1]) / 10
    rows = np.rint(np.array(at_s) * rate_hz).astype(int)
    frame.loc[rows, "ax"] += size_g
    frame.loc[rows, "label"] = "bark"
    return frame


def timeline_of(frame, path=Path("r.csv")):
    settings = sampling(104, 26, 52, axes=3)
    recordings = [read_recording(save(frame, path))]
    runs = [resample(recordings[0], settings)]
    return make_timeline(recordings, ["bark"], settings, runs, [FEATURES["jolt"]])


def scored(timeline, flagged):
    counted = counted_spans(timeline, flagged, rule_impulses(timeline.jolts.sampling))
    return score_events(timeline, flagged * 1.0, flagged, counted)


def test_a_trained_model_is_not_fooled_where_the_rule_is(study, dogs):
    assert [str(one.size) for one in study.contenders if not one.size.leaves] == [
        "forest of 300",
        "boosting of 200",
        "forest of 300, retrained",
        "boosting of 200, retrained",
    ]
    assert study.winner.score.f1.value == max(c.score.f1.value for c in study.contenders if c.fits)
    assert (study.model.training.held_out, study.model.sampling.rate_hz) == ("animals", 104)
    assert study.model.training.agreement >= 0.995
    scores = evaluate_event(study.model, [read_recording(dogs[3])], None)
    trained, rule = scores["this model"], scores[RULE_TITLE]
    assert trained.events == rule.events >= 8
    assert trained.recall.value >= 0.75
    assert trained.false_alarms <= 3
    assert rule.false_alarms >= 10


@pytest.mark.parametrize("every_s", [0.5, 0.7, 1.5, 4, 60])
@pytest.mark.parametrize("detector", ["rule", "trained"])
def test_barks_at_any_pace_are_counted_within_a_tenth(study, tmp_path, detector, every_s):
    model = study.model if detector == "trained" else rule_model("bark", study.model.sampling)
    frame = simulate_dog(11, 10 + 30 * every_s, every_s=every_s)
    recording = read_recording(save(frame, tmp_path / "r.csv"))
    labelled, rows = spans_of(recording, ["bark"]), predict_events(model, recording)
    assert len(rows) == pytest.approx(len(labelled), rel=0.1)
    assert np.abs(rows["start_ms"].to_numpy()[:, None] - labelled[:, 0]).min(axis=1).max() < 150
    score = evaluate_event(model, [recording], None)["this model"]
    assert (score.counted, score.matched) == (len(rows), len(rows))


def test_a_shake_has_many_peaks_and_counts_once(dogs, small, tmp_path):
    model = training.train_event(list(map(read_recording, dogs)), "shake", None, Options()).model
    unseen = read_recording(save(simulate_dog(9, 600), tmp_path / "r.csv"))
    shakes = spans_of(unseen, ["shake"])
    assert len(shakes) >= 5
    for own in (model, rule_model("bark", model.sampling)):
        starts_ms = predict_events(own, unseen)["start_ms"]
        assert {starts_ms.between(start - 100, end).sum() for start, end in shakes} == {1}


def test_the_held_out_errors_are_counts_of_single_events(study):
    counts = np.sum([animal.events["bark"] for animal in study.model.training.animals], axis=0)
    score = study.winner.score
    assert counts.tolist() == [score.events, score.matched, score.counted]


def test_calibration_wins_back_the_barks_that_a_padded_collar_muffles(study, tmp_path):
    short, later = (
        [read_recording(save(simulate_dog(7, seconds, fit=0.3)[start:], tmp_path / "r.csv"))]
        for start, seconds in ((0, 240), (240 * 104, 720))
    )
    tuning = tune_to_collar(study.model, short, None)
    before, after = (
        evaluate_event(m, later, None)["this model"] for m in (study.model, tuning.model)
    )
    assert tuning.gain < 0.8
    assert after.found > before.found
    assert after.f1.value > before.f1.value


@pytest.mark.parametrize("board", ["nano33iot", "micropython"])
def test_it_runs_beside_an_activity_model_on_the_board(
    collarkit, study, cat_model_file, dogs, board
):
    small = study.model.body.model_copy(update={"trees": study.model.body.trees[:150]})
    model = study.model if board == "nano33iot" else study.model.model_copy(update={"body": small})
    save_model(model, Path("bark.json"))
    collarkit("combine", cat_model_file, "bark.json", "--board", board, "-o", "both.json")
    save(pd.read_csv(dogs[3])[: 60 * 104], Path("short.csv"))
    verdict = collarkit("verify", "both.json", "short.csv", "--board", board, "--json").json
    assert (verdict["windows"], verdict["mismatches"]) == (117, 0)
    alone, together = (
        collarkit("predict", name, dogs[3], "--events").out for name in ("bark.json", "both.json")
    )
    assert alone == together


def test_shrinking_for_an_uno_shows_what_it_cost(collarkit, dogs):
    options = ("--event", "bark", "--board", "uno", "--model", "forest", "--report", "r.html")
    said = collarkit("train", *dogs[:2], *options, "-o", "m.json").out
    assert re.search("the forest of 300(, retrained)? was replaced by the forest of", said)
    assert RULE_TITLE in said
    assert RULE_TITLE in Path("r.html").read_text()
    assert (
        collarkit("verify", "m.json", dogs[3], "--board", "uno", "--json").json["mismatches"] == 0
    )


def test_point_labels_from_audacity_train_a_model_with_context_features(collarkit, small):
    times_s = [7, 20, 33, 41, 55, 70]
    save(jolted(times_s, 80).drop(columns="label"), Path("r.csv"))
    Path("r.txt").write_text("".join(f"{t + 0.1}\t{t + 0.1}\tBark\n" for t in times_s))
    options = ("--event", "bark", "--features", "bark-context")
    said = collarkit("train", "r.csv", *options, "-o", "m.json").out
    assert "held-out blocks of time" in said
    assert "6 of 6" in said
    assert "With only 6 events" in said
    collarkit("predict", "m.json", "r.csv", "--events", "-o", "e.csv")
    events = pd.read_csv("e.csv")
    assert np.all((events["start_ms"] / 1000 <= times_s) & (times_s <= events["end_ms"] / 1000))


@pytest.mark.parametrize(("options", "window_s"), [((), 4), (("--window", 2), 2)])
def test_a_long_event_gets_a_longer_window_and_counts_once(collarkit, small, options, window_s):
    save(shaking([("", 25, 0.05), ("roll", 10, 0.5)] * 6), Path("r.csv"))
    collarkit("train", "r.csv", "--event", "roll", *options, "-o", "m.json")
    assert load_model(Path("m.json")).sampling.window_samples == 26 * window_s
    assert collarkit("predict", "m.json", "r.csv", "--events").out.count(",roll,") == 6


def test_clips_in_a_folder_for_each_class(collarkit, small):
    for n in range(12):
        name = "bark" if n < 5 else "not_bark"
        frame = shaking([(name, 2, 0.9 if n < 5 else 0.1)], rate_hz=100, seed=n)
        save(frame, Path(f"clips/{name}/{n}.csv"))
    result = collarkit("train", "clips", "--event", "bark", "-o", "m.json")
    assert "held-out recordings" in result.out
    assert "5 of 5" in result.out
    assert "shortened to fit the clips" in result.err


def test_the_rule_needs_no_data_and_counts_each_event_once(collarkit):
    collarkit("rule", "--model-rate", 52, "-o", "rule.json")
    frame = jolted([10, 10.7, 30], size_g=6.7 / 52)
    frame.loc[45 * 52, "ax"] += 6.3 / 52
    save(frame, Path("r.csv"))
    assert collarkit("predict", "rule.json", "r.csv").out.count(",bark,") == 9
    assert collarkit("predict", "rule.json", "r.csv", "--events").out.count(",bark,") == 3
    score = collarkit("evaluate", "rule.json", "r.csv", "--json").json["events"]["bark"]
    assert score["this model"] == score[RULE_TITLE] | {
        name: score["this model"][name] for name in ("roc_auc", "pr_auc")
    }
    assert (
        collarkit("verify", "rule.json", "r.csv", "--board", "uno", "--json").json["mismatches"]
        == 0
    )
    collarkit("rule", "--board", "uno", "-o", "uno.json")
    assert load_model(Path("uno.json")).sampling.rate_hz == 52


def test_scores_cover_all_the_time_and_have_exact_intervals(collarkit):
    timeline = timeline_of(jolted([10, 30, 50, 70, 90], 3600))
    flagged = timeline.positive.copy()
    flagged[[1000, 1001, 2000]] = True
    score = scored(timeline, flagged)
    assert (score.found, score.false_alarms, score.counted) == (5, 2, 5)
    assert vars(score.recall) == pytest.approx({"value": 1, "low": 0.025**0.2, "high": 1})
    rate = {"value": 2, "low": 0.242, "high": 7.22}
    assert vars(score.false_alarms_an_hour) == pytest.approx(rate, rel=0.01)
    assert score.f1.value == pytest.approx(10 / 12)


def test_a_detector_that_flags_everything_scores_badly(collarkit):
    timeline = timeline_of(jolted([10, 30]))
    assert scored(timeline, np.ones(len(timeline), bool)).precision.value < 0.1


def test_counted_events_are_matched_one_to_one(collarkit):
    frame = jolted([10, 20, 30, 40, 50])
    frame.loc[[10 * 52 + 18, 35 * 52, 45 * 52], "ax"] += 0.5
    frame.loc[10 * 52 : 11 * 52, "label"] = "bark"  # one label, with two impulses in it
    frame.loc[44 * 52 : 46 * 52, "label"] = "unsure"
    timeline = timeline_of(frame)
    score = scored(timeline, timeline.end_ms < 49_000)
    assert (score.events, score.counted, score.matched) == (5, 6, 4)
    assert score.count_error == pytest.approx(0.2)
    assert (score.count_precision.value, score.count_recall.value) == pytest.approx((4 / 6, 0.8))


def test_retraining_adds_the_rare_movements_that_a_first_pass_takes_for_events(collarkit):
    frame = jolted(range(10, 200, 20), 600)
    frame.loc[np.arange(300, 600, 6) * 52, "ax"] += 0.45
    timeline = timeline_of(frame)
    alike = timeline.features[:, 0] > 100
    quiet = timeline.negative & ~alike
    rows = np.append(np.flatnonzero(timeline.positive), np.flatnonzero(quiet)[:50])
    more = with_false_alarms(Size("forest", 20), timeline, rows, np.flatnonzero(timeline.negative))
    added = np.setdiff1d(more, rows)
    assert len(added) >= timeline.positive.sum()
    assert alike[added].all()


def test_negatives_are_capped_and_no_fold_learns_from_its_own_samples(collarkit):
    timeline = timeline_of(jolted([10, 30, 50, 70, 90, 93], 200))
    rows = training_rows(timeline, np.ones(len(timeline), bool), timeline.features[:, 0], 100)
    assert (
        timeline.negative[rows].sum()
        == 2 * timeline.positive[rows].sum()
        == 2 * timeline.positive.sum()
    )
    split = timeline.split(["a"])
    assert split.count == 5
    for number in range(split.count):
        held, learn = split.fold == number, split.training_mask(number)
        assert timeline.positive[held].any()
        assert np.abs(timeline.start_ms[learn][:, None] - timeline.start_ms[held]).min() == 2000


def test_unsure_time_is_neither_positive_nor_negative(collarkit):
    frame = jolted([10])
    frame.loc[30 * 52 : 40 * 52, "label"] = "unsure"
    timeline = timeline_of(frame)
    assert not (timeline.negative | timeline.positive)[
        (timeline.end_ms > 30_000) & (timeline.start_ms < 40_000)
    ].any()
    assert len(spans_of(read_recording(Path("r.csv")), ["bark"])) == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("train", "r.csv", "--event", "jump"), "No label is 'jump'. The recordings have 'bark'"),
        (("train", "r.csv", "--event", "bark"), "hold 2 of 'bark', and training needs 4"),
        (
            ("train", "r.csv", "--event", "bark", "--fold-rare"),
            "--fold-rare does not apply to --event",
        ),
        (("train", "r.csv", "--event", "bark", "--model", "tree"), "forest or boosting"),
        (("train", "r.csv", "--false-alarms", 2), "Give --event"),
        (("tune", "rule.json", "r.csv"), "calibrating needs 3"),
        (("combine", "rule.json", "cat.json"), "not a model of a single event"),
        (("combine", "cat.json", "rule.json"), "Their rates are 26, 25 Hz"),
        (("combine", "cat.json", "fast.json", "--board", "uno"), "no log to count events in"),
        (("rule", "--event", "unknown"), "cannot be a class"),
    ],
)
def test_bad_input_is_named(collarkit, cat_model, words, message):
    save(jolted([10, 30]), Path("r.csv"))
    save_model(cat_model, Path("cat.json"))
    collarkit("rule", "--model-rate", 25, "-o", "rule.json")
    collarkit("rule", "-o", "fast.json")
    assert message in collarkit.fails(*words, "-o", "m.json")
    assert not Path("m.json").exists()
