"""What is usual for a pet, hour by hour, and how much of that a partly worn day could show."""

import numpy as np

from ..arrays import Floats, Ints, Mask
from .days import Days


def hourly_rates(days: Days, rows: Ints, counted: Mask) -> Floats:
    """For each hour and series, the amount in one worn minute of these days.

    `counted` says, for each of the days and each series, whether to use it.
    """
    amounts = np.einsum("dhs,ds->hs", days.hourly[rows], counted)
    return np.asarray(amounts / np.maximum(days.worn_hourly[rows].T @ counted, 1))


def coverage(days: Days, rows: Ints) -> Floats:
    """For each of these days and each series, the share of a usual day's that was there to see.

    A collar that was charging through the evening missed little rest, and most of the play. A day
    that was worn for the usual hours has 1, and one whose model lacks the series has 0.
    """
    shown, worn = days.can_show[rows], days.worn_hourly[rows]
    rates = hourly_rates(days, rows, shown)
    usual = np.median(worn, axis=0) @ rates
    ones = np.ones((len(rows), len(usual)))
    return np.asarray(np.divide(worn @ rates, usual, out=ones, where=usual > 0) * shown)
