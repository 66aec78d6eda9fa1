"""The replay program on an ATmega328P in simavr, which counts cycles exactly."""

import ctypes
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from collarkit_codegen.toolchain import flash_image, static_size

from ..arrays import Ints
from ..verification.verdict import Outcome
from .replay import build, check_finished
from .simavr import load_simavr

# The options with which the Arduino core builds a sketch.
_FLAGS = ("-mmcu=atmega328p", "-Os", "-flto", "-ffunction-sections", "-Wl,--gc-sections")


class _Job(ctypes.Structure):
    """Must match `replay_t` in c/uno/atmega_replay.c."""

    _fields_ = (
        ("input", ctypes.c_void_p),
        ("input_bytes", ctypes.c_size_t),
        ("output", ctypes.c_void_p),
        ("output_room", ctypes.c_size_t),
        ("static_bytes", ctypes.c_size_t),
        ("read", ctypes.c_size_t),
        ("written", ctypes.c_size_t),
        ("stack_bytes", ctypes.c_size_t),
        ("cycles", ctypes.c_uint64),
    )


class Atmega:
    """A `Processor` for the UNO."""

    title = "an emulated ATmega328P"

    def __init__(self, sources: Path, flags: Sequence[str] = ()) -> None:
        self.program = build("avr-gcc", [*_FLAGS, *flags], "avr", sources)
        self._flash = flash_image(self.program)
        self._static_bytes = static_size(self.program).ram_bytes
        self._replay = load_simavr().atmega_replay
        self._replay.restype = ctypes.c_bool
        self._replay.argtypes = [ctypes.c_char_p, ctypes.c_size_t, ctypes.POINTER(_Job)]

    def run(self, words: Ints, output_words: int) -> Outcome:
        output = np.zeros(output_words, "<i2")
        job = _Job(words.ctypes.data, words.nbytes, output.ctypes.data, output.nbytes)
        job.static_bytes = self._static_bytes
        ended = self._replay(self._flash, len(self._flash), job)
        failure = None if ended else "it crashed, hung or wrote too much"
        return Outcome(output[: job.written // 2], job.stack_bytes, failure, job.cycles)

    def count_cycles(self, words: Ints, output_words: int) -> int:
        outcome = self.run(words, output_words)
        check_finished(outcome)
        return outcome.cycles or 0
