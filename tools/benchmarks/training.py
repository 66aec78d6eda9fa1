"""The time, memory and held-out scores of `collarkit train` with its defaults.

usage: python tools/benchmarks/training.py [FOLDER...]

It always trains on 30 simulated minutes at 104 Hz, and then on each FOLDER, with its classes.toml.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from collarkit.simulation.cat import simulate_cat
from collarkit_codegen.spec.model_file import load_model


def measure(title: str, *words: str | Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "collarkit", "train", *words, "-o", f"{scratch}/m.json"]
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status or not (training := load_model(Path(scratch, "m.json")).training):
            sys.exit(f"Training on {title} failed.")
    scores = (training.score.macro_f1, training.turned_f1, training.spliced_f1)
    cells = [title, training.held_out, *(f"{score or 0:.2f}" for score in scores)]
    print(
        "",
        *cells,
        f"{seconds:.0f} s",
        f"{usage.ru_maxrss / 1024:,.0f} MB",
        "",
        sep=" | ",
        flush=True,
    )


def main() -> None:
    print("| Data | Held out | As recorded | Turned | Spliced | Time | Peak memory |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        simulate_cat(0, 1800, 104).to_csv(file := Path(scratch) / "cat.csv", index=False)
        measure("30 simulated minutes at 104 Hz", file)
    for folder in map(Path, sys.argv[1:]):
        for board in ("nano33iot", "uno"):
            options = ("--classes", folder / "classes.toml", "--board", board)
            measure(f"{folder.name}, {board}", folder, *options)


if __name__ == "__main__":
    main()
