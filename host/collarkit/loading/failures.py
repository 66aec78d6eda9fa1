"""Naming every bad file at once, so that a study is not mended one file and one run at a time."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from collarkit_codegen.errors import CollarError, os_errors_explained

from ..recordings.recording import Recording

Check = Callable[[Recording], object]  # raises a CollarError if the recording cannot be used
Item = TypeVar("Item")


def failures_of(items: Iterable[Item], check: Callable[[Item], object]) -> list[str]:
    """The message of each error that `check` raises."""
    failures = []
    for item in items:
        try:
            with os_errors_explained():
                check(item)
        except CollarError as error:
            failures.append(str(error))
    return failures


def raise_failures(failures: list[str]) -> None:
    """Raises one error with a line for each failure, if there are any."""
    failures = list(dict.fromkeys(failures))
    if len(failures) > 1:
        heading = f"The files have {len(failures)} faults. Correct each, or leave its file out:"
        raise CollarError("\n  ".join([heading, *failures]))
    if failures:
        raise CollarError(failures[0])


def check_each(recordings: Iterable[Recording], check: Check) -> None:
    raise_failures(failures_of(recordings, check))
