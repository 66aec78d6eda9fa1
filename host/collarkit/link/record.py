"""Collecting raw samples from a board, through resets and lost connections."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Protocol, TypeVar

from collarkit_codegen.errors import CollarError

from ..arrays import Ints
from .capture import Capture, Span
from .connection import Connection, Mode
from .transport import LinkLost

_REMIND_S = 2  # the board goes back to classifying if it is not reminded
_SILENCE_S = 3
GONE = "The board has gone. Waiting for it to come back."

Link = TypeVar("Link")


class Display(Protocol):
    def say(self, text: str) -> None: ...

    def show(self, capture: Capture, block: Ints, now_s: float) -> None: ...


@dataclass(frozen=True)
class Plan:
    """With activities, `seconds` of each in every round. Without, `seconds` in all, or no end."""

    seconds: float | None = None
    activities: tuple[str, ...] = ()
    rounds: int = 1
    pause_s: float = 5


class Schedule:
    """A plan laid out in time. It has no end until it is started, by the first sample."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._prompts: list[tuple[float, str]] = []
        self.spans: list[Span] = []
        self.end_s = math.inf

    def start(self, start_s: float) -> None:
        plan = self._plan
        seconds = plan.seconds or math.inf
        self.end_s = start_s if plan.activities else start_s + seconds
        for activity in plan.activities * plan.rounds:
            go_s = self.end_s + plan.pause_s
            self._prompts.append((self.end_s, f"Get ready for {activity}, in {plan.pause_s:g} s."))
            self._prompts.append((go_s, f"Go: {activity}, for {seconds:g} s."))
            self.end_s = go_s + seconds
            # People take a moment to start, and that moment is not the activity.
            self.spans.append(Span(go_s + min(1, seconds / 10), self.end_s, activity))

    def prompt(self, now_s: float, say: Callable[[str], None]) -> None:
        """Says each prompt that has come due."""
        while self._prompts and self._prompts[0][0] <= now_s:
            say(self._prompts.pop(0)[1])

    def reconnect(self, reopen: Callable[[], Link], clock: Callable[[], float]) -> Link | None:
        """Tries until the plan ends. `reopen` waits a little before it raises LinkLost."""
        while clock() < self.end_s:
            with suppress(LinkLost):
                return reopen()
        return None


@contextmanager
def _classifying_after_ctrl_c(connection: Connection) -> Iterator[None]:
    """Left alone, the board would send samples for 10 s more, and log that time as unknown."""
    try:
        yield
    except KeyboardInterrupt:
        with suppress(CollarError):
            connection.request("mode", Mode.CLASSIFYING.value, echoes=1, tries=1)
        raise


class Recorder:
    def __init__(
        self, reopen: Callable[[], Connection], capture: Capture, plan: Plan, display: Display
    ) -> None:
        """`reopen` waits a little before it raises LinkLost."""
        self._reopen = reopen
        self._capture = capture
        self._schedule = Schedule(plan)
        self._display = display

    def run(self, connection: Connection) -> None:
        """Until the plan ends, or Ctrl-C. The connection has already said hello."""
        clock = connection.transport.now_s
        try:
            while True:
                try:
                    with connection, _classifying_after_ctrl_c(connection):
                        self._stream(connection)
                    return
                except LinkLost:
                    if not self._capture.samples:
                        raise
                    self._display.say(GONE)
                    if not (again := self._schedule.reconnect(self._reopen, clock)):
                        return
                    connection = again
        except KeyboardInterrupt:
            if not self._capture.samples:
                raise
        finally:
            self._capture.finish()

    def _stream(self, connection: Connection) -> None:
        clock = connection.transport.now_s
        connection.set_mode(Mode.RECORDING)
        heard_s = reminded_s = clock()
        while (now_s := clock()) < self._schedule.end_s:
            for event in connection.events(0.1):
                if event.name == "samples":
                    if not self._capture.samples:
                        self._schedule.start(event.arrived_s)
                        self._capture.spans += self._schedule.spans
                    heard_s = event.arrived_s
                    self._display.show(self._capture, self._capture.add(event), heard_s)
            self._schedule.prompt(now_s, self._display.say)
            if now_s - reminded_s > _REMIND_S:
                reminded_s = now_s
                connection.send("mode", Mode.RECORDING.value)
            if now_s - heard_s > _SILENCE_S:
                self._explain_silence(connection)
                heard_s = clock()
        connection.set_mode(Mode.CLASSIFYING)

    def _explain_silence(self, connection: Connection) -> None:
        health = connection.hello().health
        if health in ("working", "starting") and self._capture.samples:
            return
        problem = f"No samples are coming, and the sensor is {health}. Check its wiring."
        if not self._capture.samples:
            raise CollarError(problem)
        self._display.say(problem)
