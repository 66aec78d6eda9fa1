"""The command that makes a model."""

from __future__ import annotations

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from collarkit_codegen.errors import CollarError
from collarkit_codegen.output import check_file, new_file
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.choices import MAX_SMOOTHING, Kind

from ..loading.folders import find_recordings
from ..recordings.options import Reading
from . import common
from . import training_options as shared
from .reading import note_reading, read_all, reading_options
from .scores import print_event_scores, print_if_optimistic, print_model, print_training

if TYPE_CHECKING:
    from collarkit_codegen.spec.model import Model

    from ..events.train import EventStudy
    from ..training.options import Options
    from ..training.train import Study

_ONLY_FOR_ACTIVITIES = (
    "balance",
    "class_target",
    "smoothing",
    "fold_rare",
    "split",
    "off",
    "count",
)


@click.command()
@common.paths_argument
@common.classes_option
@shared.board_option
@shared.kind_option
@shared.features_option
@click.option("--max-features", type=shared.FEATURE_COUNT, metavar="N", help="Keep the best value.")
@shared.gyro_option
@common.model_rate_option
@common.window_option
@common.step_option
@click.option(
    "--group-size",
    type=(click.IntRange(0, 100), click.IntRange(100, 1000)),
    default=(80, 120),
    metavar="LOW HIGH",
    help="Samples that a window must receive, in % of those expected.  [default: 80 120]",
)
@shared.balance_option
@click.option(
    "--class-target", type=shared.CLASS_TARGET, metavar="N", help="Windows of each class."
)
@click.option(
    "--smoothing",
    type=click.Choice([2**shift for shift in range(MAX_SMOOTHING + 1)]),
    help="Windows to smooth over.  [default: chosen by validation]",
)
@click.option("--fold-rare", is_flag=True, help="Put rare classes into two broad ones.")
@click.option(
    "--split",
    type=click.Choice(["fair", "random"]),
    default="fair",
    help="random scores on a fifth of the windows, which is optimistic.",
)
@click.option(
    "--rest-after",
    type=common.Number(0, 3600),
    default=60,
    metavar="S",
    help="Seconds after which `still` is reported as `resting`; 0 for never.  [default: 60]",
)
@click.option("--off", metavar="CLASS", help="Learned on a desk, and so reported as `off`.")
@click.option("--count", metavar="CLASS", multiple=True, help="Also count how often it begins.")
@click.option("--event", metavar="NAME", help="Detect this short event, in place of activities.")
@click.option(
    "--false-alarms",
    type=common.Number(0, 3600),
    metavar="N",
    help="With --event, the most to allow in an hour.  [default: whatever gives the best F1]",
)
@common.compiler_option
@reading_options
@click.option("--report", type=common.OUTPUT, metavar="HTML", help="Also write a page of scores.")
@click.option("-o", "output", type=common.OUTPUT, metavar="MODEL", required=True)
@common.force_option
def train(
    paths: tuple[Path, ...],
    classes: Path | None,
    board: Board,
    kind: Kind | None,
    sets: tuple[str, ...] | None,
    max_features: int | None,
    no_gyro: bool,
    model_rate: int | None,
    window: float,
    step: float | None,
    group_size: tuple[int, int],
    balance: Literal["weights", "resample"],
    class_target: int | None,
    smoothing: int | None,
    fold_rare: bool,
    split: str,
    rest_after: float,
    off: str | None,
    count: tuple[str, ...],
    event: str | None,
    false_alarms: float | None,
    compiler: str,
    reading: Reading,
    report: Path | None,
    output: Path,
    force: bool,
) -> None:
    """Train a model that fits a board.

    PATH is a recording or a folder. Keep each animal in a folder of its own, and the score will
    be for animals that the model has not seen.
    """
    _check_options(event, kind, false_alarms)
    files = find_recordings(paths)
    for path in filter(None, (output, report)):
        check_file(path, force=force, inputs=[*files, *filter(None, [classes])])
    if report and report.resolve() == output.resolve():
        raise CollarError("--report and -o name one file. Give them different names.")
    from ..features.settings import WindowSettings
    from ..labels.class_map import read_class_map
    from ..training.balance import Balance
    from ..training.options import Options
    from ..training.rules import RuleSettings

    class_map = read_class_map(classes) if classes else None
    recordings = read_all(files, reading)
    options = Options(
        board=board,
        compiler=compiler,
        kind=kind,
        feature_sets=sets,
        most_features=max_features,
        smoothing=smoothing and smoothing.bit_length() - 1,
        gyro=not no_gyro,
        windows=WindowSettings(window, step, model_rate, group_size),
        balance=Balance(balance, class_target),
        fold_rare=fold_rare,
        random_split=split == "random",
        rules=RuleSettings(rest_after, off, count),
    )
    if event is None:
        from ..training.report import render_report
        from ..training.train import study

        with shared.progress_bar("Training") as progress:
            result = study(recordings, class_map, options, progress)
        _save(result.model, output, report, render_report(result, options) if report else "")
        note_reading(recordings)
        print_study(result, options)
    else:
        from ..events.report import render_event_report
        from ..events.train import train_event

        with shared.progress_bar("Training") as progress:
            found = train_event(recordings, event, class_map, options, false_alarms, progress)
        _save(found.model, output, report, render_event_report(found, board) if report else "")
        note_reading(recordings)
        print_event_study(found, options)
    click.echo(f"Wrote {output}, fitted on all the data" + (f", and {report}." if report else "."))


def _check_options(event: str | None, kind: Kind | None, false_alarms: float | None) -> None:
    if event is None:
        if false_alarms is not None:
            raise CollarError("--false-alarms is for an event. Give --event too.")
        return
    context = click.get_current_context()
    for name in _ONLY_FOR_ACTIVITIES:
        if context.get_parameter_source(name) is not click.core.ParameterSource.DEFAULT:
            raise CollarError(f"--{name.replace('_', '-')} is not for an event. Leave it out.")
    if kind not in (None, "forest", "boosting"):
        raise CollarError(
            "An event's --model is forest or boosting. For the rule, use `collarkit rule`."
        )


def _save(model: Model, output: Path, report: Path | None, page: str) -> None:
    from collarkit_codegen.spec.model_file import save_model

    with ExitStack() as stack:  # both files, or neither
        if report:
            stack.enter_context(new_file(report)).write_text(page, encoding="utf-8")
        save_model(model, output)


def print_study(result: Study, options: Options) -> None:
    from ..training.report import leaderboard_rows

    common.note(result.notes)
    if len(result.leaderboard.trials) > 1:
        click.echo(
            "Tried, as rounds x leaves, with macro F1 before smoothing. The first stays "
            "unless it is clearly beaten. * won."
        )
        common.print_table(leaderboard_rows(result, options))
    print_training(result.model, options.board, options.compiler)


def print_event_study(found: EventStudy, options: Options) -> None:
    from ..events.report import contender_rows, shrinking

    model, mark = found.model, common.simulated(found.model)
    assert model.training
    common.note(found.notes)
    click.echo(f"Tried{mark}. * was picked by this macro F1, so its scores are a little hopeful.")
    common.print_table(contender_rows(found))
    print_event_scores(f"On held-out {model.training.held_out}", found.scores, mark)
    print_if_optimistic(model)
    click.echo(shrinking(found, options.board))
    ranked = sorted(found.shipped.importances.items(), key=lambda pair: -pair[1])
    click.echo(
        "It leans most on: " + ", ".join(f"{name} {share:.0%}" for name, share in ranked[:5])
    )
    print_model(model, options.board, options.compiler)


COMMANDS = (train,)
