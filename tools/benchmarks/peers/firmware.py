"""What a model's pipeline, and the whole collar's logic, spend on a Cortex-M0+."""

import tempfile
from bisect import bisect_right
from pathlib import Path
from statistics import mean

import unicorn

from collarkit.emulation.cortex import Cortex
from collarkit.emulation.cortex_cycles import CycleCounter
from collarkit.emulation.nano import Nano
from collarkit.emulation.verify import cycles_per_second
from collarkit.recordings.recording import Recording
from collarkit.recordings.resample import resample
from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.boards import NANO_33_IOT
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Model
from collarkit_codegen.targets.arduino.export import write_sources
from collarkit_codegen.toolchain import run_tool
from rigs.arm_engine import ArmEngine, build_arm

CLOCK_HZ = 48_000_000
_SETTLE_S, _COUNTED_S = 56, 6  # so that the counted seconds include logging a minute
_MOST_RECORDINGS = 12


class FirmwareCycles(CycleCounter):
    """Counts the firmware's cycles in `own`, without those of the modelled hardware.

    A library routine, such as a division, counts for whichever of the two called it.
    """

    def __init__(self, program: Path) -> None:
        super().__init__()
        self.own = 0
        self._counting = False
        listing = run_tool("arm-none-eabi-nm", ["--line-numbers", program]).splitlines()
        files = {int(line.split()[0], 16) & ~1: line for line in listing if line[0] != " "}
        self._starts = sorted(files)
        self._owners = [self._owner(files[start]) for start in self._starts]

    @staticmethod
    def _owner(line: str) -> bool | None:
        return True if "/ck_" in line else False if "/emulation/c/" in line else None

    def __call__(self, emulator: unicorn.Uc, address: int, size: int, context: object) -> None:
        before = self.cycles
        super().__call__(emulator, address, size, context)
        owner = self._owners[bisect_right(self._starts, address) - 1]
        self._counting = self._counting if owner is None else owner
        self.own += (self.cycles - before) * self._counting


def pipeline_cycles(model: Model, recordings: list[Recording]) -> float:
    """The mean of the cycles a second that `verify` gives, over a spread of the recordings."""
    some = recordings[:: -(-len(recordings) // _MOST_RECORDINGS)]
    runs = [max(resample(one, model.sensor), key=lambda run: len(run.t_ms)) for one in some]
    with tempfile.TemporaryDirectory() as scratch:
        sources = Path(scratch) / "src"
        write_sources(model, sizing.choose_compiler(model, NANO_33_IOT, "auto"), sources)
        processor = Cortex(sources)
        return mean(cycles_per_second(model, processor, run) for run in runs)


def collar_cycles(model: Model, recording: Recording) -> float:
    """Cycles a second for all the firmware, from reading the sensor to writing the log."""
    with tempfile.TemporaryDirectory() as scratch:
        sources, compiler = (
            Path(scratch) / "src",
            sizing.choose_compiler(model, NANO_33_IOT, "auto"),
        )
        write_sources(model, compiler, sources, Collar(name="benchmark"))
        program = build_arm(sources, ["-g"])
        engine, counter = ArmEngine(program), FirmwareCycles(program)
    nano = Nano(engine)
    nano.play(recording.values[:20_000], recording.clock.rate_hz)
    nano.run(_SETTLE_S)
    engine.core.hook_add(unicorn.UC_HOOK_BLOCK, counter)
    engine.core.ctl_flush_tb()
    before_s = nano.seconds
    nano.run(_COUNTED_S)
    return counter.own / (nano.seconds - before_s)
