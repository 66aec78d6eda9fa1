"""The replay program on a Cortex-M0+ in Unicorn."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import unicorn
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection
from unicorn import arm_const as arm

from collarkit_codegen.toolchain import static_size

from ..arrays import Ints
from ..verification.verdict import Outcome
from .cortex_cycles import CycleCounter
from .replay import REPLAY, build, check_finished

FLAGS = ("-mcpu=cortex-m0plus", "-mthumb", "-Os", "-ffunction-sections", "-fdata-sections")
_LINK = ("-nostartfiles", "--specs=nano.specs", "-Wl,--gc-sections", f"-T{REPLAY / 'samd21.ld'}")

FLASH_BYTES = 256 * 1024
RAM, RAM_BYTES = 0x2000_0000, 32 * 1024
_INPUT, _OUTPUT = 0x4000_0000, 0x8000_0000
_RETURN = 0x1000  # in the bootloader's space, where no program lies
_PAINT = b"\xc5"  # RAM is filled with this before a run, to find how far the stack reached

# A program that reads no input for this many instructions has hung. That is over a second on a real
# board, and the costliest window needs only a few million.
PATIENCE_INSTRUCTIONS = 48_000_000


def bare_core() -> unicorn.Uc:
    """A core with no memory. UC_MODE_MCLASS would give an M33, which allows more than an M0+."""
    core = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB)
    core.ctl_set_cpu_model(arm.UC_CPU_ARM_CORTEX_M0)
    return core


def new_core() -> unicorn.Uc:
    """A core with the SAMD21's flash and RAM."""
    core = bare_core()
    core.mem_map(0, FLASH_BYTES, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
    core.mem_map(RAM, RAM_BYTES, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
    core.reg_write(arm.UC_ARM_REG_SP, RAM + RAM_BYTES)
    return core


@contextmanager
def _mapped(core: unicorn.Uc, address: int, size: int) -> Iterator[None]:
    """Maps memory for the input or output, in whole pages. An access beyond them is a crash."""
    size = (size // 4096 + 1) * 4096
    core.mem_map(address, size, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
    try:
        yield
    finally:
        core.mem_unmap(address, size)


class Cortex:
    """A `Processor` for the Nano 33 IoT."""

    title = "an emulated Cortex-M0+"

    def __init__(self, sources: Path, flags: Sequence[str] = ()) -> None:
        self.program = build("arm-none-eabi-gcc", [*FLAGS, *_LINK, *flags], "arm", sources)
        self._static_bytes = static_size(self.program).ram_bytes
        with self.program.open("rb") as file:
            elf = ELFFile(file)
            self._entry = elf["e_entry"]
            self._segments = [
                (segment["p_vaddr"], segment.data().ljust(segment["p_memsz"], b"\0"))
                for segment in elf.iter_segments("PT_LOAD")
            ]
            table = elf.get_section_by_name(".symtab")
            assert isinstance(table, SymbolTableSection)
            addresses = {symbol.name: symbol["st_value"] for symbol in table.iter_symbols()}
        self._next_word_address = addresses["replay_next_word"]
        self._per_thread = threading.local()

    def run(self, words: Ints, output_words: int) -> Outcome:
        # Reuse the core: it caches translated code, and translating takes longer than a short run.
        if not hasattr(self._per_thread, "core"):
            self._per_thread.core = new_core()
        return self._run_on(self._per_thread.core, words, output_words)

    def count_cycles(self, words: Ints, output_words: int) -> int:
        core, counter = new_core(), CycleCounter()
        core.hook_add(unicorn.UC_HOOK_BLOCK, counter)
        check_finished(self._run_on(core, words, output_words))
        return counter.cycles

    def _run_on(self, core: unicorn.Uc, words: Ints, output_words: int) -> Outcome:
        core.mem_write(RAM, _PAINT * RAM_BYTES)
        for address, content in self._segments:
            core.mem_write(address, content)
        with _mapped(core, _INPUT, words.nbytes), _mapped(core, _OUTPUT, 2 * output_words):
            core.mem_write(_INPUT, words.tobytes())
            if failure := self._call_start(core):
                return Outcome(np.zeros(0, np.int16), 0, failure)
            output = core.mem_read(_OUTPUT, core.reg_read(arm.UC_ARM_REG_R0) - _OUTPUT)
        spare = self._static_bytes + 8  # past any padding between .data and .bss
        stack_bytes = len(core.mem_read(RAM + spare, RAM_BYTES - spare).lstrip(_PAINT))
        return Outcome(np.frombuffer(output, "<i2"), stack_bytes)

    def _call_start(self, core: unicorn.Uc) -> str | None:
        """Returns why the program did not reach its end, if it did not.

        Unicorn's `timeout` must not be used for this. It would depend on the computer's load, and
        it also goes off early when another thread makes a core, which for a moment changes the
        clock that every core's timer reads.
        """
        core.reg_write(arm.UC_ARM_REG_R0, _INPUT)
        core.reg_write(arm.UC_ARM_REG_R1, _OUTPUT)
        core.reg_write(arm.UC_ARM_REG_SP, RAM + RAM_BYTES)
        core.reg_write(arm.UC_ARM_REG_LR, _RETURN | 1)
        address = self._entry
        while True:
            next_word = core.mem_read(self._next_word_address, 4)
            try:
                core.emu_start(address | 1, _RETURN, count=PATIENCE_INSTRUCTIONS)
            except unicorn.UcError as error:
                return f"it crashed ({error})"
            if (address := core.reg_read(arm.UC_ARM_REG_PC)) == _RETURN:
                return None
            if core.mem_read(self._next_word_address, 4) == next_word:
                return "it hung"
