"""The options that say how to read recordings, for every command that takes one."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable
from dataclasses import fields
from datetime import datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

import click

from ..recordings import options
from ..recordings.options import Labelling, Reading
from . import shared
from .keywords import Decorator, decorated


def _parse_columns(texts: tuple[str, ...]) -> dict[str, str]:
    """Parses --columns, as `ax=NAME,...` or as a list of roles in the file's order."""
    columns = {}
    items = [item.strip() for text in texts for item in text.split(",")]
    for number, item in enumerate(items, 1):
        role, named, name = (part.strip() for part in item.partition("="))
        role = {"t_ms": "time", "t": "time", "id": "animal"}.get(role.lower(), role.lower())
        if role in options.ROLES and role not in columns:
            columns[role] = name if named else str(number)
        elif role not in ("-", ""):
            roles = ", ".join(options.ROLES)
            raise click.BadParameter(f"{item!r} is given twice, or is not one of {roles}.")
    return columns


def _parse_unit(names: Iterable[str], text: str | None) -> str | float | None:
    if text is None:
        return None
    name = text.lower().replace("^", "").replace("²", "2").replace("dps", "deg/s")
    if name in names:
        return name
    if re.fullmatch(r"\d{1,7}(\.\d{1,7})?", text) and float(text) > 0:
        return float(text)
    raise click.BadParameter(f"{text!r} is not {', '.join(names)} or a number of counts.")


def _parse_zone(text: str | None) -> tzinfo | None:
    try:
        if text and (offset := re.fullmatch(r"(?:UTC|GMT)?([-+])(\d\d?):?(\d\d)?", text)):
            sign, hours, minutes = offset.groups("00")
            return datetime.strptime(f"{sign}{hours:0>2}{minutes}", "%z").tzinfo
        return ZoneInfo(text) if text else None
    except (ValueError, KeyError, OSError) as error:
        raise click.BadParameter(
            f"{text!r} is not a time zone like Europe/Oslo, UTC or +02:00."
        ) from error


class _ReadingOption(click.Option):
    """An option that --help lists under a separate heading, below the command's own options."""

    def get_help_extra(self, ctx: click.Context) -> Any:  # noqa: ANN401
        return {}  # leave the ranges out of the help: they only exclude absurd values


def _option(
    flag: str,
    name: str,
    metavar: str | None,
    text: str,
    parse: Callable[[Any], object] | None = None,
    **more: Any,  # noqa: ANN401
) -> Decorator:
    callback = (lambda _, __, value: parse(value)) if parse else None
    return click.option(
        flag, name, cls=_ReadingOption, metavar=metavar, help=text, callback=callback, **more
    )


# Each parameter is named after a field: `reading_` and a field of Reading, or `labels_` and a field
# of Labelling. `reading_options` relies on that.
_COLUMNS = _option(
    "--columns",
    "reading_columns",
    "LIST",
    "Which column is which: ax=AccX,label=Task or, in the file's order, time,-,ax,ay,az.",
    _parse_columns,
    multiple=True,
)
_UNITS = (
    _option(
        "--time-unit",
        "reading_time_unit",
        None,
        "The unit of the time column.",
        type=click.Choice(options.TIME_UNITS),
    ),
    _option(
        "--accel-unit",
        "reading_accel_unit",
        "UNIT",
        "g, mg, m/s2, or the raw counts per g.",
        functools.partial(_parse_unit, options.ACCEL_UNITS),
    ),
    _option(
        "--gyro-unit",
        "reading_gyro_unit",
        "UNIT",
        "deg/s, mdeg/s, rad/s, the raw counts per deg/s, or none to ignore the gyroscope.",
        functools.partial(_parse_unit, [*options.GYRO_UNITS, "none"]),
    ),
)
_OPTIONS = (
    _option(
        "--rate",
        "reading_rate_hz",
        "HZ",
        "The sample rate, for files with no times.",
        type=shared.Number(options.MIN_RATE_HZ, options.MAX_RATE_HZ),
    ),
    _COLUMNS,
    _option("--sensor", "reading_sensor", "NAME", "Which sensor to read, if a file has several."),
    _option("--animal", "reading_animal", "ID", "Which animal to read, if a file has several."),
    *_UNITS,
    _option(
        "--date-order",
        "reading_date_order",
        None,
        "Whether dates have the day or the month first.",
        type=click.Choice(options.DATE_ORDERS),
    ),
    _option(
        "--timezone",
        "reading_zone",
        "ZONE",
        "The zone of clock times that do not state one.  [default: this computer's]",
        _parse_zone,
    ),
    _option("--start", "reading_start", "TIME", "The first sample's clock time."),
    _option(
        "--labels",
        "labels_file",
        "FILE",
        "The label file.  [default: the one beside each recording]",
        type=shared.FILE,
    ),
    _option(
        "--label-offset",
        "labels_offset_s",
        "S",
        "Seconds to add to every label's times.",
        type=shared.Number(-1e10, 1e10),
    ),
    _option(
        "--label-zero",
        "labels_zero",
        None,
        "What the labels' times count from.",
        type=click.Choice(options.ZEROS),
    ),
    _option(
        "--label-timezone",
        "labels_zone",
        "ZONE",
        "The labels' zone, if not the recording's.",
        _parse_zone,
    ),
    _option("--label-column", "labels_column", "NAME", "The label file's column to read."),
    _option("--label-part", "labels_part", "NAME", "Which task, observation or tier to read."),
    _option("--label-category", "labels_category", "NAME", "Which category of behaviours to read."),
    _option(
        "--labels-from",
        "labels_source",
        None,
        "Label each whole file with its folder's name, or with the start of its own name.",
        type=click.Choice(options.LABEL_SOURCES),
    ),
    _option(
        "--fps",
        "labels_fps",
        "HZ",
        "The video's frame rate, for labels timed in frames.",
        type=shared.Number(0.1, 10_000),
    ),
)


def reading_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds these options to a command, which receives them as one argument, `reading`."""

    @functools.wraps(command)
    def with_reading(**given: Any) -> object:  # noqa: ANN401
        labels = Labelling(**{f.name: given.pop(f"labels_{f.name}") for f in fields(Labelling)})
        names = [f.name for f in fields(Reading) if f.name != "labels"]
        reading = Reading(**{name: given.pop(f"reading_{name}") for name in names}, labels=labels)
        return command(reading=reading, **given)

    return decorated(with_reading, _OPTIONS)


def sample_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Like `reading_options`, with only those that say what a row's numbers are."""
    names = ("columns", "time_unit", "accel_unit", "gyro_unit")

    @functools.wraps(command)
    def with_reading(**given: Any) -> object:  # noqa: ANN401
        reading = Reading(**{name: given.pop(f"reading_{name}") for name in names})
        return command(reading=reading, **given)

    return decorated(with_reading, (_COLUMNS, *_UNITS))


def group_reading_options(command: click.Command) -> None:
    """Makes the command's --help list the reading options under a heading of their own."""

    def format_options(ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, apart in (("Options", False), ("Reading recordings and labels", True)):
            every = [p for p in command.get_params(ctx) if isinstance(p, click.Option)]
            own = [p for p in every if isinstance(p, _ReadingOption) == apart]
            if records := [record for p in own if (record := p.get_help_record(ctx))]:
                with formatter.section(title):
                    formatter.write_dl(records)

    if any(isinstance(parameter, _ReadingOption) for parameter in command.params):
        command.format_options = format_options  # type: ignore[method-assign]
