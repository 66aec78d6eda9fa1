"""The UNO's bootloader, so that the emulated board can be flashed like a real one."""

from pathlib import Path

from collarkit_codegen.toolchain import flash_image, run_tool

ADDRESS = 0x7E00
SOURCE = Path("/usr/share/arduino/hardware/arduino/avr/bootloaders/optiboot/optiboot.c")

# Debian's prebuilt file overruns the flash. The last two options make it fit its 512 bytes.
# It flashes no LED, because that needs timer 1, which the emulator leaves out.
_FLAGS = (
    *("-mmcu=atmega328p", "-DF_CPU=16000000L", "-DBAUD_RATE=115200", "-DLED_START_FLASHES=0"),
    *("-nostartfiles", "-nostdlib", "-Wl,--relax,--gc-sections"),
    f"-Wl,--section-start=.text={ADDRESS:#x},--section-start=.version=0x7ffe",
    *("-Os", "-fno-inline-small-functions", "-fno-split-wide-types"),
    *("-fno-move-loop-invariants", "-fno-tree-scev-cprop"),
)


def with_bootloader(sketch_image: bytes, scratch: Path) -> bytes:
    """Builds the bootloader in `scratch`, and returns a flash image of the sketch with it."""
    program = scratch / "optiboot.elf"
    run_tool("avr-gcc", [*_FLAGS, SOURCE, "-o", program])
    return sketch_image.ljust(ADDRESS, b"\xff") + flash_image(program)[ADDRESS:]
