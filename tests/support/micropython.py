"""The MicroPython firmware under the real interpreter."""

import ast
import select
import subprocess
import tempfile
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from collarkit.emulation.interpreter import VIRTUAL, Interpreter, about, interpreter
from collarkit.emulation.pseudo_port import PseudoPort
from collarkit.emulation.simulated import SimulatedCollar, motion_bytes
from collarkit_codegen.spec.model import Model

RIGS = Path(__file__).parents[1] / "device" / "rigs"
_scratch = tempfile.TemporaryDirectory()


@cache
def _exported(model_json, collar):
    model = model_json and Model.model_validate_json(model_json)
    return Interpreter(model, Path(tempfile.mkdtemp(dir=_scratch.name)) / "collar", collar)


def exported(model, collar):
    """Compiled once, and not to be changed."""
    return _exported(model and model.model_dump_json(), collar)


def run_rig(python, name, *arguments, options=()):
    """Returns what it printed."""
    command = [interpreter(), *options, RIGS / name, *map(str, arguments)]
    paths = f"{python.environment['MICROPYPATH']}:{RIGS}"
    done = subprocess.run(
        command, env={"MICROPYPATH": paths}, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def _boot(command, port, done, raw):
    """Runs the interpreter until a soft reset ends it. Returns whether that came from the raw REPL.

    A board then starts again by itself, and in the raw REPL it does not run main.py.
    """
    with subprocess.Popen(
        [*command, str(int(not raw))],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env={"MICROPYPATH": f".frozen:{RIGS}:{VIRTUAL.parent}"},
        bufsize=0,
    ) as process:
        process.stdin.write(b"\x01" * raw)
        last = b""
        while not done.is_set():
            with suppress(BrokenPipeError):
                process.stdin.write(port.read())
            said = b""
            if select.select([process.stdout], [], [], 0.001)[0]:
                if not (said := process.stdout.read(4096)):
                    break
                last = (last + said)[-4:]
            port.write(said)
        process.kill()
    return last == b"OK\r\n"


@contextmanager
def repl_board(disk, mpy=None, minor_version=29, before=""):
    """A board with this folder as its file system, and no radio. Yields its port.

    `before` is run at each start, with the stand-ins for a board's modules in reach.
    """
    disk.mkdir(exist_ok=True)
    script = f"{before}\nexec(open({str(RIGS / 'boot.py')!r}).read())"
    command = [interpreter(), "-i", "-c", script, disk, str(mpy or about()[1]), str(minor_version)]
    port, done = PseudoPort(), threading.Event()

    def serve():
        raw = False
        while not done.is_set():
            raw = _boot(command, port, done, raw)
            port.write(b"MPY: soft reboot\r\n")

    with ThreadPoolExecutor(1) as pool:
        serving = pool.submit(serve)
        try:
            yield port.name
        finally:
            done.set()
    serving.result()


def read_until(transport, wanted):
    said, deadline = b"", time.monotonic() + 120
    while wanted not in said:
        assert time.monotonic() < deadline, said
        said += transport.read(1)
    return said


class _Remote:
    """An object in the other process."""

    def __init__(self, evaluate, path):
        self._evaluate, self._path = evaluate, path

    def __getattr__(self, name):
        return _Remote(self._evaluate, f"{self._path}.{name}")

    def __call__(self, *arguments):
        return self._evaluate(f"{self._path}(*{arguments!r})")


class RealCollar(SimulatedCollar):
    def __init__(self, model, collar, data=None, edit=None, **hardware):
        """`edit` changes the text of main.py."""
        self._python = exported(model, collar)
        if edit:
            self._python = _exported.__wrapped__(model and model.model_dump_json(), collar)
            main = self._python.folder / "main.py"
            main.write_text(edit(main.read_text()))
        super().__init__(self._python.folder, data, **hardware)

    def _start(self, exported, data, hardware):
        process = subprocess.Popen(
            [interpreter(), RIGS / "remote.py"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._python.environment,
            text=True,
        )
        weakref.finalize(self, process.communicate)

        def evaluate(text):
            print(text, file=process.stdin, flush=True)
            line = process.stdout.readline()
            assert not line.startswith("Traceback"), process.stdout.read()
            return ast.literal_eval(line)

        self.evaluate = evaluate
        evaluate(f"globals().update(board=VirtualBoard(main.build, {str(data)!r}, **{hardware!r}))")
        return _Remote(evaluate, "board")

    def play(self, motion, rate_hz):
        path = Path(tempfile.mkdtemp(dir=_scratch.name)) / "motion"
        path.write_bytes(motion_bytes(motion, rate_hz))
        self.evaluate(f"board.imu.play(open({str(path)!r}, 'rb'))")
