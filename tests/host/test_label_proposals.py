"""A model's proposals on the labelling page, in a real browser. None is saved unless chosen."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from collarkit.labelling import app
from collarkit.labelling.proposals import Proposal
from collarkit.labelling.work import Behaviour
from support.browser import browser, page  # noqa: F401
from support.filming import film
from support.labeller import OFFERED, about, labeller, recording  # noqa: F401
from support.models import tree_model
from support.recordings import save, shaking

# ruff: noqa: F811


@pytest.fixture
def proposing(labeller, recording, monkeypatch):
    """Opens the page with these proposals, each as (label, start_s, end_s, confidence)."""

    def start(*proposals, media=None, file=recording, animal=None):
        made = [Proposal(1000 * a, 1000 * b, label, sure) for label, a, b, sure in proposals]
        monkeypatch.setattr(app, "propose_labels", lambda *_: made)
        offered = [*OFFERED, Behaviour(name="sneeze", event=True)]
        return labeller(file, media, tree_model(classes=["rest", "walk"]), offered, animal)

    return start


def test_enter_accepts_only_what_is_selected(page, proposing):
    user = proposing(("rest", 0, 10, 0.9), ("walk", 10, 20, 0.5), ("rest", 20, 40, 0.8))
    user.press("n")
    page.fill("#name", "trot")
    user.hold("Enter")
    expect(page.locator(".name").last).to_have_text("trot")
    assert user.saved() == []
    user.press("5")
    user.click(25)
    user.press("Enter")
    assert user.saved() == [("trot", 10, 20)]
    user.drag(22, 26)
    user.press("Enter")
    assert user.saved() == about(("trot", 10, 20), ("rest", 22, 26))


def test_a_proposal_that_was_left_behind_takes_no_key(page, proposing):
    user = proposing(("walk", 1, 4, 0.5))
    user.press("n")
    user.play_past(7)
    user.press("Space")
    paused_s = user.playhead_s()
    for key in ["1", "Shift+ArrowRight", "Escape"]:
        user.press(key)
    assert user.saved() == about(("rest", paused_s, paused_s + 1))


def test_a_proposal_that_is_out_of_view_takes_no_key(page, proposing):
    user = proposing(("walk", 1, 4, 0.5))
    for key in "n+++":
        user.press(key)
    expect(page.locator("#doing")).to_contain_text("Proposed: walk")
    page.mouse.move(*user.spot(2, "accel", 20))
    page.mouse.wheel(3000, 0)
    expect(page.locator("#doing")).to_be_empty()
    user.press("Enter")
    assert user.saved() == []


def test_a_proposal_can_be_answered_just_after_it_ends(proposing):
    user = proposing(("walk", 1, 4, 0.5))
    for key in ["n", *["Shift+ArrowRight"] * 4, "1"]:
        user.press(key)
    assert user.saved() == [("rest", 1, 4)]


def test_a_corrected_event_is_saved_once(page, proposing):
    user = proposing(("bark", 5, 5, 0.5), ("bark", 5.5, 5.5, 0.9))
    user.press("n")
    user.press("4")
    page.click("#accept-view")
    assert user.saved() == [("sneeze", 5, 5), ("bark", 5.5, 5.5)]


def test_delete_rejects_a_proposal_for_good(page, proposing):
    user = proposing(("walk", 0, 9, 0.6), ("rest", 9, 20, 0.9), ("bark", 5, 5, 0.5))
    for key in ["n", "Delete", "n", "Delete", "n", "Delete", "Control+z"]:
        user.press(key)
    user.reload()
    page.click("#accept-view")
    assert user.saved() == [("rest", 9, 20)]


def test_a_rejection_holds_for_one_animal_of_a_file(page, proposing, tmp_path):
    frame = shaking([("", 20, 0)], 50).drop(columns="label")
    herd = save(pd.concat([frame.assign(ID=name) for name in "ab"]), tmp_path / "herd.csv")
    for animal, said in [("a", "Proposed"), ("b", "Proposed"), ("a", "No proposal is left")]:
        user = proposing(("walk", 0, 9, 0.6), file=herd, animal=animal)
        user.press("n")
        expect(page.locator("#status")).to_contain_text(said)
        user.press("Delete")
        assert user.saved() == []


def test_proposals_follow_a_renamed_behaviour(page, proposing):
    user = proposing(("walk", 0, 9, 0.6))
    page.get_by_label("Rename or remove walk").click()
    page.fill("#edit-name", "trot")
    user.press("Enter")
    user.reload()
    page.click("#accept-view")
    assert user.saved() == [("trot", 0, 9)]


def test_n_skips_slivers_and_what_the_video_does_not_show(page, proposing, tmp_path):
    spans = [
        ("rest", 1, 1.5, 0.1),
        ("walk", 2, 6, 0.6),
        ("rest", 6, 20, 0.7),
        ("walk", 20, 30, 0.2),
    ]
    user = proposing(*spans, ("bark", 25, 25, 0.3), media=film(tmp_path / "short.mp4", 10))
    for key in ["n", "Enter", "n", "Enter", "n"]:
        user.press(key)
    assert user.saved() == about(("walk", 2, 6), ("rest", 6, 10))
    expect(page.locator("#note")).to_contain_text("No proposal is left")
