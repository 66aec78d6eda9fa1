"""A byte stream to a board."""

from typing import Protocol

from collarkit_codegen.errors import CollarError


class LinkLost(CollarError):
    """The board cannot be reached just now. Trying again may work."""


class Transport(Protocol):
    name: str

    def read(self, timeout_s: float) -> bytes:
        """Returns the bytes that have arrived. It waits only if there are none yet."""

    def write(self, data: bytes) -> None: ...

    def now_s(self) -> float:
        """Seconds since 1970."""

    def close(self) -> None: ...
