"""Finding the recordings that a command's paths name."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from collarkit_codegen.errors import CollarError

SUFFIXES = (".csv", ".tsv", ".parquet", ".txt", ".log", ".json")
_BUDGET_HEADER = b"animal,day,behaviour,minutes,"


def find_recordings(paths: Iterable[Path]) -> list[Path]:
    """Expands folders into the recordings in them.

    Each file is listed once, in an order that does not depend on how the paths were given.
    """
    from ..labels.companions import is_companion, is_recording  # slow: imports pandas

    found: dict[Path, Path] = {}
    for path in paths:
        files = list(filter(is_recording, _within(path))) if path.is_dir() else [path]
        if not files:
            raise CollarError(f"{path} holds no recordings ({', '.join(SUFFIXES)}).")
        found |= {file.parent.resolve() / file.name: file for file in files}
    files = [found[key] for key in sorted(found)]
    # A shell wildcard also matches the label files and videos beside the recordings, so drop those.
    # If nothing else was given, keep them, so that the reader can say what is wrong.
    return [file for file in files if not is_companion(file) and not _is_budget(file)] or files


def _is_budget(file: Path) -> bool:
    """Whether it is a table that `budget` wrote, which is often kept beside the recordings."""
    if not file.is_file():  # a pipe can be read only once
        return False
    with suppress(OSError), file.open("rb") as opened:  # the reader explains any such error
        return opened.read(len(_BUDGET_HEADER)) == _BUDGET_HEADER
    return False


def _within(folder: Path) -> list[Path]:
    return [
        file
        for file in folder.rglob("*")
        if file.name.lower().removesuffix(".gz").endswith(SUFFIXES)
        and file.is_file()
        # Skip hidden files, such as the ._ files that macOS leaves on a memory card.
        and not any(part.startswith(".") for part in file.relative_to(folder).parts)
    ]
