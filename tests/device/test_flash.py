"""export and flash as a user runs them: real mpremote, over a pseudo-terminal, to the real
interpreter and its own prompt.
"""

import os
import shutil
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from collarkit.emulation.interpreter import about
from collarkit.emulation.simulated import SimulatedCollar
from collarkit.link import collars, connection
from collarkit.link.connection import Connection, Stopped
from collarkit.link.usb import UsbTransport
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model_file import save_model
from collarkit_codegen.targets.micropython import mpy_export, mpy_install
from support.collar import ARCHIE, SIMPLE, query
from support.emulator import emulate
from support.micropython import read_until, repl_board
from support.models import tree_model
from support.recordings import save, shaking

PYTHON = ("--board", "micropython")
DISK = Path("disk")
OTHER = tree_model(classes=["up", "down"], features=["strength"])


@pytest.fixture(autouse=True)
def models(collarkit):
    save_model(SIMPLE, Path("simple.json"))
    save_model(OTHER, Path("other.json"))
    DISK.mkdir()


def flash(port):
    return ("flash", *PYTHON, "--port", port)


def mpremote(port, *words):
    command = [sys.executable, "-m", "mpremote", "connect", port, *words]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout


def hello(port):
    with Connection(UsbTransport(port)) as link:
        return link.hello()


def test_a_board_from_new_to_its_second_model(collarkit):
    (DISK / "main.py").write_text("print('mine')\n")
    (DISK / "main.kept1.py").write_text("print('an earlier one')\n")
    (DISK / "lib/collarkit_device").mkdir(parents=True)
    (DISK / "lib/collar_model.py").write_text("stale")
    (DISK / "lib/theirs.py").write_text("")
    collars.save_collar(ARCHIE)
    collars.save_collar(Collar(name="Tom"))
    (DISK / "collar_data").mkdir()
    SimulatedCollar.of(SIMPLE, ARCHIE, DISK / "collar_data").run(190)

    with repl_board(DISK.resolve()) as port:
        said = collarkit(*flash(port), "other.json", "--collar", ARCHIE.name).out
        assert f"runs model {OTHER.id}, as {ARCHIE.name}. Its sensor is working" in said
        assert "kept there, as main.kept2.py" in said
        assert "no radio" in said
        assert (DISK / "main.kept2.py").read_text() == "print('mine')\n"
        assert [path.name for path in DISK.glob("lib/**/*.py")] == ["theirs.py"]

        # The previous model's minutes keep their own class names.
        assert "3 new minutes" in collarkit("log", "--once", "--port", port, "--diary", "d").out
        labels = query("d", "SELECT DISTINCT model, label FROM minutes JOIN totals ON id = minute")
        assert set(labels) == {(SIMPLE.id, "off"), (SIMPLE.id, "unknown")}

        assert mpremote(port, "exec", "print(6 * 7)").strip() == "42"
        settings = (DISK / "collar_settings.py").read_text() + "LIGHT = None\n"
        (DISK / "collar_settings.py").write_text(settings)

        # The board is now stopped at its prompt, and is still recognised.
        said = collarkit(*flash(port), "simple.json").out
        assert (f"as {ARCHIE.name}." in said, "kept there" in said) == (True, False)
        assert (DISK / "collar_settings.py").read_text() == settings
        assert len(list(DISK.glob("collar_data/log*"))) == 1

        recording = save(shaking([("", 10, 0.3)]), Path("walk.csv"))
        verdict = collarkit("verify", "simple.json", recording, *PYTHON, "--port", port, "--json")
        assert (verdict.json["windows"], verdict.json["mismatches"]) == (9, 0)
        collarkit("record", "--port", port, "--seconds", 1, "-o", "raw.csv")
        assert collarkit("inspect", "raw.csv", "--json").json["median_g"] == pytest.approx(1, 0.01)

        # A flash that is refused leaves it running.
        name = "x" * 60
        said = collarkit.run(*flash(port), "--collar", name, "--diary", "d")
        assert ("new minute" in said.out, "--collar cannot be" in said.err) == (True, True)
        assert hello(port).model_id == SIMPLE.id


def test_another_version_gets_source_and_the_lesson_runs(collarkit):
    with repl_board(DISK.resolve(), about()[1] + 1) as port:
        said = collarkit(*flash(port), "--classroom").out
        assert ("it has source" in said, "now runs the lesson" in said) == (True, True)
        assert not list(DISK.rglob("*.mpy"))
        assert hello(port).firmware == "micropython-lesson"
    assert collars.known_collars() == []


def test_pins_that_the_board_lacks_are_named(collarkit):
    (DISK / "collar_settings.py").write_text("I2C_BUS, SDA, SCL, LIGHT = 0, 21, 22, 2\n")
    with repl_board(DISK.resolve()) as port:
        said = collarkit.fails(*flash(port), "simple.json")
    assert "collar_settings.py does not suit this board: bad SCL pin" in said


