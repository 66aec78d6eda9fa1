"""The modelled Nano as ARMv6-M code in Unicorn. `collarkit emulate` builds it natively instead."""

from collections.abc import Sequence
from pathlib import Path

from elftools.elf.elffile import ELFFile
from unicorn import arm_const as arm

from collarkit.emulation import cortex
from collarkit.emulation.nano_engines import build_program
from collarkit_codegen.toolchain import symbols

_ARM_MEMORY_BYTES = 64 << 20  # the models of the hardware need far more than the firmware does
_RETURN = 0x1000
_ARGUMENTS = (arm.UC_ARM_REG_R0, arm.UC_ARM_REG_R1, arm.UC_ARM_REG_R2, arm.UC_ARM_REG_R3)


def build_arm(sources: Path, flags: Sequence[str] = ()) -> Path:
    link = ("-nostartfiles", "--specs=nano.specs", "--specs=nosys.specs", "-Wl,-e,nano_command")
    return build_program("arm-none-eabi-gcc", [*cortex.FLAGS, *link, *flags], sources, "nano.elf")


class ArmEngine:
    """An `Engine` for `Nano` that calls the program's functions in Unicorn."""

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
