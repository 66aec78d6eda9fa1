"""The headers between the collar's logic and Arduino's libraries for the Nano 33 IoT.

No package provides those libraries, so these run on stand-ins that copy their faults.
tests/images/test_nano.py runs the same cases on the real ones.
"""

from pathlib import Path

import pytest

from collarkit.emulation import cortex
from collarkit_codegen.targets.arduino.export import LIBRARY
from collarkit_codegen.toolchain import ToolFailed, run_tool, static_size
from support.native import SANITIZED, run_program

HERE = Path(__file__).parent
SKETCH_LIMIT_BYTES = 256 * 1024 - 8 * 1024 - 96 * 1024  # between the bootloader and the log

# The core's script lays out a sketch in the same order, under the same names.
LINKER_SCRIPT = """
SECTIONS {
  .text 0x2000 : { *(.text*) *(.rodata*) }
  __etext = .;
  .data 0x20000000 : AT(__etext) { *(.data*) __data_end__ = .; }
}
"""


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    program = tmp_path_factory.mktemp("glue") / "rig"
    includes = ("-I", HERE / "stand_ins", "-I", LIBRARY / "src")
    run_tool("c++", ["-std=c++17", *SANITIZED, *includes, HERE / "glue_rig.cpp", "-o", program])
    return program


@pytest.mark.parametrize(
    "scenario",
    [
        "out of range",
        "the library waits as the link is lost",
        "visits that end with packets unsent",
        "full packets",
        "every waking's advertisement",
        "parameters that Apple allows",
        "a busy bus",
    ],
)
def test_on_stand_ins_for_arduinos_libraries(rig, scenario):
    assert run_program(rig, [scenario]) == b"done\n"


def test_a_sketch_links_up_to_the_logs_first_byte_and_no_further(tmp_path):
    def link(constants, variables):
        (tmp_path / "script.ld").write_text(LINKER_SCRIPT, encoding="ascii")
        (tmp_path / "sketch.c").write_text(
            f'#include "boards/ck_log_guard.h"\nconst char table[{constants}] = {{1}};\n'
            f"char values[{variables}] = {{1}};\n"
            "char start(int i) { return table[i] + values[i]; }",
            encoding="ascii",
        )
        options = ("-nostdlib", "-Wl,--gc-sections,-e,start", "-T", tmp_path / "script.ld")
        files = ("-I", LIBRARY / "src", tmp_path / "sketch.c", "-o", tmp_path / "sketch")
        run_tool("arm-none-eabi-gcc", [*cortex.FLAGS, *options, *files])
        return static_size(tmp_path / "sketch").flash_bytes

    most = 100 + SKETCH_LIMIT_BYTES - link(100, 100)
    assert link(most, 100) == SKETCH_LIMIT_BYTES
    for sizes in ((most + 1, 100), (most, 101), (most + 50_000, 100)):
        with pytest.raises(ToolFailed) as failure:
            link(*sizes)
        assert "the_sketch_is_too_large_and_overlaps_the_collars_log" in failure.value.output
