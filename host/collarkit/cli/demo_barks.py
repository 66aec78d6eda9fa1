"""`demo --barks`: training and scoring an event model on simulated dogs."""

from pathlib import Path

import click

from ..recordings.options import Reading
from .reading import read_all
from .scores import print_event_scores
from .train import print_event_study

BARK_PAGE = "simulated-barks.html"
_DOGS = 4
_MINUTES = 8


def run_bark_demo(folder: Path) -> None:
    from collarkit_codegen.spec.model_file import save_model

    from ..events.evaluate import evaluate_event
    from ..events.report import render_event_report
    from ..events.train import train_event
    from ..recordings.write import write_csv
    from ..simulation.dog import simulate_dog
    from ..training.options import Options

    click.echo(
        f"1. Simulating {_DOGS} dogs for {_MINUTES} minutes each. They bark, trot, shake their "
        "heads and have their collars adjusted."
    )
    files = [folder / f"simulated-dog-{n}" / "recording.csv" for n in range(1, _DOGS + 1)]
    for seed, file in enumerate(files):
        file.parent.mkdir()
        write_csv(simulate_dog(seed, _MINUTES * 60), file)
    *known, unseen = read_all(files, Reading())

    click.echo(f"\n2. Training on {len(known)} of the simulated dogs.")
    options = Options(simulated=True)
    study = train_event(known, "bark", None, options)
    save_model(study.model, folder / "simulated-bark.json")
    (folder / BARK_PAGE).write_text(render_event_report(study, options.board), "utf-8")
    print_event_study(study, options)

    click.echo("\n3. Counting for the last simulated dog, which the model has never seen.")
    scores = evaluate_event(study.model, [unseen], None)
    print_event_scores("On the new dog", scores, " (simulated)")
