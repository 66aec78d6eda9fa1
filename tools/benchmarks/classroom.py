"""The size of the lesson's sketch on the emulated UNO, and how well it does on real recordings.

usage: python tools/benchmarks/classroom.py FOLDER

FOLDER holds classes.toml, which names resting, walking and playing, and a folder for each person.
"""

import argparse
import ctypes
import tempfile
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score

from collarkit.arrays import Floats, Ints
from collarkit.emulation.direct import DirectTransport
from collarkit.emulation.uno import Sensor, Uno
from collarkit.inference.predict import predict
from collarkit.labels.class_map import ClassMap, read_class_map, sample_classes
from collarkit.link.connection import Connection
from collarkit.loading.folders import find_recordings
from collarkit.loading.read import read_recording
from collarkit.recordings.recording import Recording
from collarkit.training.train import Options, train
from collarkit_codegen.spec.boards import UNO
from collarkit_codegen.spec.model import Model
from collarkit_codegen.targets.arduino.build import build_sketch
from collarkit_codegen.targets.arduino.export import LIBRARY, export_sketch
from collarkit_codegen.toolchain import flash_image, run_tool, static_size

RATE_HZ = 25
EXAMPLES = 8
DRAWS = 200


def build(model: Model | None, scratch: Path) -> Path:
    name = "Trained" if model else "Lesson"
    return build_sketch(export_sketch(model, UNO, scratch / name), UNO, scratch / f"{name}Build")


def report_size(program: Path, recording: Recording, truth: Ints) -> None:
    board, size = Uno(flash_image(program)), static_size(program)
    board.run(1)
    for label, letter in enumerate((b"r\n", b"w\n", b"p\n")):
        board.play(recording.values[truth == label], recording.clock.rate_hz)
        board.send(letter)
        for down, seconds in ((False, 0.1), (True, 0.1), (False, 18)):
            board.press(down)
            board.run(seconds)
    board.run(60)
    untouched = UNO.ram_bytes - size.ram_bytes - board.stack_bytes(size.ram_bytes)
    print(f"Flash: {size.flash_bytes:,} B. RAM never touched: {untouched} B.")


def float_labels(windows: Floats, truth: Ints, taught: Ints) -> Ints:
    """The lesson's method again, in numpy, as a check on the sketch."""
    size = np.linalg.norm(windows, axis=2)
    middle = size[:, 1:-1]
    high = middle > size.mean(axis=1, keepdims=True) + 0.08
    peaks = (high & (middle > size[:, :-2]) & (middle >= size[:, 2:])).sum(axis=1)
    features = np.column_stack([size.std(axis=1), peaks / 2])
    features /= np.maximum(features[taught].std(axis=0), 0.05)
    centres = np.array([features[taught[truth[taught] == c]].mean(axis=0) for c in range(3)])
    return np.asarray(((features[:, None] - centres) ** 2).sum(axis=2).argmin(axis=1))


def sketch_labels(library: ctypes.CDLL, windows: Floats, truth: Ints, taught: Ints) -> Ints:
    """Labels from the sketch itself, built for this computer and taught the `taught` windows."""
    labels = np.zeros(len(truth), np.uint8)
    in_g = np.ascontiguousarray(np.round(windows, 3), np.float32)
    arrays = (in_g, taught.astype(np.int32), truth.astype(np.uint8), labels)
    library.teach(*(a.ctypes.data_as(ctypes.c_void_p) for a in arrays), len(taught), len(truth))
    return labels.astype(int)


def report_accuracy(people: list[Recording], classes: ClassMap, scratch: Path) -> None:
    rig = Path(__file__).with_name("classroom_sketch.cpp")
    (scratch / "ck_lesson.h").touch()  # the rig stands in for it
    includes = ("-I", scratch, "-I", LIBRARY / "examples/Classroom")
    run_tool("c++", ["-O2", "-shared", "-fPIC", *includes, rig, "-o", scratch / "sketch.so"])
    library, rng = ctypes.CDLL(str(scratch / "sketch.so")), np.random.default_rng(0)
    scores: dict[str, list[float]] = {"the sketch": [], "numpy": [], "numpy, clipped at 2 g": []}
    for person in people:
        assert abs(person.clock.rate_hz - RATE_HZ) < 0.1, "the recordings must be at 25 Hz"
        each = sample_classes(person, classes)
        starts = [at for run in person.clock.runs for at in range(run.start, run.stop - 49, 50)]
        starts = [at for at in starts if each[at] >= 0 and not np.ptp(each[at : at + 50])]
        truth, windows = each[starts], np.array([person.values[at : at + 50, :3] for at in starts])
        for _ in range(DRAWS):
            # The board is taught each activity from eight consecutive windows, as in the lesson.
            own = [np.flatnonzero(truth == label) for label in range(3)]
            taught = np.concatenate([o[rng.integers(len(o) - EXAMPLES) :][:EXAMPLES] for o in own])
            rest = np.setdiff1d(np.arange(len(truth)), taught)
            said = [sketch_labels(library, windows, truth, taught)]
            said += [float_labels(w, truth, taught) for w in (windows, windows.clip(-2, 2))]
            for results, labels in zip(scores.values(), said, strict=True):
                results.append(f1_score(truth[rest], labels[rest], average="macro"))
    print(f"Mean macro F1 over {len(people)} people and {DRAWS} draws of the taught windows:")
    for name, results in scores.items():
        print(f"  {name}: {np.mean(results):.4f}")


def report_playback(people: list[Recording], classes: ClassMap, scratch: Path) -> None:
    """Plays the last person into a sensor whose clock is 2 % fast, and compares with `predict`."""
    model, _ = train(people[:-1], classes, Options(board=UNO))
    image, person = flash_image(build(model, scratch)), people[-1]
    expected, same = predict(model, person), []
    for run in person.clock.runs:
        board = Uno(image, Sensor(clock_error=0.02))
        connection = Connection(DirectTransport(board))
        connection.request("live", 1)
        board.play(person.values[run], person.clock.rate_hz)
        start_ms, end_ms = person.clock.t_ms[run][[0, -1]]
        ahead_ms = start_ms - 1000 * connection.transport.now_s()
        while (now_ms := 1000 * connection.transport.now_s() + ahead_ms) < end_ms:
            for event in connection.events(1):
                row = (expected["end_ms"] - 1000 * event.arrived_s - ahead_ms).abs().argmin()
                if now_ms > start_ms + 2000:
                    same.append(model.classes[event.number("label")] == expected["label"].iloc[row])
    print(f"Through the registers, {np.mean(same):.1%} of {len(same):,} labels are `predict`'s.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    listed = read_class_map(folder / "classes.toml")
    classes = {name: listed[name] for name in ("resting", "walking", "playing")}
    people = [read_recording(file) for file in find_recordings([folder])]
    with tempfile.TemporaryDirectory() as scratch:
        report_size(build(None, Path(scratch)), people[0], sample_classes(people[0], classes))
        report_accuracy(people, classes, Path(scratch))
        report_playback(people, classes, Path(scratch))


if __name__ == "__main__":
    main()
