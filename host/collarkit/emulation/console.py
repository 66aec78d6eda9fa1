"""The terminal as an emulated board's LEDs, button and Serial Monitor."""

import os
import select
import sys
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager

import click

from collarkit_device.link import protocol

_COLOURS = ("green", "yellow", "red")


@contextmanager
def single_keys() -> Iterator[None]:
    """Makes the terminal deliver each key as it is pressed, without waiting for Enter."""
    if not sys.stdin.isatty():
        yield
        return
    before = termios.tcgetattr(sys.stdin)
    try:
        tty.setcbreak(sys.stdin)
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)


class Console:
    """Prints the board's serial output above a status line, and reads the user's keys."""

    def __init__(self) -> None:
        self._terminal = sys.stdout.isatty()
        self._status = ""
        self._unfinished = b""

    def typed(self) -> bytes:
        """The keys pressed since the last call. It never waits."""
        ready, _, _ = select.select([sys.stdin], [], [], 0)
        return os.read(sys.stdin.fileno(), 256) if ready else b""

    def print_serial(self, data: bytes) -> None:
        """Prints the board's output, holding back a line until it is complete.

        The protocol's lines are left out. They were meant for a program that has closed the port.
        """
        *lines, self._unfinished = (self._unfinished + data).split(b"\n")
        for line in lines:
            if protocol.decode(line) is None:
                self.say(line.decode(errors="replace").rstrip())

    def say(self, line: str) -> None:
        text = "".join(letter for letter in line if letter.isprintable())
        self._write(f"\r\x1b[K{text}\n{self._status}" if self._terminal else f"{text}\n")

    def show(self, leds: tuple[bool, ...], motion: str, seconds: float) -> None:
        """Updates the status line."""
        lamps = [
            click.style(f"● {colour}", fg=colour, bold=True) if lit else f"○ {colour}"
            for colour, lit in zip(_COLOURS if len(leds) > 1 else ["yellow"], leds, strict=True)
        ]
        clock = f"on for {seconds // 3600:.0f} h {seconds // 60 % 60:.0f} min"
        status = "  ".join([*lamps, f"moving as {motion[:30]!r}", clock])
        if status != self._status:
            self._status = status
            self._write(f"\r\x1b[K{status}" if self._terminal else f"{status}\n")

    def _write(self, text: str) -> None:
        # Drop text if the pipe is full, or a script that stops reading would stall the board.
        if self._terminal or select.select([], [sys.stdout], [], 0)[1]:
            click.echo(text, nl=False)
