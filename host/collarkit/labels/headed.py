"""Label tables with a header: spreadsheets, BORIS's tabular and aggregated exports, and ELAN's."""

import re
from dataclasses import replace
from pathlib import Path

from collarkit_codegen.errors import CollarError

from ..recordings.label_names import label_key
from ..recordings.names import count_axes
from ..recordings.sheet import listed
from .entries import Entry, LabelFile, split_unit

Rows = list[tuple[int, list[str]]]  # each row's line number and cells

# For each role that a column can have, patterns that match its name, in order of preference.
_NAMES = {
    "start": [r"(time)?(start|begin|from|onset)(time|date(time)?|timestamp)?|t0|tstart"],
    "end": [r"(time)?(end|stop|to|until|finish|offset)(time|date(time)?|timestamp)?|t1|tend"],
    "length": ["duration|length|dur"],
    "time": ["time|timestamp|t|datetime"],
    "date": ["date|day"],
    "label": [
        "labels?",
        r"(behaviou?r|activity|class|event)(name|label)?",
        "annotation|text|name|value|category|action|state",
    ],
    "status": [r"behaviou?rtype", "status"],
    "modifier": [r"modifiers?\d*"],
    "category": ["(behaviou?r(al)?)?category"],
    "subject": [r"(subject|animal|pet|cat|dog|individual|participant)(id|name)?"],
    "observation": ["observationid", "recording"],
    "tier": ["tier(name)?"],
}
_ELAN_FORMAT = re.compile(r" - (hh:mm:ss\.ms|ss\.msec|msec)$")


def _roles(header: list[str]) -> dict[str, int]:
    names = [split_unit(_ELAN_FORMAT.sub("", cell)) for cell in header]
    # Where a time is given both ways, frames come last, since they need --fps.
    order = sorted(range(len(names)), key=lambda at: names[at][1] == "frames")
    roles = {}
    for role, patterns in _NAMES.items():
        found = (at for p in patterns for at in order if re.fullmatch(p, names[at][0]))
        if (at := next(found, None)) is not None:
            roles[role] = at
    # A column named only by its unit, such as `minutes`, is the duration or else the time.
    for at in order:
        if names[at][1] and not names[at][0] and "start" not in roles:
            roles.setdefault("time", at)
        elif names[at][1] and not names[at][0] and "end" not in roles and header[at][-1] in "sS":
            roles.setdefault("length", at)  # a `frame` or an `hour` is a place in time
    return roles


def find_label_header(rows: Rows) -> int | None:
    """The position in `rows` of a label table's header, or None if there is none."""
    for position, (_, cells) in enumerate(rows[:100]):
        if len(cells) < 2:
            continue
        roles = _roles(cells).keys()
        spans = "start" in roles and roles & {"end", "length", "label"}
        # A recording has time and label columns too, but with its axes it has five or more.
        points = {"time", "label"} <= roles and (len(cells) < 5 or "status" in roles)
        if (spans or points) and count_axes(cells) < 2:
            return position
    return None


