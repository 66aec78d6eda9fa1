from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from collarkit.loading.read import read_recording
from collarkit.training.options import Options
from collarkit.training.prepare import prepare
from collarkit_codegen.spec.catalogue import FEATURES
from collarkit_codegen.spec.choices import KINDS
from collarkit_codegen.spec.model_file import load_model
from support.recordings import REST, RUN, WALK, record, save, shaking


def _clipped(file):
    frame = pd.read_csv(file)
    return frame.assign(**frame[["ax", "ay", "az"]].clip(-2, 2))


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_learns_and_the_same_input_gives_the_same_file(collarkit, cats, kind):
    options = ("--model", kind, "--features", "context")
    collarkit("train", cats[0], cats[1], *options, "-o", "a.json")
    collarkit("train", cats[1].parent, cats[0].parent, *options, "-o", "b.json")
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()
    assert load_model(Path("a.json")).training.agreement >= 0.995
    assert collarkit("evaluate", "a.json", cats[2], "--json").json["accuracy"] > 0.5


def test_the_reported_score_matches_evaluating_each_held_out_animal(collarkit, cats):
    options = ("--model", "centroid", "--features", "context", "--smoothing", 2)
    options += ("--step", 0.5, "--force", "-o", "m.json")  # three cats might get a longer step
    # Clipped, so that every choice of cats gives the same sensor range.
    cats = [save(_clipped(cat), Path(cat.parent.name, cat.name)) for cat in cats]
    right = windows = 0
    for held in cats:
        collarkit("train", *(cat for cat in cats if cat != held), *options)
        scored = collarkit("evaluate", "m.json", held, "--json").json
        right += sum(row[name] for name, row in scored["confusion"].items())
        windows += scored["windows"]
    collarkit("train", *cats, *options)
    score = load_model(Path("m.json")).training.score
    assert (score.windows, score.accuracy) == (windows, pytest.approx(right / windows, abs=0.02))


def test_animals_with_opposite_labels_give_a_low_score(trained):
    swapped = [("rest", 20, 0.3), ("walk", 20, 0)]
    model, _ = trained(*record({"a/1.csv": [REST, WALK], "b/1.csv": swapped}), "--model", "tree")
    assert model.training.score.accuracy < 0.2


@pytest.mark.parametrize(
    ("files", "held_out", "optimistic"),
    [
        ({"a/1.csv": [REST], "a/2.csv": [WALK], "b/1.csv": [REST, WALK]}, "animals", False),
        ({f"{n}/1.csv": [REST, WALK] for n in range(7)}, "animals", False),
        ({"1.csv": [REST, WALK], "2.csv": [WALK, REST]}, "recordings", False),
        ({f"{b[0]}/{n}.csv": [b] for b in (REST, WALK) for n in (1, 2)}, "recordings", False),
        ({f"{b[0]}{n}.csv": [b] for b in (REST, WALK) for n in range(4)}, "recordings", False),
        ({"1.csv": [REST, WALK]}, "blocks of time", True),
        ({"rest.csv": [REST], "walk.csv": [WALK]}, "blocks of time", True),
        ({"1.csv": [REST, WALK], "2.csv": [REST, WALK], "3.csv": [RUN]}, "blocks of time", True),
    ],
)
def test_it_says_what_was_held_out(trained, files, held_out, optimistic):
    model, said = trained(*record(files))
    assert (model.training.held_out, model.training.optimistic) == (held_out, optimistic)
    assert f"held-out {held_out}" in said
    assert ("optimistic" in said) == optimistic
    assert model.training.score.macro_f1 > 0.85


def test_a_class_that_one_animal_shows_is_named(trained):
    model, said = trained(*record({"a/1.csv": [REST, WALK, RUN], "b/1.csv": [REST, WALK]}))
    assert "Only one animal shows 'run'" in said
    assert model.training.score.classes["run"].f1 == 0


