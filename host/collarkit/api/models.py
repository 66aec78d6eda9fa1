"""Loading, combining and exporting models. None of that needs pandas, which is slow to import."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path

from collarkit_codegen.errors import CollarError, os_errors_explained
from collarkit_codegen.output import check_folder
from collarkit_codegen.spec import model_file
from collarkit_codegen.spec.model import Model

from ..events.combine import check_is_one_event, combined
from ..options import shared
from ..options.keywords import parse

PathLike = str | os.PathLike[str]

_LOG = logging.getLogger("collarkit")


@os_errors_explained()
def load_model(path: PathLike) -> Model:
    """Loads a file that `Model.save` or `collarkit train` wrote."""
    return model_file.load_model(path_of(path, "A model"))


def model_of(model: Model | PathLike) -> Model:
    return model if isinstance(model, Model) else load_model(model)


def path_of(path: object, what: str) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise CollarError(f"{what} cannot be given as {type(path).__name__}. See help(collarkit).")
    return Path(path)


@os_errors_explained()
def combine(model: Model | PathLike, *events: Model | PathLike, board: str | None = None) -> Model:
    """Combines event models with an activity model, and checks that they all fit the board."""
    if not (beside := list(map(model_of, events))):
        raise CollarError("Give an event model too, after the activity model.")
    for number, one in enumerate(beside, 1):
        check_is_one_event(one, f"Event model {number}")
    target = parse({"board": board}, shared.default_board_option)["board"]
    return combined(model_of(model), beside, target)


@os_errors_explained()
def export(model: Model | PathLike | None, folder: PathLike, board: str, **options: object) -> Path:
    """Writes a sketch for the Arduino IDE, or a MicroPython board's files. Returns the main one.

    With `board="library"`, it writes the classifier alone as a C library, and returns its header.
    With `model=None`, a collar or a library gets the built-in `starter`, and a classroom board gets
    the lesson. The options are `compiler`, `collar`, `classroom` and `force`. A collar's export
    holds its secret key, so do not share it.
    """
    from ..link.export import export_firmware  # slow to import

    known = (shared.export_board_option, shared.compiler_option, shared.force_option)
    given = parse(
        {"board": board, **options}, *known, shared.collar_option, shared.classroom_option
    )
    check_folder(path := path_of(folder, "The folder"), force=given.pop("force"))
    exported = export_firmware(None if model is None else model_of(model), path, **given)
    log(exported.notes)
    return exported.main


def log(notes: Iterable[str]) -> None:
    """Logs the notes that a command would print. They show only if logging is set to INFO."""
    for note in notes:
        _LOG.info("%s", note)
