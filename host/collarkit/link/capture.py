"""A recording in the making. Each block goes to the file as it arrives, so a kill loses nothing."""

import csv
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from collarkit_codegen.spec.collar import Calibration
from collarkit_codegen.spec.operations import AXES

from ..arrays import Floats, Ints
from ..recordings.resample import STEPS
from ..recordings.table import COLUMNS
from ..recordings.write import write_csv
from .calibration import calibrated
from .messages import Message
from .sample_clock import sample_times_s


@dataclass
class _Run:
    """Blocks that the sensor took with no gap, though some may not have arrived."""

    number: int
    firsts: list[int] = field(default_factory=list)
    blocks: list[Ints] = field(default_factory=list)
    newest: list[int] = field(default_factory=list)  # the latest sample taken when each was sent
    arrived_s: list[float] = field(default_factory=list)

    @property
    def end(self) -> int:
        return self.firsts[-1] + len(self.blocks[-1]) if self.firsts else 0


@dataclass(frozen=True)
class Span:
    start_s: float
    end_s: float
    label: str


def write_recording(path: Path, t_s: Floats, frame: pd.DataFrame, spans: list[Span]) -> None:
    """Adds the times and labels to a frame of samples, and writes it in place of `path`."""
    frame.insert(0, "t_ms", np.rint(t_s * 1000).astype(np.int64))
    frame["label"] = ""
    for span in spans:
        frame.loc[(t_s >= span.start_s) & (t_s < span.end_s), "label"] = span.label
    write_csv(frame, path)


class Capture:
    def __init__(self, path: Path, rate_hz: float, calibration: Calibration | None = None) -> None:
        self._calibration = calibration or Calibration()
        self.path = path
        self.rate_hz = rate_hz  # nominal
        self.spans: list[Span] = []
        self.samples = self.lost = 0
        self._runs: list[_Run] = []
        self._file: IO[str] | None = None
        self._written_s = 0.0

    @property
    def gaps(self) -> int:
        return max(len(self._runs) - 1, 0)

    def add(self, message: Message) -> Ints:
        """Takes a `samples` event, and returns its samples."""
        number, first, waiting = map(message.number, ("run", "first", "waiting"))
        block = calibrated(np.array(message.samples()), self._calibration)
        # A board that has reset counts from the start again.
        if not self._runs or number != self._runs[-1].number or first < self._runs[-1].end:
            self._runs.append(_Run(number))
        run = self._runs[-1]
        self.lost += first - run.end if run.firsts else 0
        self.samples += len(block)
        run.firsts.append(first)
        run.blocks.append(block)
        run.newest.append(run.end - 1 + waiting)
        run.arrived_s.append(message.arrived_s)
        self._append(block, message.arrived_s)
        return block

    def _append(self, block: Ints, arrived_s: float) -> None:
        """Stamped with their arrival, which any reader repairs, until `finish` knows better."""
        if not self._file:
            self._file = self.path.open("w", encoding="utf-8", newline="")
            self._file.write(",".join(COLUMNS) + "\n")
        self._written_s = max(self._written_s, arrived_s)
        label = next((s.label for s in self.spans if s.start_s <= arrived_s < s.end_s), "")
        rows = ([round(self._written_s * 1000), *row, label] for row in (block / STEPS).tolist())
        csv.writer(self._file, lineterminator="\n").writerows(rows)
        self._file.flush()

    def finish(self) -> None:
        """Writes the file again, with each sample at the time when it was taken."""
        if not self._file:
            return
        self._file.close()
        t_s = np.maximum.accumulate(np.concatenate([self._times_s(run) for run in self._runs]))
        blocks = [block for run in self._runs for block in run.blocks]
        frame = pd.DataFrame(np.concatenate(blocks) / STEPS, columns=list(AXES))
        write_recording(self.path, t_s, frame, self.spans)

    def _times_s(self, run: _Run) -> Floats:
        numbers = [
            first + np.arange(len(b)) for first, b in zip(run.firsts, run.blocks, strict=True)
        ]
        newest, arrived_s = np.array(run.newest), np.array(run.arrived_s)
        return sample_times_s(np.concatenate(numbers), newest, arrived_s, self.rate_hz)
