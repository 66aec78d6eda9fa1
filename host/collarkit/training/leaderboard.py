"""Model selection: cross-validating feature sets and kinds of model, and picking a winner.

With few animals the scores are noisy, and the best of many noisy scores is mostly luck. So the
first candidate is a baseline that suits many species. It wins unless another clearly beats it.

Posture is the exception. It is a large gain where the sensor always sits the same way, and a loss
where it does not, so held-out data decides on a small lead.
"""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.catalogue import SETS
from collarkit_codegen.spec.choices import MAX_SMOOTHING, MAX_WAIT_WINDOWS, Kind
from collarkit_codegen.spec.model import Sampling, Settling

from ..arrays import Ints
from .comparing import (
    WEIGHTS,
    AfterFit,
    Trial,
    cross_validate,
    f1_on,
    lead,
    least_lead,
    loses_little,
)
from .estimators import SHAPES, Shape
from .trials import TURNED, Candidate, Dataset, Recipe, Steadying

SMOOTHINGS = (0, 1, 2)  # as powers of two: over 1, 2 and 4 windows
_SMOOTHING_BONUS = 0.005  # smoothing wins a near tie, because its labels flicker less
WAIT_S = 2
_ONLY_TURNED = np.eye(len(WEIGHTS))[TURNED]
_MARGIN = 0.01  # the lead in macro F1 that it takes to beat the baseline
_ENOUGH_CHANGES = 5  # how often the median class must begin within unbroken recordings
_POSTURE_MARGIN = 0.005
# The gyroscope takes five times the accelerometer's current, so it must gain something. Where the
# folds disagree too much to tell, it stays unless a large gain can be ruled out.
_GYRO_MARGIN, _LARGE_GYRO_GAIN = 0.005, 0.02
_POSTURE = {*SETS["axes"], *SETS["posture"]} - {*SETS["bark"]}
_LEAVES_FOR_LONG_STEP = 12


@dataclass(frozen=True)
class Choice:
    trial: Trial
    steadying: Steadying


@dataclass(frozen=True)
class Leaderboard:
    trials: list[Trial]
    dropped: list[str]  # the reasons why some candidates could not be trained
    winner: Choice
    # For each fold, the winner as judged by the other folds. That can fairly be scored on the fold.
    for_folds: list[Choice]
    gyro_gain: float | None  # in macro F1, if the best features were tried with and without it


def reads_posture(recipe: Recipe) -> bool:
    return not _POSTURE.isdisjoint(recipe.features)


def can_judge_posture(dataset: Dataset) -> bool:
    """Whether held-out scores can be trusted for features that depend on the collar's angle.

    In separate clips of one animal, a behaviour's posture cannot be told from how the collar sat
    that day. It takes other animals, or behaviours that come and go within an unbroken recording.
    """
    classes, run = dataset.examples.classes, dataset.examples.run
    begun = classes[1:][(np.diff(classes) != 0) & (np.diff(run) == 0)]
    changes = np.median(np.bincount(begun, minlength=dataset.class_count))
    return dataset.split.held_out == "animals" or bool(changes >= _ENOUGH_CHANGES)


def _earns_gyro(with_gyro: Trial, without: Trial, folds: list[int]) -> bool:
    return not loses_little(without.counts, with_gyro.counts, folds, _GYRO_MARGIN, _LARGE_GYRO_GAIN)


def _best(trials: list[Trial], folds: list[int], *, trust_posture: bool) -> Trial:
    """The trial that beats the first by most on these folds, or else the first."""
    baseline = trials[0]

    def advantage(trial: Trial) -> float:
        if trial is baseline:
            return 0
        recipe, own, other = trial.candidate.recipe, trial.counts, baseline.counts
        if reads_posture(recipe) > reads_posture(baseline.candidate.recipe):
            if trust_posture:
                return lead(own, other, folds) - _POSTURE_MARGIN
            # With one animal's clips, the features may just learn how the collar sat. So they must
            # clearly cost nothing on the turned copy.
            if least_lead(own, other, folds, _ONLY_TURNED) < 0:
                return -1
        return least_lead(own, other, folds) - _MARGIN

    return max(trials, key=advantage)


def settling_for(sampling: Sampling, wait_s: float) -> Settling | None:
    """An average that reaches about as far back from a window as the wait reaches ahead."""
    wait = min(round(wait_s * sampling.rate_hz / sampling.step_samples), MAX_WAIT_WINDOWS)
    shift = min(max(round(math.log2(wait or 1)), 1), MAX_SMOOTHING)
    return Settling(smoothing=shift, wait_windows=wait) if wait else None


