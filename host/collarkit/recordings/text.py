"""Reading text files in any usual encoding: their first lines, all of them, or blocks of lines."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np

from collarkit_codegen.errors import CollarError

from .containers import open_bytes
from .sheet import check_size

BLOCK_CHARACTERS = 2_000_000
_PREVIEW_CHARACTERS = 30_000
MAX_WHOLE_CHARACTERS = 50_000_000  # for JSON and label files, which are read in one piece
_HEAD_LINES = 200
_LONGEST_LINE = 100_000
_FIELDS = re.compile(r"\s*[,;\t|]\s*|\s+(?=[-+\d])")
# A few words among numbers are too little to rank encodings by: the library then takes Norwegian
# for Czech, or UTF-8 for a code page. So the first of these that it finds to fit is used, and a
# note names any code page. UTF-16 and UTF-32 fit only with a byte-order mark.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "latin_1"]
_SAMPLE_BYTES = 65_536


def _encoding(sample: bytes) -> str:
    if sample.isascii():
        return "ascii"  # plain CSV need not wait for the import
    from charset_normalizer import from_bytes

    fits = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1000, preemptive_behaviour=False)
    return min((name for fit in fits for name in fit.could_be_from_charset), key=_ENCODINGS.index)


@contextmanager
def _opened(
    path: Path, notes: list[str]
) -> Iterator[tuple[IO[str], Callable[[str], str], Callable[[], float]]]:
    """Yields the text, a function to pass each piece of it through, and the share read so far.

    A file that starts as ASCII has not shown its encoding yet. Its other bytes are kept as they
    are, and the function decodes them.
    """
    encoding = "ascii"

    def finished(text: str) -> str:
        nonlocal encoding
        if undecided and not text.isascii():
            data = text.encode("ascii", "surrogateescape")
            encoding = _encoding(data) if encoding == "ascii" else encoding
            text = data.decode(encoding, "replace")
        note = f"{path} is not UTF-8, and is read as Western European text. If its labels look "
        note += "wrong, save it as 'CSV UTF-8'."
        if encoding in ("cp1252", "latin_1") and note not in notes:
            notes.append(note)
        return text.removeprefix("\ufeff")

    with open_bytes(path) as (file, share_read):
        sample = file.read(_SAMPLE_BYTES)
        if len(sample) == _SAMPLE_BYTES and b"\0" not in sample[:100]:
            sample = sample[: sample.rfind(b"\n") + 1] or sample  # do not cut a character in two
        encoding = _encoding(sample)
        undecided = encoding == "ascii"
        file.seek(0)
        with TextIOWrapper(file, encoding, "surrogateescape" if undecided else "replace") as text:
            yield text, finished, share_read


def head(path: Path) -> list[str]:
    """The file's first lines, from which its format is detected."""
    with _opened(path, []) as (file, finished, _):
        lines = islice(iter(partial(file.readline, _LONGEST_LINE), ""), _HEAD_LINES)
        text = finished("\n".join([line.rstrip("\n") for line in lines]))
    return text.split("\n") if text else []


def is_json(lines: list[str]) -> bool:
    return bool(re.match(r'\s*((\[\s*)*+\{\s*"|(\[\s*){3})', "".join(lines[:5])))


def read_all(
    path: Path,
    notes: list[str] | None = None,
    most: int = MAX_WHOLE_CHARACTERS,
    limit: str = "JSON and for labels. Split it",
) -> str:
    """The whole text, if it has at most `most` characters. `limit` ends the message if not."""
    with _opened(path, [] if notes is None else notes) as (file, finished, _):
        text = file.read(most + 1)
        if len(text) > most:
            raise CollarError(f"{path} is over {most // 10**6} MB, the limit for {limit}.")
        return finished(text)


def read_json(path: Path) -> Any:  # noqa: ANN401
    try:
        return json.loads(read_all(path))
    except RecursionError as error:
        raise CollarError(
            f"{path} is JSON that is nested too deeply to hold samples or labels. Check the file."
        ) from error
    except ValueError as error:  # bad syntax, or an integer with thousands of digits
        line = f", line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise CollarError(
            f"{path}{line}: the JSON is cut short or damaged. Export it again."
        ) from error


def line_blocks(
    path: Path, skip: int, notes: list[str], preview: bool
) -> Iterator[tuple[int, str]]:
    """Yields blocks of whole lines after the first `skip`, each with its first line's number.

    A truncated last line is left out, and a note about it is added to `notes`.
    """
    with _opened(path, notes) as (file, finished, share_read):
        for _ in range(skip):
            file.readline(_LONGEST_LINE)
        line = skip + 1
        size = min(_PREVIEW_CHARACTERS, BLOCK_CHARACTERS) if preview else BLOCK_CHARACTERS
        while text := file.read(size):
            text += file.readline(_LONGEST_LINE)
            if '"' in text and text.count('"') % 2:  # a quoted cell may span several lines
                text += _up_to_quote(file)
            text = finished(text)
            # Several times as fast as str.count.
            lines = int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord("\n")))
            # Estimate the total from the share read so far, to refuse a huge file early.
            check_size(path, (line + lines) / share_read())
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
