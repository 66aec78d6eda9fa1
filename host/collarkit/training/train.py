"""Training from start to finish: try candidates on held-out data, and fit the winner on it all."""

from dataclasses import dataclass, replace

from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.catalogue import axes_needed
from collarkit_codegen.spec.choices import Kind
from collarkit_codegen.spec.model import Model, Training

from ..labels.class_map import ClassMap
from ..recordings.recording import Recording
from .fit import Fitted, for_the_board
from .held_out import Answers, held_out_answers
from .leaderboard import Leaderboard, Progress, can_judge_posture, posture_note, run_leaderboard
from .options import Options
from .prepare import Prepared, prepare
from .scores import macro_f1, score
from .splits import random_split

__all__ = ["Options", "Study", "study", "train"]


@dataclass(frozen=True)
class Study:
    """A model, and all that was learned on the way to it."""

    model: Model
    notes: list[str]  # on whatever was left out or assumed
    prepared: Prepared
    leaderboard: Leaderboard
    answers: Answers
    fitted: Fitted


def train(
    recordings: list[Recording], classes: ClassMap | None, options: Options
) -> tuple[Model, list[str]]:
    """Returns the model, and the notes."""
    result = study(recordings, classes, options)
    return result.model, result.notes


def study(
    recordings: list[Recording],
    classes: ClassMap | None,
    options: Options,
    progress: Progress = lambda *_: None,
) -> Study:
    notes: list[str] = []
    prepared = prepare(recordings, classes, options, notes)
    dataset = prepared.dataset
    leaderboard = run_leaderboard(
        dataset, prepared.recipes, options.kind, options.smoothing, progress
    )
    candidate, smoothing = leaderboard.winner.trial.candidate, leaderboard.winner.smoothing
    notes += [f"Not all were tried. {reason}" for reason in leaderboard.dropped]
    notes += [] if can_judge_posture(dataset) else posture_note(leaderboard)
    fitted = dataset.fit(candidate)
    if options.random_split:
        dataset = replace(dataset, split=random_split(dataset.examples, dataset.examples.classes))
        fits = [(dataset.fit(candidate, 0), 0)]  # lone windows cannot be smoothed
    else:
        chosen = enumerate(leaderboard.for_folds)
        fits = [(choice.trial.fits[fold], choice.smoothing) for fold, choice in chosen]
    answers = held_out_answers(dataset, fits)

    # A copy of very little data may lack a class, and its score would then mean nothing.
    whole = answers.counts.sum(axis=2).all(axis=1) & (not options.random_split)
    scores = macro_f1(answers.counts).round(4).tolist()
    training = Training(
        labels=prepared.classes,
        recordings=sorted(recording.fingerprint for recording in prepared.recordings),
        slowest_rate_hz=round(min(one.clock.rate_hz for one in prepared.recordings), 2),
        simulated=options.simulated,
        held_out=dataset.split.held_out,
        optimistic=dataset.split.optimistic,
        score=score(answers.counts[0], list(prepared.classes)),
        turned_f1=scores[1] if whole[1] else None,
        spliced_f1=scores[2] if whole[2] else None,
        agreement=round(fitted.agreement, 5),
    )
    model = assemble(prepared, candidate.kind, fitted, smoothing, training)
    sizing.check_fits(model, options.board, options.compiler)
    return Study(model, notes, prepared, leaderboard, answers, fitted)


def assemble(
    prepared: Prepared, kind: Kind, fitted: Fitted, smoothing: int, training: Training | None = None
) -> Model:
    body, features = for_the_board(fitted.body, fitted.features)
    names = [list(prepared.classes)[label] for label in fitted.classes]
    whole = len(names) == len(prepared.classes)  # a fold's may lack a class that a rule names
    return Model(
        kind=kind,
        classes=names,
        sampling=prepared.dataset.budget.sampling.model_copy(
            update={"axes": axes_needed(features)}
        ),
        features=[feature.name for feature in features],
        smoothing=smoothing,
        rules=prepared.rules if whole else [],
        events=prepared.events if whole else [],
        training=training,
        confidence=fitted.confidence,
        body=body,
    )
