"""Every channel and statistic, each described once. docs/features.md defines their values.

A channel has a number for each sample of a window. A statistic has one number for the window, and
is taken of channels, or of other features, which are called its sources.

Each row has three kernels: one in C, one in `collarkit.features` for numpy, and one in
`collarkit_device` for MicroPython. `plan.py` decides when each is called, and with which buffers.
"""

from dataclasses import dataclass
from enum import Enum, auto

ACCEL = ("ax", "ay", "az")
GYRO = ("gx", "gy", "gz")
AXES = ACCEL + GYRO


@dataclass(frozen=True)
class Unit:
    name: str
    steps: int  # integer steps in one of this unit


G = Unit("g", 1000)
DPS = Unit("deg/s", 10)
JERK = Unit("g/s", 50)
_THOUSANDTHS = Unit("", 1000)


class Input(Enum):
    """What a kernel is given. Only C's kernels are given buffers; the others find their own."""

    WINDOW = auto()  # the samples
    MEANS = auto()  # of each axis
    GRAVITY = auto()  # its direction and size, from the means
    CHANNELS = auto()  # the feature's
    SPECTRUM = auto()  # of the feature's channel. It lies in the work buffer
    AXIS = auto()  # the number of the feature's channel, which is an axis of acceleration
    SOURCES = auto()  # the values of the features that it is made from
    ARGUMENTS = auto()  # the feature's own, such as a lag
    LAST = auto()  # state: the feature's value in the window before
    BUFFER = auto()  # a channel's values. A statistic that is given this sorts it in place
    WORK = auto()  # the work buffer, which the kernel overwrites


WINDOW, MEANS, GRAVITY, CHANNELS, SPECTRUM, AXIS, SOURCES, ARGUMENTS, LAST, BUFFER, WORK = Input


@dataclass(frozen=True)
class SharedWork:
    """Work on a channel that is done once, however many of its statistics need it."""

    name: str
    cycles: int  # on a Cortex-M0+, for each sample


_SPREAD, _SHAPE = SharedWork("spread", 14), SharedWork("shape", 31)
_SORTING, _TRANSFORM = SharedWork("sorting", 170), SharedWork("spectrum", 520)


@dataclass(frozen=True)
class Operation:
    name: str  # its C kernel is ck_NAME, or ck_channel_NAME
    module: str  # of its numpy and MicroPython kernels
    inputs: tuple[Input, ...]  # its kernels' parameters, in order
    unit: Unit | None = None  # a statistic with none has that of its first channel or source
    cycles: int = 0  # on a Cortex-M0+, for each sample
    shares: SharedWork | None = None
    operands: int = 1  # how many channels or sources a statistic takes
    needs_gyro: bool = False
    is_shorter: bool = False  # a channel of changes has one value fewer than the window
    python_name: str = ""  # of those two kernels, if it is not `name`

    @property
    def kernel(self) -> str:
        return self.python_name or self.name

    @property
    def goes_first(self) -> bool:
        """The pass that finds a channel's shape gives its spread too, which saves another pass."""
        return self.shares is _SHAPE


def _by_name(*operations: Operation) -> dict[str, Operation]:
    return {operation.name: operation for operation in operations}


_PLAIN, _OF_BODY = (WINDOW, BUFFER), (WINDOW, BUFFER, MEANS)
_IN_FRAME = (WINDOW, BUFFER, GRAVITY)

