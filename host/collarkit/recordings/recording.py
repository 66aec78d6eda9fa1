"""A recording: samples in physical units, on a repaired clock, with their labels."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.operations import AXES

from ..arrays import Floats, Ints, Mask
from .clock import Clock
from .health import find_faults
from .marks import Mark
from .table import TextColumn
from .timeline import Origin


@dataclass(frozen=True)
class Recording:
    """One animal's samples from one file or table, with their times and labels."""

    path: Path
    clock: Clock
    values: Floats  # a row for each sample, in g and degrees per second
    label_names: list[str]
    labels: Ints  # for each sample, an index into label_names, or -1
    notes: list[str] = field(default_factory=list)  # for the user: what was assumed or left out
    marks: list[Mark] = field(default_factory=list)  # from a label file or an event column
    animal_id: str | None = None  # from the file's animal column
    origin: Origin = field(default_factory=Origin)
    understood: dict[str, str] = field(default_factory=dict)  # how it was read, for `inspect`
    problem: str | None = None  # why the values could not be converted to g and deg/s, if so
    label_file: Path | None = None
    labels_from_recording: bool = True  # false if `labels` were made from a label file's spans
    shares_file: bool = False  # the file holds other animals too
    in_memory: bool = False  # read from a DataFrame, so `path` is only a name for messages
    same_animal_as: str | None = None  # another animal's key, if shared samples show it is this one
    animal_folder: Path | None = None  # set if the file's own folder is not its animal's

    def __repr__(self) -> str:
        return f"<Recording {self.title}: {self.seconds:,.0f} s at {self.clock.rate_hz:.3g} Hz>"

    def to_frame(self) -> pd.DataFrame:
        """A row for each sample: t_ms, the axes in g and degrees a second, and any label."""
        self.check_units()
        frame = pd.DataFrame(self.values, columns=AXES[: self.axes], copy=True)
        frame.insert(0, "t_ms", self.clock.t_ms)
        if self.label_names:
            frame["label"] = pd.Categorical.from_codes(self.labels, pd.Index(self.label_names))
        return frame

    @property
    def animal(self) -> str:
        """A key shared by all of one animal's recordings: its id or, without one, the folder."""
        return self.same_animal_as or self.animal_id or str(self.folder)

    @property
    def folder(self) -> Path:
        """The folder that stands for its animal."""
        return self.animal_folder or self.path.parent.resolve()

    @property
    def title(self) -> str:
        """How messages refer to this recording."""
        return f"{self.path} ({self.animal_id!r})" if self.animal_id else str(self.path)

    @property
    def axes(self) -> int:
        return int(self.values.shape[1])

    @property
    def seconds(self) -> float:
        """The recorded duration, not counting gaps."""
        t_ms, period_ms = self.clock.t_ms, self.clock.period_ms
        return (
            sum(float(t_ms[run][-1] - t_ms[run][0]) + period_ms for run in self.clock.runs) / 1000
        )

    @cached_property
    def median_g(self) -> float:
        """The median magnitude of the acceleration, which should be close to 1 g."""
        squares = np.einsum("ij,ij->i", self.values[:, :3], self.values[:, :3])
        return float(np.median(np.sqrt(squares, out=squares), overwrite_input=True))

    @cached_property
    def faults(self) -> dict[str, str]:
        """A message for each kind of sensor fault found, such as clipping."""
        return {k: f"{self.title} {s}" for k, s in find_faults(self.values, self.clock).items()}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the samples, which does not depend on the file's name or format."""
        return hashlib.sha256(np.ascontiguousarray(self.values).data).hexdigest()[:12]

    def only(self, kept: Mask) -> "Recording":
        """The samples in `kept`, at their own times, with a gap wherever some were taken out."""
        rows = np.flatnonzero(kept)
        run = np.searchsorted([one.start for one in self.clock.runs], rows, side="right")
        breaks = np.flatnonzero((np.diff(rows) > 1) | (np.diff(run) > 0)) + 1
        runs = [slice(*ends) for ends in pairwise([0, *breaks.tolist(), len(rows)])]
        clock = replace(self.clock, t_ms=self.clock.t_ms[rows], runs=runs)
        return replace(self, clock=clock, values=self.values[rows], labels=self.labels[rows])

    def label_seconds(self) -> dict[str, float]:
        return self.seconds_by_label(TextColumn(self.label_names, self.labels))

    def seconds_by_label(self, labels: TextColumn) -> dict[str, float]:
        """How many seconds each label covers, given a label for each of the samples."""
        counts = np.bincount(labels.codes[labels.codes >= 0], minlength=len(labels.names))
        each = self.seconds / len(labels.codes)
        return {name: int(n) * each for name, n in zip(labels.names, counts, strict=True) if n}

    def check_units(self) -> None:
        """Raises an error if the values could not be converted to g and degrees per second."""
        if self.problem:
            raise CollarError(self.problem)
