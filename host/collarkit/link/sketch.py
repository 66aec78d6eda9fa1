"""Recording from a user's own sketch, which prints a row of numbers for each sample.

Each line is written to the file as it arrives, stamped as the Serial Monitor would stamp it. The
ordinary readers understand that form, so they find the columns, the units and the true times, and
a recording that is killed can still be read. At the end the file is rewritten in collarkit's form.
"""

import re
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from collarkit_codegen.errors import CollarError

from ..loading.read import only_one, read_samples
from ..recordings.columns import ARRIVAL_COLUMN
from ..recordings.options import Reading
from ..recordings.recording import Recording
from .capture import write_recording
from .record import GONE, Plan, Schedule
from .transport import LinkLost, Transport

_TRIAL_S = 2  # the rows of these first seconds are read before the recording begins
_PATIENCE_S = 10  # for the first row. Opening the port resets some boards, which then start slowly
_SILENCE_S = 3
_LONGEST_LINE = 1000
_DAY_S = 86_400
_ROW = re.compile(r"(?:\D*\d+(?:\.\d+)?(?![\d.])){3}")  # at least three numbers
_NOT_TEXT = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ufffd]")


class SketchRecorder:
    def __init__(
        self,
        reopen: Callable[[], Transport],
        path: Path,
        plan: Plan,
        reading: Reading,
        say: Callable[[str], None],
    ) -> None:
        """`reopen` waits a little before it raises LinkLost."""
        self._reopen, self._path, self._say = reopen, path, say
        self._schedule = Schedule(plan)
        # A time that the sketch prints starts again at a reset, so it is used only on request.
        self._reading = replace(reading, columns={"time": ARRIVAL_COLUMN} | reading.columns)
        self._unfinished = b""
        self._garbled = False

    def run(self, transport: Transport) -> Recording:
        """Records until the plan ends, or Ctrl-C. Returns what was written."""
        with closing(transport):
            start_s, first = self._try_out(transport)
            self._path.write_text(first, encoding="utf-8", newline="\n")
            self._schedule.start(transport.now_s())
            try:
                self._follow(transport)
            except KeyboardInterrupt:
                self._say("Stopped.")
        return self._finish(start_s)

    def _try_out(self, transport: Transport) -> tuple[float, str]:
        """Checks that the first rows can be read. Returns when they began, and all the text."""
        text, start_s, end_s = "", None, transport.now_s() + _PATIENCE_S
        while transport.now_s() < end_s:
            now_s, lines = self._lines(transport)
            text += _stamped(now_s, lines)
            if start_s is None and any(map(_ROW.match, lines)):
                start_s, end_s = now_s, now_s + _TRIAL_S
        if start_s is None:
            raise CollarError(self._why_no_rows(transport.name, text))
        with TemporaryDirectory() as scratch:
            trial = Path(scratch, "rows.txt")
            trial.write_text(text, encoding="utf-8", newline="\n")
            try:
                found = self._read(trial)
            except CollarError as error:
                problem = str(error).replace(str(trial), "The sketch's output")
                raise CollarError(f"{problem} It printed: {_last_line(text)}") from error
        units = [unit for topic, unit in found.understood.items() if re.match("acc|gyr", topic)]
        self._say(
            f"Recording {found.axes} axes at about {found.clock.rate_hz:.0f} Hz, read as "
            f"{' and '.join(units)}. Ctrl-C stops."
        )
        return start_s, text

    def _why_no_rows(self, port: str, text: str) -> str:
        if self._garbled:
            return f"What comes from {port} is not text. Give --baud the rate in Serial.begin."
        heard = f"only printed: {_last_line(text)}" if text else "printed no lines."
        return (
            f"The sketch must print a line such as 0.02,-0.11,0.98 for each sample, at the rate of "
            f"--baud. In {_PATIENCE_S} s, the board on {port} {heard}"
        )

    def _follow(self, transport: Transport) -> None:
        again: Transport | None = transport
        while again:
            try:
                with closing(again):
                    self._stream(again)
                return
            except LinkLost:
                self._say(GONE)
                self._unfinished = b""
                again = self._schedule.reconnect(self._reopen, transport.now_s)

    def _stream(self, transport: Transport) -> None:
        heard_s = now_s = transport.now_s()
        with self._path.open("a", encoding="utf-8", newline="\n") as file:
            while now_s < self._schedule.end_s:
                self._schedule.prompt(now_s, self._say)
                now_s, lines = self._lines(transport)
                file.write(_stamped(now_s, lines))
                file.flush()
                if any(map(_ROW.match, lines)):
                    heard_s = now_s
                elif now_s - heard_s > _SILENCE_S:
                    self._say("No rows are coming from the sketch. Check its sensor's wiring.")
                    heard_s = now_s

    def _lines(self, transport: Transport) -> tuple[float, list[str]]:
        """The time, and the whole lines that have come. Lines that are not text are left out."""
        *whole, rest = (self._unfinished + transport.read(0.1)).split(b"\n")
        self._unfinished = rest[-_LONGEST_LINE:]
        lines = [line[:_LONGEST_LINE].decode(errors="replace").strip() for line in whole]
        self._garbled |= any(map(_NOT_TEXT.search, [*lines, rest.decode(errors="replace").strip()]))
        return transport.now_s(), [line for line in lines if line and not _NOT_TEXT.search(line)]

    def _read(self, path: Path) -> Recording:
        recording = only_one(read_samples(path, self._reading, {}))
        recording.check_units()
        return recording

    def _finish(self, start_s: float) -> Recording:
        try:
            recording = self._read(self._path)
        except CollarError as error:
            raise CollarError(f"{error} The file holds the lines as they were printed.") from error
        # The stamps have only the time of day. The first sample came within moments of `start_s`.
        if first := recording.origin.start:
            day_s = 3600 * first.hour + 60 * first.minute + first.second + first.microsecond / 1e6
            start_s += (day_s - start_s + _DAY_S / 2) % _DAY_S - _DAY_S / 2
        frame = recording.to_frame()
        t_s = start_s + frame.pop("t_ms").to_numpy() / 1000
        write_recording(self._path, t_s, frame, self._schedule.spans)
        return recording


def _stamped(now_s: float, lines: list[str]) -> str:
    stamp = datetime.fromtimestamp(now_s, UTC).time().isoformat("milliseconds")
    return "".join(f"{stamp} -> {line}\n" for line in lines)


def _last_line(text: str) -> str:
    return repr(text.rstrip("\n").rpartition("\n")[2].partition(" -> ")[2][:80])
