"""A collar that speaks the protocol from a list of minutes, so that months pass in a moment."""

import random
from dataclasses import dataclass, field

from collarkit.diary.store import Diary
from collarkit.link.connection import Connection
from collarkit.link.minutes import collect
from collarkit_device.link import protocol

CLASSES = ("resting", "walking", "eating", "off after 60 min")
_BLOCK_MINUTES = 100
_ids = random.Random(0)


@dataclass
class World:
    now_s: float  # the true time
    clock_error_s: float = 0  # of the computer


@dataclass
class Logged:
    boot: int
    uptime: int
    label: str
    true_s: float


@dataclass
class Collar:
    """Like a Nano 33 IoT: a power cut starts a new boot, and an upload a new log."""

    world: World
    name: str = "Tom"
    id: int = 0x0BADCAFE
    pace: float = 1 / 1.014  # real seconds in one of its own
    model: int = 0xA
    activity_id: int | None = None
    classes: tuple[str, ...] = CLASSES
    emulated: bool = False
    minutes: list[Logged] = field(default_factory=list)

    def __post_init__(self):
        self.upload()

    def upload(self):
        self.log, self.minutes = _ids.getrandbits(31), []
        self.power_up()

    def power_up(self):
        self.boot, self.uptime, self._still = _ids.getrandbits(31), 0, 0
        self.booted_s = self.world.now_s

    def catch_up(self, doing=lambda _: "resting"):
        """Logs the minutes up to the world's time. `doing` gives the activity at a true time."""
        while (start_s := self.booted_s + 60 * self.pace * self.uptime) + 60 * self.pace <= (
            self.world.now_s
        ):
            label = doing(start_s)
            self._still = self._still + 1 if label == "shelf" else 0
            label = "resting" if 0 < self._still <= 60 else CLASSES[-1] if self._still else label
            self.minutes.append(Logged(self.boot, self.uptime, label, start_s))
            self.uptime += 1

    def wear(self, hours, doing=lambda _: "resting"):
        self.world.now_s += 3600 * hours
        self.catch_up(doing)

    def go_flat(self, hours):
        self.world.now_s += 3600 * hours
        self.power_up()

    def collect(self, path):
        with Diary(path) as diary, Connection(self) as connection:
            return collect(connection, connection.hello(), diary)

    # The rest makes it a transport.
    _waiting = b""

    def now_s(self):
        return self.world.now_s + self.world.clock_error_s

    def close(self):
        pass

    def read(self, _):
        data, self._waiting = self._waiting, b""
        return data

    def write(self, line):
        _, name, *words = protocol.decode(line.strip())
        if name == "hello" and self.emulated:
            self._waiting += protocol.encode("emulated")
        if name == "battery":  # which a collar with no divider refuses
            self._waiting += protocol.encode("error", "request")
        elif name != "bye":
            self._waiting += protocol.encode(name, *getattr(self, f"_{name}")(*map(int, words)))

    def _hello(self):
        return "nano33iot", self.id, self.model, len(self.classes), 0, 0, 0

    def _class(self, number):
        return number, self.classes[number].encode()

    def _status(self):
        ms = round(1000 * ((self.world.now_s - self.booted_s) / self.pace - 60 * self.uptime))
        clock = self.boot, self.uptime, ms
        return (
            self.log,
            len(self.minutes),
            *clock,
            0,
            self.name.encode(),
            self.activity_id or self.model,
        )

    def _minutes(self, first):
        if not (block := self.minutes[first : first + _BLOCK_MINUTES]):
            return (first,)
        own = [one for one in block if one.boot == block[0].boot]
        data = b"".join(bytes([1 << self.classes.index(one.label), 60]) for one in own)
        return first, self.log, first, block[0].boot, block[0].uptime, self.model, data
