"""Cross-validating candidates, and judging how far one leads another."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from joblib import Parallel, delayed
from scipy.special import stdtrit

from collarkit_codegen.errors import CollarError

from ..arrays import Floats, Ints
from .fit import Fitted
from .scores import macro_f1
from .trials import Candidate, Dataset

# For each of the conditions. A collar mostly sits as it did, and behaviours mostly last a while.
WEIGHTS = np.array([0.5, 0.25, 0.25])
# Another random seed moves a fold's score by about this much. It sets a floor for the standard
# error, in case the folds agree by luck.
_REFIT_NOISE = 0.02
_ONE_FOLD_PENALTY = 0.05  # stands in for the error, which a single fold cannot estimate

Progress = Callable[[int, int], None]  # called with the steps done and the total
AfterFit = Callable[[], None]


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


def cross_validate(
    dataset: Dataset,
    candidates: Sequence[Candidate],
    after_each_fit: AfterFit = lambda: None,
) -> list[Trial | CollarError]:
    """Each candidate's trial, or the reason why it cannot be trained."""
    folds = range(dataset.split.count)

    def one_fold(candidate: Candidate, fold: int) -> tuple[Fitted, Ints] | CollarError:
        try:
            fitted = dataset.fit(candidate, fold)
        except CollarError as error:
            return error
        return fitted, dataset.confusions(fitted, fold)[0]

    jobs = (delayed(one_fold)(candidate, fold) for candidate in candidates for fold in folds)
    results = []
    # scikit-learn swaps the process's warning filters while it fits. Threads that do so at once can
    # leave the wrong filters behind, of which it then warns. This hides that, and puts them back.
    with warnings.catch_warnings(record=True):
        for result in Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs):
            results.append(result)
            after_each_fit()
    each = [results[at : at + len(folds)] for at in range(0, len(results), len(folds))]
    return [_trial(*pair) for pair in zip(candidates, each, strict=True)]


def _trial(
    candidate: Candidate, results: list[tuple[Fitted, Ints] | CollarError]
) -> Trial | CollarError:
    pairs = [result for result in results if not isinstance(result, CollarError)]
    if len(pairs) < len(results):
        return next(result for result in results if isinstance(result, CollarError))
    return Trial(candidate, [pair[0] for pair in pairs], np.stack([pair[1] for pair in pairs]))


def f1_on(counts: Ints, folds: list[int]) -> Floats:
    """Macro F1 in each condition, from confusion counts by fold."""
    return macro_f1(counts[folds].sum(axis=0))


def lead(one: Ints, other: Ints, folds: list[int], weights: Floats = WEIGHTS) -> float:
    """How far `one` leads `other` in macro F1. Both are confusion counts by fold."""
    return float((f1_on(one, folds) - f1_on(other, folds)) @ weights)


def least_lead(
    one: Ints,
    other: Ints,
    folds: list[int],
    weights: Floats = WEIGHTS,
    refit_noise: float = _REFIT_NOISE,
) -> float:
    """A 90 % lower confidence bound on `lead`, from a jackknife over the folds."""
    if len(folds) < 2:
        return lead(one, other, folds, weights) - _ONE_FOLD_PENALTY
    without = [lead(one, other, [fold for fold in folds if fold != out], weights) for out in folds]
    error = max(np.std(without) * np.sqrt(len(folds) - 1), refit_noise / np.sqrt(len(folds)))
    return lead(one, other, folds, weights) - float(stdtrit(len(folds) - 1, 0.9) * error)


def loses_little(cheap: Ints, costly: Ints, folds: list[int], usual: float, most: float) -> bool:
    """Whether `cheap` loses at most `usual` in macro F1, and a loss above `most` is ruled out."""
    bound = least_lead(cheap, costly, folds, refit_noise=0)
    return lead(cheap, costly, folds) >= -usual and bound >= -most
