"""Labels as they were given: spans of time, and points."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mark:
    """Times are from the recording's first sample. A point ends where it starts."""

    start_ms: float
    end_ms: float
    label: str
