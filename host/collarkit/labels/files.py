"""Detecting a label file's format, and finding the label files beside a recording."""

import csv
import io
import re
from dataclasses import replace
from pathlib import Path

from collarkit_codegen.errors import CollarError

from ..recordings import text
from ..recordings.containers import WORKBOOKS, is_container, members, stored_file
from ..recordings.delimited import find_header
from ..recordings.foreign import is_binary, refuse_foreign
from ..recordings.forms import stem_of
from ..recordings.sheet import listed
from .bare import looks_like_labels, read_headerless
from .entries import LabelFile
from .headed import Rows, find_label_header, read_headed
from .label_studio import read_label_studio
from .typed import read_typed

_SEPARATORS = "\t;,|"
_TAGS = (".labels", "_labels", "-labels")
_SUFFIXES = (".csv", ".tsv", ".txt", ".json", *WORKBOOKS)


def read_label_file(path: Path, column: str | None = None) -> LabelFile:
    """Reads a label file of any known format. `column` is the value of --label-column."""
    if is_container(path):
        inside = members(path)
        found = inside if len(inside) == 1 else list(filter(is_label_file, inside))
        if len(found) != 1:
            raise CollarError(
                f"{path} has {len(found)} tables of labels among "
                f"{listed(one.name for one in inside)}. Save the one to read as a CSV file."
            )
        return replace(read_label_file(found[0], column), path=path)
    if text.is_json(lines := text.head(path)) or is_binary(lines):
        refuse_foreign(path, lines)
        return read_label_studio(path)
    notes: list[str] = []
    file = _read_text(path, text.read_all(path, notes), column)
    return replace(file, notes=[*notes, *file.notes])


def _read_text(path: Path, content: str, column: str | None) -> LabelFile:
    lines = content.split("\n")
    headers = [(find_label_header(_rows(path, lines[:200], s)), s) for s in _SEPARATORS]
    if found := [(position, s) for position, s in headers if position is not None]:
        position, separator = min(found)
        return read_headed(path, _rows(path, lines, separator, strict=True)[position:], column)
    if not content.strip():
        return LabelFile(path, "empty", [])
    refuse_foreign(path, lines[:200])
    if file := _without_header(path, lines, column):
        return file
    raise CollarError(
        f"{path} is not a label file of a known form. The simplest is a CSV file with the header "
        "start,end,label and times in seconds."
    )


def _rows(path: Path, lines: list[str], separator: str, strict: bool = False) -> Rows:
    """Splits lines into cells, dropping empty rows. If `strict`, an unclosed quote is an error."""
    content = "\n".join(lines).replace("\N{MINUS SIGN}", "-")
    reader = csv.reader(io.StringIO(content), delimiter=separator, skipinitialspace=True)
    rows: Rows = []
    line = 1
    try:
        for cells in reader:
            if strict and any(cell.count("\n") > 0 for cell in cells) and content.count('"') % 2:
                raise csv.Error
            if any(cells := [cell.strip() for cell in cells]):
                rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        raise CollarError(f"{path}, line {line}: a quote is never closed. Close it.") from error
    return rows


def _without_header(path: Path, lines: list[str], column: str | None) -> LabelFile | None:
    if typed := read_typed(path, lines):
        return typed
    for separator in _SEPARATORS:
        # Audacity and ELAN do not escape quotes, so parse each line by itself. Otherwise a stray
        # quote would swallow the lines after it.
        rows = [
            (number, cells)
            for number, line in enumerate(lines, 1)
            for _, cells in _rows(path, [line], separator)
        ]
        if file := read_headerless(path, rows, separator, column):
            return file
    return None


def is_label_file(path: Path) -> bool:
    """Whether a file holds labels, judging by its name and its first lines."""
    if stored_file(path) == path and (path.suffix.lower() not in _SUFFIXES or not path.is_file()):
        return False
    if path.stem.lower().endswith(".labels"):
        return True
    try:
        if is_container(path):  # a workbook with samples too is a recording
            inside = members(path)
            samples = any(find_header(text.head(sheet)[:30]) for sheet in inside)
            return not samples and any(map(is_label_file, inside))
        lines = text.head(path)
    except CollarError:
        return False
    if text.is_json(lines):
        return any('"annotations"' in line for line in lines)
    if is_binary(lines) or find_header(lines[:30]):
        return False
    try:
        if any(find_label_header(_rows(path, lines[:60], s)) is not None for s in _SEPARATORS):
            return True
        file = _without_header(path, lines, None)
    except CollarError:  # one line is faulty, but the others may still show what the file is
        file = _from_one_line(path, lines)
    return bool(file and (file.form == "typed labels" or looks_like_labels(file)))


def _from_one_line(path: Path, lines: list[str]) -> LabelFile | None:
    """Tries each of the first four lines alone, and returns the first that reads as a label."""
    for some in (lines[:1], lines[1:2], lines[2:3], lines[3:4]):
        try:
            if (file := _without_header(path, some, None)) and file.entries[0].label[:1].isalpha():
                return file
        except CollarError:
            continue
    return None


def own_label_file(recording: Path) -> Path:
    """The file in which the labelling page saves this recording's labels."""
    return recording.with_name(f"{stem_of(recording)}.labels.csv")


def label_files_beside(recording: Path) -> list[Path]:
    """The label files that are named after the recording. The labelling page's file comes first."""
    stem = stem_of(recording)
    paths = [recording.with_name(stem + tag + end) for tag in (*_TAGS, "") for end in _SUFFIXES]
    return [
        path
        for path in paths
        if path.name != recording.name and path.is_file() and not _is_prediction(path)
        if path.stem != stem or is_label_file(path)
    ]


def _is_prediction(path: Path) -> bool:
    """Whether the file is the output of `collarkit predict`."""
    with path.open("rb") as file:
        return bool(re.match(rb"start_ms,end_ms,\w+,confidence", file.readline(100)))
