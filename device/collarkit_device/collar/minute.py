"""Adds up how much of the current minute each label took.

Time is measured by the board's clock and never by counting samples, since a sensor's own clock can
be 5 % off.
"""

from ..arithmetic import since
from ..viper import const

MINUTE_MS = const(60000)


class Minute:
    def __init__(self, labels: int, now_ms: int) -> None:
        """`labels` says how many there are. The last label is unknown."""
        self.label_ms = [0] * labels
        self.elapsed_ms = 0
        self.counted_ms = now_ms

    def count(self, label: int, now_ms: int) -> bool:
        """Credits the time since the last call to `label`. Returns True if the minute is full."""
        taken_ms = min(since(now_ms, self.counted_ms), MINUTE_MS - self.elapsed_ms)
        self.counted_ms = since(self.counted_ms, -taken_ms)
        self.elapsed_ms += taken_ms
        self.label_ms[label] += taken_ms
        return self.elapsed_ms == MINUTE_MS

    def end(self) -> "list[int]":
        """Starts a new minute. Returns each label's whole seconds in the last, which make 60."""
        counters, sum_ms = [], 500
        for label, own_ms in enumerate(self.label_ms):
            # Rounding the running sum, rather than each label's time, keeps the total at 60.
            counters.append((sum_ms + own_ms) // 1000 - sum_ms // 1000)
            sum_ms += own_ms
            self.label_ms[label] = 0
        self.elapsed_ms = 0
        return counters
