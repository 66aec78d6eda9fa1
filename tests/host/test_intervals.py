"""Intervals hold the truth about as often as they say, on made-up animals with known errors."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import collarkit as api
from collarkit.budgets.intervals import event_limits, share_limits
from collarkit.training.scores import macro_f1
from collarkit.training.uncertainty import f1_interval
from collarkit_codegen.spec.model import HeldOutAnimal
from support.recordings import REST, RUN, WALK, save, shaking

QUICK = {"model": "tree", "features": "gravity"}
USUAL = np.array([[90, 7, 2, 1], [15, 75, 8, 2], [3, 15, 80, 2], [20, 10, 10, 60]]) / 100


def animal(rng, mix, windows=2000):
    """A confusion matrix. Each animal has its own habits, and its own errors."""
    true = rng.multinomial(windows, rng.dirichlet(30 * np.array(mix)))
    rows = zip(true, USUAL, strict=True)
    return np.array([rng.multinomial(count, rng.dirichlet(25 * row)) for count, row in rows])


def pet(rng, seed):
    """Walking and running overlap in size, and more so on some animals than on others."""
    gain, sizes = rng.lognormal(0, 0.2), {"rest": 0.05, "walk": 0.3, "run": 0.6}
    names = [*sizes, *rng.choice(list(sizes), 17)]
    return shaking([(n, 10, sizes[n] * gain * rng.lognormal(0, 0.3)) for n in names], seed=seed)


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    pets = [pet(rng, n).assign(animal=f"pet {n}") for n in range(6)]
    return api.train(pets, count=["run"], **QUICK)


@pytest.mark.parametrize("held_out", [2, 5, 12])
@pytest.mark.parametrize("day", [[0.25] * 4, [0.7, 0.15, 0.1, 0.05]], ids=["as labelled", "lazy"])
def test_the_limits_of_shares_cover_a_new_animal(held_out, day):
    rng, covered, widths, errors = np.random.default_rng(0), [], [], []
    for _ in range(300):
        counts = np.array([animal(rng, [0.25] * 4) for _ in range(held_out)], float)
        new = animal(rng, day) / 2000
        low, high = share_limits(counts, new.sum(axis=0)).T
        covered.append((low <= new.sum(axis=1)) & (new.sum(axis=1) <= high))
        widths.append(high - low)
        errors.append(np.abs(new.sum(axis=0) - new.sum(axis=1)))
    assert np.mean(covered) >= 0.93
    # They are not much wider than they would be if the errors were known in advance.
    assert np.mean(widths) < (3 if held_out == 2 else 2) * 2 * np.quantile(errors, 0.95)


def test_the_limits_of_events_cover_a_new_animal(model):
    rng, covered = np.random.default_rng(0), []

    def counts(hours):
        true = rng.poisson(30 * hours)
        found = rng.binomial(true, rng.beta(16, 4))
        return true, found, found + rng.poisson(rng.gamma(2, 2) * hours)

    for _ in range(300):
        errors = [HeldOutAnimal(hours=1, confusion=[], events={"run": counts(1)}) for _ in range(5)]
        training = model.training.model_copy(update={"animals": errors})
        true, _, counted = counts(24)
        low, high = event_limits(
            model.model_copy(update={"training": training}), "run", counted, 24
        )
        covered.append(low <= true <= high)
    assert np.mean(covered) >= 0.95


def test_a_trained_models_budget_covers_new_animals(model):
    rng = np.random.default_rng(1)
    pets = [pet(rng, 100 + n).assign(animal=f"new {n}") for n in range(30)]
    true = pd.concat(pets).groupby(["animal", "label"]).size() / 26 / 60
    table = api.budget(model, pets, jobs=1).set_index(["animal", "behaviour"]).loc[true.index]
    assert (table["minutes"] - true).abs().mean() > 0.05  # so there are errors to allow for
    assert true.between(table["minutes_low"], table["minutes_high"]).mean() >= 0.9


def test_the_interval_of_macro_f1_covers_that_of_all_animals():
    rng = np.random.default_rng(0)
    true, covered = macro_f1(USUAL * 100), []
    for _ in range(300):
        low, high = f1_interval(np.array([[animal(rng, [0.25] * 4)] for _ in range(5)]), 4)
        covered.append(low <= true <= high)
    assert 0.92 <= np.mean(covered) < 1


def test_evaluate_scores_each_animal(collarkit, model):
    model.save("m.json")
    save(shaking([REST, WALK, RUN], seed=50), Path("pets/rex/a.csv"))
    save(shaking([REST, ("walk", 20, 0.9), RUN], seed=51), Path("pets/tom/a.csv"))
    save(pet(np.random.default_rng(0), 0)[26:], Path("pets/old/a.csv"))
    found = collarkit("evaluate", "m.json", "pets", "--json").json
    assert found["animals"] == api.evaluate(model, "pets").animals.to_dict("index")
    old, rex, tom = found["animals"].values()
    assert rex["macro_f1"] == api.evaluate(model, "pets/rex").activities.macro_f1 > tom["macro_f1"]
    assert rex["low"] < rex["macro_f1"] <= rex["high"]
    assert (old["optimistic"], rex["optimistic"]) == (True, False)
    assert found["macro_f1_interval"][0] < found["macro_f1"] < found["macro_f1_interval"][1]
    assert "old (trained on)" in collarkit("evaluate", "m.json", "pets").out
    assert "this one animal" in collarkit("evaluate", "m.json", "pets/rex").out


def test_evaluate_scores_each_animals_events(collarkit):
    collarkit("rule", "--above", 10, "--model-rate", 52, "-o", "m.json")
    for count in (3, 5):
        frame = shaking([("", 5, 0), ("bark", 0.5, 1.5)] * count, rate_hz=52, seed=count)
        save(frame, Path(f"pets/dog{count}/a.csv"))
    found = collarkit("evaluate", "m.json", "pets", "--json").json["events_by_animal"]["bark"]
    assert {name: own["events"] for name, own in found.items()} == {"dog3": 3, "dog5": 5}
    assert "on each animal" in collarkit("evaluate", "m.json", "pets").out
