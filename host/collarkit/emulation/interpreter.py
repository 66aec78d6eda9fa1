"""The MicroPython interpreter on this computer, running exported files."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
import psutil

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Model
from collarkit_codegen.targets.micropython.mpy_export import (
    check_version,
    compile_for,
    export_files,
)
from collarkit_codegen.toolchain import run_tool

from ..arrays import Ints
from ..verification.verdict import Outcome

VIRTUAL = Path(__file__).parent / "virtual"
_ABOUT = "from sys import implementation as i; print(list(i.version[:3]) + [getattr(i, '_mpy', 0)])"

# The interpreter has hung if it spends this much processor time on one window, which needs a few
# milliseconds at most. It cannot count instructions, and unlike wall time, processor time does not
# depend on what else the computer is running.
PATIENCE_CPU_S = 5.0
_CHECK_EVERY_S = 0.25


@cache
def interpreter() -> str:
    """The path of `micropython`: the one that `tools/check` installs, or else one on the PATH."""
    found = shutil.which("micropython", path=Path(sys.prefix, "micropython", "bin"))
    if not (found := found or shutil.which("micropython")):
        raise CollarError(
            "micropython is not installed. Get it from conda-forge, Homebrew or your system's "
            "packages; or give --port, to use a board."
        )
    return found


@cache
def about() -> tuple[str, int]:
    """The interpreter's version, and its `sys.implementation._mpy`."""
    *version, mpy = json.loads(run_tool(interpreter(), ["-c", _ABOUT]))
    check_version(tuple(version), interpreter())
    return ".".join(map(str, version)), mpy


class Interpreter:
    """An export, ready to run in the interpreter with the modelled hardware of `virtual`."""

    def __init__(self, model: Model | None, folder: Path, collar: Collar | None = None) -> None:
        """Exports into the folder, and compiles as `flash` would. No collar means the classroom."""
        version, mpy = about()
        self.title, self.folder = f"MicroPython {version}", folder
        export_files(model, folder, collar, classroom=collar is None)
        shutil.copytree(VIRTUAL, folder / "lib" / VIRTUAL.name)
        compile_for(folder / "lib", mpy)
        search_path = os.pathsep.join([str(folder), str(folder / "lib"), ".frozen"])
        self.environment = {**os.environ, "MICROPYPATH": search_path}

    def replay(self, runs: Sequence[Ints]) -> Outcome:
        """Classifies the runs, with a gap after each.

        The outcome's `stack_bytes` holds the heap that the pipeline uses, not a stack size.
        """
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            given, answers = Path(scratch, "samples"), Path(scratch, "answers")
            np.concatenate(runs).astype("<i2").tofile(given)
            answers.touch()
            command = [interpreter(), "-m", "virtual.replay", str(given), str(answers)]
            command += [str(len(run)) for run in runs]
            with subprocess.Popen(
                command,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            ) as process:
                try:
                    said = _lines_unless_hung(process, answers)
                finally:
                    process.kill()
            words = np.fromfile(answers, "<i2")
        if said is None:
            return Outcome(words, 0, "it hung")
        if process.returncode:
            return Outcome(words, 0, f"it crashed ({said[-1] if said else process.returncode})")
        return Outcome(words, int(said[0]))


def _lines_unless_hung(process: subprocess.Popen[str], answers: Path) -> list[str] | None:
    """Returns the lines that the process printed, or None if it stopped writing answers."""
    usage, answered_bytes, answered_cpu_s = psutil.Process(process.pid), 0, 0.0
    while True:
        with suppress(subprocess.TimeoutExpired):
            return process.communicate(timeout=_CHECK_EVERY_S)[0].splitlines()
        with suppress(psutil.NoSuchProcess):  # it has ended just now
            cpu_s = usage.cpu_times().user
            if (size := answers.stat().st_size) > answered_bytes:
                answered_bytes, answered_cpu_s = size, cpu_s
            elif cpu_s - answered_cpu_s > PATIENCE_CPU_S:
                return None
