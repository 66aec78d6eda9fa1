"""The features by name. docs/features.md defines them.

Most features are a statistic of a channel. The rest are computed from other features, which are
called their sources.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from .operations import (
    ACCEL,
    AXES,
    CHANNEL_OPERATIONS,
    GYRO,
    JERK,
    STATISTICS,
    Input,
    Operation,
    Unit,
)

GATE = "jolt"  # a gated model measures this first, and skips its costly features if it is low


@dataclass(frozen=True)
class Feature:
    """One input of a model: a statistic from operations.py, applied to channels or to sources."""

    name: str
    statistic: str
    channels: tuple[str, ...] = ()
    arguments: tuple[int, ...] = ()  # such as a lag, or a threshold in the channel's integer units
    sources: tuple["Feature", ...] = ()

    def __post_init__(self) -> None:
        """Rejects a feature that the kernels cannot compute, so runtimes need no checks."""
        inputs = self.operation.inputs
        operands, others = (self.channels, self.sources)[:: -1 if Input.SOURCES in inputs else 1]
        if others or len(operands) != self.operation.operands:
            raise ValueError(f"{self.name} has the wrong channels or sources for its statistic")
        if bool(self.arguments) != (Input.ARGUMENTS in inputs):
            raise ValueError(f"{self.name} has the wrong arguments for its statistic")
        if not self.channels_read and not set(self.channels) <= set(ACCEL):
            raise ValueError(f"{self.name} can only be taken of an axis of acceleration")
        if len({CHANNEL_OPERATIONS[name].is_shorter for name in self.channels}) > 1:
            raise ValueError(f"{self.name}'s channels differ in length")

    @property
    def operation(self) -> Operation:
        return STATISTICS[self.statistic]

    @property
    def channels_read(self) -> tuple[str, ...]:
        """The channels that must be computed. A tilt names an axis, but reads only the means."""
        inputs = self.operation.inputs
        return self.channels if Input.CHANNELS in inputs or Input.SPECTRUM in inputs else ()

    @property
    def needs_every_window(self) -> bool:
        """Whether it reads the samples and also its own last value, so a gate must not skip it."""
        return not self.sources and Input.LAST in self.operation.inputs

    @property
    def needs_gyro(self) -> bool:
        return (
            self.operation.needs_gyro
            or any(CHANNEL_OPERATIONS[name].needs_gyro for name in self.channels)
            or any(source.needs_gyro for source in self.sources)
        )

    @property
    def unit(self) -> Unit:
        first = self.sources[0] if self.sources else CHANNEL_OPERATIONS[self.channels[0]]
        unit = self.operation.unit or first.unit
        assert unit  # every channel has one
        return unit


def with_sources(features: Iterable[Feature]) -> list[Feature]:
    """The features and all of their sources, without repeats. Sources come before their users."""
    ordered: dict[Feature, None] = {}
    for feature in features:
        ordered |= dict.fromkeys([*with_sources(feature.sources), feature])
    return list(ordered)


def _of(channel: str, statistic: str, *arguments: int, name: str = "") -> Feature:
    return Feature(f"{channel}_{name or statistic}", statistic, (channel,), arguments)


def _lag(channel: str, lag: int) -> Feature:
    return _of(channel, "autocorrelation", lag, name=f"lag_{lag}")


def _level(source: Feature) -> Feature:
    return Feature(f"{source.name}_level", "level", sources=(source,))


def _average(source: Feature, windows: int) -> Feature:
    return Feature(f"{source.name}_over_{windows}", "average", (), (windows,), (source,))


def _ratio(one: Feature, two: Feature) -> Feature:
    """A level is a logarithm, so the difference of two levels is the logarithm of their ratio."""
    return Feature(f"{one.name}_to_{two.name}", "difference", sources=(_level(one), _level(two)))


_BASIC = ("mean", "min", "max", "std", "skewness", "kurtosis")

_AXES_SET = [
    *(_of(axis, statistic) for axis in AXES for statistic in _BASIC),
    *(
        Feature(f"{one}_{two}_correlation", "correlation", (one, two))
        for sensor in (ACCEL, GYRO)
        for one, two in combinations(sensor, 2)
    ),
    Feature("sma", "mean", ("area",)),
    Feature("odba", "mean", ("body_area",)),
    Feature("vdba", "mean", ("body_magnitude",)),
    _of("magnitude", "mean"),
    *(
        Feature(f"{statistic}_{letter}", statistic, (f"a{letter}",))
        for statistic in ("tilt", "gyro_tilt", "complementary_tilt")
        for letter in "xy"
    ),
]

_CLASSROOM_SET = [
    Feature("strength", "std", ("magnitude",)),
    Feature("rhythm", "peak_rate", ("magnitude",)),
]

_GRAVITY_CHANNELS = ("vertical", "horizontal", "jerk", "spin", "sway")
_GRAVITY_SET = [
    feature
    for channel in _GRAVITY_CHANNELS
    for feature in (*(_of(channel, one) for one in _BASIC), _lag(channel, 1), _lag(channel, 3))
    if feature.name != "vertical_mean"  # gravity is the mean, so this is always 0
]

_POSTURE_SET = [Feature(f"up_{axis[1]}", "up", (axis,)) for axis in ACCEL]

# Ratios describe the kind of movement regardless of its strength, which differs between animals.
_RATIOS = [
    _ratio(_of("vertical", "std"), _of("horizontal", "mean")),
    _ratio(_of("jerk", "mean"), _of("horizontal", "mean")),
    _ratio(_of("jerk", "mean"), _of("vertical", "std")),
    _ratio(_of("jerk", "std"), _of("jerk", "mean")),
    _ratio(_of("sway", "mean"), _of("jerk", "mean")),
    _ratio(_of("spin", "std"), _of("sway", "mean")),
]
_AVERAGED = [
    *(_level(feature) for feature in _GRAVITY_SET if feature.statistic in ("mean", "std")),
    *(feature for feature in _GRAVITY_SET if feature.statistic == "autocorrelation"),
    *_RATIOS,
]
_CONTEXT_SET = [
    *_GRAVITY_SET,
    *(_lag(channel, lag) for channel in _GRAVITY_CHANNELS for lag in (2, 5, 7)),
    *_RATIOS,
    *(_average(feature, windows) for feature in _AVERAGED for windows in (4, 32)),
    *(
        Feature(
            f"tilt_from_last_{windows}",
            "distance",
            sources=(*_POSTURE_SET, *(_average(up, windows) for up in _POSTURE_SET)),
        )
        for windows in (8, 255)
    ),
]

_BARK_SET = [
    *(_of("jerk_3d", statistic) for statistic in ("max", "mean", "std")),
    *(_of("jerk_3d", "percentile", percent, name=f"p{percent}") for percent in (75, 95)),
    _of("jerk_3d", "share_above", 3 * JERK.steps, name="share_above_3"),
    *(_of("jerk_3d", "run_above", n * JERK.steps, name=f"run_above_{n}") for n in (3, 8)),
    _of("jerk_3d", "peakiness"),
    *(_of("magnitude", statistic) for statistic in ("mean", "std", "max", "range")),
    *(_of("magnitude", "percentile", percent, name=f"p{percent}") for percent in (75, 95)),
    *(_of("magnitude", statistic) for statistic in ("iqr", "rms")),
    _of("magnitude", "share_below", 1100, name="share_still"),
    *(_of("gyro_magnitude", statistic) for statistic in ("max", "mean", "std")),
    Feature("dominant_frequency", "dominant_frequency", ("magnitude",)),
    *(
        Feature(f"energy_{low}_{high}_hz", "band_energy", ("magnitude",), (low, high))
        for low, high in ((0, 2), (2, 5), (5, 15))
    ),
    Feature("spectral_entropy", "spectral_entropy", ("magnitude",)),
    _of("magnitude", "crossings"),
    _lag("magnitude", 1),
]

_BARK_CONTEXT_SET = [
    *_BARK_SET,
    *(
        _average(_level(_of(channel, "mean")), windows)
        for channel in ("jerk_3d", "gyro_magnitude")
        for windows in (4, 32)
    ),
]

# The features that a model may be trained on. Sources that a set does not list are computed too,
# but the classifier does not read them.
SETS = {
    "axes": _AXES_SET,
    "classroom": _CLASSROOM_SET,
    "gravity": _GRAVITY_SET,
    "context": _CONTEXT_SET,
    "posture": _POSTURE_SET,
    "bark": _BARK_SET,
    "bark-context": _BARK_CONTEXT_SET,
}
_ALL = [Feature(GATE, "jolt", ACCEL), *(feature for one in SETS.values() for feature in one)]
FEATURES = {feature.name: feature for feature in with_sources(_ALL)}


def feature_set(*names: str, gyro: bool) -> list[Feature]:
    """The union of the named sets. Without `gyro`, features that need a gyroscope are left out."""
    chosen = dict.fromkeys(feature for name in names for feature in SETS[name])
    return [feature for feature in chosen if gyro or not feature.needs_gyro]


def axes_needed(features: list[Feature]) -> int:
    return 6 if any(feature.needs_gyro for feature in features) else 3


def band_notes(features: list[Feature], rate_hz: float) -> list[str]:
    """A warning for each band energy whose band reaches above the Nyquist frequency."""
    return [
        f"At {rate_hz:.3g} Hz there is nothing above {rate_hz / 2:.3g} Hz, so {feature.name} "
        "covers only that much of its band."
        for feature in features
        if feature.statistic == "band_energy" and feature.arguments[1] > rate_hz / 2
    ]
