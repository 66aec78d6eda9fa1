"""Putting exported files on a MicroPython board, with mpremote."""

import hashlib
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ...errors import CollarError
from .mpy_export import MAINS, PROGRAMS

# Earlier versions can hang for ever when the USB cable is pulled. Before 1.24, an ESP32 also
# corrupts its heap when Bluetooth goes off.
OLDEST_ON_A_BOARD = (1, 27)

PROBE_S = 40
_COPY_S = 600


class ProbeResult(BaseModel):
    """What `programs/probe.py` reports about a board."""

    version: tuple[int, int, int]
    mpy: int  # its `sys.implementation._mpy`
    mains: dict[str, str]  # file name -> SHA-256, for main.py and its backups
    collar_id: str | None
    has_radio: bool

    @property
    def main_copy(self) -> str | None:
        """The name under which to back up the user's own main.py, or None if there is none.

        An earlier backup with different content is never replaced.
        """
        ours = [hashlib.sha256((PROGRAMS / name).read_bytes()).hexdigest() for name in MAINS]
        if self.mains.get("main.py") in (None, *ours):
            return None
        names = (f"main.kept{number}.py" for number in count(1))
        same = self.mains["main.py"]
        return next(name for name in names if self.mains.get(name, same) == same)


def _mpremote(
    port: str, words: list[str | Path], limit_s: float, folder: Path | None = None
) -> str:
    """Returns mpremote's output. This stops the board's program, and leaves it at the REPL."""
    try:
        done = subprocess.run(
            [sys.executable, "-m", "mpremote", "connect", f"port:{port}", *words],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=limit_s,
            cwd=folder,
            check=False,
        )
    except subprocess.TimeoutExpired:
        output = "could not enter raw repl"
    else:
        if not done.returncode:
            return done.stdout
        output = done.stdout
    if "could not enter raw repl" in output:
        raise CollarError(
            f"MicroPython does not answer on {port}. Check the port, and that the board has "
            "MicroPython, from micropython.org/download. Then reset it, and try again."
        )
    if any(sign in output for sign in ("ENOSPC", "OSError: 28", "No space left")):
        raise CollarError(f"The board on {port} is full. Delete some of its files, and try again.")
    reason = (output.strip().splitlines() or ["no message"])[-1][:200]
    raise CollarError(f"mpremote failed on {port} ({reason!a}). Reset the board, and try again.")


def probe(port: str) -> ProbeResult:
    """Asks the board what it has installed. Raises if its MicroPython is too old."""
    said = _mpremote(port, ["run", PROGRAMS / "probe.py"], PROBE_S)
    try:
        found = ProbeResult.model_validate_json(
            said.rpartition("\ncollarkit:")[2].partition("\n")[0]
        )
    except ValidationError as error:
        raise CollarError(
            f"The board on {port} gave an unreadable reply. Reset it, and try again."
        ) from error
    if found.version < OLDEST_ON_A_BOARD:
        have, need = (".".join(map(str, one)) for one in (found.version, OLDEST_ON_A_BOARD))
        raise CollarError(
            f"The board on {port} has MicroPython {have}, so nothing was copied. Update it to "
            f"{need} or later, from micropython.org/download."
        )
    return found


def install(folder: Path, port: str, found: ProbeResult) -> None:
    """Copies an export to the board, whose log, settings and other files stay as they are.

    `folder` is trimmed and renamed on the way, so it must be a temporary export.
    """
    shutil.rmtree(folder / "examples", ignore_errors=True)
    (folder / ".gitignore").unlink(missing_ok=True)
    staged = folder.rename(folder.with_name("collar_new"))
    words: list[str | Path] = ["run", PROGRAMS / "swap.py", "exec", "remove(NEW)"]
    words += ["cp", "-r", staged.name, ":/", "+", "exec", f"swap({found.main_copy!r})"]
    _mpremote(port, words, _COPY_S, staged.parent)
