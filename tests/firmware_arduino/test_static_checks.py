import pytest

from collarkit.emulation import cortex
from collarkit.emulation.simavr import SIMAVR_FLAGS, SOURCES
from collarkit_codegen.targets.arduino.export import LIBRARY, write_sources
from collarkit_codegen.toolchain import ToolFailed, run_tool
from support.models import centroid_model
from support.native import STRICT

CPPCHECK = ("--quiet", "--error-exitcode=1", "--std=c99", "--inline-suppr", "--template=gcc")
CHECKS = "--enable=warning,style,performance,portability"


def cppcheck(*arguments):
    """Returns its findings."""
    try:
        return run_tool("cppcheck", [*CPPCHECK, CHECKS, *arguments])
    except ToolFailed as error:
        return error.output


@pytest.mark.parametrize("platform", ["avr8", "unix32"])
def test_cppcheck_passes_the_library_and_generated_code(platform, cat_model, tmp_path):
    model = cat_model if platform == "avr8" else centroid_model()
    write_sources(model, "emlearn", tmp_path / "src")
    assert cppcheck(f"--platform={platform}", "-I", tmp_path / "src", tmp_path / "src") == ""


@pytest.mark.parametrize(
    "compiler", [["cc"], ["avr-gcc", "-mmcu=atmega328p"], ["arm-none-eabi-gcc", *cortex.FLAGS]]
)
def test_the_whole_library_builds_with_no_warning(compiler, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sources = (LIBRARY / "src").rglob("*.c")
    assert run_tool(compiler[0], [*compiler[1:], "-std=c99", "-Os", *STRICT, "-c", *sources]) == ""


def test_cppcheck_can_fail(tmp_path):
    (tmp_path / "bad.c").write_text("int f(void) { int a[2]; return a[2]; }")
    assert "out of bounds" in cppcheck(tmp_path / "bad.c")


def test_the_emulation_sources_are_clean():
    sources = ["-I", SOURCES / "imu", *SOURCES.glob("uno/*.c"), *SOURCES.glob("imu/*.c")]
    assert run_tool("cc", ["-fsyntax-only", *STRICT, *SIMAVR_FLAGS, *sources]) == ""
    assert cppcheck(SOURCES) == ""
