"""The options that `train` and `sweep` share."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from collarkit_codegen.spec.boards import BOARDS, NANO_33_IOT
from collarkit_codegen.spec.catalogue import SETS
from collarkit_codegen.spec.choices import AUTO, KINDS


def _sets(_: object, __: object, text: str) -> tuple[str, ...] | None:
    names = tuple(name.strip().lower() for name in text.replace("+", ",").split(","))
    if names == (AUTO,):
        return None
    if unknown := [name for name in names if name not in SETS]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(SETS)}.")
    return names


board_option = click.option(
    "--board",
    type=click.Choice(BOARDS),
    default=NANO_33_IOT.name,
    show_default=True,
    callback=lambda _, __, name: BOARDS[name],
)
kind_option = click.option(
    "--model",
    "kind",
    type=click.Choice([AUTO, *KINDS]),
    default=AUTO,
    show_default=True,
    callback=lambda _, __, name: None if name == AUTO else name,
)
features_option = click.option(
    "--features",
    "sets",
    default=AUTO,
    metavar="SET,...",
    callback=_sets,
    help=f"Of {', '.join(SETS)}.  [default: chosen by validation]",
)
gyro_option = click.option("--no-gyro", is_flag=True, help="Use the accelerometer alone.")
balance_option = click.option(
    "--balance",
    type=click.Choice(["weights", "resample"]),
    default="weights",
    show_default=True,
    help="resample thins common classes, and fills up rare ones by SMOTE.",
)
FEATURE_COUNT = click.IntRange(1, 255)
CLASS_TARGET = click.IntRange(10, 200_000)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function that takes the steps done, and in all."""
    hidden = not sys.stderr.isatty()
    with click.progressbar(length=1000, label=label, file=sys.stderr, hidden=hidden) as bar:
        yield lambda done, total: bar.update(1000 * done // total - bar.pos)
