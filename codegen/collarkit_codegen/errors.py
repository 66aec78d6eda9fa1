import os
from collections.abc import Iterator
from contextlib import contextmanager


class CollarError(Exception):
    """An expected failure. Users see only its message, which gives the cause and what to do."""


@contextmanager
def os_errors_explained() -> Iterator[None]:
    """Turns an OSError into a CollarError that names the file."""
    try:
        yield
    except OSError as error:
        # A failed rename has two paths. The first is our temporary file, so report the second.
        place = f"{path}: " if (path := error.filename2 or error.filename) else ""
        reason = os.strerror(error.errno) if error.errno else error
        cure = "Check the path, its permissions and the disk, and that no program has it open."
        raise CollarError(f"{place}{reason}. {cure}") from error
