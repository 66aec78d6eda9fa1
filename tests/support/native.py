"""C built for this computer, under the address and undefined-behaviour sanitizers."""

import subprocess

import numpy as np

from collarkit.emulation.atmega import Atmega
from collarkit.emulation.cortex import Cortex
from collarkit.emulation.replay import build
from collarkit.verification.verdict import Outcome
from collarkit_codegen.targets.arduino.export import write_sources
from collarkit_codegen.toolchain import WARNINGS

STRICT = (*WARNINGS, "-Werror")
SANITIZED = ("-g", "-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


def run_program(program, arguments=(), given=b""):
    done = subprocess.run([program, *map(str, arguments)], input=given, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


class Native:
    def __init__(self, sources, flags=()):
        self.program = build("cc", [*SANITIZED, *flags], "native", sources)

    def run(self, words, output_words):
        return Outcome(np.frombuffer(run_program(self.program, given=words.tobytes()), "<i2"), 0)


PROCESSORS = {"native": Native, "avr": Atmega, "m0": Cortex}


def build_for(processor, model, folder, compiler="emlearn"):
    """Any warning fails the build."""
    write_sources(model, compiler, folder / "src")
    return PROCESSORS[processor](folder / "src", STRICT)
