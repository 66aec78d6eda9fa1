"""Options and printing that the commands share."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..options import shared

if TYPE_CHECKING:
    from collarkit_codegen.spec.model import Model


model_argument = click.argument("model_path", metavar="MODEL", type=shared.MODEL)
optional_model_argument = click.argument(
    "model_path", metavar="[MODEL]", type=shared.MODEL, required=False
)
port_option = click.option("--port", metavar="PORT", help="[default: the one board on USB]")
diary_option = click.option(
    "--diary",
    type=shared.OUTPUT,
    metavar="FILE",
    help="[default: diary.sqlite in collarkit's own folder]",
)
paths_argument = click.argument(
    "paths", metavar="PATH...", type=shared.PATH, nargs=-1, required=True
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")


def note(lines: Iterable[str]) -> None:
    """Prints each line to standard error, so that it stays out of piped results."""
    for line in lines:
        click.echo(f"Note: {line}", err=True)


def print_json(fields: dict[str, Any]) -> None:
    click.echo(json.dumps(fields, indent=2))


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """Aligns the first column to the left, and the others to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for name, *rest in cells:
        figures = (cell.rjust(width) for cell, width in zip(rest, widths[1:], strict=True))
        click.echo("  ".join(["", name.ljust(widths[0]), *figures]))


def simulated(model: Model) -> str:
    """A suffix for any figure from a model that was trained on simulated data, or else nothing."""
    return " (simulated)" if model.simulated else ""


def diary_path(given: Path | None) -> Path:
    from ..home import home

    return given or home() / "diary.sqlite"


def load_optional(path: Path | None) -> Model | None:
    from collarkit_codegen.spec.model_file import load_model

    return load_model(path) if path else None


@contextmanager
def progress_bar(label: str, *, wanted: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with the number of steps done and the total."""
    hidden = not (wanted and sys.stderr.isatty())
    with click.progressbar(length=1000, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield lambda done, total: bar.update(1000 * done // total - bar.pos)
