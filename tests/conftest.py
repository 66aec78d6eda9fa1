import json
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from collarkit import cli
from collarkit.loading.read import read_recording
from collarkit.simulation.cat import simulate_cat
from collarkit.training.train import Options, train
from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.spec.model_file import load_model, save_model


def pytest_configure():
    # A shell starts a background job with SIGINT ignored, and its children inherit that. Tests
    # stop commands as Ctrl-C does, so handle it here, and each child starts with the default.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    group = parser.getgroup("images", "tests on real firmware images (docs/testing.md)")
    for option, what in {
        "--nano-image": "the ELF file of an exported collar, built for the Nano 33 IoT",
        "--pico-image": "MicroPython for the Pico, as a UF2 file",
        "--model": "the model in the Nano's image, which is also the one to flash on the Pico",
        "--recording": "a recording to play into the sensor, for that model",
    }.items():
        group.addoption(option, type=lambda name: Path(name).resolve(), metavar="FILE", help=what)
    parser.addoption("--home-assistant", metavar="PYTHON", help="a Python that has it installed")


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Commands:
    """Runs the command line in this process, in a folder of the test's own."""

    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *words):
        status = cli.run([str(word) for word in words])
        return Result(status, *self._capsys.readouterr())

    def __call__(self, *words):
        result = self.run(*words)
        assert result.status == 0, result.err
        return result

    def fails(self, *words):
        """Returns the message, having checked that it is the one line printed."""
        result = self.run(*words)
        assert result.status != 0
        assert result.out == ""
        assert result.err.count("\n") == 1, result.err
        return result.err


@pytest.fixture(autouse=True)
def own_home(tmp_path_factory, monkeypatch):
    """No test may see or touch the real collars and diary."""
    monkeypatch.setenv("COLLARKIT_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def collarkit(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Commands(capsys)


@pytest.fixture
def trained(collarkit):
    """A function that runs `train`, with quick defaults, and returns the model and the output."""

    def run(*words):
        quick = ("--model", "tree", "--features", "gravity")
        result = collarkit("train", *quick, *words, "-o", "m.json", "--force")
        return load_model(Path("m.json")), result.out + result.err

    return run


@pytest.fixture(scope="session")
def cats(tmp_path_factory):
    """Three simulated cats, each a folder with one recording."""
    folder = tmp_path_factory.mktemp("cats")
    files = [folder / f"cat{seed}" / "day.csv" for seed in range(3)]
    for seed, file in enumerate(files):
        file.parent.mkdir()
        simulate_cat(seed, 240).to_csv(file, index=False)
    return files


@pytest.fixture(scope="session")
def cat_recordings(cats):
    return [read_recording(file) for file in cats]


@pytest.fixture(scope="session")
def cat_model(cat_recordings):
    """A model for the UNO, trained on the first two cats."""
    options = Options(board=UNO, compiler="emlearn", kind="lightgbm", feature_sets=("gravity",))
    return train(cat_recordings[:2], None, options)[0]


@pytest.fixture(scope="session")
def cat_model_file(cat_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "cat.json"
    save_model(cat_model, path)
    return path


@pytest.fixture
def arduino_cli(tmp_path, monkeypatch):
    """Puts a fake arduino-cli on the PATH. Returns the file that lists its calls."""
    script = tmp_path / "bin" / "arduino-cli"
    script.parent.mkdir()
    stand_in = Path(__file__).parent / "support" / "arduino_cli.py"
    script.write_text(f'#!/bin/sh\nexec "{sys.executable}" "{stand_in}" "$@"\n')
    script.chmod(0o755)
    monkeypatch.setenv("PATH", f"{script.parent}:{os.environ['PATH']}")
    monkeypatch.setenv("CALLS", str(tmp_path / "calls"))
    return tmp_path / "calls"
