"""What a model's parts cost on each processor."""

from dataclasses import dataclass

from .catalogue import Feature, with_sources
from .operations import CHANNEL_OPERATIONS, Input


@dataclass(frozen=True)
class Costs:
    """Upper bounds in bytes, fitted to real builds. The tests check them against real builds."""

    runtime: int  # flash for the window, the arithmetic and the decision
    routine: int  # flash for each kind of channel or statistic
    feature: int  # flash for each call that computes a feature or a channel
    tree: int  # flash for each tree, split and leaf, when trees are compiled to code
    split: int
    leaf: int
    stack: int  # RAM for the pipeline's calls and small variables
    packed: int | None = None  # flash for the code that walks packed trees; None if unsupported
    slowness: float | None = None  # cycles needed, relative to a Cortex-M0+; None if unknown


# Training fills an UNO to within a few bytes, so raising one of these would refuse existing models.
AVR = Costs(3700, 230, 28, tree=40, split=20, leaf=3, stack=240, packed=260, slowness=3.8)
CORTEX = Costs(3300, 110, 20, tree=30, split=18, leaf=4, stack=400, packed=260, slowness=1)

# In cycles on a Cortex-M0+. operations.py has those of each channel and statistic.
_MEANS_CYCLES = 21  # for each sample
_FEATURE_CYCLES = 200  # mostly division, whatever the window's length
_DERIVED_CYCLES = 70  # for a feature that is computed from other features
SAMPLE_CYCLES = 300  # to add one sample to the window


def all_work(features: list[Feature], window_samples: int) -> dict[object, int]:
    """The cycles per window of each computation that some features and their sources need.

    A computation has the same key whichever feature needs it, so merged results count it once.
    """
    each = (_work(feature, window_samples) for feature in with_sources(features))
    return {name: cycles for own in each for name, cycles in own.items()}


def _work(feature: Feature, window_samples: int) -> dict[object, int]:
    operation = feature.operation
    each: dict[object, int] = {n: CHANNEL_OPERATIONS[n].cycles for n in feature.channels_read}
    if {Input.MEANS, Input.GRAVITY} & set(operation.inputs):
        each[Input.MEANS] = _MEANS_CYCLES
    if operation.shares:
        each[operation.shares, feature.channels] = operation.shares.cycles
    own = _DERIVED_CYCLES if feature.sources else _FEATURE_CYCLES
    own += operation.cycles * window_samples
    return {name: cycles * window_samples for name, cycles in each.items()} | {feature: own}
