"""Samples in, labels and events out.

from collar_model import model
from collarkit_device.classifier import Classifier

classifier = Classifier(model, rate_hz=26)  # the rate at which you add samples
label = classifier.add((ax, ay, az, gx, gy, gz))  # None, until that completes a window
"""

from array import array

from .pipeline.decide import biased, smooth
from .window import Window, add_sample

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .pipeline.events import Watch
    from .window import Sample


class Model:
    """The base class of a model that `collarkit export` writes, and of one taught on the board."""

    id: int
    activity_id = 0  # if it has events, the id that it would have without them
    # Both are (axes, rate in Hz, range in g, range in degrees a second). `sensor` describes the
    # samples to pass in, which suit the event models too. `sampling` is for this model's windows.
    sensor: "tuple[int, int, int, int]"
    sampling: "tuple[int, int, int, int]"
    filter_hz = 0  # the sensor's filter that training copied, if any
    ratio = 1  # the sensor's rate over this model's: that many samples are averaged into one
    window_samples: int
    step_samples: int
    feature_count: int
    classes: int
    labels: "tuple[str, ...]"  # the classes, then any that only the rules give
    leds: bytes  # the classroom's LEDs for each label
    start: "tuple[int, ...]"  # each class's score before `score` adds to it
    smoothing = 0  # each window moves the scores 1 / 2**smoothing of the way to its own
    settling = 0  # the same for the settled label, if there is one. That ends the features
    # (feature index, threshold). While that feature is at most the threshold, the first class wins.
    gate: "tuple[int, int] | None" = None
    # A rule is (class, windows, label): after that many windows, the class becomes the label.
    rules: "tuple[tuple[int, int, int], ...]" = ()
    # (windows, name). So many still windows in a row give the last label, which is `off`. The log
    # and the protocol call it by this other name.
    stillness: "tuple[int, str] | None" = None
    events: "tuple[str, ...]" = ()
    # For each event: its label in the model that gives it, and its impulses' size and spacing.
    event_rules: "tuple[tuple[int, int, int], ...]"
    timed: "tuple[int, ...]" = ()  # the events whose time is kept too
    beside: "tuple[Model, ...]" = ()  # event models, whose events come last in `events`

    @property
    def names(self) -> "tuple[str, ...]":
        """Those of the labels and then the events' counters, for the log and the protocol."""
        names = self.labels[:-1] + self.stillness[1:] if self.stillness else self.labels
        names += self.events
        for event in self.timed:
            names += (self.events[event],) * 2
        return names

    if TYPE_CHECKING:
        # Computes the features. The array still holds the last window's, for running averages.
        def measure(self, window: Window, features: "array[int]") -> None: ...
        # Adds to each class's score.
        def score(self, features: "array[int]", scores: "array[int]") -> None: ...
        # Returns the winner, or `classes` if there is no answer, and the confidence.
        def decide(self, scores: "array[int]", winner: int) -> "tuple[int, int]": ...
        def is_still(self, window: Window) -> bool: ...


class Classifier:
    """Runs a model on a stream of samples, and holds the latest label, confidence and features."""

    def __init__(
        self,
        model: Model,
        on_event: "Callable[[str, int], None] | None" = None,
        rate_hz: "float | None" = None,
    ) -> None:
        """`on_event` is called with an event's name and confidence each time that one happens.

        `rate_hz` is the rate at which you will add samples. It raises ValueError unless that is
        within 5 % of `model.sensor[1]`, and it prints a warning if you leave it out.
        """
        needed_hz = model.sampling[1] * model.ratio  # a model that runs beside has no `sensor`
        if rate_hz != needed_hz:
            from .feeding import check_rate

            check_rate(needed_hz, rate_hz)
        self.model, self.on_event = model, on_event
        self.window = Window(model.sampling, model.window_samples, model.step_samples)
        self.features = array("h", bytes(2 * model.feature_count))
        # The scores that a window starts from, the window's own, and their two running averages.
        self._start, self._scores, self._smoothed, self._settling = map(biased, [model.start] * 4)
        self._is_steadied = bool(model.rules or model.settling or model.stillness)
        self._labels = model.labels + ("unknown",)
        self.watch: Watch | None = None
        if model.events:
            from .pipeline import events  # imported here to save memory when there are no events

            self.watch = events.Watch(self)
        self.restart()

    def restart(self) -> None:
        """Call at a gap in the samples."""
        self.window.restart()
        self.index = self.settled = len(self.model.labels)  # the label's, and the settled one's
        self.label = "unknown"
        self.confidence = 0  # in thousandths
        self._streaks = [-1, 0, -1, 0]  # for each of those, a class and how long it has lasted
        self._still = 0  # windows in a row
        if self.watch:
            self.watch.restart()

    def add(self, sample: "Sample") -> "str | None":
        """Adds a sample, and returns the label if that completes a window.

        A sample is integers: acceleration in thousandths of a g, then rotation in tenths of a
        degree a second. Samples must come at `rate_hz`.
        """
        if self.watch:
            return self.watch.add(sample)
        window = self.window
        return self.answer() if add_sample(window.samples, window.shape, sample) else None

    def add_reading(
        self, accel_g: "tuple[float, ...]", gyro_dps: "tuple[float, ...]" = ()
    ) -> "str | None":
        """Like `add`, but in g and degrees a second, which most sensors' libraries give."""
        from .feeding import to_sample

        return self.add(to_sample(self.model.sensor[0], accel_g, gyro_dps))

    def _decide(self) -> "tuple[int, int]":
        """The class and confidence that the present features give."""
        model, scores, classes = self.model, self._scores, len(self._scores)
        if model.gate and self.features[model.gate[0]] <= model.gate[1]:
            return 0, 1000
        smooth(scores, self._start, classes, 0)  # a shift of 0 copies them
        model.score(self.features, scores)
        winner = smooth(self._smoothed, scores, classes, self.window.earlier() and model.smoothing)
        return model.decide(self._smoothed, winner)

    def _relabel(self, index: int, at: int) -> int:
        """Applies the rules, with the streak that is at this place in `_streaks`."""
        streaks = self._streaks
        lasted = min(streaks[at + 1] + 1, 65535) if index == streaks[at] else 0
        streaks[at], streaks[at + 1] = index, lasted
        for when, after_windows, becomes in self.model.rules:
            if index == when and lasted >= after_windows:
                return becomes
        return index

    def _steady(self) -> None:
        """Applies the model's rules, settling and stillness to the class that has just won."""
        model = self.model
        if model.rules:
            self.index = self.settled = self._relabel(self.index, 0)
        if shift := model.settling:
            earlier = self.window.earlier()
            while shift and not earlier >> shift - 1:  # so that the first window does not dominate
                shift -= 1
            winner = smooth(self._settling, self._scores, len(self._scores), shift)
            self.settled = self._relabel(winner, 2) if model.rules else winner
        if model.stillness:
            self._still = self._still + 1 if model.is_still(self.window) else 0
            if self._still >= model.stillness[0]:
                self.index = self.settled = len(model.labels) - 1
                self.confidence = 1000
        if model.settling:
            self.features[-1] = self.settled

    def answer(self) -> str:
        """Measures and classifies the window that has just been completed. Returns its label."""
        self.model.measure(self.window, self.features)
        self.index, self.confidence = self._decide()
        self.settled = self.index
        if self._is_steadied:
            self._steady()
        self.label = self._labels[self.index]
        return self.label
