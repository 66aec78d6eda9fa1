"""The `demo` command: training, export, prediction and a diary, all for a simulated cat."""

from __future__ import annotations

import tempfile
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from collarkit_codegen.output import check_folder, new_folder
from collarkit_codegen.spec.boards import UNO

from ..options import shared
from ..recordings.options import Reading
from . import common
from .demo_barks import BARK_PAGE, run_bark_demo
from .reading import read_all
from .report import print_report
from .scores import print_score, print_training

if TYPE_CHECKING:
    from collarkit_codegen.spec.model import Model

    from ..diary.store import Diary
    from ..recordings.recording import Recording

_CATS = 4
_MINUTES = 10
_PET = "Cat"
_PAGE = "simulated-diary.html"


@click.command()
@click.option("-o", "output", type=shared.OUTPUT, metavar="DIR", help="Keep the files here.")
@click.option("--barks", is_flag=True, help="Count a simulated dog's barks instead.")
@shared.force_option
def demo(output: Path | None, barks: bool, force: bool) -> None:
    """Try it all on a simulated cat, with no board."""
    if output:
        check_folder(output, force=force)
    with new_folder(output) if output else tempfile.TemporaryDirectory() as folder:
        (run_bark_demo if barks else _run)(Path(folder))
    click.echo("All of that was simulated. Real animals are harder, and score lower.")
    if output:
        page = output / (BARK_PAGE if barks else _PAGE)
        click.echo(f"The files are in {output}. Open {page} in a browser.")
    else:
        click.echo("To keep the files, and see a page of results, add -o DIR.")


def _run(folder: Path) -> None:
    from collarkit_codegen.spec.model_file import save_model
    from collarkit_codegen.targets.arduino.export import export_sketch

    from ..diary.page import render_report
    from ..diary.report import read_reports
    from ..diary.store import Diary
    from ..inference.predict import predict
    from ..recordings.write import write_csv
    from ..simulation.cat import simulate_cat
    from ..simulation.months import write_quiet_month
    from ..training.evaluate import evaluate
    from ..training.train import Options, train

    click.echo(f"1. Simulating {_CATS} cats for {_MINUTES} minutes each.")
    files = [folder / f"simulated-cat-{n}" / "recording.csv" for n in range(1, _CATS + 1)]
    for seed, file in enumerate(files):
        file.parent.mkdir()
        write_csv(simulate_cat(seed, _MINUTES * 60), file)
    *known, unseen = read_all(files, Reading())

    click.echo(f"\n2. Training on {len(known)} of the simulated cats.")
    # Extra trees, because LightGBM needs a system library that a fresh machine may lack.
    model, _ = train(
        known,
        None,
        Options(board=UNO, kind="extra-trees", feature_sets=("context",), simulated=True),
    )
    save_model(model, folder / "simulated-cat.json")
    print_training(model, UNO)

    sketch = export_sketch(model, UNO, folder / "SimulatedCat")
    click.echo(f"\n3. Exported {sketch.relative_to(folder).as_posix()} for the Arduino IDE.")

    click.echo("\n4. Predicting for the last simulated cat, which the model has never seen.")
    windows = predict(model, unseen)
    write_csv(windows, folder / "simulated-predictions.csv")
    print_score("On the new cat", evaluate(model, [unseen], None).score, common.simulated(model))

    click.echo("\n5. Running the MicroPython firmware on that cat, and collecting its log.")
    with Diary(folder / "simulated-diary.sqlite") as diary:
        logged = _wear_collar(model, unseen, diary)
        collar_on_s = time.time() - 60 * _MINUTES
        predicted = windows["label"].value_counts(normalize=True) * _MINUTES
        rows = [
            (
                name,
                f"{seconds / 60:.1f}",
                f"{predicted.get(name, 0):.1f}",
                f"{logged.get(name, 0):.1f}",
            )
            for name, seconds in unseen.label_seconds().items()
        ]
        common.print_table([("minutes (simulated)", "true", "predicted", "logged"), *rows])

        click.echo("\n6. Adding a simulated month before that, which ends in a quiet spell.\n")
        write_quiet_month(diary, _PET, model.id, collar_on_s)
        reports = read_reports(diary, time.time())
    (folder / _PAGE).write_text(render_report(reports, datetime.now().astimezone()), "utf-8")
    print_report(reports[0])


def _wear_collar(model: Model, cat: Recording, diary: Diary) -> dict[str, float]:
    """Plays a recording through a simulated collar. Returns each activity's logged minutes."""
    from collarkit_codegen.spec.collar import Collar

    from ..diary.report import read_reports
    from ..emulation.direct import START_S, DirectTransport
    from ..emulation.simulated import SimulatedCollar
    from ..link.connection import Connection
    from ..link.minutes import collect

    collar = SimulatedCollar.of(model, Collar(name=_PET))
    collar.play(cat.values, cat.clock.rate_hz)
    collar.run(60 * _MINUTES)
    # Shift the simulated clock so that the recording ends now, and so falls in today's diary.
    shift_s = time.time() - START_S - collar.seconds

    class EndingNow(DirectTransport):
        def now_s(self) -> float:
            return super().now_s() + shift_s

    with Connection(EndingNow(collar)) as connection:
        collect(connection, replace(connection.hello(), simulated=True), diary)
    days = read_reports(diary, time.time())[0].days
    return {one.name: total for one, total in zip(days.series, days.totals.sum(0), strict=True)}


COMMANDS = (demo,)
