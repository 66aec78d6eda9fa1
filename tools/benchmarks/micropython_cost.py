"""The MicroPython collar's speed against plain floating point, and its heap over a simulated day.

usage: python tools/benchmarks/micropython_cost.py [--hours N] [--models FOLDER] DATA...

Each DATA is a folder of recordings with a classes.toml. Two models are trained on it: the default,
and one on the whole `axes` set. --models keeps them, so that a second run need not train.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from collarkit.emulation.interpreter import Interpreter, interpreter
from collarkit.labels.class_map import read_class_map
from collarkit.loading.folders import find_recordings
from collarkit.loading.read import read_recording
from collarkit.recordings.recording import Recording
from collarkit.recordings.resample import resample
from collarkit.training.train import Options, train
from collarkit_codegen.spec.boards import MICROPYTHON
from collarkit_codegen.spec.model import Model
from collarkit_codegen.spec.model_file import load_model, save_model
from rigs.heap import live_in_heap

MODELS = {
    "default": Options(board=MICROPYTHON),
    "axes": Options(board=MICROPYTHON, kind="lightgbm", feature_sets=("axes",)),
}
HEAP_KB = 72
LEAST_SPEEDUP = 6
TIMED_S = 50  # at any step, as more samples in the heap slow the plain code's garbage collection


def speeds_us(model: Model, recording: Recording, folder: Path) -> list[float]:
    """Microseconds for each window: the exported model's, and the plain floating-point code's."""
    samples = max((run.samples for run in resample(recording, model.sensor)), key=len)
    python = Interpreter(model, folder)
    samples[: TIMED_S * model.sensor.rate_hz].astype("<i2").tofile(folder / "samples")
    script = Path(__file__).with_name("micropython_speed.py")
    command = [interpreter(), str(script), str(folder / "samples")]
    return list(map(float, subprocess.check_output(command, env=python.environment).split()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--hours", type=int, default=24)
    parser.add_argument("--models", type=Path)
    arguments = parser.parse_args()
    print("| Data | Model | Features | Axes | Hz | µs a window | Plain µs | Faster by | Heap, B |")
    print("|---" * 9 + "|")
    failed = False
    for data in arguments.data:
        recordings = [read_recording(file) for file in find_recordings([data])]
        longest = max(recordings, key=lambda recording: recording.seconds)
        for name, options in MODELS.items():
            with tempfile.TemporaryDirectory() as scratch:
                kept = (arguments.models or Path(scratch)) / f"{data.name}-{name}.json"
                if not kept.exists():
                    classes = read_class_map(data / "classes.toml")
                    save_model(train(recordings, classes, options)[0], kept)
                model, held = load_model(kept), ""
                ours_us, plain_us = speeds_us(model, longest, Path(scratch, "speed"))
                failed |= plain_us < LEAST_SPEEDUP * ours_us
                if name == "default" and arguments.hours:
                    motion = (longest.values, longest.clock.rate_hz)
                    day = live_in_heap(
                        model, *motion, arguments.hours, HEAP_KB, Path(scratch, "day")
                    )
                    held = f"{day[0].heap_bytes:,}, then {day[-1].heap_bytes:,}"
            print(
                f"| {data.name} | {name} | {len(model.features)} "
                f"| {model.sampling.axes} | {model.sampling.rate_hz} "
                f"| {ours_us:.0f} | {plain_us:.0f} | {plain_us / ours_us:.1f} | {held} |",
                flush=True,
            )
    return failed


if __name__ == "__main__":
    sys.exit(main())
