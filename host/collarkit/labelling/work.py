"""What the page saves beside the recording: its labels, and its behaviours and sync."""

import csv
import hashlib
import io
import os
import threading
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from collarkit_codegen.errors import CollarError
from collarkit_codegen.output import new_file

from ..labels.align import end_ms
from ..labels.attach import attach_labels
from ..labels.files import own_label_file, read_label_file
from ..labels.samples import label_samples, spans_of
from ..recordings import text
from ..recordings.forms import stem_of
from ..recordings.label_names import label_key, tidy_label
from ..recordings.marks import Mark
from ..recordings.options import Reading
from ..recordings.recording import Recording
from ..recordings.table import Words
from ..recordings.write import spreadsheet_text

_HEADER = ["start_ms", "end_ms", "label"]


def _named(label: str) -> str:
    if not (label := tidy_label(label)):
        raise ValueError("a label needs a name")
    return label


Label = Annotated[str, AfterValidator(_named)]


class _Checked(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Span(_Checked):
    start_ms: float = Field(ge=0)
    end_ms: float
    label: Label

    @model_validator(mode="after")
    def _forward(self) -> Self:
        if self.end_ms < self.start_ms:
            raise ValueError("a span ends before it starts")
        return self


class Behaviour(_Checked):
    name: Label
    event: bool = False


class Settings(_Checked):
    format: Literal["collarkit-page"] = "collarkit-page"
    version: Literal[1] = 1
    behaviours: list[Behaviour] = []
    # For each video's name, one or two pairs of its time and the recording's.
    sync: dict[str, Annotated[list[tuple[float, float]], Field(max_length=2)]] = {}


class Change(_Checked):
    revision: str
    marks: list[Span]
    settings: Settings


class Work:
    """Nothing is written until something changes, and then each file whole."""

    def __init__(self, recording: Recording) -> None:
        self.labels_path = own_label_file(recording.path)
        self._settings_path = recording.path.with_name(f"{stem_of(recording.path)}.page.json")
        self._recording = recording
        self._animal = recording.animal_id if recording.shares_file else None
        self._header = [*_HEADER, "animal"] if self._animal else _HEADER
        self._lock = threading.Lock()
        if not os.access(recording.path.parent, os.W_OK):
            raise CollarError(
                f"Labels are saved beside {recording.path}, and that folder is read-only. Copy "
                "the recording to one of your own."
            )
        if self.labels_path.exists() and recording.label_file:
            self._check_own(recording.label_file)
        self.read()

    def _check_own(self, source: Path) -> None:
        if not source.samefile(self.labels_path):
            raise CollarError(
                f"The page saves to {self.labels_path}, which has labels already. Go on from "
                f"those without --labels, or move that file away to start from {source}."
            )

    def _revision(self) -> str:
        files = (self.labels_path, self._settings_path)
        held = b"\0".join(file.read_bytes() if file.exists() else b"" for file in files)
        return hashlib.sha256(held).hexdigest()

    def read(self) -> tuple[str, list[Mark], Settings]:
        """From the files as they now are, with the revision that a change must name."""
        with self._lock:
            return self._revision(), self._marks(), self._settings()

    def _marks(self) -> list[Mark]:
        recording = self._recording
        if self.labels_path.exists():
            if "".join(text.head(self.labels_path)[:1]) != ",".join(self._header):
                raise CollarError(
                    f"The page saves to {self.labels_path}, which another program has written. "
                    f"Rename it {stem_of(recording.path)}_labels.csv, and the page starts from it."
                )
            (recording,) = attach_labels([recording], Reading(animal=self._animal))
        if not recording.labelled_within:
            return recording.marks
        spans = spans_of(Words(recording.label_names, recording.labels), recording.clock)
        return sorted(spans + recording.marks, key=lambda mark: mark.start_ms)

    def _settings(self) -> Settings:
        if not self._settings_path.exists():
            return Settings()
        try:
            return Settings.model_validate_json(self._settings_path.read_bytes())
        except ValidationError as error:
            raise CollarError(
                f"{self._settings_path} is damaged, or is from a newer collarkit. Update, or "
                "remove it: it holds the keys and the sync, and no labels."
            ) from error

    def seconds(self, marks: list[Mark]) -> dict[str, float]:
        """As training will count them: without gaps, and without what two labels dispute."""
        return self._recording.seconds_of(label_samples(marks, self._recording.clock))

    def save(self, change: Change) -> tuple[str, list[Mark]]:
        last_ms = end_ms(self._recording)
        marks = [
            Mark(span.start_ms, min(span.end_ms, last_ms), span.label)
            for span in sorted(change.marks, key=lambda span: span.start_ms)
            if span.start_ms < last_ms
        ]
        with self._lock:
            if change.revision != self._revision():
                raise CollarError(
                    f"{self.labels_path.name} has been changed by another tab or program. Reload "
                    "this page, and make your last change again."
                )
            if self.labels_path.exists() or self._table(marks) != self._table(self._marks()):
                _write(self.labels_path, self._table(marks))
            _write(self._settings_path, change.settings.model_dump_json(indent=2) + "\n")
            return self._revision(), marks

    def _table(self, marks: list[Mark]) -> str:
        animal = [spreadsheet_text(self._animal)] if self._animal else []
        rows = [
            [_ms(mark.start_ms), _ms(mark.end_ms), spreadsheet_text(mark.label), *animal]
            for mark in marks
        ]
        if self._animal and self.labels_path.exists():
            rows += [
                [entry.start, entry.end, entry.label, entry.subject]
                for entry in read_label_file(self.labels_path).entries
                if label_key(tidy_label(entry.subject)) != label_key(self._animal)
            ]
        table = io.StringIO()
        csv.writer(table, lineterminator="\n").writerows([self._header, *rows])
        return table.getvalue()


def _ms(time_ms: float) -> str:
    return f"{time_ms:.1f}".removesuffix(".0")


def _write(path: Path, content: str) -> None:
    try:
        with new_file(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise CollarError(
            f"{path} cannot be written: {error.strerror}. Close any program that has it open, "
            "and check the disk."
        ) from error