def run_leaderboard(
    dataset: Dataset,
    recipes: list[Recipe],
    kind: Kind | None,
    smoothing: int | None,
    wait_s: float | None,
    after_each_fit: AfterFit,
    *,
    test_gyro: bool = False,
) -> Leaderboard:
    """Compares the recipes on one kind of model, then every kind and size on the best recipe.

    With `test_gyro`, the best recipe is also tried without the gyroscope, and goes without it
    unless that costs something.
    """
    models = _models(kind)
    folds, trust_posture = list(range(dataset.split.count)), can_judge_posture(dataset)

    def run(entries: list[tuple[Kind, Shape | None, Recipe]]) -> list[Trial | CollarError]:
        candidates = [_candidate(*entry, dataset.budget.sampling) for entry in entries]
        return cross_validate(dataset, candidates, after_each_fit)

    # A candidate that is too big for the board drops out. That is an error only if all of them do.
    tried = run([(*models[0], recipe) for recipe in recipes])
    trials = [trial for trial in tried if isinstance(trial, Trial)]
    by_recipe, twins, recipe = list(trials), [], recipes[0]
    if by_recipe:
        best = _best(by_recipe, folds, trust_posture=trust_posture)
        if test_gyro:
            plain = run([(*models[0], best.candidate.recipe.without_gyro())])
            twins = [(best, trial) for trial in plain if isinstance(trial, Trial)]
            trials += [trial for _, trial in twins]

    def best_recipe(some: list[int]) -> Recipe:
        own = _best(by_recipe, some, trust_posture=trust_posture)
        for with_gyro, without in twins:
            if own is with_gyro and not _earns_gyro(with_gyro, without, some):
                own = without
        return own.candidate.recipe

    recipe = best_recipe(folds) if by_recipe else recipe
    more = run([(*model, recipe) for model in models[1:]])
    trials += [trial for trial in more if isinstance(trial, Trial)]
    if not trials:
        assert isinstance(tried[0], CollarError)
        raise tried[0]

    # Smoothing that the user has fixed is not overruled by a wait that they did not ask for.
    waits_s = [wait_s] if wait_s is not None else [0] if smoothing is not None else [0, WAIT_S]
    settlings = [settling_for(dataset.budget.sampling, one) for one in waits_s]
    prompt = [Steadying(shift) for shift in (SMOOTHINGS if smoothing is None else [smoothing])]
    steadyings = (*prompt, *(Steadying(0, one) for one in settlings if one))

    @cache
    def steadied(index: int) -> Ints:
        fits = enumerate(trials[index].fits)
        return np.stack([dataset.confusions(fitted, fold, steadyings) for fold, fitted in fits], 1)

    def choose(some: list[int]) -> Choice:
        rivals = trials
        if by_recipe:
            own = best_recipe(some)
            rivals = [trial for trial in trials if trial.candidate.recipe == own]
        trial = _best(rivals, some, trust_posture=trust_posture)
        counts = steadied(next(i for i, one in enumerate(trials) if one is trial))
        # The prompt label drives the LEDs, so for it a late reaction counts in full.
        scores = [f1_on(own, some).mean() for own in counts[: len(prompt)]]
        bonuses = [_SMOOTHING_BONUS * bool(one.smoothing) for one in prompt]
        best = int(np.argmax(np.add(scores, bonuses)))
        helps = lead(counts[-1], counts[best], some) >= 0
        settling = settlings[-1] if helps or wait_s else None
        return Choice(trial, Steadying(prompt[best].smoothing, settling))

    dropped = list({str(one): 0 for one in (*tried, *more) if isinstance(one, CollarError)})
    others = [[fold for fold in folds if fold != out] for out in folds]
    gyro_gain = next((lead(one.counts, other.counts, folds) for one, other in twins), None)
    return Leaderboard(trials, dropped, choose(folds), list(map(choose, others)), gyro_gain)


def _models(kind: Kind | None) -> list[tuple[Kind, Shape | None]]:
    return [(one, shape) for one in ([kind] if kind else SHAPES) for shape in SHAPES[one]]


def candidate_count(recipes: list[Recipe], kind: Kind | None, *, test_gyro: bool) -> int:
    """How many candidates `run_leaderboard` tries."""
    return len(recipes) + test_gyro + len(_models(kind)) - 1


def best_recipe_trial(
    dataset: Dataset, recipes: list[Recipe], kind: Kind | None, after_each_fit: AfterFit
) -> Trial | None:
    """The winner of `run_leaderboard`'s first stage, or None if no recipe can be trained."""
    model, sampling = _models(kind)[0], dataset.budget.sampling
    candidates = [_candidate(*model, recipe, sampling) for recipe in recipes]
    tried = cross_validate(dataset, candidates, after_each_fit)
    if not (trials := [trial for trial in tried if isinstance(trial, Trial)]):
        return None
    folds = list(range(dataset.split.count))
    return _best(trials, folds, trust_posture=can_judge_posture(dataset))


def _candidate(kind: Kind, shape: Shape | None, recipe: Recipe, sampling: Sampling) -> Candidate:
    """LightGBM grows in two cases. With posture there are two things to learn, how the collar sits
    and how to do without that, so it gets twice the rounds. With a long step, fewer windows vote on
    each moment, so it gets larger trees, which cost few cycles beside the features.
    """
    if shape and kind == "lightgbm":
        is_long = 3 * sampling.step_samples > sampling.window_samples
        leaves = max(shape.leaves, _LEAVES_FOR_LONG_STEP) if is_long else shape.leaves
        shape = Shape(shape.rounds * (2 if reads_posture(recipe) else 1), leaves)
    return Candidate(kind, shape, recipe)


def posture_note(leaderboard: Leaderboard) -> list[str]:
    """A note for the user if posture features scored clearly better but were not trusted."""
    winner = leaderboard.winner.trial
    best = max(leaderboard.trials, key=lambda trial: trial.scores[0])
    gain, recipe = best.scores[0] - winner.scores[0], best.candidate.recipe
    if reads_posture(winner.candidate.recipe) or not reads_posture(recipe) or gain < 3 * _MARGIN:
        return []
    return [
        f"Posture features add {gain:.2f} to macro F1 here, but may fail on another animal or once "
        "the collar is refitted. If the model is only for this animal, with a rigid mount, use "
        f"--features {','.join(recipe.sets)}."
    ]
