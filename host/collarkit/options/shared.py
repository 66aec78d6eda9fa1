"""The value types and options that several commands share."""

import math
from pathlib import Path
from typing import Any

import click

from collarkit_codegen.spec.boards import BOARDS, NANO_33_IOT
from collarkit_codegen.spec.choices import AUTO, COMPILERS, LIBRARY_BOARD, RATES_HZ, STARTERS

from ..labels.ready_maps import READY_MAPS


class Number(click.FloatRange):
    """A range of floats that also rejects "nan", which click's own range accepts."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:  # noqa: ANN401
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


class _ModelPath(click.Path):
    """A model file, or the name of a built-in model."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:  # noqa: ANN401
        return Path(value) if str(value) in STARTERS else super().convert(value, param, ctx)


MODEL = _ModelPath(exists=True, dir_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PATH = click.Path(exists=True, path_type=Path)
OUTPUT = click.Path(path_type=Path)
SECONDS = Number(0, 3600, min_open=True)


def _class_map(context: click.Context, option: click.Parameter, name: str | None) -> Path | None:
    if isinstance(name, str) and name in READY_MAPS and not Path(name).is_file():
        return READY_MAPS[name]
    return None if name is None else Path(FILE.convert(name, option, context))


board_option = click.option(
    "--board", type=click.Choice(BOARDS), required=True, callback=lambda _, __, name: BOARDS[name]
)
# The command gets None for a library.
export_board_option = click.option(
    "--board",
    type=click.Choice([*BOARDS, LIBRARY_BOARD]),
    required=True,
    callback=lambda _, __, name: BOARDS.get(name),
)
default_board_option = click.option(
    "--board",
    type=click.Choice(BOARDS),
    default=NANO_33_IOT.name,
    show_default=True,
    callback=lambda _, __, name: BOARDS[name],
)
verify_port_option = click.option(
    "--port", metavar="PORT", help="Use the board on this port, not an emulator."
)
collar_option = click.option(
    "--collar",
    metavar="NAME",
    help="The collar's name. An existing collar keeps its key and calibration.",
)
classroom_option = click.option(
    "--classroom",
    is_flag=True,
    help="Set a MicroPython board up for the classroom: LEDs and a button, and no radio.",
)
force_option = click.option("--force", is_flag=True, help="Replace the output if it exists.")
classes_option = click.option(
    "--classes",
    metavar="TOML",
    callback=_class_map,
    help='A class map, of lines like resting = ["sleep", "sit"]; or `cat` for the built-in one.',
)
compiler_option = click.option(
    "--compiler",
    type=click.Choice([AUTO, *COMPILERS]),
    default=AUTO,
    help="What turns the trees into C.  [default: emlearn, or packed if that would not fit]",
)
window_option = click.option(
    "--window", type=SECONDS, default=2.0, metavar="S", help="Seconds in a window.  [default: 2]"
)
step_option = click.option(
    "--step",
    type=SECONDS,
    metavar="S",
    help="Seconds between windows.  [default: a quarter of a window. `train` takes a half "
    "where that scores about as well]",
)
model_rate_option = click.option(
    "--model-rate",
    type=click.Choice(RATES_HZ),
    help="The sensor's rate in Hz.  [default: chosen from the data and the board]",
)
