"""Writes the simulated inputs that commands.py times the commands on.

usage: python tools/benchmarks/command_inputs.py FOLDER SCALE KIND...

A SCALE of 1 is the usual size. The seeds are not those of the demo, the tests or other benchmarks.
"""

import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import pandas as pd

import collarkit
from collarkit.diary.pets import Source
from collarkit.diary.store import Diary
from collarkit.link.collars import save_collar
from collarkit.recordings.write import write_csv
from collarkit.simulation.cat import simulate_cat
from collarkit.simulation.dog import simulate_dog
from collarkit.simulation.months import CAT, as_minutes, daily_amounts, dates_to, patchy_wear
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Trees

SEED = 7000
ANIMALS = 3


def recording(folder: Path, scale: float) -> None:
    write_csv(simulate_cat(SEED, 3600 * scale), folder / "recording.csv")


def _animals(folder: Path, simulate: Callable[[int, float], pd.DataFrame], scale: float) -> None:
    for number in range(1, ANIMALS + 1):
        (folder / str(number)).mkdir(parents=True)
        write_csv(simulate(SEED + number, 600 * scale), folder / str(number) / "recording.csv")


def cats(folder: Path, scale: float) -> None:
    _animals(folder / "cats", simulate_cat, scale)


def dogs(folder: Path, scale: float) -> None:
    _animals(folder / "dogs", simulate_dog, scale)


def diary(folder: Path, scale: float) -> None:
    """Tom and Kit each have a collar. Old has a tenth as long, from a collar that was never met."""
    rng, days = np.random.default_rng(SEED), round(30 * scale)
    with Diary(folder / "diary.sqlite") as opened:
        for pet, count in (("Tom", days), ("Kit", days), ("Old", max(days // 10, 1))):
            dates = dates_to(date.today(), count + 1)[:-1]
            amounts, wear = daily_amounts(CAT, dates, rng), patchy_wear(count, rng, 0)
            minutes = as_minutes(CAT, dates, amounts, wear, rng, "0000000a", time.time())
            if pet == "Old":
                minutes = (replace(m, sequence=n, uptime_s=60 * n) for n, m in enumerate(minutes))
            opened.add_minutes(Source(pet, 0, pet, simulated=True), minutes, in_utc=pet != "Old")


def collars(folder: Path, scale: float) -> None:
    os.environ["COLLARKIT_HOME"] = str(folder / "collars")
    for number in range(max(round(3 * scale), 1)):
        save_collar(Collar(name=f"collar{number}"))


def trees(folder: Path, scale: float) -> None:
    """The cats' model, with its trees cut short or repeated. Only its size matters."""
    model = collarkit.load_model(folder.parent / "models" / "cat.json")
    assert isinstance(model.body, Trees)
    repeated = list(islice(cycle(model.body.trees), round(100 * scale)))
    body = Trees(start=model.body.start, trees=repeated)
    model.model_copy(update={"body": body}).save(folder / "trees.json")


def models(folder: Path, _: float) -> None:
    """The models that the commands run at every size. They are trained on other animals."""
    cat, dog = simulate_cat(SEED - 1, 900), simulate_dog(SEED - 1, 300)
    options = {"model": "lightgbm", "features": "context"}
    collarkit.train(cat, None, board="uno", **options).save(folder / "cat.json")
    collarkit.train(dog, event="bark", model="boosting").save(folder / "bark.json")


if __name__ == "__main__":
    writers = {one.__name__: one for one in (recording, cats, dogs, diary, collars, trees, models)}
    for kind in sys.argv[3:]:
        writers[kind](Path(sys.argv[1]), float(sys.argv[2]))
