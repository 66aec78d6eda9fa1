"""What `live` prints: ordinary lines, and below them a status line that is redrawn in place."""

import shutil
import sys
from typing import Any

import click


def erasing() -> str:
    """Text that blanks the terminal's present line, or nothing if the output is not a terminal.

    It uses spaces, because Windows's older console prints escape sequences as they are.
    """
    blanks = " " * (shutil.get_terminal_size().columns - 1)
    return f"\r{blanks}\r" if sys.stdout.isatty() else ""


class Terminal:
    def __init__(self) -> None:
        self._is_terminal = sys.stdout.isatty()
        self._status = self._flag = self._today = ""

    def say(self, text: str) -> None:
        click.echo(f"{erasing()}{text}\n{self._status}", nl=False)

    def show(self, state: dict[str, Any]) -> None:
        if not state["pet"]:
            return
        totals = (f"{row['name']} {row['amount']} {row['unit']}" for row in state["today"])
        if (today := ", ".join(totals)) != self._today:
            self.say(f"Today: {today}")
        sure = "" if state["confidence"] is None else f" {state['confidence']:.0%}"
        now = f"Now: {state['label']}{sure}" + (f" ({state['flag']})" if state["flag"] else "")
        if not self._is_terminal and state["flag"] != self._flag:
            self.say(now)  # the logging tells each change of label
        status = f"{now}  "[: shutil.get_terminal_size().columns - 1]
        if self._is_terminal and status != self._status:
            self._status = status
            click.echo(erasing() + status, nl=False)
        self._today, self._flag = today, state["flag"]

    def close(self) -> None:
        click.echo(erasing(), nl=False)
