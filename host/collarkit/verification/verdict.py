"""Replaying recordings on a board, and counting the windows in which it differs from the host."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from joblib import Parallel, delayed

from collarkit_codegen.spec.model import Model
from collarkit_codegen.toolchain import Size

from ..arrays import Ints
from ..features.windows import too_short
from ..inference.predict import check_axes
from ..recordings.recording import Recording
from ..recordings.resample import Run, resample
from .compare import Difference, difference, expected_rows


@dataclass(frozen=True)
class Outcome:
    """What a board gave back for one replay."""

    words: Ints
    stack_bytes: int
    failure: str | None = None  # why it stopped early
    cycles: int | None = None


@dataclass(frozen=True)
class Verdict:
    """How a board's answers compare with the host's, and what they cost it."""

    ran_on: str
    windows: int
    mismatches: int
    first_mismatch: str | None
    stack_bytes: int
    pipeline: Size | None = None  # window, features and model, stack included
    sketch: Size | None = None  # the same with the Arduino core and the drivers
    cycles_per_second: int | None = None
    heap_bytes: int | None = None  # MicroPython's: the pipeline's code, tables and buffers


def runs_of(model: Model, recordings: list[Recording]) -> list[tuple[Path, Run]]:
    """Each gap-free run of samples, resampled as the model's sensor would give it, and its file."""
    for recording in recordings:
        check_axes(model, recording)
    runs = [(r.path, run) for r in recordings for run in resample(r, model.sensor)]
    if not runs:
        raise too_short("The data", model.sampling)
    return runs


def judge(
    model: Model,
    runs: list[tuple[Path, Run]],
    ran_on: str,
    replay: Callable[[Run, int], Outcome],
    jobs: int,
) -> Verdict:
    """Replays every run in `jobs` threads, and compares each outcome with the host's answers.

    `replay` is given a run, and the number of words that should come back.
    """

    def one(path: Path, run: Run) -> tuple[int, int, str | None, int]:
        expected = expected_rows(model, run.samples)
        outcome = replay(run, expected.size)
        found = difference(model, expected, outcome.words)
        if not found and not outcome.failure:
            return len(expected), 0, None, outcome.stack_bytes
        found = found or Difference(1, len(expected) - 1, "")
        at_ms = run.t_ms[found.first * model.sensor.step_samples]
        message = f"{path} at {at_ms:.0f} ms: {outcome.failure or found.what}"
        return len(expected), found.windows, message, outcome.stack_bytes

    results = Parallel(n_jobs=jobs, prefer="threads")(delayed(one)(*pair) for pair in runs)
    windows, wrong, messages, stacks = zip(*results, strict=True)
    return Verdict(
        ran_on, sum(windows), sum(wrong), next(filter(None, messages), None), max(stacks)
    )
