"""Whether a model survives a real sensor: its filter, its noise, and the firmware behind it.

usage: python tools/benchmarks/through_sensor.py [--model KIND] FOLDER...

Each FOLDER holds recordings, and may hold classes.toml. A model is trained on it for each sensor.
Up to 30 minutes of each animal or file then play into the modelled chip, and the collar's own code
takes them from the registers to the minute totals. Those are compared with `predict`.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import collarkit
from collarkit.arrays import Floats
from collarkit.diary.store import Diary
from collarkit.emulation.direct import DirectTransport
from collarkit.emulation.motions import Motion
from collarkit.emulation.nano import Hardware, Nano
from collarkit.emulation.nano_engines import NativeEngine, build_native
from collarkit.link.connection import Connection
from collarkit.link.minutes import collect
from collarkit.loading.folders import find_recordings
from collarkit.loading.read import read_recording
from collarkit.recordings.recording import Recording
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Model
from collarkit_codegen.targets.arduino.export import write_sources

# Each chip's id, its driver, and the board whose models are trained for it.
CHIPS = {"LSM6DSOX": (0x6C, "ck_lsm6", "nano33iot"), "MPU-6050": (0x68, "ck_mpu6050", "uno")}
MOST_MINUTES = 30
NOISE = np.repeat([0.006, 0.2], 3)  # g, and degrees a second
GOAL_GAP, GOAL_FLIPS = 0.03, 0.1


def motions(recordings: list[Recording]) -> list[tuple[Floats, float]]:
    """Whole minutes from all over each animal's recordings, with the gaps closed up."""
    by_animal = len({one.animal for one in recordings}) > 1
    groups: dict[str, list[Recording]] = {}
    for one in recordings:
        groups.setdefault(one.animal if by_animal else one.title, []).append(one)
    found = []
    for own in groups.values():
        values, rate_hz = np.concatenate([one.values for one in own]), own[0].clock.rate_hz
        size = round(60 * rate_hz)
        if count := len(values) // size:
            starts = size * np.linspace(0, count - 1, min(count, MOST_MINUTES)).astype(int)
            found.append((np.concatenate([values[at : at + size] for at in starts]), rate_hz))
    return found


def labels_of(model: Model, values: Floats, rate_hz: float) -> "pd.Series[str]":
    return collarkit.predict(model, values, rate=rate_hz)["label"]


def logged_shares(program: Path, chip: int, values: Floats, rate_hz: float) -> "pd.Series[float]":
    nano, motion = Nano(NativeEngine(program), Hardware(chip)), Motion("", values, rate_hz)
    nano.play(motion.values, motion.rate_hz)
    nano.run(len(values) / rate_hz + 2)
    with tempfile.TemporaryDirectory() as scratch, Diary(Path(scratch, "d")) as diary:
        connection = Connection(DirectTransport(nano))
        collect(connection, connection.hello(), diary)
        query = "SELECT label, sum(seconds) FROM totals WHERE label != 'unknown' GROUP BY 1"
        seconds = pd.Series(dict(diary.rows(query)), dtype=float)
    return seconds / float(seconds.sum())


def worst_gap(model: Model, chip: int, driver: str, played: list[tuple[Floats, float]]) -> float:
    """The largest difference in any class and animal, as a share of that animal's time."""
    gaps = []
    with tempfile.TemporaryDirectory() as scratch:
        write_sources(model, "packed", sources := Path(scratch, "src"), Collar(name="benchmark"))
        program = build_native(sources, ["-O2", f"-DNANO_DRIVER={driver}"])
        for values, rate_hz in played:
            predicted = labels_of(model, values, rate_hz).value_counts(normalize=True)
            logged = logged_shares(program, chip, values, rate_hz)
            gaps.append(float(logged.sub(predicted, fill_value=0).abs().max()))
    return max(gaps)


def worst_flips(model: Model, played: list[tuple[Floats, float]]) -> float:
    """The largest share of any one class's labels that a sensor's noise changes."""
    rng, plain, noisy = np.random.default_rng(0), [], []
    for values, rate_hz in played:
        noise = rng.standard_normal(values.shape) * NOISE[: values.shape[1]]
        plain.append(labels_of(model, values, rate_hz))
        noisy.append(labels_of(model, values + noise, rate_hz))
    before, after = (pd.concat(parts, ignore_index=True) for parts in (plain, noisy))
    return float((before != after).groupby(before).mean().max())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--model", default="auto")
    options = parser.parse_args()
    print(f"| Data | Sensor | Worst gap (goal {GOAL_GAP:.0%}) | Flips (goal {GOAL_FLIPS:.0%}) |")
    print("|---|---|---|---|")
    for folder in options.folders:
        recordings = [read_recording(file) for file in find_recordings([folder])]
        classes, played = next(folder.glob("classes.toml"), None), motions(recordings)
        for name, (chip, driver, board) in CHIPS.items():
            model = collarkit.train(recordings, classes=classes, board=board, model=options.model)
            figures = worst_gap(model, chip, driver, played), worst_flips(model, played)
            print(
                "", folder.name, name, *(f"{one:.1%}" for one in figures), "", sep=" | ", flush=True
            )


if __name__ == "__main__":
    main()
