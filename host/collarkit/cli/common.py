"""Options and printing that the commands share."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from collarkit_codegen.spec.boards import BOARDS
from collarkit_codegen.spec.choices import AUTO, COMPILERS, RATES_HZ

if TYPE_CHECKING:
    from collarkit_codegen.spec.model import Model


class Number(click.FloatRange):
    """click's own range lets "nan" through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:  # noqa: ANN401
        number = super().convert(value, param, ctx)
        if math.isnan(number):
            self.fail(f"{value!r} is not a number.", param, ctx)
        return number


FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
PATH = click.Path(exists=True, path_type=Path)
OUTPUT = click.Path(path_type=Path)
SECONDS = Number(0, 3600, min_open=True)


def _class_map(context: click.Context, option: click.Parameter, name: str | None) -> Path | None:
    if name == "cat" and not Path(name).is_file():
        return Path(__file__).parents[1] / "labels" / "cat.toml"
    return None if name is None else Path(FILE.convert(name, option, context))


model_argument = click.argument("model_path", metavar="MODEL", type=FILE)
optional_model_argument = click.argument("model_path", metavar="[MODEL]", type=FILE, required=False)
board_option = click.option(
    "--board", type=click.Choice(BOARDS), required=True, callback=lambda _, __, name: BOARDS[name]
)
port_option = click.option("--port", metavar="PORT", help="[default: the one board on USB]")
collar_option = click.option(
    "--collar", metavar="NAME", help="The collar's name. A known one keeps its key and calibration."
)
diary_option = click.option(
    "--diary", type=OUTPUT, metavar="FILE", help="[default: diary.sqlite in collarkit's own folder]"
)
paths_argument = click.argument("paths", metavar="PATH...", type=PATH, nargs=-1, required=True)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
force_option = click.option("--force", is_flag=True, help="Replace the output if it exists.")
classes_option = click.option(
    "--classes",
    metavar="TOML",
    callback=_class_map,
    help='A class map, of lines like resting = ["sleep", "sit"]; or `cat`, for a ready one.',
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
    help="Seconds between windows.  [default: a quarter of one]",
)
model_rate_option = click.option(
    "--model-rate",
    type=click.Choice(RATES_HZ),
    help="The sensor's rate in Hz.  [default: chosen from the data and the board]",
)


def note(lines: Iterable[str]) -> None:
    for line in lines:
        click.echo(f"Note: {line}", err=True)


def print_json(fields: dict[str, Any]) -> None:
    click.echo(json.dumps(fields, indent=2))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """The first column to the left, and the rest to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for name, *rest in cells:
        figures = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        click.echo("  ".join(["", name.ljust(widths[0]), *figures]))


def simulated(model: Model) -> str:
    """Goes after every figure from a model that never saw a real animal."""
    return " (simulated)" if model.simulated else ""


def diary_path(given: Path | None) -> Path:
    from ..home import home

    return given or home() / "diary.sqlite"


def load_optional(path: Path | None) -> Model | None:
    from collarkit_codegen.spec.model_file import load_model

    return load_model(path) if path else None
