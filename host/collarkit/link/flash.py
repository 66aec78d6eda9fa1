"""Putting firmware on a board without losing its log or its key, and checking that it took."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.choices import STARTERS
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Model
from collarkit_codegen.spec.starter import starter_model

from ..diary.store import Diary
from . import collars
from .connection import Connection, Hello
from .minutes import ask_status, collect, record_contact
from .usb import UsbTransport

_COMING_BACK_S = 15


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


@dataclass(frozen=True)
class Flashing:
    """What the user asked for, and the steps that every target shares."""

    model: Model | None
    board: Board
    port: str
    compiler: str
    collar_name: str | None
    classroom: bool
    diary_path: Callable[[], Path]  # called only for a board that keeps a log
    say: Callable[[str], None]

    def collar_for(self, present_id: str | None) -> Collar | None:
        """`present_id` is that of the collar that is on the board now."""
        return None if self.classroom else choose_collar(present_id, self.collar_name)

    def collect_log(self) -> None:
        path = self.diary_path()
        with Connection(UsbTransport(self.port)) as connection, Diary(path) as diary:
            collected = collect(connection, connection.hello(), diary)
        for line in (str(collected), *collected.warnings):
            self.say(line)

    def _record_contact(self, connection: Connection, hello: Hello) -> None:
        """The new firmware's first minutes are dated from this, even if its battery runs flat."""
        try:
            with Diary(self.diary_path()) as diary:
                record_contact(ask_status(connection), hello, diary)
        except CollarError as error:
            self.say(f"The collar's clock could not be noted, so run `collarkit log` soon. {error}")

    def confirm(self, port: str, collar: Collar | None) -> None:
        """Checks that the board on this port now runs what it was given."""
        model, board = self.model, self.board
        with _reconnect(port) as connection:
            hello = connection.settled_hello()
            hello.check(board, model.id if model else None)
            radio_failed = collar is not None and ask_status(connection).radio_failed
            if collar and hello.collar_id != collar.id:
                raise CollarError(
                    f"The board on {port} is not {collar.name} after the upload. Try again."
                )
            if board.has_log:
                self._record_contact(connection, hello)
        running = f"model {model.id}" if model else "the lesson"
        running += "".join(f" ({name})" for name in STARTERS if model == starter_model(name))
        running += f", as {collar.name}" if collar else ""
        self.say(f"The {board.title} on {port} now runs {running}. Its sensor is {hello.health}.")
        if radio_failed:
            self.say(f"Its radio did not start. {board.radio_cure}")
