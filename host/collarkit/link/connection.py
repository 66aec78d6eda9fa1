"""Requests, replies and events over a transport. docs/protocol.md lists them."""

from collections import deque
from dataclasses import dataclass
from enum import IntEnum
from typing import Self

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import BOARDS, Board
from collarkit_codegen.spec.choices import MAX_EVENTS, MAX_LABELS
from collarkit_device.link import protocol

from .messages import EMULATED, EVENTS, Garbled, Message
from .transport import LinkLost, Transport

Field = str | int | bytes

_LONGEST_LINE = 2000
_GREETING_S = 6  # an UNO resets when its port opens, and speaks about 1.4 s later
_RETRY_S = 1.0
_SETTLING_S = 5  # a MicroPython board is slow while it loads its code

# MicroPython's prompt echoes what it is sent, checksum and all, and some replies are the same as
# their requests. So a request starts with spaces, which firmware ignores and never puts before a
# line of its own. They also stop the prompt from taking "@" for a decorator, and waiting for more.
_REQUEST_MARK = b"   "

HEALTH = (
    "working",
    "starting",
    "missing",
    "not a known chip",
    "asleep",
    "stuck on one reading",
    "on a stuck bus",
)


class Mode(IntEnum):
    CLASSIFYING = 0
    RECORDING = 1
    REPLAYING = 2


class Silent(LinkLost):
    """Nothing answers, as when a board has other firmware."""


class Stopped(Silent):
    def __init__(self, port: str) -> None:
        super().__init__(
            f"The board on {port} is at MicroPython's prompt, so the firmware is stopped. Reset "
            "the board to start it. If it has no firmware yet, run `collarkit flash`."
        )


class OtherVersion(CollarError):
    """The board speaks another version of the protocol."""


class Refused(CollarError):
    """The board understood the line, and answered with an error."""


@dataclass(frozen=True)
class Hello:
    """A board's reply to `hello`: what it is, and what it runs."""

    firmware: str  # a board's name, with "-lesson" after it if it is taught on the board
    collar_id: str
    model_id: str
    classes: int
    events: int
    health: str
    overflows: int
    simulated: bool = False

    @property
    def board(self) -> str:
        return self.firmware.partition("-")[0]

    def check(self, board: Board, model_id: str | None) -> None:
        if self.board != board.name:
            raise CollarError(f"That board is a {self.board}. Check --board and --port.")
        if model_id not in (None, self.model_id):
            raise CollarError(
                f"The board runs model {self.model_id}, and this one is {model_id}. Put it there "
                "with `collarkit flash`."
            )


class Connection:
    """Matches replies to requests, repeats requests that get none, and queues events."""

    def __init__(self, transport: Transport) -> None:
        self.transport = transport
        self._unfinished = b""
        self._began_s = 0.0
        self._is_emulated = False
        self._replies: deque[Message] = deque(maxlen=100)
        self._events: deque[Message] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.transport.close()

    def send(self, name: str, *fields: Field) -> None:
        self.transport.write(_REQUEST_MARK + protocol.encode(name, *fields))

    def request(self, name: str, *fields: Field, echoes: int = 0, tries: int = 8) -> Message:
        """Every request is safe to repeat. The reply starts with `echoes` of the same fields."""
        self._replies.clear()
        start = [str(field) for field in fields[:echoes]]
        for _ in range(tries):
            self.send(name, *fields)
            deadline_s = self.transport.now_s() + _RETRY_S
            while (left_s := deadline_s - self.transport.now_s()) > 0:
                self._receive(left_s)
                while self._replies:
                    reply = self._replies.popleft()
                    if reply.name == "error":
                        raise Refused(
                            f"The board refused `{name}` ({' '.join(reply.fields)}). Flash it "
                            "again with this collarkit."
                        )
                    if reply.name == name and reply.fields[:echoes] == start:
                        return reply
        raise Silent(
            f"The board on {self.transport.name} does not answer. Check the port, and that it "
            "has collarkit's firmware (`collarkit flash`)."
        )

    def events(self, timeout_s: float) -> list[Message]:
        """Returns the events that have arrived. It waits only if there are none yet."""
        if not self._events:
            self._receive(timeout_s)
        events = list(self._events)
        self._events.clear()
        return events

    def hello(self) -> Hello:
        reply = self.request("hello", tries=round(_GREETING_S / _RETRY_S))
        firmware, health = reply.word("firmware"), reply.number("health")
        classes, events = reply.number("classes"), reply.number("events")
        if (
            health >= len(HEALTH)
            or classes + events > MAX_LABELS + MAX_EVENTS
            or firmware.partition("-")[0] not in BOARDS
        ):
            raise Garbled("hello")
        return Hello(
            firmware,
            f"{reply.number('collar_id'):08x}",
            f"{reply.number('model_id'):08x}",
            classes,
            events,
            HEALTH[health],
            reply.number("overflows"),
            self._is_emulated,
        )

    def settled_hello(self) -> Hello:
        """Gives a board that has just started a moment to find its sensor."""
        deadline_s = self.transport.now_s() + _SETTLING_S
        while (hello := self.hello()).health == "starting" and self.transport.now_s() < deadline_s:
            self._receive(0.1)
        return hello

    def class_names(self, hello: Hello) -> list[str]:
        """The names of the model's classes, followed by those of its events."""
        replies = (
            self.request("class", label, echoes=1) for label in range(hello.classes + hello.events)
        )
        return [reply.text("name") for reply in replies]

    def set_mode(self, mode: Mode) -> None:
        self.request("mode", mode.value, echoes=1)

    def _receive(self, timeout_s: float) -> None:
        data = self.transport.read(timeout_s)
        now_s = self.transport.now_s()
        heard = self._unfinished + data
        if b"%s@%d " % (_REQUEST_MARK, protocol.VERSION) in heard:
            self._unfinished = b""
            self.transport.write(b"\r")  # before MicroPython 1.28, "\n" ends no line
            raise Stopped(self.transport.name)
        *lines, rest = heard.split(b"\n")
        # A line is timed by its first byte, which leaves out the time that it takes to send.
        began_s = now_s if b"@" in data.partition(b"\n")[0] else self._began_s
        self._unfinished = rest[-_LONGEST_LINE:]
        self._began_s = now_s if lines else began_s
        for index, line in enumerate(lines):
            if not (words := protocol.decode(line[-_LONGEST_LINE:])):
                continue
            version, name, *fields = words if len(words) > 1 else [*words, ""]
            if version != str(protocol.VERSION):
                raise OtherVersion(
                    f"The board speaks version {version[:8]} of the protocol, and this collarkit "
                    f"speaks {protocol.VERSION}. Upgrade collarkit, or flash the board again."
                )
            self._is_emulated |= name == EMULATED
            queue = self._events if name in EVENTS else self._replies
            queue.append(Message(name, fields, now_s if index else began_s))
