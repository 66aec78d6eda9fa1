"""Reading files into labelled recordings: one recording for each animal in each file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from collarkit_codegen.errors import CollarError, os_errors_explained
from collarkit_codegen.spec.operations import AXES

from ..labels.attach import attach_labels
from ..labels.files import is_label_file, label_files_beside
from ..labels.samples import merge_spellings, spans_of
from ..recordings.clock import Clock
from ..recordings.forms import open_sheet
from ..recordings.label_names import label_key
from ..recordings.marks import Mark
from ..recordings.options import Reading
from ..recordings.recording import Recording
from ..recordings.sheet import Sheet, listed
from ..recordings.table import Table, TextColumn, read_table
from ..recordings.timeline import read_timeline
from ..recordings.units import convert_units
from .failures import Check, failures_of, raise_failures

_NO_EVENT = ("0", "none", "false", "na", "-")


def read_recordings(
    files: Sequence[Path | Sheet],
    reading: Reading,
    advance: Callable[[], None] = lambda: None,
    check: Check | None = None,
) -> list[Recording]:
    """Reads the files and attaches their labels. Calls `advance` after each, to show progress.

    One error names every file that cannot be read, and every recording that `check` refuses.
    """
    recordings: list[Recording] = []
    animals: dict[str, None] = {}
    failures: list[str] = []
    for file in files:
        try:
            recordings += read_samples(file, reading, animals)
        except CollarError as error:
            failures.append(str(error))
        advance()
    if not recordings and not failures:
        raise no_such_animal(reading, animals)
    try:
        with os_errors_explained():
            recordings = attach_labels(recordings, reading)
    except CollarError as error:
        failures += _label_failures(recordings, reading) or [str(error)]
    # Unknown units do not stop `inspect`, but they would stop the next try of any other command.
    if check or (failures and len(files) > 1):
        failures += failures_of(recordings, check or Recording.check_units)
    raise_failures(failures)
    return recordings


@os_errors_explained()
def read_samples(file: Path | Sheet, reading: Reading, animals: dict[str, None]) -> list[Recording]:
    """Reads one file without its label file, and adds every animal's name to `animals`."""
    return _read_sheet(_opened(file, reading), reading, animals)


def no_such_animal(reading: Reading, animals: dict[str, None]) -> CollarError:
    return CollarError(f"There is no animal {reading.animal!r}. Give --animal {listed(animals)}.")


def _label_failures(recordings: list[Recording], reading: Reading) -> list[str]:
    """What is wrong with each label file. Recordings that share one are tried together."""
    groups: dict[Path, list[Recording]] = {}
    for recording in recordings:
        beside = [] if recording.in_memory else label_files_beside(recording.path)
        key = reading.labels.file or next(iter(beside), recording.path)
        groups.setdefault(key, []).append(recording)
    return failures_of(groups.values(), lambda group: attach_labels(group, reading))


def only_one(recordings: list[Recording]) -> Recording:
    """The single recording of a file. Raises if the file holds several animals."""
    if len(recordings) > 1:
        raise CollarError(
            f"{recordings[0].path} holds the animals {listed(r.animal for r in recordings)}. "
            "Choose one with --animal ID."
        )
    return recordings[0]


def _opened(file: Path | Sheet, reading: Reading) -> Sheet:
    if isinstance(file, Sheet):
        return file
    if is_label_file(file):
        raise CollarError(f"{file} holds labels, not samples. Give the recording, with --labels.")
    return open_sheet(file, reading.columns.values())


def _read_sheet(sheet: Sheet, reading: Reading, animals: dict[str, None]) -> list[Recording]:
    """Returns a recording for each selected animal, and adds every animal's name to `animals`."""
    table = read_table(sheet, reading)
    ids = merge_spellings(table.words["animal"]) if "animal" in table.words else None
    if not ids or not ids.names:
        return [_recording(table, reading, None, table.sheet.notes)]
    if (ids.codes < 0).any():
        raise CollarError(
            f"{table.place(int(ids.codes.argmin()))}: {table.name('animal')} is empty. Name the "
            "animal in every row, or ignore that column with --columns animal=."
        )
    animals |= dict.fromkeys(ids.names)
    recordings: list[Recording] = []
    for code, name in enumerate(ids.names):
        if reading.animal is None or label_key(reading.animal) == label_key(name):
            own = table.select(np.flatnonzero(ids.codes == code)) if ids.names[1:] else table
            if len(own.lines) < 2:
                raise CollarError(
                    f"{own.place(0)} is the only sample of {name!r}. Correct or remove that line."
                )
            recording = _recording(own, reading, name, [] if recordings else table.sheet.notes)
            recordings.append(replace(recording, shares_file=len(ids.names) > 1))
    return recordings


def _recording(table: Table, reading: Reading, animal: str | None, notes: list[str]) -> Recording:
    sheet = table.sheet
    clock, origin = read_timeline(table, reading, notes)
    units = convert_units(table, clock.rate_hz, reading, notes)
    roles = [role for role in ("time", *AXES, *table.words) if role in table.columns.at]
    understood = {
        "form": sheet.form,
        "columns": ", ".join(f"{role}={table.name(role)}" for role in roles),
        "time unit": origin.unit,
        "acceleration unit": units.accel,
        "gyroscope unit": units.gyro,
    }
    labels = TextColumn([], np.full(len(table.lines), -1, np.int16))
    if "label" in table.words:
        labels = merge_spellings(table.words["label"])
        understood["labels from"] = table.name("label")
    elif sheet.label and not origin.start and "label" not in reading.columns:
        labels = TextColumn([sheet.label], np.zeros(len(table.lines), np.int16))
        understood["labels from"] = "the file's name, as for an Edge Impulse clip"
    return Recording(
        sheet.path,
        clock,
        table.values,
        labels.names,
        labels.codes,
        notes,
        _events(table, clock),
        animal,
        origin,
        {topic: text for topic, text in understood.items() if text},
        units.problem,
        in_memory=sheet.in_memory,
    )


def _events(table: Table, clock: Clock) -> list[Mark]:
    """Reads the event column. An event on a single row is a point, and on several rows a span."""
    if "event" not in table.words:
        return []
    return [
        replace(span, end_ms=span.start_ms)
        if span.end_ms - span.start_ms < 1.5 * clock.period_ms
        else span
        for span in spans_of(merge_spellings(table.words["event"]), clock)
        if label_key(span.label) not in _NO_EVENT
    ]


def read_recording(path: Path, rate_hz: float | None = None) -> Recording:
    """Reads a file that holds one animal. Give `rate_hz` if the file has no times."""
    return only_one(read_recordings([path], Reading(rate_hz)))


class Noted(Protocol):
    """A recording, or what is kept of one."""

    @property
    def notes(self) -> list[str]: ...
    @property
    def faults(self) -> dict[str, str]: ...


def notes_on(recordings: Sequence[Noted]) -> list[str]:
    """Notes for the user: what was assumed in reading, and a line for each kind of fault."""
    notes = list(dict.fromkeys(line for recording in recordings for line in recording.notes))
    for kind in dict.fromkeys(kind for recording in recordings for kind in recording.faults):
        first, *others = (r.faults[kind] for r in recordings if kind in r.faults)
        notes.append(first + (f" Also {kind}: {len(others)} more recording(s)." if others else ""))
    return notes
