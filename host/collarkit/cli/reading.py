"""Reading recordings for a command, with a progress bar and notes."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..recordings.options import Reading
from . import common

if TYPE_CHECKING:
    from ..loading.failures import Check
    from ..recordings.recording import Recording


def read_all(
    files: Sequence[Path], reading: Reading, check: Check | None = None
) -> list[Recording]:
    """Reads the files. One that holds several animals gives a recording for each."""
    from ..loading.read import read_recordings

    hidden = len(files) < 2 or not sys.stderr.isatty()
    with click.progressbar(files, label="Reading", file=sys.stderr, hidden=hidden) as bar:
        return read_recordings(files, reading, lambda: bar.update(1), check)


def read_one(file: Path, reading: Reading) -> Recording:
    from ..loading.read import only_one

    return only_one(read_all([file], reading))


def note_reading(recordings: Iterable[Recording]) -> None:
    """Prints the notes from reading. Call it last, so that a failure prints only its error."""
    from ..loading.read import notes_on

    common.note(notes_on(list(recordings)))
