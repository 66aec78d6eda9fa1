"""How long `report` takes over a simulated year of three pets.

usage: python tools/benchmarks/diary_report.py [--diary FILE] [--busy]

Making the diary takes a minute or two. With --diary it is kept, and used again.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np

from collarkit.diary.pets import Source
from collarkit.diary.store import Diary
from collarkit.simulation.months import CAT, Habit, as_minutes, daily_amounts, dates_to, patchy_wear
from diary_notices import many_habits

COLLARKIT = [sys.executable, "-m", "collarkit"]


def write_year(path: Path, habits: Sequence[Habit]) -> None:
    """Each pet gets a new model once."""
    rng, dates = np.random.default_rng(0), dates_to(date.today(), 366)
    with Diary(path) as diary:
        for pet in ("one", "two", "three"):
            for model, own in (("0000000a", dates[:200]), ("0000000b", dates[200:])):
                amounts, wear = daily_amounts(habits, own, rng), patchy_wear(len(own), rng, 0.02)
                minutes = as_minutes(habits, own, amounts, wear, rng, model, time.time())
                diary.add_minutes(Source(pet, 0, pet, simulated=True), minutes, in_utc=True)


def seconds(command: list[str], runs: int, says: str) -> float:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True)
        times.append(time.perf_counter() - start)
        if says not in done.stdout + done.stderr:
            sys.exit(done.stderr)
    return statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--diary", type=Path)
    parser.add_argument("--busy", action="store_true", help="18 activities, not 5")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        path, page = options.diary or Path(scratch, "year.sqlite"), Path(scratch, "year.html")
        if not path.exists():
            write_year(path, many_habits(17) if options.busy else CAT)
        report = [*COLLARKIT, "report", "--diary", str(path), "-o", str(page), "--force"]
        print(f"report: {seconds(report, 3, 'Wrote'):.1f} s")
        print(
            f"page: {page.stat().st_size / 1e6:.2f} MB; diary: {path.stat().st_size / 1e6:.0f} MB"
        )


if __name__ == "__main__":
    main()
