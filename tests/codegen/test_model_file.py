import json

import pytest

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.model_file import load_model, save_model
from support import released
from support.models import centroid_model, tree_model
from support.recordings import save, shaking

VERSION_1 = released.FILES / "models/minimal.json"


@pytest.mark.parametrize("model", [tree_model(classes=['é"\\', "*/"]), centroid_model()])
def test_a_saved_model_loads_the_same(model, tmp_path):
    save_model(model, tmp_path / "m.json")
    assert load_model(tmp_path / "m.json") == model


def test_a_version_1_file_keeps_its_answers(collarkit, tmp_path):
    recording = save(shaking([("", 2, 0), ("", 2, 0.5)]), tmp_path / "r.csv")
    lines = collarkit("predict", VERSION_1, recording).out.splitlines()
    assert lines[:2] == ["start_ms,end_ms,label,confidence,flag", "0,2000,still,0.97,"]
    assert lines[-1] == "2000,4000,moving,0.88,"


def test_the_id_depends_on_the_features_but_not_on_the_training_record():
    model = load_model(VERSION_1)
    assert model.model_copy(update={"training": None}).id == model.id == "37add513"
    assert model.model_copy(update={"features": ["rhythm"]}).id != model.id


def test_a_file_saved_by_notepad_loads(tmp_path):
    (tmp_path / "m.json").write_text(VERSION_1.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_model(tmp_path / "m.json") == load_model(VERSION_1)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 99', "newer.*Upgrade"),
        ('"version": 1', '"version": "one"', "damaged.*version"),
        ("collarkit-model", "other", "not a collarkit model"),
        ('["strength"]', '["speed"]', "no feature 'speed'"),
        ('["strength"]', '["gx_mean"]', "need a gyroscope"),
        ('["still", "moving"]', '["still", "still"]', "twice"),
        ('["still", "moving"]', '["still", "a\\nb"]', "line breaks"),
        ('["still", "moving"]', '["still", "\\ud800"]', "damaged"),
        ('["still", "moving"]', '["still", "Unknown"]', "not observed"),
        ("[0, 100, -1, -2]", "[0, 100, 0, -2]", "impossible child"),
        ("[0, 100, -1, -2]", "[0, 100, -1, -3]", "impossible child"),
        ("[0, 100, -1, -2]", "[0, 100, -1, -2], [0, 1, -1, -2]", "nothing leads"),
        ("[0, 100, -1, -2]", "[1, 100, -1, -2]", "does not match"),
        ("[0, 100, -1, -2]", "[0, 32767, -1, -2]", "32766"),
        ("[1, 88]", "[2, 88]", "does not match"),
        ("[1, 88]", "[1, 40000]", "32767"),
        ('"window_samples": 52', '"window_samples": 257', "window_samples"),
        ('"step_samples": 13', '"step_samples": 53', "longer than the window"),
        ('"accel_range_g": 2', '"accel_range_g": 32', "accel_range_g"),
        ('"scale": 100', '"scale": 0', "confidence.scale"),
        ('"kind": "tree"', '"kind": "tree", "extra": 1', "extra"),
    ],
)
def test_the_error_says_how_a_file_is_damaged(old, new, message, tmp_path):
    (tmp_path / "m.json").write_text(VERSION_1.read_text().replace(old, new))
    with pytest.raises(CollarError, match=message):
        load_model(tmp_path / "m.json")


def test_a_file_cut_anywhere_is_refused(tmp_path):
    whole = json.dumps(json.loads(VERSION_1.read_text()))
    for length in range(0, len(whole), 7):
        (tmp_path / "m.json").write_text(whole[:length])
        with pytest.raises(CollarError, match=r"cut short|not a collarkit model"):
            load_model(tmp_path / "m.json")
