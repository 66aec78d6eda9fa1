"""Time and peak memory to read, and to predict, a simulated day at 100 Hz in several forms.

usage: python tools/benchmarks/reading.py [--hours 6 24] [--rounds 5]

Each figure is for a whole command, in a process of its own. The first table compares commands with
each other, and with pandas reading the same file. The two sides take turns, and the median of the
rounds is given. The script fails if any command exceeds 1 GB.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

RATE_HZ = 100
GOAL_MB = 1000
PART_S = 600
START = "2025-06-01"
FORMS = {
    "native.csv": "CSV, six axes and labels",
    "dated.csv": "CSV with dates, semicolons and decimal commas",
    "batches.parquet": "Parquet, stamped in radio batches",
    "monitor.txt": "Serial Monitor text, named values",
}
Command = list[str]


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float  # on all cores together
    megabytes: float  # at the peak


def write_files(folder: Path, hours: int) -> None:
    """Ten minutes of a simulated cat, over and over."""
    import pandas as pd
    import pyarrow as pa
    from pyarrow import parquet

    from collarkit.simulation.cat import simulate_cat
    from collarkit_codegen.spec.operations import AXES

    simulate_cat(1, PART_S, RATE_HZ).to_csv(folder / "teach.csv", index=False)
    part = simulate_cat(0, PART_S, RATE_HZ)
    cells = part.drop(columns="t_ms").astype("str")
    row = cells["ax"].str.cat(cells.iloc[:, 1:], sep=",")
    named = sum(
        (f" {axis}:" + cells[axis] for axis in AXES), start=pd.Series("", cells.index, "str")
    )
    european = row.str.replace(",", ";").str.replace(".", ",")

    def parts() -> Iterator[tuple["pd.Series[int]", "pd.Series[str]"]]:
        for start_s in range(0, hours * 3600, PART_S):
            t_ms = part["t_ms"] + start_s * 1000
            stamps = pa.array(pd.Timestamp(START) + pd.to_timedelta(t_ms, "ms"), pa.timestamp("ms"))
            yield t_ms, pd.Series(stamps.cast(pa.string()), dtype="str")

    with (
        (folder / "native.csv").open("w") as native,
        (folder / "dated.csv").open("w") as dated,
        (folder / "monitor.txt").open("w") as monitor,
        parquet.ParquetWriter(folder / "batches.parquet", pa.table(part).schema) as batches,
    ):
        native.write(",".join(part.columns) + "\n")
        dated.write("Time;AccX;AccY;AccZ;GyrX;GyrY;GyrZ;Behaviour\n")
        for t_ms, stamps in parts():
            native.write((t_ms.astype("str") + "," + row + "\n").str.cat())
            dated.write((stamps + ";" + european + "\n").str.cat())
            monitor.write((stamps.str[11:] + " ->" + named + "\n").str.cat())
            batches.write_table(pa.table(part.assign(t_ms=t_ms // 45 * 45)))


def collarkit(*words: object) -> Command:
    return [sys.executable, "-m", "collarkit", *map(str, words)]


def pandas_reading(file: Path) -> Command:
    code = "import sys, pandas; pandas.read_csv(sys.argv[1], engine='pyarrow')"
    return [sys.executable, "-c", code, str(file)]


def measure(command: Command) -> Cost:
    began = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(process.communicate()[1].decode())
    megabytes = usage.ru_maxrss * 1024 / 1e6
    if megabytes > GOAL_MB and "collarkit" in command:
        sys.exit(f"{' '.join(command[2:])} took {megabytes:.0f} MB. The goal is {GOAL_MB} MB.")
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes)


def compare(title: str, goal: float, ours: Command, peer: Command, rounds: int) -> None:
    # The first round only fills the caches.
    _, *costs = ((measure(ours), measure(peer)) for _ in range(rounds + 1))
    one, two = (
        Cost(*map(statistics.median, zip(*side, strict=True))) for side in zip(*costs, strict=True)
    )
    print(
        f"| {title} | {one.seconds:.2f} s | {two.seconds:.2f} s | {one.seconds / two.seconds:.2f} "
        f"| {goal:g} | {one.cpu_seconds / two.cpu_seconds:.2f} |",
        flush=True,
    )


def print_ratios(folders: dict[int, Path], rounds: int) -> None:
    """The model is the one that `train` chooses by default."""
    short, long = min(folders), max(folders)
    plain, minute, model = (folders[short] / name for name in ("native.csv", "1.csv", "auto.json"))
    measure(collarkit("train", folders[short] / "teach.csv", "-o", model))
    with plain.open() as rows:
        minute.write_text("".join(islice(rows, 60 * RATE_HZ + 1)))

    def predict(file: Path) -> Command:
        return collarkit("predict", model, file)

    print("| Command | Takes | Against | Ratio | Goal | Ratio of CPU time |")
    print("|---|---|---|---|---|---|")
    for length, goal, file in (("1 min", 2, minute), (f"{short} h", 3, plain)):
        title = f"`predict` on {length} of CSV, against pandas reading it"
        compare(title, goal, predict(file), pandas_reading(file), rounds)
    output = folders[short] / "features.csv"
    features = collarkit("features", plain, "--set", "context", "-o", output, "--force")
    compare(f"`features` on {short} h, against `predict`", 1.2, features, predict(plain), rounds)
    for form, goal, name in (
        ("Serial Monitor text", 3, "monitor.txt"),
        ("dated CSV", 2, "dated.csv"),
    ):
        title = f"`predict` on {long} h of {form}, against plain CSV"
        ours, peer = (predict(folders[long] / file) for file in (name, "native.csv"))
        compare(title, goal, ours, peer, rounds)


def print_costs(folders: dict[int, Path]) -> None:
    """The model is a forest at 104 Hz, the rate that takes the most time and memory."""
    folder = folders[min(folders)]
    model = folder / "forest.json"
    options = ("--model", "forest", "--model-rate", 104)
    measure(collarkit("train", folder / "teach.csv", *options, "-o", model))
    print("| Form | Hours | `inspect` | `predict` |\n|---|---|---|---|")
    for hours, folder in folders.items():
        for file, title in FORMS.items():
            costs = [
                measure(collarkit("inspect", folder / file)),
                measure(collarkit("predict", model, folder / file)),
            ]
            figures = " | ".join(f"{c.seconds:.1f} s, {c.megabytes:.0f} MB" for c in costs)
            print(f"| {title} | {hours} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, nargs="+", default=[6, 24])
    parser.add_argument("--rounds", type=int, default=5, help="for each ratio")
    parser.add_argument("--write", type=Path, help="only write the files, into this folder")
    arguments = parser.parse_args()
    if arguments.write:
        write_files(arguments.write, arguments.hours[0])
        return
    with tempfile.TemporaryDirectory() as name:
        # An installed package has its bytecode ready, as pandas does. A clone might not.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(name, "bytecode"))
        folders = {hours: Path(name, str(hours)) for hours in arguments.hours}
        for hours, folder in folders.items():
            folder.mkdir()
            # In another process, since a child's peak memory starts from its parent's.
            writing = [sys.executable, __file__, "--write", str(folder), "--hours", str(hours)]
            subprocess.run(writing, check=True)
        print_ratios(folders, arguments.rounds)
        print()
        print_costs(folders)


if __name__ == "__main__":
    main()
