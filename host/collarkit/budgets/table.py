"""The table of a time budget, from start to finish. docs/budget.md describes it."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from collarkit_codegen.spec.choices import UNKNOWN
from collarkit_codegen.spec.model import Model

from ..loading.animals import Animal, short_names
from ..recordings.options import Reading
from . import notes as say
from .days import Day, add_up
from .gather import Progress, gather
from .intervals import event_limits, minute_limits
from .pieces import Source, behaviours
from .timelines import Placed, make_timelines

_COLUMNS = {
    **dict.fromkeys(("animal", "day", "behaviour"), "str"),
    **dict.fromkeys(("minutes", "minutes_low", "minutes_high"), "float64"),
    **dict.fromkeys(("events", "events_low", "events_high"), "Int64"),
}


def make_budget(
    model: Model,
    sources: Sequence[Source],
    reading: Reading,
    jobs: int | None = None,
    progress: Progress = lambda *_: None,
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each animal, day and behaviour, and the notes that belong with the table."""
    rows: list[dict[str, object]] = []
    timelines: list[list[Placed]] = []
    with tempfile.TemporaryDirectory(prefix="collarkit-") as scratch:
        recordings = gather(model, sources, reading, Path(scratch), jobs, progress)
        notes = say.on_recordings(recordings)
        by_animal: dict[Animal, list[Placed]] = {}
        for one in recordings:
            by_animal.setdefault(one.piece.animal, []).append(one)
        for animal, name in short_names(by_animal).items():
            repeats = []
            own = make_timelines(by_animal[animal], notes)
            for timeline, title in zip(own, _titles(own), strict=True):
                days, repeated = add_up(timeline, title, len(behaviours(model)))
                rows += [
                    {"animal": name, "day": day.name, **row}
                    for day in days
                    for row in _day_rows(model, day)
                ]
                repeats += repeated
                timelines.append(timeline)
            notes += say.on_overlaps(name, repeats)
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS).round(2)
    return table, [*notes, *say.on_days(timelines), *say.on_intervals(model)]


def _titles(timelines: list[list[Placed]]) -> Iterator[str]:
    """A different title for each of an animal's timelines, after its first file."""
    paths = [timeline[0].piece.path for timeline in timelines]
    names, uses = short_names(paths), Counter[Path]()
    for path in paths:
        uses[path] += 1  # tables that were read one by one all have the same name
        yield names[path] + (f" ({uses[path]})" if uses[path] > 1 else "")


def _day_rows(model: Model, day: Day) -> Iterator[dict[str, object]]:
    """A day that was never observed has only `unknown`, since zeros would read as findings."""
    observed_minutes = float(day.minutes.sum())
    limits = minute_limits(model, day.minutes)
    renamed = {rule.when for rule in model.rules if not rule.after_windows}
    for index, name in enumerate(behaviours(model) if observed_minutes else []):
        row: dict[str, object] = {}
        if name in model.labels and (name not in renamed or day.minutes[index]):
            low, high = limits[index]
            row |= {"minutes": day.minutes[index], "minutes_low": low, "minutes_high": high}
        if name in model.event_names:
            row["events"] = count = int(day.events[index])
            if found := event_limits(model, name, count, observed_minutes / 60):
                row["events_low"], row["events_high"] = found
        if row:
            yield {"behaviour": name, **row}
    yield {"behaviour": UNKNOWN, "minutes": max(day.length_minutes - observed_minutes, 0)}
