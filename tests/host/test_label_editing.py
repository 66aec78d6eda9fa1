"""Editing labels on the page, in a real browser. No slip of the hand may change one unnoticed."""

import json
import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from collarkit.labelling.work import Behaviour
from collarkit.loading.read import read_recording, read_recordings
from collarkit.recordings.options import Reading
from support import released
from support.browser import browser, page  # noqa: F401
from support.labeller import OFFERED, about, labeller, recording, write_labels  # noqa: F401
from support.recordings import save, shaking

# ruff: noqa: F811

TWO_EVENTS = [*OFFERED, Behaviour(name="sneeze", event=True)]


def test_a_shift_drag_selects_even_from_an_edge(page, labeller, recording):
    write_labels(recording, ("rest", 5, 10), ("walk", 10, 20))
    user = labeller(recording)
    page.keyboard.down("Shift")
    user.drag(10.05, 25)
    page.keyboard.up("Shift")
    assert user.saved() == []
    expect(page.locator("#doing")).to_contain_text(re.compile(r"Selected: (14\.9|15\.0) s"))


def test_a_selection_made_during_playback_takes_the_key(labeller, recording):
    user = labeller(recording)
    user.play_past(0.1)
    user.drag(30, 35)
    user.drawn()
    user.press("1")
    assert user.saved() == about(("rest", 30, 35))


def test_a_span_too_narrow_to_see_cannot_be_dragged(page, labeller, recording):
    slivers = [(("rest", "walk")[at % 2], 5 + at / 10, 5.1 + at / 10) for at in range(100)]
    write_labels(recording, *slivers, ("rest", 15, 30))
    user = labeller(recording)
    for from_s in (8, 15.05):  # among the slivers, and on the edge that one shares with a wide span
        user.drag(from_s, from_s - 2)
        assert user.saved() == []
        expect(page.locator("#doing")).to_contain_text("Selected: 2.0 s")


def test_an_edge_stops_before_it_removes_a_span(labeller, recording):
    write_labels(recording, ("rest", 5, 10), ("walk", 15, 20), ("rest", 25, 30))
    user = labeller(recording)
    user.drag(9.95, 1)
    user.drag(19.95, 35)
    assert user.saved() == about(("rest", 5, 5.25), ("walk", 15, 25), ("rest", 25, 30))
    user.drag(5.24, 8)  # it stopped wide enough to be grabbed again
    assert user.saved()[:1] == about(("rest", 5, 8))


def test_a_shared_edge_moves_as_one(labeller, recording):
    write_labels(recording, ("rest", 5, 10), ("walk", 10, 20))
    user = labeller(recording)
    user.drag(9.95, 7)
    rest, walk = user.saved()
    assert [rest, walk] == about(("rest", 5, 7), ("walk", 7, 20))
    assert rest[2] == walk[1]
    user.drag(6.95, 30)
    assert user.saved() == about(("rest", 5, 19.75), ("walk", 19.75, 20))


def test_an_events_key_relabels_the_selected_point(labeller, recording):
    write_labels(recording, ("bark", 15, 15))
    user = labeller(recording, offered=TWO_EVENTS)
    user.click(15.1, "labels", 8)
    user.press("4")
    assert user.saved() == [("sneeze", 15, 15)]


def test_undo_takes_back_an_event_and_the_label_runs_on(page, labeller, recording):
    user = labeller(recording)
    user.click(2)
    forward = "Shift+ArrowRight"
    for key in ["1", forward, "3", forward, "Control+z", forward]:
        user.press(key)
    assert user.saved() == about(("rest", 2, 5))
    expect(page.locator("#doing")).to_have_text("Labelling rest")
    # Once the label has ended, the event is still the last key that was pressed.
    for key in ["3", forward, "Escape", "Control+z"]:
        user.press(key)
    assert user.saved() == about(("rest", 2, 6))
    expect(page.locator("#note")).to_contain_text("Undid marking bark")
    user.press("Control+z")
    assert user.saved() == []
    for key in ["Control+y", "Control+y", "2", "Control+z"]:  # the last label has no length yet
        user.press(key)
    assert user.saved() == about(("rest", 2, 6), ("bark", 5, 5))


def edit(page, old, name=None, event=None):
    page.get_by_label(f"Rename or remove {old}", exact=True).click()
    if event is not None:
        page.set_checked("#edit-event", event)
    page.fill("#edit-name", name or old)
    page.keyboard.press("Enter")


def keys_and_names(page):
    keys, names = (page.locator(f"#behaviours {part}") for part in ("kbd", ".name"))
    return dict(zip(keys.all_text_contents(), names.all_text_contents(), strict=True))