def read_headed(path: Path, rows: Rows, column: str | None) -> LabelFile:
    """Reads a label table whose first row is the header. `column` is from --label-column."""
    (_, header), *body = rows
    at = _roles(header)
    boris, elan = "status" in at, any(map(_ELAN_FORMAT.search, header))
    tiers = _label_columns(path, header, at, column, elan)
    start_at = at.get("start", at.get("time", 0))
    by_hour = [role for role, n in at.items() if re.search(r"(?i)h:mm(?!:)", header[n])]
    by_modifier = tiers == [at.get("modifier")] and "label" in at
    entries, states = [], []
    for line, cells in body:
        if cells == header:
            continue
        if any(cells[len(header) :]):
            raise CollarError(
                f"{path}, line {line}: there are more values than columns. Correct that line, and "
                "quote any text that has the separator in it."
            )
        cells = [*("" if boris and c == "NA" else c for c in cells), *[""] * len(header)]
        row = dict.fromkeys(_NAMES, "") | {role: cells[position] for role, position in at.items()}
        # Under the header `start (hh:mm)`, 1:30 is not a minute and a half.
        for role in ("start", "end", "length", "time"):
            if role in by_hour and row[role].count(":") == 1:
                row[role] += ":00"
        start, end = row["start" if "start" in at else "time"], row["end"]
        if row["date"] and re.match(r"\d+:", start):
            start = f"{row['date']} {start}"
        if not (start or end or any(cells[position] for position in tiers)):
            continue
        point = row["status"].upper() == "POINT" or not (end or row["length"])
        if point and row["status"].upper() != "POINT" and at.keys() & {"end", "length"}:
            raise CollarError(
                f"{path}, line {line}: {cells[tiers[0]] or 'it'!r} has no end. Give it one or, "
                "for a point, repeat the start."
            )
        for position in tiers:
            tier = row["tier"] or (header[position] if elan else "")
            label = cells[position] or row["tier"]
            if by_modifier and label in ("", "None"):
                label = row["label"]
            if label or not elan:
                length = "" if point or end else row["length"]
                times = (start, start if point else end)
                part = row["observation"] or tier
                category = "" if position == at.get("category") else row["category"]
                place = f"line {line}"
                entries.append(Entry(place, *times, label, row["subject"], part, length, category))
                states.append((row["status"].upper(), row["modifier"]))
    if boris and "start" not in at:
        entries = _pair_starts_and_stops(path, entries, states)
    notes = []
    if not column and (modifiers := {modifier for _, modifier in states} - {"", "None"}):
        notes.append(
            f"{path} has modifiers, which are not read: {listed(sorted(modifiers), 4)}. To use "
            f"them as the labels, give --label-column {header[at['modifier']]!r}."
        )
    if elan:
        elan_unit = "ms" if header[start_at].endswith("- msec") else "s"
        return LabelFile(path, "ELAN", entries, ("start",), elan_unit, "tier")
    unit = split_unit(header[start_at])[1]
    end_unit = split_unit(header[at.get("end", at.get("length", start_at))])[1]
    unit = unit or (end_unit if "end" in at else None)
    if boris:
        return LabelFile(
            path,
            "BORIS",
            entries,
            ("start", "midnight"),
            unit or "s",
            "observation",
            notes,
            end_unit,
        )
    file = LabelFile(path, "spreadsheet", entries, unit=unit, notes=notes, end_unit=end_unit)
    own = [label_key(name) for name in header[:2]] == ["start_ms", "end_ms"]
    own = own and path.name.endswith(".labels.csv")
    return replace(file, form="collarkit", zeros=("start",)) if own else file


def _label_columns(
    path: Path, header: list[str], at: dict[str, int], column: str | None, elan: bool
) -> list[int]:
    """The positions of the columns that hold labels. ELAN can export one for each tier."""
    keys = [label_key(name) for name in header]
    if column and label_key(column) in keys:
        return [keys.index(label_key(column))]
    rest = [
        position
        for position, name in enumerate(header)
        if name and position not in at.values() and not _ELAN_FORMAT.search(name)
        if keys[position] not in ("file", "file path")
    ]
    if not column and "label" in at and not (elan and rest and "tier" not in at):
        return [at["label"]]
    if not column and (elan or len(rest) == 1):
        return [*rest, *([at["label"]] if "label" in at else [])]
    raise CollarError(
        f"{path} has no column {column or 'label'!r}. Choose one of {listed(header)} with "
        "--label-column."
    )


def _pair_starts_and_stops(
    path: Path, rows: list[Entry], states: list[tuple[str, str]]
) -> list[Entry]:
    """Makes spans from BORIS's tabular export, which has a row for each START and each STOP."""
    entries: list[Entry] = []
    begun: dict[tuple[str, ...], Entry] = {}
    for row, (status, modifier) in zip(rows, states, strict=True):
        key = (row.part, row.subject, label_key(row.label), modifier)
        if status == "START" and key not in begun:
            begun[key] = row
        elif status == "STOP" and key in begun:
            entries.append(replace(begun.pop(key), end=row.start))
        elif status == "POINT":
            entries.append(row)
        elif status in ("START", "STOP"):
            raise _unpaired(path, begun.get(key, row), "STOP" if status == "START" else "START")
        else:
            raise CollarError(
                f"{path}, {row.place}: its status is not START, STOP or POINT. Correct it."
            )
    for row in begun.values():
        raise _unpaired(path, row, "STOP")
    return entries


def _unpaired(path: Path, row: Entry, lacking: str) -> CollarError:
    return CollarError(
        f"{path}, {row.place}: {row.label!r} has no {lacking}. Add it, or use BORIS's "
        "'Fix unpaired events' and export again."
    )
