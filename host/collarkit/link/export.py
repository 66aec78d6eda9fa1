"""Exporting a library, or firmware for a collar that this computer knows or then comes to know."""

from dataclasses import dataclass
from pathlib import Path

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import Board, is_classroom
from collarkit_codegen.spec.collar import Collar
from collarkit_codegen.spec.model import Model
from collarkit_codegen.spec.starter import model_to_run, starter_model
from collarkit_codegen.targets import target_of
from collarkit_codegen.targets.library.export import export_library, how_to_use

from .collars import collar_for_export, known_collars, known_names, save_collar


@dataclass(frozen=True)
class Exported:
    main: Path  # the file to open
    model: Model | None  # the one that it runs
    collar: Collar | None  # whose key it holds
    notes: list[str]
    instructions: str  # what to do with it


def export_firmware(
    model: Model | None,
    folder: Path,
    board: Board | None,
    compiler: str,
    collar: str | None,
    classroom: bool,
) -> Exported:
    """With no board, it writes the classifier alone, as a library."""
    if board is None:
        return _library(model, folder, compiler, collar, classroom)
    identity = None if is_classroom(board, classroom, collar) else collar_for_export(collar)
    model = model_to_run(model, classroom=identity is None)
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
    return Exported(main, model, identity, notes, target.how_to_upload(main, board))


def _library(
    model: Model | None, folder: Path, compiler: str, collar: str | None, classroom: bool
) -> Exported:
    if collar is not None or classroom:
        raise CollarError(
            "A library is the classifier alone, with no collar's key and no classroom. Leave out "
            f"{'--classroom' if classroom else '--collar'}, or give another --board."
        )
    from ..verification.self_test import known_answers  # slow to import

    model = model or starter_model()
    header = export_library(model, folder, compiler, known_answers(model))
    return Exported(header, model, None, [], how_to_use(header, model, compiler))
