"""Turning a collar's uptime into the time of day, within one boot.

A collar has no calendar, and its clock drifts and starts from zero at each power-up. So whenever
a computer meets it, both clocks are noted: that is a *contact*. A contact is only evidence, since
the computer's clock can be wrong too, as a Raspberry Pi's is before it finds the network. Contacts
that agree with each other form a *chain*, and boots.py decides which chain to believe.
"""

from bisect import bisect_right
from dataclasses import dataclass
from typing import NamedTuple

WORST_DRIFT = 0.05  # beyond this, it is the computer's clock that is wrong
USUAL_DRIFT = 0.015  # of a Nano 33 IoT on battery
WORST_PAUSE_S = 120  # as when the watchdog resets the collar
_SHORTEST_SPAN_S = 600  # that shows a clock's pace
_OCCASION_S = 6 * 3600


class Contact(NamedTuple):
    uptime_s: float
    utc_s: float


def lag_s(earlier: Contact, later: Contact) -> float:
    """How much further the computer's clock moved between two contacts than the collar's did."""
    return (later.utc_s - earlier.utc_s) - (later.uptime_s - earlier.uptime_s)


def agree(earlier: Contact, later: Contact) -> bool:
    span_s = later.uptime_s - earlier.uptime_s
    return abs(lag_s(earlier, later)) <= WORST_DRIFT * span_s + WORST_PAUSE_S


def _is_stray(first: Contact, middle: Contact, last: Contact) -> bool:
    """True if the middle one is off the line between the others.

    That finds errors of an hour or so, which could pass for drift until the next contact.
    """
    before_s, after_s = middle.uptime_s - first.uptime_s, last.uptime_s - middle.uptime_s
    drift, own_drift = lag_s(first, last) / (before_s + after_s), lag_s(first, middle) / before_s
    allowed_s = USUAL_DRIFT * min(before_s, after_s) + WORST_PAUSE_S
    is_off = abs(own_drift - drift) * before_s > allowed_s
    return is_off and agree(first, last) and abs(drift) < abs(own_drift)


@dataclass
class Chain:
    """Contacts of one boot that agree with each other, in order."""

    contacts: list[Contact]
    # How many separate times they were made. A `log` that runs for hours on one wrong clock makes
    # many contacts, but is only one piece of evidence.
    occasions: int = 1
    occasion_began_s: float = 0

    def length_before(self, contact: Contact) -> int:
        """How many of its contacts would stay if this one joined. Zero if it cannot join."""
        if len(self.contacts) > 1 and _is_stray(self.contacts[-2], self.contacts[-1], contact):
            return len(self.contacts) - 1
        return len(self.contacts) * agree(self.contacts[-1], contact)

    @property
    def pace(self) -> float | None:
        """Real seconds in one of the collar's, if the contacts are far enough apart to tell."""
        first, last = self.contacts[0], self.contacts[-1]
        if (span_s := last.uptime_s - first.uptime_s) < _SHORTEST_SPAN_S:
            return None
        drift = lag_s(first, last) / span_s
        return 1 + drift if abs(drift) < WORST_DRIFT else None


def chains_of(contacts: list[Contact]) -> list[Chain]:
    """Each contact, in order of uptime, joins the chain that it fits best, or starts its own."""
    chains: list[Chain] = []
    previous = None
    for contact in contacts:
        fits = [
            (abs(lag_s(chain.contacts[kept - 1], contact)), number, kept)
            for number, chain in enumerate(chains)
            if (kept := chain.length_before(contact))
        ]
        if not fits:
            chains.append(previous := Chain([contact], 1, contact.uptime_s))
            continue
        _, number, kept = min(fits)
        chain = chains[number]
        chain.contacts[kept:] = [contact]
        if chain is not previous or contact.uptime_s - chain.occasion_began_s >= _OCCASION_S:
            chain.occasions, chain.occasion_began_s = chain.occasions + 1, contact.uptime_s
        previous = chain
    return chains


@dataclass(frozen=True)
class BootClock:
    """Interpolates between trusted contacts, and extends beyond them at the collar's pace."""

    contacts: list[Contact]
    pace: float

    def utc_s(self, uptime_s: float) -> float:
        after = bisect_right(self.contacts, uptime_s, key=lambda contact: contact.uptime_s)
        from_s, utc_s = self.contacts[max(after - 1, 0)]
        if not 0 < after < len(self.contacts):
            return utc_s + (uptime_s - from_s) * self.pace
        to_s, later_utc_s = self.contacts[after]
        return utc_s + (uptime_s - from_s) * (later_utc_s - utc_s) / (to_s - from_s)

    def is_between(self, uptime_s: float) -> bool:
        """True if the minute that began then has a contact on each side."""
        return self.contacts[0].uptime_s <= uptime_s <= self.contacts[-1].uptime_s - 60

    def length_s(self, uptime_s: float) -> float:
        length_s = self.utc_s(uptime_s + 60) - self.utc_s(uptime_s)
        # Two close contacts with a small correction between them would stretch it unduly.
        return length_s if 30 <= length_s <= 90 else 60 * self.pace
