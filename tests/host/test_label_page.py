"""The labelling page, in a real browser: its main path from sync to training, and its media."""

import json
import re
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from collarkit.loading.read import read_recording
from collarkit_codegen.spec.model import Tree, Trees
from support.browser import browser, page  # noqa: F401
from support.filming import clicks, film, tapped
from support.labeller import (  # noqa: F401
    BOUTS,
    OFFSET_S,
    SHOWN_FRAME,
    TAPS_S,
    Labeller,
    about,
    labeller,
    recording,
    video,
)
from support.models import tree_model
from support.recordings import save

# ruff: noqa: F811


def test_sync_label_reload_and_train(page, recording, video, collarkit):
    before = recording.read_bytes()
    words = ["label", recording, video, "--behaviours", "rest,walk", "--no-browser"]
    with subprocess.Popen(
        [sys.executable, "-m", "collarkit", *words], stdout=subprocess.PIPE, text=True
    ) as command:
        try:
            user = Labeller(page, command.stdout.readline().strip(), recording)
            expect(page.locator("#taps")).to_contain_text("4 taps")
            expect(page.locator("#sync-state")).to_contain_text("Not synced")
            page.click("#use-taps")
            assert user.offset_s() == pytest.approx(OFFSET_S, abs=0.02)

            user.click(13.25)
            assert page.evaluate(SHOWN_FRAME) == 100
            for key, frame in [("ArrowRight", 101), ("ArrowRight", 102), ("ArrowLeft", 101)]:
                user.press(key)
                assert page.evaluate(SHOWN_FRAME) == frame

            user.drag(7, 20)
            user.press("1")
            user.click(20)
            user.press("2")
            page.select_option("#speed", "8")
            user.play_past(38)
            expect(page.locator("#doing")).to_be_empty()  # labelling stops at the video's end
            labels = user.saved()
            assert labels == about(("rest", 7, 20), ("walk", 20, 35 + OFFSET_S))

            page.reload()
            amounts = page.locator(".amount")
            labelled = [re.compile(r"^1(3\.0|2\.9) s"), re.compile(r"^18\.\d s")]
            expect(amounts).to_have_text([*labelled, "0.0 s"])  # the last is the catch-all
            assert user.offset_s() == pytest.approx(OFFSET_S, abs=0.02)
            command.send_signal(signal.SIGINT)
            assert command.wait(60) == 0
        finally:
            command.kill()
    assert recording.read_bytes() == before
    collarkit("train", recording.parent, "--model", "tree", "-o", "m.json")
    model = json.loads(Path("m.json").read_text())
    assert model["classes"] == ["rest", "walk"]
    assert model["training"]["score"]["macro_f1"] > 0.9


def test_keys_label_while_it_plays_and_each_change_is_saved(page, labeller, recording):
    user = labeller(recording)
    user.click(2)
    user.press("1")
    user.play_past(2.7)
    expect(page.locator(".amount").first).not_to_have_text("0.0 s")  # saved with no key pressed
    user.press("3")
    user.press("Space")
    user.press("Shift+ArrowRight")
    user.press("2")
    user.press("Shift+ArrowRight")
    user.click(39)  # a jump labels nothing
    rest, bark, walk = user.saved()
    assert (rest[0], walk[0], bark[0], bark[1]) == ("rest", "walk", "bark", bark[2])
    assert rest[1] == pytest.approx(2, abs=0.06)
    assert rest[1] + 0.6 < bark[1] < rest[2] == walk[1] == pytest.approx(walk[2] - 1, abs=0.001)


def test_edges_points_and_undo(page, labeller, recording):
    recording.with_suffix(".txt").write_text(
        "5.0\t10.0\trest\n10.0\t20.0\twalk\n15.0\t15.0\tbark\n"
    )
    user = labeller(recording)
    assert not user.file.exists()
    user.drag(9.9, 13)
    user.drag(15, 17, down=8)
    moved = about(("rest", 5, 13), ("walk", 13, 20), ("bark", 17, 17))
    assert user.saved() == moved
    user.click(15, "labels", 28)
    user.press("1")
    assert user.saved() == about(("rest", 5, 20), ("bark", 17, 17))
    user.click(17, "labels", 8)
    user.press("Delete")
    user.drag(8, 9)
    user.press("Delete")
    assert user.saved() == about(("rest", 5, 8), ("rest", 9, 20))
    for key in [*["Control+z"] * 4, "Control+Shift+z"]:
        user.press(key)
    assert user.saved() == moved
    page.mouse.wheel(0, -800)
    expect(page.locator(".amount")).to_have_text(
        [re.compile(r"^(8\.0|7\.9)"), re.compile(r"^7\.\d"), "1 \N{MULTIPLICATION SIGN}"]
    )


def test_sync_by_clock_and_by_marks(page, labeller, recording, video):
    user = labeller(recording, video)
    user.drag(10, 12)
    user.press("1")
    user.click(10.05)
    user.press("ArrowLeft")
    user.press("ArrowRight")
    for typed, problem in [("soon", "not a clock time"), ("01:00:03.2", "would miss")]:
        page.fill("#clock-time", typed)
        user.press("Enter")
        expect(page.locator("#problem")).to_contain_text(problem)
    page.fill("#clock-time", "00:00:03.2")
    user.press("Enter")
    assert user.offset_s() == pytest.approx(OFFSET_S, abs=0.002)
    assert page.evaluate(SHOWN_FRAME) == 100
    page.click("#move-labels")
    assert user.saved() == about(("rest", 13.2, 15.2))

    page.click("#clear-sync")
    for heard_s, felt_s in [(1, 4.2), (31 + OFFSET_S, 34.8)]:
        user.click(heard_s)
        page.click("#mark-media")
        user.click(felt_s)
        page.click("#mark-signal")
    page.click("#use-both")
    expect(page.locator("#sync-state")).to_contain_text("drifts by")
    user.click(4.2 + 15.05 * 1.02)
    assert page.evaluate(SHOWN_FRAME) == pytest.approx(160, abs=1)


