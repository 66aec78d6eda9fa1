"""Changing the sync on the labelling page, in a real browser, and what that does to labels."""

import shutil

import pytest
from playwright.sync_api import expect

from support.browser import browser, page  # noqa: F401
from support.labeller import (  # noqa: F401
    OFFSET_S,
    about,
    labeller,
    recording,
    video,
    write_labels,
)

# ruff: noqa: F811


def test_undo_brings_back_a_cleared_sync(page, labeller, recording, video):
    user = labeller(recording, video)
    page.click("#use-taps")
    user.label(10, 12, "1")
    page.click("#clear-sync")
    expect(page.locator("#sync-state")).to_contain_text("Not synced")
    user.press("Control+z")
    assert user.saved() == about(("rest", 10, 12))
    assert user.offset_s() == pytest.approx(OFFSET_S, abs=0.02)
    user.reload()
    assert user.offset_s() == pytest.approx(OFFSET_S, abs=0.02)


def test_an_unlikely_drift_is_doubted(page, labeller, recording, video):
    user = labeller(recording, video)
    state = page.locator("#sync-state")
    user.mark_sync(1, 3)
    for answer, offset_s in [("#use-old", 2), ("#use-new", 3)]:
        user.mark_sync(33, 34)  # a second in half a minute
        expect(state).not_to_contain_text("drifts")
        expect(page.locator("#drift")).to_be_visible()
        assert float(page.inner_text("#drift-size").split()[0]) == pytest.approx(120, abs=10)
        page.click(answer)
        expect(page.locator("#drift")).to_be_hidden()
        assert user.offset_s() == pytest.approx(offset_s, abs=0.06)
    user.mark_sync(4, 5)
    page.click("#use-both")
    expect(state).to_contain_text("more than clocks drift")
    user.mark_sync(20, 28)
    expect(page.locator("#drift")).to_be_visible()
    expect(page.locator("#use-both")).to_be_hidden()  # no sensor's rate is that far out


def test_only_labels_made_under_the_wrong_sync_are_shifted(page, labeller, recording, video):
    write_labels(recording, ("walk", 1, 3))
    user = labeller(recording, video)
    page.click("#use-taps")
    user.label(10, 14, "1")
    user.saved()

    user = labeller(recording, shutil.copy(video, recording.with_name("second.mp4")))
    user.label(18, 20, "2")
    user.click(22)
    user.press("3")
    user.reload()  # the page remembers which labels those were
    user.mark_sync(5, 7)
    user.label(30, 32, "2")
    page.click("#move-labels")
    right = [("walk", 1, 3), ("rest", 10, 14), ("walk", 20, 22), ("bark", 24, 24), ("walk", 30, 32)]
    assert user.saved() == about(*right)
    expect(page.locator("#move-labels")).to_be_hidden()


def test_a_shifted_label_replaces_none_that_stays(page, labeller, recording, video):
    write_labels(recording, ("rest", 5, 10), ("walk", 15, 20))
    user = labeller(recording, video)
    user.click(10)
    for key in ["1", *["Shift+ArrowRight"] * 4, "Escape"]:  # it touches another `rest`
        user.press(key)
    user.mark_sync(5, 7)
    page.click("#move-labels")
    assert user.saved() == about(("rest", 5, 10), ("rest", 12, 15), ("walk", 15, 20))
    expect(page.locator("#note")).to_contain_text("that fell on other labels")
    user.press("Control+z")
    page.click("#keep-labels")
    user.reload()
    assert user.saved() == about(("rest", 5, 10), ("rest", 10, 14), ("walk", 15, 20))
    expect(page.locator("#move-labels")).to_be_hidden()
