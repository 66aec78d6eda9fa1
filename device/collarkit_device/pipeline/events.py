"""Counting events, and running their models beside the main one. The twin of ck_watch.c."""

from ..arithmetic import divide
from ..classifier import Classifier

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..window import Sample


class Watch:
    """Counts a model's events, and feeds samples to the main model and to the event models.

    It stores values after the main model's features, for a computer to compare with its own. Each
    event has its count since the last gap. An event with its own model also has a checksum of every
    feature, label and confidence that the model has computed since then.
    """

    def __init__(self, main: Classifier) -> None:
        model = main.model
        self._main = main
        self._beside = [Classifier(other) for other in model.beside]
        self._own = len(model.events) - len(model.beside)  # events that are the main model's labels
        words = len(model.events) + len(model.beside) + bool(model.settling)
        self._first_word = model.feature_count - words

    def restart(self) -> None:
        main = self._main
        # For each event, how many more windows could still show its last occurrence.
        self._overlaps = [0] * len(main.model.events)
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
        if not main.window.add(sample):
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
        """Counts the event if the classifier's latest window shows a new occurrence.

        Overlapping windows can show the same one, so it is new only after a window's length in
        which the label has not appeared.
        """
        main, overlap = self._main, self._overlaps[event]
        if other.index != main.model.event_labels[event]:
            self._overlaps[event] = max(overlap - 1, 0)
            return
        # Even with no overlap, one window straight after another is the same event.
        self._overlaps[event] = max((other.window.length - 1) // other.window.step, 1)
        if not overlap:
            main.features[self._word(event)] = (main.features[self._word(event)] + 1) & 32767
            if main.on_event:
                main.on_event(main.model.events[event], other.confidence)
