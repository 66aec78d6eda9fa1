"""The MicroPython boards as a `Target`."""

from collections.abc import Sequence
from pathlib import Path

from ...errors import CollarError
from ...spec.boards import Board
from ...spec.choices import AUTO
from ...spec.collar import Collar
from ...spec.model import Model
from ...spec.sizing import check_fits
from .mpy_export import export_files

_MAIN = "main.py"


def check_model(model: Model, board: Board, compiler: str) -> list[str]:
    if compiler not in (AUTO, "packed"):
        raise CollarError(f"{compiler} writes C. MicroPython's trees are packed: drop --compiler.")
    check_fits(model, board, compiler)
    return []


def export(
    model: Model | None, board: Board, folder: Path, compiler: str, collar: Collar | None
) -> Path:
    export_files(model, folder, collar, classroom=collar is None)
    return folder / _MAIN


def how_to_upload(main: Path, board: Board) -> str:
    return (
        f"Wrote {main.parent}. In that folder, `mpremote cp -r lib main.py collar_settings.py :` "
        "puts it on the board, over any main.py there."
    )


def main_file(given: Path) -> Path | None:
    main = given / _MAIN if given.is_dir() else given
    return main if main.name == _MAIN and main.is_file() else None


def check_can_flash(board: Board, export_words: Sequence[str] = ()) -> None:
    """mpremote and mpy-cross are installed with collarkit, so nothing can be missing."""
