"""The C library in `c/uno`, which drives simavr. It is compiled when it is first needed."""

import ctypes
import tempfile
from functools import cache
from pathlib import Path

from collarkit_codegen.errors import CollarError
from collarkit_codegen.toolchain import ToolFailed, install_hint, run_tool

SOURCES = Path(__file__).parent / "c"
_PREFIXES = ("/usr", "/usr/local", "/opt/homebrew")
SIMAVR_FLAGS = [f"-isystem{prefix}/include/simavr" for prefix in _PREFIXES]


@cache
def load_simavr() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as scratch:
        library = Path(scratch) / "uno.so"
        sources: list[str | Path] = [
            f"-I{SOURCES / 'imu'}",
            *SOURCES.glob("uno/*.c"),
            *SOURCES.glob("imu/*.c"),
        ]
        links = [f"-L{_PREFIXES[-1]}/lib", "-lsimavr", "-lm"]
        try:
            run_tool(
                "cc", ["-O2", "-shared", "-fPIC", *SIMAVR_FLAGS, *sources, *links, "-o", library]
            )
        except ToolFailed as error:
            if "sim_avr.h" not in error.output and "-lsimavr" not in error.output:
                raise
            hint = install_hint("libsimavr-dev libelf-dev")
            raise CollarError(f"The AVR emulator, simavr, is not installed. {hint}") from error
        return ctypes.CDLL(str(library))
