"""The steps that compute some features, in order, with their buffers.

numpy, C and MicroPython all follow this plan, so they cannot disagree about what is computed when.
For each window:

1. The gate feature, if the model has one. If it is at or below the model's threshold, steps 2 and 3
   are skipped, and their features are 0.
2. The values that all blocks share: the means of the axes, and gravity.
3. The blocks. Each computes some channels and their statistics. The next block reuses the buffers.
4. The features that are computed from other features, in stages.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from .catalogue import GATE, Feature
from .operations import (
    AUTOCORRELATION,
    AVERAGE,
    BUFFER,
    CHANNEL_OPERATIONS,
    GRAVITY,
    MEANS,
    SPECTRUM,
    WORK,
    Input,
)


@dataclass(frozen=True)
class Transform:
    """A step that finds a channel's spectrum, for the steps that follow it."""

    channel: str


@dataclass(frozen=True)
class Block:
    """Channels that are needed at the same time, and the steps that read them."""

    buffers: dict[str, int | None]  # channel -> buffer number, or None for an axis read in place
    steps: list[Feature | Transform]

    @property
    def features(self) -> list[Feature]:
        return [step for step in self.steps if isinstance(step, Feature)]


@dataclass(frozen=True)
class Plan:
    """The order in which a model's features are computed for each window."""

    gate: Feature | None
    blocks: list[Block]
    stages: list[list[Feature]]  # each has one statistic, and reads only what came before it

    @property
    def window_features(self) -> list[Feature]:
        """The features that the blocks compute from the window's samples."""
        return [feature for block in self.blocks for feature in block.features]

    @property
    def buffer_count(self) -> int:
        used = {buffer for block in self.blocks for buffer in block.buffers.values()}
        return len(used - {None})

    @property
    def mean_axes(self) -> int:
        """How many axes' means are needed. Only the tilts read those of the gyroscope."""
        operations = (feature.operation for feature in self.window_features)
        return 6 if any(one.needs_gyro and MEANS in one.inputs for one in operations) else 3

    @cached_property
    def needs(self) -> set[Input]:
        """Every input of the blocks' kernels, and whatever those inputs are computed from."""
        operations = [feature.operation for feature in self.window_features]
        operations += [CHANNEL_OPERATIONS[name] for block in self.blocks for name in block.buffers]
        needs = {given for operation in operations for given in operation.inputs}
        return needs | {made_from for given, made_from in _MADE_FROM.items() if given in needs}


_MADE_FROM = {GRAVITY: MEANS, SPECTRUM: WORK}


def work_words(window_samples: int) -> int:
    """The size of the work buffer, in 32-bit words. A spectrum needs the most."""
    return 2 << (window_samples - 1).bit_length()


def make_plan(features: list[Feature], *, gated: bool = False) -> Plan:
    """The features must include all of their sources."""
    gate = next((feature for feature in features if gated and feature.name == GATE), None)
    window_features = [
        feature for feature in features if not feature.sources and feature is not gate
    ]
    blocks = list(map(_block, _sharing_channels(window_features)))
    return Plan(gate, blocks, list(_stages([feature for feature in features if feature.sources])))


def _sharing_channels(features: list[Feature]) -> Iterable[list[Feature]]:
    """Groups them so that each channel is made only once. A correlation joins two groups."""
    group_of = {name: name for feature in features for name in feature.channels_read}
    for names in (feature.channels_read for feature in features):
        if len(joined := {group_of[name] for name in names}) > 1:
            group_of |= {name: min(joined) for name, group in group_of.items() if group in joined}
    groups: dict[str, list[Feature]] = {}
    for feature in features:
        names = feature.channels_read
        groups.setdefault(group_of[names[0]] if names else "", []).append(feature)
    return groups.values()


def _order_in_block(feature: Feature) -> tuple[int, str]:
    """A sort key. The spectrum is held in the work buffer, so its readers run together, after any
    kernel that overwrites that buffer. Percentiles sort the channel in place, so they run last.
    Autocorrelations run as late as they can, since C has a quicker way for those that end a block.
    """
    operation = feature.operation
    if SPECTRUM in operation.inputs:
        return 3, feature.channels[0]
    if BUFFER in operation.inputs:
        return 4, ""
    return 0 if operation.goes_first else 2 if operation is AUTOCORRELATION else 1, ""


def _block(features: list[Feature]) -> Block:
    names = dict.fromkeys(name for feature in features for name in feature.channels_read)
    sorted_names = {f.channels[0] for f in features if BUFFER in f.operation.inputs}
    held = [n for n in names if BUFFER in CHANNEL_OPERATIONS[n].inputs or n in sorted_names]
    steps: list[Feature | Transform] = []
    for feature in sorted(features, key=_order_in_block):
        if SPECTRUM in feature.operation.inputs and Transform(feature.channels[0]) not in steps:
            steps.append(Transform(feature.channels[0]))
        steps.append(feature)
    return Block({name: held.index(name) if name in held else None for name in names}, steps)


def _stages(waiting: list[Feature]) -> Iterator[list[Feature]]:
    """Groups the features by statistic, so that each stage needs only the stages before it.

    Averages are put off while anything else is ready, so that they fall into the fewest stages.
    """
    while waiting:
        unmade = {feature.name for feature in waiting}
        ready = [f for f in waiting if unmade.isdisjoint(source.name for source in f.sources)]
        statistic = min(ready, key=lambda feature: feature.operation is AVERAGE).statistic
        yield (stage := [feature for feature in ready if feature.statistic == statistic])
        made = {feature.name for feature in stage}
        waiting = [feature for feature in waiting if feature.name not in made]
