"""Label tables with no header: Audacity and ELAN exports, and spreadsheets of start, end, label."""

import re
from pathlib import Path

from collarkit_codegen.errors import CollarError

from ..recordings.label_names import label_key
from .entries import NUMBER, Entry, LabelFile, elapsed_s, is_time, split_unit
from .headed import Rows

_ELAPSED = re.compile(rf"(\d+:){{0,2}}{NUMBER}")
_COMMENT = re.compile(r"#(?!N/A$|[A-Z/0]+[!?]$)")  # but not a spreadsheet's error, such as #REF!


def read_headerless(path: Path, rows: Rows, separator: str, column: str | None) -> LabelFile | None:
    """Reads rows that have a start and an end time. Returns None if too few of them do."""
    # Audacity puts a label's frequency range on a line of its own, which starts with a backslash.
    rows = [(line, cells) for line, cells in rows if cells[0] != "\\"]
    firsts = [_first_time(cells) for _, cells in rows]
    timed = [at for at in firsts if at is not None]
    if len(timed) < max(1, len(rows) // 2):
        return None
    # Skip any title lines, which have no time in them.
    titles = next(at for at, (_, cells) in enumerate(rows) if any(map(is_time, cells)))
    above, rows = rows[titles - 1][1] if titles else [], rows[titles:]
    first = max(set(timed), key=timed.count)
    typical = next(cells for _, cells in rows if _first_time(cells) == first)
    end_at, label_at = _layout(typical, first)
    # A header in words that are not known, such as `Anfang (min)`, may still state the unit.
    unit, end_unit = (
        split_unit(above[at])[1] if above[end_at:] else None for at in (first, end_at)
    )
    unit = unit or end_unit
    for line, cells in rows:
        if not _COMMENT.match(cells[0]) and (len(cells) <= end_at or _first_time(cells) != first):
            raise CollarError(
                f"{path}, line {line} is cut short, or is not a start, an end and a label like "
                "the others. Correct or remove that line."
            )
    rows = [
        (line, [*cells, *[""] * label_at]) for line, cells in rows if not _COMMENT.match(cells[0])
    ]
    if first == 0:
        entries = [Entry(f"line {line}", c[0], c[end_at], c[label_at]) for line, c in rows]
        if separator == "\t" and not unit and re.fullmatch(r"\d+[.,]\d+", typical[0]):
            return LabelFile(path, "Audacity", entries, ("start",), "s")
        return LabelFile(path, "spreadsheet", entries, unit=unit, end_unit=end_unit)
    if separator != "\t" or len(typical) == 3:
        entries = [Entry(f"line {n}", c[first], c[end_at], c[label_at] or c[0]) for n, c in rows]
        return LabelFile(path, "spreadsheet", entries, unit=unit, end_unit=end_unit)
    by_tier = label_key(column or "") == "tier"
    entries = [
        Entry(
            f"line {n}",
            c[first],
            c[end_at],
            c[0 if by_tier else label_at] or c[0],
            c[1] * (first - 1),
            c[0],
        )
        for n, c in rows
    ]
    unit = unit or ("ms" if all(entry.start.isdecimal() for entry in entries) else "s")
    return LabelFile(path, "ELAN", entries, ("start",), unit, "tier")


def _first_time(cells: list[str]) -> int | None:
    """The position of the start time. ELAN puts the tier and the participant before it."""
    pairs = range(min(3, len(cells) - 1))
    return next((at for at in pairs if is_time(cells[at]) and is_time(cells[at + 1])), None)


def _layout(cells: list[str], first: int) -> tuple[int, int]:
    """The positions of the end time and the label, given that of the start time.

    ELAN can write each time in up to three formats side by side, and can add a duration.
    """
    forms = [(":" in cell, bool(re.search("[.,]", cell))) for cell in cells[first:]]
    time_cells = next((n for n, cell in enumerate(cells[first:]) if not is_time(cell)), len(forms))
    step = next(
        (
            n
            for n in (2, 3)
            if first
            and forms[:n] == forms[n : 2 * n]
            and time_cells >= 2 * n
            and len(set(forms[:n])) == n
        ),
        1,
    )
    times = cells[first : first + 3 * step : step]
    has_duration = (
        time_cells >= 3 * step and (first or len(cells) > 3) and all(map(_ELAPSED.fullmatch, times))
    )
    if has_duration:
        start, end, length = map(elapsed_s, times)
        has_duration = abs(end - start - length) < 0.011
    return first + step, first + step * (3 if has_duration else 2)


def looks_like_labels(file: LabelFile) -> bool:
    """Whether a table with no header really holds labels.

    Three columns of samples can also be parsed as a start, an end and a label.
    """
    entries = file.entries
    words = sum(not re.fullmatch(NUMBER, entry.label) for entry in entries) > len(entries) / 2
    if not all(_ELAPSED.fullmatch(e.start) and _ELAPSED.fullmatch(e.end) for e in entries):
        return all(":" in entry.end for entry in entries)
    spans = [(elapsed_s(entry.start), elapsed_s(entry.end)) for entry in entries]
    forward = sum(0 <= start <= end for start, end in spans) >= 0.5 * len(spans)
    starts = [start for start, _ in spans]
    in_order = starts == sorted(set(starts)) and all(e.label.isdecimal() for e in entries)
    return forward and (words or (in_order and all(start <= end for start, end in spans)))
