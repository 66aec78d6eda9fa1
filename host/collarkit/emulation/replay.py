"""The program in `c/replay`: building it around a model, and the words that go in and out."""

import atexit
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

import numpy as np

from collarkit_codegen.errors import CollarError
from collarkit_codegen.toolchain import run_tool

from ..arrays import Ints
from ..verification.verdict import Outcome
from .simavr import SOURCES

REPLAY = SOURCES / "replay"
_END, _SAMPLE, _GAP, _FEATURES = range(4)


def check_counted(outcome: Outcome) -> None:
    """The cycles of a run that stopped early would pass for those of a cheap model."""
    if outcome.failure:
        raise CollarError(
            f"The cycles could not be counted, as {outcome.failure}. Report it, with the model "
            "file."
        )


class Processor(Protocol):
    """Made from a folder of sources, which it builds into `program`."""

    title: str
    program: Path

    def run(self, words: Ints, output_words: int) -> Outcome: ...

    def count_cycles(self, words: Ints, output_words: int) -> int: ...


def build(compiler: str, flags: Sequence[str | Path], port: str, sources: Path) -> Path:
    program = sources.parent / f"replay_{port}.elf"
    library = tuple((f.name, f.read_bytes()) for f in sorted((sources / "pipeline").iterdir()))
    objects = sorted(Path(_objects(compiler, tuple(flags), library).name).glob("*.o"))
    files = [*sorted(sources.glob("ck_model*.c")), REPLAY / "replay.c", REPLAY / f"port_{port}.c"]
    run_tool(compiler, ["-std=c99", *flags, "-I", sources, *files, *objects, "-lm", "-o", program])
    return program


@cache
def _objects(
    compiler: str, flags: tuple[str | Path, ...], library: tuple[tuple[str, bytes], ...]
) -> TemporaryDirectory[str]:
    """The library compiles once, for any number of models."""
    scratch = TemporaryDirectory()
    atexit.register(scratch.cleanup)
    for name, content in library:
        Path(scratch.name, name).write_bytes(content)
    for source in Path(scratch.name).glob("*.c"):
        run_tool(compiler, ["-std=c99", *flags, "-c", source, "-o", source.with_suffix(".o")])
    return scratch


def sample_words(runs: Sequence[Ints]) -> Ints:
    """Runs of samples, with a gap after each."""
    parts = [np.append(np.insert(run, 0, _SAMPLE, axis=1), [_GAP]) for run in runs]
    return np.concatenate([*parts, [_END]]).astype("<i2")


def feature_words(features: Ints) -> Ints:
    """Rows that go straight to the classifier."""
    return np.append(np.insert(features, 0, _FEATURES, axis=1), [_END]).astype("<i2")
