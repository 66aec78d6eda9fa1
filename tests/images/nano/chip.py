"""The SAMD21's processor and memory, and the clock that everything else follows."""

import re
import struct

import unicorn
from elftools.elf.elffile import ELFFile
from unicorn import arm_const as arm

from collarkit.emulation.cortex import FLASH_BYTES, RAM, RAM_BYTES, bare_core

SKETCH = 0x2000  # after the bootloader
LOG = FLASH_BYTES - 96 * 1024
_PERIPHERALS, _PERIPHERAL_BYTES = 0x4000_0000, 0x300_0000
_CALIBRATION, _SYSTEM, _RETURN = 0x80_0000, 0xE000_E000, 0x3000_0000
_SYSTICK_CONTROL, _SYSTICK_VALUE = _SYSTEM + 0x10, _SYSTEM + 0x18
_SYSTEM_CONTROL, _SLEEP_DEEP = _SYSTEM + 0xD10, 0x04
_INTERRUPT_ENABLE = _SYSTEM + 0x100  # holds the last interrupt that was enabled
_WAIT_FOR_INTERRUPT = b"\x30\xbf"
_PAINT = b"\xa5"

# At 48 MHz, and about one and a half cycles for each instruction.
_INSTRUCTIONS_PER_US = 32
_WAKING_US = 20  # from standby
# The bootloader runs at each reset. We assume that it uses this much at each end of the RAM.
_BOOTLOADER_RAM_BYTES = 4096


class Image:
    def __init__(self, path):
        with path.open("rb") as file:
            elf = ELFFile(file)
            table = elf.get_section_by_name(".symtab")
            self.symbols = {symbol.name: symbol["st_value"] for symbol in table.iter_symbols()}
            self.flash = bytearray(b"\xff" * LOG)
            for segment in elf.iter_segments("PT_LOAD"):
                start, content = segment["p_paddr"], segment.data()
                self.flash[start : start + len(content)] = content
        assert len(self.flash) == LOG, "The image overlaps the log."

    def vector(self, number):
        return struct.unpack_from("<I", self.flash, SKETCH + 4 * number)[0]


class Registers:
    """A peripheral whose registers only keep what is written. Subclasses add behaviour."""

    def __init__(self, chip):
        self.chip, self._kept = chip, bytearray(0x400)

    def read(self, offset, size):
        return int.from_bytes(self._kept[offset : offset + size], "little")

    def write(self, offset, size, value):
        self._kept[offset : offset + size] = value.to_bytes(size, "little")


class Chip:
    def __init__(self, image):
        self.image = image
        self.now_us = 0  # peripherals add the time that they keep the processor waiting
        self.core = None

    def reset(self, peripherals, log, keeps_ram):
        """`peripherals` is a dictionary by address. `log` stands for the top of the flash."""
        spared = (RAM + _BOOTLOADER_RAM_BYTES, RAM_BYTES - 2 * _BOOTLOADER_RAM_BYTES)
        kept = bytes(self.core.mem_read(*spared)) if keeps_ram else b""
        self.in_standby = False
        self._peripherals = peripherals
        self._tick_us = self.now_us
        self._pc = self.image.vector(1)
        core = self.core = bare_core()
        core.mem_map(0, LOG, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        core.mem_write(0, bytes(self.image.flash))
        core.mem_map(RAM, RAM_BYTES)
        core.mem_write(RAM, _PAINT * RAM_BYTES)
        core.mem_write(spared[0], kept)
        for address, size in ((_CALIBRATION, 0x10000), (_SYSTEM, 0x1000), (_RETURN, 0x1000)):
            core.mem_map(address, size)
        core.mmio_map(LOG, FLASH_BYTES - LOG, log.read_cells, None, log.fill_page, None)
        core.mmio_map(_PERIPHERALS, _PERIPHERAL_BYTES, self._read, None, self._write, None)
        core.reg_write(arm.UC_ARM_REG_SP, self.image.vector(0))

    def _peripheral(self, offset):
        address = _PERIPHERALS + (offset & ~0x3FF)
        if address not in self._peripherals:
            self._peripherals[address] = Registers(self)
        return self._peripherals[address]

    def _read(self, _core, offset, size, _data):
        return self._peripheral(offset).read(offset & 0x3FF, size)

    def _write(self, _core, offset, size, value, _data):
        self._peripheral(offset).write(offset & 0x3FF, size, value)

    def word(self, address):
        return int.from_bytes(self.core.mem_read(address, 4), "little")

    def set_word(self, address, value):
        self.core.mem_write(address, (value & 0xFFFFFFFF).to_bytes(4, "little"))

    @property
    def takes_interrupts(self):
        return not self.core.reg_read(arm.UC_ARM_REG_PRIMASK)

    @property
    def takes_ticks(self):
        return bool(self.word(_SYSTICK_CONTROL) & 2)

    def is_enabled(self, interrupt):
        return bool(self.word(_INTERRUPT_ENABLE) >> interrupt & 1)

    @property
    def untouched_ram_bytes(self):
        """The RAM between the heap and the stack that neither has reached yet."""
        ram = bytes(self.core.mem_read(RAM, RAM_BYTES))
        return max(map(len, re.findall(_PAINT + b"+", ram)))

    def interrupt(self, number):
        """Calls its handler as a function, which is what the processor does too."""
        core, interrupted = self.core, self.core.context_save()
        core.reg_write(arm.UC_ARM_REG_SP, (core.reg_read(arm.UC_ARM_REG_SP) - 32) & ~7)
        core.reg_write(arm.UC_ARM_REG_LR, _RETURN | 1)
        core.emu_start(self.image.vector(16 + number), _RETURN, count=100_000)
        assert core.reg_read(arm.UC_ARM_REG_PC) == _RETURN, "An interrupt's handler hung."
        core.context_restore(interrupted)

    def step(self, slice_us, sleep_ms):
        """Runs a slice of instructions. If the program then idles, `sleep_ms` passes."""
        self.set_word(_SYSTICK_VALUE, 47_999 - 48 * int(self.now_us - self._tick_us) % 48_000)
        self.core.emu_start(self._pc | 1, _RETURN, count=slice_us * _INSTRUCTIONS_PER_US)
        self._pc = self.core.reg_read(arm.UC_ARM_REG_PC)
        waits = self.core.mem_read(self._pc - 2, 2) == _WAIT_FOR_INTERRUPT
        self.in_standby = bool(waits and self.word(_SYSTEM_CONTROL) & _SLEEP_DEEP)
        if waits and not self.in_standby:
            self.now_us = max(self.now_us, self._tick_us + 1000 * sleep_ms)
        else:
            self.now_us += slice_us
        # Calling SysTick's handler a thousand times a second would be slow, so add to its counter.
        ticks = int(self.now_us - self._tick_us) // 1000
        self._tick_us += 1000 * ticks
        if ticks and self.takes_ticks:
            counter = self.image.symbols["_ulTickCount"]
            self.set_word(counter, self.word(counter) + ticks)

    def stand_by(self, microseconds):
        """Passes time with the processor's clock stopped, and SysTick with it."""
        self.now_us += microseconds
        self._tick_us += microseconds

    def wake(self):
        self.in_standby = False
        self.now_us += _WAKING_US
