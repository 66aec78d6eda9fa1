"""The day's totals, kept in a file so that a reset loses at most the minute in progress."""

from .saved import load, save

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .classifier import Model

_DAY_S = 86400


class Today:
    """Adds up each label's seconds and each event's count and seconds over a day."""

    def __init__(self, folder: str, model: "Model") -> None:
        self._path, self._model = folder + "/today.json", model
        self._counters = [0] * (len(model.names) + 1)
        self._date = 0
        if (kept := load(self._path)) and kept["names"] == list(model.names):
            self._counters, self._date = kept["counters"], kept["date"]

    @property
    def seconds(self) -> "list[tuple[str, int]]":
        """Each label's name and seconds, with unknown last. Two labels can both be `off`."""
        names = self._model.labels + ("unknown",)
        return [
            (name, sum([n for other, n in zip(names, self._counters) if other == name]))
            for at, name in enumerate(names)
            if name not in names[:at]
        ]

    @property
    def events(self) -> "list[tuple[str, int]]":
        """Each event's name and count."""
        model = self._model
        counts = self._counters[len(model.labels) + 1 :]
        for at, event in enumerate(model.timed):
            counts[event] += 256 * counts[len(model.events) + 2 * at + 1]
        return list(zip(model.events, counts))

    @property
    def event_seconds(self) -> "list[tuple[str, int]]":
        """Each timed event's name and seconds."""
        model = self._model
        first = len(model.labels) + 1 + len(model.events)
        return [(model.events[e], self._counters[first + 2 * n]) for n, e in enumerate(model.timed)]

    @property
    def total_s(self) -> int:
        return sum(self._counters[: len(self._model.labels) + 1])

    def add(self, counters: "list[int]", date: int = 0) -> bool:
        """Adds a minute's counters, as `on_minute` gives them. Returns True if a new day began.

        `date` is any number that identifies the local day. Without one, a day is 24 powered hours.
        """
        new_day = date != self._date if date and self._date else self.total_s >= _DAY_S
        self._counters = [(0 if new_day else old) + n for old, n in zip(self._counters, counters)]
        self._date = date or self._date
        self._save()
        return new_day

    def clear(self) -> None:
        self._counters = [0] * len(self._counters)
        self._save()

    def _save(self) -> None:
        save(
            self._path, {"names": self._model.names, "counters": self._counters, "date": self._date}
        )
