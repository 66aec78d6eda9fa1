"""The MicroPython collar on the image that --pico-image names, in an emulated Pico.

Every time here is the emulated board's own. `pytest -s` shows the figures.
"""

import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from collarkit import cli
from collarkit.diary.store import Diary
from collarkit.link.connection import Mode
from collarkit.link.follow import Follower
from collarkit.link.transport import LinkLost
from collarkit_codegen.spec.operations import AXES
from collarkit_device.collar.log import FILES, Log
from images.pico.board import HERE, Pico, flash_with
from images.pico.port import serial_port
from support.collar import by_usb, query
from support.recordings import save

pytestmark = pytest.mark.timeout(3600)

STARTED_S = 8  # by then it has loaded its code, and labelled a window
POWER_ON, WATCHDOG, SOFTWARE = 1, 4, 5


@pytest.fixture(scope="module")
def flashed(request, tmp_path_factory):
    """What is in the flash of a blank board after `collarkit flash`."""
    if not (image := request.config.getoption("--pico-image")):
        pytest.skip("no --pico-image was given")
    model_file = request.config.getoption("--model") or request.getfixturevalue("cat_model_file")
    folder = tmp_path_factory.mktemp("pico")
    with pytest.MonkeyPatch.context() as patch, Pico(flash_with(image), folder) as pico:
        patch.setenv("COLLARKIT_HOME", str(folder))
        pico.run(1)
        with serial_port(pico) as port:
            assert cli.run(["flash", str(model_file), "--board=micropython", f"--port={port}"]) == 0
    return pico.flash


@pytest.fixture
def pico(flashed, played, tmp_path_factory):
    """That board, just as its power comes on, with the recording playing into its sensor."""
    with Pico(flashed, tmp_path_factory.mktemp("pico")) as pico:
        pico.play(played.motion, played.rate_hz)
        yield pico


def mpremote(port, *words):
    command = [sys.executable, "-m", "mpremote", "connect", port, *words]
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def check(pico):
    return [int(field) for field in by_usb(pico).request("check").fields]


def test_a_flashed_board_starts_by_itself_with_no_fault(pico, played):
    connection, healths = by_usb(pico), []
    while "working" not in healths:
        healths.append((hello := connection.hello()).health)
        assert healths[-1] in ("starting", "working")
    assert hello.model_id == played.model.id
    assert check(pico) == [POWER_ON, 0x68, 1, 0]


def test_doctor_finds_nothing_wrong_as_soon_as_it_answers(flashed, collarkit, tmp_path):
    with Pico(flashed, tmp_path) as pico:
        pico.run(1)
        with serial_port(pico) as port:
            said = collarkit("doctor", "--port", port).out
    assert said.count("\nok ") == 8


def test_a_recording_in_the_sensor_gives_the_right_minutes_in_the_report(pico, played, collarkit):
    pico.plugged = False
    pico.run(STARTED_S)
    awake = pico.busy_share(60 * played.minutes)
    pico.plugged = True
    with serial_port(pico) as port:
        said = collarkit("log", "--once", "--port", port).out
    assert f"{played.minutes} new minutes" in said
    assert (by_usb(pico).hello().overflows, pico.resets) == (0, 0)
    played.check_report(collarkit, pico, (0x68, 0x68))
    print(f"The processor was awake for {awake:.1%} of the time.")


def test_its_answers_equal_the_computers(pico, played, collarkit):
    motion = played.motion[: round(30 * played.rate_hz)]
    frame = pd.DataFrame(motion, columns=AXES[: motion.shape[1]])
    frame.insert(0, "t_ms", np.arange(len(motion)) * 1000 / played.rate_hz)
    words = (played.model_file, save(frame, Path("part.csv")), "--board", "micropython", "--json")
    pico.run(STARTED_S)
    with serial_port(pico) as port:
        verdict = collarkit("verify", *words, "--port", port).json
    assert verdict["windows"] > 10
    assert verdict["mismatches"] == 0


def test_it_sends_every_sample_of_a_recording(pico):
    pico.run(STARTED_S)
    connection = by_usb(pico)
    connection.set_mode(Mode.RECORDING)
    print(f"Recording kept the processor awake for {pico.busy_share(5):.0%} of the time.")
    blocks = connection.events(0)
    assert [block.number("first") for block in blocks] == list(range(0, 4 * len(blocks), 4))
    assert 4 * len(blocks) > 4 * 100
    assert max(block.number("waiting") for block in blocks) < 20  # waiting in a FIFO that holds 85


