"""Reading a sheet's rows into compact arrays, without ever holding all their text in memory."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.operations import ACCEL, AXES, GYRO

from ..arrays import Floats, Ints, Mask
from .columns import Columns, choose_columns
from .delimited import GROUPED, MISSING, NOISE, to_numbers
from .label_names import tidy_label
from .options import Reading
from .sheet import Request, Sheet, check_size
from .times import ClockReader

COLUMNS = ("t_ms", *AXES, "label")  # the header of collarkit's own CSV format
_TEXT_ROLES = ("label", "event", "animal")
_SAMPLE_ROWS = 200
_MAX_DISTINCT = 30_000  # different values in a text column


@dataclass(frozen=True)
class TextColumn:
    """A categorical column, such as the labels: its distinct values, and a code for each sample."""

    names: list[str]
    codes: Ints  # for each sample, an index into names, or -1


@dataclass(frozen=True)
class Table:
    """A sheet's samples as arrays, before the clock is repaired and the units are converted."""

    sheet: Sheet
    columns: Columns
    lines: Ints  # each sample's line in the file
    values: Floats  # in the file's own units
    times: Floats | None  # the file's numbers or, for clock times, clock_reader's placeholders
    clock_reader: ClockReader | None
    words: dict[str, TextColumn]  # by role: label, event and animal
    order: Floats | None = None  # the numbers of a column that counts the rows

    def place(self, position: int) -> str:
        """The file and line of the sample at `position`, for a message."""
        return self.sheet.place(self.lines[position])

    def name(self, role: str) -> str:
        """The name of the column that has this role, for a message."""
        return _name(self.sheet, self.columns, role)

    def select(self, rows: Ints) -> "Table":
        return replace(
            self,
            lines=self.lines[rows],
            values=self.values[rows],
            times=None if self.times is None else self.times[rows],
            words={role: TextColumn(w.names, w.codes[rows]) for role, w in self.words.items()},
            order=None if self.order is None else self.order[rows],
        )

    def reorder(self, rows: Ints) -> None:
        """Puts the samples in the order of `rows`, in place."""
        codes = (column.codes for column in self.words.values())
        for array in (self.lines, self.values, self.times, self.order, *codes):
            if array is not None:
                array[:] = array[rows]


def _name(sheet: Sheet, columns: Columns, role: str) -> str:
    return sheet.header[columns.at[role]] or f"column {columns.at[role] + 1}"


def read_table(sheet: Sheet, reading: Reading) -> Table:
    sample = _first_rows(sheet)
    columns = choose_columns(sheet, sample, reading)
    builder = _TableBuilder(sheet, columns, sample)
    for block in sheet.blocks(Request(builder.as_text)):
        builder.add(block)
    pa.default_memory_pool().release_unused()  # give back the memory of the blocks' text
    table = builder.finish()
    if len(table.values) < 2:
        raise CollarError(f"{sheet.path} has fewer than two samples. Record it again.")
    return table


def _first_rows(sheet: Sheet) -> pd.DataFrame:
    every = range(len(sheet.header))
    notes = list(sheet.notes)
    blocks: list[pd.DataFrame] = []
    for block in sheet.blocks(Request(every, preview=True)):
        blocks.append(_rows(block, _written(block)))
        if sum(map(len, blocks)) >= _SAMPLE_ROWS:
            break
    sheet.notes[:] = notes  # the full read will add the same notes again
    first = pd.concat(blocks) if blocks else pd.DataFrame(columns=every)
    return first.iloc[:_SAMPLE_ROWS, : len(every)].astype("string")


def _written(block: pd.DataFrame) -> Mask:
    """Marks the rows that are not empty."""
    written = np.zeros(len(block), bool)
    for at in block.columns:
        written |= pd.notna(block[at].array)
        if written.all():
            break
    return written


def _rows(block: pd.DataFrame, kept: Mask) -> pd.DataFrame:
    return block if kept.all() else block[kept]


