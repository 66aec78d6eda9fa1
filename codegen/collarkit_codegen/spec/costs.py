"""What a model's parts cost on each processor."""

from dataclasses import dataclass

from .catalogue import Feature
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


AVR = Costs(3700, 240, 28, tree=40, split=20, leaf=3, stack=240, packed=260, slowness=3.8)
CORTEX = Costs(3300, 110, 20, tree=30, split=18, leaf=4, stack=400, packed=260, slowness=1)

# In cycles on a Cortex-M0+. operations.py has those of each channel and statistic.
_MEANS_CYCLES = 33  # for each sample
_FEATURE_CYCLES = 220  # mostly division, whatever the window's length
SAMPLE_CYCLES = 300  # to add one sample to the window


def work(feature: Feature, window_samples: int) -> dict[object, int]:
    """The cycles per window of each computation that a feature needs, not counting its sources.

    A computation that features share has the same key in each, so merged results count it once.
    """
    operation = feature.operation
    each: dict[object, int] = {n: CHANNEL_OPERATIONS[n].cycles for n in feature.channels_read}
    if {Input.MEANS, Input.GRAVITY} & set(operation.inputs):
        each[Input.MEANS] = _MEANS_CYCLES
    if operation.shares:
        each[operation.shares, feature.channels] = operation.shares.cycles
    own = _FEATURE_CYCLES + operation.cycles * window_samples
    return {name: cycles * window_samples for name, cycles in each.items()} | {feature: own}
