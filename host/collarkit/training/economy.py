"""Making a model cheaper to run, wherever held-out data shows that it loses almost nothing.

There are two economies. Windows can be twice as far apart, which halves the work. And the winning
model can be trained again without the features that give it least for their cycles.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Ints, Mask
from .comparing import Trial, cross_validate, lead, least_lead, loses_little
from .copies import Copy
from .leaderboard import WAIT_S, Choice, Leaderboard, first_candidate, settling_for
from .options import Options
from .prepare import Prepared
from .trials import Dataset, Steadying

# The loss of macro F1 that each economy may show, and the larger loss that must be ruled out.
_STEP_LOSS = (0.01, 0.02)
_FEATURES_LOSS = (0.004, 0.015)
_WORK_SHARES = (0.75, 0.5, 0.3)  # of the cycles that all the features take, tried in this order


def longer_step_s(prepared: Prepared, options: Options) -> float | None:
    """Twice the prepared step, if the first candidate does about as well with that.

    LEDs should follow the animal promptly, and events are counted window by window, so only a
    collar's activity model is slowed.
    """
    if options.windows.step_s or prepared.events or not options.board.has_log:
        return None
    sparse = _every_other_window(prepared.dataset)
    usual, halved = (_settled_counts(one, prepared, options) for one in (prepared.dataset, sparse))
    if usual is None or halved is None or usual.shape != halved.shape:
        return None
    if not loses_little(halved, usual, list(range(len(usual))), *_STEP_LOSS):
        return None
    return sparse.budget.sampling.step_samples / sparse.budget.sampling.rate_hz


def _settled_counts(dataset: Dataset, prepared: Prepared, options: Options) -> Ints | None:
    """Confusion counts by fold. They are taken after the wait, since fewer windows then vote."""
    sampling = dataset.budget.sampling
    [trial] = cross_validate(dataset, [first_candidate(options.kind, prepared.recipes[0], sampling)])
    if not isinstance(trial, Trial):
        return None
    settled = (Steadying(0, settling_for(sampling, WAIT_S)),)
    return np.stack([dataset.confusions(one, n, settled)[0] for n, one in enumerate(trial.fits)])


def _every_other_window(dataset: Dataset) -> Dataset:
    """A stand-in for the dataset at twice the step, which needs no features computed again.

    Its folds and augmented copies are the same, so the two differ by little but the step.
    """

    def thinned(copy: Copy) -> Copy:
        rows = _even_places(copy.after_gap)
        return Copy(*(column[rows] for column in vars(copy).values()))

    step = 2 * dataset.examples.step_samples
    rows = dataset.examples.first_sample % step == 0
    examples = replace(dataset.examples.only(rows), step_samples=step)
    sampling = dataset.budget.sampling.model_copy(update={"step_samples": step})
    return replace(
        dataset,
        examples=examples,
        turned=thinned(dataset.turned),
        spliced=thinned(dataset.spliced),
        split=replace(dataset.split, fold=dataset.split.fold[rows], windows=examples),
        budget=replace(dataset.budget, sampling=sampling),
    )


def _even_places(after_gap: Mask) -> Mask:
    """Marks the first, third and so on of the windows that follow each gap."""
    firsts = np.flatnonzero(after_gap)[after_gap.cumsum() - 1]
    return np.asarray((np.arange(len(after_gap)) - firsts) % 2 == 0)


def with_fewer_features(dataset: Dataset, leaderboard: Leaderboard) -> Leaderboard:
    """Tries the winner on ever cheaper features. The cheapest that loses little replaces it."""
    whole, folds = leaderboard.winner.trial, list(range(dataset.split.count))
    leaner: list[Trial] = []

    def holds_up(trial: Trial, some: list[int]) -> bool:
        return loses_little(trial.counts, whole.counts, some, *_FEATURES_LOSS)

    for share in _WORK_SHARES:
        [trial] = cross_validate(dataset, [replace(whole.candidate, work_share=share)], guide=whole)
        if isinstance(trial, Trial):
            leaner.append(trial)

    def leanest(choice: Choice, some: list[int]) -> Choice:
        good = [trial for trial in leaner if choice.trial is whole and holds_up(trial, some)]
        return replace(choice, trial=good[-1]) if good else choice

    return replace(
        leaderboard,
        trials=[*leaderboard.trials, *leaner],
        winner=leanest(leaderboard.winner, folds),
        for_folds=[
            leanest(choice, [fold for fold in folds if fold != out])
            for out, choice in enumerate(leaderboard.for_folds)
        ],
    )
