"""A package for each kind of board, which exports the firmware and puts it on the board.

`Board.target` names the package. Its `target` module has the functions that `Target` lists.
"""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from ..spec.boards import Board
    from ..spec.collar import Collar
    from ..spec.model import Model


class Target(Protocol):
    """What the commands need from each kind of board."""

    def check_model(self, model: Model, board: Board, compiler: str) -> list[str]:
        """Raises if the board cannot run the model. Otherwise returns any notes for the user."""

    def export(
        self, model: Model | None, board: Board, folder: Path, compiler: str, collar: Collar | None
    ) -> Path:
        """Writes the firmware, and returns its main file. No collar means classroom firmware."""

    def how_to_upload(self, main: Path, board: Board) -> str:
        """The instructions that `collarkit export` prints when it has finished."""

    def main_file(self, given: Path) -> Path | None:
        """An export's main file, given the export's folder or the file itself. Otherwise None."""

    def check_can_flash(self, board: Board, export_words: Sequence[str] = ()) -> None:
        """Raises if a tool for flashing is missing, and says how to get it.

        `export_words` are the arguments for `collarkit export` to write the same firmware.
        """


def target_of(board: Board) -> Target:
    """The board's target. It is imported on demand, because a target is slow to load."""
    return cast(Target, import_module(f".{board.target}.target", __name__))
