"""Checking a board's answers against the computer's."""

from collections.abc import Callable

from collarkit_codegen.errors import os_errors_explained
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.model import Model
from collarkit_codegen.targets import target_of

from ..options import shared
from ..options.keywords import parse
from ..options.reading import reading_options
from ..recordings.recording import Recording
from ..verification.verdict import Verdict, runs_of
from .arguments import Data, recordings_of
from .models import PathLike, log, model_of


@os_errors_explained()
def verify(model: Model | PathLike, data: Data, board: str, **options: object) -> Verdict:
    """Runs recordings through the firmware, and compares every number with the computer's.

    A correct build has no `mismatches`. It runs in an emulator, or with `port` on your own board.
    The other options are `compiler`, and those of `read`.
    """
    known = (shared.board_option, shared.compiler_option, shared.verify_port_option)
    given = parse({"board": board, **options}, *known, reading_options)
    loaded, reading = model_of(model), given.pop("reading")
    log(target_of(given["board"]).check_model(loaded, given["board"], given["compiler"]))
    return run_verification(loaded, recordings_of(data, reading), **given)


def run_verification(
    model: Model,
    recordings: list[Recording],
    board: Board,
    compiler: str,
    port: str | None,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> Verdict:
    """Verifies on the board at `port`, or in an emulator if there is no port."""
    # The imports are local, so that checking a real board does not need the emulators.
    if not port:
        from ..emulation.verify import verify as verify_in_emulator

        return verify_in_emulator(model, recordings, board, compiler)
    from ..link.connection import Connection
    from ..link.usb import UsbTransport
    from ..link.verify import verify_on_board

    runs = runs_of(model, recordings)
    with Connection(UsbTransport(port)) as connection:
        return verify_on_board(model, runs, board, connection, progress)
