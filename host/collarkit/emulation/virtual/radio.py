"""A modelled radio."""

from .port import Port

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

ADVERTISING, CONNECTED, DROPPED = 0, 1, 2
_START_MS = 900


class Radio(Port):
    def __init__(self, pass_ms: "Callable[[int], None]") -> None:
        """`pass_ms` moves the board's clock on, for a call that blocks."""
        super().__init__()
        self._pass_ms = pass_ms
        self.state, self.name, self.powered, self.broken = DROPPED, "", False, False

    def on(self, name: str) -> bool:
        self.name, self.powered = name, True
        self._pass_ms(_START_MS)
        self.inward = self.outward = b""
        self.state = DROPPED if self.broken else ADVERTISING
        return not self.broken

    def off(self) -> None:
        self.state, self.powered = DROPPED, False

    def advertise(self) -> None:
        self.state, self.inward, self.outward = ADVERTISING, b"", b""
