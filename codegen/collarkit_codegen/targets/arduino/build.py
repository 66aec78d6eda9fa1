"""Building a sketch with the Arduino core, and uploading it.

`arduino-cli` does both where it is installed. For the UNO, Debian's own tools can stand in.
"""

import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ...errors import CollarError
from ...spec.boards import Board
from ...toolchain import ToolFailed, install_hint, run_tool
from .export import arduino_of

CLI = "arduino-cli"
_DEBIAN_PACKAGES = "arduino-builder arduino-core-avr gcc-avr avr-libc avrdude"
_DEBIAN_BUILDER = (
    *("-hardware", "/usr/share/arduino/hardware", "-hardware", "/usr/share/arduino-builder"),
    *("-tools", "/usr/bin"),
    # Debian's avr-libc lacks a constant that its Arduino core uses.
    *("-prefs", "compiler.cpp.extra_flags=-DDECIMAL_DIG=__DECIMAL_DIG__"),
)


class _Port(BaseModel):
    address: str


class _Output(BaseModel):
    stderr: str = ""


class _Upload(BaseModel):
    """What `arduino-cli upload --format json` prints."""

    updated_upload_port: _Port | None = None
    error: str = ""
    output: _Output = _Output()

    @classmethod
    def read(cls, printed: str) -> "_Upload":
        try:
            return cls.model_validate_json(printed[printed.find("{") : printed.rfind("}") + 1])
        except ValidationError:
            return cls()


def _uses_cli(board: Board) -> bool:
    return bool(shutil.which(CLI)) or not arduino_of(board).avrdude_part


def check_can_flash(board: Board, export_words: Sequence[str] = ()) -> None:
    tools = [CLI] if _uses_cli(board) else ["arduino-builder", "avr-gcc", "avrdude"]
    if all(map(shutil.which, tools)):
        return
    arduino = arduino_of(board)
    words = shlex.join(export_words or ["--board", board.name])
    packages = f" {install_hint(_DEBIAN_PACKAGES)}" if arduino.avrdude_part else ""
    parts = f"install {arduino.ide_packages}, " if arduino.ide_packages else ""
    raise CollarError(
        f"Flashing needs {CLI}, from arduino.cc.{packages} Or use the Arduino IDE: {parts}run "
        f"`collarkit export {words} -o Collar`, open Collar/Collar.ino, choose "
        f"the {board.title} under Tools > Board, and press Upload."
    )


def build_sketch(sketch: Path, board: Board, folder: Path, *, show: bool = False) -> Path:
    """Returns the ELF file. The files to upload lie beside it.

    With `show`, the user sees arduino-cli's progress, since its first build begins with a long
    download.
    """
    folder.mkdir(exist_ok=True)
    sketch, folder = sketch.resolve(), folder.resolve()
    if _uses_cli(board):
        _compile_with_cli(sketch, board, folder, show)
    else:
        target = ("-fqbn", arduino_of(board).fqbn, "-build-path", folder)
        run_tool("arduino-builder", ["-compile", *_DEBIAN_BUILDER, *target, sketch])
    return folder / f"{sketch.name}.elf"


def _cli_target(sketch: Path, board: Board) -> tuple[str, str]:
    """A sketch's profile pins its core and libraries, and arduino-cli then fetches them itself."""
    pinned = (sketch.parent / "sketch.yaml").exists()
    return ("--profile", board.name) if pinned else ("--fqbn", arduino_of(board).fqbn)


def _compile_with_cli(sketch: Path, board: Board, folder: Path, show: bool) -> None:
    paths = ("--build-path", folder, sketch.parent)
    try:
        run_tool(CLI, ["compile", *_cli_target(sketch, board), *paths], show=show)
    except ToolFailed as error:
        if "platform not installed" not in error.output:
            raise
        core = arduino_of(board).fqbn.rpartition(":")[0]
        raise CollarError(
            f"{CLI} lacks the {board.title}'s core. Run `{CLI} core install {core}`."
        ) from error


def upload(sketch: Path, program: Path, board: Board, port: str) -> str:
    """Returns the board's port, which may have another name once the board has restarted.

    A Nano is always uploaded through arduino-cli, never by calling bossac directly. With the wrong
    options for its version, bossac erases the bootloader.
    """
    try:
        if _uses_cli(board):
            return _upload_with_cli(sketch, program, board, port)
        # Upload the plain .hex, not the one with a bootloader: Debian's bootloader overruns flash.
        target = ("-p", arduino_of(board).avrdude_part, "-c", "arduino")
        write = f"flash:w:{program.with_suffix('.hex')}:i"
        run_tool("avrdude", [*target, "-b", "115200", "-P", port, "-D", "-U", write])
    except ToolFailed as error:
        advice = arduino_of(board).upload_advice
        raise CollarError(
            f"The upload to {port} did not work ({error}). Check that it is the {board.title}'s "
            f"port, and {advice}. Then try again."
        ) from error
    return port


def _upload_with_cli(sketch: Path, program: Path, board: Board, port: str) -> str:
    options = ("--port", port, "--verify", "--format", "json", "--input-dir", program.parent)
    try:
        printed = run_tool(CLI, ["upload", *_cli_target(sketch, board), *options, sketch.parent])
    except ToolFailed as error:
        failure = _Upload.read(error.output)
        raise ToolFailed(CLI, failure.output.stderr or failure.error or error.output) from error
    moved = _Upload.read(printed).updated_upload_port
    return moved.address if moved else port