# An axis is read where it lies in the window, so it needs neither a buffer nor a kernel of its own.
CHANNEL_OPERATIONS = _by_name(
    *(Operation(axis, "", (), G, 14) for axis in ACCEL),
    *(Operation(axis, "", (), DPS, 14, needs_gyro=True) for axis in GYRO),
    Operation("magnitude", "channels", _PLAIN, G, 95),
    Operation("gyro_magnitude", "channels", _PLAIN, DPS, 95, needs_gyro=True),
    Operation("area", "channels", _PLAIN, G, 55),
    Operation("body_magnitude", "channels", _OF_BODY, G, 125),
    Operation("body_area", "channels", _OF_BODY, G, 55),
    Operation("vertical", "gravity", _IN_FRAME, G, 95),
    Operation("horizontal", "gravity", _IN_FRAME, G, 185),
    Operation("spin", "gravity", _IN_FRAME, DPS, 95, needs_gyro=True),
    Operation("sway", "gravity", _IN_FRAME, DPS, 185, needs_gyro=True),
    Operation("jerk", "gravity", _IN_FRAME, JERK, 125, is_shorter=True),
    Operation("jerk_3d", "gravity", _PLAIN, JERK, 125, is_shorter=True),
)

_ALONE, _WITH_ARGUMENTS = (CHANNELS,), (CHANNELS, ARGUMENTS)
_TEN_THOUSANDTHS, _ANGLE = Unit("", 10000), Unit("deg", 100)

STATISTICS = _by_name(
    Operation("mean", "statistics", _ALONE),
    Operation("min", "statistics", _ALONE, python_name="minimum"),
    Operation("max", "statistics", _ALONE, python_name="maximum"),
    Operation("std", "statistics", _ALONE, shares=_SPREAD),
    Operation("skewness", "statistics", _ALONE, _THOUSANDTHS, shares=_SHAPE),
    Operation("kurtosis", "statistics", _ALONE, Unit("", 100), shares=_SHAPE),
    Operation("correlation", "statistics", _ALONE, _THOUSANDTHS, 30, operands=2),
    Operation("autocorrelation", "statistics", _WITH_ARGUMENTS, _TEN_THOUSANDTHS, 30),
    Operation("peak_rate", "statistics", _ALONE, Unit("/s", 100), 16),
    Operation("jolt", "bursts", (WINDOW,), G, 50, operands=3),
    Operation("range", "bursts", _ALONE, python_name="span"),
    Operation("rms", "bursts", _ALONE, shares=_SPREAD),
    Operation("share_above", "bursts", _WITH_ARGUMENTS, _THOUSANDTHS, 16),
    Operation("share_below", "bursts", _WITH_ARGUMENTS, _THOUSANDTHS, 16),
    Operation("run_above", "bursts", _WITH_ARGUMENTS, Unit("s", 1000), 16),
    Operation("crossings", "bursts", _ALONE, _THOUSANDTHS, 16),
    Operation("peakiness", "bursts", (CHANNELS, WORK), _TEN_THOUSANDTHS, 600),
    Operation("percentile", "bursts", (CHANNELS, BUFFER, ARGUMENTS), shares=_SORTING),
    Operation("iqr", "bursts", (CHANNELS, BUFFER), shares=_SORTING),
    Operation("dominant_frequency", "spectrum", (SPECTRUM,), Unit("Hz", 100), shares=_TRANSFORM),
    Operation("band_energy", "spectrum", (SPECTRUM, ARGUMENTS), _THOUSANDTHS, shares=_TRANSFORM),
    Operation("spectral_entropy", "spectrum", (SPECTRUM,), _THOUSANDTHS, 140, shares=_TRANSFORM),
    Operation("up", "gravity", (GRAVITY, AXIS), Unit("", 16384)),
    Operation("tilt", "tilt", (MEANS, AXIS), _ANGLE),
    Operation("gyro_tilt", "tilt", (WINDOW, MEANS, AXIS), Unit("deg", 10), needs_gyro=True),
    Operation("complementary_tilt", "tilt", (WINDOW, MEANS, AXIS, LAST), _ANGLE, needs_gyro=True),
    Operation("level", "context", (SOURCES,), Unit("doublings", 1024)),
    Operation("difference", "context", (SOURCES,), operands=2),
    Operation("distance", "context", (SOURCES,), operands=6),
    # A model has many. In Python, where a call is slow, one call takes all that are ready.
    Operation("average", "context", (WINDOW, SOURCES, ARGUMENTS, LAST), python_name="averages"),
)
AVERAGE = STATISTICS["average"]
