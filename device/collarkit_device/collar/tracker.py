"""Runs the sensor's samples through the model, unless a computer has asked for another mode."""

from ..classifier import Classifier
from ..sensors.sensor import GAP, Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..classifier import Model
    from ..hardware import Board
    from .modes import Mode

_RAW = (6, 104, 16, 2000)  # how a recording is sampled: axes, Hz, g and degrees a second


class Tracker:
    def __init__(
        self, board: "Board", model: "Model | None", prepare: "Callable[[list[int]], None]"
    ) -> None:
        """`prepare` may change each sample before the model gets it. Recordings are sent raw."""
        self.classifier = Classifier(model, None, model.sensor[1]) if model else None
        self.unknown = len(model.labels) if model else 0  # the label for time that is not observed
        self.board, self._prepare = board, prepare
        self.run = 0  # goes up at each gap in a recording
        self.begin()

    def begin(self, raw: bool = False) -> None:
        """Restarts the sensor, with the model's sampling or, if `raw` is set, a recording's."""
        self.mode: Mode | None = None
        model = self.classifier.model if self.classifier and not raw else None
        sampling, filter_hz = (model.sensor, model.filter_hz) if model else (_RAW, 0)
        self.sensor = Sensor(self.board.open_bus, sampling, filter_hz)
        self.restart()

    def restart(self) -> None:
        # The animal's current label, and the steadier one that its time is counted under.
        self.label = self.settled = self.unknown
        if self.classifier:
            self.classifier.restart()

    def poll(self, now_ms: int) -> bool:
        """Call until it returns False. Each True means a complete window, and a new `label`."""
        if self.mode:
            self.mode.poll(now_ms)
            return False
        sensor, classifier = self.sensor, self.classifier
        while reading := sensor.poll(now_ms):
            if reading == GAP:
                self.restart()
                continue
            self._prepare(sensor.sample)
            if classifier and classifier.add(sensor.sample):
                self.label, self.settled = classifier.index, classifier.settled
                return True
        return False

    def answer(self) -> "tuple[int | bytes, ...]":
        """The last window's label, confidence and features, as the fields of a `label` event."""
        classifier = self.classifier
        assert classifier
        return classifier.index, classifier.confidence, bytes(classifier.features)
