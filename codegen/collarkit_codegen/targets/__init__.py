"""A package for each kind of board, which exports the firmware and puts it on the board.

A board's row names its target. Each package's `target` module has the functions of `Target`.
"""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Protocol, cast

if TYPE_CHECKING:
    from ..spec.boards import Board
    from ..spec.collar import Collar
    from ..spec.model import Model


class Target(Protocol):
    def check_model(self, model: Model, board: Board, compiler: str) -> list[str]:
        """Refuses one that the board cannot run. Returns any notes for the user."""

    def export(
        self, model: Model | None, board: Board, folder: Path, compiler: str, collar: Collar | None
    ) -> Path:
        """Returns the main file. With no collar, it exports the classroom."""

    def how_to_upload(self, main: Path, board: Board) -> str:
        """What `export` tells the user."""

    def main_file(self, given: Path) -> Path | None:
        """Of an export, given its folder or that file itself. None if it is neither."""

    def check_can_flash(self, board: Board, model_path: Path | None) -> None:
        """Names any tool that is missing."""


def target_of(board: Board) -> Target:
    """Imported only now, since a target is slow to load."""
    return cast(Target, import_module(f".{board.target}.target", __name__))
