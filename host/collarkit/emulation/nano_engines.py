"""Building and running the program in `c/nano`, which is the collar on modelled hardware."""

import struct
import subprocess
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from collarkit_codegen.errors import CollarError
from collarkit_codegen.toolchain import run_tool

from .simavr import SOURCES


class Engine(Protocol):
    """Runs the program, natively or in an emulator, and passes commands to it."""

    def command(self, number: int, a: int, b: int, data: bytes) -> bytes:
        """Calls `nano_command` in c/nano/nano.c, and returns the bytes of its result."""


def build_program(compiler: str, flags: Sequence[str | Path], sources: Path, name: str) -> Path:
    """Compiles the exported `sources` with the modelled hardware, into a program beside them."""
    program, folders = sources.parent / name, [sources, SOURCES / "imu"]
    files = [file for folder in folders for file in sorted(folder.rglob("*.c"))]
    files += [SOURCES / "nano" / f"nano{part}.c" for part in ("", "_flash", "_radio")]
    includes = [f"-I{folder}" for folder in folders]
    run_tool(compiler, ["-std=c99", *flags, *includes, *files, "-lm", "-o", program])
    return program


def build_native(sources: Path, flags: Sequence[str] = ("-O2",)) -> Path:
    return build_program("cc", [*flags, SOURCES / "nano" / "nano_pipe.c"], sources, "nano")


class NativeEngine:
    """The program built for this computer, run as a child process over pipes."""

    def __init__(self, program: Path) -> None:
        # Its own process group keeps Ctrl-C from reaching it. It exits when its input is closed.
        self._process = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        weakref.finalize(self, self._process.communicate)

    def command(self, number: int, a: int, b: int, data: bytes) -> bytes:
        to, back = self._process.stdin, self._process.stdout
        assert to
        assert back
        to.writelines([struct.pack("<4i", number, a, b, len(data)), data])
        to.flush()
        if not (size := back.read(4)):
            raise CollarError("The emulated collar crashed. Report it, with the model file.")
        return bytes(back.read(int.from_bytes(size, "little")))
