"""Trying features and kinds of model, and picking one.

Few animals make noisy scores, and the best of many noisy scores is mostly luck. So the first
candidate, which does well on many kinds of animal, keeps its place unless another clearly beats it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from joblib import Parallel, delayed
from scipy.special import stdtrit

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.catalogue import SETS
from collarkit_codegen.spec.choices import Kind

from ..arrays import Floats, Ints
from .estimators import SHAPES
from .fit import Fitted
from .scores import macro_f1
from .trials import WAYS, Candidate, Dataset, Recipe

SMOOTHINGS = (0, 1, 2)
_STEADINESS = 0.005  # labels that flicker less are worth a near tie
_MARGIN = 0.01
_REFIT_NOISE = 0.02  # how far another seed moves a fold's score, even if two folds agree by luck
_ONE_FOLD_DOUBT = 0.05  # one fold cannot show how much scores vary
_ENOUGH_CHANGES = 5  # into the usual class
# Where posture is in doubt, only the turned copy speaks for it, and must do so by this much.
_POSTURE_MARGIN = 0.05
_POSTURE = {*SETS["axes"], *SETS["posture"]} - {*SETS["bark"]}

Progress = Callable[[int, int], None]  # fits done, and in all


@dataclass(frozen=True)
class Trial:
    candidate: Candidate
    fits: list[Fitted]  # one for each fold
    counts: Ints  # by fold, way, truth and answer

    @property
    def scores(self) -> Floats:
        """Macro F1 in each way."""
        return macro_f1(self.counts.sum(axis=0))


@dataclass(frozen=True)
class Choice:
    trial: Trial
    smoothing: int


@dataclass(frozen=True)
class Leaderboard:
    trials: list[Trial]
    dropped: list[str]  # why some kinds were not tried
    winner: Choice
    for_folds: list[Choice]  # what would have won without each fold, and so may be scored on it


def reads_posture(recipe: Recipe) -> bool:
    return not _POSTURE.isdisjoint(recipe.features)


def can_judge_posture(dataset: Dataset) -> bool:
    """One animal's separate clips cannot tell a behaviour's posture from how the collar sat that
    day. Other animals can, and so can behaviours that come and go within one unbroken recording.
    """
    classes, run = dataset.examples.classes, dataset.examples.run
    begun = classes[1:][(np.diff(classes) != 0) & (np.diff(run) == 0)]
    changes = np.median(np.bincount(begun, minlength=dataset.classes))
    return dataset.split.held_out == "animals" or bool(changes >= _ENOUGH_CHANGES)


def _merit(counts: Ints, folds: list[int]) -> float:
    return float(macro_f1(counts[folds].sum(axis=0)).mean())


def _lead(one: Ints, other: Ints, folds: list[int]) -> float:
    """How far one's counts are ahead, at the least, with 90 % confidence by the jackknife."""

    def ahead(some: list[int]) -> float:
        return _merit(one, some) - _merit(other, some)

    if len(folds) < 2:
        return ahead(folds) - _ONE_FOLD_DOUBT
    without = [ahead([fold for fold in folds if fold != out]) for out in folds]
    error = max(np.std(without) * np.sqrt(len(folds) - 1), _REFIT_NOISE / np.sqrt(len(folds)))
    return ahead(folds) - float(stdtrit(len(folds) - 1, 0.9) * error)


def _best(trials: list[Trial], folds: list[int], *, fair_to_posture: bool) -> Trial:
    first = trials[0]

    def claim(trial: Trial) -> float:
        recipes = (trial.candidate.recipe, first.candidate.recipe)
        if not fair_to_posture and reads_posture(recipes[0]) > reads_posture(recipes[1]):
            turned = WAYS.index("turned")
            lead = _lead(trial.counts[:, turned], first.counts[:, turned], folds)
            if lead <= _POSTURE_MARGIN:
                return -1
        return 0 if trial is first else _lead(trial.counts, first.counts, folds) - _MARGIN

    return max(trials, key=claim)


def run_leaderboard(
    dataset: Dataset,
    recipes: list[Recipe],
    kind: Kind | None,
    smoothing: int | None,
    progress: Progress,
) -> Leaderboard:
    """First the features, with one kind of model; then every kind, in its sizes, with the best."""
    kinds: list[Kind] = [kind] if kind else list(SHAPES)
    models = [(one, shape) for one in kinds for shape in SHAPES[one]]
    folds, fair_to_posture = list(range(dataset.split.count)), can_judge_posture(dataset)
    total, done = len(folds) * (len(recipes) + len(models) - 1), 0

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

    # A kind that is too big for the board drops out. Only if all do is that a failure.
    tried = run([Candidate(*models[0], recipe) for recipe in recipes])
    trials = [trial for trial in tried if isinstance(trial, Trial)]
    recipe = (
        _best(trials, folds, fair_to_posture=fair_to_posture).candidate.recipe
        if trials
        else recipes[0]
    )
    more = run([Candidate(*model, recipe) for model in models[1:]])
    trials += [trial for trial in more if isinstance(trial, Trial)]
    if not trials:
        assert isinstance(tried[0], CollarError)
        raise tried[0]

    @cache
    def smoothed(index: int) -> Ints:
        fits = enumerate(trials[index].fits)
        return np.stack([dataset.confusions(fitted, fold, SMOOTHINGS) for fold, fitted in fits], 1)

    def choose(some: list[int]) -> Choice:
        trial = _best(trials, some, fair_to_posture=fair_to_posture)
        if smoothing is not None:
            return Choice(trial, smoothing)
        counts = smoothed(next(i for i, one in enumerate(trials) if one is trial))
        merits = [_merit(counts[shift], some) + _STEADINESS * (shift > 0) for shift in SMOOTHINGS]
        return Choice(trial, int(np.argmax(merits)))

    dropped = list({str(one): 0 for one in (*tried, *more) if isinstance(one, CollarError)})
    others = [[fold for fold in folds if fold != out] for out in folds]
    return Leaderboard(trials, dropped, choose(folds), [choose(some) for some in others])


def _trial(
    candidate: Candidate, results: list[tuple[Fitted, Ints] | CollarError]
) -> Trial | CollarError:
    pairs = [result for result in results if not isinstance(result, CollarError)]
    if len(pairs) < len(results):
        return next(result for result in results if isinstance(result, CollarError))
    return Trial(candidate, [pair[0] for pair in pairs], np.stack([pair[1] for pair in pairs]))


def posture_note(leaderboard: Leaderboard) -> list[str]:
    """For when it scored better, but could not be judged."""
    winner = leaderboard.winner.trial
    best = max(leaderboard.trials, key=lambda trial: trial.scores[0])
    gain, recipe = best.scores[0] - winner.scores[0], best.candidate.recipe
    if reads_posture(winner.candidate.recipe) or not reads_posture(recipe) or gain < 3 * _MARGIN:
        return []
    return [
        f"Posture adds {gain:.2f} here, but may not hold on another animal or fitting. For this "
        f"one alone, with a rigid mount, use --features {','.join(recipe.sets)}."
    ]
