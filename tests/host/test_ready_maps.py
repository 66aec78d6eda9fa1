"""The built-in class map, the catch-all class, and the note on what a pet's day holds."""

from pathlib import Path

import pytest

import collarkit as api
from collarkit.labelling.offers import offered_behaviours
from collarkit.labels.class_map import read_ready_map
from collarkit.labels.ready_maps import classes_to_train
from collarkit.training.pets_day import pets_day_notes
from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.model import Rule
from support.recordings import REST, WALK, record, save, shaking

PURRBUDDY = (
    *("grooming", "itching", "ground_sniffing", "kneading", "littering", "shaking", "scratching"),
    *("running", "walking", "trotting", "bum_pats", "eating_drinking", "deceased", "jump_up"),
    *("jump_down", "still", "active_light", "active_chaotic"),
)
EVERY_DAY = ["resting", "walking", "eating", "grooming", "playing", "desk"]


def classes_for(*labels):
    recording = api.read(shaking([(label, 1, 0.1) for label in labels]))
    return classes_to_train(read_ready_map("cat"), [recording])


def test_the_guides_labels_all_land_and_a_desk_is_off(trained, collarkit):
    bouts = [("resting", 20, 0.03), ("desk", 20, 0), ("Eating", 20, 0.1), ("walking", 20, 0.3)]
    files = record({f"{animal}/1.csv": [*bouts, ("other", 20, 0.9)] for animal in "ab"})
    model, said = trained(*files, "--classes", "cat")
    assert set(model.classes) == {"resting", "desk", "eating_drinking", "walking", "other"}
    assert "Left out" not in said
    assert "Not in the model" not in said
    desk = save(shaking([("desk", 30, 0)], seed=9), Path("desk.csv"))
    assert api.predict(model, desk)["label"].mode()[0] == "off"
    scores = collarkit("evaluate", "m.json", *files, "--classes", "cat", "--json").json
    assert set(scores["classes"]) == set(model.classes)


def test_purrbuddys_labels_keep_their_classes_and_rules(trained, collarkit):
    assert set(classes_for(*PURRBUDDY)) == set(PURRBUDDY)
    files = record({"1.csv": [("still", 20, 0.03), ("deceased", 20, 0), ("walking", 20, 0.3)]})
    model, _ = trained(*files, "--classes", "cat", "--off", "deceased")
    assert {rule.when: rule.becomes for rule in model.rules} == {
        "still": "resting",
        "deceased": "off",
    }
    scores = collarkit("evaluate", "m.json", *files, "--classes", "cat", "--json").json
    assert set(scores["classes"]) == {"still", "deceased", "walking"}


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        (["Sleep", "lying down", "rest"], "resting"),
        (["still", "resting"], "still"),
        (["collar-off", "Not worn", "off"], "desk"),
        (["eat", "drinking", "eating drinking"], "eating_drinking"),
    ],
)
def test_spellings_share_a_class(labels, name):
    assert list(classes_for(*labels)) == [name]


def test_a_ready_map_that_would_leave_out_much_stops_the_work(collarkit):
    files = record({"1.csv": [REST, WALK, ("hunting", 10, 0.9), ("unsure", 50, 0.5)]})
    for command in ("train", "sweep"):
        said = collarkit.fails(command, *files, "--classes", "cat", "-o", "out")
        assert "leave out 20 % of the labelled time" in said
        assert "'hunting' (10 s)" in said
        assert not Path("out").exists()
    with pytest.raises(CollarError, match="hunting"):
        api.train(files, classes="cat")


def test_a_little_is_only_noted_and_a_copy_of_the_map_may_leave_out_anything(trained):
    _, said = trained(*record({"1.csv": [REST, WALK, ("hunting", 3, 0.9)]}), "--classes", "cat")
    assert "'hunting'" in said
    Path("cat.toml").write_text('resting = ["rest"]\nwalking = ["walk"]')
    trained(*record({"1.csv": [REST, WALK, ("hunting", 30, 0.9)]}), "--classes", "cat.toml")


def test_the_page_offers_the_ready_maps_classes():
    names = [one.name for one in offered_behaviours(["cat, hunting"], [])]
    assert names[-2:] == ["unsure", "hunting"]
    assert {"resting", "desk", "other"} <= set(names[:10])
    assert list(classes_for(*names[:-1])) == names[:-2]


def test_a_ready_maps_behaviours_fit_on_the_number_keys():
    names = [one.name for one in offered_behaviours(["cat"], [])]
    assert len(names) <= 10
    assert notes_for(names) == []


@pytest.mark.parametrize(
    ("behaviours", "names"),
    [
        (["a,b"], ["a", "b", "other", "meow"]),
        (["Other", "a"], ["Other", "a", "meow"]),
        ([], ["meow"]),
    ],
)
def test_any_list_of_behaviours_has_one_catch_all(behaviours, names):
    assert [one.name for one in offered_behaviours(behaviours, ["meow"])] == names


def notes_for(names, rules=()):
    return pets_day_notes({name: [name] for name in names}, list(rules))


def test_train_names_what_a_pets_day_holds_in_one_line(trained):
    _, said = trained(*record({"1.csv": [REST, WALK]}))
    (line,) = (line for line in said.splitlines() if "'other'" in line)
    assert "no class covers eating, grooming, playing or a collar left on a desk" in line


def test_the_note_asks_only_for_what_is_missing():
    assert notes_for([*EVERY_DAY, "other"]) == []
    assert "no catch-all" in notes_for(EVERY_DAY)[0]
    (note,) = notes_for(["lying_flat", "slow walk", "eat", "groom", "desk", "active_light"])
    assert "covers playing," in note
    assert "'other'" not in note
    off = Rule(when="drawer", becomes="off", after_windows=0)
    assert notes_for([*EVERY_DAY[:-1], "drawer", "other"], [off]) == []


def test_unfamiliar_names_are_not_said_to_lack_anything():
    (note,) = notes_for(["ruhen", "gehen"])
    assert "pet" not in note
