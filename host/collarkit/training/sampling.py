"""Choosing a model's sample rate: the fastest that suits the recordings and fits a board's RAM."""

from collections.abc import Callable, Sequence

from collarkit_codegen.spec import sizing
from collarkit_codegen.spec.boards import Board
from collarkit_codegen.spec.catalogue import Feature, band_notes
from collarkit_codegen.spec.choices import RATES_HZ
from collarkit_codegen.spec.model import Sampling

from ..features.settings import CLOCK_SLACK, WindowSettings, candidate_rates, make_sampling
from ..recordings.recording import Recording


def choose_sampling(
    recordings: list[Recording],
    settings: WindowSettings,
    board: Board,
    axes: int,
    ram_bytes: Callable[[Sampling], int],
    rates_hz: Sequence[int] = RATES_HZ,
    clock_slack: float = CLOCK_SLACK,
) -> Sampling:
    """`ram_bytes` estimates the RAM that the model would need at a given sampling.

    `rates_hz` and `clock_slack` are as for `candidate_rates`. It is an error if even the slowest
    candidate does not fit.
    """
    for rate_hz in candidate_rates(recordings, settings, rates_hz, clock_slack):
        sampling = make_sampling(recordings, settings, rate_hz, axes, board)
        if (needed_bytes := ram_bytes(sampling)) <= board.model_ram_bytes:
            break
    sizing.check_rate(board, sampling.rate_hz)
    sizing.check_ram(board, sampling, needed_bytes)
    return sampling


def note_rate(
    recordings: list[Recording], sampling: Sampling, features: list[Feature], notes: list[str]
) -> None:
    """Adds a note if the model is faster than the data, or too slow for a frequency band."""
    slowest = min(recordings, key=lambda recording: recording.clock.rate_hz)
    if sampling.rate_hz > 1.05 * slowest.clock.rate_hz:
        notes.append(
            f"{slowest.path} is at {slowest.clock.rate_hz:.3g} Hz, so a board at "
            f"{sampling.rate_hz} Hz will sense quick movement that training never saw."
        )
    notes += band_notes(features, min(sampling.rate_hz, slowest.clock.rate_hz))
