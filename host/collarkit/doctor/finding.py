"""The outcome of one check."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    OK = "ok"
    FAILED = "FAILED"
    MISSING = "missing"  # a tool that only some commands need
    SKIPPED = "skipped"


@dataclass(frozen=True)
class Finding:
    """One line of the doctor's report."""

    subject: str
    outcome: Outcome
    text: str  # what was found and, if that is a problem, what to do about it


def judged(subject: str, found: str, fine: bool, cure: str) -> Finding:
    """A finding that passes if `fine`. Otherwise it fails, and `cure` is added to its text."""
    if fine:
        return Finding(subject, Outcome.OK, found)
    return Finding(subject, Outcome.FAILED, f"{found} {cure}")
