"""Cycle counts for ARMv6-M code, from the table in Arm's Cortex-M0+ Technical Reference Manual.

They assume the single-cycle multiplier, which the SAMD21 has, and leave out its flash wait state.
"""

import struct

from unicorn import Uc


def _cycles(opcode: int) -> int:
    """For one 16-bit instruction. A conditional branch costs one more when it is taken."""
    registers = (opcode & 0xFF).bit_count()
    if opcode & 0xF600 == 0xB400:  # push and pop, perhaps with lr or pc
        extra = opcode >> 8 & 1
        return 1 + registers + extra + (2 if extra and opcode & 0x0800 else 0)
    if opcode >> 12 == 0xC:  # ldm, stm
        return 1 + registers
    loads_or_stores = 0x4800 <= opcode < 0xA000
    jumps = opcode >> 11 == 0x1C or opcode >> 8 == 0x47 or opcode & 0xFD87 == 0x4487
    return 2 if loads_or_stores or jumps else 1


class CycleCounter:
    """A Unicorn hook, called for each basic block, that adds up the cycles."""

    def __init__(self) -> None:
        self.cycles = 0
        self._blocks: dict[tuple[int, int], tuple[int, bool]] = {}
        self._if_not_taken: int | None = None

    def __call__(self, emulator: Uc, address: int, size: int, _: object) -> None:
        if (address, size) not in self._blocks:
            self._blocks[address, size] = self._measure(emulator.mem_read(address, size))
        cycles, ends_in_branch = self._blocks[address, size]
        self.cycles += cycles + (self._if_not_taken not in (None, address))
        self._if_not_taken = address + size if ends_in_branch else None

    @staticmethod
    def _measure(code: bytes) -> tuple[int, bool]:
        cycles, conditional = 0, False
        opcodes = iter(struct.unpack(f"<{len(code) // 2}H", code))
        for opcode in opcodes:
            conditional = opcode >> 12 == 0xD
            if opcode >> 11 >= 0x1D:  # bl, and the few other 32-bit instructions
                next(opcodes)
                cycles += 3
            else:
                cycles += _cycles(opcode)
        return cycles, conditional
