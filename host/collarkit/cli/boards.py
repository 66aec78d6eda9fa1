"""Commands that take a model to a board."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from collarkit_codegen.errors import CollarError
from collarkit_codegen.output import check_folder
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.energy import battery_sentence
from collarkit_codegen.targets import target_of

from ..loading.folders import find_recordings
from ..options import shared
from ..options.reading import reading_options
from ..recordings.options import Reading
from . import common
from .reading import note_reading, read_all

if TYPE_CHECKING:
    from ..verification.verdict import Verdict


@click.command()
@common.optional_model_argument
@shared.export_board_option
@shared.compiler_option
@click.option("-o", "output", type=shared.OUTPUT, metavar="DIR", required=True)
@shared.collar_option
@shared.classroom_option
@shared.force_option
def export(
    model_path: Path | None,
    board: Board | None,
    compiler: str,
    output: Path,
    collar: str | None,
    classroom: bool,
    force: bool,
) -> None:
    """Write a sketch that opens in the Arduino IDE, or the files for a MicroPython board.

    `--board library` writes the classifier alone, in portable C, for your own sketch on any board.

    With no MODEL, a collar or a library gets the built-in `starter`, and the classroom gets the
    lesson, which is taught on the board.

    Without --collar, each export of a collar makes a new one, with its own key and pet. To update
    a collar that you already have, give its name.
    """
    check_folder(output, force=force)
    from ..link.export import export_firmware

    model = common.load_optional(model_path)
    exported = export_firmware(model, output, board, compiler, collar, classroom)
    common.note(exported.notes)
    click.echo(exported.instructions)
    if board and exported.model and (identity := exported.collar):
        sensor = exported.model.sensor
        if battery := battery_sentence(board, sensor.axes == 6, sensor.rate_hz):
            click.echo(battery)
        wipes = " An upload wipes the collar's log: run `collarkit log --once` first."
        click.echo(
            f"It holds the key of the collar named {identity.name!r}, so keep it to yourself."
            + wipes * board.log_is_in_program_flash
        )


@click.command()
@common.model_argument
@common.paths_argument
@shared.board_option
@shared.compiler_option
@shared.verify_port_option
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

    from ..api.boards import run_verification

    model = load_model(model_path)
    common.note(target_of(board).check_model(model, board, compiler))
    recordings = read_all(find_recordings(paths), reading)
    with common.progress_bar("Sending", wanted=bool(port)) as progress:
        verdict = run_verification(model, recordings, board, compiler, port, progress)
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
