"""Writing results whole or not at all, and never over the user's files by accident."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from .errors import CollarError


def check_file(path: Path, *, force: bool, inputs: Iterable[Path] = ()) -> None:
    """Refuse an unusable output path now, before any long work is done."""
    _check_parent(path)
    if not path.exists():
        return
    if not path.is_file():
        raise CollarError(f"{path} is not a plain file. Give -o the name of a file to write.")
    if any(source.exists() and path.samefile(source) for source in inputs):
        raise CollarError(f"{path} is one of this command's inputs. Give -o another name.")
    if not force:
        raise CollarError(
            f"{path} already exists. Give another name, or add --force (in Python, force=True)."
        )


def check_folder(path: Path, *, force: bool) -> None:
    """Like `check_file`, for an output folder. An empty folder needs no `force`."""
    _check_parent(path)
    if not path.exists():
        return
    if not path.is_dir():
        raise CollarError(f"{path} is a file. Give -o the name of a folder to make.")
    if any(path.iterdir()) and not force:
        raise CollarError(
            f"{path} is not empty. Give -o another name, or add --force to replace collarkit's "
            "files in it, with any changes that you made to them."
        )


def _check_parent(path: Path) -> None:
    if not path.parent.is_dir():
        raise CollarError(f"There is no folder {path.parent}. Make it, or give -o another path.")


@contextmanager
def _staged(target: Path) -> Iterator[Path]:
    # Beside the target, because a rename is only atomic within one file system.
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".collarkit-") as scratch:
        yield Path(scratch) / target.name


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yields a temporary path to write. It replaces `path` unless the block raises."""
    target = path.resolve()
    with _staged(target) as draft:
        yield draft
        draft.replace(target)


@contextmanager
def new_folder(path: Path, replaces: Iterable[Path] = ()) -> Iterator[Path]:
    """Like `new_file`, for a folder. Files that are already in `path` are kept, unless they are
    overwritten or listed in `replaces`.
    """
    target = path.resolve()
    with _staged(target) as draft:
        draft.mkdir()
        yield draft
        if target.exists():
            for file in list(replaces):
                file.unlink()
            shutil.copytree(draft, target, dirs_exist_ok=True)
        else:
            draft.rename(target)
