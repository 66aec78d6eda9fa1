"""A copy of training data is never taken for new data."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import collarkit as api
from collarkit.recordings import fingerprints
from collarkit.recordings.shared import shared_stretches
from collarkit.training.prepare import usable
from support.recordings import REST, RUN, WALK, save, shaking

QUICK = {"model": "tree", "features": "gravity"}
ONE, TWO, THREE = (shaking([REST, WALK, RUN] * 2, seed=seed) for seed in range(3))
BARKS = shaking([("", 4, 0), ("bark", 0.5, 1.5)] * 12, rate_hz=52)


def retimed(frame, rate_hz=26):
    return frame.assign(t_ms=np.rint(5000 + np.arange(len(frame)) * 1000 / rate_hz).astype(int))


def kept(**frames):
    """What training keeps of a folder for each frame, and its notes."""
    notes = []
    recordings = [api.read(save(frame, Path(name, "day.csv"))) for name, frame in frames.items()]
    return usable(recordings, notes), " ".join(notes)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def model():
    return api.train([ONE.assign(animal="a"), TWO.assign(animal="b")], **QUICK)


@pytest.mark.parametrize(("frame", "options"), [(ONE, QUICK), (BARKS, {"event": "bark"})])
def test_trimmed_copies_are_not_held_out_animals(frame, options):
    for name, copy in {"a": frame, "b": frame[26:], "c": frame[:-26]}.items():
        save(copy, Path("pets", name, "day.csv"))
    training = api.train("pets", **options).training
    assert (training.held_out, training.optimistic) == ("blocks of time", True)
    assert (len(training.recordings), training.animals) == (1, [])


def test_a_file_that_joins_others_is_left_out_and_its_parts_stay():
    recordings, notes = kept(all=retimed(pd.concat([ONE, TWO])).round(2), b=ONE, c=TWO)
    assert [one.path.parent.name for one in recordings] == ["b", "c"]
    assert "same samples" in notes


def test_an_overlap_is_kept_once_and_shows_that_two_folders_are_one_animal():
    (first, second, third), notes = kept(a=ONE[:2000], b=ONE[1220:], c=TWO)
    assert np.array_equal(np.vstack([first.values, second.values]), api.read(ONE).values)
    assert first.animal == second.animal != third.animal
    assert "30 s of" in notes
    assert "count as one" in notes


def test_a_recording_that_repeats_itself_is_kept_once():
    (recording,), notes = kept(a=retimed(pd.concat([ONE, TWO[:520], ONE, ONE])))
    assert len(recording.values) == pytest.approx(len(ONE) + 520, abs=2)
    assert "its own" in notes


@pytest.mark.parametrize(
    "copy",
    [
        ONE[26:],
        ONE[700:960],
        ONE[100:400],
        retimed(ONE[13:], 25),
        ONE.round(3),
        ONE[600:1400].round(2),
        retimed(pd.concat([THREE, TWO[1000:1500], THREE[:500]])),
    ],
    ids=["trimmed", "excerpt", "at rest", "retimed", "3 decimals", "2 decimals", "joined"],
)
def test_evaluate_recognises_a_changed_copy(model, copy):
    assert api.evaluate(model, copy).optimistic


def test_the_same_movement_with_other_noise_is_new(model):
    assert not api.evaluate(model, THREE).optimistic
    assert not api.evaluate(model, THREE.round(2)).optimistic


@pytest.mark.parametrize("step_g", [0.001, 0.004, 1 / 64, 1 / 16])
@pytest.mark.parametrize("noise_steps", [0, 0.2, 0.5, 1])
def test_quantised_stillness_never_matches_by_chance(step_g, noise_steps):
    steps = np.random.default_rng(0).normal([0.5, 0.3, 0], noise_steps, (2, 50_000, 3))
    one, other = np.rint(steps) * step_g + [0, 0, 1]
    assert not shared_stretches([one, other])
    assert fingerprints.find(other, fingerprints.from_text([fingerprints.to_text([one])])).empty


def test_the_fingerprints_stay_small_and_reach_the_end_of_a_long_recording():
    values = np.random.default_rng(0).normal(0, 0.2, (500_000, 3))
    text = fingerprints.to_text([values])
    assert len(text) < 23_000
    assert len(fingerprints.find(values[-600:], fingerprints.from_text([text])))


def test_the_stored_hash_never_changes():
    values = (np.arange(60).reshape(20, 3) ** 2 % 97) / 100
    assert fingerprints.to_text([values]) == "1Ty2VfPCe/4="


def test_what_tune_used_counts_as_trained_on(collarkit):
    collarkit("rule", "--model-rate", 52, "-o", "rule.json")
    collarkit("tune", "rule.json", save(BARKS, Path("barks.csv")), "-o", "tuned.json")
    assert not api.evaluate("rule.json", BARKS).optimistic
    assert api.evaluate("tuned.json", BARKS[52:]).optimistic
    tuned = api.load_model("tuned.json")
    assert tuned.id == tuned.model_copy(update={"tuned_on": []}).id


def test_the_errors_on_each_held_out_animal_are_stored(model):
    animals = model.training.animals
    assert len(animals) == 2
    assert sum(np.sum(one.confusion) for one in animals) == model.training.score.windows


@pytest.mark.parametrize(
    ("old", "new"),
    [('"stretches": "', '"stretches": "AAAA'), ('"confusion": [[', '"confusion": [[1, ')],
)
def test_a_damaged_record_is_refused(model, old, new):
    model.save("m.json")
    Path("m.json").write_text(Path("m.json").read_text().replace(old, new))
    with pytest.raises(api.CollarError, match="damaged"):
        api.load_model("m.json")
