"""A user of the labelling page, with a recording and a video that starts 3.2 s into it."""

import re
from contextlib import ExitStack

import pandas as pd
import pytest
from playwright.sync_api import expect

from collarkit.labelling.app import label_app
from collarkit.labelling.media import Media
from collarkit.labelling.work import Behaviour
from collarkit.loading.read import read_recordings
from collarkit.recordings.options import Reading
from collarkit.web.local import serving
from support.filming import clicks, film, tapped
from support.recordings import save

OFFSET_S = 3.2
TAPS_S = [4.2, 4.7, 5.6, 5.9]
BOUTS = [("rest", 20, 0), ("walk", 20, 0.3)]
OFFERED = [Behaviour(name="rest"), Behaviour(name="walk"), Behaviour(name="bark", event=True)]
SHOWN_FRAME = """async () => {
  const video = document.querySelector("video");
  while (video.seeking) await new Promise(requestAnimationFrame);
  const pen = new OffscreenCanvas(96, 32).getContext("2d");
  pen.drawImage(video, 0, 0);
  const bit = (at) => (pen.getImageData(8 * at + 4, 16, 1, 1).data[0] > 128) << at;
  return [...Array(12).keys()].reduce((sum, at) => sum + bit(at), 0);
}"""


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    sound = clicks(35, [tap_s - OFFSET_S for tap_s in TAPS_S])
    return film(tmp_path_factory.mktemp("film") / "cat.mp4", 35, sound)


@pytest.fixture
def recording(tmp_path):
    frame = tapped(BOUTS, TAPS_S)
    frame["time"] = pd.Timestamp("2025-10-23 23:59:50") + pd.to_timedelta(frame.pop("t_ms"), "ms")
    return save(frame, tmp_path / "cat.csv")


class Labeller:
    """Drives the page by mouse and keys. It looks inside only to find where a time is drawn."""

    def __init__(self, page, address, recording, stop=None):
        self.page, self.file = page, recording.with_suffix(".labels.csv")
        self.press = page.keyboard.press
        self.stop = stop  # stops the server
        page.goto(address)
        page.wait_for_selector("body.ready")

    def reload(self):
        self.saved()
        self.page.reload()
        self.page.wait_for_selector("body.ready")

    def look(self, expression):
        parts = "const { timeline, player } = await import('./static/main.js')"
        return self.page.evaluate(f"async () => {{ {parts}; return {expression}; }}")

    def drawn(self):
        """Waits until the page has laid out and drawn all that has happened so far."""
        self.look("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")

    def playhead_s(self):
        return self.look("player.ms") / 1000

    def spot(self, seconds, lane, down):
        self.drawn()
        x, top = self.look(f"[timeline.x({seconds * 1000}), timeline.lanes.{lane}.top]")
        box = self.page.locator("canvas").bounding_box()
        return box["x"] + x, box["y"] + top + down

    def click(self, seconds, lane="accel", down=20):
        self.page.mouse.click(*self.spot(seconds, lane, down))

    def drag(self, from_s, to_s, down=28):
        self.page.mouse.move(*self.spot(from_s, "labels", down))
        self.page.mouse.down()
        self.page.mouse.move(*self.spot(to_s, "labels", down), steps=3)
        self.page.mouse.up()

    def hold(self, key):
        """Holds a key down for long enough that it repeats."""
        for _ in range(4):
            self.page.keyboard.down(key)
        self.page.keyboard.up(key)

    def label(self, from_s, to_s, key):
        self.drag(from_s, to_s)
        self.press(key)

    def mark_sync(self, heard_s, felt_s):
        """Marks a tap. Both times are where it is drawn now."""
        self.click(heard_s)
        self.page.click("#mark-media")
        self.click(felt_s)
        self.page.click("#mark-signal")

    def play_past(self, seconds):
        self.press("Space")
        self.look(
            "new Promise((done) => { const check = () => "
            f"player.ms > {seconds * 1000} ? done() : requestAnimationFrame(check); check(); }})"
        )

    def saved(self):
        expect(self.page.locator("#saved")).to_contain_text(re.compile("[Ss]aved in"))
        if not self.file.exists():
            return []
        table = pd.read_csv(self.file)
        return [(row.label, row.start_ms / 1000, row.end_ms / 1000) for row in table.itertuples()]

    def offset_s(self):
        text = self.page.locator("#sync-state")
        expect(text).to_contain_text("after the recording")
        return float(re.search(r"starts ([\d.]+) s", text.inner_text())[1])


def about(*marks):
    return [(label, *(pytest.approx(s, abs=0.06) for s in times)) for label, *times in marks]


def write_labels(recording, *marks):
    """Gives the recording labels from another program, each as (label, start_s, end_s)."""
    lines = [f"{start_s:.3f}\t{end_s:.3f}\t{label}\n" for label, start_s, end_s in marks]
    recording.with_suffix(".txt").write_text("".join(lines))


@pytest.fixture
def labeller(page):
    with ExitStack() as servers:

        def start(recording, media=None, model=None, offered=OFFERED, animal=None):
            reading = Reading(animal=animal)
            (read,) = read_recordings([recording], reading)
            app = label_app(read, reading, media and Media(media), model, offered)
            server = servers.enter_context(ExitStack())
            return Labeller(page, server.enter_context(serving(app)), recording, server.close)

        yield start
        page.close()
