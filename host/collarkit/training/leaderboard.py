"""Model selection: cross-validating feature sets and kinds of model, and picking a winner.

With few animals the scores are noisy, and the best of many noisy scores is mostly luck. So the
first candidate is a baseline that suits many species. It wins unless another clearly beats it.

Posture is the exception. It is a large gain where the sensor always sits the same way, and a loss
where it does not, so held-out data decides on a small lead.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from joblib import Parallel, delayed
from scipy.special import stdtrit

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.catalogue import SETS
from collarkit_codegen.spec.choices import MAX_SMOOTHING, Kind
from collarkit_codegen.spec.model import Sampling, Settling

from ..arrays import Floats, Ints
from .estimators import SHAPES, Shape
from .fit import Fitted
from .scores import macro_f1
from .trials import TURNED, Candidate, Dataset, Recipe, Steadying

SMOOTHINGS = (0, 1, 2)  # as powers of two: over 1, 2 and 4 windows
_SMOOTHING_BONUS = 0.005  # smoothing wins a near tie, because its labels flicker less
WAIT_S = 2
_MOST_WAIT_WINDOWS = 64
# For each of the conditions. A collar mostly sits as it did, and behaviours mostly last a while.
_WEIGHTS = np.array([0.5, 0.25, 0.25])
_ONLY_TURNED = np.eye(len(_WEIGHTS))[TURNED]
_MARGIN = 0.01  # the lead in macro F1 that it takes to beat the baseline
# Another random seed moves a fold's score by about this much. It sets a floor for the standard
# error, in case the folds agree by luck.
_REFIT_NOISE = 0.02
_ONE_FOLD_PENALTY = 0.05  # stands in for the error, which a single fold cannot estimate
_ENOUGH_CHANGES = 5  # how often the median class must begin within unbroken recordings
_POSTURE_MARGIN = 0.005
# The gyroscope takes five times the accelerometer's current, so it must gain something. Where the
# folds disagree too much to tell, it stays unless a large gain can be ruled out.
_GYRO_MARGIN, _LARGE_GYRO_GAIN = 0.005, 0.02
_POSTURE = {*SETS["axes"], *SETS["posture"]} - {*SETS["bark"]}

Progress = Callable[[int, int], None]  # called with the steps done and the total


@dataclass(frozen=True)
class Trial:
    """One candidate's results in cross-validation."""

    candidate: Candidate
    fits: list[Fitted]  # one for each fold
    counts: Ints  # confusion counts, by fold, condition, true class and predicted class

    @property
    def scores(self) -> Floats:
        """Macro F1 in each of CONDITIONS."""
        return macro_f1(self.counts.sum(axis=0))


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


def _f1(counts: Ints, folds: list[int]) -> Floats:
    """Macro F1 in each condition, from confusion counts by fold."""
    return macro_f1(counts[folds].sum(axis=0))


def _weighted_f1(counts: Ints, folds: list[int], weights: Floats = _WEIGHTS) -> float:
    return float(_f1(counts, folds) @ weights)


def _gain(one: Trial, other: Trial, folds: list[int]) -> float:
    return _weighted_f1(one.counts, folds) - _weighted_f1(other.counts, folds)


def _least_lead(
    one: Ints,
    other: Ints,
    folds: list[int],
    weights: Floats = _WEIGHTS,
    refit_noise: float = _REFIT_NOISE,
) -> float:
    """A 90 % lower confidence bound on how far `one` leads `other` in macro F1.

    Both are confusion counts by fold. The standard error comes from a jackknife over the folds.
    """

    def ahead(some: list[int]) -> float:
        return _weighted_f1(one, some, weights) - _weighted_f1(other, some, weights)

    if len(folds) < 2:
        return ahead(folds) - _ONE_FOLD_PENALTY
    without = [ahead([fold for fold in folds if fold != out]) for out in folds]
    error = max(np.std(without) * np.sqrt(len(folds) - 1), refit_noise / np.sqrt(len(folds)))
    return ahead(folds) - float(stdtrit(len(folds) - 1, 0.9) * error)


def _earns_gyro(with_gyro: Trial, without: Trial, folds: list[int]) -> bool:
    most_gain = -_least_lead(without.counts, with_gyro.counts, folds, refit_noise=0)
    return _gain(with_gyro, without, folds) > _GYRO_MARGIN or most_gain > _LARGE_GYRO_GAIN


def _best(trials: list[Trial], folds: list[int], *, trust_posture: bool) -> Trial:
    """The trial that beats the first by most on these folds, or else the first."""
    baseline = trials[0]

    def advantage(trial: Trial) -> float:
        if trial is baseline:
            return 0
        recipe, own, other = trial.candidate.recipe, trial.counts, baseline.counts
        if reads_posture(recipe) > reads_posture(baseline.candidate.recipe):
            if trust_posture:
                return _gain(trial, baseline, folds) - _POSTURE_MARGIN
            # With one animal's clips, the features may just learn how the collar sat. So they must
            # clearly cost nothing on the turned copy.
            if _least_lead(own, other, folds, _ONLY_TURNED) < 0:
                return -1
        return _least_lead(own, other, folds) - _MARGIN

    return max(trials, key=advantage)


