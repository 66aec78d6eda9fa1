"""Writing tables as CSV."""

import sys
from pathlib import Path

import pandas as pd

from collarkit_codegen.output import new_file


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def write_csv(frame: pd.DataFrame, path: Path | None) -> None:
    """With no path, to standard output. It is the same UTF-8 there, whatever the locale."""
    if path is None:
        frame.to_csv(sys.stdout.buffer, index=False, lineterminator="\n")
        return
    with new_file(path) as draft:
        frame.to_csv(draft, index=False, lineterminator="\n")
