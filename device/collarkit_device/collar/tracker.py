"""Runs the sensor's samples through the model, unless a computer has asked for another mode."""

from ..classifier import Classifier
from ..sensors.sensor import GAP, Sensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..classifier import Model
    from ..hardware import Board
    from .modes import Mode

_RAW = (6, 104, 16, 2000)


class Tracker:
    def __init__(
        self, board: "Board", model: "Model | None", prepare: "Callable[[list[int]], None]"
    ) -> None:
        """`prepare` sees, and may change, each sample that is not sent raw."""
        self.classifier = Classifier(model) if model else None
        self.unknown = len(model.labels) if model else 0  # the label for time that is not observed
        self.board, self._prepare = board, prepare
        self.run = 0  # goes up at each gap in a recording
        self.begin()

    def begin(self, raw: bool = False) -> None:
        self.mode: Mode | None = None
        sampling = self.classifier.model.sensor if self.classifier and not raw else _RAW
        self.sensor = Sensor(self.board.open_bus, sampling)
        self._lose_track()

    def _lose_track(self) -> None:
        self.label = self.unknown  # for the animal, now
        if self.classifier:
            self.classifier.restart()

    def poll(self, now_ms: int) -> bool:
        """Call until false. Each true is a new window of the animal's, and a new `label`."""
        if self.mode:
            self.mode.poll(now_ms)
            return False
        sensor, classifier = self.sensor, self.classifier
        while reading := sensor.poll(now_ms):
            if reading == GAP:
                self._lose_track()
                continue
            self._prepare(sensor.sample)
            if classifier and classifier.add(sensor.sample):
                self.label = classifier.index
                return True
        return False

    def answer(self) -> "tuple[int | bytes, ...]":
        """The last window's, as the fields of a `label`."""
        classifier = self.classifier
        assert classifier
        return classifier.index, classifier.confidence, bytes(classifier.features)
