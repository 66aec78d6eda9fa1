"""Running a model on recordings."""

from dataclasses import dataclass, field

import pandas as pd

from collarkit_codegen.errors import os_errors_explained
from collarkit_codegen.spec.model import Model, Score

from ..events.scores import EventScore
from ..inference import predict as prediction
from ..labels.class_map import ClassMap
from ..recordings.recording import Recording
from .arguments import Classes, Data, PathLike, Source, class_map_of, log, model_of, read, read_all


@dataclass(frozen=True)
class Scores:
    """How well a model did on labelled recordings."""

    activities: Score | None  # macro F1, accuracy and per-class scores. None for an event model
    confusion: pd.DataFrame = field(repr=False)  # rows are true classes, columns predicted
    events: dict[str, dict[str, EventScore]]  # for each event, the model's score and the rule's
    trained_on: int  # how many of these recordings the model was trained on
    simulated: bool  # the model was trained on simulated data
    notes: list[str]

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
    model: Model | PathLike, source: Source, *, events: bool = False, **options: object
) -> pd.DataFrame:
    """Labels each window as the board would: start_ms, end_ms, label, confidence and flag.

    With `events`, there is a row for each event that the board would count. The options are those
    of `read`.
    """
    run = prediction.predict_events if events else prediction.predict
    return run(model_of(model), read(source, **options))


@os_errors_explained()
def evaluate(
    model: Model | PathLike, data: Data, classes: Classes = None, **options: object
) -> Scores:
    """Scores a model on labelled recordings. `classes` defaults to the model's own class map."""
    loaded, class_map = model_of(model), class_map_of(classes)
    scores = score_model(loaded, read_all(data, **options), class_map)
    log(scores.notes)
    return scores


def score_model(model: Model, recordings: list[Recording], classes: ClassMap | None) -> Scores:
    # These are slow to import, and `predict` does not need them.
    from ..events.evaluate import evaluate_event
    from ..training.evaluate import evaluate as evaluate_activities
    from ..training.seen import seen_by

    every = [model, *model.beside]
    result = None if model.is_for_an_event else evaluate_activities(model, recordings, classes)
    return Scores(
        activities=result.score if result else None,
        confusion=(
            pd.DataFrame(result.confusion, model.classes, model.classes)
            if result
            else pd.DataFrame()
        ),
        events={
            one.events[0]: evaluate_event(one, recordings, classes)
            for one in every
            if one.is_for_an_event
        },
        trained_on=len(seen_by(model, recordings)),
        simulated=model.simulated,
        notes=result.notes if result else [],
    )
