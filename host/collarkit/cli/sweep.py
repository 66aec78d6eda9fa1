"""The command that compares settings."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Literal

import click

from collarkit_codegen.output import check_file, new_file
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.choices import Kind

from ..loading.folders import find_recordings
from ..options import shared, training
from ..options.reading import reading_options
from ..recordings.options import Reading
from . import common
from .reading import note_reading, read_all

Command = Callable[..., None]


def _values(
    flag: str, kind: shared.Number | click.IntRange, text: str
) -> Callable[[Command], Command]:
    """An option that takes a list of values, separated by commas."""

    def parse(context: click.Context, option: click.Parameter, given: str | None) -> list[float]:
        return [kind(word.strip(), option, context) for word in given.split(",")] if given else []

    return click.option(flag, metavar="A,B,...", callback=parse, help=text)


@click.command()
@common.paths_argument
@shared.classes_option
@shared.default_board_option
@training.kind_option
@training.features_option
@training.gyro_option
@training.balance_option
@shared.model_rate_option
@_values("--window", shared.SECONDS, "Seconds in a window.")
@_values("--step", shared.SECONDS, "Seconds between windows.")
@_values(
    "--group-size", click.IntRange(0, 100), "How far a window's sample count may be off, in %."
)
@_values("--class-target", training.CLASS_TARGET, "The most windows to use of each class.")
@_values("--max-features", training.FEATURE_COUNT, "The most features to keep.")
@reading_options
@click.option("-o", "output", type=shared.OUTPUT, metavar="HTML", help="Also write a plot.")
@common.json_option
@shared.force_option
def sweep(
    paths: tuple[Path, ...],
    classes: Path | None,
    board: Board,
    kind: Kind | None,
    sets: tuple[str, ...] | None,
    no_gyro: bool,
    balance: Literal["weights", "resample"],
    model_rate: int | None,
    reading: Reading,
    output: Path | None,
    as_json: bool,
    force: bool,
    **lists: list[float],
) -> None:
    """Compare settings, one at a time.

    Give lists for the settings to try. With none, it tries typical values of all five.
    """
    files = find_recordings(paths)
    if output:
        check_file(output, force=force, inputs=[*files, *filter(None, [classes])])
    from ..features.settings import WindowSettings
    from ..labels.class_map import read_class_map
    from ..training import sweep as sweeping
    from ..training.balance import Balance
    from ..training.options import Options
    from ..training.report import CONDITIONS_EXPLAINED

    values = {name: tuple(lists[name]) for name in sweeping.SETTINGS if lists[name]}
    values = values or {name: one.usual_values for name, one in sweeping.SETTINGS.items()}
    options = Options(
        board=board,
        kind=kind,
        feature_sets=sets,
        gyro=not no_gyro,
        windows=WindowSettings(rate_hz=model_rate),
        balance=Balance(balance),
    )
    class_map, recordings = read_class_map(classes) if classes else None, read_all(files, reading)
    with common.progress_bar("Sweeping") as progress:
        result = sweeping.run_sweep(recordings, class_map, options, values, progress)
    if output:
        with new_file(output) as draft:
            draft.write_text(sweeping.render_sweep(result), encoding="utf-8")
    note_reading(recordings)
    common.note([*result.notes, *sweeping.failures(result)])
    if as_json:
        names = ("setting", "value", "scores", "kept", "failure")
        points = [{name: getattr(point, name) for name in names} for point in result.points]
        common.print_json({"description": result.description, "points": points})
        return
    click.echo(f"{result.description} {CONDITIONS_EXPLAINED}")
    common.print_table(sweeping.sweep_rows(result))
    click.echo(f"Wrote {output}." if output else "For a plot, add -o sweep.html.")


COMMANDS = (sweep,)
