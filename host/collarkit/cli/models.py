"""Commands that run a model on recordings."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from collarkit_codegen.errors import CollarError
from collarkit_codegen.output import check_file

from ..loading.folders import find_recordings
from ..recordings.options import Reading
from . import common
from .reading import note_reading, read_all, read_one, reading_options
from .scores import event_fields, print_event_scores, print_score

if TYPE_CHECKING:
    from collarkit_codegen.spec.model import Model

    from ..training.evaluate import Evaluation


@click.command()
@common.model_argument
@common.paths_argument
@common.classes_option
@reading_options
@common.json_option
def evaluate(
    model_path: Path, paths: tuple[Path, ...], classes: Path | None, reading: Reading, as_json: bool
) -> None:
    """Score a model on labelled recordings.

    Without --classes, it uses the class map that the model was trained with.
    """
    from collarkit_codegen.spec.model_file import load_model

    from ..events.evaluate import evaluate_event
    from ..labels.class_map import read_class_map
    from ..training import evaluate as evaluation

    model = load_model(model_path)
    class_map = read_class_map(classes) if classes else None
    recordings = read_all(find_recordings(paths), reading)
    every = [model, *model.beside]
    result = None if model.is_for_an_event else evaluation.evaluate(model, recordings, class_map)
    events = {
        one.events[0]: evaluate_event(one, recordings, class_map)
        for one in every
        if one.is_for_an_event
    }
    seen = {mark for one in every if one.training for mark in one.training.recordings}
    trained_on = sum(recording.fingerprint in seen for recording in recordings)
    note_reading(recordings)
    common.note(result.notes if result else [])
    if as_json:
        fields = _fields(model, result) if result else {}
        fields |= {"events": {k: event_fields(v) for k, v in events.items()}} if events else {}
        common.print_json({**fields, "optimistic": trained_on > 0, "simulated": model.simulated})
        return
    mark = common.simulated(model)
    if result:
        print_score(f"On {result.score.windows:,} windows", result.score, mark)
        click.echo(f"What each class was taken for{mark}:")
        rows = zip(model.classes, result.confusion.tolist(), strict=True)
        common.print_table([("", *model.classes), *((name, *row) for name, row in rows)])
    for name, scores in events.items():
        print_event_scores(name, scores, " (a model of simulated data)" * model.simulated)
    if trained_on:
        click.echo(
            f"That score is optimistic: the model was trained on {trained_on} of these "
            f"{len(recordings)} recordings."
        )


def _fields(model: Model, result: Evaluation) -> dict[str, Any]:
    rows = zip(model.classes, result.confusion.tolist(), strict=True)
    confusion = {name: dict(zip(model.classes, row, strict=True)) for name, row in rows}
    return {**result.score.model_dump(), "confusion": confusion}


@click.command()
@common.model_argument
@click.argument("file", type=common.FILE)
@click.option("--events", is_flag=True, help="List the events that it counts, not the windows.")
@reading_options
@click.option("-o", "output", type=common.OUTPUT, metavar="CSV", help="[default: standard output]")
@common.force_option
def predict(
    model_path: Path, file: Path, events: bool, reading: Reading, output: Path | None, force: bool
) -> None:
    """Label each window as the board would."""
    if output:
        check_file(output, force=force, inputs=[model_path, file])
    from collarkit_codegen.spec.model_file import load_model

    from ..inference import predict as prediction
    from ..recordings.write import write_csv

    model = load_model(model_path)
    if events and not model.event_names:
        raise CollarError(f"{model_path} counts no events. Train it with --event or --count.")
    recording = read_one(file, reading)
    write_csv(
        (prediction.predict_events if events else prediction.predict)(model, recording), output
    )
    note_reading([recording])
    if model.simulated:
        common.note(["This model was trained on simulated data."])


COMMANDS = (evaluate, predict)
