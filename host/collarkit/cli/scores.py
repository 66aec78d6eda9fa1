"""Printing models and their scores."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.choices import AUTO
from collarkit_codegen.spec.energy import battery_sentence

from . import common

if TYPE_CHECKING:
    from collarkit_codegen.spec.model import Model, Score

    from ..api.scoring import Scores
    from ..events.scores import EventScore

FEW_EVENTS = 20


def print_model(model: Model, board: Board, compiler: str = AUTO) -> None:
    from collarkit_codegen.spec import sizing

    sampling, mark = model.sampling, common.simulated(model)
    window_s = sampling.window_samples / sampling.rate_hz
    step_s = sampling.step_samples / sampling.rate_hz
    smoothed = f", smoothed over {2**model.smoothing} windows" if model.smoothing else ""
    flash_bytes = sizing.flash_bytes(model, board, compiler)
    ram_bytes = sizing.ram_bytes(model, board)
    features = f"{len(model.features)} feature{'s' * (len(model.features) > 1)}"
    packed = " (packed)" if sizing.choose_compiler(model, board, compiler) == "packed" else ""
    click.echo(
        f"Model{mark}: {model.kind}, {features} of {sampling.axes} axes at "
        f"{sampling.rate_hz} Hz, {window_s:.2g} s windows every {step_s:.2g} s{smoothed}.\n"
        f"Estimated size on the {board.title}{mark}: {flash_bytes:,} of "
        f"{board.model_flash_bytes:,} B flash{packed}, {ram_bytes:,} of "
        f"{board.model_ram_bytes:,} B RAM."
    )
    if battery := battery_sentence(board, model.sensor.axes == 6, model.sensor.rate_hz):
        click.echo(battery)
    if model.settling:
        wait_s = model.settling.wait_windows * step_s
        click.echo(f"Minute totals and `predict` wait {wait_s:.2g} s for what follows each window.")
    for rule in model.rules:
        delay = f" after {rule.after_windows * step_s:.0f} s" if rule.after_windows else ""
        click.echo(f"Rule: {rule.when} is reported as {rule.becomes}{delay}.")
    if model.stillness:
        click.echo(
            f"Rule: perfect stillness is reported as off after {model.stillness.minutes} min."
        )


def print_training(model: Model, board: Board, compiler: str = AUTO) -> None:
    training, mark = model.training, common.simulated(model)
    assert training
    print_model(model, board, compiler)
    print_score(f"On held-out {training.held_out}", training.score, mark)
    if training.turned_f1 is not None and training.spliced_f1 is not None:
        click.echo(
            f"Macro F1{mark} is {training.turned_f1:.3f} turned (the collar turned 45 degrees), "
            f"and {training.spliced_f1:.3f} spliced (the behaviour changing every few seconds)."
        )
    print_if_optimistic(model)


def print_if_optimistic(model: Model) -> None:
    if model.training and model.training.held_out == "random windows":
        click.echo(
            "That score is optimistic, since the held-out windows overlap the training windows."
        )
    elif model.training and model.training.optimistic:
        click.echo(
            "That score is optimistic, since the same recording was used for training and testing. "
            "For a fair one, record each behaviour again, ideally on another animal."
        )


def print_score(title: str, score: Score, mark: str) -> None:
    """`mark` is added to each heading. It says so if the data was simulated, or else is empty."""
    click.echo(f"{title}{mark}: macro F1 {score.macro_f1:.3f}, accuracy {score.accuracy:.3f}.")
    rows = [
        (name, f"{one.windows:,}", f"{one.precision:.2f}", f"{one.recall:.2f}", f"{one.f1:.2f}")
        for name, one in score.classes.items()
    ]
    common.print_table([(f"class{mark}", "windows", "precision", "recall", "F1"), *rows])


def print_animal_scores(scores: Scores, mark: str) -> None:
    assert scores.macro_f1_interval
    low, high = scores.macro_f1_interval
    interval = f"The 95 % confidence interval of macro F1{mark} is {low:.3f} to {high:.3f}"
    if len(scores.animals) < 2:
        click.echo(f"{interval}. That is for this one animal: others may differ more.")
        return
    click.echo(f"{interval}, over {len(scores.animals)} animals:")
    rows = [
        (
            f"{name}{' (trained on)' if own['optimistic'] else ''}",
            *(f"{own['windows']:,}", f"{own['macro_f1']:.3f}"),
            *(f"{own['low']:.3f} to {own['high']:.3f}", f"{own['accuracy']:.3f}"),
        )
        for name, own in scores.animals.to_dict("index").items()
    ]
    common.print_table([(f"animal{mark}", "windows", "macro F1", "interval", "accuracy"), *rows])


def print_animal_events(scores: dict[str, EventScore]) -> None:
    rows = [
        (name, f"{one.found:,} of {one.events:,}", f"{one.false_alarms:,}", one.f1 or "-")
        for name, one in scores.items()
    ]
    if len(rows) > 1:
        click.echo("This model on each animal:")
        common.print_table([("animal", "events found", "false alarms", "F1"), *rows])


def print_event_scores(title: str, scores: dict[str, EventScore], mark: str) -> None:
    from ..events.report import score_rows

    first = next(iter(scores.values()))
    click.echo(
        f"{title}{mark}: {first.events:,} events, and {60 * first.hours:,.1f} minutes without "
        "any. Brackets give 95 % confidence intervals."
    )
    common.print_table(score_rows(scores))
    if not first.events:
        click.echo("No label names the event, so every alarm counts as false.")
    elif first.events < FEW_EVENTS:
        click.echo(
            f"With only {first.events} events, rely on the counts and intervals, not the scores."
        )


def event_fields(scores: dict[str, EventScore]) -> dict[str, Any]:
    """The scores in the form that --json prints."""
    return {title: asdict(score) for title, score in scores.items()}
