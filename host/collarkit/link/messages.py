"""What a board sends: the fields of each reply and event, by name. See docs/protocol.md."""

import struct
import unicodedata
from dataclasses import dataclass

from collarkit_device.link import protocol

from .transport import LinkLost

_ANSWER = ("label", "confidence", "features")

# Not the firmware's. `collarkit emulate` sends it before the board's reply to `hello`.
EMULATED = "emulated"
EVENTS = {
    "label": _ANSWER,
    "event": ("event", "confidence"),
    "samples": ("run", "first", "waiting", "samples"),
    "passed": ("minute", "model_id", "seconds"),
}
REPLIES = {
    "hello": ("firmware", "collar_id", "model_id", "classes", "events", "health", "overflows"),
    "class": ("index", "name"),
    "feed": ("block", *_ANSWER),
    "feature": ("index", "name", "unit", "steps", "spread"),
    "centroid": ("index", "examples", "means"),
    "status": (
        *("log", "next_sequence", "boot", "minutes", "milliseconds"),
        *("radio_failed", "name", "activity_id"),
    ),
    "minutes": ("asked", "log", "first", "boot", "uptime", "model_id", "minutes"),
    "legend": ("sequence", "index", "classes", "events", "name"),
    "check": ("reset", "chip_id", "flash_works", "radio"),
    "battery": ("cell_mv", "is_flat"),
    "standby": ("started", "asked_ms", "slept_ms", "woken_by_usb"),
    "challenge": ("nonce", "version"),
    "prove": ("proof",),
}
_FIELDS = EVENTS | REPLIES


class Garbled(LinkLost):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"The board's `{name}` makes no sense. Flash it again with this collarkit."
        )


@dataclass(frozen=True)
class Message:
    """A field that is missing or malformed raises `Garbled` when it is asked for."""

    name: str
    fields: list[str]
    arrived_s: float

    def has(self, field: str) -> bool:
        """Some messages end early, as `minutes` does when there are none."""
        return _FIELDS[self.name].index(field) < len(self.fields)

    def word(self, field: str) -> str:
        if not self.has(field):
            raise Garbled(self.name)
        return self.fields[_FIELDS[self.name].index(field)]

    def number(self, field: str) -> int:
        word = self.word(field)
        if not word.isdecimal() or len(word) > 10 or int(word) >= 2**32:
            raise Garbled(self.name)
        return int(word)

    def data(self, field: str, multiple_of: int = 1) -> bytes:
        word = self.word(field)
        try:
            data = protocol.field_bytes(word)
        except ValueError as error:
            raise Garbled(self.name) from error
        if not data or len(data) % multiple_of:
            raise Garbled(self.name)
        return data

    def text(self, field: str) -> str:
        """A name, without the control characters that a terminal would obey."""
        text = self.data(field).decode(errors="replace")
        return "".join(letter for letter in text if unicodedata.category(letter) != "Cc")

    def samples(self) -> list[tuple[int, ...]]:
        """Those of a `samples` event."""
        return list(struct.iter_unpack("<6h", self.data("samples", multiple_of=12)))
