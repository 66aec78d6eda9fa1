"""The command that makes a model."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

import click

from collarkit_codegen.errors import CollarError
from collarkit_codegen.output import check_file, new_file

from ..loading.folders import find_recordings
from ..options import shared
from ..options.reading import reading_options
from ..options.training import TrainingRequest, training_options
from ..recordings.options import Reading
from . import common
from .reading import note_reading, read_all
from .scores import print_event_scores, print_if_optimistic, print_model, print_training

if TYPE_CHECKING:
    from collarkit_codegen.spec.model import Model

    from ..events.train import EventStudy
    from ..training.checks import CheckedStudy
    from ..training.options import Options


@click.command()
@common.paths_argument
@shared.classes_option
@training_options
@reading_options
@click.option("--report", type=shared.OUTPUT, metavar="HTML", help="Also write a page of scores.")
@click.option("-o", "output", type=shared.OUTPUT, metavar="MODEL", required=True)
@shared.force_option
def train(
    paths: tuple[Path, ...],
    classes: Path | None,
    request: TrainingRequest,
    reading: Reading,
    report: Path | None,
    output: Path,
    force: bool,
) -> None:
    """Train a model that fits a board.

    PATH is a recording or a folder. Keep each animal in a folder of its own, and the score will
    be for animals that the model has not seen.
    """
    files = find_recordings(paths)
    for path in filter(None, (output, report)):
        check_file(path, force=force, inputs=[*files, *filter(None, [classes])])
    if report and report.resolve() == output.resolve():
        raise CollarError("--report and -o name one file. Give them different names.")
    from ..api.training import options_for, run_training
    from ..events.report import render_event_report
    from ..labels.class_map import read_class_map
    from ..training.checks import CheckedStudy
    from ..training.report import render_report

    class_map = read_class_map(classes) if classes else None
    recordings, options = read_all(files, reading), options_for(request)
    with common.progress_bar("Training") as progress:
        result = run_training(recordings, class_map, request, reading, progress)
    if isinstance(result, CheckedStudy):
        _save(result.model, output, report, render_report(result, options) if report else "")
        note_reading(recordings)
        print_study(result, options)
    else:
        page = render_event_report(result, options.board) if report else ""
        _save(result.model, output, report, page)
        note_reading(recordings)
        print_event_study(result, options)
    click.echo(f"Wrote {output}, fitted on all the data" + (f", and {report}." if report else "."))
    # These come last, where the tables cannot push them off the screen.
    for warning in result.warnings if isinstance(result, CheckedStudy) else []:
        click.echo(f"Warning: {warning}", err=True)


def _save(model: Model, output: Path, report: Path | None, page: str) -> None:
    from collarkit_codegen.spec.model_file import save_model

    with ExitStack() as stack:  # both files, or neither
        if report:
            stack.enter_context(new_file(report)).write_text(page, encoding="utf-8")
        save_model(model, output)


def print_study(result: CheckedStudy, options: Options) -> None:
    from ..training.report import CONDITIONS_EXPLAINED, leaderboard_rows

    common.note(result.notes)
    if len(result.leaderboard.trials) > 1:
        click.echo(
            "Models tried, with sizes as rounds x leaves, and macro F1 before smoothing. The first "
            f"wins unless another clearly beats it. The winner is marked *. {CONDITIONS_EXPLAINED}"
        )
        common.print_table(leaderboard_rows(result, options))
    print_training(result.model, options.board, options.compiler)


def print_event_study(found: EventStudy, options: Options) -> None:
    from ..events.report import contender_rows, how_it_counts, shrinking_cost

    model, mark = found.model, common.simulated(found.model)
    assert model.training
    common.note(found.notes)
    click.echo(
        f"Models tried{mark}. The winner, marked *, was picked by its held-out events, so its "
        "scores are slightly optimistic."
    )
    common.print_table(contender_rows(found))
    print_event_scores(f"On held-out {model.training.held_out}", found.scores, mark)
    print_if_optimistic(model)
    click.echo(shrinking_cost(found, options.board))
    click.echo(how_it_counts(model, model.events[0]))
    ranked = sorted(found.winner.importances.items(), key=lambda pair: -pair[1])
    click.echo(
        "Most important features: " + ", ".join(f"{name} {share:.0%}" for name, share in ranked[:5])
    )
    print_model(model, options.board, options.compiler)


COMMANDS = (train,)
