"""How smoothly the labelling page runs in Chromium, on a simulated hour at 100 Hz with a video.

usage: python tools/benchmarks/label_page.py [--minutes 60] [--picture PNG]
"""

import argparse
import importlib
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from playwright.sync_api import Page, sync_playwright

from collarkit.arrays import Ints
from collarkit.labelling.app import label_app
from collarkit.labelling.media import Media
from collarkit.labelling.work import Behaviour
from collarkit.loading.read import read_recording
from collarkit.recordings.options import Reading
from collarkit.simulation.cat import simulate_cat
from collarkit.training.train import Options, train
from collarkit.web.local import serving
from collarkit_codegen.spec.boards import UNO

sys.path.append(str(Path(__file__).parents[2] / "tests"))
browser = importlib.import_module("support.browser")
filming = importlib.import_module("support.filming")

OFFSET_S = 2.4
TAPS_S = np.array([4.0, 4.5, 5.3, 5.6])
FRAME_GAPS = Path(__file__).with_name("frame_gaps.js").read_text()


@cache
def card(label: str) -> Ints:
    """A video frame that shows the label, in place of real footage."""
    canvas = FigureCanvasAgg(Figure((4.8, 2.7), dpi=100, facecolor="#33404f"))
    words = {"ha": "center", "color": "white"}
    canvas.figure.text(0.5, 0.5, label, words, size=30)
    canvas.figure.text(0.5, 0.3, "generated video of a simulated cat", words, size=11)
    canvas.draw()  # type: ignore[no-untyped-call]
    return np.array(canvas.buffer_rgba())[..., :3]  # type: ignore[no-untyped-call]


def write_files(folder: Path, minutes: int) -> None:
    """Writes a video, a recording whose first half is labelled, and another to train on."""
    frame = simulate_cat(0, minutes * 60, 100)
    frame.loc[(TAPS_S * 100).round().astype(int), "ax"] += 6
    seen = frame["label"].tolist()[round(OFFSET_S * 100) :: 100 // filming.FPS]
    seconds = len(seen) // filming.FPS
    sound = filming.clicks(seconds, TAPS_S - OFFSET_S)
    filming.film(folder / "cat.mp4", seconds, sound, lambda number: card(seen[number]))
    frame["label"] = frame["label"].where(frame.index < len(frame) / 2)
    frame["t_ms"] += pd.Timestamp("2025-06-01 14:05").value // 10**6
    frame.to_csv(folder / "cat.csv", index=False)
    simulate_cat(1, 300).to_csv(folder / "teach.csv", index=False)


def report(page: Page, title: str, action: str = "") -> None:
    gaps_ms = page.evaluate(FRAME_GAPS, action)
    print(
        f"{title}: {1000 / np.mean(gaps_ms):.0f} frames a second, the longest {max(gaps_ms):.0f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=int, default=60)
    parser.add_argument("--picture", type=Path, help="take a screenshot, and time nothing")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        folder = Path(name)
        write_files(folder, arguments.minutes)
        model, _ = train([read_recording(folder / "teach.csv")], None, Options(board=UNO))
        page = browser.launch(playwright).new_page(viewport={"width": 1280, "height": 800})
        began = time.perf_counter()
        recording, media = read_recording(folder / "cat.csv"), Media(folder / "cat.mp4")
        events = [Behaviour(name="meow", event=True)]
        with serving(label_app(recording, Reading(), media, model, events)) as address:
            page.goto(address)
            page.wait_for_selector("body.ready")
            print(f"Open after {time.perf_counter() - began:.1f} s")
            page.click("#use-taps", timeout=120_000)
            print(
                f"Taps after {time.perf_counter() - began:.1f} s:", page.inner_text("#sync-state")
            )
            if arguments.picture:
                take_screenshot(page, arguments.picture)
                return
            page.keyboard.press("2")
            page.keyboard.press("Space")
            report(page, "Playing and labelling, a minute in view")
            page.click("#zoom-all")
            report(page, "Playing and labelling, all in view")
            report(page, "Zooming while it plays", "zoom")


def take_screenshot(page: Page, picture: Path) -> None:
    for key in [*["Shift+ArrowRight"] * 20, "6", "n"]:
        page.keyboard.press(key)
    page.click("#zoom-all")
    page.wait_for_timeout(1000)
    page.screenshot(path=picture)


if __name__ == "__main__":
    main()
