"""What `inspect` reports, both as data for --json and as lines of text."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from collarkit_codegen.spec.operations import AXES

from ..labels.files import read_label_file
from ..labels.timing import read_timing
from ..recordings.label_names import label_key, tidy_label
from ..recordings.options import Reading
from ..recordings.recording import Recording
from ..recordings.sheet import listed

Facts = dict[str, Any]


def of_recordings(recordings: list[Recording]) -> Facts:
    """A combined summary of the recordings from one file."""
    first = recordings[0]
    counts = [len(recording.values) for recording in recordings]
    labels: dict[str, float] = {}
    for recording in recordings:
        for name, seconds in recording.label_seconds().items():
            labels[name] = labels.get(name, 0) + seconds
    # A span that labels no sample, such as a bark in a column of its own, counts as an event too.
    events = Counter(
        mark.label
        for recording in recordings
        for mark in recording.marks
        if mark.start_ms == mark.end_ms or recording.labels_from_recording
    )
    return {
        "samples": sum(counts),
        "rate_hz": round(np.average([r.clock.rate_hz for r in recordings], weights=counts), 2),
        "seconds": round(sum(recording.seconds for recording in recordings), 2),
        "axes": list(AXES[: first.axes]),
        "median_g": round(float(np.median([r.median_g for r in recordings])), 3),
        "gaps": sum(len(recording.clock.runs) - 1 for recording in recordings),
        "labels": {name: round(labels[name], 2) for name in sorted(labels)},
        "events": dict(sorted(events.items())),
        "animals": {r.animal_id: round(r.seconds, 2) for r in recordings if r.animal_id},
        "start": first.origin.describe(),
        "understood": first.understood,
        "problems": [
            *dict.fromkeys(r.problem for r in recordings if r.problem),
            *(fault for recording in recordings for fault in recording.faults.values()),
        ],
    }


def recording_lines(facts: Facts) -> list[str]:
    """The result of `of_recordings` as text, apart from the labels and events."""
    animals = ", ".join(f"{name} ({seconds:,.1f} s)" for name, seconds in facts["animals"].items())
    topics = facts["understood"] | {"first sample": facts["start"], "animals": animals}
    return [
        f"{facts['samples']:,} samples at {facts['rate_hz']:g} Hz: {facts['seconds']:,.1f} s",
        f"Axes: {', '.join(facts['axes'])}",
        f"Usual acceleration: {facts['median_g']:.2f} g",
        f"Gaps: {facts['gaps']:,}",
        *(f"{topic.capitalize()}: {text}" for topic, text in topics.items() if text),
    ]


def of_label_file(path: Path, reading: Reading) -> Facts:
    """A summary of a label file by itself, without a recording."""
    file = read_label_file(path, reading.labels.column)
    spellings: dict[str, str] = {}
    entries = [
        replace(entry, label=spellings.setdefault(label_key(entry.label), tidy_label(entry.label)))
        for entry in file.entries
    ]
    lengths_ms = np.diff(read_timing(file, reading, reading.time_unit).any_ms)[:, 0]
    labels: dict[str, float] = {}
    events: Counter[str] = Counter()
    for entry, length_ms in zip(entries, lengths_ms.tolist(), strict=True):
        if length_ms:
            labels[entry.label] = labels.get(entry.label, 0) + length_ms / 1000
        else:
            events[entry.label] += 1
    return {
        "form": file.form,
        "spans": int(np.count_nonzero(lengths_ms)),
        "points": events.total(),
        "labels": {name: round(labels[name], 2) for name in sorted(labels)},
        "events": dict(sorted(events.items())),
        "subjects": list(dict.fromkeys(entry.subject for entry in entries if entry.subject)),
        "parts": list(dict.fromkeys(entry.part for entry in entries if entry.part)),
    }


def label_file_lines(facts: Facts) -> list[str]:
    """The result of `of_label_file` as text, apart from the labels and events."""
    named = {"Subjects": facts["subjects"], "Tasks, observations or tiers": facts["parts"]}
    return [
        f"A label file ({facts['form']}): {facts['spans']:,} spans, {facts['points']:,} points",
        *(f"{title} ({len(names)}): {listed(names, 4)}" for title, names in named.items() if names),
    ]
