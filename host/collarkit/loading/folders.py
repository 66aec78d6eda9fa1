"""Finding the recordings that a command's paths name, and accounting for every other file."""

from collections.abc import Iterable
from pathlib import Path

from collarkit_codegen.errors import CollarError

_MOST_NAMED = 8


class Found(list[Path]):
    """The recordings' files. It also knows which files were passed over, and why."""

    def __init__(self, files: Iterable[Path], passed_over: dict[Path, str]) -> None:
        super().__init__(files)
        self._passed_over = passed_over

    def notes(self, label_file: Path | None = None) -> list[str]:
        """A note for each reason. `label_file` is that of --labels, which is read after all."""
        used = label_file and label_file.resolve()
        return describe_passed(
            {f: why for f, why in self._passed_over.items() if f.resolve() != used}
        )


def describe_passed(reasons: dict[Path, str]) -> list[str]:
    from ..labels.companions import ACCOUNTED_FOR

    notes = []
    for reason in sorted(set(reasons.values()) - {ACCOUNTED_FOR}):
        names = [str(file) for file, why in reasons.items() if why == reason]
        shown = [name if name.isprintable() else repr(name) for name in names[:_MOST_NAMED]]
        more = f" and {len(names) - len(shown):,} more" if names[_MOST_NAMED:] else ""
        notes.append(f"Passed over, as {reason}: {', '.join(shown)}{more}.")
    return notes


def find_recordings(paths: Iterable[Path]) -> Found:
    """Expands folders into the recordings in them.

    Each file is listed once, in an order that does not depend on how the paths were given.
    """
    from ..labels.companions import companion_kind  # slow: imports pandas
    from ..labels.files import label_files_beside

    paths = list(paths)
    given = sorted(path for path in paths if not path.is_dir())
    # A shell wildcard also matches the label files and videos beside the recordings.
    reasons = {file: companion_kind(file, given) for file in given}
    for folder in filter(Path.is_dir, paths):
        within = _sort_folder(folder)
        if None not in within.values():
            passed = describe_passed({file: why for file, why in within.items() if why})
            raise CollarError(" ".join([f"{folder} holds no recordings.", *passed]))
        reasons = within | reasons
    # If nothing else was given, keep the other files, so that the reader can say what is wrong.
    files = [file for file, why in reasons.items() if not why] or given
    unique = {file.parent.resolve() / file.name: file for file in files}
    passed_over = {file: why for file, why in reasons.items() if why}
    for file in files if passed_over else []:
        for read in (file, *label_files_beside(file)):
            passed_over.pop(read, None)
    return Found((unique[key] for key in sorted(unique)), passed_over)


def _sort_folder(folder: Path) -> dict[Path, str | None]:
    """Every file below the folder that is not hidden, and any reason for not reading it."""
    from ..labels.companions import why_not_recording
    from ..recordings.containers import is_hidden

    entries = sorted(one for one in folder.iterdir() if not is_hidden(Path(one.name)))
    reasons: dict[Path, str | None] = {}
    beside = set(entries)
    for entry in entries:
        if entry.is_file():
            reasons[entry] = why_not_recording(entry, beside)
        elif entry.is_dir() and not entry.is_symlink():
            reasons |= _sort_folder(entry)
        else:
            reasons[entry] = "a link that is broken or leads to a folder, or not a plain file"
    return reasons
