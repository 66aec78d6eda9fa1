"""Commands that use a board on a port, real or emulated."""

from __future__ import annotations

import os
from functools import partial
from pathlib import Path

import click

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import Board, is_classroom
from collarkit_codegen.spec.choices import AUTO
from collarkit_codegen.targets import target_of

from ..options import shared
from ..options.reading import reading_options
from ..recordings.options import Reading
from . import common
from .reading import read_one


@click.command()
@common.optional_model_argument
@shared.board_option
@common.port_option
@shared.compiler_option
@shared.collar_option
@shared.classroom_option
@common.diary_option
def flash(
    model_path: Path | None,
    board: Board,
    port: str | None,
    compiler: str,
    collar: str | None,
    classroom: bool,
    diary: Path | None,
) -> None:
    """Build the firmware, upload it, and check the board's answer.

    With no MODEL, a collar gets the built-in `starter`, and the classroom gets the lesson. For a
    dog or a larger animal, give `starter-large`. A collar's log is collected into the diary first,
    because an upload to the Nano 33 IoT wipes it.
    """
    from collarkit_codegen.spec.starter import model_to_run

    from ..link.flash import Flashing
    from ..link.flash_arduino import flash_arduino
    from ..link.flash_micropython import flash_micropython
    from ..link.usb import find_port

    classroom = is_classroom(board, classroom, collar)
    if model := model_to_run(common.load_optional(model_path), classroom=classroom):
        common.note(target_of(board).check_model(model, board, compiler))
    export_words = [str(model_path)] * bool(model_path) + ["--board", board.name]
    export_words += [] if classroom else _collar_words(collar)
    export_words += ["--compiler", compiler] * (compiler != AUTO)
    target_of(board).check_can_flash(board, export_words)
    port, diary_path = port or find_port(board), partial(common.diary_path, diary)
    flashing = Flashing(model, board, port, compiler, collar, classroom, diary_path, click.echo)
    {"arduino": flash_arduino, "micropython": flash_micropython}[board.target](flashing)


def _collar_words(name: str | None) -> list[str]:
    """`flash` recognises a collar, but an export that does not name it would make a new one."""
    from ..link.collars import known_collars

    if name is None and (known := known_collars()):
        name = known[0].name if len(known) == 1 else "NAME"
    return ["--collar", name] if name else []


@click.command()
@common.optional_model_argument
@shared.board_option
@click.option("--play", type=shared.FILE, help="Move the sensor as this recording does, in a loop.")
@click.option("--sketch", type=shared.PATH, help="Run this exported folder, with your changes.")
@click.option(
    "--speed",
    type=shared.Number(1, 100_000),
    default=1,
    help="Run up to this many times faster than real time.",
)
@click.option(
    "--collar", metavar="NAME", help="Use this known collar's identity.  [default: a new one]"
)
@shared.classroom_option
@shared.compiler_option
@reading_options
def emulate(
    model_path: Path | None,
    board: Board,
    play: Path | None,
    sketch: Path | None,
    speed: float,
    collar: str | None,
    classroom: bool,
    compiler: str,
    reading: Reading,
) -> None:
    """Run the real firmware on an emulated board.

    The first line of output is its port, for any command that takes --port. Until a program opens
    that, this terminal is the Serial Monitor.
    """
    if os.name != "posix":
        raise CollarError("emulate needs Linux or macOS. On Windows, run it under WSL.")
    if sketch and model_path:
        raise CollarError("An exported sketch has its own model. Give MODEL or --sketch, not both.")
    from collarkit_codegen.spec.collar import Collar
    from collarkit_codegen.spec.starter import model_to_run

    from ..emulation.boards import start_board
    from ..emulation.console import single_keys
    from ..emulation.motions import motions
    from ..emulation.serve import FACE_KEY, Server
    from ..link.collars import find_collar

    recording = read_one(play, reading) if play else None
    if recording:
        recording.check_units()
    choices = motions(recording)
    classroom = is_classroom(board, classroom, collar)
    identity = None if classroom else find_collar(collar) if collar else Collar(name="emulated")
    given = common.load_optional(model_path)
    if model := given if sketch else model_to_run(given, classroom=classroom):
        common.note(target_of(board).check_model(model, board, compiler))
    main = target_of(board).main_file(sketch) if sketch else None
    if sketch and not main:
        raise CollarError(f"{sketch} is not a sketch. Give a folder that `collarkit export` made.")
    emulated = start_board(board, model, compiler, main, identity)
    server = Server(emulated, choices, speed)
    click.echo(server.port.name)
    button = " Space is its button." if len(emulated.leds) > 1 else ""
    click.echo(f"An emulated {board.title}.{button} Ctrl-C ends it.")
    click.echo("Move as: " + ", ".join(f"{key} {one.name!r}" for key, one in enumerate(choices)))
    click.echo(
        f"The key {FACE_KEY} lays it still, each time on another face, as `calibrate` needs."
    )
    try:
        with single_keys():
            server.serve_forever()
    except KeyboardInterrupt:
        click.echo()


COMMANDS = (flash, emulate)
