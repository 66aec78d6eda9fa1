"""Turning arguments, such as paths and DataFrames, into recordings and class maps."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from collarkit_codegen.errors import CollarError, os_errors_explained
from collarkit_codegen.spec.operations import AXES

from ..labels.class_map import ClassMap, checked_class_map, read_class_map
from ..loading.failures import Check
from ..loading.folders import find_recordings
from ..loading.read import notes_on, only_one, read_recordings
from ..options import shared
from ..options.keywords import parse
from ..options.reading import reading_options
from ..recordings.forms import open_frame
from ..recordings.options import Reading
from ..recordings.recording import Recording
from ..recordings.sheet import Sheet
from .models import PathLike, log, path_of

Source = PathLike | pd.DataFrame | np.ndarray[Any, Any] | Recording
Data = Source | Iterable[Source]
Classes = PathLike | Mapping[str, str | Sequence[str]] | None


@os_errors_explained()
def read(source: Source, **options: object) -> Recording:
    """Reads one recording: a file, a DataFrame, or an array with three or six columns.

    The options are the commands' options for reading, such as `rate=50` or `labels="day.txt"`.
    `Recording.to_frame()` gives the samples as a DataFrame.
    """
    return only_one(read_all(source, **options))


@os_errors_explained()
def read_all(data: Data, **options: object) -> list[Recording]:
    """Reads files, folders, DataFrames or arrays. Returns a recording per animal in each."""
    return recordings_of(data, parse(options, reading_options)["reading"])


def class_map_of(classes: Classes) -> ClassMap | None:
    if isinstance(classes, Mapping):
        return checked_class_map(classes, "`classes`")
    path = parse({"classes": classes}, shared.classes_option)["classes"]
    return read_class_map(path) if path else None


def recordings_of(data: Data, reading: Reading, check: Check | None = None) -> list[Recording]:
    """Returns any ready-made recordings first, then those from files, then those from tables."""
    ready, sources = sources_of(data)
    if not sources and reading != Reading():
        raise CollarError("That recording has already been read. Give those options to `read`.")
    loaded = read_recordings(sources, reading, check=check) if sources else []
    log(notes_on(loaded))
    return ready + loaded


def sources_of(data: Data) -> tuple[list[Recording], list[Path | Sheet]]:
    """The ready-made recordings, and the files and tables that are still to be read."""
    is_one = isinstance(data, str | pd.DataFrame | np.ndarray | Mapping)
    given: list[object] = list(data) if isinstance(data, Iterable) and not is_one else [data]
    if not given:
        raise CollarError("There are no recordings in that list.")
    ready = [one for one in given if isinstance(one, Recording)]
    tables = [one for one in given if isinstance(one, pd.DataFrame | np.ndarray)]
    others = (one for one in given if not isinstance(one, Recording | pd.DataFrame | np.ndarray))
    paths = [path_of(one, "A recording") for one in others]
    if missing := [path for path in paths if not path.exists()]:
        raise CollarError(f"There is no file or folder {', '.join(map(str, missing))}.")
    sheets = [_sheet(table, number) for number, table in enumerate(tables, 1)]
    files = find_recordings(paths)
    log(files.notes())
    return ready, [*files, *sheets]


def _sheet(table: pd.DataFrame | np.ndarray[Any, Any], number: int) -> Sheet:
    if isinstance(table, pd.DataFrame):
        return open_frame(table, f"DataFrame {number}")
    if table.ndim != 2 or table.shape[1] not in (3, 6):
        raise CollarError(
            f"Array {number} has the shape {table.shape}. It needs a row for each sample, with "
            "ax, ay and az, and then gx, gy and gz if you have them."
        )
    return open_frame(pd.DataFrame(table, columns=AXES[: table.shape[1]]), f"Array {number}")
