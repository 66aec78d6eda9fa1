"""Tables in text: CSV with any separator, with or without a header, under any title."""

import csv
import io
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from collarkit_codegen.errors import CollarError

from .label_names import label_key
from .names import count_axes, unit_named
from .sheet import Sheet
from .text import line_blocks, starts_late

SEPARATORS = (";", "\t", "|", ",", " ")  # a comma is more often a decimal one than the others are
MISSING = ["", "NaN", "nan", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "ovf"]
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    skip: int  # lines before the first sample


def split_line(line: str, separator: str) -> list[str]:
    line = line.strip() if separator == " " else line
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _numbers(cells: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)


def find_header(lines: list[str], wanted: Collection[str] = ()) -> Layout | None:
    """The last line above the samples that names axes, or the `wanted` columns."""
    keys = {label_key(name) for name in wanted if name and not name.isdecimal()}
    found = None
    for number, line in enumerate(lines):
        splits = {s: split_line(line, s) for s in SEPARATORS if s in line}
        if found and any(_numbers(cells) >= 3 for cells in splits.values()):
            break
        scores = {
            separator: max(count_axes(cells), len(keys & set(map(label_key, cells))))
            for separator, cells in splits.items()
            if _numbers(cells) < 3 and not re.search(r"[xyzXYZ]\s*[:=]\s*[-+\d]", line)
        }
        if max(scores.values(), default=0) >= 2:
            separator = next(s for s, score in scores.items() if score >= 2)
            found = Layout(separator, splits[separator], number + 1)
    return found and _with_units(found, lines)


def _with_units(layout: Layout, lines: list[str]) -> Layout:
    """Some loggers put the units on a line of their own."""
    below = split_line("".join(lines[layout.skip : layout.skip + 1]), layout.separator)
    if len(below) != len(layout.header) or sum(bool(unit_named(cell)) for cell in below) < 3:
        return layout
    header = [
        f"{name} ({unit})" if (unit := unit_named(cell)) and unit != "other" else name
        for name, cell in zip(layout.header, below, strict=True)
    ]
    return Layout(layout.separator, header, layout.skip + 1)


def find_rows(lines: list[str]) -> Layout | None:
    """Where no name is known, the samples themselves show the layout."""
    rows = {
        separator: {
            number: cells
            for number, line in enumerate(lines)
            if _numbers(cells := split_line(line, separator)) >= 3
        }
        for separator in SEPARATORS
    }
    separator = max(rows, key=lambda s: len(rows[s]))
    if not rows[separator]:
        return None
    width = Counter(map(len, rows[separator].values())).most_common(1)[0][0]
    first, *rest = (number for number, cells in rows[separator].items() if len(cells) == width)
    above = split_line(next(filter(str.strip, reversed(lines[:first])), ""), separator)
    # Three words of start-up text are no header.
    if len(above) == width and not _numbers(above) and separator != " ":
        return Layout(separator, above, first)
    cut = starts_late(lines[first], [lines[number] for number in rest])
    return Layout(separator, [""] * width, first + cut)


def open_delimited(path: Path, layout: Layout) -> Sheet:
    def blocks(as_text: Collection[int]) -> Iterator[pd.DataFrame]:
        for line, text in line_blocks(path, layout.skip, sheet.notes):
            yield _parse(path, layout, as_text, line, text)

    sheet = Sheet(path, "table" if any(layout.header) else "bare numbers", layout.header, blocks)
    return sheet


def _parse(
    path: Path, layout: Layout, as_text: Collection[int], first_line: int, text: str
) -> pd.DataFrame:
    surplus = len(layout.header)  # a column that lets a line end with the separator
    too_many = "there are more values than columns. Mend that line, and quote any text with a "
    too_many += f"{layout.separator!r} in it."
    # A line with no number in it is a board's message or a repeated header, of any width.
    for attempt in (text, None):
        try:
            frame = _read_csv(attempt or _messages_blanked(text), layout, as_text)
            if not len(crowded := frame.index[frame[surplus].notna()]):
                return frame.set_axis(frame.index + first_line)
            line, reason = first_line + crowded[0], too_many
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            found = re.search(r"(line|row) (\d+)", str(error))
            line = first_line + (int(found[2]) - (found[1] == "line") if found else 0)
            reason = "a quote is never closed. Close it." if "EOF" in str(error) else too_many
    raise CollarError(f"{path}, line {line}: {reason}")


def _messages_blanked(text: str) -> str:
    return re.sub(r"(?m)^(?!.*(?<![^\W_])\d).+$", "text", text)


def _read_csv(text: str, layout: Layout, as_text: Collection[int]) -> pd.DataFrame:
    surplus = len(layout.header)
    missing: dict[Any, list[str]] = dict.fromkeys(range(surplus), MISSING)
    missing |= {position: [""] for position in (*as_text, surplus)}
    with warnings.catch_warnings():
        warnings.simplefilter("error", pd.errors.ParserWarning)
        return pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if layout.separator == " " else layout.separator,
            names=range(surplus + 1),
            index_col=False,
            dtype=dict.fromkeys(as_text, "str"),
            keep_default_na=False,  # a label is text, even "NA"
            na_values=missing,
            skip_blank_lines=False,  # so that rows count lines
            skipinitialspace=True,
            low_memory=False,
        )
