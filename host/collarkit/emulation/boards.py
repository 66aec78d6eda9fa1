"""Building a board's real firmware, and starting it in an emulator."""

import secrets
import shutil
import tempfile
from pathlib import Path

from collarkit_codegen.spec.boards import MICROPYTHON, UNO, Board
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
    board: Board, model: Model | None, compiler: str, sketch: Path | None, collar: Collar | None
) -> Emulated:
    """`sketch` is an exported one, perhaps changed since, to run in place of a fresh export.

    With no collar, it is the classroom.
    """
    if board is MICROPYTHON:
        if sketch:
            return SimulatedCollar(sketch.parent, serial_number=secrets.randbits(32))
        return SimulatedCollar.of(model, collar, serial_number=secrets.randbits(32))
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        sketch = sketch or export_sketch(model, board, scratch / "Emulated", compiler, collar)
        if board is not UNO:
            program = build_native(shutil.copytree(sketch.parent / "src", scratch / "src"))
            return Nano(NativeEngine(program), Hardware(seed=secrets.randbits(32)))
        image = flash_image(build_sketch(sketch, UNO, scratch / "build"))
        if not optiboot.SOURCE.exists():
            return Uno(image)
        return Uno(optiboot.with_bootloader(image, scratch), start_address=optiboot.ADDRESS)
