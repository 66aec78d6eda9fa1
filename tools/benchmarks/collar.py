"""What an emulated collar spends in a day: radio time, processor time and bytes.

usage: python tools/benchmarks/collar.py FOLDER [OTHER FOLDER...]

FOLDER holds classes.toml and recordings to train on and to play. All the folders' recordings are
searched for movement that would be taken for the gesture that wakes the radio.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from collarkit.diary.store import Diary
from collarkit.emulation.direct import DirectTransport
from collarkit.emulation.nano import Nano
from collarkit.emulation.nano_engines import NativeEngine, build_native
from collarkit.labels.class_map import read_class_map
from collarkit.link.connection import Connection
from collarkit.link.minutes import collect
from collarkit.loading.folders import find_recordings
from collarkit.loading.read import read_recording
from collarkit.recordings.recording import Recording
from collarkit.training.train import Options, train
from collarkit_codegen.spec.boards import NANO_33_IOT
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.energy import battery_sentence
from collarkit_codegen.targets.arduino.export import write_sources
from peers.firmware import CLOCK_HZ, collar_cycles

DAY_S = 86_400


class CountingTransport(DirectTransport):
    """Counts the bytes that the collar sends."""

    received = 0

    def read(self, timeout_s: float) -> bytes:
        data = super().read(timeout_s)
        self.received += len(data)
        return data


def report_day(program: Path, recordings: list[Recording], scratch: Path) -> None:
    nano = Nano(NativeEngine(program))
    nano.play(np.concatenate([r.values for r in recordings]), recordings[0].clock.rate_hz)
    nano.run(DAY_S)
    day, transport = nano.state, CountingTransport(nano)
    with Diary(scratch / "diary.sqlite") as diary:
        connection = Connection(transport)
        collect(connection, connection.hello(), diary)
    print(f"Radio powered, with no computer near: {day.radio_us / day.now_us:.2%}")
    print(f"Processor waiting on the bus, flash and radio: {day.busy_us / day.now_us:.2%}")
    print(f"Written to flash: {day.flash_bytes_written:,} B a day")
    print(f"Sent to the computer: {transport.received:,} B for a day's minutes")


def report_false_wakes(program: Path, recordings: list[Recording]) -> None:
    wakes, hours = 0, 0.0
    for recording in recordings:
        nano = Nano(NativeEngine(program))
        nano.play(recording.values, recording.clock.rate_hz)
        hours += recording.seconds / 3600
        while nano.seconds < recording.seconds:
            was_lit = nano.state.lit
            nano.run(min(10, recording.seconds - nano.seconds))
            wakes += nano.state.lit > was_lit
    print(f"The gesture was seen {wakes} times in {hours:.0f} hours of recordings")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    first, *others = parser.parse_args().folders
    recordings = [read_recording(file) for file in find_recordings([first])]
    model, _ = train(recordings, read_class_map(first / "classes.toml"), Options())
    print(f"{len(model.classes)} classes, {model.sampling.axes} axes, {model.sampling.rate_hz} Hz")
    print(battery_sentence(NANO_33_IOT, model.sensor.axes == 6, model.sensor.rate_hz))
    with tempfile.TemporaryDirectory() as folder:
        sources = Path(folder) / "src"
        write_sources(model, "emlearn", sources, Collar(name="benchmark"))
        native = build_native(sources)
        report_day(native, recordings, Path(folder))
        cycles = collar_cycles(model, recordings[0])
        print(f"Processor computing: {cycles:,.0f} cycles a second, {cycles / CLOCK_HZ:.2%}")
        report_false_wakes(native, recordings + list(map(read_recording, find_recordings(others))))


if __name__ == "__main__":
    main()
