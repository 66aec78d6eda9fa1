"""The command that adds up a study's recordings."""

from __future__ import annotations

import json
from pathlib import Path

import click

from collarkit_codegen.output import check_file

from ..loading.folders import find_recordings
from ..options import shared
from ..options.budget import jobs_option
from ..options.reading import reading_options
from ..recordings.options import Reading
from . import common


@click.command()
@common.model_argument
@common.paths_argument
@jobs_option
@reading_options
@click.option("-o", "output", type=shared.OUTPUT, metavar="CSV", help="[default: standard output]")
@shared.force_option
@common.json_option
def budget(
    model_path: Path,
    paths: tuple[Path, ...],
    jobs: int | None,
    reading: Reading,
    output: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Add up the minutes of each behaviour, by animal and day.

    PATH is a recording or a folder. Keep each animal in a folder of its own, or name it in a column
    `animal`. Days run from midnight in --timezone. Time that was not observed is `unknown`.
    """
    files = find_recordings(paths)
    if output:
        check_file(output, force=force, inputs=[model_path, *files])
    from collarkit_codegen.spec.model_file import load_model

    from ..budgets.table import make_budget
    from ..recordings.write import spreadsheet_text, write_csv

    model = load_model(model_path)
    with common.progress_bar("Adding up", wanted=len(files) > 1) as progress:
        table, notes = make_budget(model, files, reading, jobs, progress)
    notes += files.notes()
    if output or not as_json:
        texts = {name: table[name].map(spreadsheet_text) for name in ("animal", "behaviour")}
        write_csv(table.assign(**texts), output)
    common.note(notes)
    if as_json:
        rows = json.loads(table.to_json(orient="records"))
        common.print_json({"rows": rows, "notes": notes, "simulated": model.simulated})
    elif output:
        animals, days = table["animal"].nunique(), len(table.groupby(["animal", "day"]))
        click.echo(f"Wrote {output}: {days:,} day(s) in all, of {animals:,} animal(s).")


COMMANDS = (budget,)
