"""The collar: it classifies by itself, keeps a log of minutes, and answers a computer."""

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
    from .radio import Warden

_LONG_SLEEP_MS = const(100)  # the smallest FIFO holds 400 ms
_SHORT_SLEEP_MS = const(2)
_ATTENTION_MS = const(500)  # after a byte over USB, since another is likely
_LIVE_MS = const(60000)  # after the last request, since a computer may go without saying so


class Collar:
    """A program may set `on_label` and `on_event`, which take a name and a confidence in
    thousandths; and `on_minute`, which takes the seconds of each label, the unknown seconds, and
    the count of each event.
    """

    firmware = "micropython"
    typed: "Callable[[int], None] | None" = None  # hears what comes over USB outside a request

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
        if self.tracker.classifier:
            self.tracker.classifier.on_event = self._count_event
        self.log = Log(board.folder, self.id)
        self.usb = Link(board.usb)  # it needs no key: whoever holds the collar can read its files
        self._links = [self.usb]
        self._warden: Warden | None = None
        self._boot, self._uptime, self.heard_ms = new_id(), 0, board.now_ms()
        events = len(model.events) if model else 0
        self.minute = Minute(self.tracker.unknown + 1, events, self.heard_ms)
        plain = not identity or (not any(identity.offsets) and set(identity.gains) == {16384})
        self._calibration = None if plain else identity
        if radio and identity and (hardware := board.open_radio()):
            from . import radio as rationing  # a board with none is spared the memory

            self._warden = rationing.Warden(self, hardware)
            self._links.append(self._warden.link)

    def poll(self) -> int:
        """Returns how many milliseconds the board may sleep."""
        tracker, warden, now_ms = self.tracker, self._warden, self.board.now_ms()
        while self.minute.count(tracker.label, now_ms):
            self._uptime += 1
            self.end_minute(self.minute.end())
        if self.usb.listen(self.serve, self.typed):
            self.heard_ms = now_ms
        if warden:
            warden.poll()
        for link in self._links:
            if link.live and since(self.board.now_ms(), link.asked_ms) >= _LIVE_MS:
                link.live = False
        while tracker.poll(self.board.now_ms()):
            self.end_window()
        attentive = (
            since(now_ms, self.heard_ms) < _ATTENTION_MS
            or (warden and warden.on)
            or tracker.mode
            or tracker.sensor.health == STARTING
        )
        return _SHORT_SLEEP_MS if attentive else _LONG_SLEEP_MS

    def stop(self) -> None:
        """Turns the radio off. If polls go on, the time until the next window is unknown."""
        self.tracker.begin()
        if self._warden and self._warden.on:
            self._warden.turn_off()

    def _prepare(self, sample: "list[int]") -> None:
        if identity := self._calibration:
            for axis in range(len(sample)):
                value = sample[axis] - identity.offsets[axis]
                sample[axis] = (value * identity.gains[axis] + 8192) >> 14 if axis < 3 else value
        if self._warden:
            self._warden.watch(sample, self.tracker.sensor.sampling[1])

    def _count_event(self, name: str, confidence: int) -> None:
        if self.tracker.mode:
            return
        assert self.model
        event = self.model.events.index(name)
        self.minute.event_counts[event] += 1
        for link in self._links:
            if link.live:
                link.send("event", event, confidence)
        if self.on_event:
            self.on_event(name, confidence)

    def end_window(self) -> None:
        classifier = self.tracker.classifier
        assert classifier
        for link in self._links:
            if link.live:
                link.send("label", *self.tracker.answer())
        if self.on_label:
            self.on_label(classifier.label, classifier.confidence)

    def end_minute(self, counters: "list[int]") -> None:
        try:
            if self.model:
                self.log.add(self.model, self._boot, self._uptime - 1, counters)
        except OSError as error:
            self.say(f"A minute was not logged (error {error.errno}). Delete some files.")
        if self.on_minute:
            self.on_minute(counters)

    def say(self, text: str) -> None:
        """For people, over USB."""
        self.usb.port.write(text.replace("\n", "\r\n").encode() + b"\r\n")

    def serve(self, link: Link, words: "list[str]") -> None:
        """docs/protocol.md lists the requests."""
        link.asked_ms = self.board.now_ms()
        try:
            self.answer(link, words)
        except ValueError:
            link.send("error", "request")

    def answer(self, link: Link, words: "list[str]") -> None:
        name, model, tracker = words[0], self.model, self.tracker
        if name == "hello":
            about = (model.id, len(model.labels), len(model.events)) if model else (0, 0, 0)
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

            serve_check(self, self._warden, link)
        elif name == "live":
            link.live = words[1:2] == ["1"]
            link.send(name, int(link.live))
        elif name == "bye":
            link.live = False
        elif name == "status":
            log, minute = self.log, self.minute
            passed_ms = minute.elapsed_ms + since(self.board.now_ms(), minute.counted_ms)
            failed = int(bool(self._warden and self._warden.failed))
            clock = (self._boot, self._uptime, passed_ms)
            link.send(name, log.id, log.next_sequence, *(clock + (failed, self.name.encode())))
        elif name == "minutes":
            found = self.log.read(sequence := number(words, 1))
            link.send(name, sequence, *(found[0] if found else ()))
        elif name == "legend" and (found := self.log.read(sequence := number(words, 1))):
            _, classes, names = found
            index = number(words, 2, len(names) - 1)
            link.send(name, sequence, index, classes, len(names) - classes, names[index])
        else:
            raise ValueError
