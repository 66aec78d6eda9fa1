"""The files that the page saves beside a recording: its labels, and the page's own settings."""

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
from ..recordings.table import TextColumn
from ..recordings.write import spreadsheet_text

_HEADER = ["start_ms", "end_ms", "label"]


def _tidy_nonempty(label: str) -> str:
    if not (label := tidy_label(label)):
        raise ValueError("a label needs a name")
    return label


Label = Annotated[str, AfterValidator(_tidy_nonempty)]


class _StrictModel(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Span(_StrictModel):
    """A mark as the page sends it. A point ends where it starts."""

    start_ms: float = Field(ge=0)
    end_ms: float
    label: Label

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if self.end_ms < self.start_ms:
            raise ValueError("a span ends before it starts")
        return self


class Behaviour(_StrictModel):
    """A label that has a key on the page. An event's key marks a point, and any other a span."""

    name: Label
    event: bool = False
    key: str = Field(default="", max_length=1)  # if empty, the page gives it the first free key
    was: list[Label] = []  # its earlier names, which a model or the command line may still use


# One or two pairs of (video time, recording time) in ms, or none before the video is synced.
SyncPairs = Annotated[list[tuple[float, float]], Field(max_length=2)]


class MadeUnder(_StrictModel):
    """The marks that were timed against one video while it had one sync."""

    video: str
    sync: SyncPairs
    times: list[tuple[float, float]]  # each mark's start and end, as in the label file
    animal: str | None = None  # only in a recording of several


class Rejection(Span):
    """A proposal that is not to be shown again."""

    animal: str | None = None


class Settings(_StrictModel):
    """The contents of NAME.page.json.

    Version 2 only added fields, so version 1 is read as version 2 with their defaults.
    """

    format: Literal["collarkit-page"] = "collarkit-page"
    version: Annotated[Literal[1, 2], AfterValidator(lambda _: 2)] = 2
    behaviours: list[Behaviour] = []
    sync: dict[str, SyncPairs] = {}  # by the video's name
    made_under: list[MadeUnder] = []
    rejected: list[Rejection] = []


class Change(_StrictModel):
    """A request to save: the page's complete state, and the revision that it was based on."""

    revision: str
    marks: list[Span]
    settings: Settings


class PageFiles:
    """Reads and writes a recording's NAME.labels.csv and NAME.page.json.

    Nothing is written until something changes, and then each file is replaced as a whole.
    """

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
            self._check_source(recording.label_file)
        self.read()  # so that a damaged file is reported before the page opens

    def _check_source(self, source: Path) -> None:
        """Refuses to start from another label file, since saving would overwrite the page's own."""
        if not source.samefile(self.labels_path):
            raise CollarError(
                f"The page saves to {self.labels_path}, which has labels already. To continue "
                f"with those, run without --labels. To start from {source}, move the page's file "
                "away."
            )

    def _revision(self) -> str:
        """A hash of both files, which reveals changes made by another tab or program."""
        files = (self.labels_path, self._settings_path)
        held = b"\0".join(file.read_bytes() if file.exists() else b"" for file in files)
        return hashlib.sha256(held).hexdigest()

    def read(self) -> tuple[str, list[Mark], Settings]:
        """Reads the current marks and settings, and the revision that `save` must be given."""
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
        if not recording.labels_from_recording:
            return recording.marks
        spans = spans_of(TextColumn(recording.label_names, recording.labels), recording.clock)
        return sorted(spans + recording.marks, key=lambda mark: mark.start_ms)

    def _settings(self) -> Settings:
        if not self._settings_path.exists():
            return Settings()
        try:
            return Settings.model_validate_json(self._settings_path.read_bytes())
        except ValidationError as error:
            raise CollarError(
                f"{self._settings_path} is damaged, or is from a newer collarkit. Update "
                "collarkit, or remove the file: it holds the keys and the sync, not labels."
            ) from error

    def describe(self) -> dict[str, object]:
        """What the page needs to make both files itself, if it can no longer have them saved."""
        return {
            "folder": str(self.labels_path.absolute().parent),
            "labels": self.labels_path.name,
            "settings": self._settings_path.name,
            "header": self._header,
            "animal": self._animal,
            "other_rows": self._other_animals_rows(),
        }

    def seconds(self, marks: list[Mark]) -> dict[str, float]:
        """Each label's seconds as training counts them: without gaps or conflicting labels."""
        return self._recording.seconds_by_label(label_samples(marks, self._recording.clock))

    def save(self, change: Change) -> tuple[str, list[Mark]]:
        """Saves, unless the files changed elsewhere. Returns the new revision and the marks."""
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
            if self.labels_path.exists() or self._csv_text(marks) != self._csv_text(self._marks()):
                _write(self.labels_path, self._csv_text(marks))
            _write(self._settings_path, change.settings.model_dump_json(indent=2) + "\n")
            return self._revision(), marks

    def _csv_text(self, marks: list[Mark]) -> str:
        """The label file's new contents: these marks, and any other animals' existing rows."""
        animal = [spreadsheet_text(self._animal)] if self._animal else []
        rows = [
            [_ms(mark.start_ms), _ms(mark.end_ms), spreadsheet_text(mark.label), *animal]
            for mark in marks
        ]
        table = io.StringIO()
        writer = csv.writer(table, lineterminator="\n")
        writer.writerows([self._header, *rows, *self._other_animals_rows()])
        return table.getvalue()

    def _other_animals_rows(self) -> list[list[str]]:
        if not (self._animal and self.labels_path.exists()):
            return []
        return [
            [entry.start, entry.end, entry.label, entry.subject]
            for entry in read_label_file(self.labels_path).entries
            if label_key(tidy_label(entry.subject)) != label_key(self._animal)
        ]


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
