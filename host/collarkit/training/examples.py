"""The labelled windows of many recordings, as one table."""

from dataclasses import dataclass, fields

import numpy as np
from joblib import Parallel, delayed

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.catalogue import Feature
from collarkit_codegen.spec.model import Sampling

from ..arrays import Ints, Mask
from ..features.windows import Windows, cut_runs, too_short
from ..labels.class_map import ClassMap, sample_classes, unlisted_labels
from ..recordings.recording import Recording
from ..recordings.resample import resample


@dataclass(frozen=True)
class LabelledRun:
    """A stretch of a recording with no gap, resampled to the model's rate."""

    samples: Ints
    classes: Ints  # for each sample; -1 where it has no class


@dataclass(frozen=True)
class Examples:
    """The labelled windows. Each array has a row for each window."""

    features: Ints
    classes: Ints  # positions in the class map
    recording: Ints  # positions in the list of recordings
    start_ms: Ints
    end_ms: Ints
    in_bounds: Mask  # whether it received about as many samples as expected
    run: Ints  # positions in `runs`
    first_sample: Ints  # within the run
    runs: list[LabelledRun]
    step_samples: int

    @property
    def after_gap(self) -> Mask:
        """Marks each row that is not the very next window after the previous row."""
        jumps = np.diff(self.first_sample, prepend=0) != self.step_samples
        return np.asarray(jumps | (np.diff(self.run, prepend=-1) != 0))

    def only(self, rows: Mask) -> "Examples":
        columns = {k: v[rows] for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        return Examples(**{**vars(self), **columns})


def listed(names: list[str], most: int = 8) -> str:
    """Names for a message: quoted, joined by commas, and cut short if there are many."""
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def inseparable() -> CollarError:
    return CollarError(
        "No feature tells the classes apart. Check that the sensor was working and that the labels "
        "line up with the movement, or record more."
    )


def labels_in(recording: Recording) -> set[str]:
    """Every label in the recording, including those that mark only a point in time."""
    return {*recording.label_names, *(mark.label for mark in recording.marks)}


def check_labelled(recordings: list[Recording]) -> None:
    if not any(map(labels_in, recordings)):
        raise CollarError(
            "No sample has a label. Add a `label` column, give --labels, or use `collarkit label`. "
            "If each folder holds one behaviour, give --labels-from folder."
        )


def gather(
    recordings: list[Recording],
    classes: ClassMap,
    sampling: Sampling,
    features: list[Feature],
    notes: list[str],
) -> Examples:
    """Cuts the recordings into windows and keeps those with a class. Notes what was left out."""
    jobs = (delayed(_cut)(recording, classes, sampling, features) for recording in recordings)
    parts = []
    runs: list[LabelledRun] = []
    for index, (windows, truth, own) in enumerate(Parallel(n_jobs=-1, prefer="threads")(jobs)):
        run = np.cumsum(windows.after_gap) - 1
        first = (
            np.arange(len(run)) - np.flatnonzero(windows.after_gap)[run]
        ) * sampling.step_samples
        times = (windows.start_ms, windows.end_ms, windows.in_bounds)
        parts.append(
            (windows.features, truth, np.full(len(run), index), *times, run + len(runs), first)
        )
        runs += own
    if not runs:
        raise too_short("The data", sampling)
    columns = zip(fields(Examples), zip(*parts, strict=True), strict=False)
    joined = {one.name: np.concatenate(column) for one, column in columns}
    examples = Examples(**joined, runs=runs, step_samples=sampling.step_samples)
    examples = examples.only(examples.classes >= 0)
    note_left_out(recordings, classes, examples.in_bounds, notes)
    return examples


def _cut(
    recording: Recording, classes: ClassMap, sampling: Sampling, features: list[Feature]
) -> tuple[Windows, Ints, list[LabelledRun]]:
    runs, labels = resample(recording, sampling), sample_classes(recording, classes)
    windows = cut_runs(recording, runs, sampling, features)
    between_ms = recording.clock.t_ms[:-1] + recording.clock.period_ms / 2
    labelled = [LabelledRun(r.samples, labels[np.searchsorted(between_ms, r.t_ms)]) for r in runs]
    return windows, windows.majority(labels), labelled


def note_left_out(
    recordings: list[Recording], classes: ClassMap, in_bounds: Mask, notes: list[str]
) -> None:
    """Notes the labels and windows that cannot be used, and raises an error if none is left.

    `in_bounds` has an entry for each labelled window.
    """
    unlisted, out_of_bounds = unlisted_labels(recordings, classes), int((~in_bounds).sum())
    if not in_bounds.any():
        raise CollarError(_why_nothing_is_left(unlisted, out_of_bounds))
    if unlisted:
        notes.append(f"Left out, as they belong to no class: the labels {listed(unlisted)}.")
    if out_of_bounds:
        notes.append(f"Left out: {out_of_bounds:,} windows with too few or too many samples.")


def _why_nothing_is_left(unlisted: list[str], out_of_bounds: int) -> str:
    if out_of_bounds:
        return "Every labelled window lost or gained too many samples. Record at a steadier rate."
    if unlisted:
        return f"No class includes the labels {listed(unlisted)}. Map them with --classes FILE."
    return "No label lasts for most of a window. Label longer stretches, or shorten --window."
