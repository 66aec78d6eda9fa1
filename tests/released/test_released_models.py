"""A released model file gives the answers that it gave then."""

import pandas as pd
import pytest

from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.spec.model_file import load_model, save_model
from support import released

IDS = released.answer("models/ids.json")


@pytest.fixture(scope="module")
def motion(tmp_path_factory):
    return released.save_motion(tmp_path_factory.mktemp("motion") / "motion.csv")


@pytest.mark.parametrize("name", IDS)
def test_its_windows_and_events_are_the_same(collarkit, motion, name):
    model = released.copy(f"models/{name}.json")
    windows = released.content(f"models/{name}.windows.csv").decode()
    assert collarkit("predict", model, motion).out == windows
    if load_model(model).event_names:
        events = released.content(f"models/{name}.events.csv").decode()
        assert collarkit("predict", model, motion, "--events").out == events


@pytest.mark.parametrize("name", IDS)
def test_it_keeps_its_id_even_when_it_is_saved_again(tmp_path, name):
    """Diaries and logs know a model by its id."""
    model = load_model(released.copy(f"models/{name}.json", tmp_path))
    save_model(model, tmp_path / "again.json")
    assert load_model(tmp_path / "again.json") == model
    assert model.id == IDS[name]


def test_combining_them_again_gives_the_same_model(collarkit):
    parts = [released.copy(f"models/{name}.json") for name in ("rules", "event", "jerk_rule")]
    collarkit("combine", *parts, "-o", path := parts[0].with_name("again.json"))
    assert load_model(path).id == IDS["combined"]


@pytest.mark.parametrize("feature_set", released.answer("models/features.json"))
def test_every_feature_that_one_could_use_has_the_same_values(collarkit, motion, feature_set):
    sums = released.answer("models/features.json")[feature_set]
    rate = ("--model-rate", released.MOTION_HZ)
    collarkit("features", motion, "--set", feature_set, *rate, "-o", "f.csv")
    assert pd.read_csv("f.csv")[list(sums)].abs().sum().to_dict() == pytest.approx(sums, abs=1e-4)


def test_a_model_that_filled_an_uno_still_fits_one(collarkit, motion):
    """The release put it at 17,728 of 17,856 B, so the estimates have little room to grow."""
    model = released.copy("models/full_uno.json")
    verdict = collarkit("verify", model, motion, "--board", "uno", "--json").json
    assert verdict["mismatches"] == 0
    assert verdict["flash_bytes"] <= UNO.flash_bytes
