"""Writing tables as CSV."""

import sys
from pathlib import Path

import pandas as pd

from collarkit_codegen.output import new_file


def spreadsheet_text(text: str) -> str:
    """Puts a quote before text that a spreadsheet would otherwise run as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text


def write_csv(frame: pd.DataFrame, path: Path | None) -> None:
    """Writes to `path`, or to standard output if it is None. Both get UTF-8 in any locale."""
    if path is None:
        frame.to_csv(sys.stdout.buffer, index=False, lineterminator="\n")
        return
    with new_file(path) as draft:
        frame.to_csv(draft, index=False, lineterminator="\n")
