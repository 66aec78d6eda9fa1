"""The MicroPython firmware on CPython, as a simulated collar. It needs no compiler.

collar = SimulatedCollar.of(model, Collar(name="Tom"))
collar.play(motion, rate_hz)
collar.run(3600)
connection = Connection(DirectTransport(collar))
"""

import builtins
import io
import math
import shutil
import tempfile
import traceback
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, Self

import numpy as np

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Model
from collarkit_codegen.targets.micropython.mpy_export import export_files
from collarkit_device.collar.radio import ADVERTISING, CONNECTED

from ..arrays import Floats
from ..recordings.resample import STEPS
from .motions import six_axes
from .virtual.board import VirtualBoard
from .virtual.imu import MOTION_HZ

_PACKET_BYTES = 20


class State(NamedTuple):
    """A snapshot of the board, with the same field names as the Nano's `State`."""

    now_us: int
    radio_us: int  # time for which the radio has been powered
    powered: bool
    advertising: bool
    connected: bool
    lit: bool
    radio_name: bytes


def load_program(path: Path) -> ModuleType:
    """Runs an exported file as a module. Its imports look first in the `lib` folder beside it."""

    def find(name: str, *rest: Any) -> ModuleType:  # noqa: ANN401
        own = path.parent / "lib" / f"{name}.py"
        return load_program(own) if own.is_file() else builtins.__import__(name, *rest)

    module = ModuleType(path.stem)
    vars(module)["__builtins__"] = {**vars(builtins), "__import__": find}
    module.__file__ = str(path)
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


@contextmanager
def _explained() -> Iterator[None]:
    """Turns any exception into a CollarError, because the user may have edited main.py."""
    try:
        yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename).name == "main.py"]
        place = f" at line {lines[-1]} of main.py" if lines else ""
        raise CollarError(
            f"The simulated board stopped{place} ({type(error).__name__}: {error}). A changed "
            "main.py must keep its `build` function, and cannot use the board's own modules."
        ) from error


def motion_bytes(motion: Floats, rate_hz: float) -> bytes:
    """The motion as `virtual.imu` plays it: rows of six int16 at MOTION_HZ."""
    rows = np.arange(max(1, round(len(motion) * MOTION_HZ / rate_hz))) * rate_hz / MOTION_HZ
    played, recorded = np.empty((len(rows), 6), "<i2"), np.arange(len(motion), dtype=float)
    # One axis at a time, to limit the memory for a day's data.
    for column, axis, steps in zip(played.T, six_axes(motion).T, STEPS, strict=True):
        column[:] = np.rint(np.interp(rows, recorded, axis) * steps).clip(-32767, 32767)
    return played.tobytes()


class SimulatedCollar:
    """An `Emulated` board that runs an exported folder on a `VirtualBoard`."""

    def __init__(self, exported: Path, data: Path | None = None, **hardware: Any) -> None:  # noqa: ANN401
        """`data` is the log's folder, temporary by default. `hardware` goes to VirtualBoard."""
        if data is None:
            data = Path(tempfile.mkdtemp(prefix="collarkit-"))
            weakref.finalize(self, shutil.rmtree, data, ignore_errors=True)
        self.board = self._start(exported, data, hardware)

    def _start(self, exported: Path, data: Path, hardware: dict[str, Any]) -> VirtualBoard:
        with _explained():
            board = VirtualBoard(load_program(exported / "main.py").build, str(data), **hardware)
            board.run(1)
        return board

    @classmethod
    def of(
        cls,
        model: Model | None,
        collar: Collar | None,
        data: Path | None = None,
        **hardware: Any,  # noqa: ANN401
    ) -> Self:
        """Exports the model and starts it. With no collar, it runs the classroom firmware."""
        scratch = tempfile.TemporaryDirectory(prefix="collarkit-")
        export_files(model, Path(scratch.name, "collar"), collar, classroom=collar is None)
        made = cls(Path(scratch.name, "collar"), data, **hardware)
        weakref.finalize(made, scratch.cleanup)
        return made

    @property
    def state(self) -> State:
        now_ms, radio_ms, powered, radio, lit, _, name = self.board.state()
        radio_is = (radio == ADVERTISING, radio == CONNECTED)
        return State(1000 * now_ms, 1000 * radio_ms, powered, *radio_is, lit, name.encode())

    @property
    def seconds(self) -> float:
        return self.board.seconds()

    @property
    def leds(self) -> tuple[bool, ...]:
        """One LED for a collar, recognised by its radio's name, and three for the classroom."""
        *_, lit, leds, radio_name = self.board.state()
        return (lit,) if radio_name else tuple(bool(leds >> bit & 1) for bit in range(3))

    def run(self, seconds: float, *, until_advertising: bool = False) -> bool:
        with _explained():
            self.board.run(math.ceil(seconds * 1000), until_advertising)
        return True

    def play(self, motion: Floats, rate_hz: float) -> None:
        self.board.imu.play(io.BytesIO(motion_bytes(motion, rate_hz)))

    def send(self, data: bytes) -> None:
        self.board.send(False, data)

    def receive(self) -> bytes:
        return self.board.receive(False)

    def connect(self) -> bool:
        """Connects over the radio. Returns False if the board was not advertising."""
        advertising = self.state.advertising
        self.board.connect(True)
        return advertising

    def disconnect(self) -> None:
        self.board.connect(False)

    def send_packet(self, packet: bytes) -> None:
        self.board.send(True, packet)

    def receive_packets(self) -> list[bytes]:
        data = self.board.receive(True)
        return [data[at : at + _PACKET_BYTES] for at in range(0, len(data), _PACKET_BYTES)]

    def set_power(self, on: bool) -> None:
        self.board.set_power(on)

    def set_cell(self, millivolts: int) -> None:
        self.board.set_cell(millivolts)

    def set_fault(self, fault: int) -> None:
        self.board.imu.set_fault(int(fault))

    def reset(self) -> None:
        self.set_power(True)

    def press(self, down: bool) -> None:
        if down:
            self.board.tap()

    def port_opened(self) -> None:
        """Unlike an UNO, it does not reset when its port is opened."""
