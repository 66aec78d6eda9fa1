"""The memory that a board has for one model, and choosing the features that fit it best."""

from dataclasses import dataclass

from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.catalogue import Feature, with_sources
from collarkit_codegen.spec.choices import AUTO
from collarkit_codegen.spec.costs import work
from collarkit_codegen.spec.model import Sampling

from ..arrays import Floats

_FEATURES_SHARE = 0.65  # of the flash, which leaves the rest for the trees


@dataclass(frozen=True)
class MemoryBudget:
    """The flash and RAM for one model, and what will take them besides its features and trees."""

    board: Board
    sampling: Sampling
    labels: list[str]
    rules: int = 0
    events: int = 0
    compiler: str = AUTO
    most_features: int | None = None

    def body_bytes(self, features: list[Feature]) -> int:
        """The flash that these features leave for trees or centroids."""
        board = self.board
        used = sizing.pipeline_flash_bytes(
            board, with_sources(features), self.labels, self.rules, self.events
        )
        return board.model_flash_bytes - used - (board.costs.packed or 0)

    def tree_bytes(self, leaves: int, *, votes: bool, one_class: bool) -> int:
        """The most that a tree of so many leaves can take."""
        if self.board.costs.packed is None or self.compiler not in (AUTO, "packed"):
            return sizing.tree_flash_bytes(self.board, leaves - 1, leaves)
        # Extra words: for long jumps, and for pairs of classes that do not fit in six bits.
        extra = leaves // 10 + (leaves // 2 if len(self.labels) > 7 and not one_class else 0)
        return 2 * (1 + 2 * (leaves - 1) + extra + (0 if votes else leaves))

    def holds(self, features: list[Feature], *, as_table: bool = False) -> bool:
        """With `as_table`, also centroids of them."""
        board, every, classes = self.board, with_sources(features), len(self.labels)
        ram_bytes = sizing.pipeline_ram_bytes(board, self.sampling, every, classes, self.events)
        table_bytes = board.costs.routine + 2 * len(every) * (3 + classes)
        needed = table_bytes if as_table else (1 - _FEATURES_SHARE) * board.model_flash_bytes
        return (
            len(features) <= (self.most_features or len(features))
            and ram_bytes <= board.model_ram_bytes
            and self.body_bytes(features) >= needed
        )


def select(
    features: list[Feature], worth: Floats, budget: MemoryBudget, *, as_table: bool
) -> list[int]:
    """The positions of those to keep. Each turn takes the most worth for its cycles, and work that
    a chosen feature has paid for is free to the rest.
    """
    window = budget.sampling.window_samples
    needs = [
        {name: cycles for own in with_sources([f]) for name, cycles in work(own, window).items()}
        for f in features
    ]
    # A place costs memory too, so the cheapest features do not win by that alone.
    place = sum(sum(own.values()) for own in needs) / len(needs)
    paid: set[object] = set()
    chosen: list[int] = []
    waiting = [index for index in range(len(features)) if worth[index] > 0]

    def value(index: int) -> float:
        unpaid = sum(cycles for name, cycles in needs[index].items() if name not in paid)
        return float(worth[index] / (place + unpaid))

    while waiting and len(chosen) != budget.most_features:
        waiting.remove(best := max(waiting, key=value))
        if not chosen or budget.holds([features[i] for i in [*chosen, best]], as_table=as_table):
            chosen.append(best)
            paid |= set(needs[best])
    return sorted(chosen)
