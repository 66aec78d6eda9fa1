"""One end of the line protocol: USB, or the radio."""

from ..viper import const
from . import protocol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..hardware import Port

_LINE_BYTES = const(88)  # the longest request, without its line ending


class Link:
    def __init__(self, port: "Port") -> None:
        self.port = port
        self.live = False
        self.asked_ms = 0  # when its last request was served
        self.length = 0  # of the line that is coming in
        self._line = bytearray(_LINE_BYTES)

    def send(self, *fields: "str | int | bytes") -> None:
        self.port.write(protocol.encode(*fields)[:-1] + b"\r\n")

    def listen(
        self,
        serve: "Callable[[Link, list[str]], None]",
        typed: "Callable[[int], None] | None" = None,
    ) -> bool:
        """Hands on each request's words, and each byte outside a line. True if anything came."""
        data = self.port.read()
        for byte in data:
            if byte == 64:
                self.length = 0  # an "@": whatever came before was cut off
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
    """A request's field. Like `data`, it raises ValueError if that is missing or malformed."""
    if index >= len(words) or not words[index].isdigit() or int(words[index]) > most:
        raise ValueError
    return int(words[index])


def data(words: "list[str]", index: int, most_bytes: int) -> bytes:
    field = words[index].rstrip("=") if index < len(words) else ""
    found = protocol.field_bytes(field + "=" * (-len(field) % 4))
    # The decoder passes over what is not base64.
    if not 0 < len(found) <= most_bytes or (len(found) * 4 + 2) // 3 != len(field):
        raise ValueError
    return found
