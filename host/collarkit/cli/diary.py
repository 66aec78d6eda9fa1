"""Housekeeping for the diary's pets and stretches of time."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

import click

from collarkit_codegen.errors import CollarError

from . import common
from .report import existing_diary, zone_option

if TYPE_CHECKING:
    from ..diary.store import Diary

_NUMBER = click.IntRange(1, 2**31)


@contextmanager
def _opened(path: Path | None) -> Iterator[Diary]:
    """--diary may come before the subcommand too."""
    from ..diary.store import Diary

    with Diary(existing_diary(path or click.get_current_context().obj)) as opened:
        yield opened


def _utc_s(option: str, typed: str | None, zone: tzinfo | None, *, is_end: bool) -> float | None:
    """A date alone is the start of that day or, for an end, the end of it."""
    if typed is None:
        return None
    try:
        when = datetime.fromisoformat(typed := typed.strip())
        when += timedelta(is_end and len(typed) <= len(str(date.max)))
        return when.replace(tzinfo=when.tzinfo or zone).timestamp()
    except (ValueError, OverflowError, OSError) as error:
        raise CollarError(
            f'{option} cannot be {typed[:40]!r}. Give a time such as "2026-03-14 09:30", or a date.'
        ) from error


def _between(
    start: str | None, end: str | None, zone: tzinfo | None
) -> tuple[float | None, float | None]:
    from_s, to_s = (
        _utc_s("--from", start, zone, is_end=False),
        _utc_s("--to", end, zone, is_end=True),
    )
    if from_s is not None and to_s is not None and to_s <= from_s:
        raise CollarError("--to must be later than --from.")
    return from_s, to_s


@click.group("diary", invoke_without_command=True)
@common.diary_option
@click.pass_context
def diary_group(context: click.Context, diary: Path | None) -> None:
    """List the diary's pets, or correct it. No minute is ever deleted.

    A TIME is local, as in "2026-03-14 09:30". A date alone takes in that whole day.
    """
    context.obj = diary
    if not context.invoked_subcommand:
        context.invoke(list_diary)


@diary_group.command("list")
@common.diary_option
@zone_option
@common.json_option
def list_diary(diary: Path | None, zone: tzinfo | None, as_json: bool) -> None:
    """Show the pets, and the stretches that are left out or undated. This is the default."""
    from ..diary.listing import as_lines, read_listing

    with _opened(diary) as opened:
        listing = read_listing(opened, time.time(), zone)
    if as_json:
        common.print_json(listing)
    else:
        click.echo("\n".join(as_lines(listing)))


@diary_group.command()
@click.argument("old")
@click.argument("new")
@common.diary_option
def rename(old: str, new: str, diary: Path | None) -> None:
    """Give a pet another name. Its collars follow it."""
    from ..diary.housekeeping import rename_pet
    from ..diary.pets import typed_name

    with _opened(diary) as opened:
        rename_pet(opened, old, new := typed_name(new))
    click.echo(f"{old!r} is now {new!r}.")


@diary_group.command()
@click.argument("pet")
@click.argument("into")
@common.diary_option
def merge(pet: str, into: str, diary: Path | None) -> None:
    """Give all of PET's minutes and collars to INTO, which is the same animal."""
    from ..diary.housekeeping import merge_pets

    with _opened(diary) as opened:
        click.echo(f"{pet!r} is now part of {merge_pets(opened, pet, into)!r}.")


@diary_group.command()
@click.argument("collar")
@click.argument("pet")
@click.option("--from", "start", metavar="TIME", help="[default: the collar's first minute]")
@click.option("--to", "end", metavar="TIME", help="[default: no end, so PET keeps the collar]")
@click.option("--of", "only_of", metavar="PET", help="Move only the minutes that this pet has now.")
@common.diary_option
@zone_option
def move(
    collar: str,
    pet: str,
    start: str | None,
    end: str | None,
    only_of: str | None,
    diary: Path | None,
    zone: tzinfo | None,
) -> None:
    """Give a stretch of COLLAR's minutes to PET, who was wearing it."""
    from ..diary.housekeeping import move_stretch
    from ..diary.pets import typed_name
    from ..diary.words import counted
    from ..link.collars import collar_named

    between_s, known = _between(start, end, zone), collar_named(collar)
    with _opened(diary) as opened:
        pet, moved = move_stretch(
            opened, collar, known.id if known else None, typed_name(pet), between_s, only_of
        )
    later = (
        "Minutes that are not yet collected are not moved."
        if end
        else "The collar's later minutes go there too."
    )
    click.echo(f"Moved {counted(moved, 'minute')} to {pet!r}. {later}")


@diary_group.command("leave-out")
@click.argument("pet")
@click.option("--from", "start", metavar="TIME", required=True)
@click.option("--to", "end", metavar="TIME", required=True)
@click.option("--reason", default="", help="Shown in the report, such as: the vet's.")
@common.diary_option
@zone_option
def leave_out(
    pet: str, start: str, end: str, reason: str, diary: Path | None, zone: tzinfo | None
) -> None:
    """Count a stretch of PET's time as unknown, such as a car trip."""
    from ..diary import housekeeping
    from ..diary.words import counted

    from_s, to_s = _between(start, end, zone)
    assert from_s is not None
    assert to_s is not None
    reason = "".join(filter(str.isprintable, " ".join(reason.split())))
    with _opened(diary) as opened:
        number, minutes = housekeeping.leave_out(opened, pet, from_s, to_s, reason)
    click.echo(
        f"Left out {counted(minutes, 'minute')}, and any from that time that are collected later. "
        f"`collarkit diary put-back {number}` undoes this."
    )


@diary_group.command("put-back")
@click.argument("number", type=_NUMBER)
@common.diary_option
def put_back(number: int, diary: Path | None) -> None:
    """Count again the stretch with this NUMBER, which was left out."""
    from ..diary import housekeeping
    from ..diary.words import counted

    with _opened(diary) as opened:
        click.echo(f"Put back {counted(housekeeping.put_back(opened, number), 'minute')}.")


@diary_group.command("date")
@click.argument("number", type=_NUMBER)
@click.option("--began", metavar="TIME", help="When the collar was switched on.")
@click.option("--ended", metavar="TIME", help="When it lost power.")
@common.diary_option
@zone_option
def date_command(
    number: int, began: str | None, ended: str | None, diary: Path | None, zone: tzinfo | None
) -> None:
    """Give its time to the undated or estimated stretch with this NUMBER."""
    from ..diary.housekeeping import date_stretch
    from ..diary.undated import undated_stretches

    if (began is None) == (ended is None):
        raise CollarError("Give either --began or --ended.")
    utc_s = _utc_s("--began" if began else "--ended", began or ended, zone, is_end=not began)
    assert utc_s is not None
    now_s = time.time()
    with _opened(diary) as opened:
        stretches = {one.number: one for one in undated_stretches(opened, now_s)}
        if not (stretch := stretches.get(number)):
            raise CollarError(f"No stretch {number} needs a date. `collarkit diary` lists them.")
        if utc_s + 57 * stretch.minutes * bool(began) > now_s:
            raise CollarError("The stretch would then end in the future. Give an earlier time.")
        if not date_stretch(opened, stretch, utc_s, is_end=not began):
            lies = f" It is {stretch.describe(zone)}." * (stretch.state != "dated by you")
            raise CollarError(f"It would then overlap the collar's other minutes.{lies}")
        stretches = {one.number: one for one in undated_stretches(opened, now_s)}
    click.echo(f"{stretch.pet}: {stretches[number].describe(zone)}.")


COMMANDS = (diary_group,)
