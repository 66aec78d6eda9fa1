"""The settings for training."""

from dataclasses import dataclass, field

from collarkit_codegen.spec.boards import NANO_33_IOT, Board
from collarkit_codegen.spec.choices import AUTO, Kind

from ..features.settings import WindowSettings
from .balance import Balance
from .rules import RuleSettings


@dataclass(frozen=True)
class Options:
    """A `kind`, `feature_sets`, `smoothing` or `wait_s` of None is chosen by cross-validation."""

    board: Board = NANO_33_IOT
    compiler: str = AUTO  # the model must fit the board when built with this
    kind: Kind | None = None
    feature_sets: tuple[str, ...] | None = None
    most_features: int | None = None
    smoothing: int | None = None  # as a power of two
    wait_s: float | None = None
    gyro: bool = True
    windows: WindowSettings = field(default_factory=WindowSettings)
    balance: Balance = field(default_factory=Balance)
    fold_rare: bool = False
    random_split: bool = False
    rules: RuleSettings = field(default_factory=RuleSettings)
    simulated: bool = False
