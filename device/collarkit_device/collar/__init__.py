"""The collar firmware: it classifies, keeps a log of minutes, and answers a computer's requests."""

from ..arithmetic import since
from ..link import Link, number
from ..sensors.sensor import STARTING
from ..viper import const
from .log import Log, new_id
from .minute import Minute
from .tracker import Tracker

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from ..classifier import Model
    from ..hardware import Board, Identity
    from .events import Events
    from .radio import Schedule

_LONG_SLEEP_MS = const(100)  # the smallest FIFO holds 400 ms
_SHORT_SLEEP_MS = const(2)
_ATTENTION_MS = const(500)  # poll quickly for this long after USB input, as more is likely
# `live` ends this long after the last request, since a computer may leave without sending `bye`.
_LIVE_MS = const(60000)


class Collar:
    """Runs the sensor, the model, the log and the radio. Call `poll` repeatedly.

    A program may set three callbacks. `on_label` and `on_event` take a name and a confidence in
    thousandths. `on_minute` takes a list: each label's seconds, the unknown seconds, and the
    events' counters, as `Events.end_minute` gives them.
    """

    firmware = "micropython"
    # A callback for each byte that comes over USB outside a protocol line.
    typed: "Callable[[int], None] | None" = None

    def __init__(
        self, board: "Board", identity: "Identity | None", model: "Model | None", radio: bool = True
    ) -> None:
        """With no model it can only record. With no identity it has no key, and so no radio."""
        self.board, self.model = board, model
        self.id = identity.id if identity else board.serial_number
        self.name = identity.name if identity else f"classroom {self.id & 0xFFFFFF:06x}"
        self.key = identity.key if identity else b""
        self.on_label: Callable[[str, int], object] | None = None
        self.on_event: Callable[[str, int], object] | None = None
        self.on_minute: Callable[[list[int]], object] | None = None
        self.tracker = Tracker(board, model, self._prepare)
        self.log = Log(board.folder, self.id)
        # USB needs no key: whoever holds the collar could read its files anyway.
        self.usb = Link(board.usb)
        self._links = [self.usb]
        self._schedule: Schedule | None = None
        self._boot, self._uptime, self.heard_ms = new_id(), 0, board.now_ms()
        self.minute = Minute(self.tracker.unknown + 1, self.heard_ms)
        self._events: Events | None = None
        if (classifier := self.tracker.classifier) and classifier.watch:
            from . import events  # imported here to save memory if there are none

            self._events = events.Events(self, classifier, self._links)
        uncalibrated = not identity or (
            not any(identity.offsets) and set(identity.gains) == {16384}
        )
        self._calibration = None if uncalibrated else identity
        if radio and identity and (hardware := board.open_radio()):
            from . import radio as scheduling  # imported here to save memory if there is no radio

            self._schedule = scheduling.Schedule(self, hardware)
            self._links.append(self._schedule.link)

    def poll(self) -> int:
        """Does all the work that is due. Returns how many milliseconds the board may then sleep."""
        tracker, schedule, now_ms = self.tracker, self._schedule, self.board.now_ms()
        while self.minute.count(tracker.settled, now_ms):
            self._uptime += 1
            self.end_minute(self.minute.end() + (self._events.end_minute() if self._events else []))
        if self.usb.listen(self.serve, self.typed):
            self.heard_ms = now_ms
        if schedule:
            schedule.poll()
        for link in self._links:
            if link.live and since(self.board.now_ms(), link.asked_ms) >= _LIVE_MS:
                link.live = False
        while tracker.poll(self.board.now_ms()):
            self.end_window()
        busy = (
            since(now_ms, self.heard_ms) < _ATTENTION_MS
            or (schedule and schedule.on)
            or tracker.mode
            or tracker.sensor.health == STARTING
        )
        return _SHORT_SLEEP_MS if busy else _LONG_SLEEP_MS

    def stop(self) -> None:
        """Turns the radio off and restarts the tracker.

        If polling continues, the time until the next window counts as unknown.
        """
        self.tracker.begin()
        if self._schedule and self._schedule.on:
            self._schedule.turn_off()

    def _prepare(self, sample: "list[int]") -> None:
        """Applies the calibration to a sample, and watches for the gesture that wakes the radio."""
        if identity := self._calibration:
            for axis in range(len(sample)):
                value = sample[axis] - identity.offsets[axis]
                sample[axis] = (value * identity.gains[axis] + 8192) >> 14 if axis < 3 else value
        if self._schedule:
            self._schedule.watch(sample, self.tracker.sensor.sampling[1])

    def end_window(self) -> None:
        """Reports a new label to any live computer, and to `on_label`."""
        classifier = self.tracker.classifier
        assert classifier
        for link in self._links:
            if link.live:
                link.send("label", *self.tracker.answer())
        if self.on_label:
            self.on_label(classifier.label, classifier.confidence)

    def end_minute(self, counters: "list[int]") -> None:
        """Logs a finished minute, and passes it to `on_minute`."""
        try:
            if self.model:
                self.log.add(self.model, self._boot, self._uptime - 1, counters)
        except OSError as error:
            self.say(f"A minute was not logged (error {error.errno}). Delete some files.")
        if self.on_minute:
            self.on_minute(counters)

    def say(self, text: str) -> None:
        """Prints a line of plain text over USB."""
        self.usb.port.write(text.replace("\n", "\r\n").encode() + b"\r\n")

    def serve(self, link: Link, words: "list[str]") -> None:
        """Answers a request, with an error if it is bad. docs/protocol.md lists the requests."""
        link.asked_ms = self.board.now_ms()
        try:
            self.answer(link, words)
        except ValueError:
            link.send("error", "request")

    def answer(self, link: Link, words: "list[str]") -> None:
        """Sends the reply, or raises ValueError. A subclass overrides this to add requests."""
        name, model, tracker = words[0], self.model, self.tracker
        if name == "hello":
            labels = tracker.unknown
            about = (model.id, labels, len(model.names) - labels) if model else (0, 0, 0)
            sensor = (tracker.sensor.health, tracker.sensor.overflows)
            link.send(name, self.firmware, self.id, *(about + sensor))
        elif name == "class" and model:
            index = number(words, 1, len(model.names) - 1)
            link.send(name, index, model.names[index].encode())
        elif name == "mode":
            from .modes import serve_mode

            serve_mode(tracker, link, words)
        elif name == "feed" and tracker.mode:
            tracker.mode.feed(link, words)
        elif name == "check":
            from .check import serve_check

            serve_check(self, self._schedule, link)
        elif name == "live":
            link.live = words[1:2] == ["1"]
            link.send(name, int(link.live))
        elif name == "bye":
            link.live = False
        elif name == "status":
            log, minute = self.log, self.minute
            passed_ms = minute.elapsed_ms + since(self.board.now_ms(), minute.counted_ms)
            failed = int(bool(self._schedule and self._schedule.failed))
            clock = (self._boot, self._uptime, passed_ms)
            ids = (model.activity_id or model.id,) if model else ()
            link.send(
                name, log.id, log.next_sequence, *(clock + (failed, self.name.encode()) + ids)
            )
        elif name == "minutes":
            found = self.log.read(sequence := number(words, 1))
            link.send(name, sequence, *(found[0] if found else ()))
        elif name == "legend" and (found := self.log.read(sequence := number(words, 1))):
            _, classes, names = found
            index = number(words, 2, len(names) - 1)
            link.send(name, sequence, index, classes, len(names) - classes, names[index])
        else:
            raise ValueError
