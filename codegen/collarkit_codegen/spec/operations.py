"""Every channel and statistic, each described once. docs/features.md defines their values.

A channel has one number for each sample of a window. A statistic has one number for the whole
window. It is computed from channels, or from other features, which are called its sources.

Each operation is implemented by three functions, called its kernels: one in C, one in
`collarkit.features` for numpy, and one in `collarkit_device` for MicroPython. `plan.py` decides
when each is called, and with which buffers.
"""

from dataclasses import dataclass
from enum import Enum, auto

ACCEL = ("ax", "ay", "az")
GYRO = ("gx", "gy", "gz")
AXES = ACCEL + GYRO


@dataclass(frozen=True)
class Unit:
    """The physical unit of a value, and the fixed-point scale at which it is stored."""

    name: str
    steps: int  # integer steps in one of this unit


G = Unit("g", 1000)
DPS = Unit("deg/s", 10)
JERK = Unit("g/s", 50)
_THOUSANDTHS = Unit("", 1000)


class Input(Enum):
    """A parameter of a kernel. Only C kernels are passed buffers; the others get their own."""

    WINDOW = auto()  # the samples
    MEANS = auto()  # the mean of each axis
    GRAVITY = auto()  # its direction and size, from the means
    CHANNELS = auto()  # the channels that the feature names
    SPECTRUM = auto()  # the spectrum of the feature's channel, which is held in the work buffer
    AXIS = auto()  # the number of the feature's channel, which is an axis of acceleration
    SOURCES = auto()  # the values of the features that it is made from
    ARGUMENTS = auto()  # the feature's constants, such as a lag
    LAST = auto()  # state: the feature's value in the window before
    BUFFER = auto()  # a channel's values. A statistic that is given this sorts it in place
    WORK = auto()  # the work buffer, which the kernel overwrites


WINDOW, MEANS, GRAVITY, CHANNELS, SPECTRUM, AXIS, SOURCES, ARGUMENTS, LAST, BUFFER, WORK = Input


@dataclass(frozen=True)
class SharedWork:
    """Work on a channel that is done once, however many of its statistics need it."""

    name: str
    cycles: int  # on a Cortex-M0+, for each sample


_SPREAD, _SHAPE = SharedWork("spread", 14), SharedWork("shape", 27)
_SORTING, _TRANSFORM = SharedWork("sorting", 170), SharedWork("spectrum", 520)


@dataclass(frozen=True)
class Operation:
    """One channel or statistic: where its kernels are, what they take, and what they cost."""

    name: str  # its C kernel is ck_NAME, or ck_channel_NAME
    module: str  # the name of the modules that hold its numpy and MicroPython kernels
    inputs: tuple[Input, ...]  # its kernels' parameters, in order
    unit: Unit | None = None  # None means the unit of the statistic's first channel or source
    cycles: int = 0  # on a Cortex-M0+, for each sample
    shares: SharedWork | None = None
    operands: int = 1  # how many channels or sources a statistic takes
    needs_gyro: bool = False
    is_shorter: bool = False  # a channel of changes has one value fewer than the window
    python_name: str = ""  # the numpy and MicroPython kernels' name, if it is not `name`

    @property
    def kernel(self) -> str:
        """The name of the numpy and MicroPython kernels."""
        return self.python_name or self.name

    @property
    def goes_first(self) -> bool:
        """Skewness and kurtosis also yield the deviation, so running them first saves a pass."""
        return self.shares is _SHAPE


def _by_name(*operations: Operation) -> dict[str, Operation]:
    return {operation.name: operation for operation in operations}


_FROM_SAMPLES, _WITH_MEANS = (WINDOW, BUFFER), (WINDOW, BUFFER, MEANS)
_WITH_GRAVITY = (WINDOW, BUFFER, GRAVITY)

# An axis is read in place from the window, so it needs neither a buffer nor a kernel of its own.
CHANNEL_OPERATIONS = _by_name(
    *(Operation(axis, "", (), G, 14) for axis in ACCEL),
    *(Operation(axis, "", (), DPS, 14, needs_gyro=True) for axis in GYRO),
    Operation("magnitude", "channels", _FROM_SAMPLES, G, 95),
    Operation("gyro_magnitude", "channels", _FROM_SAMPLES, DPS, 95, needs_gyro=True),
    Operation("area", "channels", _FROM_SAMPLES, G, 55),
    Operation("body_magnitude", "channels", _WITH_MEANS, G, 125),
    Operation("body_area", "channels", _WITH_MEANS, G, 55),
    Operation("vertical", "gravity", _WITH_GRAVITY, G, 68),
    Operation("horizontal", "gravity", _WITH_GRAVITY, G, 180),
    Operation("spin", "gravity", _WITH_GRAVITY, DPS, 55, needs_gyro=True),
    Operation("sway", "gravity", _WITH_GRAVITY, DPS, 167, needs_gyro=True),
    Operation("jerk", "gravity", _WITH_GRAVITY, JERK, 125, is_shorter=True),
    Operation("jerk_3d", "gravity", _FROM_SAMPLES, JERK, 125, is_shorter=True),
)

_CHANNELS_ONLY, _WITH_ARGUMENTS = (CHANNELS,), (CHANNELS, ARGUMENTS)
_TEN_THOUSANDTHS, _ANGLE = Unit("", 10000), Unit("deg", 100)

STATISTICS = _by_name(
    Operation("mean", "statistics", _CHANNELS_ONLY),
    Operation("min", "statistics", _CHANNELS_ONLY, python_name="minimum"),
    Operation("max", "statistics", _CHANNELS_ONLY, python_name="maximum"),
    Operation("std", "statistics", _CHANNELS_ONLY, shares=_SPREAD),
    Operation("skewness", "statistics", _CHANNELS_ONLY, _THOUSANDTHS, shares=_SHAPE),
    Operation("kurtosis", "statistics", _CHANNELS_ONLY, Unit("", 100), shares=_SHAPE),
    Operation("correlation", "statistics", _CHANNELS_ONLY, _THOUSANDTHS, 30, operands=2),
    Operation("autocorrelation", "statistics", _WITH_ARGUMENTS, _TEN_THOUSANDTHS, 12),
    Operation("peak_rate", "statistics", _CHANNELS_ONLY, Unit("/s", 100), 16),
    Operation("jolt", "bursts", (WINDOW,), G, 50, operands=3),
    Operation("range", "bursts", _CHANNELS_ONLY, python_name="span"),
    Operation("rms", "bursts", _CHANNELS_ONLY, shares=_SPREAD),
    Operation("share_above", "bursts", _WITH_ARGUMENTS, _THOUSANDTHS, 16),
    Operation("share_below", "bursts", _WITH_ARGUMENTS, _THOUSANDTHS, 16),
    Operation("run_above", "bursts", _WITH_ARGUMENTS, Unit("s", 1000), 16),
    Operation("crossings", "bursts", _CHANNELS_ONLY, _THOUSANDTHS, 16),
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
    # Averages depend on the window before, so numpy steps through all of a model's together.
    Operation("average", "context", (WINDOW, SOURCES, ARGUMENTS, LAST), python_name="averages"),
)
AVERAGE, AUTOCORRELATION = STATISTICS["average"], STATISTICS["autocorrelation"]