def test_a_renamed_behaviour_keeps_its_spans_and_its_key(page, labeller, recording):
    write_labels(recording, ("wakling", 1, 5), ("Eating", 6, 9), ("wakling", 10, 12))
    offered = [Behaviour(name=name) for name in ("wakling", "Eating", "rest")]
    user = labeller(recording, offered=offered)
    edit(page, "wakling", "walking")
    edit(page, "Eating", "eating")
    user.press("Space")  # the keys are the page's again
    expect(page.locator("#play")).to_have_text("Pause")
    assert user.saved() == [("walking", 1, 5), ("eating", 6, 9), ("walking", 10, 12)]
    user.reload()  # the command line still offers the old names
    assert keys_and_names(page) == {"1": "walking", "2": "eating", "3": "rest"}


def test_merging_or_removing_a_behaviour_moves_no_other_key(page, labeller, recording):
    write_labels(recording, ("wakling", 1, 5), ("walk", 6, 9))
    offered = [Behaviour(name=name) for name in ("wakling", "spare", "walk", "rest")]
    user = labeller(recording, offered=offered)
    edit(page, "wakling", "Walk")
    page.get_by_label("Rename or remove spare").click()
    page.click("#edit-remove")
    user.label(20, 25, "4")
    assert keys_and_names(page) == {"3": "walk", "4": "rest"}
    assert user.saved() == about(("walk", 1, 5), ("walk", 6, 9), ("rest", 20, 25))
    for _ in range(3):
        user.press("Control+z")
    assert list(keys_and_names(page).values()) == ["wakling", "spare", "walk", "rest"]
    assert user.saved() == [("wakling", 1, 5), ("walk", 6, 9)]


def test_a_behaviour_becomes_an_event(page, labeller, recording):
    write_labels(recording, ("rest", 1, 1.5), ("walk", 6, 9))
    user = labeller(recording)
    edit(page, "rest", event=True)
    user.click(20)
    user.press("1")
    assert user.saved() == about(("rest", 1, 1), ("walk", 6, 9), ("rest", 20, 20))
    page.get_by_label("Rename or remove walk").click()
    page.check("#edit-event")
    page.uncheck("#edit-points")
    page.click("#edit-save")
    expect(page.locator(".amount").nth(1)).to_have_text("1 \N{MULTIPLICATION SIGN}")
    assert ("walk", 6, 9) in user.saved()


def test_the_event_checkbox_gives_the_keyboard_back(page, labeller, recording):
    user = labeller(recording)
    user.click(7)
    page.click("#event")
    user.press("3")
    assert user.saved() == about(("bark", 7, 7))
    user.press("Space")
    expect(page.locator("#play")).to_have_text("Pause")
    expect(page.locator("#event")).to_be_checked()


def test_edits_made_after_the_command_stopped_can_be_downloaded(page, labeller, tmp_path):
    if page.context.browser.browser_type.name == "firefox":
        pytest.skip("Firefox saves the files, but Playwright does not report its downloads.")
    bouts = [("rest", 10, 0), ("walk", 10, 0.3)]
    herd = save(pd.concat([shaking(bouts, 50).assign(ID=one) for one in "ab"]), tmp_path / "r.csv")
    first = labeller(herd, animal="a")
    first.label(2, 18, "2")
    first.saved()
    user = labeller(herd, animal="b")
    user.stop()
    name = '=1+1,"é"'
    page.fill("#name", name)
    user.press("Enter")
    expect(page.locator("#saved")).to_have_text("Not saved")
    user.label(2, 6, "4")
    expect(page.locator("#rescue")).to_contain_text(str(tmp_path))
    for button in ("#download-labels", "#download-settings"):
        with page.expect_download() as download:
            page.click(button)
        download.value.save_as(tmp_path / download.value.suggested_filename)
    a, b = (one.label_seconds() for one in read_recordings([herd], Reading()))
    assert a == pytest.approx({"rest": 2, "walk": 18}, abs=0.1)
    assert b == pytest.approx({"rest": 6, name: 4, "walk": 10}, abs=0.1)
    assert f"\"'{name[:5]}" in user.file.read_text(encoding="utf-8")
    page.on("dialog", lambda leaving: leaving.accept())
    labeller(herd, animal="b", offered=[])
    assert keys_and_names(page) == {"1": "rest", "2": "walk", "3": "bark", "4": name}


def test_version_1_of_the_settings_opens_whole(page, labeller, recording):
    old = released.content("labels/plain.page.json").decode()
    sync = {"a.mp4": [[0, 3200]], "b.mp4": [[1000, 2000], [31000, 32010]]}
    settings = recording.with_suffix(".page.json")
    settings.write_text(old)
    recording.with_suffix(".labels.csv").write_text("start_ms,end_ms,label\n1000,5000,walk\n")
    user = labeller(recording)
    assert keys_and_names(page) == {"1": "walk", "2": "bark", "3": "rest"}
    assert settings.read_text() == old
    user.click(9)
    user.press("2")
    assert user.saved() == about(("walk", 1, 5), ("bark", 9, 9))
    new = json.loads(settings.read_text())
    assert (new["version"], new["sync"]) == (2, sync)
    assert [(one["key"], one["name"]) for one in new["behaviours"]][:2] == [
        ("1", "walk"),
        ("2", "bark"),
    ]
    assert read_recording(recording).label_names == ["walk"]
