"""Running recordings through a model's exported C, and comparing every number with the host's."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from collarkit_codegen.spec.boards import Board, EmulatorName
from collarkit_codegen.spec.model import Model
from collarkit_codegen.targets.arduino.build import build_sketch
from collarkit_codegen.targets.arduino.export import export_sketch
from collarkit_codegen.toolchain import Size, flash_image, static_size

from ..recordings.recording import Recording
from ..recordings.resample import STEPS, Run
from ..verification.compare import expected_rows
from ..verification.verdict import Outcome, Verdict, judge, runs_of
from .atmega import Atmega
from .cortex import Cortex
from .interpreter import Interpreter
from .replay import Processor, sample_words
from .uno import Uno

_TIMED_WINDOWS = 40
_SKETCH_SECONDS = 65  # long enough for all that a sketch does once a minute


Runs = list[tuple[Path, Run]]


def verify(model: Model, recordings: list[Recording], board: Board, compiler: str) -> Verdict:
    """Runs the recordings in the board's emulator. Costs are measured only if all answers match."""
    runs = runs_of(model, recordings)
    with tempfile.TemporaryDirectory() as scratch:
        return _VERIFIERS[board.emulator](model, runs, board, compiler, Path(scratch) / "Verify")


def _verify_in_c(
    build: Callable[[Path], Processor],
    model: Model,
    runs: Runs,
    board: Board,
    compiler: str,
    folder: Path,
    sketch_size: Callable[[Model, Board, Path, Run], Size] | None = None,
) -> Verdict:
    sketch = export_sketch(model, board, folder, compiler)
    processor = build(folder / "src")

    def replay(run: Run, room: int) -> Outcome:
        return processor.run(sample_words([run.samples]), room)

    verdict = judge(model, runs, processor.title, replay, jobs=-1)
    if verdict.mismatches:
        return verdict
    longest = max((run for _, run in runs), key=lambda run: len(run.t_ms))
    size = static_size(processor.program)
    return replace(
        verdict,
        pipeline=Size(size.flash_bytes, size.ram_bytes + verdict.stack_bytes),
        sketch=sketch_size(model, board, sketch, longest) if sketch_size else None,
        cycles_per_second=cycles_per_second(model, processor, longest),
    )


def _verify_in_interpreter(model: Model, runs: Runs, _: Board, __: str, folder: Path) -> Verdict:
    python = Interpreter(model, folder)
    verdict = judge(model, runs, python.title, lambda run, _: python.replay([run.samples]), -1)
    return verdict if verdict.mismatches else replace(verdict, heap_bytes=verdict.stack_bytes)


def cycles_per_second(model: Model, processor: Processor, run: Run) -> int:
    """Times a stretch from the middle of the run, not counting the filling of the first windows.

    The run is at the sensor's rate. With an event model, that can be faster than the main model's.
    """
    sensor, step = model.sensor, model.sensor.step_samples
    beside = [other.sampling.window_samples for other in model.beside]
    filling = max([sensor.window_samples, *(n for n in beside if n + step <= len(run.t_ms))])
    steps = min(_TIMED_WINDOWS, (len(run.t_ms) - filling) // step)
    stretch = run.samples[(len(run.t_ms) - filling - steps * step) // 2 :]

    def cycles(samples: int) -> int:
        room = expected_rows(model, stretch[:samples]).size
        return processor.count_cycles(sample_words([stretch[:samples]]), room)

    each = (cycles(filling + steps * step) - cycles(filling)) / steps if steps else cycles(filling)
    return round(each * sensor.rate_hz / step)


def _sketch_size_in_simavr(model: Model, board: Board, sketch: Path, run: Run) -> Size:
    """The real sketch with the real core, run against the modelled sensor to find its stack."""
    program = build_sketch(sketch, board, sketch.parents[1] / "build")
    size = static_size(program)
    uno = Uno(flash_image(program))
    uno.play(run.samples / STEPS[: model.sampling.axes], model.sampling.rate_hz)
    uno.run(_SKETCH_SECONDS)
    return Size(size.flash_bytes, size.ram_bytes + uno.stack_bytes(size.ram_bytes))


_VERIFIERS: dict[EmulatorName, Callable[[Model, Runs, Board, str, Path], Verdict]] = {
    "atmega328p": partial(_verify_in_c, Atmega, sketch_size=_sketch_size_in_simavr),
    "samd21": partial(_verify_in_c, Cortex),
    "interpreter": _verify_in_interpreter,
}
