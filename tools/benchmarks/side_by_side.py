"""Compares collarkit's code with other tools' code for the same models, all in one run.

usage: python tools/benchmarks/side_by_side.py FOLDER

FOLDER holds labelled six-axis recordings, and perhaps classes.toml.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from collarkit.emulation.verify import verify
from collarkit.features.settings import WindowSettings
from collarkit.labels.class_map import ClassMap, read_class_map
from collarkit.loading.folders import find_recordings
from collarkit.loading.read import read_recording
from collarkit.recordings.recording import Recording
from collarkit.recordings.resample import resample
from collarkit.training.balance import Balance, chosen_rows
from collarkit.training.prepare import prepare
from collarkit.training.train import Options, train
from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.spec.model import Model
from peers import features, trees
from peers.firmware import CLOCK_HZ, collar_cycles, pipeline_cycles
from peers.rig import PROCESSORS


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def heading(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def print_trees(title: str, entries: dict[tuple[str, str], trees.Entry]) -> None:
    heading(title, "Flash, B", "Times ours", "Cycles a window", "Times ours", "Agrees with Python")
    for (processor, name), entry in entries.items():
        own = entries[processor, "packed"]
        cycles = ("too big to run", "")
        if entry.cycles and own.cycles:
            cycles = (f"{entry.cycles:,.0f}", f"{entry.cycles / own.cycles:.1f}")
        row(
            f"{processor}, {name}",
            *(f"{entry.flash_bytes:,}", f"{entry.flash_bytes / own.flash_bytes:.1f}", *cycles),
            "" if entry.agreement is None else f"{entry.agreement:.1%}",
        )


def print_uno_fit(model: Model, recording: Recording) -> None:
    try:
        verdict = verify(model, [recording], UNO, "packed")
    except CollarError as error:
        print(f"\nThat LightGBM does not fit an UNO. {error}")
        return
    assert verdict.sketch
    print(
        f"\nThat LightGBM with all 52 features, as the whole UNO sketch: "
        f"{verdict.sketch.flash_bytes:,} of {UNO.flash_bytes:,} B flash, "
        f"{verdict.sketch.ram_bytes:,} of {UNO.ram_bytes:,} B RAM, {verdict.mismatches} mismatches."
    )


def print_default_model(recordings: list[Recording], classes: ClassMap | None) -> None:
    heading(
        *("The default model", "Step, s", "Features", "Pipeline, M0+ cycles a second"),
        *("From registers to log", "Of 48 MHz"),
    )
    for rate_hz in (None, 104):
        options = replace(Options(), windows=WindowSettings(rate_hz=rate_hz))
        model = train(recordings, classes, options)[0]
        sampling, whole = model.sampling, collar_cycles(model, recordings[0])
        row(
            f"{sampling.axes} axes at {sampling.rate_hz} Hz",
            *(f"{sampling.step_samples / sampling.rate_hz:.2g}", len(model.features)),
            *(f"{pipeline_cycles(model, recordings):,.0f}", f"{whole:,.0f}"),
            f"{whole / CLOCK_HZ:.2%}",
        )


def best_seconds(*words: str, says: str = "") -> float:
    """The fastest of ten runs of a command, whose output must contain `says`."""
    times = []
    for _ in range(10):
        started = time.perf_counter()
        done = subprocess.run(words, capture_output=True, text=True, check=False)
        times.append(time.perf_counter() - started)
        if says not in done.stdout + done.stderr:  # a command that fails early would look quick
            sys.exit(done.stderr)
    return min(times)


def print_starts() -> None:
    heading("Starting, best of 10", "Seconds", "Times numpy")
    command = str(Path(sys.executable).with_name("collarkit"))
    numpy_s = best_seconds(sys.executable, "-c", "import numpy")
    row("`import numpy`", f"{numpy_s:.3f}", "1.0")
    with tempfile.TemporaryDirectory() as scratch:
        log = ("log", "--once", "--port", f"{scratch}/none", "--diary", f"{scratch}/diary.sqlite")
        for title, words, says in (
            ("`--help`", ("--help",), "Usage"),
            ("`log`, until it opens the port", log, "not a serial port"),
        ):
            seconds = best_seconds(command, *words, says=says)
            row(title, f"{seconds:.3f}", f"{seconds / numpy_s:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", choices=["trees", "features", "host", "collar", "start"])
    arguments = parser.parse_args()
    recordings = [read_recording(file) for file in find_recordings([arguments.folder])]
    class_file = arguments.folder / "classes.toml"
    classes = read_class_map(class_file) if class_file.exists() else None
    dataset = prepare(recordings, classes, Options(board=UNO, feature_sets=("axes",)), []).dataset
    if dataset.budget.sampling.axes < 6:
        sys.exit("The recordings need a gyroscope.")
    rows, _ = chosen_rows(dataset.examples.classes, Balance())
    table = (
        dataset.examples.features[rows],
        dataset.examples.classes[rows],
        dataset.budget.sampling,
    )
    samples = max((run.samples for run in resample(recordings[0], features.SAMPLING)), key=len)

    if arguments.only in (None, "trees"):
        print_trees("Forest of 10, depth 8", trees.compare_forests(*table))
        entries, model = trees.compare_boosting(*table)
        print_trees("LightGBM, 100 trees of 15 leaves", entries)
        print_uno_fit(model, min(recordings, key=lambda recording: recording.seconds))
    if arguments.only in (None, "features"):
        cycles = features.compare_on_boards(trees.one_tree(*table), samples[len(samples) // 3 :])
        heading(
            "`axes`, 104 Hz, 1 s every 0.25 s", "Ours, cycles a second", "Floating point", "Times"
        )
        for name in PROCESSORS:
            own, theirs = cycles[name, "ours"], cycles[name, "float"]
            row(name, f"{own:,.0f}", f"{theirs:,.0f}", f"{theirs / own:.1f}")
    if arguments.only in (None, "collar"):
        print_default_model(recordings, classes)
    if arguments.only in (None, "host"):
        own, theirs = features.compare_on_host(samples)
        heading("Features of an hour at 100 Hz", "Ours, s", "pandas, s", "Times")
        row("`axes`", f"{own:.2f}", f"{theirs:.1f}", f"{theirs / own:.0f}")
    if arguments.only in (None, "start"):
        print_starts()


if __name__ == "__main__":
    main()
