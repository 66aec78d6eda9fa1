"""Labels as the user gave them: spans of time and points in time."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mark:
    """A labelled span, or a point if it ends where it starts. Times are from the first sample."""

    start_ms: float
    end_ms: float
    label: str
