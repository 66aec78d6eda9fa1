"""Text copied from Arduino's Serial Monitor or Plotter: `12:00:01.250 -> ax:0.02 ay:-0.11 ...`.

A sketch prints every sample with the same text around its numbers. That text is the line's
template. Lines with the commonest template are samples, and the others are messages. A sample may
take several lines, each with a template of its own.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute

from ..arrays import Floats
from .columns import ARRIVAL_COLUMN
from .delimited import find_header, to_numbers
from .extract import Extractor
from .names import unit_named
from .sheet import Request, Sheet
from .text import first_number_is_cut, line_blocks
from .threads import in_threads

_STAMP = r"(\d\d:\d\d:\d\d[.:]\d{3}) ?-> ?"
_VALUE = r"[-+]?(?:\d+(?:\.\d+)?(?:[eE][-+]?\d+)?|nan|inf|ovf)"
_VALUES = re.compile(rf"(?<![\w.^]){_VALUE}")
# A value's name, such as `ax:`. The `T10:` of an ISO date is not one.
_NAME = re.compile(r"[^\W\d].*(?<!^T\d\d)[:=]$")
_STAMPS = -1  # the name of their column, until the lines of a sample are joined

Template = tuple[str, ...]  # a line's text before, between and after its numbers


def open_serial_log(path: Path, lines: list[str]) -> Sheet | None:
    """Opens the file as a serial log, or returns None if its first `lines` do not look like one."""
    stamps = [re.match(_STAMP, line) for line in lines]
    unstamped = [
        line[stamp.end() :] if stamp else line for line, stamp in zip(lines, stamps, strict=True)
    ]
    line_templates = [_template(line) for line in unstamped]
    counts = Counter(template for template in line_templates if len(template) > 3)
    most = max(counts.values(), default=0)
    templates = [template for template, count in counts.items() if count >= 0.8 * most]
    named = [w for w in templates if any(map(_NAME.search, w))]
    if not (named or (templates and any(stamps))):
        return None
    templates = named or templates[:1]
    first, *rest = (
        number for number, template in enumerate(line_templates) if template == templates[0]
    )
    # The capture may begin partway through a sample of several lines. Take the acceleration line as
    # the first of each sample.
    if len(templates) > 1 and (lead := next((w for w in templates if "acc" in w[0].lower()), None)):
        templates = [*templates[templates.index(lead) :], *templates[: templates.index(lead)]]
        first = line_templates.index(lead)
    header = [name for template in templates for name in _names(template)]
    if not named:
        above = find_header(unstamped[:first])
        header = above.header if above and len(above.header) == len(header) else [""] * len(header)
        first += first_number_is_cut(unstamped[first], [unstamped[number] for number in rest])

    def blocks(request: Request) -> Iterator[pd.DataFrame]:
        return _samples(sheet, templates, first, request)

    sheet = Sheet(path, "serial log", [*header, ARRIVAL_COLUMN] if any(stamps) else header, blocks)
    sheet.start = next((stamp[1] for stamp in stamps[first:] if stamp), None)
    return sheet


def _template(line: str) -> Template:
    return tuple(" ".join(part.split()) for part in _VALUES.split(line))


def _names(template: Template) -> list[str]:
    """Column names from a line like `X,Y,Z= 1,2,3`, `ax:1 ay:2` or `Gyro X: 1, Y: 2, Z: 3 dps`."""
    count = len(template) - 1
    # A number's unit, if it has one, is the first word of the text that follows it.
    leads = [re.split(r"[\s,;|]", part)[0] for part in template[1:]]
    units = [lead if unit_named(lead) else "" for lead in leads]
    names = [
        part.removeprefix(unit).strip(" ,;|:=")
        for part, unit in zip(template[:-1], ["", *units], strict=False)
    ]
    if not any(names[1:]) and len(together := re.split(r"\s*[,/]\s*", names[0])) == count:
        names = together
    # Where three axes share one name or one unit, give it to each of them.
    for at in range(count - 2):
        x, y, z = names[at : at + 3]
        if x[-1:] in ("x", "X") and (y.lower(), z.lower()) == ("y", "z"):
            names[at + 1 : at + 3] = x[:-1] + y, x[:-1] + z
        elif x and not y and not z:
            names[at : at + 3] = (f"{x} {letter}" for letter in "xyz")
        else:
            continue
        units[at : at + 2] = units[at] or units[at + 2], units[at + 1] or units[at + 2]
    return [f"{name} ({unit})" if unit else name for name, unit in zip(names, units, strict=True)]


class _LineReader:
    """Picks out the lines that have one template."""

    def __init__(self, template: Template, first_column: int, request: Request) -> None:
        parts = [r"\s*".join(["", *map(re.escape, part.split()), ""]) for part in template]
        between = [part if text else r"\s+" for part, text in zip(parts, template, strict=True)]
        # The extractor cannot tell digits apart, so those in a name such as `imu2` are captured
        # like the values, and compared afterwards.
        texts = (re.sub("[0-9]", r"(\\d)", part) for part in (parts[0], *between[1:-1], parts[-1]))
        self._extractor = Extractor(f"(?:{_STAMP})?" + f"({_VALUE})".join(texts))
        self._digits = re.findall(r"([0-9])|\n", "\n".join(template))  # empty for each value
        self._first_column, self._as_text = first_column, request.as_text

    def read(self, lines: pa.Array, first_line: int) -> pd.DataFrame:
        """A row for each such line, indexed by its number: the values, and then the stamp."""
        stamps, *groups = self._extractor.groups(lines)
        values = [group for group, digit in zip(groups, self._digits, strict=True) if not digit]
        fits = values[0].is_valid()
        for group, digit in zip(groups, self._digits, strict=True):
            fits = compute.and_kleene(fits, compute.equal(group, digit)) if digit else fits
        columns = {
            at: pd.array(texts, dtype="str") if at in self._as_text else _numbers(texts)
            for at, texts in enumerate((one.filter(fits) for one in values), self._first_column)
        }
        columns[_STAMPS] = pd.array(stamps.filter(fits), dtype="str")
        numbers = np.flatnonzero(fits.to_numpy(zero_copy_only=False)) + first_line
        return pd.DataFrame(columns, numbers, copy=False)


def _numbers(texts: pa.Array) -> Floats:
    """`nan` and `ovf` become infinite, since NaN stands for a line that is missing."""
    numbers = to_numbers(pd.Series(texts, dtype="str"))
    return np.where(np.isnan(numbers), np.inf, numbers)


def _samples(
    sheet: Sheet, templates: list[Template], skip: int, request: Request
) -> Iterator[pd.DataFrame]:
    *firsts, width = accumulate((len(template) - 1 for template in templates), initial=0)
    readers = [_LineReader(*pair, request) for pair in zip(templates, firsts, strict=True)]

    def parse(block: tuple[int, str]) -> tuple[list[pd.DataFrame], list[int]]:
        """The rows of each template, and the numbers of the other lines that are not empty."""
        line, text = block
        whole = pa.array([text.removesuffix("\n")], pa.large_string())
        lines = compute.split_pattern(whole, "\n").flatten()
        parts = [reader.read(lines, line) for reader in readers]
        if len(parts) > 1 or len(parts[0]) == len(lines):
            return parts, []
        unread = pd.Series(lines, np.arange(len(lines)) + line, dtype="str").drop(parts[0].index)
        written = unread.str.replace(_STAMP, "", regex=True).str.strip() != ""
        return parts, unread.index[written].tolist()

    held: list[pd.DataFrame] = []  # the rows of a sample that continues in the next block
    strays: list[int] = []
    texts = line_blocks(sheet.path, skip, sheet.notes, request.preview)
    for parts, more in in_threads(parse, texts):
        strays += more
        if held:
            parts = [pd.concat(pair) for pair in zip(held, parts, strict=True)]
        starts = parts[0].index
        columns = [parts[0].drop(columns=_STAMPS)]
        for part in parts[1:]:
            owner = starts.searchsorted(part.index) - 1
            part = part[owner >= 0].set_axis(starts[owner[owner >= 0]]).drop(columns=_STAMPS)
            columns.append(part[~part.index.duplicated()].reindex(starts))
        frame = pd.concat([*columns, parts[0][_STAMPS].rename(width)], axis="columns")
        unfinished = len(frame) > 0 and bool(frame.iloc[-1, :-1].isna().any())
        held = [part.loc[starts[-1] :] for part in parts] if unfinished else []
        yield frame.iloc[: len(frame) - unfinished]
    if strays:
        others = f", with {len(strays) - 1:,} more like it" if strays[1:] else ""
        place = sheet.place(strays[0])
        sheet.notes.append(f"{place} is a message or is cut short: left out{others}.")
