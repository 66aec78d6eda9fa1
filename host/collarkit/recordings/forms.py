"""Detecting a recording's file format, and reading metadata such as its rate and start time."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from collarkit_codegen.errors import CollarError

from . import text
from .containers import stored_file
from .delimited import Layout, find_header, find_rows, open_delimited
from .edge_impulse import label_clip, open_clip
from .foreign import is_binary, refuse_foreign
from .serial_log import open_serial_log
from .sheet import Request, Sheet, check_size, cut_short, stated_rate

SENSOR_LOGGER = "Sensor Logger"
SENSOR_LOGGER_FILE = "TotalAcceleration.csv"
_BLOCK_ROWS = 100_000
_EXPECTED_COLUMNS = "t_ms,ax,ay,az, then gx,gy,gz and label if you have them"


def open_sheet(path: Path, wanted: Collection[str] = ()) -> Sheet:
    """Detects the file's format and opens it.

    `wanted` is the column names that the user gave. They help to find the header line.
    """
    if stored_file(path) == path:
        if path.stat().st_size == 0:
            raise CollarError(f"{path} is empty. Record it again, or restore it from a copy.")
        if path.suffix.lower() == ".parquet":
            return _open_parquet(path, path)
    lines = text.head(path)
    if text.is_json(lines) or is_binary(lines):
        refuse_foreign(path, lines)
        return open_clip(path)
    if "actigraph" in "".join(lines[:3]).lower() and "start time" in "".join(lines[:6]).lower():
        return _open_actigraph(path, lines)
    if not (layout := find_header(lines, wanted)):
        refuse_foreign(path, lines)
    if (not layout or any("->" in line[:16] for line in lines)) and (
        sheet := open_serial_log(path, lines)
    ):
        return sheet
    if not (layout := layout or find_rows(lines)):
        raise CollarError(
            f"{path} has no header and no rows of samples. It needs {_EXPECTED_COLUMNS}."
        )
    sheet = open_delimited(path, layout, lines)
    names = [name.casefold() for name in sheet.header]
    if "seconds_elapsed" in names and {"x", "y", "z"} <= set(names):
        sheet.form = SENSOR_LOGGER
    else:
        clip = names[0] == "timestamp" and ("accx" in names or "." in stem_of(path))
        label_clip(sheet, by_name=clip)
    return sheet


def stem_of(path: Path) -> str:
    """The file's name without its extension or .gz: `cat` for `cat.csv.gz`."""
    return Path(path.stem).stem if path.suffix.lower() == ".gz" else path.stem


def open_frame(frame: pd.DataFrame, name: str) -> Sheet:
    """Opens a DataFrame by way of Parquet in memory, so that it reads exactly as its file would."""
    if isinstance(frame.index, pd.DatetimeIndex | pd.TimedeltaIndex):
        frame = frame.rename_axis(str(frame.index.name or "time"))
    stored = pa.BufferOutputStream()
    try:
        # Keep the index only if it has a name. None lets pyarrow choose how to store it.
        keep_index = None if any(frame.index.names) else False
        table = pa.Table.from_pandas(frame.rename(columns=str), preserve_index=keep_index)
        parquet.write_table(table, stored, compression="none")
    except (pa.ArrowException, ValueError) as error:
        raise CollarError(
            f"{name} cannot be read ({error.args[0]}). Give each column its own name, and values "
            "of one type."
        ) from error
    return replace(_open_parquet(Path(name), stored.getvalue()), form="DataFrame", in_memory=True)


def _open_parquet(path: Path, source: Path | pa.Buffer) -> Sheet:
    try:
        metadata = parquet.read_metadata(source)
    except (ValueError, OSError) as error:
        raise cut_short(path, "Parquet") from error
    check_size(path, metadata.num_rows)
    schema = parquet.read_schema(source)
    # pandas keeps an evenly spaced index, such as t_ms, as its start and step alone.
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    ranges = [index for index in indexes if isinstance(index, dict) and index["name"]]

    def column(values: pa.Array) -> "pd.Series[str] | pd.Series[float]":
        if pa.types.is_duration(values.type):
            return pd.Series(values.to_pandas() / pd.Timedelta(milliseconds=1))
        temporal = pa.types.is_temporal(values.type)
        return pd.Series((values.cast(pa.string()) if temporal else values).to_pandas())

    def blocks(_: Request) -> Iterator[pd.DataFrame]:
        row = 1
        try:
            with parquet.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False) as file:
                for batch in file.iter_batches(_BLOCK_ROWS, use_threads=False):
                    frame = pd.DataFrame(dict(enumerate(map(column, batch.columns))))
                    for index in ranges:
                        steps = (frame.index + row - 1) * index["step"]
                        frame[frame.shape[1]] = index["start"] + steps
                    yield frame.set_axis(frame.index + row)
                    row += len(frame)
        except (ValueError, OSError) as error:
            raise cut_short(path, "Parquet") from error

    header = [f"{f.name} (ms)" if pa.types.is_duration(f.type) else f.name for f in schema]
    return Sheet(path, "Parquet", [*header, *(str(i["name"]) for i in ranges)], blocks, "row")


def _open_actigraph(path: Path, lines: list[str]) -> Sheet:
    def stated(pattern: str) -> str:
        found = re.search(pattern, "\n".join(lines[:12]), re.IGNORECASE)
        return found[1] if found else ""

    if stated(r"Epoch Period \S+ ([\d:]+)").strip("0:"):
        raise CollarError(
            f"{path} holds activity counts for each epoch, not raw acceleration. In ActiLife, "
            "export the raw data as CSV."
        )
    layout = find_header(lines) or find_rows(lines)
    if layout and not any(layout.header):
        names = ["Timestamp", "X", "Y", "Z"][-len(layout.header) :]
        layout = Layout(layout.separator, names, layout.skip)
    if not layout:
        raise CollarError(f"{path} has a header but no samples. Export it again.")
    sheet = open_delimited(path, layout, lines)
    sheet.form = "ActiGraph"
    if rate := stated(r"at (\d+) Hz"):
        sheet.rate_hz = stated_rate(path, float(rate))
    sheet.date_order = {"d": "dmy", "m": "mdy"}.get(stated(r"date format (\w)").lower())
    date, time = stated(r"Start Date ([\d/.-]+)"), stated(r"Start Time ([\d:]+)")
    sheet.start = f"{date} {time}" if date and time else None
    return sheet
