"""Seeing and finding things on the labelling page, in a real browser at a laptop's size."""

import numpy as np
import pytest
from playwright.sync_api import expect

from collarkit.labelling.work import Behaviour
from collarkit.web.colours import colours
from support.browser import browser, page  # noqa: F401
from support.filming import clicks, film
from support.labeller import labeller, recording, write_labels  # noqa: F401

# ruff: noqa: F811

LAPTOP = {"width": 1366, "height": 650}
PICTURE_WIDTH = """() => {
  const video = document.querySelector("video");
  const { width, height } = video.getBoundingClientRect();
  return Math.min(width, (height * video.videoWidth) / video.videoHeight);
}"""


def blank_film(path, width, height):
    return film(path, 1, clicks(1, []), lambda _: np.zeros((height, width, 3), np.uint8))


def test_an_upright_video_gets_the_windows_height(page, labeller, recording, tmp_path):
    page.set_viewport_size(LAPTOP)
    labeller(recording, blank_film(tmp_path / "phone.mp4", 90, 160))
    assert page.evaluate(PICTURE_WIDTH) > 320
    expect(page.locator("canvas")).to_be_in_viewport(ratio=0.99)


def test_the_video_can_be_enlarged_zoomed_and_muted(page, labeller, recording, tmp_path):
    page.set_viewport_size(LAPTOP)
    user = labeller(recording, blank_film(tmp_path / "wide.mp4", 160, 90))
    page.click("#enlarge")
    assert page.evaluate(PICTURE_WIDTH) > 700
    expect(page.locator("canvas")).to_be_in_viewport(ratio=0.99)
    user.click(20)
    assert user.playhead_s() == pytest.approx(20, abs=0.1)
    page.hover("#stage")
    page.mouse.wheel(0, -400)
    while page.evaluate(PICTURE_WIDTH) < 1400:
        assert user.look("performance.now()") < 120_000
    for muted in (True, False):
        page.click("#mute")
        expect(page.locator("video")).to_have_js_property("muted", muted)


def test_going_to_a_time_labels_nothing_on_the_way(page, labeller, recording):
    user = labeller(recording)
    user.press("1")
    # The recording starts at 23:59:50.
    times = {"0:31.5": 31.5, "12": 12, "23:59:55": 5, "clock 00:00:10": 20}
    for typed, time_s in times.items():
        user.press("Control+g")
        page.keyboard.type(typed)
        user.press("Enter")
        expect(page.locator("#go-time")).not_to_be_focused()
        assert user.playhead_s() == pytest.approx(time_s, abs=0.001)
    for typed in ("5:00", "soon"):
        page.fill("#go-time", typed)
        user.press("Enter")
        expect(page.locator("#note")).to_contain_text("from 0:00 to 0:40")
    assert user.playhead_s() == pytest.approx(20)
    assert user.saved() == []


def test_going_to_the_next_of_a_label(page, labeller, recording):
    write_labels(recording, ("walk", 2, 4), ("rest", 4, 9), ("walk", 9, 12), ("walk", 30, 31))
    user = labeller(recording)
    user.click(3)
    for key, time_s in [(".", 9), (".", 30), (".", 2), (",", 30), (",", 9)]:
        user.press(key)
        assert user.playhead_s() == time_s
    expect(page.locator("#note")).to_have_text("walk: 2 of 3.")
    page.get_by_label("Go to the next rest").click()
    expect(page.locator("#doing")).to_contain_text("5.0 s of rest")
    assert user.saved() == []


def test_labels_have_the_colours_of_the_reports(page, labeller, recording):
    names = ["walking", "eating", *"kjihgfedcba"]
    write_labels(recording, ("eating", 5, 15))
    user = labeller(recording, offered=[Behaviour(name=name) for name in names[:-1]])
    page.fill("#name", names[-1])
    user.press("Enter")
    in_report = colours(sorted(names))
    rgb = {name: tuple(bytes.fromhex(in_report[name][1:])) for name in names}
    assert len(set(rgb.values())) == len(names)
    keys = page.locator("#behaviours kbd")
    for at, name in reversed(list(enumerate(names))):
        expect(keys.nth(at)).to_have_css("background-color", f"rgb{rgb[name]}")
    expect(keys.nth(1)).to_have_css("color", "rgb(255, 255, 255)")  # on dark blue
    user.drawn()
    place = "timeline.x(14000), timeline.lanes.labels.top + 28, 1, 1"
    assert user.look(f"[...timeline.pen.getImageData({place}).data]") == [*rgb["eating"], 255]
