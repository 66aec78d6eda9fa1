"""What Linux can show of how the commands fare on Windows and macOS. It is not a run on either."""

import errno
import json
import mimetypes
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from collarkit.emulation.pseudo_port import PseudoPort
from collarkit.live.terminal import Terminal
from collarkit.web.local import local_app
from support import diaries, like_windows
from support.emulator import emulate
from support.recordings import save, shaking

PET, WALK = "Łatka", "chód ż"  # cp1252 has the ó, but neither Ł nor ż
SHOWN_PET, SHOWN_WALK = r"\u0141atka", r"chód \u017c"
ONLY_FOR_EMULATE = {"console", "pseudo_port", "serve"}


@pytest.fixture(autouse=True)
def western_windows(tmp_path, monkeypatch):
    """Its pipes are in cp1252."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    monkeypatch.setenv("PYTHONPATH", str(Path(like_windows.__file__).parents[1]), os.pathsep)


def command(*words):
    return [sys.executable, "-m", like_windows.__name__, *map(str, words)]


def output_of(words):
    done = subprocess.run(words, capture_output=True)
    assert done.returncode == 0, done.stderr.decode("cp1252")
    return done.stdout


def said(*words):
    return output_of(command(*words)).decode("cp1252")


def run_code(code):
    return output_of([sys.executable, "-c", f"import {like_windows.__name__} as w\n{code}"])


@contextmanager
def until_ctrl_c(*words):
    with subprocess.Popen(
        command(*words), stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="cp1252"
    ) as process:
        try:
            yield process.stdout
            process.send_signal(signal.SIGINT)
            process.communicate()
            assert process.returncode == 0
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("import collarkit.emulation.console", "ModuleNotFoundError"),
        ("os.rename('a', 'b')", "FileExistsError"),
        ("with open('a'): os.remove('a')", "PermissionError"),
        ("with open('b'): os.replace('a', 'b')", "PermissionError"),
        ("with open('a'): shutil.rmtree('.')", "PermissionError"),
    ],
)
def test_the_rules_refuse_what_windows_does(code, error):
    Path("a").touch(), Path("b").touch()
    with pytest.raises(AssertionError, match=error):
        run_code(f"import os, shutil\nw.impose_rules()\n{code}")


def test_only_emulates_own_modules_need_posix():
    code = """
import importlib, pkgutil, collarkit, collarkit_codegen
w.impose_rules()
for package in (collarkit, collarkit_codegen):
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        try:
            module.name.endswith("__main__") or importlib.import_module(module.name)
        except ModuleNotFoundError:
            print(module.name)
"""
    needing = set(run_code(code).decode().split())
    assert needing == {f"collarkit.emulation.{name}" for name in ONLY_FOR_EMULATE}


def test_the_demo():
    assert f"Open {SHOWN_PET}" in said("demo", "-o", PET)
    assert Path(PET, "simulated-diary.html").exists()


def test_a_report_escapes_a_name_only_in_its_sentences():
    diaries.write("d", int(time.time()) // 60 * 60 - 600, (WALK, 5), pet=PET)
    assert said("report", "--diary", "d").startswith(f"{SHOWN_PET}, ")
    assert f"<h1>{PET}</h1>" in Path("d-report.html").read_text("utf-8")
    day = json.loads(said("report", "--diary", "d", "--json", "--csv", "t.csv"))["days"][0]
    assert day["pet"] == PET
    assert WALK in day["minutes"]
    assert f"{PET},{day['date']},{WALK}," in Path("t.csv").read_text("utf-8")


def test_from_a_recording_to_a_verified_sketch():
    recording = save(shaking([("rest", 20, 0), (WALK, 20, 0.3)]), Path(PET, "day.csv"))
    assert SHOWN_WALK in said("inspect", recording)
    Path("m.json").touch()
    quick = ("--model", "tree", "--features", "gravity")
    assert SHOWN_WALK in said("train", PET, *quick, "--report", "r.html", "-o", "m.json", "--force")
    assert WALK in json.loads(said("evaluate", "m.json", PET, "--json"))["classes"]

    said("predict", "m.json", recording, "-o", "p.csv")
    printed = output_of(command("predict", "m.json", recording))
    assert printed == Path("p.csv").read_bytes()
    assert f",{WALK},".encode() in printed

    nano = ("--board", "nano33iot")
    assert SHOWN_PET in said("export", "m.json", *nano, "--collar", PET, "-o", "Collar")
    assert ": 0 mismatches" in said("verify", "m.json", PET, *nano)


def test_the_commands_that_use_a_port(cat_model_file):
    with emulate(cat_model_file, "--board", "micropython") as board:
        port, diary = ("--port", board.port), ("--pet", PET, "--diary", "d")
        assert said("log", "--once", *port, *diary).startswith(f"{SHOWN_PET}: ")
        assert f"Wrote {SHOWN_PET}.csv" in said("record", *port, "--seconds", 1, "-o", f"{PET}.csv")
        with until_ctrl_c("live", *port, *diary) as lines:
            assert any(line.startswith(f"{SHOWN_PET}: ") for line in lines)


def test_the_labelling_page():
    recording = save(shaking([(WALK, 5, 0.3)]), Path(f"{PET}.csv"))
    with until_ctrl_c("label", recording, "--no-browser") as lines:
        address = lines.readline().strip()
        assert f"Saving to {SHOWN_PET}.labels.csv" in lines.readline()
        with build_opener(ProxyHandler({})).open(f"{address}state") as reply:
            assert json.load(reply)["marks"][0]["label"] == WALK


def test_an_output_that_another_program_holds_is_named(collarkit, monkeypatch):
    def refuse(draft, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(draft), None, str(target))

    monkeypatch.setattr(os, "replace", refuse)
    message = collarkit.fails("rule", "-o", "held.json")
    assert f": {Path('held.json').resolve()}: " in message
    assert "no program has it open" in message


def test_pages_get_their_right_types_whatever_the_registry_says():
    kinds = {"index.html": "text/html", "live.css": "text/css", "live.js": "text/javascript"}
    try:
        for name in kinds:
            mimetypes.add_type("text/plain", Path(name).suffix)
        client = local_app("collarkit.live").test_client()
        assert {name: client.head(f"/static/{name}").mimetype for name in kinds} == kinds
    finally:
        mimetypes.init()


def test_the_status_line_is_erased_with_no_escape_sequence(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "20")
    terminal = Terminal()
    terminal.show({"pet": PET, "today": [], "label": "walking", "confidence": None, "flag": ""})
    terminal.close()
    blank = "\r" + " " * 19 + "\r"
    assert capsys.readouterr().out == f"{blank}Now: walking  {blank}"


def test_a_pseudo_port_knows_when_it_is_open_without_poll(monkeypatch):
    """macOS's `poll` does not support devices."""
    monkeypatch.delattr("select.poll")
    port = PseudoPort()
    assert not port.is_open()
    with os.fdopen(os.open(port.name, os.O_RDWR | os.O_NOCTTY), "r+b", buffering=0) as program:
        assert port.is_open()
        program.write(b"hello")
        port.wait(60)
        assert port.is_open()
        assert port.read() == b"hello"
    assert not port.is_open()
