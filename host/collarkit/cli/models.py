"""Commands that run a model on recordings."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from collarkit_codegen.output import check_file

from ..loading.folders import find_recordings
from ..options import shared
from ..options.reading import reading_options
from ..recordings.options import Reading
from . import common
from .reading import note_reading, read_all, read_one
from .scores import (
    event_fields,
    print_animal_events,
    print_animal_scores,
    print_event_scores,
    print_score,
)

if TYPE_CHECKING:
    from ..api.scoring import Scores


@click.command()
@common.model_argument
@common.paths_argument
@shared.classes_option
@reading_options
@common.json_option
def evaluate(
    model_path: Path, paths: tuple[Path, ...], classes: Path | None, reading: Reading, as_json: bool
) -> None:
    """Score a model on labelled recordings.

    Without --classes, it uses the class map that the model was trained with.
    """
    from collarkit_codegen.spec.model_file import load_model

    from ..api.scoring import score_model
    from ..inference.predict import check_suits
    from ..labels.class_map import read_class_map

    model = load_model(model_path)
    class_map = read_class_map(classes) if classes else None
    recordings = read_all(find_recordings(paths), reading, lambda one: check_suits(model, one))
    scores = score_model(model, recordings, class_map)
    note_reading(recordings)
    common.note(scores.notes)
    if as_json:
        common.print_json(_fields(scores))
        return
    mark = common.simulated(model)
    if activities := scores.activities:
        print_score(f"On {activities.windows:,} windows", activities, mark)
        click.echo(f"What each class was taken for{mark}:")
        common.print_table([("", *model.classes), *scores.confusion.itertuples(name=None)])
        print_animal_scores(scores, mark)
    for name, own in scores.events.items():
        print_event_scores(name, own, " (a model of simulated data)" * model.simulated)
        print_animal_events(scores.events_by_animal[name])
    if scores.optimistic:
        click.echo(
            f"That score is optimistic: the model was trained on {scores.trained_on} of these "
            f"{len(recordings)} recordings, in whole or in part."
        )


def _fields(scores: Scores) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if scores.activities:
        fields = {**scores.activities.model_dump(), "confusion": scores.confusion.to_dict("index")}
        fields["macro_f1_interval"] = scores.macro_f1_interval
        fields["animals"] = scores.animals.to_dict("index")
    if scores.events:
        fields["events"] = {name: event_fields(own) for name, own in scores.events.items()}
        fields["events_by_animal"] = {
            name: event_fields(own) for name, own in scores.events_by_animal.items()
        }
    return {**fields, "optimistic": scores.optimistic, "simulated": scores.simulated}


@click.command()
@common.model_argument
@click.argument("file", type=shared.FILE)
@click.option("--events", is_flag=True, help="List the events that it counts, not the windows.")
@click.option("--clock", is_flag=True, help="Add the clock times start_time and end_time.")
@click.option(
    "--wait/--no-wait",
    default=True,
    help="Give the labels that a board counts in its minutes, or those that it shows at once.",
)
@reading_options
@click.option("-o", "output", type=shared.OUTPUT, metavar="CSV", help="[default: standard output]")
@shared.force_option
def predict(
    model_path: Path,
    file: Path,
    events: bool,
    clock: bool,
    wait: bool,
    reading: Reading,
    output: Path | None,
    force: bool,
) -> None:
    """Label each window as the board would."""
    if output:
        check_file(output, force=force, inputs=[model_path, file])
    from collarkit_codegen.spec.model_file import load_model

    from ..api.scoring import predict_rows
    from ..recordings.write import spreadsheet_text, write_csv

    model = load_model(model_path)
    recording = read_one(file, reading)
    rows = predict_rows(model, recording, reading, events=events, clock=clock, wait=wait)
    column = "event" if events else "label"
    rows[column] = rows[column].map(
        {name: spreadsheet_text(name) for name in rows[column].unique()}
    )
    for name in ("start_time", "end_time") if clock else ():
        rows[name] = [time.isoformat(timespec="milliseconds") for time in rows[name]]
    write_csv(rows, output)
    note_reading([recording])
    if model.simulated:
        common.note(["This model was trained on simulated data."])


COMMANDS = (evaluate, predict)
