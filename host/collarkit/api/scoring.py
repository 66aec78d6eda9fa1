"""Running a model on recordings."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import pandas as pd

from collarkit_codegen.errors import os_errors_explained
from collarkit_codegen.spec.model import Model, Score

from ..inference import predict as prediction
from ..labels.class_map import ClassMap
from ..labels.ready_maps import check_coverage
from ..loading.animals import by_animal
from ..loading.read import only_one
from ..options.keywords import parse
from ..options.reading import reading_options
from ..recordings.options import Reading
from ..recordings.recording import Recording
from ..recordings.wall_clock import with_clock_times
from .arguments import Classes, Data, Source, class_map_of, recordings_of
from .models import PathLike, log, model_of

if TYPE_CHECKING:
    from ..events.scores import EventScore  # slow: imports scikit-learn

_ANIMAL_COLUMNS = ["windows", "macro_f1", "low", "high", "accuracy", "optimistic"]


@dataclass(frozen=True)
class Scores:
    """How well a model did on labelled recordings."""

    activities: Score | None  # macro F1, accuracy and per-class scores. None for an event model
    macro_f1_interval: tuple[float, float] | None  # at 95 % confidence
    # A row for each animal: windows, macro_f1, its interval as low and high, accuracy, optimistic.
    animals: pd.DataFrame
    confusion: pd.DataFrame  # rows are true classes, columns predicted
    events: dict[str, dict[str, EventScore]]  # for each event, the model's score and the rule's
    events_by_animal: dict[str, dict[str, EventScore]]  # by event, then animal
    trained_on: int  # how many of these recordings have samples that it was trained or tuned on
    simulated: bool  # the model was trained on simulated data
    notes: list[str]

    def __repr__(self) -> str:
        """Only the headline, since a notebook shows it. The fields hold the rest."""
        parts = []
        if self.activities:
            parts += [f"macro_f1={self.activities.macro_f1}", f"interval={self.macro_f1_interval}"]
            parts += [f"accuracy={self.activities.accuracy}"]
        parts += [f"events={list(self.events)}"] * bool(self.events)
        parts += [f"optimistic={self.optimistic}"] + ["simulated=True"] * self.simulated
        return f"<Scores: {', '.join(parts)}>"

    @property
    def optimistic(self) -> bool:
        """The model was trained on some of these recordings, so a new animal would score lower."""
        return self.trained_on > 0

    @property
    def classes(self) -> pd.DataFrame:
        """A row for each class: its windows, precision, recall and F1."""
        rows = self.activities.model_dump()["classes"] if self.activities else {}
        return pd.DataFrame.from_dict(rows, orient="index")


@os_errors_explained()
def predict(
    model: Model | PathLike,
    source: Source,
    *,
    events: bool = False,
    clock: bool = False,
    wait: bool = True,
    **options: object,
) -> pd.DataFrame:
    """Labels each window as the board would: start_ms, end_ms, label, confidence and flag.

    With `events`, there is a row for each event that the board would count. `clock` adds the clock
    times start_time and end_time. Without `wait`, the labels are those that a board shows at once,
    and not those that it counts in its minutes. The options are those of `read`.
    """
    loaded, reading = model_of(model), parse(options, reading_options)["reading"]
    recording = only_one(recordings_of(source, reading))
    return predict_rows(loaded, recording, reading, events=events, clock=clock, wait=wait)


def predict_rows(
    model: Model, recording: Recording, reading: Reading, *, events: bool, clock: bool, wait: bool
) -> pd.DataFrame:
    if events:
        rows = prediction.predict_events(model, recording)
    else:
        rows = prediction.predict(model, recording, wait=wait)
    return with_clock_times(rows, recording, reading.zone) if clock else rows


@os_errors_explained()
def evaluate(
    model: Model | PathLike, data: Data, classes: Classes = None, **options: object
) -> Scores:
    """Scores a model on labelled recordings. `classes` defaults to the model's own class map."""
    loaded, class_map = model_of(model), class_map_of(classes)
    reading = parse(options, reading_options)["reading"]
    recordings = recordings_of(data, reading, lambda one: prediction.check_suits(loaded, one))
    scores = score_model(loaded, recordings, class_map)
    log(scores.notes)
    return scores


def score_model(model: Model, recordings: list[Recording], classes: ClassMap | None) -> Scores:
    # These are slow to import, and `predict` does not need them.
    from ..training.evaluate import evaluate as evaluate_activities
    from ..training.seen import knows_only_whole_files, seen_by

    if not model.is_for_an_event:
        check_coverage(classes, recordings)
    result = None if model.is_for_an_event else evaluate_activities(model, recordings, classes)
    seen, numbers = seen_by(model, recordings), by_animal(recordings)
    animals = {
        name: (
            own.windows,
            own.macro_f1,
            *interval,
            own.accuracy,
            any(seen[n] for n in numbers[name]),
        )
        for name, (own, interval) in (result.animals if result else {}).items()
    }
    notes = result.notes if result else []
    if knows_only_whole_files(model) and not any(seen):
        notes.append(
            "This model's file is too old to recognise a trimmed or edited copy of its training "
            "data. Train it again to have that checked."
        )
    events, events_by_animal = {}, {}
    for one in (model, *model.beside):
        if one.is_for_an_event:
            from ..events.evaluate import evaluate_event, event_by_animal  # imports scikit-learn

            events[one.events[0]] = evaluate_event(one, recordings, classes)
            events_by_animal[one.events[0]] = event_by_animal(one, recordings, classes)
    return Scores(
        activities=result.score if result else None,
        macro_f1_interval=result.interval if result else None,
        animals=pd.DataFrame(list(animals.values()), list(animals), _ANIMAL_COLUMNS),
        confusion=(
            pd.DataFrame(result.confusion, model.classes, model.classes)
            if result
            else pd.DataFrame()
        ),
        events=events,
        events_by_animal=events_by_animal,
        trained_on=sum(seen),
        simulated=model.simulated,
        notes=notes,
    )
