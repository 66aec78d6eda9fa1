"""Building a board's real firmware, and starting it in an emulator."""

import secrets
import shutil
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from collarkit_codegen.spec.boards import Board, EmulatorName
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Model
from collarkit_codegen.targets.arduino.build import build_sketch
from collarkit_codegen.targets.arduino.export import export_sketch
from collarkit_codegen.toolchain import flash_image

from . import optiboot
from .emulated import Emulated
from .nano import Hardware, Nano
from .nano_engines import NativeEngine, build_native
from .simulated import SimulatedCollar
from .uno import Uno


def start_board(
    board: Board, model: Model | None, compiler: str, main: Path | None, collar: Collar | None
) -> Emulated:
    """Builds the board's firmware, and returns the emulated board that runs it.

    `main` is the main file of an earlier export, which the user may have edited. If it is given, it
    runs instead of a fresh export. With no collar, the export is the classroom firmware.
    """
    return _STARTS[board.emulator](board, model, compiler, main, collar)


def _start_from_sketch(
    build: Callable[[Board, Path, Path], Emulated],
    board: Board,
    model: Model | None,
    compiler: str,
    sketch: Path | None,
    collar: Collar | None,
) -> Emulated:
    with tempfile.TemporaryDirectory() as folder:
        sketch = sketch or export_sketch(model, board, Path(folder, "Emulated"), compiler, collar)
        return build(board, sketch, Path(folder))


def _atmega(board: Board, sketch: Path, scratch: Path) -> Emulated:
    image = flash_image(build_sketch(sketch, board, scratch / "build"))
    if not optiboot.SOURCE.exists():
        return Uno(image)
    return Uno(optiboot.with_bootloader(image, scratch), start_address=optiboot.ADDRESS)


def _samd(_: Board, sketch: Path, scratch: Path) -> Emulated:
    program = build_native(shutil.copytree(sketch.parent / "src", scratch / "src"))
    return Nano(NativeEngine(program), Hardware(seed=secrets.randbits(32)))


def _start_interpreter(
    _: Board, model: Model | None, __: str, main: Path | None, collar: Collar | None
) -> Emulated:
    if main:
        return SimulatedCollar(main.parent, serial_number=secrets.randbits(32))
    return SimulatedCollar.of(model, collar, serial_number=secrets.randbits(32))


_STARTS: dict[EmulatorName, Callable[..., Emulated]] = {
    "atmega328p": partial(_start_from_sketch, _atmega),
    "samd21": partial(_start_from_sketch, _samd),
    "interpreter": _start_interpreter,
}
