"""Data augmentation: two altered copies of the recordings, used for training and for scoring.

People often record one activity to a file, with the collar in one position. A model trained or
chosen on that alone reacts late to every change of activity, and fails when the collar slips. So
the turned copy rotates the sensor's axes, and the spliced copy cuts the recordings into short bouts
and joins them in a random order.

The collar's sensor is not the one that made the recordings either. So both copies also get the
errors that such sensors have, and a model cannot lean on a recording's noise floor or calibration.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from joblib import Parallel, delayed
from scipy.spatial.transform import Rotation

from collarkit_codegen.spec.catalogue import Feature
from collarkit_codegen.spec.model import Sampling

from ..arrays import Ints, Mask
from ..features.measure import measure
from .examples import Examples, LabelledRun

TURN_DEG = 45
# One piece in this many is turned any way at all, so that a model which reads posture learns to
# fall back on movement when gravity is somewhere unusual. Those pieces are not scored.
_ANY_WAY_EVERY = 5
# The turned copy aims for this many different rotations. Each one restarts the running averages, so
# there is also a shortest time for which a rotation is kept.
_TURNS, _SHORTEST_TURN_S = 60, 60
_BOUT_S = (3, 30)  # the shortest and longest bout in the spliced copy
# Sensor errors in the samples' own units, for acceleration and then rotation. They are drawn afresh
# each minute. Noise runs from none up to half again what the chips show at their noisiest settings.
# Offsets and gains are standard deviations, within the data sheets' typical tolerances.
_MOST_NOISE = np.repeat([9, 3], 3)
_OFFSET = np.repeat([25, 10], 3)
_GAIN = 0.015
_ERRORS_LAST_S = 60
_MOST_TURNED, _MOST_SPLICED = 200_000, 24_000  # windows


@dataclass(frozen=True)
class Copy:
    """The windows of one augmented copy, with a row for each."""

    features: Ints
    classes: Ints  # the class to train on
    truth: Ints  # the class to score against, which can differ near a change; or -1
    fold: Ints
    after_gap: Mask


@dataclass(frozen=True)
class _Piece:
    samples: Ints
    classes: Ints
    fold: int
    is_scored: bool = True


def make_copies(
    examples: Examples, fold: Ints, sampling: Sampling, features: list[Feature]
) -> tuple[Copy, Copy]:
    """Returns the turned copy and the spliced copy.

    Every piece keeps the fold that it came from, so no held-out sample is ever trained on.
    """
    rng = np.random.default_rng(0)
    stretches = list(_stretches(examples, fold, sampling))
    turned = _turned(stretches, sampling, _MOST_TURNED * sampling.step_samples, rng)
    spliced = _spliced(stretches, sampling, _MOST_SPLICED * sampling.step_samples, rng)
    turned, spliced = ([_sensed(one, sampling, rng) for one in own] for own in (turned, spliced))
    window = sampling.window_samples
    # In the spliced copy, a model is trained to report a new activity once it fills a quarter of
    # the window. It is scored against the window's last sample, so any delay counts as an error.
    jobs = [(turned, window // 2, window // 2), (spliced, 3 * window // 4, window - 1)]
    one, two = Parallel(n_jobs=-1, prefer="threads")(
        delayed(_measured)(*job, sampling, features) for job in jobs
    )
    return one, two


def _stretches(examples: Examples, fold: Ints, sampling: Sampling) -> Iterator[_Piece]:
    """The stretches of labelled samples that lie in the windows of exactly one fold."""
    bounds = np.searchsorted(examples.run, np.arange(len(examples.runs) + 1))
    for run, (start, stop) in zip(examples.runs, pairwise(bounds), strict=True):
        rows = np.arange(start, stop)[examples.in_bounds[start:stop]]
        owner = _owners(run, examples.first_sample[rows], fold[rows], sampling.window_samples)
        for part in _parts(owner):
            if owner[part.start] >= 0 and part.stop - part.start >= sampling.window_samples:
                yield _Piece(run.samples[part], run.classes[part], int(owner[part.start]))


def _owners(run: LabelledRun, firsts: Ints, folds: Ints, window: int) -> Ints:
    """Each sample's fold, or -1 if it is unlabelled or is not in exactly one fold's windows."""
    owner, claims = np.full(len(run.classes), -1), np.zeros(len(run.classes), np.int8)
    for number in np.unique(folds):
        edges = np.zeros(len(owner) + 1, np.int32)
        edges[firsts[folds == number]] += 1
        edges[firsts[folds == number] + window] -= 1
        covered = np.cumsum(edges[:-1]) > 0
        owner[covered] = number
        claims += covered
    return np.where((claims == 1) & (run.classes >= 0), owner, -1)


def _parts(values: Ints) -> list[slice]:
    """The stretches of equal values."""
    edges = [0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)]
    return [slice(start, stop) for start, stop in pairwise(edges)]


def _random_pieces(
    pieces: list[_Piece], most_samples: int, rng: np.random.Generator
) -> list[_Piece]:
    """Takes pieces in a random order until they add up to `most_samples`."""
    shuffled = [pieces[index] for index in rng.permutation(len(pieces))]
    before = np.cumsum([0, *(len(piece.classes) for piece in shuffled)])
    return [piece for piece, used in zip(shuffled, before, strict=False) if used < most_samples]


def _turned(
    stretches: list[_Piece], sampling: Sampling, most_samples: int, rng: np.random.Generator
) -> list[_Piece]:
    total = min(sum(len(one.classes) for one in stretches), most_samples)
    size = max(total // _TURNS, _SHORTEST_TURN_S * sampling.rate_hz, sampling.window_samples)
    pieces = [
        _Piece(one.samples[rows], one.classes[rows], one.fold)
        for one in stretches
        for rows in np.array_split(np.arange(len(one.classes)), max(len(one.classes) // size, 1))
    ]
    turned = []
    for number, piece in enumerate(_random_pieces(pieces, most_samples, rng), 1):
        axis = rng.normal(size=3)
        turn = Rotation.from_rotvec(TURN_DEG * axis / np.linalg.norm(axis), degrees=True)
        if not (is_scored := bool(number % _ANY_WAY_EVERY)):
            turn = Rotation.from_quat(rng.normal(size=4))
        vectors = np.rint(piece.samples.reshape(-1, 3) @ turn.as_matrix()).clip(-32767, 32767)
        samples = vectors.astype(np.int16).reshape(piece.samples.shape)
        turned.append(_Piece(samples, piece.classes, piece.fold, is_scored))
    return turned


def _spliced(
    stretches: list[_Piece], sampling: Sampling, most_samples: int, rng: np.random.Generator
) -> list[_Piece]:
    """For each fold, short bouts of its behaviours, one straight after another."""
    window = sampling.window_samples
    bouts: dict[int, list[_Piece]] = {}
    for one in stretches:
        for part in _parts(one.classes):
            start = part.start
            while part.stop - start >= window:
                seconds = np.exp(rng.uniform(*np.log(_BOUT_S)))
                stop = min(start + max(round(seconds * sampling.rate_hz), window), part.stop)
                bout = _Piece(one.samples[start:stop], one.classes[start:stop], one.fold)
                bouts.setdefault(int(one.classes[start]), []).append(bout)
                start = stop
    kept = [
        bout
        for own in bouts.values()
        for bout in _random_pieces(own, most_samples // len(bouts), rng)
    ]
    kept = [kept[index] for index in rng.permutation(len(kept))]
    by_fold = [[b for b in kept if b.fold == fold] for fold in sorted({b.fold for b in kept})]
    return [
        _Piece(
            np.concatenate([bout.samples for bout in own]),
            np.concatenate([bout.classes for bout in own]),
            own[0].fold,
        )
        for own in by_fold
    ]


def _sensed(piece: _Piece, sampling: Sampling, rng: np.random.Generator) -> _Piece:
    """As other sensors would have read it."""
    axes, parts = piece.samples.shape[1], []
    count = max(len(piece.samples) // (_ERRORS_LAST_S * sampling.rate_hz), 1)
    for samples in np.array_split(piece.samples, count):
        read = samples * rng.normal(1, _GAIN, axes) + rng.normal(0, _OFFSET[:axes])
        read += rng.standard_normal(samples.shape) * rng.uniform() * _MOST_NOISE[:axes]
        parts.append(np.rint(read).clip(-32767, 32767).astype(np.int16))
    return replace(piece, samples=np.concatenate(parts))


def _measured(
    pieces: list[_Piece], learn_at: int, score_at: int, sampling: Sampling, features: list[Feature]
) -> Copy:
    """A window takes the class of its sample at `learn_at`, and is scored by that at `score_at`."""
    none = np.empty(0, np.int64)
    parts: list[tuple[Ints, Ints, Ints, Ints, Mask]] = [
        (np.empty((0, len(features)), np.int16), none, none, none, none > 0)
    ]
    for piece in pieces:
        table = measure(piece.samples, sampling, features)
        firsts = np.arange(len(table)) * sampling.step_samples
        classes, truth = (piece.classes[firsts + at] for at in (learn_at, score_at))
        truth = truth if piece.is_scored else np.full(len(truth), -1)
        parts.append((table, classes, truth, np.full(len(table), piece.fold), firsts == 0))
    return Copy(*map(np.concatenate, zip(*parts, strict=True)))
