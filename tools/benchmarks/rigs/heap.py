"""How much of a bounded heap the whole MicroPython collar holds, hour after hour."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from collarkit.arrays import Floats
from collarkit.emulation.interpreter import Interpreter, about, interpreter
from collarkit.emulation.motions import six_axes
from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Model, Sampling
from collarkit_codegen.targets.micropython.mpy_export import compile_for

_ENTRY = np.dtype([("tag", "u1"), ("counts", "<i2", 3)])


@dataclass(frozen=True)
class Hour:
    """The totals so far, and the heap in use, at the end of an hour."""

    minutes_logged: int
    blocks_fetched: int
    heap_bytes: int


def _fifo(motion: Floats, rate_hz: float, sensor: Sampling) -> tuple[bytes, int]:
    """The FIFO entries that an LSM6DSOX would give for this motion, and how many come a second."""
    frame_hz = 52 if sensor.rate_hz < 80 else 104
    frames = six_axes(motion)[np.arange(0, len(motion) - 1, rate_hz / frame_hz).astype(int)]
    steps = [sensor.accel_range_g / 32768] * 3 + [sensor.gyro_range_dps * 35e-6] * 3
    counts = np.rint(frames / steps).clip(-32767, 32767)[:, : sensor.axes]
    entries = np.zeros((len(counts), sensor.axes // 3), _ENTRY)
    entries["tag"], entries["counts"] = (
        [16, 8][: sensor.axes // 3],
        counts.reshape(len(counts), -1, 3),
    )
    return entries.tobytes(), frame_hz * sensor.axes // 3


def live_in_heap(
    model: Model, motion: Floats, rate_hz: float, hours: int, heap_kb: int, folder: Path
) -> list[Hour]:
    """Runs the collar for some hours with a heap of `heap_kb`.

    The firmware is exported into `folder`. Any log that is already in `folder/data` is continued.
    """
    Interpreter(model, folder, Collar(name="heap", id="0badcafe"))
    shutil.copy(Path(__file__).parent / "board" / "day.py", folder / "lib")
    compile_for(folder / "lib", about()[1])
    fifo, entries_hz = _fifo(motion, rate_hz, model.sensor)
    (folder / "fifo").write_bytes(fifo)
    (folder / "data").mkdir(exist_ok=True)
    call = f"from day import run; run('fifo', {entries_hz}, 'data', {hours})"
    done = subprocess.run(
        [interpreter(), "-X", f"heapsize={heap_kb}K", "-c", call],
        cwd=folder,
        # Keep paths as short as on a board, since each module stores its path on the heap.
        env={"MICROPYPATH": f"{os.pathsep}lib"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise CollarError(f"The collar stopped: {' '.join((done.stdout + done.stderr).split())}")
    return [Hour(*map(int, line.split())) for line in done.stdout.splitlines()]
