"""Reading CSV and similar text: any separator, an optional header, and title lines above it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from collarkit_codegen.errors import CollarError

from ..arrays import Floats
from .label_names import label_key
from .names import count_axes, unit_named
from .sheet import Request, Sheet
from .text import first_number_is_cut, line_blocks
from .threads import in_threads

# In order of preference. The comma comes late because it may be a decimal comma.
SEPARATORS = (";", "\t", "|", ",", " ")
MISSING = ["", "NaN", "nan", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "ovf"]
# Characters that no one types in a number: the trace of a bad byte on a serial line or a card.
NOISE = "[^\t\n -~\xa0\u2009\u202f\u2212]"
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
GROUPED = r"-?[1-9]\d{0,2}([,.]\d{3})+"  # a number that may have thousands separators
_NAMED_VALUE = re.compile(r"[xyzXYZ]\s*[:=]\s*([-+\d]|(nan|inf|ovf)\b)")  # as in ax:0.1
# Spare columns let a line end with separators. A value in one of them is an error.
_SPARE_COLUMNS = 2
_TEXT = pd.ArrowDtype(pa.large_string())  # pandas can parse this without making Python strings


@dataclass(frozen=True)
class Layout:
    """How a text file's table is laid out. Without a header, its column names are empty."""

    separator: str
    header: list[str]
    skip: int  # the number of lines before the first sample
    decimal: str = "."


