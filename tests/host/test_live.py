import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from queue import SimpleQueue
from unittest.mock import Mock
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest

from collarkit.diary.store import Diary
from collarkit.emulation.direct import DirectTransport
from collarkit.emulation.simulated import SimulatedCollar
from collarkit.emulation.uno import Fault, Uno
from collarkit.inference.decide import class_scores
from collarkit.link.connection import Connection, Hello, Refused
from collarkit.link.follow import Follower
from collarkit.link.watcher import Label
from collarkit.live.actions import read_action
from collarkit.live.centroids import ask_map, model_map
from collarkit.live.keyboard import Monitor
from collarkit.live.terminal import Terminal
from collarkit.live.view import View
from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.model import Centroids
from support.classroom import MOTIONS, Classroom, lesson
from support.collar import MOTION_HZ, SIMPLE, bouts, by_air, by_usb, start
from support.diaries import ODD_CLASS, follow, pet_minutes, wait_for
from support.emulator import emulate
from support.models import centroid_model

NOTE = 'sh -c \'printf "%s|%s\\n" "$COLLARKIT_LABEL" "$COLLARKIT_PET" >> "$0"\''


def noted(path, count):
    wait_for(lambda: path.exists() and path.read_text().count("\n") >= count)
    return sorted(path.read_text().splitlines())


def test_the_lesson_tells_what_it_was_taught():
    classroom = Classroom()
    connection = by_usb(classroom.board)
    assert ask_map(connection, list(MOTIONS)).centroids == {}
    recorded = re.findall(r"strength (\S+) g, rhythm (\S+) /s", classroom.teach("walking"))
    found = ask_map(connection, list(MOTIONS))
    axes = [(axis.name, axis.unit, axis.steps) for axis in found.axes]
    assert axes == [("strength", "g", 1000), ("rhythm", "/s", 100)]
    means = np.array(recorded, float).mean(axis=0)
    assert found.centroids == {"walking": pytest.approx(means, abs=0.006)}
    assert connection.request("centroid", 1).number("examples") == 8
    for request in (("feature", 2), ("centroid", 3), ("centroid", 256), ("feature",)):
        with pytest.raises(Refused):
            connection.request(*request)
    static_bytes = lesson()[1]
    assert 2048 - static_bytes - classroom.board.stack_bytes(static_bytes) >= 700


def test_a_model_files_map_agrees_with_its_answers():
    body = Centroids(
        offsets=[200, 150, -30],
        scales=[(256, 100), (512, 90), (64, 70)],
        centroids=[[-200, 10, 100], [50, 0, -300], [300, -10, 90]],
    )
    model = centroid_model(features=["strength", "rhythm", "ax_mean"]).model_copy(
        update={"body": body}
    )
    rows, found = np.random.default_rng(0).integers(-300, 600, (300, 3)), model_map(model)
    places = np.array([found.place((*row, 7)) for row in rows])[:, None]
    away = (places - list(found.centroids.values())) / [axis.spread for axis in found.axes]
    assert (
        np.mean((away**2).sum(axis=2).argmin(axis=1) == class_scores(body, rows).argmax(1)) > 0.99
    )
    assert (found.best_pair, model_map(SIMPLE)) == ((0, 2), None)


def test_the_micropython_lesson_is_taught_under_live(tmp_path):
    board, typed, path = SimulatedCollar.of(None, None), SimpleQueue(), tmp_path / "d"
    view = View(path, Terminal(), typed=typed)
    for activity in ("resting", "walking"):
        board.play(MOTIONS[activity], 1000)
        typed.put(activity[0])
        follow(board, view, path, 2)
        board.press(True)
        follow(board, view, path, 23)
    assert [one["name"] for one in view.state["plot"]["centroids"]] == ["resting", "walking"]
    assert view.state["plot"]["trail"][-1]["at"] == pytest.approx([0.21, 1.75], rel=0.2)
    assert view.state["label"] == "walking"


def test_a_lesson_goes_on_under_live_and_a_sensor_fault_is_flagged(tmp_path):
    classroom, typed, path = Classroom.taught(), SimpleQueue(), tmp_path / "d"
    view = View(path, Terminal(), typed=typed)
    follow(classroom.board, view, path, 3)
    assert (view.state["label"], len(view.state["plot"]["centroids"])) == ("resting", 3)
    typed.put("\x03X\r\n")
    follow(classroom.board, view, path, 3)
    assert "Forgotten. Type u to undo that." in view.state["lines"]
    assert (view.state["plot"]["centroids"], view.state["flag"]) == ([], "teach it two activities")
    classroom.board.set_fault(Fault.UNPOWERED)
    follow(classroom.board, view, path, 3)
    assert (view.state["label"], view.state["flag"]) == ("unknown", "the sensor is missing")


LESSONS = {"uno": lambda: Uno(lesson()[0]), "micropython": lambda: SimulatedCollar.of(None, None)}


