"""Training from start to finish: cross-validate the candidates, then fit the winner on all data."""

from dataclasses import dataclass, replace
from itertools import count

from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.catalogue import axes_needed
from collarkit_codegen.spec.choices import Kind
from collarkit_codegen.spec.energy import estimated_days
from collarkit_codegen.spec.model import Model, Sampling, Training

from ..labels.class_map import ClassMap
from ..recordings.recording import Recording
from .comparing import Progress
from .counting import class_impulses
from .economy import MOST_TRIALS, longer_step_s, with_fewer_features
from .fit import Fitted, with_needed_features
from .held_out import Answers, animal_errors, held_out_answers
from .leaderboard import (
    Leaderboard,
    can_judge_posture,
    candidate_count,
    posture_note,
    reads_posture,
    run_leaderboard,
)
from .options import Options
from .prepare import Prepared, prepare
from .scores import macro_f1, score
from .seen import stretches_of
from .splits import random_split
from .trials import AS_RECORDED, SPLICED, TURNED, Steadying

__all__ = ["Options", "Study", "study", "train"]

_STEP_NOTE = (
    "Windows are {:g} s apart, which halves the board's work and scored about as well. For more "
    "frequent answers, add --step {:g}."
)


@dataclass(frozen=True)
class Study:
    """A trained model, with the intermediate results that its report needs."""

    model: Model
    notes: list[str]  # on whatever was left out or assumed
    prepared: Prepared
    leaderboard: Leaderboard
    answers: Answers
    fitted: Fitted


def train(
    recordings: list[Recording], classes: ClassMap | None, options: Options
) -> tuple[Model, list[str]]:
    """Trains an activity model. Also returns notes on whatever was left out or assumed."""
    result = study(recordings, classes, options)
    return result.model, result.notes


def study(
    recordings: list[Recording],
    classes: ClassMap | None,
    options: Options,
    progress: Progress = lambda *_: None,
) -> Study:
    """Like `train`, but keeps the intermediate results."""
    notes: list[str] = []
    prepared = prepare(recordings, classes, options, notes)
    test_gyro = prepared.dataset.budget.sampling.axes == 6 and not options.feature_sets
    trials = candidate_count(prepared.recipes, options.kind, test_gyro=test_gyro)
    trials += len(prepared.recipes) + MOST_TRIALS
    total, done = trials * prepared.dataset.split.count, count(1)

    def after_each_fit() -> None:
        progress(min(next(done), total), total)

    if step_s := longer_step_s(prepared, options, after_each_fit):
        del prepared  # it is large
        notes = [_STEP_NOTE.format(step_s, step_s / 2)]
        longer = replace(options, windows=replace(options.windows, step_s=step_s))
        prepared = prepare(recordings, classes, longer, notes)
    dataset = prepared.dataset
    # The longer step is taken only if posture has already lost.
    recipes = [recipe for recipe in prepared.recipes if not (step_s and reads_posture(recipe))]
    leaderboard = run_leaderboard(
        dataset,
        recipes,
        options.kind,
        options.smoothing,
        options.wait_s,
        after_each_fit,
        test_gyro=test_gyro,
    )
    if step_s and not options.feature_sets:
        leaderboard = with_fewer_features(dataset, leaderboard, after_each_fit)
    progress(total, total)
    candidate, steadying = leaderboard.winner.trial.candidate, leaderboard.winner.steadying
    notes += [f"Some candidates were skipped. {reason}" for reason in leaderboard.dropped]
    notes += [] if can_judge_posture(dataset) else posture_note(leaderboard)
    fitted = dataset.fit(candidate)
    if options.random_split:
        dataset = replace(dataset, split=random_split(dataset.examples, dataset.examples.classes))
        fits = [(dataset.fit(candidate, 0), Steadying())]  # scattered windows cannot be smoothed
    else:
        chosen = enumerate(leaderboard.for_folds)
        fits = [(choice.trial.fits[fold], choice.steadying) for fold, choice in chosen]
    answers = held_out_answers(dataset, fits)

    # With very little data an augmented copy may lack a class. Its score would then mean nothing.
    meaningful = answers.counts.sum(axis=2).all(axis=1) & (not options.random_split)
    scores = macro_f1(answers.counts).round(4).tolist()
    training = Training(
        labels=prepared.classes,
        recordings=sorted(recording.fingerprint for recording in prepared.recordings),
        slowest_rate_hz=round(min(one.clock.rate_hz for one in prepared.recordings), 2),
        simulated=options.simulated,
        held_out=dataset.split.held_out,
        optimistic=dataset.split.optimistic,
        score=score(answers.counts[AS_RECORDED], list(prepared.classes)),
        turned_f1=scores[TURNED] if meaningful[TURNED] else None,
        spliced_f1=scores[SPLICED] if meaningful[SPLICED] else None,
        agreement=round(fitted.agreement, 5),
        stretches=stretches_of(prepared.recordings),
        animals=animal_errors(prepared, answers),
    )
    model = assemble(prepared, candidate.kind, fitted, steadying, training)
    sizing.check_fits(model, options.board, options.compiler)
    notes += gyro_note(leaderboard.gyro_gain, options.board, model.sampling)
    return Study(model, notes, prepared, leaderboard, answers, fitted)


def gyro_note(gain: float | None, board: Board, sampling: Sampling) -> list[str]:
    if gain is None:
        return []
    note = f"The gyroscope changes macro F1 on held-out data by {gain:+.3f}"
    off, on = (estimated_days(board, gyro, rate_hz=sampling.rate_hz) for gyro in (False, True))
    if on:
        note += f", and estimated battery life from {off} without it to {on} with it"
    if sampling.axes == 3:
        return [f"{note}. So this model leaves it off."]
    return [f"{note}. This model uses it. To go without, add --no-gyro."]


def assemble(
    prepared: Prepared,
    kind: Kind,
    fitted: Fitted,
    steadying: Steadying,
    training: Training | None = None,
) -> Model:
    """Makes a complete model from one fit."""
    body, features = with_needed_features(fitted.body, fitted.features)
    names = [list(prepared.classes)[label] for label in fitted.classes]
    # A model that was fitted without one fold may lack a class that a rule names.
    complete = len(names) == len(prepared.classes)
    return Model(
        kind=kind,
        classes=names,
        sampling=prepared.dataset.budget.sampling.model_copy(
            update={"axes": axes_needed(features)}
        ),
        features=[feature.name for feature in features],
        smoothing=steadying.smoothing,
        settling=steadying.settling,
        rules=prepared.rules if complete else [],
        stillness=prepared.stillness,
        events=prepared.events if complete else [],
        impulses=class_impulses(prepared) if complete else {},
        training=training,
        confidence=fitted.confidence,
        body=body,
    )
