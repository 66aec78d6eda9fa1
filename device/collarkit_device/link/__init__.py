"""One end of the line protocol: USB, or the radio."""

from ..viper import const
from . import protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..hardware import Port

_LINE_BYTES = const(88)  # the longest request, without its line ending


class Link:
    """Sends lines to a port, and assembles the bytes that it receives into requests."""

    def __init__(self, port: "Port") -> None:
        self.port = port
        self.live = False  # the computer has asked to be sent each label and event
        self.asked_ms = 0  # when its last request was served
        self.length = 0  # of the line that is coming in
        self._line = bytearray(_LINE_BYTES)

    def send(self, *fields: "str | int | bytes") -> None:
        self.port.write(protocol.encode(*fields, ending=b"\r\n"))

    def listen(
        self,
        serve: "Callable[[Link, list[str]], None]",
        typed: "Callable[[int], None] | None" = None,
    ) -> bool:
        """Reads the port, and returns True if anything came.

        It calls `serve` with each request's words, and `typed` with each byte outside a line.
        """
        data = self.port.read()
        for byte in data:
            if byte == 64:
                self.length = 0  # an "@" starts a new line, so drop any unfinished one
            elif not self.length:
                if typed:
                    typed(byte)
                continue
            if byte != 10 and byte != 13:
                if self.length < _LINE_BYTES:
                    self._line[self.length] = byte
                self.length += 1
                continue
            length, self.length = self.length, 0
            words = length <= _LINE_BYTES and protocol.decode(bytes(self._line[:length]))
            if words and len(words) > 1 and words[0] == str(protocol.VERSION):
                serve(self, words[1:])
            elif words:
                self.send("error", "version")
        return bool(data)


def number(words: "list[str]", index: int, most: int = 0xFFFFFFFF) -> int:
    """Reads a request's numeric field. Raises ValueError if it is missing, bad or too large."""
    if index >= len(words) or not words[index].isdigit() or int(words[index]) > most:
        raise ValueError
    return int(words[index])


def data(words: "list[str]", index: int, most_bytes: int) -> bytes:
    """Reads a request's base64 field. Raises ValueError if it is missing, bad or too long."""
    field = words[index].rstrip("=") if index < len(words) else ""
    found = protocol.field_bytes(field + "=" * (-len(field) % 4))
    # The decoder silently skips characters that are not base64, so check the length too.
    if not 0 < len(found) <= most_bytes or (len(found) * 4 + 2) // 3 != len(field):
        raise ValueError
    return found
