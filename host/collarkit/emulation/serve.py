"""An emulated board behind a serial port, kept in step with real time."""

import math
import time
from itertools import cycle

from collarkit_device.link import protocol

from ..link.messages import EMULATED
from .console import Console
from .emulated import Emulated
from .motions import Motion, faces
from .pseudo_port import PseudoPort

FACE_KEY = "/"
_SLICE_S = 0.005
_HELLO = b" hello*"
_TAP_S = 0.1
_REAL_TIME_S = 3  # how long the board stays at real speed after a program last sent it something


class Server:
    """Runs a board at `speed` times real time, joined to a pseudo-terminal and the keyboard."""

    def __init__(self, board: Emulated, motions: list[Motion], speed: float) -> None:
        self.port = PseudoPort()
        self._board = board
        self._motions, self._faces = motions, cycle(faces())
        self._speed = speed
        self._console = Console()
        self._connected = False
        self._heard_s = -math.inf
        self._last_heard, self._owes_mark = b"", False
        self._play(motions[0])

    def serve_forever(self) -> None:
        last_s, owed_s = time.monotonic(), 0.0
        while True:
            now_s = time.monotonic()
            # A program that is talking to the board expects it to run in real time.
            speed = 1 if now_s - self._heard_s < _REAL_TIME_S else self._speed
            # Cap the backlog, so that a slow computer drops time instead of racing to catch up.
            owed_s = min(owed_s + (now_s - last_s) * speed, 0.2 * speed)
            last_s = now_s
            self._exchange(now_s)
            if owed_s > 0:
                before_s = self._board.seconds
                if not self._board.run(min(owed_s, _SLICE_S * 4 * speed)):
                    self._console.say("The board crashed, and is starting again.")
                    self._board.reset()
                owed_s -= self._board.seconds - before_s
            self._exchange(now_s)
            self._take_keys()
            self._console.show(self._board.leds, self._motion.name, self._board.seconds)
            if owed_s <= 0:
                self.port.wait(_SLICE_S)

    def _exchange(self, now_s: float) -> None:
        if self._connected != self.port.is_open():
            self._connected = not self._connected
            if self._connected:
                self._board.port_opened()
                self._board.receive()
                # An uploader resets the board through DTR when it is ready, but this port has no
                # DTR line. So pause the board until the first byte arrives, for up to a second.
                self.port.wait(1)
                self._heard_s = now_s
            else:
                self.port.discard()
        said = self._board.receive()
        if not self._connected:
            self._console.print_serial(said)
            return
        self.port.write(self._marked(said))
        if heard := self.port.read():
            self._heard_s = now_s
            self._last_heard = self._last_heard[1 - len(_HELLO) :] + heard
            self._owes_mark |= _HELLO in self._last_heard
            self._board.send(heard)

    def _marked(self, said: bytes) -> bytes:
        """The firmware cannot know that it is emulated, so each `hello` gets a line that says so.

        That goes in before the next line that the board begins, which is at latest its reply.
        """
        if not self._owes_mark or b"@" not in said:
            return said
        self._owes_mark = False
        return said.replace(b"@", protocol.encode(EMULATED) + b"@", 1)

    def _play(self, motion: Motion) -> None:
        self._motion = motion
        self._board.play(motion.values, motion.rate_hz)

    def _take_keys(self) -> None:
        for key in self._console.typed():
            if key == ord(" "):
                for down in (True, False):
                    self._board.run(_TAP_S / 2)
                    self._board.press(down)
            elif key == ord(FACE_KEY):
                self._play(next(self._faces))
            elif 0 <= key - ord("0") < len(self._motions):
                self._play(self._motions[key - ord("0")])
            else:
                self._board.send(bytes([key]))
