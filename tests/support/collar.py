"""The collar's real logic on the modelled Nano 33 IoT."""

import sqlite3
import tempfile
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from collarkit.emulation.direct import START_S, DirectTransport
from collarkit.emulation.nano import Hardware, Nano
from collarkit.emulation.nano_engines import NativeEngine, build_native
from collarkit.link.capture import Capture
from collarkit.link.connection import Connection, Mode
from collarkit.link.keys import unlock
from collarkit.link.minutes import collect
from collarkit.link.transport import LinkLost
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Confidence, Model, Rule, Tree, Trees
from collarkit_codegen.targets.arduino.export import write_sources
from rigs.arm_engine import ArmEngine, build_arm

from .models import sampling
from .native import SANITIZED, STRICT

ARCHIE = Collar(name='Archie "é" */', id="0badcafe", key="5a" * 32)

# By strength alone: a desk is quieter than any animal.
SIMPLE = Model(
    kind="tree",
    classes=["desk", "still", "walking", "jump"],
    sampling=sampling(26, 13, rate_hz=13, axes=3, accel_range_g=4),
    features=["strength"],
    rules=[
        Rule(when="desk", becomes="off", after_windows=0),
        Rule(when="still", becomes="resting", after_windows=20),
    ],
    events=["jump"],
    confidence=Confidence(method="share", scale=1),
    body=Trees(
        start=[0] * 4,
        trees=[
            Tree(
                splits=[(0, 100, 1, 2), (0, 10, -1, -2), (0, 400, -3, -4)],
                leaves=[(label, 1) for label in range(4)],
            )
        ],
    ),
)
SIZES_G = {"desk": 0, "still": 0.05, "walking": 0.3, "jump": 0.95}
MOTION_HZ = 52


def bouts(*pairs):
    """Motion for (behaviour, seconds) pairs."""
    sizes = np.concatenate([np.full(round(s * MOTION_HZ), SIZES_G[name]) for name, s in pairs])
    return np.column_stack(
        [0 * sizes, 0 * sizes, 1 + sizes * np.sin(4 * np.pi * np.arange(len(sizes)) / MOTION_HZ)]
    )


def turning_over(turns, pause_s=0.8, turn_s=0.5):
    """From lying face up, and then left alone."""
    angles = [np.zeros(MOTION_HZ)]
    for turn in range(turns):
        angles += [np.linspace(turn, turn + 1, round(turn_s * MOTION_HZ))]
        angles += [np.full(round(pause_s * MOTION_HZ), turn + 1)]
    angle = np.pi * np.concatenate([*angles, np.full(100 * MOTION_HZ, turns)])
    return np.column_stack([0 * angle, np.sin(angle), np.cos(angle)])


_scratch = tempfile.TemporaryDirectory()


@cache
def _program(engine, model_json, collar):
    sources = Path(tempfile.mkdtemp(dir=_scratch.name)) / "src"
    write_sources(model_json and Model.model_validate_json(model_json), "emlearn", sources, collar)
    if engine == "arm":
        return build_arm(sources, STRICT)
    return build_native(sources, [*STRICT, *(SANITIZED if engine == "sanitized" else ["-O2"])])


def start(engine="sanitized", model=SIMPLE, collar=ARCHIE, **hardware):
    program = _program(engine, model and model.model_dump_json(), collar)
    return Nano((ArmEngine if engine == "arm" else NativeEngine)(program), Hardware(**hardware))


def by_usb(nano):
    return Connection(DirectTransport(nano))


class Air:
    """The radio. `damage` is the chance that a packet is lost or changed, each way."""

    name = "the air"

    def __init__(self, nano, damage=0.0, rng=None, **link):
        self.nano, self.damage, self.rng = nano, damage, rng or np.random.default_rng(0)
        nano.run(2000, until_advertising=True)
        assert nano.connect(**link)

    def _carried(self, packet):
        chance = self.rng.random()
        if chance >= self.damage:
            return packet
        changed = bytearray(packet)
        changed[self.rng.integers(len(packet))] ^= 1 << int(self.rng.integers(8))
        return bytes(changed) if chance < self.damage / 2 else b""

    def read(self, timeout_s):
        deadline_s = self.nano.seconds + timeout_s
        while not (packets := self.nano.receive_packets()) and self.nano.seconds < deadline_s:
            if not self.nano.state.connected:
                raise LinkLost("The radio has gone.")
            self.nano.run(0.015)
        return b"".join(map(self._carried, packets))

    def write(self, data):
        for at in range(0, len(data), 20):
            self.nano.send_packet(self._carried(data[at : at + 20]))

    def now_s(self):
        return START_S + self.nano.seconds

    def close(self):
        self.nano.run(0.02)
        self.nano.disconnect()


def by_air(nano, collar=ARCHIE, **options):
    connection = Connection(Air(nano, **options))
    unlock(connection, collar)
    return connection


def fetch(connection, diary):
    with connection:
        return collect(connection, connection.hello(), diary)


class Streamed(NamedTuple):
    rate_hz: float
    lost: int
    gaps: int


def stream(connection, seconds):
    """Records for this long, as `record` does."""
    with tempfile.TemporaryDirectory() as folder:
        capture, clock = Capture(Path(folder, "r.csv"), 104), connection.transport.now_s
        begun_s, reminded_s = clock(), 0
        while clock() < begun_s + seconds:
            if clock() > reminded_s + 2:
                reminded_s = clock()
                connection.send("mode", Mode.RECORDING.value)
            for event in connection.events(0.1):
                if event.name == "samples":
                    capture.add(event)
        capture.finish()
    return Streamed(capture.samples / seconds, capture.lost, capture.gaps)


def query(diary, text):
    with closing(sqlite3.connect(diary)) as db:
        return db.execute(text).fetchall()


def diary_totals(diary):
    return dict(query(diary, "SELECT label, sum(seconds) FROM totals GROUP BY 1"))
