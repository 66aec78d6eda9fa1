"""Finding each recording's label file, and applying the labels that are for that recording."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from collarkit_codegen.errors import CollarError

from ..arrays import Floats
from ..recordings.forms import stem_of
from ..recordings.label_names import label_key, tidy_label
from ..recordings.marks import Mark
from ..recordings.options import Labelling, Reading
from ..recordings.recording import Recording
from ..recordings.sheet import listed
from . import align
from .companions import why_not_recording
from .entries import Entry, LabelFile
from .files import label_files_beside, own_label_file, read_label_file
from .samples import label_samples
from .timing import read_timing

_MAX_LABELS = 1000  # distinct labels in one file


class _NoLabelsError(CollarError):
    """None of the file's labels is for this recording."""


def attach_labels(recordings: list[Recording], reading: Reading) -> list[Recording]:
    """Returns the recordings with the labels from --labels, or from the file beside each.

    A label file that several recordings share need not cover them all, but must cover one.
    """
    read = cache(lambda path: read_label_file(path, reading.labels.column))
    paths = [reading.labels.file or _label_file_beside(recording) for recording in recordings]
    done: list[Recording] = []
    missed: dict[Path, list[_NoLabelsError]] = {}
    for recording, path in zip(recordings, paths, strict=True):
        try:
            shared = paths.count(path) > 1
            done.append(_attach(recording, read(path), reading, shared) if path else recording)
        except _NoLabelsError as error:
            assert path
            missed.setdefault(path, []).append(error)
            if len(missed[path]) == paths.count(path):
                raise missed[path][0] from None
            recording.notes.append(f"{path} has no labels for {recording.title}.")
            done.append(recording)
    return done


def _label_file_beside(recording: Recording) -> Path | None:
    if recording.in_memory:
        return None
    if not (found := label_files_beside(recording.path)):
        text = recording.path.with_name(f"{stem_of(recording.path)}.txt")
        if text != recording.path and text.is_file() and why_not_recording(text):
            recording.notes.append(f"{text} is not read as labels. Give it as --labels to see why.")
        return None
    first, *others = found
    if others and first != own_label_file(recording.path):
        raise CollarError(
            f"{recording.path} has labels in both {first} and {others[0]}. Move one away, or "
            "choose with --labels."
        )
    if others:
        recording.notes.append(f"{first} is read in place of {others[0]}.")
    return first


def _attach(recording: Recording, file: LabelFile, reading: Reading, shared: bool) -> Recording:
    """Applies one label file. `shared` says that other recordings use the same file."""
    own = file.form == "collarkit"
    # The labelling page saves times from the first sample, with any offset already applied, so the
    # --label-* options must not apply again.
    if own and not reading.labels.file:
        reading = replace(reading, labels=Labelling())
    notes = [*recording.notes, *file.notes]
    whole = _of_category(_drop_blank_labels(file, notes), reading.labels.category)
    file = _for_recording(whole, recording, reading)
    # The page has labelled only other animals of this file, so this one keeps its own labels.
    if own and recording.shares_file and not file.entries:
        return recording
    if not file.entries and not own:
        return replace(recording, notes=[*notes, f"{file.path} holds no labels."])
    timing = read_timing(file, reading, recording.origin.unit)
    times_ms, zero = align.place(file, timing, recording, reading)
    if zero != "start" and recording.origin.joined:
        raise CollarError(
            f"The time in {recording.title} starts again, so {file.path} could mean any of its "
            "bouts. Split the recording there, or put the labels in a column."
        )
    by_subject = recording.shares_file and any(entry.subject for entry in file.entries)
    singled_out = by_subject or len(file.entries) < len(whole.entries)
    if shared and (zero == "start" or recording.shares_file) and not singled_out:
        raise CollarError(
            f"{file.path} does not say which recording or animal each label is for. Give one "
            "recording (with --animal), or put a label file beside each under the same name."
        )
    within = align.overlaps_recording(times_ms, recording)
    if not within.all():
        _report_misses(file, times_ms, zero, recording, reading, notes, shared)
    file = replace(file, entries=[e for e, hit in zip(file.entries, within, strict=True) if hit])
    times_ms = times_ms[within].clip(0, align.end_ms(recording))
    _check_categories(file, times_ms)
    notes += align.describe_overlaps(file, times_ms)
    marks = [Mark(a, b, e.label) for (a, b), e in zip(times_ms.tolist(), file.entries, strict=True)]
    source = f"{file.path} ({file.form}, {align.ZERO_TITLES[zero]})"
    # The labelling page starts from all of the recording's labels, so its file replaces them all.
    # Any other file replaces the label column only if it has spans.
    if own or any(mark.end_ms > mark.start_ms for mark in marks):
        if recording.label_names and not own:
            notes.append(f"{file.path} is read in place of the labels within {recording.title}.")
        labels = label_samples(marks, recording.clock)
        recording = replace(
            recording, label_names=labels.names, labels=labels.codes, labels_from_recording=False
        )
    return replace(
        recording,
        marks=sorted(marks + ([] if own else recording.marks), key=lambda mark: mark.start_ms),
        notes=notes,
        understood=recording.understood | {"labels from": source},
        label_file=file.path,
    )


