"""The suite ends, however it is started and whatever a test does."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider"]


def test_ctrl_c_stops_a_child():
    code = "import time; print(flush=True); time.sleep(20)"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        child.send_signal(signal.SIGINT)
    assert child.returncode == -signal.SIGINT


def test_ctrl_c_stops_a_child_when_the_suite_is_a_background_job():
    test = f"{__file__}::{test_ctrl_c_stops_a_child.__name__}"
    in_background = ["sh", "-c", 'nohup "$@" & wait $!', "sh"]
    done = subprocess.run([*in_background, *PYTEST, test], capture_output=True)
    assert b"1 passed" in done.stdout, done.stdout


@pytest.mark.parametrize("workers", ["0", "1"])
def test_a_test_that_hangs_even_in_its_clean_up_ends_the_run(tmp_path, pytestconfig, workers):
    assert float(pytestconfig.getini("timeout")) > 0
    stuck = tmp_path / "test_stuck.py"
    stuck.write_text(
        "from threading import Event\n"
        "def test_stuck():\n"
        "    try:\n"
        "        Event().wait()\n"
        "    finally:\n"
        "        Event().wait()\n"
    )
    settings = ["-c", ROOT / "pyproject.toml", "--timeout", "1", "--numprocesses", workers]
    done = subprocess.run([*PYTEST, *settings, stuck], capture_output=True, timeout=120)
    assert done.returncode == 1
    assert b"test_stuck" in done.stdout
    assert done.stdout.count(b"FAILED") <= 1
