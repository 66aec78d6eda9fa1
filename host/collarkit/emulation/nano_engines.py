"""Two ways to run the program in `c/nano`: natively, and as ARMv6-M code in Unicorn."""

import struct
import subprocess
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from elftools.elf.elffile import ELFFile
from unicorn import arm_const as arm

from collarkit_codegen.errors import CollarError
from collarkit_codegen.toolchain import run_tool, symbols

from . import cortex
from .bench import SOURCES

_ARM_MEMORY_BYTES = 64 << 20  # the models of the hardware need far more than the firmware does
_RETURN = 0x1000
_ARGUMENTS = (arm.UC_ARM_REG_R0, arm.UC_ARM_REG_R1, arm.UC_ARM_REG_R2, arm.UC_ARM_REG_R3)


class Engine(Protocol):
    def command(self, number: int, a: int, b: int, data: bytes) -> bytes: ...


def _build(compiler: str, flags: Sequence[str | Path], sources: Path, name: str) -> Path:
    program, folders = sources.parent / name, [sources, SOURCES / "imu"]
    files = [file for folder in folders for file in sorted(folder.glob("*.c"))]
    files += [SOURCES / "nano" / f"nano{part}.c" for part in ("", "_flash", "_radio")]
    includes = [f"-I{folder}" for folder in folders]
    run_tool(compiler, ["-std=c99", *flags, *includes, *files, "-lm", "-o", program])
    return program


def build_native(sources: Path, flags: Sequence[str] = ("-O2",)) -> Path:
    return _build("cc", [*flags, SOURCES / "nano" / "nano_pipe.c"], sources, "nano")


def build_arm(sources: Path, flags: Sequence[str] = ()) -> Path:
    link = ("-nostartfiles", "--specs=nano.specs", "--specs=nosys.specs", "-Wl,-e,nano_command")
    return _build("arm-none-eabi-gcc", [*cortex.FLAGS, *link, *flags], sources, "nano.elf")


class NativeEngine:
    def __init__(self, program: Path) -> None:
        # In a session of its own, so that Ctrl-C is ours to handle. It ends when its input does.
        self._process = subprocess.Popen(
            [program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        weakref.finalize(self, self._process.communicate)

    def command(self, number: int, a: int, b: int, data: bytes) -> bytes:
        to, back = self._process.stdin, self._process.stdout
        assert to
        assert back
        to.write(struct.pack("<4i", number, a, b, len(data)) + data)
        to.flush()
        if not (size := back.read(4)):
            raise CollarError("The emulated collar crashed. Report it, with the model file.")
        return bytes(back.read(int.from_bytes(size, "little")))


class ArmEngine:
    def __init__(self, program: Path) -> None:
        self.core = cortex.bare_core()
        self.core.mem_map(0, _ARM_MEMORY_BYTES)
        self._addresses = {name: span.start for name, span in symbols(program).items()}
        with program.open("rb") as file:
            for segment in ELFFile(file).iter_segments("PT_LOAD"):
                self.core.mem_write(segment["p_vaddr"], segment.data())

    def _call(self, function: str, *arguments: int) -> int:
        for register, value in zip(_ARGUMENTS, arguments, strict=False):
            self.core.reg_write(register, value & 0xFFFFFFFF)
        self.core.reg_write(arm.UC_ARM_REG_SP, _ARM_MEMORY_BYTES)
        self.core.reg_write(arm.UC_ARM_REG_LR, _RETURN | 1)
        self.core.emu_start(self._addresses[function] | 1, _RETURN)
        return int(self.core.reg_read(arm.UC_ARM_REG_R0))

    def command(self, number: int, a: int, b: int, data: bytes) -> bytes:
        buffer = self._call("nano_buffer", len(data))
        self.core.mem_write(buffer, data)
        return bytes(
            self.core.mem_read(buffer, self._call("nano_command", number, a, b, len(data)))
        )
