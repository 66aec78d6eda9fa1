import os
from collections.abc import Iterator
from contextlib import contextmanager


class CollarError(Exception):
    """An expected failure. Its message names the cause and the cure, and is all that users see."""


@contextmanager
def os_errors_explained() -> Iterator[None]:
    """Makes a CollarError of a failure to read or write."""
    try:
        yield
    except OSError as error:
        # Of a failed rename's two paths, the first is our draft, and the second is the user's.
        place = f"{path}: " if (path := error.filename2 or error.filename) else ""
        reason = os.strerror(error.errno) if error.errno else error
        cure = "Check the path, its permissions and the disk, and that no program has it open."
        raise CollarError(f"{place}{reason}. {cure}") from error
