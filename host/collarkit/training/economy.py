"""Making a collar's model cheaper to run, where held-out animals show that it loses almost nothing.

First, windows can be twice as far apart, which halves the work. If that holds up, the winning model
is also tried without the features that give it least for their cycles.
"""

from dataclasses import replace

import numpy as np

from ..arrays import Ints, Mask
from .comparing import AfterFit, Trial, cross_validate, lead, loses_little
from .copies import Copy
from .leaderboard import WAIT_S, Choice, Leaderboard, best_recipe_trial, reads_posture, settling_for
from .options import Options
from .prepare import Prepared
from .trials import Dataset, Steadying

_LOSS = 0.01  # of macro F1, which each economy may show
_LARGE_LOSS = 0.02  # which must be ruled out for the longer step
# Giving up a quarter of the features' cycles mostly costs nothing. Giving up half can look free on
# the animals at hand, and then fail on a new one.
_WORK_SHARE = 0.75
_ENOUGH_FOLDS = 3  # two can agree by luck, and then seem to rule out a loss
_ENOUGH_WINDOWS = 60  # of each class, at the longer step. A rarer class needs all that it has
MOST_TRIALS = 2  # besides one for each recipe


def longer_step_s(prepared: Prepared, options: Options, after_each_fit: AfterFit) -> float | None:
    """Half a window, if the best features do about as well with that step as with a quarter."""
    # LEDs should follow the animal promptly, and events are counted window by window.
    if options.windows.step_s or prepared.events or not options.board.has_log:
        return None
    dataset = prepared.dataset
    # What one animal can do without, another may need.
    if dataset.split.held_out != "animals" or dataset.split.count < _ENOUGH_FOLDS:
        return None
    sparse = _every_other_window(dataset)
    usable = sparse.examples.classes[sparse.examples.in_bounds]
    rarest = np.bincount(usable, minlength=sparse.class_count).min()
    if rarest < _ENOUGH_WINDOWS or sparse.split.count < dataset.split.count:
        return None
    usual = best_recipe_trial(dataset, prepared.recipes, options.kind, after_each_fit)
    # Posture wins where movement barely tells the classes apart, and then every window counts.
    if not usual or reads_posture(usual.candidate.recipe):
        return None
    halved = best_recipe_trial(sparse, [usual.candidate.recipe], options.kind, after_each_fit)
    if not halved:
        return None
    counts = _settled_counts(sparse, halved), _settled_counts(dataset, usual)
    holds_up = loses_little(*counts, list(range(dataset.split.count)), _LOSS, _LARGE_LOSS)
    return options.windows.window_s / 2 if holds_up else None


def _settled_counts(dataset: Dataset, trial: Trial) -> Ints:
    """Confusion counts by fold, taken after the wait, where it matters how many windows vote."""
    settled = (Steadying(0, settling_for(dataset.budget.sampling, WAIT_S)),)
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


def with_fewer_features(
    dataset: Dataset, leaderboard: Leaderboard, after_each_fit: AfterFit
) -> Leaderboard:
    """Tries the winner on cheaper features, which replace its own if they lose little."""
    whole, folds = leaderboard.winner.trial, list(range(dataset.split.count))
    candidate = replace(whole.candidate, work_share=_WORK_SHARE)
    [lean] = cross_validate(dataset, [candidate], after_each_fit)
    if not isinstance(lean, Trial):
        return leaderboard

    def leaner(choice: Choice, some: list[int]) -> Choice:
        holds_up = choice.trial is whole and lead(whole.counts, lean.counts, some) <= _LOSS
        return replace(choice, trial=lean) if holds_up else choice

    return replace(
        leaderboard,
        trials=[*leaderboard.trials, lean],
        winner=leaner(leaderboard.winner, folds),
        for_folds=[
            leaner(choice, [fold for fold in folds if fold != out])
            for out, choice in enumerate(leaderboard.for_folds)
        ],
    )
