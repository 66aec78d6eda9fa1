"""How often the intervals of `collarkit budget` hold the labelled minutes of an unseen animal.

usage: python tools/benchmarks/budget_intervals.py FOLDER...

Each FOLDER has a classes.toml, and a folder for each of three or more animals. Each animal is left
out in turn, and LightGBM on `context` is trained on the others. Only the labelled time is added up:
once for each file, and once with all the animal's files as one day.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import collarkit
from collarkit import Model, Recording
from collarkit.budgets.intervals import minute_limits
from collarkit.budgets.pieces import behaviours
from collarkit.labels.class_map import sample_classes
from collarkit.recordings.timeline import Origin


def labelled_part(model: Model, recording: Recording) -> pd.DataFrame | None:
    """The budget of the time that has one of the model's classes, with its `true` minutes."""
    assert model.training
    classes = sample_classes(recording, model.training.labels)
    if not (classes >= 0).any():
        return None
    part = replace(recording.only(classes >= 0), origin=Origin())
    table = collarkit.budget(model, part).set_index("behaviour").loc[model.classes]
    shares = np.bincount(classes[classes >= 0], minlength=len(model.classes)) / len(part.values)
    table = table.groupby(level=0, sort=False)[["minutes"]].sum()
    return table.assign(true=shares * table["minutes"].sum())


def judged(model: Model, table: pd.DataFrame) -> pd.DataFrame:
    """For each class, whether its interval holds the truth, and the sizes as shares of the time."""
    minutes = table["minutes"].reindex(behaviours(model), fill_value=0).to_numpy()
    low, high = minute_limits(model, minutes)[: len(table)].T
    total, true = minutes.sum(), table["true"].to_numpy()
    return pd.DataFrame(
        {
            "covered": (low - 0.005 <= true) & (true <= high + 0.005),
            "width": (high - low) / total,
            "error": np.abs(table["minutes"].to_numpy() - true) / total,
        }
    )


def measure(folder: Path) -> None:
    recordings = collarkit.read_all(folder)
    results: dict[str, list[pd.DataFrame]] = {"animal": [], "file": []}
    for animal in dict.fromkeys(one.animal for one in recordings):
        others = [one for one in recordings if one.animal != animal]
        # With no rules, the labels are the classes, as the truth is.
        model = collarkit.train(
            others, folder / "classes.toml", model="lightgbm", features="context"
        )
        model = model.model_copy(update={"rules": [], "stillness": None})
        parts = (labelled_part(model, one) for one in recordings if one.animal == animal)
        tables = [table for table in parts if table is not None]
        results["file"] += [judged(model, table) for table in tables]
        results["animal"].append(judged(model, sum(tables[1:], tables[0])))
    for unit, frames in results.items():
        every = pd.concat(frames)
        covered, width, error = every.mean()
        cells = (
            f"{every['covered'].sum()} of {len(every)} ({covered:.0%}) | {width:.1%} | {error:.1%}"
        )
        print(f"| {folder.name} | {unit} | {cells} |", flush=True)


def main() -> None:
    print("| Data | A day is one | Covered | Mean width | Mean error |\n" + "|---" * 5 + "|")
    for folder in map(Path, sys.argv[1:]):
        measure(folder)


if __name__ == "__main__":
    main()
