"""Building a sketch with the Arduino core, and uploading it.

`arduino-cli` does both where it is installed. For the UNO, Debian's own tools can stand in.
"""

import shutil
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ...errors import CollarError
from ...spec.boards import UNO, Board
from ...toolchain import ToolFailed, install_hint, run_tool

CLI = "arduino-cli"
_DEBIAN_PACKAGES = "arduino-builder arduino-core-avr gcc-avr avr-libc avrdude"
_NANO_PARTS = "install Arduino SAMD Boards 1.8.14, ArduinoBLE 2.0.1 and Arduino_SpiNINA 0.0.2, "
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


def check_can_flash(board: Board, model_path: Path | None) -> None:
    debian = board is UNO and all(map(shutil.which, ("arduino-builder", "avr-gcc", "avrdude")))
    if debian or shutil.which(CLI):
        return
    model = f"{model_path} " if model_path else ""
    packages = f" {install_hint(_DEBIAN_PACKAGES)}" if board is UNO else ""
    parts = "" if board is UNO else _NANO_PARTS
    raise CollarError(
        f"Flashing needs {CLI}, from arduino.cc.{packages} Or use the Arduino IDE: {parts}run "
        f"`collarkit export {model}--board {board.name} -o Collar`, open Collar/Collar.ino, choose "
        f"the {board.title} under Tools > Board, and press Upload."
    )


def build_sketch(sketch: Path, board: Board, folder: Path, *, show: bool = False) -> Path:
    """Returns the ELF file. The files to upload lie beside it.

    With `show`, the user sees arduino-cli's progress, since its first build begins with a long
    download.
    """
    folder.mkdir(exist_ok=True)
    sketch, folder = sketch.resolve(), folder.resolve()
    if shutil.which(CLI) or board is not UNO:
        _compile_with_cli(sketch, board, folder, show)
    else:
        target = ("-fqbn", board.fqbn, "-build-path", folder)
        run_tool("arduino-builder", ["-compile", *_DEBIAN_BUILDER, *target, sketch])
    return folder / f"{sketch.name}.elf"


def _cli_target(sketch: Path, board: Board) -> tuple[str, str]:
    """A sketch's profile pins its core and libraries, and arduino-cli then fetches them itself."""
    pinned = (sketch.parent / "sketch.yaml").exists()
    return ("--profile", board.name) if pinned else ("--fqbn", board.fqbn)


def _compile_with_cli(sketch: Path, board: Board, folder: Path, show: bool) -> None:
    paths = ("--build-path", folder, sketch.parent)
    try:
        run_tool(CLI, ["compile", *_cli_target(sketch, board), *paths], show=show)
    except ToolFailed as error:
        if "platform not installed" not in error.output:
            raise
        core = board.fqbn.rpartition(":")[0]
        raise CollarError(
            f"{CLI} lacks the {board.title}'s core. Run `{CLI} core install {core}`."
        ) from error


def upload(sketch: Path, program: Path, board: Board, port: str) -> str:
    """Returns the board's port, which may have another name once the board has restarted.

    A Nano is only ever given to the core's own uploader. bossac by itself, with the wrong options
    for its version, erases the bootloader.
    """
    try:
        if shutil.which(CLI) or board is not UNO:
            return _upload_with_cli(sketch, program, board, port)
        # Never the file that includes a bootloader: Debian's overruns the flash.
        target = ("-p", "atmega328p", "-c", "arduino")
        write = f"flash:w:{program.with_suffix('.hex')}:i"
        run_tool("avrdude", [*target, "-b", "115200", "-P", port, "-D", "-U", write])
    except ToolFailed as error:
        advice = "unplug pins 0 and 1" if board is UNO else "press its reset button twice"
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
