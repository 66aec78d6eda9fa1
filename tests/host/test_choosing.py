"""What training chooses by itself, and the options that override it."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from collarkit.inference.decide import smooth
from collarkit.loading.read import read_recording
from collarkit.training import fit as fitting
from collarkit.training.balance import Balance, chosen_rows, filled_up
from collarkit.training.comparing import Trial
from collarkit.training.leaderboard import _best, can_judge_posture
from collarkit.training.memory_budget import MemoryBudget
from collarkit.training.options import Options
from collarkit.training.prepare import prepare
from collarkit.training.shrink import select_features
from collarkit.training.train import gyro_note
from collarkit.training.trials import Candidate, Recipe
from collarkit_codegen.spec.boards import NANO_33_IOT
from collarkit_codegen.spec.catalogue import FEATURES, SETS
from collarkit_codegen.spec.choices import KINDS
from collarkit_codegen.spec.model_file import load_model
from support.models import sampling
from support.recordings import REST, RUN, WALK, record, save, shaking


def turned(frame, degrees, rows=slice(None)):
    turn = Rotation.from_rotvec(degrees, degrees=True)
    for axes in (["ax", "ay", "az"], ["gx", "gy", "gz"]):
        if axes[0] in frame:
            frame.loc[rows, axes] = turn.apply(frame.loc[rows, axes].to_numpy(copy=True))
    return frame


def test_by_default_every_kind_is_tried_and_the_winner_survives_a_turned_collar(collarkit, cats):
    said = collarkit("train", cats[0], cats[1], "--board", "uno", "-o", "m.json").out
    assert all(f" {kind}" in said for kind in KINDS)
    assert said.count("\n  * ") == 1
    assert "(packed)" in said
    assert "packed" in collarkit("export", "m.json", "--board", "uno", "-o", "Cat").err
    # One turn's score moves by 0.02 with any change to the trees, so several are averaged.
    turns = ([40, -60, 20], [-40, 60, 20], [70, 0, 0], [0, 70, 0], [0, 0, 70])
    files = [save(turned(pd.read_csv(cats[2]), turn), Path(f"{turn}.csv")) for turn in turns]
    plain, *askew = (
        collarkit("evaluate", "m.json", file, "--json").json["macro_f1"]
        for file in (cats[2], *files)
    )
    assert plain > 0.6
    assert np.mean(askew) == pytest.approx(plain, abs=0.02)
    assert min(askew) > plain - 0.05
    assert (
        collarkit("verify", "m.json", cats[2], "--board", "uno", "--json").json["mismatches"] == 0
    )


def test_the_least_data_that_is_allowed_trains_every_kind_with_no_warning(collarkit):
    files = record({"1.csv": [("rest", 7, 0), ("walk", 7, 0.5)]})
    said = collarkit("train", *files, "--report", "r.html", "-o", "m.json")
    assert "Some candidates were skipped" not in said.err
    assert load_model(Path("m.json")).training.score.macro_f1 > 0.8


def test_posture_is_used_where_other_animals_show_that_it_matters(trained):
    for seed in range(3):
        for name, degrees in (("stand", 0), ("graze", 140)):
            frame = turned(shaking([(name, 40, 0.1)], seed=seed + degrees), [0, degrees, 0])
            save(frame, Path(f"data/{seed}/{name}.csv"))
    model, _ = trained("data", "--features", "auto", "--model", "centroid")
    assert model.training.score.macro_f1 > 0.9
    assert model.training.turned_f1 > 0.9


@pytest.mark.parametrize(("bouts_in_a_file", "fair"), [(1, False), (12, True)])
def test_posture_is_trusted_for_one_animal_only_if_behaviours_alternate(
    collarkit, bouts_in_a_file, fair
):
    bouts = [("rest", 6, 0), ("walk", 6, 0.3)] * 6
    files = record(
        {f"{n}.csv": bouts[n : n + bouts_in_a_file] for n in range(0, 12, bouts_in_a_file)}
    )
    options = Options(feature_sets=("classroom",))
    assert (
        can_judge_posture(prepare(list(map(read_recording, files)), None, options, []).dataset)
        == fair
    )


def test_one_activity_to_a_file_still_gives_a_model_that_follows_a_change(trained, collarkit):
    bouts = [("rest", 90, 0.02), ("walk", 90, 0.3), ("run", 90, 0.9)]
    record({f"data/{animal}/{bout[0]}.csv": [bout] for animal in "ab" for bout in bouts})
    trained("data", "--features", "context", "--model", "lightgbm")
    save(shaking([bouts[2], bouts[0], bouts[1]]), Path("day.csv"))
    collarkit("predict", "m.json", "day.csv", "-o", "said.csv")
    labels = pd.read_csv("said.csv").set_index("end_ms")["label"]
    assert set(labels.loc[94_000:180_000]) == {"rest"}
    assert set(labels.loc[183_000:]) == {"walk"}


def trial(*accuracies, sets="gravity", turned=None):
    """A trial of two equally common classes, with the given accuracy in each fold."""

    def counts(share):
        return [[share * 100, 100 - share * 100], [100 - share * 100, share * 100]]

    table = [[counts(one), counts(turned or one), counts(one)] for one in accuracies]
    recipe = Recipe((sets,), tuple(SETS[sets]))
    return Trial(Candidate("tree", None, recipe), [], np.rint(table).astype(int))


@pytest.mark.parametrize(
    ("challenger", "trust_posture", "wins"),
    [
        (trial(0.75, 0.76, 0.74), True, True),
        (trial(0.95, 0.65, 0.68), True, False),  # by luck on one animal
        (trial(0.70, 0.71, 0.70), True, False),
        (trial(0.9, 0.9, 0.9, sets="axes", turned=0.72), True, True),
        (trial(0.9, 0.9, 0.9, sets="axes", turned=0.72), False, False),
        (trial(0.9, 0.9, 0.9, sets="axes", turned=0.85), False, True),
    ],
)
def test_the_baseline_wins_unless_it_is_clearly_beaten(challenger, trust_posture, wins):
    best = _best([trial(0.7, 0.7, 0.7), challenger], [0, 1, 2], trust_posture=trust_posture)
    assert (best is challenger) == wins


def test_smoothing_looks_only_back_and_restarts_at_a_gap():
    scores = np.array([[0], [1000], [1000], [0], [400], [0]])
    after_gap = np.array([1, 0, 0, 0, 1, 0], bool)
    assert smooth(scores, after_gap, 1).ravel().tolist() == [0, 500, 750, 375, 400, 200]


def test_resampling_brings_each_class_to_the_mean_size():
    classes = np.repeat([0, 1, 2], [500, 70, 30])
    table = np.random.default_rng(0).integers(0, 100, (600, 2)) + 1000 * classes[:, None]
    rows, target = chosen_rows(classes, Balance("resample"))
    made, labels = filled_up(table[rows], classes[rows], target)
    assert np.bincount(labels).tolist() == [200] * 3
    assert np.all(made // 1000 == labels[:, None])
    assert len(np.unique(made[labels == 2], axis=0)) > 150


def test_balancing_touches_only_what_is_trained_on(trained, monkeypatch):
    files = record({f"{animal}/1.csv": [REST, REST, WALK] for animal in "ab"})
    plain, _ = trained(*files)
    seen, real = [], fitting.fit_trees
    monkeypatch.setattr(
        fitting, "fit_trees", lambda *given: seen.append(np.bincount(given[-1])) or real(*given)
    )
    model, _ = trained(*files, "--balance", "resample", "--class-target", 300)
    assert np.all(np.array(seen) == 300)
    assert model.training.score.windows == plain.training.score.windows


def test_a_rare_class_is_named_with_how_much_more_to_record(trained):
    files = record({"1.csv": [("rest", 70, 0), ("walk", 45, 0.3), ("jump", 3, 0.9)]})
    model, said = trained(*files)
    assert model.classes == ["rest", "walk"]
    assert "'walk' has 45 s, too little to trust. Record 15 s more" in said
    assert "'jump' has 3 s, so it is not in the model" in said
    assert "'rest'" not in said


def test_rare_classes_fold_into_the_broad_ones_by_how_hard_they_move(trained):
    rare = [("Kneading", 20, 0.1), ("ground  Sniffing", 20, 0.15), ("jump_up", 8, 0.9)]
    files = record({"1.csv": [("still", 30, 0), ("walking", 70, 0.3), *rare, ("unsure", 20, 0.5)]})
    model, _ = trained(*files, "--classes", "cat", "--fold-rare")
    assert set(model.classes) == {"still", "walking", "active_light", "active_chaotic"}
    assert {"kneading", "ground_sniffing"} <= set(model.training.labels["active_light"])
    assert "jump_up" in model.training.labels["active_chaotic"]
    assert model.labels[-2:] == ["resting", "off"]


def test_unsure_is_not_learned_even_if_a_map_lists_it(trained):
    Path("c.toml").write_text('rest = ["rest"]\nwalk = ["walk", "Unsure"]\nunsure = ["unknown"]')
    files = record({"1.csv": [REST, WALK, ("unsure", 20, 0)]})
    model, _ = trained(*files, "--classes", "c.toml")
    assert model.training.labels == {"rest": ["rest"], "walk": ["walk"]}


def test_selection_counts_cost_and_shared_work():
    names = ["dominant_frequency", "ax_mean", "energy_0_2_hz", "ay_mean"]
    features = [FEATURES[name] for name in names]

    def kept(importances, most):
        budget = MemoryBudget(NANO_33_IOT, sampling(), ["a", "b"], most_features=most)
        return [names[i] for i in select_features(features, np.array(importances), budget)]

    assert kept([1.5, 1, 0, 0], 1) == ["ax_mean"]
    assert kept([9, 1, 1.2, 1], 2) == ["dominant_frequency", "energy_0_2_hz"]


def test_folding_is_not_suggested_when_every_class_is_rare(trained):
    assert "--fold-rare" not in trained(*record({"1.csv": [REST, WALK]}))[1]
    assert "--fold-rare" in trained(*record({"1.csv": [("rest", 70, 0), WALK]}))[1]


def test_the_note_on_the_gyroscope_describes_the_model_that_was_made():
    assert "leaves it off" in gyro_note(0.03, NANO_33_IOT, sampling(axes=3))[0]
    assert "uses it" in gyro_note(0.03, NANO_33_IOT, sampling(axes=6))[0]


def test_max_features_limits_the_features(trained):
    model, _ = trained(
        *record({"1.csv": [REST, WALK, RUN]}), "--model", "centroid", "--max-features", 3
    )
    assert len(model.features) == 3


def test_a_random_split_is_marked(collarkit):
    files = record({f"{animal}/1.csv": [REST, WALK] for animal in "ab"})
    options = ("--model", "tree", "--features", "classroom", "--split", "random")
    assert "optimistic" in collarkit("train", *files, *options, "-o", "m.json").out
    training = load_model(Path("m.json")).training
    assert (training.optimistic, training.score.windows) == (True, 31)


@pytest.mark.parametrize(("turning_dps", "axes"), [(0, 3), (60, 6)])
def test_the_gyroscope_must_earn_its_current(collarkit, turning_dps, axes):
    bouts = [("rest", 20, 0), ("walk", 20, 0.3), ("groom", 20, 0.3 if turning_dps else 0.9)] * 2
    for animal in range(3):
        frame = shaking(bouts, seed=animal, gyro=True)
        frame["gx"] += turning_dps * (frame.label == "groom") * np.sin(frame.t_ms / 100)
        save(frame, Path(f"cats/{animal}/day.csv"))
    said = collarkit("train", "cats", "-o", "m.json")
    assert load_model(Path("m.json")).sensor.axes == axes
    assert re.search(r"gyroscope changes macro F1 .* by [+-]0\.\d+, .* life from \d", said.err)
    assert f"with the gyroscope {'on' if axes == 6 else 'off'}: " in said.out