class _TableBuilder:
    """Converts blocks of rows to arrays, and counts the rows that it has to leave out."""

    def __init__(self, sheet: Sheet, columns: Columns, sample: pd.DataFrame) -> None:
        self._sheet, self._columns, at = sheet, columns, columns.at
        self._axes = [axis for axis in AXES if axis in at]
        stamps = sample[at["time"]].dropna() if "time" in at else pd.Series([], dtype="string")
        self._clock = ClockReader() if 2 * stamps.str.contains(":").sum() > len(stamps) else None
        if "time" in at and len(sample) and stamps.empty:
            del at["time"]
        if "time" in at:
            at.pop("order", None)
        # Some loggers stamp only the first row of each burst.
        self._sparse = 0 < 4 * len(stamps) < len(sample)
        # A date column is only needed where the time column holds just the time of day.
        if not (self._clock and stamps.str.match(r"\s*\d+:").any()):
            at.pop("date", None)
        self._vocabularies: dict[str, dict[str, int]] = {r: {} for r in _TEXT_ROLES if r in at}
        textual = [*self._vocabularies, *(["time", "date"] if self._clock else [])]
        self.as_text = {at[role] for role in textual if role in at}
        # These buffers grow in place. Concatenating the blocks at the end would double the memory.
        self._bytes = {
            name: bytearray() for name in ("lines", "values", "times", "order", *_TEXT_ROLES)
        }
        self._first_dropped, self._dropped = 0, 0

    def add(self, block: pd.DataFrame) -> None:
        at = self._columns.at
        block = _rows(block, _written(block))
        if block.empty:
            return
        samples = _rows(block, self._is_sample(block))
        by_axis = np.array([self._numbers(samples, axis) for axis in self._axes])
        lacking = ~np.isfinite(by_axis)
        by_axis[lacking] = np.nan
        # The limit is far beyond any sensor's range, yet small enough to square in float32.
        values = by_axis.clip(-1e9, 1e9, out=by_axis).astype(np.float32)
        # Keep the rows of a block that has no gyroscope values at all. Only `finish` can tell
        # whether values are missing there, or the whole file has no gyroscope.
        whole = ~lacking[: 3 if lacking[3:].all() else 6].any(axis=0)
        if "time" in at:
            times = self._clock_times(samples) if self._clock else self._numbers(samples, "time")
            if self._sparse:
                before = np.frombuffer(self._bytes["times"][-8:])
                times = pd.Series(np.append(before, times)).ffill().to_numpy()[len(before) :]
            whole &= np.isfinite(times)
            self._bytes["times"] += times[whole].tobytes()
        if "order" in at:
            numbers = pd.to_numeric(samples[at["order"]], errors="coerce")
            self._bytes["order"] += numbers.to_numpy(float, na_value=np.nan)[whole].tobytes()
        lines = samples.index.to_numpy(np.int32)[whole]
        self._count_dropped(
            np.setdiff1d(block.index, lines) if len(lines) < len(block) else lines[:0]
        )
        self._bytes["lines"] += lines.tobytes()
        self._bytes["values"] += np.column_stack([axis[whole] for axis in values]).data
        for role in self._vocabularies:
            self._bytes[role] += self._codes(samples[at[role]], role)[whole].tobytes()
        check_size(self._sheet.path, len(self._bytes["lines"]) // 4)

    def finish(self) -> Table:
        held = self._bytes
        table = Table(
            self._sheet,
            self._columns,
            np.frombuffer(held["lines"], np.int32),
            np.frombuffer(held["values"], np.float32).reshape(-1, len(self._axes)),
            np.frombuffer(held["times"]) if "time" in self._columns.at else None,
            self._clock,
            {
                r: TextColumn([*v], np.frombuffer(held[r], np.int16))
                for r, v in self._vocabularies.items()
            },
            np.frombuffer(held["order"]) if "order" in self._columns.at else None,
        )
        # A row that is kept has either all of the gyroscope's axes or none.
        lacking = np.isnan(table.values[:, -1])
        if lacking.all():  # columns for a gyroscope that the board does not have
            table = replace(table, values=table.values[:, :3].copy())
            self._columns.at = {r: at for r, at in self._columns.at.items() if r not in GYRO}
        elif lacking.any():
            self._count_dropped(table.lines[lacking])
            table = table.select(np.flatnonzero(~lacking))
        if self._dropped:
            others = f", with {self._dropped - 1:,} more like it" if self._dropped > 1 else ""
            place = self._sheet.place(self._first_dropped)
            self._sheet.notes.append(f"{place} is cut short or lacks a value: left out{others}.")
        return table

    def _count_dropped(self, lines: Ints) -> None:
        if len(lines):
            self._first_dropped = min(self._first_dropped or lines[0], lines[0])
            self._dropped += len(lines)

    def _is_sample(self, block: pd.DataFrame) -> Mask:
        """Marks the rows in which at least one acceleration cell starts like a number.

        The other rows are messages, footers or repeated headers.
        """
        numeric = np.zeros(len(block), bool)
        for axis in ACCEL:
            column = block[self._columns.at[axis]]
            if column.dtype.kind in "fiu":
                numeric |= pd.notna(column.array)
            else:
                starts = column.astype("string").str.match(r"\W{0,3}\d")
                numeric |= starts.to_numpy(bool, na_value=False)
            if numeric.all():
                break
        return numeric

    def _cell_error(self, text: "pd.Series[str]", wrong: Ints, role: str, why: str) -> CollarError:
        return CollarError(
            f"{self._sheet.place(text.index[wrong[0]])}: {_name(self._sheet, self._columns, role)}"
            f" is {text.iloc[wrong[0]][:40]!r}, which {why}"
        )

    def _numbers(self, block: pd.DataFrame, role: str) -> Floats:
        column = block[self._columns.at[role]]
        if column.dtype.kind in "fiu":
            return column.to_numpy(float, na_value=np.nan)
        text = column.astype("string").str.strip().str.replace("\N{MINUS SIGN}", "-").fillna("")
        # If the other values are integers in the hundreds, "1,234" is as likely to have a thousands
        # separator as a decimal comma.
        grouped = text.str.fullmatch(GROUPED)
        plain = text[~grouped]
        whole = not plain.str.contains("[,.]").any() and plain.str.contains(r"\d{3}").any()
        if grouped.any() and (whole or text.str.contains("[,.].*[,.]").any()):
            why = "can be read in two ways. Save the numbers without thousands separators."
            raise self._cell_error(text, np.flatnonzero(grouped), role, why)
        numbers = to_numbers(text.str.replace(",", "."))
        self._check_parsed(text, numbers, role, "is not a number. Correct or remove it.")
        return numbers

    def _check_parsed(self, text: "pd.Series[str]", read: Floats, role: str, why: str) -> None:
        wrong = np.isnan(read)
        if not wrong.any():
            return
        wrong &= ~(text.isin(MISSING) | text.str.fullmatch("(?i)[-+]?nan")).to_numpy(bool)
        noisy = wrong & text.str.contains(NOISE).to_numpy(bool) if wrong.any() else wrong
        if noisy.sum() <= max(3, len(text) / 50):  # a few garbled rows are left out, with a note
            wrong &= ~noisy
        if wrong[:-1].any():  # the last line may just be truncated
            raise self._cell_error(text, np.flatnonzero(wrong), role, why)

    def _clock_times(self, block: pd.DataFrame) -> Floats:
        assert self._clock
        at = self._columns.at
        text = block[at["time"]].astype("string").str.strip().fillna("")
        # Spreadsheets show a time with a fraction as mm:ss.f, so supply the hour.
        if len(text) and re.fullmatch(r"\d\d?:\d\d[.,]\d+", text.iloc[0]):
            text = text.where(text == "", "0:" + text)
        elif "date" in at:
            text = text.where(
                text == "", block[at["date"]].astype("string").fillna("") + " " + text
            )
        times = self._clock.add(text)
        self._check_parsed(
            text, times, "time", "is not a time. Write it like 2025-10-10 14:05:09.25."
        )
        return times

    def _codes(self, column: "pd.Series[str]", role: str) -> Ints:
        codes, found = pd.factorize(column)
        vocabulary = self._vocabularies[role]
        # Parquet holds a column of whole numbers with blanks as floats.
        names = [tidy_label(f"{x:.15g}" if isinstance(x, float) else str(x)) for x in found]
        known = [vocabulary.setdefault(name, len(vocabulary)) if name else -1 for name in names]
        if len(vocabulary) > _MAX_DISTINCT:
            raise CollarError(
                f"{self._sheet.path} has over {_MAX_DISTINCT:,} different values in its {role} "
                f"column. Name the right column with --columns {role}=NAME, or ignore it with "
                f"--columns {role}=."
            )
        return np.array([*known, -1], np.int16)[codes]