def test_no_training_window_or_copy_shares_a_sample_with_a_scored_one(collarkit, monkeypatch):
    monkeypatch.setattr("collarkit.training.copies._sensed", lambda piece, *_: piece)
    frame = shaking([REST, WALK, REST, WALK])
    # gx holds each sample's index, so a window's gx_min and gx_max tell which samples it holds.
    frame = frame.assign(gx=frame.index / 10, gy=0, gz=0)
    recording = read_recording(save(frame, Path("1.csv")))
    dataset = prepare([recording], None, Options(feature_sets=("axes",)), []).dataset
    ends = [dataset.features.index(FEATURES[name]) for name in ("gx_min", "gx_max")]
    for fold in range(dataset.split.count):
        held = dataset.examples.features[dataset.split.fold == fold][:, ends]
        scored = np.unique([np.arange(first, last + 1) for first, last in held])
        trained_on = dataset.examples.features[dataset.split.training_mask(fold)][:, ends]
        assert np.abs(trained_on[:, :1] - held[:, 0]).min() == 52
        assert not np.isin(
            dataset.spliced.features[dataset.spliced.fold != fold][:, ends], scored
        ).any()
        assert np.isin(
            dataset.spliced.features[dataset.spliced.fold == fold][:, ends], scored
        ).all()
    assert (np.diff(dataset.spliced.truth) != 0).sum() > 5


def test_a_copy_of_a_recording_is_not_scored_against_it(trained):
    for name in ("a/1.csv", "b/copy.csv"):
        save(shaking([REST, WALK]), Path(name))
    model, said = trained("a", "b")
    assert "same samples" in said
    assert model.training.optimistic


def test_a_score_on_training_data_is_marked(collarkit, cat_model_file, cats):
    assert "optimistic" in collarkit("evaluate", cat_model_file, cats[0]).out
    assert "optimistic" not in collarkit("evaluate", cat_model_file, cats[2]).out


def test_a_class_map_merges_labels_and_leaves_out_the_rest(trained, collarkit):
    Path("c.toml").write_text('"très calme" = ["REST"]\nactive = ["walk", "run"]', "utf-8-sig")
    files = record({"1.csv": [REST, WALK, RUN, ("car", 20, 0.1)]})
    model, said = trained(*files, "--classes", "c.toml")
    assert model.classes == ["très calme", "active"]
    assert "'car'" in said
    assert list(collarkit("evaluate", "m.json", *files, "--json").json["classes"]) == model.classes


def test_without_a_map_case_does_not_matter_and_unsure_is_no_class(trained):
    model, _ = trained(*record({"1.csv": [REST, WALK, ("Walk ", 9, 0.3), ("Unsure", 20, 0.1)]}))
    assert model.classes == ["rest", "walk"]


def test_windows_that_lost_samples_are_left_out_and_flagged(trained, collarkit):
    frame = shaking([REST, WALK, REST, WALK], 52)
    save(frame[~(frame["t_ms"].between(25_000, 35_000) & (frame.index % 2 == 0))], Path("1.csv"))
    model, said = trained("1.csv")
    flagged = collarkit("predict", "m.json", "1.csv").out.count("possibly_inaccurate")
    assert 17 <= flagged <= 25
    assert f"{flagged} windows with too few" in said
    assert model.training.score.windows == 157 - flagged


@pytest.mark.parametrize(
    ("recorded_hz", "board", "gyro", "rate_hz"),
    [
        (10, "uno", True, 13),
        (16.5, "uno", True, 13),
        (25, "nano33iot", True, 25),
        (104, "nano33iot", True, 26),
        (104, "uno", True, 26),
    ],
)
def test_the_rate_suits_the_data_and_the_board(trained, recorded_hz, board, gyro, rate_hz):
    files = record({"1.csv": [REST, WALK]}, rate_hz=recorded_hz, gyro=gyro)
    model, _ = trained(*files, "--board", board, "--model", "centroid")
    assert model.sampling.rate_hz == rate_hz


def test_a_short_window_gets_a_faster_rate(trained):
    files = record({"1.csv": [REST, WALK]}, rate_hz=104)
    assert trained(*files, "--window", 0.5)[0].sampling.rate_hz == 104


@pytest.mark.parametrize(("size_g", "range_g"), [(0.9, 2), (2.5, 4), (4, 8)])
def test_the_range_is_the_smallest_that_holds_the_data(trained, size_g, range_g):
    model, _ = trained(*record({"1.csv": [REST, ("walk", 20, size_g)]}), "--model", "tree")
    assert model.sampling.accel_range_g == range_g
    assert len(model.features) < 20  # only those that the tree reads


@pytest.mark.parametrize("kind", KINDS)
def test_32_classes_fit_an_uno(trained, collarkit, kind):
    files = record({"1.csv": [(f"class {n}", 8, n / 32) for n in range(32)]}, rate_hz=13)
    model, _ = trained(*files, "--board", "uno", "--model", kind, "--features", "classroom")
    assert len(model.classes) == 32
    assert model.training.agreement >= 0.995
    assert model.training.score.accuracy > 0.15  # five times chance
    assert collarkit("verify", "m.json", *files, "--board", "uno", "--json").json["mismatches"] == 0
