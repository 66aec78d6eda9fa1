"""Placing the boots of one log in time.

A log's boots are in order, and cannot overlap. That does two jobs. Where a boot's contacts
disagree, it rules out chains, and of the possible ones those with the most evidence win. And a
boot with no trusted contact must lie between its neighbours, which gives an estimate.
"""

from dataclasses import dataclass
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

from .timing import USUAL_DRIFT, WORST_DRIFT, WORST_PAUSE_S, BootClock, Chain, Contact, chains_of

MOST_UNCERTAINTY_S = 6 * 3600  # either way, for an estimate to be counted
_MOST_SKIPPED = 40  # chains in a row that can be found wrong. It bounds the search's time
_FASTEST = 1 - WORST_DRIFT


@dataclass(frozen=True)
class Boot:
    """One stretch of power, as far as the diary has its minutes and contacts."""

    from_uptime_s: float
    to_uptime_s: float
    contacts: list[Contact]

    @property
    def length_s(self) -> float:
        return self.to_uptime_s - self.from_uptime_s


@dataclass(frozen=True)
class Placing:
    timing: Literal["met", "estimated", "unknown"]
    earliest_utc_s: float | None  # it began no earlier than this
    latest_utc_s: float | None  # and ended no later than this
    clock: BootClock | None = None
    uncertainty_s: float | None = None


class _Choice(NamedTuple):
    """One chain of one boot. Its times are less the time that the collar had run by then, so
    that from each boot to the next they can only rise.
    """

    place: int
    chain: Chain
    latest_start_s: float
    earliest_end_s: float


def _choices(boots: list[Boot]) -> list[_Choice]:
    choices = []
    ran = accumulate((boot.length_s for boot in boots), initial=0.0)
    for place, (boot, ran_s) in enumerate(zip(boots, ran, strict=False)):
        for chain in chains_of(boot.contacts):
            start_s, end_s = (
                utc_s - _FASTEST * (ran_s + uptime_s - boot.from_uptime_s)
                for uptime_s, utc_s in (chain.contacts[0], chain.contacts[-1])
            )
            choices.append(_Choice(place, chain, start_s, end_s))
    return choices


def _trusted_chains(boots: list[Boot]) -> dict[int, Chain]:
    """At most one for each boot: the set with the most occasions in which no boots overlap.

    A tie goes to the later times, because a wrong clock is nearly always a slow one.
    """
    choices = _choices(boots)
    scores: list[tuple[int, float]] = []
    before: list[int | None] = []
    for number, choice in enumerate(choices):
        possible = [
            other
            for other in range(max(number - _MOST_SKIPPED, 0), number)
            if choices[other].place < choice.place
            and choices[other].earliest_end_s <= choice.latest_start_s + WORST_PAUSE_S
        ]
        best = max(possible, key=scores.__getitem__, default=None)
        occasions, lateness = (0, 0.0) if best is None else scores[best]
        own = choice.chain.occasions
        scores.append((occasions + own, lateness + own * choice.latest_start_s))
        before.append(best)
    trusted = {}
    best = max(range(len(choices)), key=scores.__getitem__, default=None)
    while best is not None:
        trusted[choices[best].place], best = choices[best].chain, before[best]
    return trusted


def _estimates(
    boots: list[Boot], after_s: float | None, before_s: float | None, pace: float
) -> list[Placing]:
    """For boots in a row with no contact. They go in the middle of the time that is left."""
    total_s = pace * sum(boot.length_s for boot in boots)
    placings, ran_s = [], 0.0
    for boot in boots:
        earliest_s = None if after_s is None else after_s + ran_s
        ran_s += pace * boot.length_s
        latest_s = None if before_s is None else before_s - (total_s - ran_s)
        placing = Placing("unknown", earliest_s, latest_s)
        if earliest_s is not None and latest_s is not None:
            half_spare_s = (latest_s - earliest_s - pace * boot.length_s) / 2
            uncertainty_s = abs(half_spare_s) + USUAL_DRIFT * total_s / 2
            clock = BootClock([Contact(boot.from_uptime_s, earliest_s + half_spare_s)], pace)
            if uncertainty_s <= MOST_UNCERTAINTY_S:
                placing = Placing("estimated", earliest_s, latest_s, clock, uncertainty_s)
        placings.append(placing)
    return placings


def place_boots(
    boots: list[Boot], after_s: float | None, earlier_pace: float | None
) -> list[Placing]:
    """If the collar had earlier logs, `after_s` is when the last was last seen, and `earlier_pace`
    is the latest pace that they showed.
    """
    chains = _trusted_chains(boots)
    paces = [pace for _, chain in sorted(chains.items()) if (pace := chain.pace)]
    pace, met = earlier_pace or (paces[0] if paces else 1.0), {}
    for place, chain in sorted(chains.items()):
        pace = chain.pace or pace  # a boot that cannot show its pace takes the one before
        clock, boot = BootClock(chain.contacts, pace), boots[place]
        ends_s = clock.utc_s(boot.from_uptime_s), clock.utc_s(boot.to_uptime_s)
        met[place] = Placing("met", *ends_s, clock)
    placings: list[Placing] = []
    for is_met, group in groupby(range(len(boots)), met.__contains__):
        places = list(group)
        if is_met:
            placings += map(met.__getitem__, places)
            continue
        previous, following = met.get(places[0] - 1), met.get(places[-1] + 1)
        near = previous or following
        placings += _estimates(
            [boots[place] for place in places],
            previous.latest_utc_s if previous else after_s,
            following.earliest_utc_s if following else None,
            near.clock.pace if near and near.clock else 1.0,
        )
    return placings