def split_line(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def to_numbers(text: "pd.Series[str]") -> Floats:
    """NaN where a cell is not a number."""
    with suppress(pa.ArrowInvalid):  # much faster, but fails if any cell is not a number
        return np.asarray(pa.array(text).cast(pa.float64()))
    return pd.to_numeric(text, errors="coerce").to_numpy(float, na_value=np.nan)


def _count_numbers(cells: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)


def find_header(lines: list[str], wanted: Collection[str] = ()) -> Layout | None:
    """Finds the header: the last line above the samples that names axes or `wanted` columns."""
    keys = {label_key(name) for name in wanted if name and not name.isdecimal()}
    found = None
    for number, line in enumerate(lines):
        splits = {s: split_line(line, s) for s in SEPARATORS if s in line}
        if found and any(_count_numbers(cells) >= 3 for cells in splits.values()):
            break
        scores = {
            separator: max(count_axes(cells), len(keys & set(map(label_key, cells))))
            for separator, cells in splits.items()
            if _count_numbers(cells) < 3 and not _NAMED_VALUE.search(line)
        }
        if max(scores.values(), default=0) >= 2:
            separator = next(s for s, score in scores.items() if score >= 2)
            found = Layout(separator, splits[separator], number + 1)
    return found and _with_units(found, lines)


def _with_units(layout: Layout, lines: list[str]) -> Layout:
    """Adds the units to the names, for loggers that put them on a line below the header."""
    below = split_line("".join(lines[layout.skip : layout.skip + 1]), layout.separator)
    if len(below) != len(layout.header) or sum(bool(unit_named(cell)) for cell in below) < 3:
        return layout
    header = [
        f"{name} ({unit})" if (unit := unit_named(cell)) and unit != "other" else name
        for name, cell in zip(layout.header, below, strict=True)
    ]
    return Layout(layout.separator, header, layout.skip + 1)


def find_rows(lines: list[str]) -> Layout | None:
    """Infers the layout from the rows of numbers, for a file with no recognised header."""
    rows = {
        separator: {
            number: cells
            for number, line in enumerate(lines)
            if _count_numbers(cells := split_line(line, separator)) >= 3
        }
        for separator in SEPARATORS
    }
    separator = max(rows, key=lambda s: len(rows[s]))
    if not rows[separator]:
        return None
    width = Counter(map(len, rows[separator].values())).most_common(1)[0][0]
    first, *rest = (number for number, cells in rows[separator].items() if len(cells) == width)
    above = split_line(next(filter(str.strip, reversed(lines[:first])), ""), separator)
    # With spaces as the separator, any start-up message could pass for a header, so none is taken.
    if len(above) == width and not _count_numbers(above) and separator != " ":
        return Layout(separator, above, first)
    cut = first_number_is_cut(lines[first], [lines[number] for number in rest])
    return Layout(separator, [""] * width, first + cut)


def _decimal_mark(layout: Layout, lines: list[str]) -> str:
    """A comma if the first rows have no other mark, and one that cannot be between thousands.

    A column that turns out to have the other mark is read as text, and converted more slowly.
    """
    rows = [line for line in lines[layout.skip :][:20] if "," in line and layout.separator != ","]
    cells = [c for row in rows for c in split_line(row, layout.separator) if NUMBER.fullmatch(c)]
    certain = any("," in cell and not re.fullmatch(GROUPED, cell) for cell in cells)
    return "," if certain and not any("." in cell for cell in cells) else "."


def open_delimited(path: Path, layout: Layout, lines: list[str]) -> Sheet:
    layout = replace(layout, decimal=_decimal_mark(layout, lines))

    def blocks(request: Request) -> Iterator[pd.DataFrame]:
        texts = line_blocks(path, layout.skip, sheet.notes, request.preview)
        return in_threads(lambda block: _parse(path, layout, request.as_text, *block), texts)

    sheet = Sheet(path, "table" if any(layout.header) else "bare numbers", layout.header, blocks)
    return sheet


def _parse(
    path: Path, layout: Layout, as_text: Collection[int], first_line: int, text: str
) -> pd.DataFrame:
    spare = len(layout.header)
    too_many = "there are more values than columns. Correct that line, and quote any text with a "
    too_many += f"{layout.separator!r} in it."
    # If parsing fails, try again without the lines that have no number. They are a board's messages
    # or repeated headers, and may have any number of cells.
    for attempt in (text, None):
        try:
            frame = _read_csv(attempt or _messages_blanked(text), layout, as_text)
            filled = np.any([pd.notna(frame[at].array) for at in frame.columns[spare:]], axis=0)
            if not filled.any():
                frame.index += first_line - 1
                return frame
            line, reason = first_line + int(filled.argmax()), too_many
        except pd.errors.ParserError as error:
            found = re.search(r"(line|row) (\d+)", str(error))
            line = first_line + (int(found[2]) - 1 - (found[1] == "line") if found else 0)
            reason = "a quote is never closed. Close it." if "EOF" in str(error) else too_many
    raise CollarError(f"{path}, line {line}: {reason}")


def _messages_blanked(text: str) -> str:
    """Replaces each line that has no number, or has noise between digits, with a single word.

    That keeps the line numbers.
    """
    return re.sub(rf"(?m)^(?:(?!.*(?<![^\W_])\d)|(?=.*\d{NOISE}+-?\d)).+$", "text", text)


def _read_csv(text: str, layout: Layout, as_text: Collection[int]) -> pd.DataFrame:
    """The rows, numbered from 1."""
    width = len(layout.header)
    names = range(width + _SPARE_COLUMNS)
    missing: dict[Any, list[str]] = {
        at: [""] if at in as_text or at >= width else MISSING for at in names
    }
    # If its first row is too long, pandas drops values with only a warning, and threads cannot
    # catch those safely. So it is given a first row that fits.
    zeros = layout.separator.join("0" * width) + "\n"
    return pd.read_csv(
        io.BytesIO((zeros + text).encode()),
        sep=r"\s+" if layout.separator == " " else layout.separator,
        decimal=layout.decimal,
        names=names,
        index_col=False,
        dtype=dict.fromkeys(as_text, _TEXT),
        keep_default_na=False,  # a label is text, even "NA"
        na_values=missing,
        skip_blank_lines=False,  # so that a row's index gives its line number
        skipinitialspace=True,
        low_memory=False,
    ).iloc[1:]
