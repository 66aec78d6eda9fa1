"""Choosing the rate, ranges and window that suit some recordings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec import choices
from collarkit_codegen.spec.boards import NANO_33_IOT, Board
from collarkit_codegen.spec.model import Sampling

from ..arrays import Floats
from ..recordings.health import peak_of
from ..recordings.recording import Recording

CLOCK_SLACK = 1.02  # clocks drift, so a model may be this many times as fast as a recording
_RANGE_SLACK = 1.03  # sensors clip a little beyond their nominal range


@dataclass(frozen=True)
class WindowSettings:
    """How the user wants recordings cut into windows, before a rate has been chosen."""

    window_s: float = 2.0
    step_s: float | None = None  # None for a quarter of the window
    rate_hz: int | None = None  # None to choose it from the recordings
    # The fewest and most samples that a window may receive, as a percentage of those expected.
    group_size_percent: tuple[int, int] = (80, 120)
    is_window_given: bool = False  # if not, it may be lengthened to suit an event


def candidate_rates(
    recordings: list[Recording],
    settings: WindowSettings,
    rates_hz: Sequence[int] = choices.RATES_HZ,
    clock_slack: float = CLOCK_SLACK,
) -> list[int]:
    """The rates that a model could run at, fastest first. A rate in `settings` is the only one.

    These are those of `rates_hz` that are at most `clock_slack` times the slowest recording's rate,
    and whose window is not too many samples. If none is left, the slowest rate of all is used.
    """
    if settings.rate_hz:
        return [settings.rate_hz]
    slowest_hz = min((recording.clock.rate_hz for recording in recordings), default=math.inf)
    rates = [
        rate
        for rate in sorted(rates_hz, reverse=True)
        if rate <= slowest_hz * clock_slack and rate * settings.window_s <= choices.MAX_WINDOW
    ]
    return rates or [choices.RATES_HZ[0]]


def make_sampling(
    recordings: list[Recording],
    settings: WindowSettings,
    rate_hz: int,
    axes: int,
    board: Board = NANO_33_IOT,
) -> Sampling:
    """Turns the settings into whole samples at this rate, and picks the sensor's ranges."""
    window = round(settings.window_s * rate_hz)
    if not choices.MIN_WINDOW <= window <= choices.MAX_WINDOW:
        raise CollarError(
            f"A window takes {choices.MIN_WINDOW} to {choices.MAX_WINDOW} samples, and "
            f"{settings.window_s:g} s at {rate_hz} Hz is {window}. Change --window or --model-rate."
        )
    step = max(1, round(settings.step_s * rate_hz if settings.step_s else window / 4))
    if step > window:
        raise CollarError("--step is longer than --window, which would skip samples. Shorten it.")
    return Sampling(
        rate_hz=rate_hz,
        axes=6 if axes == 6 else 3,
        accel_range_g=_range([r.values[:, :3] for r in recordings], choices.ACCEL_RANGES_G),
        gyro_range_dps=_range([r.values[:, 3:axes] for r in recordings], choices.GYRO_RANGES_DPS),
        window_samples=window,
        step_samples=step,
        group_size_percent=settings.group_size_percent,
        filter_hz=board.filter_hz(rate_hz),
    )


def _range(values: list[Floats], ranges: tuple[int, ...]) -> int:
    """The smallest sensor range that holds the data.

    Samples are clamped to it everywhere, so a board never sees values that training could not.
    """
    peak = max(map(peak_of, values), default=math.inf)
    return next((limit for limit in ranges if peak <= limit * _RANGE_SLACK), ranges[-1])
