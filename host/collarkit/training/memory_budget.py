"""The memory that a board has for one model."""

from dataclasses import dataclass

from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.catalogue import Feature, with_sources
from collarkit_codegen.spec.choices import AUTO
from collarkit_codegen.spec.model import Sampling
from collarkit_codegen.spec.packed import ScoreBytes, most_tree_bytes

_FEATURES_SHARE = 0.65  # the most of a model's flash for features; the rest is kept for trees


@dataclass(frozen=True)
class MemoryBudget:
    """A board's flash and RAM for one model, with all that uses them besides features and trees."""

    board: Board
    sampling: Sampling
    labels: list[str]
    rules: int = 0
    events: int = 0
    compiler: str = AUTO
    most_features: int | None = None
    stillness: bool = False

    def body_bytes(self, features: list[Feature]) -> int:
        """The flash that these features leave for trees or centroids."""
        board = self.board
        used = sizing.pipeline_flash_bytes(
            board,
            with_sources(features),
            self.labels,
            self.rules,
            self.events,
            stillness=self.stillness,
        )
        return board.model_flash_bytes - used - (board.costs.packed or 0)

    def tree_bytes(self, leaves: int, score_bytes: ScoreBytes, *, mixed: bool) -> int:
        """An upper bound on the flash that a tree with this many leaves takes.

        `score_bytes` is the size of a leaf's score when it is packed. `mixed` means that its leaves
        may be of several classes, as they never are in boosting.
        """
        if self.board.costs.packed is None or self.compiler not in (AUTO, "packed"):
            return sizing.tree_flash_bytes(self.board, leaves - 1, leaves)
        return most_tree_bytes(leaves, len(self.labels), score_bytes, mixed=mixed)

    def has_room_for(self, features: list[Feature], *, centroids: bool = False) -> bool:
        """Whether these features fit, and leave enough flash for trees or a table of centroids."""
        board, every, classes = self.board, with_sources(features), len(self.labels)
        ram_bytes = sizing.pipeline_ram_bytes(board, self.sampling, every, classes, self.events)
        table_bytes = board.costs.routine + 2 * len(every) * (3 + classes)
        needed = table_bytes if centroids else (1 - _FEATURES_SHARE) * board.model_flash_bytes
        return (
            len(features) <= (self.most_features or len(features))
            and ram_bytes <= board.model_ram_bytes
            and self.body_bytes(features) >= needed
        )
