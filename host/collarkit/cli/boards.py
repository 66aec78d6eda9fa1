"""Commands that take a model to a board."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from collarkit_codegen.errors import CollarError
from collarkit_codegen.output import check_folder
from collarkit_codegen.spec.boards import BOARDS, Board
from collarkit_codegen.targets import target_of

from ..loading.folders import find_recordings
from ..recordings.options import Reading
from . import common
from .reading import note_reading, read_all, reading_options

if TYPE_CHECKING:
    from collarkit_codegen.spec.model import Model

    from ..recordings.recording import Recording
    from ..verification.verdict import Verdict

classroom_option = click.option(
    "--classroom", is_flag=True, help="Give a MicroPython board the LEDs and button, not the radio."
)


def is_classroom(board: Board, asked: bool, collar: str | None) -> bool:
    """A board with no log always is."""
    if asked and not board.has_classroom:
        others = " or ".join(one.name for one in BOARDS.values() if one.has_classroom)
        raise CollarError(f"The {board.title} has no classroom. Use --board {others}.")
    if asked and collar:
        raise CollarError("A classroom board has no name or key. Give --classroom or --collar.")
    return asked or not board.has_log


@click.command()
@common.optional_model_argument
@common.board_option
@common.compiler_option
@click.option("-o", "output", type=common.OUTPUT, metavar="DIR", required=True)
@common.collar_option
@classroom_option
@common.force_option
def export(
    model_path: Path | None,
    board: Board,
    compiler: str,
    output: Path,
    collar: str | None,
    classroom: bool,
    force: bool,
) -> None:
    """Write a sketch that opens in the Arduino IDE, or the files for a MicroPython board.

    With no model, the classroom gets the lesson, which is taught on the board.
    """
    check_folder(output, force=force)

    from ..link.collars import collar_for_export, save_collar

    classroom = is_classroom(board, classroom, collar)
    identity = None if classroom else collar_for_export(collar)
    if model := common.load_optional(model_path):
        common.note(target_of(board).check_model(model, board, compiler))
    target = target_of(board)
    click.echo(target.how_to_upload(target.export(model, board, output, compiler, identity), board))
    if identity:
        save_collar(identity)
        wipes = " An upload wipes the collar's log: run `collarkit log --once` first."
        click.echo(
            f"It holds the key of the collar named {identity.name!r}, so keep it to yourself."
            + wipes * board.log_is_in_program_flash
        )


@click.command()
@common.model_argument
@common.paths_argument
@common.board_option
@common.compiler_option
@click.option("--port", metavar="PORT", help="Use the board on this port, not an emulator.")
@reading_options
@common.json_option
def verify(
    model_path: Path,
    paths: tuple[Path, ...],
    board: Board,
    compiler: str,
    port: str | None,
    reading: Reading,
    as_json: bool,
) -> None:
    """Check that the board's answers equal the host's.

    The recordings run through the exported code on an emulated processor or the MicroPython
    interpreter, or on the board at --port. Every feature, label and confidence is compared, and
    any mismatch is a failure.
    """
    from collarkit_codegen.spec.model_file import load_model

    from ..emulation import verify as verification

    model = load_model(model_path)
    common.note(target_of(board).check_model(model, board, compiler))
    recordings = read_all(find_recordings(paths), reading)
    if port:
        verdict = _verify_on_port(model, recordings, board, port)
    else:
        verdict = verification.verify(model, recordings, board, compiler)
    note_reading(recordings)
    if as_json:
        common.print_json({**_figures(verdict), "simulated": model.simulated})
    else:
        _print_verdict(verdict, board, common.simulated(model))
    if verdict.mismatches:
        raise CollarError(
            f"{verdict.mismatches:,} windows differ from the host's, first in "
            f"{verdict.first_mismatch}. Do not rely on this build: check that the firmware "
            "sources are unchanged, and report it with the model file."
        )


def _verify_on_port(model: Model, recordings: list[Recording], board: Board, port: str) -> Verdict:
    from ..link.connection import Connection
    from ..link.usb import UsbTransport
    from ..link.verify import verify_on_board
    from ..verification.verdict import runs_of

    runs = runs_of(model, recordings)
    samples = sum(len(run.samples) for _, run in runs)
    hidden = not sys.stderr.isatty()
    with (
        Connection(UsbTransport(port)) as connection,
        click.progressbar(length=samples, label="Sending", file=sys.stderr, hidden=hidden) as bar,
    ):
        return verify_on_board(model, runs, board, connection, bar.update)


def _figures(verdict: Verdict) -> dict[str, Any]:
    figures: dict[str, Any] = {
        "windows": verdict.windows,
        "mismatches": verdict.mismatches,
        "ran_on": verdict.ran_on,
    }
    if verdict.pipeline:
        largest = verdict.sketch or verdict.pipeline
        figures |= {
            "flash_bytes": largest.flash_bytes,
            "ram_bytes": largest.ram_bytes,
            "size_of": "sketch" if verdict.sketch else "pipeline",
            "pipeline_flash_bytes": verdict.pipeline.flash_bytes,
            "pipeline_ram_bytes": verdict.pipeline.ram_bytes,
            "cycles_per_second": verdict.cycles_per_second,
        }
    if verdict.heap_bytes:
        figures |= {"ram_bytes": verdict.heap_bytes, "size_of": "pipeline"}
    return figures


def _print_verdict(verdict: Verdict, board: Board, mark: str) -> None:
    click.echo(
        f"{verdict.windows:,} windows on {verdict.ran_on}{mark}: {verdict.mismatches:,} mismatches."
    )
    sizes = {"Window, features and model": verdict.pipeline, "Whole sketch": verdict.sketch}
    for title, size in sizes.items():
        if size:
            click.echo(
                f"{title}{mark}: {size.flash_bytes:,} of {board.flash_bytes:,} B flash, "
                f"{size.ram_bytes:,} of {board.ram_bytes:,} B RAM with the stack."
            )
    if verdict.heap_bytes:
        click.echo(f"Window, features and model{mark}: {verdict.heap_bytes:,} B of its heap.")
    if verdict.cycles_per_second:
        click.echo(f"{verdict.cycles_per_second:,} cycles for each second of data{mark}.")


COMMANDS = (export, verify)