def test_a_proposal_is_saved_only_once_accepted(page, labeller, cats, cat_model, tmp_path):
    recording = save(pd.read_csv(cats[2]).drop(columns="label"), tmp_path / "cat.csv")
    user = labeller(recording, model=cat_model, offered=[])
    proposals = page.request.get(page.url + "state").json()["proposals"]
    worthy = [one for one in proposals if one["end_ms"] - one["start_ms"] >= 1500]
    least, second, *_ = sorted(worthy, key=lambda one: one["confidence"])
    user.press("n")
    expect(page.locator("#doing")).to_contain_text(f"Proposed: {least['label']}")
    assert user.look("player.ms") == least["start_ms"]
    assert not user.file.exists()
    user.press("Enter")
    assert user.saved() == about((least["label"], least["start_ms"] / 1000, least["end_ms"] / 1000))
    user.press("n")
    assert user.look("player.ms") == second["start_ms"]
    other = next(
        name for name in cat_model.classes if name not in (second["label"], least["label"])
    )
    user.press(str(cat_model.classes.index(other) + 1))
    page.click("#zoom-all")
    page.click("#accept-view")
    middle_s = (second["start_ms"] + second["end_ms"]) / 2000
    assert [label for label, start, end in user.saved() if start < middle_s < end] == [other]
    assert sum(read_recording(recording).label_seconds().values()) > 230


def test_an_event_model_proposes_points(page, labeller, tmp_path):
    recording = save(tapped(BOUTS[:1], [5, 12], 104), tmp_path / "dog.csv")
    jolts = tree_model(
        classes=["quiet", "bark"], features=["jolt"], axes=3, rate_hz=104, window=104, step=26
    )
    split = Tree(splits=[(0, 500, -1, -2)], leaves=[(0, 9000), (1, 9000)])
    changes = {"gate_mg": 500, "events": ["bark"], "body": Trees(start=[0, 0], trees=[split])}
    user = labeller(recording, model=jolts.model_copy(update=changes), offered=[])
    expect(page.locator(".name")).to_have_text(["bark"])
    user.click(12, "proposals", 12)
    user.press("Enter")
    assert user.saved() == about(("bark", 12, 12))
    page.click("#accept-view")
    assert user.saved() == about(("bark", 5, 5), ("bark", 12, 12))


def test_a_label_is_never_run_as_html_or_as_a_formula(page, labeller, recording):
    names = ["<img src=x onerror=alert(1)>", '=1+1,"é"']
    user = labeller(recording, offered=[])
    for number, name in enumerate(names, 1):
        page.fill("#name", name)
        user.press("Enter")
        user.drag(10 * number, 10 * number + 5)
        user.press(str(number))
    assert [label for label, *_ in user.saved()] == [names[0], "'" + names[1]]
    page.reload()
    expect(page.locator(".name")).to_have_text(names)
    assert page.locator("img").count() == 0
    assert read_recording(recording).label_names == names


def test_sound_alone_is_drawn_and_plays(page, labeller, recording, tmp_path):
    sound = film(tmp_path / "cat.wav", 20, clicks(20, [s - OFFSET_S for s in TAPS_S]), None)
    user = labeller(recording, sound)
    page.click("#use-taps")
    assert user.offset_s() == pytest.approx(OFFSET_S, abs=0.02)

    def inked(seconds):
        place = f"timeline.x({seconds * 1000}) - 2, timeline.lanes.sound.top + 25, 5, 1"
        return user.look(f"timeline.pen.getImageData({place}).data.some(Boolean)")

    user.play_past(OFFSET_S + 0.5)
    assert page.evaluate("document.querySelector('video').currentTime") > 0.5
    user.press("Space")
    while not inked(TAPS_S[2]):
        assert user.look("performance.now()") < 60_000
    assert not inked(15)


@pytest.mark.parametrize(
    ("name", "sound"),
    [("old cat.avi", None), ("cat.mp4", clicks(1, []))],
    ids=["container", "codec"],
)
def test_a_video_that_cannot_be_played_says_how_to_convert_it(
    page, labeller, recording, name, sound
):
    labeller(recording, film(recording.with_name(name), 1, sound, codec="mpeg4"))
    expect(page.locator("#unplayable")).to_be_visible()
    expect(page.locator("#conversion")).to_contain_text(re.compile(f"ffmpeg -i .*{name}.*libx264"))


def test_a_change_made_elsewhere_is_never_overwritten(page, labeller, recording):
    user = labeller(recording)
    user.file.write_text("start_ms,end_ms,label\n0,1000,typed\n")
    user.drag(10, 12)
    user.press("1")
    expect(page.locator("#saved")).to_have_text("Not saved")
    expect(page.locator("#problem")).to_contain_text("Reload")
    assert read_recording(recording).label_names == ["typed"]
