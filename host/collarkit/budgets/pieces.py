"""Reducing one file to its bouts and events. This is the work that runs in parallel.

It takes and returns plain values, and writes nothing, so it can run on another computer.
"""

from dataclasses import dataclass, replace
from datetime import tzinfo
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.choices import OFF
from collarkit_codegen.spec.model import Model

from ..arrays import Floats, Ints, Mask
from ..inference.predict import predict, predict_events
from ..loading.animals import Animal, animal_of
from ..loading.read import read_samples
from ..recordings import fingerprints
from ..recordings.clock import GAP_MS
from ..recordings.options import Reading
from ..recordings.recording import Recording
from ..recordings.sheet import Sheet
from ..recordings.wall_clock import Dating, clock_ms, dating_of, stated_zone

Source = Path | Sheet | Recording
_LANDMARK_ONE_IN = 32


@dataclass(frozen=True)
class Piece:
    """The few facts about a recording that stay in memory. Times are those of `clock_ms`."""

    path: Path
    animal: Animal
    dating: Dating
    zone: tzinfo
    start_ms: float
    end_ms: float
    doubtful_ms: float  # in windows that received too few or too many samples
    notes: list[str]
    faults: dict[str, str]


class Details(NamedTuple):
    """What the model found in a recording. It waits on disk until its animal is added up."""

    bouts_ms: Floats  # a row of (start, end) for each bout
    bout_labels: Ints  # positions in `behaviours`
    events_ms: Floats
    event_labels: Ints
    landmarks: fingerprints.Hashes  # by which files with no dates are found to overlap
    landmarks_ms: Floats


@dataclass(frozen=True)
class Outcome:
    """The result for one file, which may hold several animals."""

    pieces: list[tuple[Piece, Details]]
    failures: list[str]
    animal_ids: dict[str, None]  # including those that --animal did not choose


def behaviours(model: Model) -> list[str]:
    """Every label and event that the model can report."""
    return list(dict.fromkeys([*model.labels, *model.event_names]))


def study_file(
    model: Model, source: Source, folder: Path, reading: Reading, zone: tzinfo
) -> Outcome:
    """`folder` is the caller's working folder, which need not be this process's."""
    outcome = Outcome([], [], {})

    def as_given(message: str) -> str:
        return (
            message.replace(str(folder / source), str(source))
            if isinstance(source, Path)
            else message
        )

    try:
        if isinstance(source, Recording):
            recordings = [
                source if source.in_memory else replace(source, path=folder / source.path)
            ]
        else:
            file = folder / source if isinstance(source, Path) else source
            recordings = read_samples(file, reading, outcome.animal_ids)
    except CollarError as error:
        return Outcome([], [as_given(str(error))], {})
    for recording in recordings:
        try:
            piece, details = _study(
                model, recording, reading.zone or stated_zone(recording) or zone
            )
        except CollarError as error:
            outcome.failures.append(as_given(str(error)))
            continue
        piece = replace(
            piece,
            path=source if isinstance(source, Path) else source.path,
            notes=list(map(as_given, piece.notes)),
            faults={kind: as_given(text) for kind, text in piece.faults.items()},
        )
        outcome.pieces.append((piece, details))
    return outcome


def _study(model: Model, recording: Recording, zone: tzinfo) -> tuple[Piece, Details]:
    names, windows = pd.Index(behaviours(model)), predict(model, recording)
    start_ms, end_ms, after_gap = _own_times(windows)
    labels = names.get_indexer(pd.Index(windows["label"]))
    if model.stillness and model.labels.count(OFF) == 1:
        _backdate_off(labels, model.labels.index(OFF), model.still_windows, after_gap)
    firsts = np.flatnonzero(after_gap | (np.diff(labels, prepend=-1) != 0))
    lengths_ms = end_ms[np.append(firsts[1:], len(labels)) - 1] - start_ms[firsts]
    begins_ms = clock_ms(recording, start_ms[firsts], zone)
    events_ms, event_labels = np.empty(0), np.empty(0, np.int64)
    if model.event_names:
        events = predict_events(model, recording)
        events_ms = events[["start_ms", "end_ms"]].to_numpy(float).mean(axis=1)
        event_labels = names.get_indexer(pd.Index(events["event"]))
    marks = fingerprints.without_cycles(fingerprints.landmarks(recording.values, _LANDMARK_ONE_IN))
    marks = marks.drop_duplicates("hash")
    # The hash of the whole recording finds an exact copy that is too still to have landmarks.
    hashes = np.append(np.uint64(int(recording.fingerprint, 16)), marks["hash"].to_numpy())
    t_ms = recording.clock.t_ms
    details = Details(
        np.column_stack([begins_ms, begins_ms + lengths_ms]),
        labels[firsts],
        clock_ms(recording, events_ms, zone),
        event_labels,
        hashes,
        clock_ms(recording, t_ms[np.append(0, marks["row"])], zone),
    )
    first_ms, last_ms = clock_ms(recording, t_ms[[0, -1]], zone).tolist()
    piece = Piece(
        recording.path,
        animal_of(recording),
        dating_of(recording),
        zone,
        min(first_ms, float(details.bouts_ms.min())),
        max(last_ms + recording.clock.period_ms, float(details.bouts_ms.max())),
        float((end_ms - start_ms)[(windows["flag"] != "").to_numpy()].sum()),
        recording.notes,
        recording.faults,
    )
    return piece, details


def _own_times(windows: pd.DataFrame) -> tuple[Floats, Floats, Mask]:
    """The start and end of the time that each window stands for, and whether it follows a gap.

    Windows overlap, so each moment goes to the window whose middle is nearest.
    """
    start_ms, end_ms = (windows[name].to_numpy(float, copy=True) for name in ("start_ms", "end_ms"))
    follows = start_ms[1:] - end_ms[:-1] < GAP_MS / 2
    between_ms = ((start_ms[1:] + end_ms[:-1]) / 2)[follows]
    start_ms[1:][follows] = end_ms[:-1][follows] = between_ms
    return start_ms, end_ms, np.append(True, ~follows)


def _backdate_off(labels: Ints, off: int, still_windows: int, after_gap: Mask) -> None:
    """A model says `off` only after a long stillness, but the collar was off from its start."""
    for first in np.flatnonzero((labels[1:] == off) & (labels[:-1] != off) & ~after_gap[1:]) + 1:
        run_start = int(np.flatnonzero(after_gap[:first])[-1])
        labels[max(first + 1 - still_windows, run_start) : first] = off
