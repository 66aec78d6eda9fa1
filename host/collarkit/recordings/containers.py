"""Opening a file's bytes, whether it is plain, gzipped, in a zip archive or a workbook's sheet.

An archive or a workbook is a container, and is treated as a folder. Its members have paths such as
`export.zip/Raw Data.csv` and `cats.xlsx/Sheet1`, and a sheet's bytes are those of a CSV file.
"""

import csv
import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from functools import lru_cache
from pathlib import Path
from typing import IO, cast

from collarkit_codegen.errors import CollarError

from .sheet import cut_short

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_MAX_WORKBOOK_BYTES = 100_000_000  # a workbook is read in one piece
# RuntimeError is what zipfile raises for a password, or for a compression that it lacks.
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def is_container(path: Path) -> bool:
    return path.suffix.lower() in (".zip", *WORKBOOKS) and path.is_file()


def stored_file(path: Path) -> Path:
    """The file on disk: the container of a member, or else the path itself."""
    return next(filter(is_container, path.parents), path)


def is_hidden(path: Path) -> bool:
    """Whether a relative path is hidden, like the ._ files of macOS and Excel's lock files."""
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)


def members(container: Path) -> list[Path]:
    """The files of an archive, or the sheets of a workbook that are not empty."""
    if container.suffix.lower() in WORKBOOKS:
        return [container / name for name in _sheets(container)]
    with _archive(container) as archive:
        names = [Path(one.filename) for one in archive.infolist() if not one.is_dir()]
    return [container / name for name in names if not is_hidden(name) and not name.anchor]


def files_beside(path: Path) -> list[Path]:
    """The files in the same folder, which may be one within a container."""
    container = stored_file(path)
    if container == path:
        return list(path.parent.iterdir())
    return [file for file in members(container) if file.parent == path.parent]


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
    """Yields the unpacked bytes, and a function that tells what share of them has been read."""
    container = stored_file(path)
    if container == path:
        size = max(path.stat().st_size, 1)
        try:
            with path.open("rb") as raw:
                unpacked = gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw
                yield cast("IO[bytes]", unpacked), lambda: raw.tell() / size
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise cut_short(path, "gzip") from error
    elif container.suffix.lower() in WORKBOOKS:
        yield io.BytesIO(_sheets(container)[path.name]), lambda: 1.0
    else:
        with _archive(container) as archive:
            name = path.relative_to(container)
            entry = next(one for one in archive.infolist() if Path(one.filename) == name)
            with archive.open(entry) as member:
                yield member, lambda: member.tell() / max(entry.file_size, 1)


@contextmanager
def _archive(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except _ZIP_ERRORS as error:
        raise CollarError(
            f"{path} is cut short, has a password, or is not a zip archive. Unpack it, or copy it "
            "again from its source."
        ) from error


def _sheets(path: Path) -> dict[str, bytes]:
    status = path.stat()
    if status.st_size > _MAX_WORKBOOK_BYTES:
        raise CollarError(
            f"{path} is over {_MAX_WORKBOOK_BYTES // 10**6} MB, the limit for a workbook. Save "
            "its sheet as CSV."
        )
    return _read_workbook(path, (status.st_ino, status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=1)
def _read_workbook(path: Path, _version: tuple[int, ...]) -> dict[str, bytes]:
    """Each sheet as CSV. The last workbook is kept, since a file is opened several times."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    try:
        with CalamineWorkbook.from_path(path) as book:
            for name in book.sheet_names:
                sheet = book.get_sheet_by_name(name, load_merged_cells=False)
                rows = sheet.to_python(skip_empty_area=False)
                # A time that is exactly midnight comes back as a date alone.
                timed = {
                    at for row in rows[:200] for at, c in enumerate(row) if type(c) is datetime
                }
                text = io.StringIO()
                csv.writer(text).writerows(
                    [_cell_text(cell, at in timed) for at, cell in enumerate(row)] for row in rows
                )
                if rows:
                    sheets[name] = text.getvalue().encode("utf-8-sig")
    except CalamineError as error:
        raise CollarError(
            f"{path} is cut short, has a password, or is not a workbook. Open it in a "
            "spreadsheet, and save it as CSV."
        ) from error
    return sheets


def _cell_text(cell: object, timed: bool) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(cell.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:09.6f}"
    return f"{cell} 00:00:00" if timed and type(cell) is date else str(cell)
