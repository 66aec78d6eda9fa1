"""Exporting firmware for a collar that this computer knows, or for a new one that it then knows."""

from dataclasses import dataclass
from pathlib import Path

from collarkit_codegen.spec.boards import Board, is_classroom
from collarkit_codegen.spec.choices import STARTER
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Model
from collarkit_codegen.spec.starter import starter_model
from collarkit_codegen.targets import target_of

from .collars import collar_for_export, known_collars, known_names, save_collar


@dataclass(frozen=True)
class Exported:
    main: Path  # the file to open
    collar: Collar | None  # whose key it holds
    notes: list[str]


def export_firmware(
    model: Model | None,
    folder: Path,
    board: Board,
    compiler: str,
    collar: str | None,
    classroom: bool,
) -> Exported:
    identity = None if is_classroom(board, classroom, collar) else collar_for_export(collar)
    model = model or (starter_model(STARTER) if identity else None)
    target = target_of(board)
    notes = target.check_model(model, board, compiler) if model else []
    main = target.export(model, board, folder, compiler, identity)
    if identity:
        if collar is None and known_collars():
            notes.append(
                f"This is a new collar, named {identity.name!r}, with a key and a pet of its own. "
                f"To update an existing one instead, give --collar one of {known_names()}."
            )
        save_collar(identity)
    return Exported(main, identity, notes)
