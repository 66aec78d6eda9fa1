"""Moving all of a recording's labels in time, without opening the page."""

from collarkit_codegen.errors import CollarError

from ..labels.align import end_ms
from ..recordings.recording import Recording
from .work import Change, PageFiles, Span


def shift_labels(recording: Recording, shift_s: float) -> str:
    """Saves the moved labels in the page's own file, and returns a line that says so."""
    files = PageFiles(recording)
    revision, marks, settings = files.read()
    if not marks:
        raise CollarError(f"{recording.title} has no labels to move. Leave out --shift.")
    shift_ms, last_ms = shift_s * 1000, end_ms(recording)
    moved = [
        Span(start_ms=max(start, 0), end_ms=end, label=mark.label)
        for mark in marks
        for start, end in [(mark.start_ms + shift_ms, mark.end_ms + shift_ms)]
        if (end > 0 or start == 0) and start < last_ms
    ]
    if 2 * len(moved) < len(marks):
        raise CollarError(
            f"--shift {shift_s:g} would move most of the labels outside {recording.title}, which "
            f"lasts {last_ms / 1000:,.0f} s. Give a smaller shift, in seconds."
        )
    files.save(Change(revision=revision, marks=moved, settings=settings))
    lost = len(marks) - len(moved)
    return (
        f"Moved the labels {abs(shift_s):g} s {'earlier' if shift_s < 0 else 'later'}, and saved "
        f"them in {files.labels_path}."
        + f" Left out, as they now lie outside the recording: {lost} of {len(marks)}."
        * (lost > 0)
    )
