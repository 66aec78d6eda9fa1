"""Making a model cheaper to run, wherever held-out animals show that it loses almost nothing.

There are two economies. Windows can be twice as far apart, which halves the work. And the winning
model can be trained again without the features that give it least for their cycles.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Mask
from .comparing import AfterFit, Trial, cross_validate, loses_little
from .copies import Copy
from .leaderboard import WAIT_S, Choice, Leaderboard, first_candidate, settling_for
from .options import Options
from .prepare import Prepared
from .splits import Split
from .trials import Dataset, Steadying

# The loss of macro F1 that an economy may show, and the larger loss that must be ruled out. The
# lenient pair is for those that mostly cost nothing, so that refitting's noise seldom fails them.
_LENIENT, _STRICT = (0.01, 0.02), (0.003, 0.01)
# The shares of the features' cycles to try, in order.
_WORK_SHARES = {0.75: _LENIENT, 0.5: _STRICT, 0.3: _STRICT}
_ENOUGH_FOLDS = 3  # two can agree by luck, and then seem to rule out a loss
_ENOUGH_WINDOWS = 60  # of each class, at the longer step. A rarer class needs all that it has
MOST_TRIALS = 2 + len(_WORK_SHARES)


def _can_judge(split: Split) -> bool:
    """What one animal can do without, another may need, so it takes held-out animals."""
    return split.held_out == "animals" and split.count >= _ENOUGH_FOLDS


def longer_step_s(prepared: Prepared, options: Options, after_each_fit: AfterFit) -> float | None:
    """Half a window, if the first candidate does about as well with that as with a quarter.

    LEDs should follow the animal promptly, and events are counted window by window, so only a
    collar's activity model is slowed.
    """
    if options.windows.step_s or prepared.events or not options.board.has_log:
        return None
    sparse = _every_other_window(prepared.dataset)
    usable = sparse.examples.classes[sparse.examples.in_bounds]
    rarest = np.bincount(usable, minlength=sparse.class_count).min()
    if rarest < _ENOUGH_WINDOWS or not _can_judge(sparse.split):
        return None
    counts = []
    for dataset in (sparse, prepared.dataset):
        sampling = dataset.budget.sampling
        candidate = first_candidate(options.kind, prepared.recipes[0], sampling)
        [trial] = cross_validate(dataset, [candidate], after_each_fit)
        if not isinstance(trial, Trial) or len(trial.fits) < prepared.dataset.split.count:
            return None
        # The scores are taken after the wait, where it counts that fewer windows vote.
        settled = (Steadying(0, settling_for(sampling, WAIT_S)),)
        each = [dataset.confusions(one, fold, settled)[0] for fold, one in enumerate(trial.fits)]
        counts.append(np.stack(each))
    holds_up = loses_little(counts[0], counts[1], list(range(len(counts[0]))), *_LENIENT)
    return options.windows.window_s / 2 if holds_up else None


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


def with_fewer_features(
    dataset: Dataset, leaderboard: Leaderboard, after_each_fit: AfterFit
) -> Leaderboard:
    """Tries the winner on ever cheaper features. The cheapest that loses little replaces it."""
    whole, folds = leaderboard.winner.trial, list(range(dataset.split.count))
    if not _can_judge(dataset.split):
        return leaderboard
    leaner: list[Trial] = []

    def holds_up(trial: Trial, some: list[int]) -> bool:
        allowed = _WORK_SHARES[trial.candidate.work_share]
        return loses_little(trial.counts, whole.counts, some, *allowed)

    for share in _WORK_SHARES:
        candidate = replace(whole.candidate, work_share=share)
        [trial] = cross_validate(dataset, [candidate], after_each_fit, guide=whole)
        if not isinstance(trial, Trial):
            break
        leaner.append(trial)
        if not holds_up(trial, folds):
            break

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
