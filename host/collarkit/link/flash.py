"""Putting firmware on a board without losing its log or its key, and checking that it took."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Model
from collarkit_codegen.targets.arduino import build
from collarkit_codegen.targets.arduino.export import export_sketch

from ..diary.store import Diary
from . import collars
from .connection import Connection, Hello, OtherVersion, Silent
from .minutes import ask_status, collect
from .usb import UsbTransport

UPDATE_NINA = (
    "Update its NINA firmware to 3.0.0 or later, under Tools > Firmware Updater in the Arduino "
    "IDE. That replaces the sketch, so then run `collarkit flash` again."
)
_COMING_BACK_S = 15


def _present_firmware(port: str) -> Hello | None:
    with Connection(UsbTransport(port)) as connection:
        try:
            return connection.hello()
        except Silent:
            return None
        except OtherVersion as error:
            raise CollarError(
                f"The collar on {port} is from another collarkit, so its log cannot be collected "
                "before the upload wipes it. Upgrade collarkit."
            ) from error


def choose_collar(present_id: str | None, name: str | None) -> Collar:
    known = collars.collar_with_id(present_id) if present_id else None
    if name is None and known:
        return known
    if name is None and collars.known_collars():
        raise CollarError(
            f"Which collar is this? Give --collar a new name, or one of {collars.known_names()}."
        )
    return collars.collar_for_export(name)


def _reconnect(port: str) -> Connection:
    """A board with its own USB leaves the bus for a moment as it restarts. On Linux, its port
    then belongs to root for a moment more.
    """
    deadline_s = time.monotonic() + _COMING_BACK_S
    while True:
        try:
            return Connection(UsbTransport(port))
        except CollarError:
            if time.monotonic() > deadline_s:
                raise
            time.sleep(0.5)


def collect_first(port: str, diary_path: Path, say: Callable[[str], None]) -> None:
    with Connection(UsbTransport(port)) as connection, Diary(diary_path) as diary:
        say(str(collect(connection, connection.hello(), diary)))


def flash(
    model: Model | None,
    board: Board,
    port: str,
    compiler: str,
    collar_name: str | None,
    diary_path: Callable[[], Path],
    say: Callable[[str], None],
) -> None:
    UsbTransport(port).close()  # a busy port is named now, and more clearly than uploaders do
    present = _present_firmware(port) if board.has_log else None
    if present:
        present.check(board, None)
    present_id = present.collar_id if present else None
    collar = choose_collar(present_id, collar_name) if board.has_log else None
    with tempfile.TemporaryDirectory() as scratch:
        sketch = export_sketch(model, board, Path(scratch) / "Collar", compiler, collar)
        say("Building the firmware. The first time, that may need a download of several minutes.")
        program = build.build_sketch(sketch, board, Path(scratch) / "build", show=True)
        # After the build, which is slow, so that as little as possible comes in after it.
        if present:
            collect_first(port, diary_path(), say)
        if collar:
            collars.save_collar(collar)
        port = build.upload(sketch, program, board, port)
    if confirm(model, board, port, collar, say):
        say(f"Its radio did not start. {UPDATE_NINA}")


def confirm(
    model: Model | None, board: Board, port: str, collar: Collar | None, say: Callable[[str], None]
) -> bool:
    """Returns whether its radio failed."""
    with _reconnect(port) as connection:
        hello = connection.settled_hello()
        hello.check(board, model.id if model else None)
        radio_failed = collar is not None and ask_status(connection).radio_failed
    if collar and hello.collar_id != collar.id:
        raise CollarError(f"The board on {port} is not {collar.name} after the upload. Try again.")
    running = f"model {model.id}" if model else "no model yet" if collar else "the lesson"
    named = f", as {collar.name}" if collar else ""
    say(f"The {board.title} on {port} now runs {running}{named}. Its sensor is {hello.health}.")
    return radio_failed
