"""Counting events, and running their models beside the main one. The twin of ck_watch.c."""

from ..arithmetic import divide
from ..classifier import Classifier
from ..viper import const, micropython, ptr16
from ..window import add_sample

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..window import Sample

_MAX_CHANGE_MG = const(16383)  # keeps the sum of three squares within 30 bits
_LONG_AGO = const(-16384)  # a position before the window, further back than any spacing


@micropython.viper
def _next_sharp(samples: ptr16, length: int, at: int, size_mg: int) -> int:
    """The first sample from `at` on that is `size_mg` from the one before, or else `length`."""
    while at < length:
        squares = 0
        own = at
        while own < 3 * length:
            change = samples[own] - samples[own - 1]
            if change > _MAX_CHANGE_MG or change < 0 - _MAX_CHANGE_MG:
                change = _MAX_CHANGE_MG
            squares += change * change
            own += length
        if squares >= size_mg * size_mg:
            return at
        at += 1
    return length


class Watch:
    """Counts a model's events, and feeds samples to the main model and to the event models.

    It stores values after the main model's features, for a computer to compare with its own. Each
    event has its count since the last gap. An event with its own model also has a checksum of every
    feature, label and confidence that the model has computed since then. Each timed event's
    samples since the last gap come after all of those.
    """

    def __init__(self, main: Classifier) -> None:
        model = main.model
        self._main = main
        self._beside = [Classifier(other, None, other.sampling[1]) for other in model.beside]
        self._own = len(model.events) - len(model.beside)  # events that are the main model's labels
        self._first_time = model.feature_count - bool(model.settling) - len(model.timed)
        self._first_word = self._first_time - len(model.events) - len(model.beside)
        # Called with a timed event's number, and the milliseconds that a window adds to it.
        self.on_time: Callable[[int, int], None] | None = None

    def restart(self) -> None:
        main = self._main
        # For each event, the last sharp sample's position in the window, negative once it has left.
        self._lasts = [_LONG_AGO] * len(main.model.events)
        self._sums, self._summed = [0] * main.window.axes, 0
        for word in range(self._first_word, len(main.features)):
            main.features[word] = 0
        for other in self._beside:
            other.restart()

    def add(self, sample: "Sample") -> "str | None":
        main, event = self._main, self._own
        for other in self._beside:
            if other.add(sample):
                self._check(event, other)
                self._count(event, other)
            event += 1
        if (ratio := main.model.ratio) > 1:
            sums = self._sums
            for axis in range(len(sums)):
                sums[axis] = (sums[axis] if self._summed else 0) + sample[axis]
            self._summed = (self._summed + 1) % ratio
            if self._summed:
                return None
            sample = [divide(total, ratio) for total in sums]
        if not add_sample(main.window.samples, main.window.shape, sample):
            return None
        label = main.answer()
        for event in range(self._own):
            self._count(event, main)
        return label

    def _word(self, event: int) -> int:
        """The index of the event's count in the main model's features."""
        return self._first_word + event + max(event - self._own, 0)

    def _check(self, event: int, other: Classifier) -> None:
        """Adds an event model's latest features and answer to its checksum."""
        words, at = self._main.features, self._word(event) + 1
        for number in list(other.features) + [other.index, other.confidence]:
            words[at] = (words[at] * 31 + number) & 32767

    def _count(self, event: int, other: Classifier) -> None:
        """If the classifier's latest window shows the event, counts the impulses that begin in it.

        Windows overlap, so the search starts after the last sharp sample that was found. The
        event's time runs from one sharp sample to the next, unless they are separate events and
        more than a window apart.
        """
        main, window = self._main, other.window
        model, words, length = main.model, main.features, window.length
        label, size_mg, spacing = model.event_rules[event]
        self._lasts[event] = last = max(self._lasts[event] - window.step, _LONG_AGO)
        if other.index != label:
            return
        samples = 0
        while (at := _next_sharp(window.samples, length, max(last, 0) + 1, size_mg)) < length:
            pause = at - last
            self._lasts[event] = last = at
            if pause > spacing:
                words[self._word(event)] = (words[self._word(event)] + 1) & 32767
                if main.on_event:
                    main.on_event(model.events[event], other.confidence)
                if pause > length:
                    pause = 1
            samples += pause
        if event in model.timed:
            at = self._first_time + model.timed.index(event)
            words[at] = (words[at] + samples) & 32767
            if self.on_time:
                self.on_time(event, samples * 1000 // window.rate_hz)