def test_a_cable_pulled_during_log_loses_no_seconds_and_the_board_idles_again(pico, tmp_path):
    def until_pulled():
        if pico.seconds > 55:
            pico.plugged = False
            raise LinkLost("The cable is out.")
        return True

    pico.run(STARTED_S)
    idle_share = pico.busy_share(10)
    with Diary(tmp_path / "d") as diary:
        with pytest.raises(LinkLost, match="cable is out"):
            Follower(by_usb(pico), diary, lambda _: None, None).run(until_pulled, once=False)
        shares = [pico.busy_share(15) for _ in range(5)]
        pico.plugged = True
        connection = by_usb(pico)
        assert (connection.hello().overflows, pico.resets) == (0, 0)
        assert connection.events(3) == []
        Follower(connection, diary, print, None).run(lambda: True, once=True)
    print(f"Awake for {idle_share:.1%} before, and {max(shares):.1%} at most with the cable out.")
    assert max(shares) < idle_share + 0.03
    seconds = "SELECT label, seconds FROM minutes JOIN totals ON id = minute WHERE sequence = 1"
    second_minute = dict(query(tmp_path / "d", seconds))
    assert (sum(second_minute.values()), "unknown" in second_minute) == (60, False)


def test_it_sleeps_on_a_cell_only_and_answers_when_it_is_plugged_in(pico):
    pico.run(STARTED_S)
    assert pico.slept_s == 0
    pico.plugged = False
    pico.run(3)
    before_s = pico.slept_s
    pico.run(20)
    share = (pico.slept_s - before_s) / 20
    print(f"On a cell, it was in lightsleep for {share:.0%} of the time.")
    assert share > 0.8
    pico.plugged = True
    assert (by_usb(pico).hello().overflows, pico.resets) == (0, 0)
    before_s = pico.slept_s
    pico.run(3)
    assert pico.slept_s == before_s


def test_the_watchdog_ends_a_hang(pico):
    pico.run(STARTED_S)
    with serial_port(pico) as port:
        mpremote(port, "run", "--no-follow", HERE / "hang.py")
    pico.run(2 * STARTED_S + 8)
    assert pico.resets == 1
    assert by_usb(pico).hello().health == "working"
    assert check(pico)[0] == WATCHDOG


def test_ctrl_c_stops_the_watchdog_and_mpremote_works_afterwards(pico, collarkit):
    pico.run(STARTED_S)
    pico.send(b"\x03")
    pico.run(30)
    assert (pico.receive().endswith(b">>> "), pico.resets) == (True, 0)
    with serial_port(pico) as port:
        assert "firmware is stopped" in collarkit.fails("log", "--once", "--port", port)
        assert mpremote(port, "exec", "print(6 * 7)").strip() == "42"
        mpremote(port, "reset")
    pico.run(STARTED_S)
    assert (pico.resets, check(pico)[0]) == (1, SOFTWARE)


def test_a_full_log_is_sent_without_holding_up_the_sensor(pico, tmp_path):
    pico.run(STARTED_S)
    # A file that is full of the shortest minutes, after as many older files as there can be.
    (folder := tmp_path / "collar_data").mkdir()
    log = Log(str(folder), int(by_usb(pico).hello().collar_id, 16))
    model = SimpleNamespace(id=1, labels=("resting",), names=("resting",))
    first = log.next_sequence = FILES
    for minute in range(670):
        log.add(model, 1, minute, [60, 0])
    (full,) = folder.iterdir()
    older = (
        f"for n in range({FILES - 1}): open('collar_data/{full.name[:-8]}%08x' % n, 'w').close()"
    )
    with serial_port(pico) as port:
        mpremote(port, "cp", full, ":collar_data/", "+", "exec", older, "reset")
    pico.run(STARTED_S)
    connection = by_usb(pico)

    def ask(sequence):
        """Returns how many minutes came, and how many milliseconds that took."""
        connection.hello()  # it is then awake
        began_s = pico.seconds
        reply = connection.request("minutes", sequence)
        return len(reply.data("minutes")) // 2, round(1000 * (pico.seconds - began_s))

    _, anywhere_ms = ask(log.next_sequence - 1)
    wanted, times_ms = first, []
    while wanted < log.next_sequence:
        count, took_ms = ask(wanted)
        wanted += count
        times_ms.append(took_ms)
    print(f"A first request for the end of a file: {anywhere_ms} ms. In order: {times_ms} ms.")
    assert anywhere_ms < 400  # the smallest FIFO holds this many milliseconds of samples
    assert max(times_ms[1:]) < 100
    assert connection.hello().overflows == 0
