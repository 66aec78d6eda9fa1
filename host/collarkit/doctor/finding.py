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
    subject: str
    outcome: Outcome
    text: str  # what was found and, unless that is fine, its cure


def judged(subject: str, found: str, fine: bool, cure: str) -> Finding:
    if fine:
        return Finding(subject, Outcome.OK, found)
    return Finding(subject, Outcome.FAILED, f"{found} {cure}")
