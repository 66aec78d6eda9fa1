"""The interface that all recording formats share: named columns, read a block of rows at a time."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from collarkit_codegen.errors import CollarError

from .options import MAX_RATE_HZ, MIN_RATE_HZ

MAX_SAMPLES = 64_000_000  # a week at 100 Hz


class RowSpan(NamedTuple):
    """A label for the rows from `first` up to but not including `end`, counted from 0."""

    first: int
    end: int
    label: str


class Request(NamedTuple):
    """How a sheet's rows are to be read."""

    as_text: Collection[int]  # the positions of the columns to keep as text
    preview: bool = False  # only the first rows are wanted, so the blocks may as well be small


@dataclass
class Sheet:
    """An opened recording whose rows have not been read yet, with any metadata that it states."""

    path: Path
    form: str  # the format's name, as `inspect` shows it
    header: list[str]  # empty names where the file has none
    # Reads the rows from the start. In each block, the columns are named by position and the index
    # holds the line numbers.
    blocks: Callable[[Request], Iterator[pd.DataFrame]]
    row_word: str = "line"  # what messages call a row
    rate_hz: float | None = None
    start: str | None = None  # the first sample's clock time
    date_order: str | None = None
    spans: list[RowSpan] = field(default_factory=list)  # labels from outside the table
    spans_from: str = ""  # their source, as `inspect` shows it
    gyro_only: bool = False  # a gyroscope's own file, whose axes are read into the first three
    notes: list[str] = field(default_factory=list)
    in_memory: bool = False  # read from a DataFrame, so `path` is only a name for messages

    def place(self, line: object) -> str:
        """A line's location for a message, such as "cat.csv, line 7"."""
        return f"{self.path}, {self.row_word} {line}"


def check_size(path: Path, samples: float) -> None:
    if samples > MAX_SAMPLES:
        raise CollarError(
            f"{path} holds about {samples:,.0f} samples, and collarkit reads up to "
            f"{MAX_SAMPLES:,} from one file. Split it, such as into days."
        )


def stated_rate(path: Path, rate_hz: float) -> float:
    if not MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ:
        raise CollarError(
            f"{path} says that it has {rate_hz:.4g} samples a second, and collarkit takes "
            f"{MIN_RATE_HZ} to {MAX_RATE_HZ}. Record at a rate in that range."
        )
    return rate_hz


def cut_short(path: Path, form: str) -> CollarError:
    """The error for a file that is truncated, or is not in the format that its name implies."""
    return CollarError(f"{path} is cut short, or is not {form}. Copy it again from its source.")


def listed(names: Iterable[str], most: int = 10) -> str:
    """Quotes up to `most` names for a message, and says how many more there are."""
    shown = [repr(name[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")
