"""Reading files into labelled recordings: one recording for each animal in each file."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from collarkit_codegen.errors import CollarError, os_errors_explained
from collarkit_codegen.spec.operations import AXES

from ..labels.attach import attach_labels
from ..labels.companions import sort_members
from ..labels.files import is_label_file, label_files_beside
from ..labels.samples import merge_spellings, spans_of
from ..recordings.clock import Clock
from ..recordings.containers import files_beside, is_container, stored_file
from ..recordings.edge_impulse import LABEL_LISTS
from ..recordings.forms import SENSOR_LOGGER, SENSOR_LOGGER_FILE, open_sheet, stem_of
from ..recordings.health import asleep
from ..recordings.label_names import label_key, tidy_label
from ..recordings.marks import Mark
from ..recordings.options import Reading
from ..recordings.recording import Recording
from ..recordings.sensor_files import gyro_file_of, partner, sensor_of, with_gyro
from ..recordings.sheet import MAX_SAMPLES, RowSpan, Sheet, listed
from ..recordings.table import Table, TextColumn, read_table
from ..recordings.timeline import read_timeline
from ..recordings.units import convert_units
from .animals import animal_folder
from .failures import Check, failures_of, raise_failures
from .folders import Found, describe_passed, find_recordings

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
    if isinstance(files, Found):
        recordings[0].notes.extend(files.notes(reading.labels.file))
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
    if (files := len({recording.path for recording in recordings})) > 1:
        raise CollarError(f"That is {files} recordings, but only one is taken. Give each in turn.")
    if len(recordings) > 1:
        raise CollarError(
            f"{recordings[0].path} holds the animals {listed(r.animal for r in recordings)}. "
            "Choose one with --animal ID."
        )
    return recordings[0]


def _opened(file: Path | Sheet, reading: Reading) -> Sheet:
    if isinstance(file, Sheet):
        return file
    notes = []
    if file.is_dir():
        found = find_recordings([file])
        file, notes = _the_one(file, found, "Give one of them"), found.notes(reading.labels.file)
    if is_label_file(file):
        raise CollarError(f"{file} holds labels, not samples. Give the recording, with --labels.")
    if is_container(file):
        reasons = sort_members(file)
        # If none looks like a recording, the reader can say what is wrong with a lone member.
        inside = [member for member, why in reasons.items() if not why or len(reasons) == 1]
        file = _the_one(file, inside, "Unpack it, or save each sheet as CSV, and give those files")
        notes += describe_passed({one: why for one, why in reasons.items() if why and one != file})
    sheet = open_sheet(file, reading.columns.values())
    sheet.notes += notes
    # Apps give every sensor's file the same header, so only the name tells them apart.
    if sensor_of(file)[0] in ("gyro", "other") and "ax" not in reading.columns:
        if sheet.form == SENSOR_LOGGER:
            raise CollarError(f"{file} is not acceleration. Use {SENSOR_LOGGER_FILE}.")
        if accel := partner(file, "accel", files_beside(file)):
            raise CollarError(f"{file} is not acceleration with gravity. Use {accel}.")
    return sheet


def _the_one(holder: Path, files: list[Path], cure: str) -> Path:
    if len(files) != 1:
        names = listed(str(file.relative_to(holder)) for file in files)
        what = f"several recordings: {names}" if files else "no table with columns like ax,ay,az"
        raise CollarError(f"{holder} holds {what}. {cure}.")
    return files[0]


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
    kept = None
    if not units.problem and (file := gyro_file_of(table, reading)):
        try:
            table, understood["gyroscope unit"], kept, more = with_gyro(table, clock, file, reading)
            notes += more
        except CollarError as error:
            notes.append(f"{file} is not read as the gyroscope. {error}")
    if (zeros := asleep(table.values, clock)) is not None:
        kept = ~zeros if kept is None else kept & ~zeros
        notes.append(
            f"{table.place(int(zeros.argmax()))}: the acceleration is 0,0,0, as when a logger "
            f"sleeps. {zeros.sum() / clock.rate_hz:,.1f} s of such rows are read as a gap."
        )
    labels, understood["labels from"] = _labels(table, reading, bool(origin.start), notes)
    path = stored_file(sheet.path)
    recording = Recording(
        path,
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
    if not sheet.in_memory:
        folder = animal_folder(path, reading.labels.source == "folder")
        recording = replace(recording, animal_folder=folder)
    return recording if kept is None or kept.all() or not kept.any() else recording.only(kept)


def _labels(
    table: Table, reading: Reading, on_a_clock: bool, notes: list[str]
) -> tuple[TextColumn, str]:
    """Each sample's label, before any label file is read, and where the labels come from."""
    sheet, path = table.sheet, stored_file(table.sheet.path)
    spans, source = sheet.spans, sheet.spans_from
    if reading.labels.source and not sheet.in_memory:
        # The start of a name is what comes before its first dot or number: `lie down` of
        # `lie down_03.csv`.
        name = re.split(r"\.|[\W_]*\d", stem_of(path))[0]
        name = path.absolute().parent.name if reading.labels.source == "folder" else name
        spans, source = [RowSpan(0, MAX_SAMPLES, name)], f"the file's {reading.labels.source}"
        if "label" in table.words:
            notes.append("--labels-from is used in place of the labels within the files.")
    elif "label" in table.words:
        return merge_spellings(table.words["label"]), table.name("label")
    elif "label" in reading.columns or (on_a_clock and source not in LABEL_LISTS):
        spans = []  # a clip's times start from 0, so a file with clock times is not one
    codes = np.full(len(table.lines), -1, np.int16)
    names: dict[str, int] = {}
    rows = table.lines - table.lines.min() if spans else codes
    for first, end, label in spans:
        if label := tidy_label(label):
            codes[(rows >= first) & (rows < end)] = names.setdefault(label, len(names))
    labels = TextColumn([*names], codes)
    return (merge_spellings(labels), source) if names else (labels, "")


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
