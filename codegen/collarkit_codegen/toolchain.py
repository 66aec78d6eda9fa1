"""Running compilers and other tools, and reading the ELF files that they make."""

import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from elftools.elf.constants import SH_FLAGS
from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

from .errors import CollarError

_DEBIAN_PACKAGES = {
    "cc": "gcc libc6-dev",
    "avr-gcc": "gcc-avr avr-libc",
    "arm-none-eabi-gcc": "gcc-arm-none-eabi libnewlib-arm-none-eabi",
    "arduino-builder": "arduino-builder arduino-core-avr gcc-avr avr-libc",
}

WARNINGS = ("-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion")


class ToolFailed(CollarError):
    """A tool ran, and reported a failure."""

    def __init__(self, tool: str, output: str) -> None:
        lines = output.strip().splitlines() or ["no message"]
        errors = (line for line in lines if "error" in line.lower() and "TIOCM" not in line)
        reason = next(errors, lines[-1])
        super().__init__(f"{tool} failed: {reason.strip()}")
        self.output = output


def install_hint(packages: str) -> str:
    return f"On Debian or Ubuntu, run `sudo apt install {packages}`."


def run_tool(tool: str, arguments: Sequence[str | Path], *, show: bool = False) -> str:
    """Returns all that the tool printed. With `show`, the user sees its standard output as it
    comes, and only its standard error is returned.
    """
    if not shutil.which(tool):
        raise CollarError(
            f"{tool} is not installed. {install_hint(_DEBIAN_PACKAGES.get(tool, tool))}"
        )
    done = subprocess.run(
        [tool, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=None if show else subprocess.PIPE,
        stderr=subprocess.PIPE if show else subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    output = done.stderr if show else done.stdout
    if done.returncode:
        raise ToolFailed(tool, output)
    return output


@dataclass(frozen=True)
class Size:
    flash_bytes: int
    ram_bytes: int


def static_size(program: Path) -> Size:
    """A linked program's size, without its stack."""
    with program.open("rb") as file:
        loaded = [s for s in ELFFile(file).iter_sections() if s["sh_flags"] & SH_FLAGS.SHF_ALLOC]
    return Size(
        flash_bytes=sum(s["sh_size"] for s in loaded if s["sh_type"] != "SHT_NOBITS"),
        ram_bytes=sum(s["sh_size"] for s in loaded if s["sh_flags"] & SH_FLAGS.SHF_WRITE),
    )


def flash_image(program: Path) -> bytes:
    """The bytes that an AVR program occupies in flash, from address 0."""
    image = bytearray()
    with program.open("rb") as file:
        for segment in ELFFile(file).iter_segments("PT_LOAD"):
            if content := segment.data():
                start = segment["p_paddr"]
                image = image.ljust(start, b"\xff")
                image[start : start + len(content)] = content
    return bytes(image)


def symbols(program: Path) -> dict[str, range]:
    """Each function's address range, by name. Optimiser suffixes such as `.part.0` are dropped."""
    with program.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".symtab")
        assert isinstance(table, SymbolTableSection)
        functions = [s for s in table.iter_symbols() if s["st_info"]["type"] == "STT_FUNC"]
    starts = [(s, s["st_value"] & ~1) for s in functions]  # an odd address only marks Thumb code
    return {s.name.split(".")[0]: range(start, start + s["st_size"]) for s, start in starts}
