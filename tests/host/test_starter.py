"""The built-in models, from the first flash to the first report."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import collarkit as api
from collarkit.home import home
from collarkit_codegen.spec.choices import STARTERS
from support.collar import diary_totals
from support.emulator import emulate
from support.recordings import save, shaking

NANO = ("--board", "nano33iot")
DAY = [("", 60, 0), ("", 60, 0.25), ("", 60, 1.2)]


@pytest.mark.parametrize("name", STARTERS)
def test_it_tells_how_much_the_collar_moves_whichever_way_it_sits(name):
    frame, axes = shaking(DAY), ["ax", "ay", "az"]
    for turn in Rotation.random(4, rng=np.random.default_rng(0)):
        turned = frame.copy()
        turned[axes] = turn.apply(frame[axes].to_numpy(copy=True))
        labels = api.predict(name, turned).label
        assert list(labels.iloc[[30, 90, 150]]) == [
            "resting",
            "light movement",
            "vigorous movement",
        ]
    assert api.load_model(name).sensor.axes == 3


@pytest.mark.parametrize("board", ["nano33iot", "uno", "micropython"])
def test_every_board_agrees_with_the_host(collarkit, board):
    recording = save(shaking(DAY), Path("day.csv"))
    verdict = collarkit("verify", "starter", recording, "--board", board, "--json").json
    assert (verdict["windows"], verdict["mismatches"]) == (179, 0)


def test_a_collar_exported_with_no_model_runs_it(collarkit):
    said = collarkit("export", *NANO, "-o", "Bare").out
    collarkit("export", "starter", *NANO, "-o", "Named")
    bare, named = (Path(one, "src/ck_model.c").read_text() for one in ("Bare", "Named"))
    assert bare == named
    assert "Estimated battery life from 1,100 mAh, with the gyroscope off" in said


def test_the_first_day_needs_no_recordings(collarkit):
    day = save(shaking(DAY), Path("day.csv"))
    with emulate(*NANO, "--speed", 3000, "--play", day) as collar:
        collar.expect("on for 1 h")
        collarkit("log", "--once", "--diary", "d", "--port", collar.port)
    totals = diary_totals("d")
    for name in ("resting", "light movement", "vigorous movement"):
        assert totals[name] / sum(totals.values()) == pytest.approx(1 / 3, abs=0.04)


def test_calibrate_can_be_tried_on_the_emulator_and_saves_nothing(collarkit):
    with emulate(*NANO) as collar:
        command = [sys.executable, "-m", "collarkit", "calibrate", "--port", collar.port]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as calibrate:
            for _ in range(6):
                calibrate.stdout.readline()
                collar.keys("/")
            said = calibrate.stdout.read()
    assert "That board is emulated, so nothing was saved." in said
    assert not list(home().glob("collars/*"))