@pytest.mark.parametrize("kind", LESSONS)
def test_the_page_follows_a_round_of_teaching(kind, tmp_path):
    board, typed, path = LESSONS[kind](), SimpleQueue(), tmp_path / "d"
    view, states = View(path, Terminal(), typed=typed), []
    transport = view.wrap(DirectTransport(board))
    steps = [(2, lambda: typed.put("w")), (3, lambda: board.press(True))]

    def keep_going():
        states.append(view.state)
        if steps and board.seconds > steps[0][0]:
            steps.pop(0)[1]()
        return board.seconds < 25

    with Diary(path) as diary:
        Follower(Connection(transport), diary, print, None, watcher=view).run(
            keep_going, once=False
        )
    assert view.state["can_be_taught"]
    assert any(line.startswith("Type r, w or p") for state in states for line in state["lines"])
    recording = {(s["confidence"], s["flag"]) for s in states if s["label"] == "walking"}
    assert recording == {(None, "recording examples")}
    plot = view.state["plot"]
    assert [one["name"] for one in plot["centroids"]] == ["walking"]
    assert [one["name"] for one in plot["trail"]].count("walking") == 8


@pytest.mark.parametrize("kind", LESSONS)
def test_c_clears_the_pages_totals_but_not_the_diary(kind, tmp_path):
    board, typed, path = LESSONS[kind](), SimpleQueue(), tmp_path / "d"
    view = View(path, Terminal(), typed=typed)

    def minutes(seconds):
        follow(board, view, path, seconds)
        return sum(float(row["amount"]) for row in view.state["today"])

    assert minutes(125) > 1
    typed.put("c")
    assert minutes(2) == 0
    assert 0 < minutes(62) <= 1.1
    assert sum(pet_minutes(path).values()) >= 2


def test_half_a_line_from_before_the_port_opened_is_not_shown():
    for first in (b"alking  (strength 0.2, rhythm 2.0)", b"AA=*598C"):
        told, board = [], Mock(read=Mock(return_value=first + b"\r\nUndone.\r\n"))
        Monitor(board, SimpleQueue(), told.append).read(1)
        assert told == ["Undone."]


def test_commands_run_once_for_each_event_and_bout_over_the_radio(tmp_path):
    nano, path = start(), tmp_path / "d"
    air = by_air(nano).transport
    nano.play(bouts(*[("still", 10), ("jump", 3), ("still", 10)] * 2, ("desk", 60)), MOTION_HZ)
    wanted = (("JUMP", "jumps"), (None, "events"), ("off", "bouts"))
    actions = tuple(read_action(name, f"{NOTE} '{tmp_path / file}'") for name, file in wanted)
    view = View(path, Terminal(), SIMPLE, actions)
    follow(nano, view, path, 65, "Tom", air)
    assert noted(tmp_path / "jumps", 2) == noted(tmp_path / "events", 2) == ["jump|Tom"] * 2
    assert set(noted(tmp_path / "bouts", 1)) == {"off|Tom"}
    today = {(row["name"], row["unit"]): float(row["amount"]) for row in view.state["today"]}
    assert (today["jump", "times"], today["still", "min"]) == (2, pytest.approx(0.6, abs=0.11))


def test_a_label_is_data_and_slow_commands_do_not_pile_up(tmp_path):
    read_action(None, f"{NOTE} '{tmp_path}/out'").run("; Tom", ODD_CLASS, 1, print)
    assert noted(tmp_path / "out", 1) == [f"{ODD_CLASS}|; Tom"]
    slow, said = read_action(None, "sleep 600"), []
    for _ in range(6):
        slow.run("Tom", "jump", 1, said.append)
    for process in slow._running:
        process.kill(), process.wait()
    assert (len(slow._running), len(said)) == (4, 2)


def test_doubtful_labels_are_flagged(tmp_path):
    view, connection = View(tmp_path / "d", Terminal()), by_usb(start())

    def flag(overflows, confidence):
        hello = Hello("nano33iot", "1", "1", 1, 0, "working", overflows)
        view.checked("Tom", connection, hello, ["walking"])
        view.label("Tom", Label("walking", confidence, ()))
        return view.state["flag"]

    assert flag(3, 0.9) == ""
    assert flag(3, 0.4) == "possibly inaccurate: low confidence"
    assert flag(4, 0.9) == "possibly inaccurate: samples were lost"
    view.lost("It has gone.")
    assert (view.state["label"], view.state["flag"]) == ("unknown", "It has gone.")


def test_mistakes_are_named(collarkit, tmp_path):
    for command, message in (("no-such x", "no program"), ("echo '", "quote"), ("ls > x", "shell")):
        assert message in collarkit.fails("live", "--port", "none", "--on-event", command)
    for options, message in (
        ({"actions": (read_action("bark", "true"),)}, "no 'bark'. Give --on one of 'jump'"),
        ({"model": centroid_model()}, "The board runs model"),
    ):
        with pytest.raises(CollarError, match=message):
            follow(start(), View(tmp_path / "d", Terminal(), **options), tmp_path / "d", 1)


def test_live_as_a_user_runs_it(collarkit):
    with emulate("--board", "micropython", "--classroom") as board:
        words = [sys.executable, "-m", "collarkit", "live", "--port", board.port, "--diary", "d"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as live:
            try:
                address = live.stdout.readline().split()[1].decode()

                def state():
                    with build_opener(ProxyHandler({})).open(f"{address}state") as reply:
                        return json.load(reply)

                wait_for(lambda: state()["plot"] and state()["plot"]["trail"])
                os.write(live.stdin.fileno(), b"w\n")
                wait_for(lambda: any("Ready to record walking" in s for s in state()["lines"]))
                live.send_signal(signal.SIGTERM)
                assert live.wait(120) == 0
                assert b"Today: resting 0 min" in live.stdout.read()
            finally:
                live.kill()
    assert Path("d").exists()
