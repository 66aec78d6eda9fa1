"""Time and peak memory to read, and to predict, a simulated day at 100 Hz in several forms.

usage: python tools/benchmarks/reading.py [--hours 6 24]

Each figure is for a whole command, in a process of its own. The script fails if any exceeds 1 GB.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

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


def measure(*words: object) -> tuple[float, float]:
    """Runs a collarkit command. Returns its seconds, and its peak memory in megabytes."""
    began = time.perf_counter()
    command = [sys.executable, "-m", "collarkit", *map(str, words)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(process.communicate()[1].decode())
    return time.perf_counter() - began, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, nargs="+", default=[6, 24])
    parser.add_argument("--write", type=Path, help="only write the files, into this folder")
    arguments = parser.parse_args()
    if arguments.write:
        write_files(arguments.write, arguments.hours[0])
        return
    most_mb = 0.0
    print("| Form | Hours | `inspect` | `predict` |\n|---|---|---|---|")
    for hours in arguments.hours:
        with tempfile.TemporaryDirectory() as name:
            folder, model = Path(name), Path(name, "model.json")
            # In another process, since a child's peak memory starts from its parent's.
            writing = [sys.executable, __file__, "--write", name, "--hours", str(hours)]
            subprocess.run(writing, check=True)
            measure(
                "train", folder / "teach.csv", "--model", "forest", "--model-rate", 104, "-o", model
            )
            for file, title in FORMS.items():
                costs = [
                    measure("inspect", folder / file),
                    measure("predict", model, folder / file),
                ]
                most_mb = max(most_mb, *(mb for _, mb in costs))
                figures = " | ".join(f"{seconds:.0f} s, {mb:.0f} MB" for seconds, mb in costs)
                print(f"| {title} | {hours} | {figures} |", flush=True)
    if most_mb > GOAL_MB:
        sys.exit(f"The peak of {most_mb:.0f} MB is over the goal of {GOAL_MB} MB.")


if __name__ == "__main__":
    main()