def test_an_old_micropython_is_refused_untouched(collarkit):
    with repl_board(DISK.resolve(), minor_version=26) as port:
        said = collarkit.fails(*flash(port))
    assert "1.26.0, so nothing was copied. Update it to 1.27" in said
    assert list(DISK.iterdir()) == []
    assert collars.known_collars() == []


@pytest.mark.parametrize("words", [("hello",), ("live", 1), ("mode", 1), ("minutes", 0)])
def test_the_prompts_echo_is_never_taken_for_a_reply(words):
    with repl_board(DISK.resolve()) as port, Connection(UsbTransport(port)) as link:
        for _ in range(2):
            with pytest.raises(Stopped):
                link.request(*words, tries=60)


def test_commands_say_that_the_firmware_is_stopped(collarkit):
    recording = save(shaking([("", 10, 0.3)]), Path("walk.csv"))
    commands = [
        ("log", "--once", "--diary", "d"),
        ("record", "--seconds", 1, "-o", "raw.csv"),
        ("verify", "simple.json", recording, *PYTHON),
    ]
    with repl_board(DISK.resolve()) as port:
        for words in commands:
            said = collarkit.fails(*words, "--port", port)
            assert "the firmware is stopped. Reset the board" in said
        # Our requests have left no unfinished statement at the prompt.
        with closing(UsbTransport(port)) as transport:
            transport.write(b"6 * 7\r")
            read_until(transport, b"42")


def test_a_port_with_no_micropython_is_named(collarkit, monkeypatch):
    monkeypatch.setattr(mpy_install, "PROBE_S", 0.5)
    monkeypatch.setattr(connection, "_RETRY_S", 0.05)
    monkeypatch.setattr(connection, "_GREETING_S", 0.05)
    ours, theirs = os.openpty()
    said = collarkit.fails(*flash(os.ttyname(theirs)))
    os.close(ours), os.close(theirs)
    assert "MicroPython does not answer" in said


def test_an_export_is_plain_files_that_keep_their_settings_and_run(collarkit):
    odd = ["'\"\\", "é🐈", "{{ x }} #"]
    save_model(model := tree_model(classes=odd, features=["strength"], events=odd[1:]), Path("m"))
    collarkit("export", "m", *PYTHON, "-o", "My cat", "--collar", "Tom's")
    Path("My cat/collar_settings.py").write_text("mine")
    collarkit("export", "m", *PYTHON, "-o", "My cat", "--collar", "Tom's", "--force")
    assert Path("My cat/collar_settings.py").read_text() == "mine"
    assert Path("My cat/lib/collar_identity.py").stat().st_mode & 0o077 == 0
    assert {path.suffix for path in Path("My cat").rglob("[!.]*.*")} == {".py", ".bin", ".html"}
    with emulate(*PYTHON, "--sketch", "My cat", "--speed", 2000) as board:
        board.expect("on for 0 h 3")
        assert "Tom's: " in collarkit("log", "--once", "--port", board.port, "--diary", "d").out
        with Connection(UsbTransport(board.port)) as link:
            assert link.class_names(link.hello()) == odd + odd[1:]
    assert query("d", "SELECT DISTINCT model FROM minutes") == [(model.id,)]
    Path("My cat/lib/collar_tables.bin").write_bytes(bytes(1024))
    assert "is not this model's" in collarkit.fails("emulate", *PYTHON, "--sketch", "My cat")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("--board", "nano33iot", "--classroom"), "has no classroom"),
        ((*PYTHON, "--classroom", "--collar", "Tom"), "--classroom or --collar"),
        (("simple.json", *PYTHON, "--compiler", "emlearn"), "writes C"),
    ],
)
def test_options_that_do_not_go_together_are_refused(collarkit, words, cause):
    assert cause in collarkit.fails("export", *words, "-o", "Cat")
    assert not Path("Cat").exists()


@pytest.mark.parametrize(
    ("file", "right", "wrong", "named"),
    [
        ("window.py", "", "", None),
        ("statistics.py", "2048) >> 12", "2000) >> 12", "on the board"),
        ("window.py", "self.made =", "m =", "crashed"),
    ],
)
def test_verify_uses_the_interpreter_and_can_fail(
    collarkit, cats, monkeypatch, file, right, wrong, named
):
    package = shutil.copytree(mpy_export.PACKAGE, Path("collarkit_device").resolve())
    (package / file).write_text((package / file).read_text().replace(right, wrong))
    monkeypatch.setattr(mpy_export, "PACKAGE", package)
    save_model(tree_model(), Path("m"))
    result = collarkit.run("verify", "m", cats[0], *PYTHON, "--json")
    assert result.json["ran_on"].startswith("MicroPython 1.")
    assert (result.status == 0) == (result.json["mismatches"] == 0) == (named is None)
    assert named in result.err if named else 10_000 < result.json["ram_bytes"] < 40_000
