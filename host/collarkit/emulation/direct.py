"""A transport to an emulated board. Waiting advances the board's clock, and takes no real time."""

from ..link.transport import LinkLost
from .emulated import Emulated

START_S = 1_800_000_000  # 08:00:00 UTC, on 15 January 2027


class DirectTransport:
    name = "the emulator"

    def __init__(self, board: Emulated) -> None:
        self.board = board

    def read(self, timeout_s: float) -> bytes:
        deadline_s = self.board.seconds + timeout_s
        while not (data := self.board.receive()) and self.board.seconds < deadline_s:
            if not self.board.run(0.004):
                raise LinkLost("The emulated board has crashed.")
        return data

    def write(self, data: bytes) -> None:
        self.board.send(data)

    def now_s(self) -> float:
        return START_S + self.board.seconds

    def close(self) -> None:
        """There is no port to close."""
