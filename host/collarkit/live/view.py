"""The state that `live` shows. The board's thread updates it, and the page reads the latest."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from collarkit_codegen.errors import CollarError
from collarkit_codegen.spec.boards import BOARDS
from collarkit_codegen.spec.choices import UNKNOWN
from collarkit_codegen.spec.model import Model

from ..diary.battery import Battery, latest_battery
from ..diary.database import SHORT_WAIT_S, DiaryUnavailable
from ..diary.days import recent_days
from ..diary.store import Diary
from ..diary.words import figure
from ..link.connection import Connection, Hello
from ..link.transport import Transport
from ..link.watcher import Label, Watcher
from ..recordings.label_names import label_key
from ..web.colours import colours
from .actions import Action
from .board_totals import REPORTS, board_totals
from .centroids import Map, ask_map, model_map
from .keyboard import Monitor
from .terminal import Terminal

_LEAST_CONFIDENCE = 0.6  # without a flag
_TRAIL_WINDOWS = 40  # enough for three rounds of teaching, with pauses between them
_FLAG_LOSS_S = 10  # for how long labels are flagged after the sensor lost samples
# A label goes stale after three of the gaps between labels, within these bounds.
_LEAST_STALE_S, _MOST_STALE_S = 6, 25
_FLAG = "possibly inaccurate"
_RECORDING = "recording examples"


class View(Watcher):
    check_every_s = 2

    def __init__(
        self,
        diary_path: Path,
        terminal: Terminal,
        model: Model | None = None,
        actions: tuple[Action, ...] = (),
        typed: SimpleQueue[str] | None = None,
    ) -> None:
        self._diary_path, self._terminal, self._model = diary_path, terminal, model
        self._actions, self._typed = actions, typed or SimpleQueue()
        self._now_s: Callable[[], float] = time.time
        self._pet, self._lost = "", "Waiting for the board."
        self._hello: Hello | None = None
        self._classes: list[str] = []
        self._events: list[str] = []
        self._map: Map | None = None
        self._label: Label | None = None
        self._label_s = self._overflow_s = 0.0
        self._lasts_s, self._stale_at_s = float(_MOST_STALE_S), 0.0
        self._known_names: list[str] = []
        self._trail: deque[Label] = deque(maxlen=_TRAIL_WINDOWS)
        self._diary_minutes: dict[str, float] = {}
        self._board_minutes: dict[str, float] = {}
        self._counts: dict[str, int] = {}
        self._battery: Battery | None = None
        self._lines: deque[str] = deque(maxlen=6)
        self.state: dict[str, Any] = {}
        self._update()

    @property
    def fresh_for_s(self) -> float:
        """How much longer the label holds. It runs down even if the board's thread is held up."""
        return self._stale_at_s - time.monotonic()

    @property
    def _is_lesson(self) -> bool:
        return bool(self._hello and self._hello.firmware.endswith("-lesson"))

    def wrap(self, transport: Transport) -> Transport:
        return Monitor(transport, self._typed, self._hear)

    def _hear(self, text: str) -> None:
        """Takes a line of the board's plain text. The page has its own place for some of them."""
        self._board_minutes = board_totals(text, self._classes, self._board_minutes)
        if text.startswith(("Now: ", *REPORTS)):
            self._update()
        else:
            self._tell(text)

    def _tell(self, text: str) -> None:
        self._lines.append(text)
        self._terminal.say(text)
        self._update()

    def checked(self, pet: str, connection: Connection, hello: Hello, names: list[str]) -> None:
        before, self._now_s = self._hello, connection.transport.now_s
        if before and hello.overflows > before.overflows:
            self._overflow_s = self._now_s()
        self._pet, self._hello, was_lost, self._lost = pet, hello, self._lost, ""
        if was_lost or not before or hello.model_id != before.model_id:
            self._classes, self._events = names[: hello.classes], names[hello.classes :]
            self._check_choices(hello)
            if self._is_lesson:
                self._map = ask_map(connection, self._classes)
            else:
                self._map = model_map(self._model) if self._model else None
            # A round of teaching changes the model too, but its dots should stay around its ring.
            if was_lost or not (self._is_lesson and self._map and self._map.centroids):
                self._trail.clear()
            self.logged(pet)
        self._update()

    def _check_choices(self, hello: Hello) -> None:
        if self._model:
            hello.check(BOARDS[hello.board], self._model.id)
        if not hello.classes:
            raise CollarError("That board has no model. Give it one with `collarkit flash MODEL`.")
        names = dict.fromkeys([*self._events, *self._classes])
        for action in self._actions:
            if action.name is None and not self._events:
                raise CollarError("This board's model counts no events. Use --on NAME COMMAND.")
            if action.name is not None and label_key(action.name) not in map(label_key, names):
                known = ", ".join(map(repr, names))
                raise CollarError(f"The board has no {action.name!r}. Give --on one of {known}.")

    def _act(self, name: str, confidence: float, *, is_event: bool) -> None:
        for action in self._actions:
            if is_event if action.name is None else label_key(action.name) == label_key(name):
                action.run(self._pet, name, confidence, self._terminal.say)

    def label(self, pet: str, label: Label) -> None:
        begins = not self._label or self._label.name != label.name
        if begins and label.name not in self._events:  # a counted class acts in `event` instead
            self._act(label.name, label.confidence, is_event=False)
        gap_s = self._now_s() - self._label_s if self._label else _MOST_STALE_S
        self._lasts_s = min(max(3 * gap_s, _LEAST_STALE_S), _MOST_STALE_S)
        self._stale_at_s = time.monotonic() + self._lasts_s
        self._label, self._label_s = label, self._now_s()
        self._trail.append(label)
        self._update()

    def event(self, pet: str, name: str, confidence: float) -> None:
        self._act(name, confidence, is_event=True)
        self._tell(f"{time.strftime('%H:%M:%S')} {name} counted ({confidence:.0%})")

    def logged(self, pet: str) -> None:
        try:
            with Diary(self._diary_path, SHORT_WAIT_S) as diary:
                days, self._known_names = recent_days(diary, pet, self._now_s()), diary.names()
                self._battery = latest_battery(diary, pet)
        except DiaryUnavailable:
            return  # the follower reports that, and calls again once it can write
        self._diary_minutes, self._counts = days.minutes(-1), days.events(-1)
        self._update()

    def lost(self, reason: str) -> None:
        self._lost, self._board_minutes = reason, {}
        self._update()

    def _reading(self) -> tuple[Label | None, str]:
        """Returns the label, or None if it no longer holds, and any warning to show beside it."""
        if self._lost or not self._hello:
            return None, self._lost
        if self._hello.health != "working":
            return None, f"the sensor is {self._hello.health}"
        if not self._label or self._now_s() - self._label_s > self._lasts_s:
            return None, "waiting for a window"
        if self._label.name == UNKNOWN:
            return None, "teach it two activities" if self._map else ""
        if self._is_lesson and not self._label.confidence:
            return self._label, _RECORDING
        if self._now_s() - self._overflow_s < _FLAG_LOSS_S:
            return self._label, f"{_FLAG}: samples were lost"
        return (
            self._label,
            f"{_FLAG}: low confidence" if self._label.confidence < _LEAST_CONFIDENCE else "",
        )

    def _today(self) -> list[dict[str, str]]:
        minutes = dict.fromkeys(self._classes, 0.0) | (self._board_minutes or self._diary_minutes)
        events = dict.fromkeys(self._events, 0) | self._counts
        return [
            {"name": name, "amount": figure(amount), "unit": unit}
            for unit, amounts in (("min", minutes), ("times", events))
            for name, amount in amounts.items()
            if amount or name in self._classes + self._events
        ]

    def _plot(self) -> dict[str, Any] | None:
        if not self._map:
            return None
        trail = ((label.name, self._map.place(label.features)) for label in self._trail)
        return {
            "axes": list(map(asdict, self._map.axes)),
            "pair": self._map.best_pair,
            "centroids": [{"name": name, "at": at} for name, at in self._map.centroids.items()],
            "trail": [{"name": name, "at": at} for name, at in trail if at],
        }

    def _update(self) -> None:
        label, flag = self._reading()
        palette = colours([*self._known_names, *self._classes, *self._events])
        self.state = {
            "pet": self._pet,
            "label": label.name if label else UNKNOWN,
            "confidence": label.confidence if label and flag != _RECORDING else None,
            "flag": flag,
            "today": self._today(),
            "can_be_taught": self._is_lesson,
            "battery": str(self._battery or ""),
            "battery_is_low": bool(self._battery and self._battery.is_low),
            "lines": list(self._lines),
            "colours": list(palette.items()),
            "plot": self._plot(),
        }
        self._terminal.show(self.state)