def settling_for(sampling: Sampling, wait_s: float) -> Settling | None:
    """An average that reaches about as far back from a window as the wait reaches ahead."""
    wait = min(round(wait_s * sampling.rate_hz / sampling.step_samples), _MOST_WAIT_WINDOWS)
    shift = min(max(round(math.log2(wait or 1)), 1), MAX_SMOOTHING)
    return Settling(smoothing=shift, wait_windows=wait) if wait else None


def run_leaderboard(
    dataset: Dataset,
    recipes: list[Recipe],
    kind: Kind | None,
    smoothing: int | None,
    wait_s: float | None,
    progress: Progress,
    *,
    test_gyro: bool = False,
) -> Leaderboard:
    """Compares the recipes on one kind of model, then every kind and size on the best recipe.

    With `test_gyro`, the best recipe is also tried without the gyroscope, and goes without it
    unless that costs something.
    """
    kinds: list[Kind] = [kind] if kind else list(SHAPES)
    models = [(one, shape) for one in kinds for shape in SHAPES[one]]
    folds, trust_posture = list(range(dataset.split.count)), can_judge_posture(dataset)
    total, done = len(folds) * (len(recipes) + test_gyro + len(models) - 1), 0

    def one_fold(candidate: Candidate, fold: int) -> tuple[Fitted, Ints] | CollarError:
        try:
            fitted = dataset.fit(candidate, fold)
        except CollarError as error:
            return error
        return fitted, dataset.confusions(fitted, fold)[0]

    def run(candidates: list[Candidate]) -> list[Trial | CollarError]:
        nonlocal done
        jobs = (delayed(one_fold)(candidate, fold) for candidate in candidates for fold in folds)
        results = []
        for result in Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs):
            results.append(result)
            progress(done := done + 1, total)
        each = [results[at : at + len(folds)] for at in range(0, len(results), len(folds))]
        return [_trial(*pair) for pair in zip(candidates, each, strict=True)]

    # A candidate that is too big for the board drops out. That is an error only if all of them do.
    tried = run([_candidate(*models[0], recipe) for recipe in recipes])
    trials = [trial for trial in tried if isinstance(trial, Trial)]
    by_recipe, twins, recipe = list(trials), [], recipes[0]
    if by_recipe:
        best = _best(by_recipe, folds, trust_posture=trust_posture)
        if test_gyro:
            plain = run([_candidate(*models[0], best.candidate.recipe.without_gyro())])
            twins = [(best, trial) for trial in plain if isinstance(trial, Trial)]
            trials += [trial for _, trial in twins]

    def best_recipe(some: list[int]) -> Recipe:
        own = _best(by_recipe, some, trust_posture=trust_posture)
        for with_gyro, without in twins:
            if own is with_gyro and not _earns_gyro(with_gyro, without, some):
                own = without
        return own.candidate.recipe

    recipe = best_recipe(folds) if by_recipe else recipe
    more = run([_candidate(*model, recipe) for model in models[1:]])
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
        scores = [_f1(own, some).mean() for own in counts[: len(prompt)]]
        bonuses = [_SMOOTHING_BONUS * bool(one.smoothing) for one in prompt]
        best = int(np.argmax(np.add(scores, bonuses)))
        helps = _weighted_f1(counts[-1], some) >= _weighted_f1(counts[best], some)
        settling = settlings[-1] if helps or wait_s else None
        return Choice(trial, Steadying(prompt[best].smoothing, settling))

    dropped = list({str(one): 0 for one in (*tried, *more) if isinstance(one, CollarError)})
    others = [[fold for fold in folds if fold != out] for out in folds]
    gyro_gain = next((_gain(*pair, folds) for pair in twins), None)
    return Leaderboard(trials, dropped, choose(folds), list(map(choose, others)), gyro_gain)


def _candidate(kind: Kind, shape: Shape | None, recipe: Recipe) -> Candidate:
    """With posture there are two things to learn, how the collar sits and how to do without that,
    so LightGBM gets twice the rounds.
    """
    if shape and kind == "lightgbm" and reads_posture(recipe):
        shape = Shape(2 * shape.rounds, shape.leaves)
    return Candidate(kind, shape, recipe)


def _trial(
    candidate: Candidate, results: list[tuple[Fitted, Ints] | CollarError]
) -> Trial | CollarError:
    pairs = [result for result in results if not isinstance(result, CollarError)]
    if len(pairs) < len(results):
        return next(result for result in results if isinstance(result, CollarError))
    return Trial(candidate, [pair[0] for pair in pairs], np.stack([pair[1] for pair in pairs]))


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
