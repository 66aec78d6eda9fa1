"""Samples in, labels and events out.

from collar_model import model
from collarkit_device.classifier import Classifier

classifier = Classifier(model)
label = classifier.add((ax, ay, az, gx, gy, gz))  # None, until that completes a window
"""

from array import array

from .window import Window

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from .pipeline.events import Watch
    from .window import Sample


class Model:
    """What `collarkit export` writes is one of these, and so is what the lesson is taught."""

    id: int
    # Axes, rate in Hz, and ranges in g and degrees a second: of the samples that it takes, which
    # suit the event models too; and of its own windows.
    sensor: "tuple[int, int, int, int]"
    sampling: "tuple[int, int, int, int]"
    ratio = 1  # between their rates
    window_samples: int
    step_samples: int
    feature_count: int
    classes: int
    labels: "tuple[str, ...]"  # the classes, then any that only the rules give
    leds: bytes
    start: "tuple[int, ...]"  # each class's score
    smoothing = 0
    gate: "tuple[int, int] | None" = (
        None  # while this feature is at most that, the first class wins
    )
    rules: "tuple[tuple[int, int, int], ...]" = ()  # this class, after so many windows, is that
    events: "tuple[str, ...]" = ()
    event_labels: "tuple[int, ...]"
    beside: "tuple[Model, ...]" = ()  # the models of the last events

    @property
    def names(self) -> "tuple[str, ...]":
        return self.labels + self.events

    if TYPE_CHECKING:
        # The features hold their last values, from which some carry on.
        def measure(self, window: Window, features: "array[int]") -> None: ...
        # Adds to each class's score.
        def score(self, features: "array[int]", scores: "array[int]") -> None: ...
        # The class, or `classes` if there is no answer; and the confidence.
        def decide(self, scores: "array[int]") -> "tuple[int, int]": ...


class Classifier:
    def __init__(self, model: Model, on_event: "Callable[[str, int], None] | None" = None) -> None:
        """`on_event` hears an event's name and confidence, once each time that it happens."""
        self.model, self.on_event = model, on_event
        self.window = Window(model.sampling, model.window_samples, model.step_samples)
        self.features = array("h", bytes(2 * model.feature_count))
        self._labels = model.labels + ("unknown",)
        self._watch: Watch | None = None
        if model.events:
            from .pipeline import events  # a model with none is spared the memory

            self._watch = events.Watch(self)
        self.restart()

    def restart(self) -> None:
        """Call at a gap in the samples."""
        self.window.restart()
        self.index = len(self.model.labels)  # of the label
        self.label = "unknown"
        self.confidence = 0  # in thousandths
        self._class = self._lasted = -1
        if self._watch:
            self._watch.restart()

    def add(self, sample: "Sample") -> "str | None":
        """Takes whole thousandths of a g, then tenths of a degree a second.

        They must come at `model.sensor[1]` Hz. Returns the label if that completes a window.
        """
        if self._watch:
            return self._watch.add(sample)
        return self.answer() if self.window.add(sample) else None

    def add_reading(
        self, accel_g: "tuple[float, ...]", gyro_dps: "tuple[float, ...]" = ()
    ) -> "str | None":
        """The same, in the units that most sensors' libraries give."""
        if self.model.sensor[0] > len(accel_g) + len(gyro_dps):
            raise ValueError("this model reads the gyroscope too")
        return self.add([round(g * 1000) for g in accel_g] + [round(d * 10) for d in gyro_dps])

    def decide(self) -> "tuple[int, int]":
        """The class and confidence that the present features give."""
        model = self.model
        if model.gate and self.features[model.gate[0]] <= model.gate[1]:
            return 0, 1000
        scores = array("i", model.start)
        model.score(self.features, scores)
        if model.smoothing and self.window.earlier():
            last, shift = self._scores, model.smoothing
            for label in range(len(scores)):
                scores[label] = last[label] + ((scores[label] - last[label]) >> shift)
        self._scores: array[int] = scores
        return model.decide(scores)

    def answer(self) -> str:
        """For the window that has just been completed."""
        model = self.model
        model.measure(self.window, self.features)
        index, self.confidence = self.decide()
        self._lasted = min(self._lasted + 1, 65535) if index == self._class else 0
        self._class = index
        for when, after_windows, becomes in model.rules:
            if index == when and self._lasted >= after_windows:
                index = becomes
                break
        self.index, self.label = index, self._labels[index]
        return self.label
