"""Callbacks for what happens while a board is followed. They run on that board's thread."""

from dataclasses import dataclass

from .connection import Connection, Hello
from .transport import Transport


@dataclass(frozen=True)
class Label:
    name: str
    confidence: float
    features: tuple[int, ...]


class Watcher:
    """The base class, whose callbacks do nothing. `live` and MQTT each override some."""

    check_every_s: float = 30

    def wrap(self, transport: Transport) -> Transport:
        return transport

    def checked(self, pet: str, connection: Connection, hello: Hello, names: list[str]) -> None:
        """Called on connecting, and every `check_every_s`. `names` has classes, then events."""

    def label(self, pet: str, label: Label) -> None:
        """Called for each window."""

    def event(self, pet: str, name: str, confidence: float) -> None:
        """Called each time that the board counts an event."""

    def logged(self, pet: str) -> None:
        """The diary may have new minutes."""

    def lost(self, reason: str) -> None:
        """A board cannot be reached, and is being tried again."""
