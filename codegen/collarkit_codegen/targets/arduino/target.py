"""The Arduino boards as a `Target`."""

from pathlib import Path

from ...spec.boards import Board
from ...spec.model import Model
from ...spec.sizing import check_fits, choose_compiler
from .build import check_can_flash
from .export import export_sketch as export

__all__ = ["check_can_flash", "check_model", "export", "how_to_upload", "main_file"]


def check_model(model: Model, board: Board, compiler: str) -> list[str]:
    check_fits(model, board, compiler)
    if compiler != choose_compiler(model, board, compiler) == "packed":
        return [f"emlearn's code would not fit the {board.title}, so the trees are packed."]
    return []


def how_to_upload(main: Path, board: Board) -> str:
    return f"Wrote {main}. Open it in the Arduino IDE, and upload it to the {board.title}."


def main_file(given: Path) -> Path | None:
    main = given / f"{given.resolve().name}.ino" if given.is_dir() else given
    return main if main.match("*.ino") and main.is_file() else None
