"""Training makes a model cheaper to run only where held-out data shows that it loses little."""

import warnings
from pathlib import Path

import numpy as np
import pytest

from collarkit.loading.read import read_recording
from collarkit.training import fit as fitting
from collarkit.training.comparing import loses_little
from collarkit.training.economy import _every_other_window
from collarkit.training.leaderboard import best_recipe_trial
from collarkit.training.options import Options
from collarkit.training.prepare import prepare
from collarkit.training.shrink import cheaper
from collarkit_codegen.spec.catalogue import FEATURES, SETS, feature_set
from collarkit_codegen.spec.costs import all_work
from collarkit_codegen.spec.model_file import load_model
from support.recordings import record

EASY = [("rest", 60, 0), ("run", 60, 0.9)]


def cycles(features):
    return sum(all_work(features, 52).values())


def easy_files(bouts=EASY):
    return record({f"{animal}/1.csv": bouts for animal in "abc"})


def test_an_easy_task_gets_a_cheap_model(collarkit):
    said = collarkit("train", *easy_files(), "--model", "lightgbm", "-o", "m.json")
    model = load_model(Path("m.json"))
    assert model.sampling.step_samples == 26
    assert "Windows are 1 s apart" in said.err
    assert "--step 0.5" in said.err
    assert "75% of the work" in next(line for line in said.out.splitlines() if "* light" in line)
    assert cycles(model.inputs) <= 0.75 * cycles(feature_set("context", gyro=False))
    assert model.training.score.macro_f1 > 0.97


@pytest.mark.parametrize(
    ("bouts", "words"),
    [
        (EASY, ("--step", 0.5)),
        (EASY, ("--board", "uno")),
        (EASY, ("--count", "run")),
        (EASY, ("--features", "axes")),
        ([*EASY, ("jump", 8, 2)], ()),
        ([("rest", 3, 0), ("run", 3, 0.9)] * 15, ()),  # brief bouts, which the longer step blurs
    ],
)
def test_the_short_step_stays_where_it_is_needed(trained, bouts, words):
    model, _ = trained(*easy_files(bouts), *words)
    assert model.sampling.step_samples == 13
    assert model.classes == sorted({label for label, *_ in bouts})


@pytest.mark.parametrize("names", [("a/1", "b/1"), ("a/1", "a/2", "a/3")])
def test_it_takes_three_animals_to_judge_an_economy(collarkit, names):
    files = record({f"{name}.csv": EASY for name in names})
    said = collarkit("train", *files, "--model", "tree", "-o", "m.json")
    assert load_model(Path("m.json")).sampling.step_samples == 13
    assert "of the work" not in said.out


def test_features_that_the_user_names_are_all_offered(trained):
    assert "of the work" not in trained(*easy_files(), "--features", "context")[1]


def counts(*accuracies):
    each = [[[[a, 1000 - a], [1000 - a, a]]] * 3 for a in accuracies]
    return np.array(each)


@pytest.mark.parametrize(
    ("cheap", "passes"),
    [
        (counts(898, 897, 899), True),
        (counts(890, 890, 890), False),  # a sure loss
        (counts(950, 850, 900), False),  # no loss on average, but a large one is not ruled out
    ],
)
def test_an_economy_must_be_shown_to_lose_little(cheap, passes):
    assert loses_little(cheap, counts(900, 900, 900), [0, 1, 2], 0.004, 0.015) == passes


def test_cheaper_features_keep_within_their_share_and_keep_the_important_ones():
    features = SETS["context"]
    importances = np.random.default_rng(0).uniform(0, 1, len(features))
    importances[features.index(FEATURES["sway_std"])] = 100
    for share in (0.75, 0.5, 0.3):
        kept = cheaper(features, importances, 52, share)
        assert 0.9 * share < cycles(kept) / cycles(features) <= share
        assert FEATURES["sway_std"] in kept


@pytest.fixture
def prepared(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = Options(kind="tree", feature_sets=("gravity",))
    return prepare(list(map(read_recording, easy_files())), None, options, [])


def test_every_other_window_keeps_the_runs_unbroken(prepared):
    dataset = prepared.dataset
    sparse = _every_other_window(dataset)
    assert set(np.diff(sparse.examples.start_ms)[~sparse.examples.after_gap[1:]]) == {1000}
    for name in ("examples", "turned", "spliced"):
        whole, half = getattr(dataset, name), getattr(sparse, name)
        assert half.after_gap.sum() == whole.after_gap.sum()
        assert 0 <= 2 * len(half.classes) - len(whole.classes) <= whole.after_gap.sum()


def test_fitting_in_threads_leaves_the_warning_filters_as_they_were(prepared, monkeypatch, recwarn):
    real = fitting.fit_trees

    def racing(*given):
        """What is left when two of scikit-learn's threads restore each other's filters."""
        warnings.resetwarnings()
        warnings.warn("`delayed` should be used with `Parallel`", stacklevel=1)
        return real(*given)

    monkeypatch.setattr(fitting, "fit_trees", racing)
    filters = list(warnings.filters)
    assert best_recipe_trial(prepared.dataset, prepared.recipes, "tree", lambda: None)
    assert warnings.filters == filters
    assert not recwarn.list
