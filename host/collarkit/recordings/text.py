"""Reading text files, gzipped or not: their first lines, all of them, or blocks of whole lines."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import IO, Any

from collarkit_codegen.errors import CollarError

from .sheet import check_size, cut_short

BLOCK_CHARACTERS = 2_000_000
MAX_WHOLE_CHARACTERS = 50_000_000  # for JSON and label files, which are read in one piece
_HEAD_LINES = 200
_LONGEST_LINE = 100_000
_FIELDS = re.compile(r"\s*[,;\t|]\s*|\s+(?=[-+\d])")


@contextmanager
def _opened(path: Path) -> Iterator[tuple[IO[str], IO[bytes]]]:
    """Yields the decoded text stream and the raw file, whose position shows how much is read."""
    try:
        with path.open("rb") as raw:
            unpacked = gzip.GzipFile(fileobj=raw) if path.suffix.lower() == ".gz" else raw
            with TextIOWrapper(unpacked, encoding="utf-8-sig") as text:
                yield text, raw
    except UnicodeDecodeError as error:
        raise CollarError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8'.") from error
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise cut_short(path, "gzip") from error


def head(path: Path) -> list[str]:
    """The file's first lines, from which its format is detected."""
    with _opened(path) as (file, _):
        lines = iter(lambda: file.readline(_LONGEST_LINE), "")
        return [line.rstrip("\n") for line in islice(lines, _HEAD_LINES)]


def is_json(lines: list[str]) -> bool:
    return bool(re.match(r'\s*(\[\s*)?\{\s*"', "".join(lines[:5])))


def read_all(path: Path) -> str:
    with _opened(path) as (file, _):
        text = file.read(MAX_WHOLE_CHARACTERS + 1)
    if len(text) > MAX_WHOLE_CHARACTERS:
        raise CollarError(
            f"{path} is over {MAX_WHOLE_CHARACTERS // 10**6} MB, the limit for JSON and for "
            "labels. Split it."
        )
    return text


def read_json(path: Path) -> Any:  # noqa: ANN401
    try:
        return json.loads(read_all(path))
    except json.JSONDecodeError as error:
        raise CollarError(
            f"{path}, line {error.lineno}: the JSON is cut short or damaged. Export it again."
        ) from error


def line_blocks(path: Path, skip: int, notes: list[str]) -> Iterator[tuple[int, str]]:
    """Yields blocks of whole lines after the first `skip`, each with its first line's number.

    A truncated last line is left out, and a note about it is added to `notes`.
    """
    size = path.stat().st_size
    with _opened(path) as (file, raw):
        for _ in range(skip):
            file.readline(_LONGEST_LINE)
        line = skip + 1
        while text := file.read(BLOCK_CHARACTERS):
            text += file.readline(_LONGEST_LINE)
            if text.count('"') % 2:  # a quoted cell may span several lines
                text += _up_to_quote(file)
            lines = text.count("\n")
            # Estimate the total from the share read so far, to refuse a huge file early.
            check_size(path, (line + lines) * size / raw.tell())
            if not text.endswith("\n"):
                if file.read(1):
                    raise CollarError(
                        f"{path}, line {line + lines}: too long to be a sample. Remove that line."
                    )
                *before, last = text[-20_000:].split("\n")
                if _last_line_is_cut(last, before[1:][-100:]):
                    notes.append(f"{path}, line {line + lines} is cut short: left out.")
                    text = text.removesuffix(last)
            yield line, text
            line += lines


def _up_to_quote(file: IO[str]) -> str:
    text = ""
    while not text.count('"') % 2 and len(text) < _LONGEST_LINE:
        if not (line := file.readline(_LONGEST_LINE)):
            break
        text += line
    return text


def _decimals(value: str) -> int:
    return len(found[1]) if (found := re.search(r"\d\.(\d+)$", value)) else 0


def _fixed_decimals(values: list[str]) -> int:
    """The number of decimals if the values are printed with a fixed number of them, or else 0.

    All must have the same number, and one must end in a zero that only padding would keep.
    """
    widths = set(map(_decimals, values))
    padded = any(value.endswith("0") and not value.endswith(".0") for value in values)
    return min(widths) if len(widths) == 1 and padded else 0


def _last_line_is_cut(line: str, before: list[str]) -> bool:
    """Whether a last line with no newline stops partway through a number, a word or a quote."""
    *others, value = (_FIELDS.split(text.strip())[-1] for text in [*before, line])
    if line.count('"') % 2 or "\0" in line:
        return True
    if len(others) < 3 or value in others:
        return False
    if value[:1].isalpha():
        return others[-1].startswith(value)
    return _decimals(value) < _fixed_decimals(others)


def first_number_is_cut(line: str, after: list[str]) -> bool:
    """Whether a capture began partway through the first number of `line`.

    The sign is that it has no decimals, while the lines `after` it have a fixed number of them.
    """
    value, *others = (_FIELDS.split(text.strip())[0] for text in [line, *after[:100]])
    return not _decimals(value) and _fixed_decimals(others) > 0
