"""Whether the last days were unusual, for every length of stretch and every series at once.

A stretch is compared with the days before it, weekdays with weekdays and weekends with weekends.
It is a change if it passes two tests. It must be large: more than ordinary noise of 20 % would
bring about in any of the series. And it must be unlike this pet, by a t-test, so that an activity
that swings more widely needs a wider swing.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from ..arrays import Floats, Mask

LEAST_DAYS = 10  # of baseline
MOST_DAYS = 56
LONGEST_STRETCH = 21

_NOISE = 0.2
_NOISE_DAYS = 6  # that assumed noise is pooled with the pet's own, as if from so many days
# Each test's chance of being passed by luck, in all the series together.
_LARGE_CHANCE = 0.012
_UNLIKE_CHANCE = 0.015
_RISE_FACTOR = 1.4  # odd days are more often busy than quiet, so a rise needs more proof
_LEAST_DROP = 0.28  # of the larger amount, however long it lasts
_LEAST_DROP_ACROSS_MODELS = 0.36  # since a new model counts a little differently for good
_PLENTY_MINUTES = 120  # which is large whatever its share, as in rest
_LEAST_MINUTES, _LEAST_EVENTS = 1, 2
_USUAL_SPREADS = 1.28  # either side of the mean, which holds 8 days in 10


@dataclass(frozen=True)
class Verdicts:
    """A row for each length of stretch, from one day up, and a column for each series."""

    known: Mask  # it has a baseline
    surprise: Floats  # above 1 is a change
    more: Mask
    # The baseline, in cube roots: its mean on weekdays and at weekends, as a first axis; the noise
    # that the t-test assumes; and how far the usual range reaches on either side of the mean.
    means: Floats
    noise: Floats
    spread: Floats


def _sums(amounts: Floats, weights: Mask) -> Floats:
    """Running totals. The t-test is on cube roots, whose noise is nearly normal, even near zero."""
    roots = np.cbrt(amounts)
    terms = np.stack([weights, weights * amounts, weights * roots, weights * roots**2])
    return np.asarray(terms.cumsum(axis=2))


class Judge:
    """`in_use` is the number of series, since each is another chance of a false notice."""

    def __init__(self, is_event: Mask, in_use: int) -> None:
        self._is_event = is_event
        self._large_z = ndtri(1 - _LARGE_CHANCE / in_use)
        freedom = np.arange(MOST_DAYS + 1) + _NOISE_DAYS
        self._unlike_t = stdtrit(freedom, 1 - _UNLIKE_CHANCE / in_use)

    def _is_large(
        self, usual: Floats, now: Floats, days: Floats, least_drop: Floats, can_wait: bool
    ) -> Mask:
        # The threshold is lowest at three days, so that most false notices are risked where a
        # halving shows best. Two days get that threshold only if one of the three is missing.
        waits = can_wait & (np.arange(len(days)) == 1)[:, None]
        z = self._large_z + (days == 1) + (days > 3) / 2 + (days == 2) * np.where(waits, 0.5, -0.25)
        high, step = np.maximum(usual, now), np.abs(usual - now)
        large = step >= high * np.maximum(_NOISE * z / np.sqrt(days), least_drop)
        large |= ~self._is_event & (step >= _PLENTY_MINUTES) & (days > 1)
        return np.asarray(large & (step >= np.where(self._is_event, _LEAST_EVENTS, _LEAST_MINUTES)))

    def _least_noise(self, root: Floats) -> Floats:
        """The Poisson noise in the cube root of a count of events, or of seconds."""
        one = np.where(self._is_event, 1, 1 / 60)
        return np.asarray(np.sqrt(one / np.maximum(root, np.cbrt(one))) / 3)

    def judge(
        self,
        amounts: Floats,
        weekend: Mask,
        seen: Mask,
        ordinary: Mask,
        same_model: Mask,
        longest: int,
        can_wait: bool,
    ) -> Verdicts:
        """The latest day is first. Stretches are of `seen` days, baselines of `ordinary` ones.

        A baseline keeps to the days of the `same_model` where there are enough of those.
        `can_wait` says that a third day will be judged tomorrow, so two days need more proof.
        """
        kinds, ends = np.stack([~weekend, weekend])[:, :, None], np.arange(longest)
        own_count, own_total, own_roots, _ = _sums(amounts[:longest], (kinds & seen)[:, :longest])
        far = np.minimum(ends + MOST_DAYS, len(amounts) - 1)

        def baseline(days: Mask) -> tuple[Floats, Mask]:
            sums = _sums(amounts, kinds & days)
            sums = sums[:, :, far] - sums[:, :, ends]
            has_kinds = ((sums[0] > 0) | (own_count == 0)).all(axis=0)
            return sums, (sums[0].sum(axis=0) >= LEAST_DAYS) & has_kinds

        sums, known = baseline(ordinary)
        least_drop = np.full(known.shape, _LEAST_DROP)
        if not same_model.all():
            own_sums, own_known = baseline(ordinary & same_model)
            sums = np.where(own_known, own_sums, sums)
            least_drop[~own_known] = _LEAST_DROP_ACROSS_MODELS
        count, total, roots, squares = sums
        freedom, count = (count - (count > 0)).sum(axis=0), count.clip(1)

        days = own_count.sum(axis=0).clip(1)
        shares, means = own_count / days, roots / count
        root = (shares * means).sum(axis=0)
        shift = own_roots.sum(axis=0) / days - root
        scatter = (squares - roots * means).sum(axis=0).clip(0)
        noise = np.sqrt(
            (scatter + _NOISE_DAYS * (_NOISE * root / 3) ** 2) / (freedom + _NOISE_DAYS)
        )
        noise = np.maximum(noise, self._least_noise(root))
        error = noise * np.sqrt(1 / days + (shares**2 / count).sum(axis=0))
        limit = self._unlike_t[freedom.astype(int)] * np.where(shift > 0, _RISE_FACTOR, 1)

        usual, now = (shares * total / count).sum(axis=0), own_total.sum(axis=0) / days
        large = self._is_large(usual, now, days, least_drop, can_wait)
        large &= (now > usual) == (shift > 0)
        # A stretch is over once its last two days are back to usual, however odd it was before.
        two = [min(1, longest - 1)]
        lately = (own_roots[:, two] - own_count[:, two] * means).sum(axis=0)
        going_on = lately * shift >= own_count[:, two].sum(axis=0) * shift**2 / 3

        spread = _USUAL_SPREADS * np.sqrt(scatter / freedom.clip(1))
        surprise = np.abs(shift) / error / limit * (known & large & going_on)
        return Verdicts(known, surprise, shift > 0, means, noise, spread)
