"""The report and `live`, in real Chromium."""

import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from io import BytesIO
from pathlib import Path

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from collarkit.diary.store import Diary
from collarkit.emulation.direct import START_S
from collarkit.live.page import live_app
from collarkit.live.terminal import Terminal
from collarkit.live.view import View
from collarkit.simulation.months import write_quiet_month
from collarkit.web.colours import colours
from collarkit.web.local import serving
from collarkit_codegen.spec.model_file import save_model
from support.browser import browser, page  # noqa: F401
from support.classroom import Classroom
from support.collar import SIMPLE, query
from support.diaries import ODD_CLASS, ODD_PET, follow, write
from support.emulator import emulate
from support.recordings import save, shaking

WIDTHS = (360, 1280)
SPILL = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
# Neighbouring labels of an axis that touch.
CLASHES = """[...document.querySelectorAll('.axis span + span')].filter((label) => {
  const [one, two] = [label, label.previousElementSibling].map((e) => e.getBoundingClientRect());
  return one.left < two.right && two.left < one.right;
}).length"""


def test_the_report_on_a_phone_a_desktop_and_paper(collarkit, page, monkeypatch):  # noqa: F811
    monkeypatch.setattr(time, "time", lambda: START_S)
    path, start_s = Path("d"), START_S - 3 * 86_400
    with Diary(path) as diary:
        write_quiet_month(diary, "Cat", "0000000a", time.time())
    many = [(f"a rather long name of class {n}", 80) for n in range(18)]
    write(path, start_s, (ODD_CLASS, 1440), *many, pet=ODD_PET, events={ODD_CLASS: 1})
    write(path, start_s + 2 * 86_400, (ODD_CLASS, 1440), pet=ODD_PET, model="0000000b")
    collarkit("report", "--diary", path, "-o", "r.html")
    page.goto(Path("r.html").resolve().as_uri())

    assert page.locator("h1").all_inner_texts() == [ODD_PET, "Cat (simulated)"]
    assert page.locator("#x, script").count() == 0
    odd, cat = page.locator("article").all()
    expect(odd.locator(".today")).to_contain_text(ODD_CLASS)
    expect(odd).to_contain_text("model 0000000b")
    assert odd.locator("path.rule").count() > 0
    expect(cat.locator(".warning").first).to_contain_text("Less playing than usual")
    assert cat.locator("figure:has-text('playing, minutes') rect.noticed").count() == 4
    assert cat.locator("figure:has-text('playing, minutes') path.usual").count() == 1
    assert cat.locator("tr:has-text('no data')").count() == 1
    assert cat.locator("tbody tr:nth-child(2) td.noticed:has-text('▼')").count() == 2
    expect(cat.locator("tr.usual").first).to_contain_text("Usual")
    headings = ["Today", "Day by day", "The usual day", "Weeks and months"]
    assert cat.locator("h2").all_inner_texts()[:4] == headings
    for width in WIDTHS:
        page.set_viewport_size({"width": width, "height": 800})
        assert (page.evaluate(SPILL), page.evaluate(CLASHES)) == (0, 0)
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 700, "height": 1000})  # A4, less its margins
    assert (page.evaluate(SPILL), page.evaluate(CLASHES)) == (0, 0)
    headings = set(page.locator("h2, h3").all_inner_texts())
    sheets = [one.extract_text().splitlines() for one in PdfReader(BytesIO(page.pdf())).pages]
    assert len(sheets) > 4
    for lines in sheets:
        assert any(line.startswith((ODD_PET, "Cat (simulated)")) for line in lines)
        assert lines[-1] not in headings


def test_a_day_that_is_not_collected_shows_no_zeros(collarkit, page, monkeypatch):  # noqa: F811
    monkeypatch.setattr(time, "time", lambda: START_S)
    write(Path("d"), START_S - 3 * 86_400, ("playing", 1440), ("eating", 30))
    assert "playing" not in collarkit("report", "--diary", "d", "-o", "r.html").out
    page.goto(Path("r.html").resolve().as_uri())
    today = page.locator("section:has(h2:text('Today'))")
    expect(today).to_have_text("Today Nothing has been collected for this day yet.")
    assert page.locator("tr:has-text('not collected') td").all_inner_texts()[:2] == ["", ""]


def test_a_class_has_one_colour_whatever_is_beside_it():
    alone = [colours([name])[name] for name in ("playing", "sniffing")]
    together = colours(["resting", "digging", "sniffing", "playing"])
    assert [together["playing"], together["sniffing"]] == alone
    assert len(set(colours(f"class {n}" for n in range(32)).values())) == 32 + 2


def test_live_drops_a_stale_label_and_does_not_wait_for_the_diary(collarkit, page):  # noqa: F811
    save_model(SIMPLE, Path("m.json"))
    save(shaking([("", 30, 0.3)]), Path("walk.csv"))
    with (
        emulate("m.json", "--board", "micropython", "--play", "walk.csv") as board,
        closing(sqlite3.connect("d", isolation_level=None)) as other,
    ):
        other.execute("BEGIN EXCLUSIVE")
        words = [sys.executable, "-m", "collarkit", "live", "--port", board.port, "--diary", "d"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as live:
            try:
                page.goto(live.stdout.readline().split()[1].decode())
                expect(page.locator("#label")).to_have_text("walking")
                other.execute("ROLLBACK")
                for process, flag in ((live, "is not answering"), (board.process, "")):
                    process.send_signal(signal.SIGSTOP)
                    expect(page.locator("#label")).to_have_text("unknown")
                    expect(page.locator("#flag")).to_contain_text(flag)
                    process.send_signal(signal.SIGCONT)
                    expect(page.locator("#label")).to_have_text("walking")
            finally:
                live.kill()
    assert ("walking",) in query("d", "SELECT label FROM labels")


def test_live_draws_the_window_beside_the_centroid_that_won(tmp_path, page):  # noqa: F811
    classroom, view = Classroom.taught(), View(tmp_path / "d", Terminal())
    classroom.move("walking")
    with serving(live_app(view)) as address:
        page.goto(address)
        expect(page.locator("#flag")).to_have_text("Waiting for the board.")
        follow(classroom.board, view, tmp_path / "d", 6, pet=ODD_PET)
        expect(page.locator("#label")).to_have_text("walking")
        expect(page.locator("#pet")).to_have_text(ODD_PET)
        expect(page.locator("#distances .nearest")).to_contain_text("walking")
        assert page.locator("#plot .name").all_text_contents() == ["resting", "walking", "playing"]
        dot, *rings = (
            complex(float(circle.get_attribute("cx")), float(circle.get_attribute("cy")))
            for circle in [page.locator(".latest"), *page.locator(".centroid").all()]
        )
        drawn = sorted(abs(dot - ring) for ring in rings)
        told = [float(text) for text in page.locator("#distances td").all_inner_texts()]
        assert [away * told[2] / drawn[2] for away in drawn] == pytest.approx(told, abs=0.02)
        inside = """[...document.querySelectorAll('.region')].map((region) => {
          const dot = document.querySelector('.latest');
          return region.isPointInFill(new DOMPoint(dot.cx.baseVal.value, dot.cy.baseVal.value));
        })"""
        assert page.evaluate(inside) == [False, True, False]
        for width in WIDTHS:
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(SPILL) == 0
    expect(page.locator("#flag")).to_have_text("collarkit live has ended.")
    expect(page.locator("#label")).to_have_text("unknown")
