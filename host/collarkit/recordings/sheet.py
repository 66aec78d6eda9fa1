"""What every form of recording is first opened as: named columns, read a block at a time."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from collarkit_codegen.errors import CollarError

MAX_SAMPLES = 64_000_000  # a week at 100 Hz


@dataclass
class Sheet:
    path: Path
    form: str
    header: list[str]  # empty names where the file has none
    # Given the positions to keep as text. A block's columns are positions, and its index is lines.
    blocks: Callable[[Collection[int]], Iterator[pd.DataFrame]]
    row_word: str = "line"
    rate_hz: float | None = None
    start: str | None = None  # the first sample's clock time
    date_order: str | None = None
    label: str | None = None  # of the whole file
    notes: list[str] = field(default_factory=list)
    in_memory: bool = False  # so `path` is only its name

    def place(self, line: object) -> str:
        return f"{self.path}, {self.row_word} {line}"


def check_size(path: Path, samples: float) -> None:
    if samples > MAX_SAMPLES:
        raise CollarError(
            f"{path} holds about {samples:,.0f} samples, and collarkit reads up to "
            f"{MAX_SAMPLES:,} from one file. Split it, such as into days."
        )


def cut_short(path: Path, form: str) -> CollarError:
    return CollarError(f"{path} is cut short, or is not {form}. Copy it again from its source.")


def listed(names: Iterable[str], most: int = 10) -> str:
    shown = [repr(name[:60]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if shown[most:] else "")
