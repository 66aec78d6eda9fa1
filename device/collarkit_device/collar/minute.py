"""A minute's time, shared out among the labels.

It is counted by the board's clock and never by samples, since a sensor's own can be 5 % off.
"""

from ..arithmetic import since
from ..viper import const

MINUTE_MS = const(60000)


class Minute:
    def __init__(self, labels: int, events: int, now_ms: int) -> None:
        """The last label is unknown."""
        self.label_ms = [0] * labels
        self.event_counts = [0] * events
        self.elapsed_ms = 0
        self.counted_ms = now_ms

    def count(self, label: int, now_ms: int) -> bool:
        """Gives the time since the last call to a label. True when the minute is full."""
        taken_ms = min(since(now_ms, self.counted_ms), MINUTE_MS - self.elapsed_ms)
        self.counted_ms = since(self.counted_ms, -taken_ms)
        self.elapsed_ms += taken_ms
        self.label_ms[label] += taken_ms
        return self.elapsed_ms == MINUTE_MS

    def end(self) -> "list[int]":
        """Whole seconds for each label, which add up to 60; then each event's count."""
        counters, sum_ms = [], 500
        for label, own_ms in enumerate(self.label_ms):
            # Rounding the running sum, rather than each part, keeps the total.
            counters.append((sum_ms + own_ms) // 1000 - sum_ms // 1000)
            sum_ms += own_ms
            self.label_ms[label] = 0
        for event, count in enumerate(self.event_counts):
            counters.append(min(count, 255))
            self.event_counts[event] = 0
        self.elapsed_ms = 0
        return counters
