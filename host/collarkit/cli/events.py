"""Commands for event models, other than training them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from collarkit_codegen.output import check_file
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.choices import RATES_HZ, RULE_JERK

from ..loading.folders import find_recordings
from ..options import shared
from ..options.reading import reading_options
from ..recordings.options import Reading
from . import common
from .reading import note_reading, read_all
from .scores import print_event_scores, print_model

if TYPE_CHECKING:
    from collarkit_codegen.spec.model import Model

output_option = click.option("-o", "output", type=shared.OUTPUT, metavar="MODEL", required=True)


@click.command()
@click.option("--event", metavar="NAME", default="bark", show_default=True)
@click.option(
    "--above", type=shared.Number(0.1, 650), default=RULE_JERK, show_default=True, metavar="G/S"
)
@shared.default_board_option
@click.option(
    "--model-rate",
    type=click.Choice(RATES_HZ),
    help="The sensor's rate in Hz.  [default: the fastest that the board allows]",
)
@shared.window_option
@shared.step_option
@output_option
@shared.force_option
def rule(
    event: str,
    above: float,
    board: Board,
    model_rate: int | None,
    window: float,
    step: float | None,
    output: Path,
    force: bool,
) -> None:
    """Make an event model from a threshold on jerk, with no data."""
    check_file(output, force=force)
    from collarkit_codegen.spec.model_file import save_model

    from ..events.rule import rule_for_board
    from ..features.settings import WindowSettings

    model = rule_for_board(event, above, WindowSettings(window, step, model_rate), board)
    save_model(model, output)
    print_model(model, board)
    click.echo(
        f"Wrote {output}: {event} wherever jerk passes {above:g} g/s. Jerk grows with the rate, so "
        f"this threshold holds only at {model.sampling.rate_hz} Hz. Shakes and running also "
        "pass it."
    )


def _event_model(path: Path) -> Model:
    from collarkit_codegen.spec.model_file import load_model

    from ..events.combine import check_is_one_event

    check_is_one_event(model := load_model(path), str(path))
    return model


@click.command()
@click.argument("model_path", metavar="MODEL", type=shared.MODEL)
@click.argument("event_paths", metavar="EVENT_MODEL...", type=shared.FILE, nargs=-1, required=True)
@shared.default_board_option
@output_option
@shared.force_option
def combine(
    model_path: Path, event_paths: tuple[Path, ...], board: Board, output: Path, force: bool
) -> None:
    """Combine event models with an activity model, in one file."""
    check_file(output, force=force, inputs=[model_path, *event_paths])
    from collarkit_codegen.spec.model_file import load_model, save_model

    from ..events.combine import combined

    model = combined(load_model(model_path), list(map(_event_model, event_paths)), board)
    save_model(model, output)
    print_model(model, board)
    click.echo(
        f"Wrote {output}. It reads the sensor at {model.sensor.rate_hz} Hz, and counts "
        f"{', '.join(model.event_names)}."
    )


@click.command()
@common.model_argument
@common.paths_argument
@shared.classes_option
@reading_options
@output_option
@shared.force_option
def tune(
    model_path: Path,
    paths: tuple[Path, ...],
    classes: Path | None,
    reading: Reading,
    output: Path,
    force: bool,
) -> None:
    """Calibrate an event model to the way a collar is worn.

    PATH is a few minutes recorded with the collar as it will be worn, with the events labelled.
    """
    files = find_recordings(paths)
    check_file(output, force=force, inputs=[model_path, *files, *filter(None, [classes])])
    from collarkit_codegen.spec.model_file import save_model

    from ..events.tune import tune_to_collar
    from ..labels.class_map import read_class_map

    model, recordings = _event_model(model_path), read_all(files, reading)
    tuning = tune_to_collar(model, recordings, read_class_map(classes) if classes else None)
    save_model(tuning.model, output)
    note_reading(recordings)
    print_event_scores("On this recording", tuning.scores, common.simulated(model))
    click.echo(
        f"Wrote {output}, tuned for movement {tuning.gain:.2f} times as strong. The score after "
        "tuning is optimistic, since the same recording was used to choose that gain."
    )


COMMANDS = (rule, combine, tune)
