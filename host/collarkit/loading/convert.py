"""Writing what was read, with its labels, in collarkit's own form."""

from pathlib import Path

import numpy as np
import pandas as pd

from collarkit_codegen.output import new_file

from ..labels.files import label_files_beside
from ..recordings.label_names import label_key
from ..recordings.options import Reading
from ..recordings.recording import Recording
from ..recordings.times import zone_or_local
from ..recordings.wall_clock import clock_ms, dating_of
from ..recordings.write import spreadsheet_text, write_csv


def write_own_form(recordings: list[Recording], path: Path, reading: Reading) -> list[str]:
    """Writes one table, which reads back with no options. Returns notes on what it cannot hold."""
    notes: list[str] = []
    frame = pd.concat([_table(one, reading, notes) for one in recordings], ignore_index=True)
    if (frame["t_ms"] % 1 == 0).all():
        frame["t_ms"] = frame["t_ms"].astype(np.int64)
    if path.suffix.lower() == ".parquet":
        with new_file(path) as draft:
            frame.to_parquet(draft, index=False)
    else:
        write_csv(frame, path)
    notes += [
        f"{file} is named after {path}, and will be read in place of its labels. Move it away."
        for file in label_files_beside(path)
    ]
    return list(dict.fromkeys(notes))


def _table(recording: Recording, reading: Reading, notes: list[str]) -> pd.DataFrame:
    frame, t_ms = recording.to_frame(), recording.clock.t_ms
    if dating_of(recording) == "time of day":
        notes.append(
            f"{recording.path} has times of day but no date, so t_ms counts from midnight. To "
            "keep the clock, give the date and time with --start."
        )
    if dating_of(recording) == "elapsed":
        t_ms = t_ms + (recording.origin.column_ms or 0)
    frame["t_ms"] = clock_ms(recording, t_ms, zone_or_local(reading.zone)).round(3)
    if "label" in frame:
        frame["label"] = frame["label"].cat.rename_categories(spreadsheet_text)
    if (events := _events(recording, notes)) is not None:
        frame["event"] = events
    if recording.animal_id:
        frame["animal"] = spreadsheet_text(recording.animal_id)
    return frame


def _events(recording: Recording, notes: list[str]) -> "pd.Categorical[str] | None":
    """The marks that the label column does not show: points, and spans that label no sample."""
    shown = set() if recording.labels_from_recording else set(map(label_key, recording.label_names))
    marks = [
        m for m in recording.marks if m.start_ms == m.end_ms or label_key(m.label) not in shown
    ]
    if not marks:
        return None
    names = sorted({mark.label for mark in marks})
    t_ms, half_ms = recording.clock.t_ms, recording.clock.period_ms / 2
    codes, merged = np.full(len(t_ms), -1, np.int16), 0
    for mark in marks:
        first, end = np.searchsorted(t_ms, [mark.start_ms - half_ms, mark.end_ms - half_ms])
        first = min(first, len(t_ms) - 1)
        rows, code = slice(first, max(end, first + 1)), names.index(mark.label)
        merged += bool((codes[rows] >= 0).any() or codes[max(first - 1, 0)] == code)
        codes[rows] = code
    if merged:
        notes.append(
            f"{merged:,} event(s) of {recording.title} touch or overlap another. A row holds one "
            "event, so they are joined or cut."
        )
    return pd.Categorical.from_codes(codes, pd.Index(map(spreadsheet_text, names)))
