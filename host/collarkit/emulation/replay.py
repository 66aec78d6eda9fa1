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


def check_finished(outcome: Outcome) -> None:
    """Raises if the run stopped early, since its cycle count would make the model look cheap."""
    if outcome.failure:
        raise CollarError(
            f"The cycles could not be counted, as {outcome.failure}. Report it, with the model "
            "file."
        )


class Processor(Protocol):
    """An emulated processor. It builds a folder of exported sources into `program`."""

    title: str
    program: Path

    def run(self, words: Ints, output_words: int) -> Outcome:
        """Feeds `words` to the program, with room for `output_words` words in reply."""

    def count_cycles(self, words: Ints, output_words: int) -> int:
        """The processor cycles that the same run takes."""


def build(compiler: str, flags: Sequence[str | Path], port: str, sources: Path) -> Path:
    """Links the exported model and the library's `pipeline` folder with `port_{port}.c`."""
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
    """A folder of the library's object files. It is cached, so many models share one build."""
    scratch = TemporaryDirectory()
    atexit.register(scratch.cleanup)
    for name, content in library:
        Path(scratch.name, name).write_bytes(content)
    for source in Path(scratch.name).glob("*.c"):
        run_tool(compiler, ["-std=c99", *flags, "-c", source, "-o", source.with_suffix(".o")])
    return scratch


def sample_words(runs: Sequence[Ints]) -> Ints:
    """The program's input for these runs of samples, with a gap after each."""
    parts = [np.append(np.insert(run, 0, _SAMPLE, axis=1), [_GAP]) for run in runs]
    return np.concatenate([*parts, [_END]]).astype("<i2")


def feature_words(features: Ints) -> Ints:
    """The program's input for rows of features, which go straight to the classifier."""
    return np.append(np.insert(features, 0, _FEATURES, axis=1), [_END]).astype("<i2")
