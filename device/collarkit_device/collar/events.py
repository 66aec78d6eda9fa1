"""Adds up each minute's events. A collar loads this only if its model counts some."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..classifier import Classifier
    from ..link import Link
    from . import Collar


class Events:
    """Hears a classifier's events, and passes them to the minute, live computers and `on_event`."""

    def __init__(self, collar: "Collar", classifier: "Classifier", links: "list[Link]") -> None:
        self._collar, self._model, self._links = collar, classifier.model, links
        assert classifier.watch
        classifier.on_event, classifier.watch.on_time = self._count, self._time
        self._clear()

    def _clear(self) -> None:
        self._counts = [0] * len(self._model.events)
        self._times_ms = list(self._counts)

    def _count(self, name: str, confidence: int) -> None:
        collar, event = self._collar, self._model.events.index(name)
        if collar.tracker.mode:  # replayed samples are not the animal's
            return
        self._counts[event] += 1
        for link in self._links:
            if link.live:
                link.send("event", event, confidence)
        if collar.on_event:
            collar.on_event(name, confidence)

    def _time(self, event: int, ms: int) -> None:
        if not self._collar.tracker.mode:
            self._times_ms[event] += ms

    def end_minute(self) -> "list[int]":
        """Starts a new minute, and returns the event counters of the one that has ended.

        They are each event's count. Each timed event then has its seconds, and its count's high
        byte. Seconds are rounded up, so that an event that was counted always has some.
        """
        counts, timed = self._counts, self._model.timed
        counters = [n & 255 if event in timed else min(n, 255) for event, n in enumerate(counts)]
        for event in timed:
            counters += [min((self._times_ms[event] + 999) // 1000, 60), counts[event] >> 8]
        self._clear()
        return counters