def _drop_blank_labels(file: LabelFile, notes: list[str]) -> LabelFile:
    entries = [
        replace(entry, label=tidy_label(entry.label), subject=tidy_label(entry.subject))
        for entry in file.entries
    ]
    if blank := [row for row, entry in enumerate(entries) if not entry.label]:
        notes.append(f"{file.path}, {align.listed_places(file, blank)}: no label, so left out.")
    if len({entry.label for entry in entries}) > _MAX_LABELS:
        raise CollarError(
            f"{file.path} has over {_MAX_LABELS:,} different labels. Check --label-column."
        )
    return replace(file, entries=[entry for entry in entries if entry.label])


def _of_category(file: LabelFile, wanted: str | None) -> LabelFile:
    """Keeps the spans of the `wanted` category, and every point."""
    categories = dict.fromkeys(entry.category for entry in file.entries if entry.category)
    if wanted is None or not categories:
        return file
    if label_key(wanted) not in map(label_key, categories):
        raise CollarError(
            f"{file.path} has no category {wanted!r}. Give --label-category {listed(categories)}."
        )
    kept = [
        e for e in file.entries if label_key(e.category) == label_key(wanted) or e.start == e.end
    ]
    return replace(file, entries=kept)


def _check_categories(file: LabelFile, times_ms: Floats) -> None:
    """Raises if categories run side by side, as posture and action do. A sample has one label."""
    categories = np.array([entry.category for entry in file.entries], str)
    each_ms = {str(one): _covered_ms(times_ms[categories == one]) for one in np.unique(categories)}
    each_ms = {name: ms for name, ms in each_ms.items() if ms}
    if len(each_ms) > 1 and sum(each_ms.values()) > 1.05 * _covered_ms(times_ms):
        raise CollarError(
            f"{file.path} has categories of behaviour that overlap in time: {listed(each_ms)}. "
            "Choose one with --label-category NAME."
        )


def _covered_ms(times_ms: Floats) -> float:
    """The time that at least one of the spans covers."""
    starts, ends = times_ms[np.argsort(times_ms[:, 0])].T
    reached = np.maximum.accumulate(np.append(-np.inf, ends))[:-1]
    return float((ends - np.maximum(starts, reached)).clip(0).sum())


def _for_recording(file: LabelFile, recording: Recording, reading: Reading) -> LabelFile:
    """Keeps the entries that belong to this recording's part of the file, and to its animal."""
    entries = _of_part(file, recording, reading.labels.part)
    subjects = list(dict.fromkeys(entry.subject for entry in entries))
    if len(subjects) > 1 or (recording.shares_file and any(subjects)):
        wanted = label_key(reading.animal or recording.animal_id or "")
        entries = [entry for entry in entries if wanted and label_key(entry.subject) == wanted]
        if not entries and not (file.form == "collarkit" and recording.shares_file):
            raise _NoLabelsError(
                f"{file.path} has labels for {listed(subjects)}. Say which is the animal of "
                f"{recording.title} with --animal ID."
            )
    return replace(file, entries=entries)


def _of_part(file: LabelFile, recording: Recording, wanted: str | None) -> list[Entry]:
    """The entries of the `wanted` task, observation or tier.

    By default, that is every tier, or the task or observation that is named after the recording.
    """
    parts = list(dict.fromkeys(entry.part for entry in file.entries))
    lone = len(set(map(label_key, parts))) == 1
    if not any(parts) or (wanted is None and (lone or file.part_word == "tier")):
        return file.entries
    key = label_key(wanted or stem_of(recording.path))
    chosen = {part for part in parts if key in (label_key(part), label_key(stem_of(Path(part))))}
    if not chosen:
        raise _NoLabelsError(
            f"{file.path} has no {file.part_word} named {wanted or stem_of(recording.path)!r}. "
            f"Choose with --label-part: {listed(parts, 5)}."
        )
    return [entry for entry in file.entries if entry.part in chosen]


def _report_misses(
    file: LabelFile,
    times_ms: Floats,
    zero: str,
    recording: Recording,
    reading: Reading,
    notes: list[str],
    shared: bool,
) -> None:
    """Adds a note about labels outside the recording, or raises if they suggest a wrong clock.

    A few may well lie outside, as when the video goes on after the collar has stopped.
    """
    share = float(align.overlaps_recording(times_ms, recording).mean())
    miss = align.describe_miss(file, times_ms, recording)
    offset_s = reading.labels.offset_s
    hours = align.zone_shift_h(times_ms, recording) if zero in ("clock", "midnight") else None
    lengths_ms = times_ms[:, 1] - times_ms[:, 0]
    in_ms = zero == "start" and not file.unit and np.median(lengths_ms) >= 100_000
    if in_ms and share <= 0.5 and align.overlaps_recording(times_ms / 1000, recording).all():
        raise CollarError(
            f"{miss} If the times are milliseconds, name the columns start_ms,end_ms."
        )
    cure = "Check --timezone, or move the labels with --label-offset S."
    if hours:
        cure = (
            f"Moved by {hours:+g} h they all fit, as if from another time zone: give --timezone, "
            f"or --label-offset {hours * 3600 + (offset_s or 0):g}"
            f"{' (or 0 to keep them where they are)' if share else ''}."
        )
    if not share:
        raise _NoLabelsError(f"{miss} {cure}")
    if hours and share <= 0.75 and offset_s is None and not shared:
        raise CollarError(f"{miss} {cure}")
    notes.append(f"{miss} Left out.")
