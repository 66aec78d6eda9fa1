"""An exported library, built with no warnings for five processors, and run on each."""

from pathlib import Path
from unittest import mock

import numpy as np
import unicorn
from elftools.elf.elffile import ELFFile
from unicorn import arm_const as arm
from unicorn import riscv_const as riscv

from collarkit.emulation import atmega, cortex
from collarkit.emulation.replay import REPLAY
from collarkit_codegen.toolchain import run_tool
from support.native import SANITIZED, STRICT, run_program

END, BEGIN, SAMPLE, RESTART, SELF_TEST = range(5)
RIG = Path(__file__).parents[1] / "codegen" / "library_rig.c"

# The start of the compilers' names, and the options that choose the processor.
TOOLS = {
    "native": ("", SANITIZED),
    "avr": ("avr-", ("-mmcu=atmega328p", "-Os")),
    "m0": ("arm-none-eabi-", cortex.FLAGS),
    "m4": ("arm-none-eabi-", ("-mcpu=cortex-m4", "-mfpu=fpv4-sp-d16", "-mfloat-abi=hard", "-O2")),
    "riscv": (
        "riscv64-unknown-elf-",
        ("-march=rv32imac", "-mabi=ilp32", "--specs=picolibc.specs", "-Os"),
    ),
}
_BARE = ("-nostartfiles", f"-T{REPLAY / 'samd21.ld'}")
_INPUT, _OUTPUT, _RETURN, _ROOM_BYTES = 0x3000_0000, 0x3100_0000, 0x1000, 1 << 20


def c_files(library):
    return sorted((library / "src").rglob("*.c"))


class Rig:
    """`library_rig.c` and a library named Pet, on one processor."""

    def __init__(self, processor, library, events=False):
        self._processor, self._library = processor, library
        self._defines = ["-DHAS_EVENTS"] * events
        start, flags = TOOLS[processor]
        if processor in ("avr", "m0"):
            module, kind = (atmega, atmega.Atmega) if start == "avr-" else (cortex, cortex.Cortex)
            with mock.patch.object(module, "build", self._build):
                self._emulator = kind(library)
        elif processor == "native":
            self._build("gcc", flags, "native")
        else:
            self._build(f"{start}gcc", [*flags, *_BARE], "arm")  # that port is plain C

    def _build(self, compiler, flags, port, _=None):
        self.program = self._library.parent / f"{self._processor}.elf"
        folders = ["-I", self._library / "src", "-I", REPLAY, *self._defines]
        files = [*c_files(self._library), RIG, REPLAY / f"port_{port}.c"]
        options = ["-std=c99", *STRICT, *flags, *folders]
        assert run_tool(compiler, [*options, *files, "-o", self.program]) == ""
        return self.program

    def run(self, *records):
        words = np.concatenate([*map(np.ravel, records), [END]]).astype("<i2")
        if self._processor == "native":
            return np.frombuffer(run_program(self.program, given=words.tobytes()), "<i2").tolist()
        if self._processor in ("m4", "riscv"):
            return self._run_bare(words)
        outcome = self._emulator.run(words, 20_000)
        assert not outcome.failure
        self.stack_bytes = outcome.stack_bytes
        return outcome.words.tolist()

    def _run_bare(self, words):
        if self._processor == "m4":
            core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
            core.ctl_set_cpu_model(arm.UC_CPU_ARM_CORTEX_M4)
            names = ("R0", "R1", "SP", "LR", "PC")
            *registers, pc = (getattr(arm, f"UC_ARM_REG_{name}") for name in names)
        else:
            core = unicorn.Uc(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32)
            names = ("A0", "A1", "SP", "RA", "PC")
            *registers, pc = (getattr(riscv, f"UC_RISCV_REG_{name}") for name in names)
        for address in (0, cortex.RAM, _INPUT, _OUTPUT):
            core.mem_map(address, _ROOM_BYTES)
        with self.program.open("rb") as file:
            elf = ELFFile(file)
            entry = elf["e_entry"]
            for segment in elf.iter_segments("PT_LOAD"):
                core.mem_write(segment["p_vaddr"], segment.data())
        core.mem_write(_INPUT, words.tobytes())
        values = (_INPUT, _OUTPUT, cortex.RAM + _ROOM_BYTES, _RETURN | entry & 1)
        for register, value in zip(registers, values, strict=True):
            core.reg_write(register, value)
        core.emu_start(entry, _RETURN, count=10 * cortex.PATIENCE_INSTRUCTIONS)
        assert core.reg_read(pc) == _RETURN
        written = core.mem_read(_OUTPUT, core.reg_read(registers[0]) - _OUTPUT)
        return np.frombuffer(written, "<i2").tolist()


def fed(samples, rate_hz, burst=1):
    """The records that add these samples at this rate, `burst` of them at a time."""
    t_ms = np.rint(np.arange(len(samples) + 1) // burst * burst * 1000 / rate_hz)
    return np.column_stack([np.full(len(samples), SAMPLE), np.diff(t_ms), samples])
