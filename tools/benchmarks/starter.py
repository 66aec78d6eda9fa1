"""How the built-in models divide each labelled behaviour.

usage: python tools/benchmarks/starter.py FOLDER...

Each FOLDER holds recordings and classes.toml. Each cell has the percentages of that behaviour's
windows that were called resting, light movement and vigorous movement.
"""

import sys
from pathlib import Path

import numpy as np

from collarkit.inference.predict import final_classes, model_windows
from collarkit.labels.class_map import read_class_map, sample_classes
from collarkit.loading.folders import find_recordings
from collarkit.loading.read import read_recording
from collarkit_codegen.spec.choices import STARTERS
from collarkit_codegen.spec.starter import CLASSES, starter_model


def main() -> None:
    print("| Data | Behaviour |", " | ".join(STARTERS), "|")
    print("|---" * (2 + len(STARTERS)) + "|")
    for folder in map(Path, sys.argv[1:]):
        classes = read_class_map(folder / "classes.toml")
        counts = np.zeros((len(classes) + 1, len(STARTERS), len(CLASSES)))  # the last is unlabelled
        for recording in map(read_recording, find_recordings([folder])):
            for number, model in enumerate(map(starter_model, STARTERS)):
                windows = model_windows(model, recording)
                truth = windows.majority(sample_classes(recording, classes))
                np.add.at(counts[:, number], (truth, final_classes(model, windows)), 1)
        for name, own in zip(classes, counts, strict=False):
            cells = (", ".join(f"{100 * n / row.sum():.0f}" for n in row) for row in own)
            print("|", folder.name, "|", name, "|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
