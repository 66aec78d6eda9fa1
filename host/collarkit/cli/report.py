"""The command that reads the diary."""

from __future__ import annotations

import time
from datetime import datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

import click

from collarkit_codegen.errors import CollarError
from collarkit_codegen.output import check_file, new_file

from ..options import shared
from . import common

if TYPE_CHECKING:
    from ..diary.report import PetReport


def _zone(_: click.Context, __: click.Parameter, name: str | None) -> tzinfo | None:
    if name is None:
        return None
    from zoneinfo import ZoneInfo, available_timezones

    known = {zone.casefold(): zone for zone in available_timezones()}
    if not (zone := known.get(name.strip().replace(" ", "_").casefold())):
        raise CollarError(f"There is no time zone {name!r}. Give one such as Europe/London.")
    return ZoneInfo(zone)


zone_option = click.option(
    "--timezone", "zone", metavar="ZONE", callback=_zone, help="[default: this computer's]"
)


def existing_diary(given: Path | None) -> Path:
    if not (path := common.diary_path(given)).is_file():
        raise CollarError(f"There is no diary {path}. Start one with `collarkit log`.")
    return path


@click.command()
@common.diary_option
@click.option("-o", "page", type=shared.OUTPUT, metavar="HTML", help="[default: beside the diary]")
@click.option("--csv", type=shared.OUTPUT, metavar="FILE", help="Write every day's totals here.")
@common.json_option
@click.option("--pet", "pets", metavar="NAME", multiple=True, help="[default: all of them]")
@click.option(
    "--date",
    "day",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="YYYY-MM-DD",
    help="Report up to the end of this day.  [default: today]",
)
@zone_option
@shared.force_option
def report(
    diary: Path | None,
    page: Path | None,
    csv: Path | None,
    as_json: bool,
    pets: tuple[str, ...],
    day: datetime | None,
    zone: tzinfo | None,
    force: bool,
) -> None:
    """Show what each pet did today, and whether that is usual.

    It prints today's totals, and writes a page with the days, weeks and months before. With --json
    or --csv, it writes the page only if you give -o.
    """
    from ..diary import export
    from ..diary.page import MARK, render_report
    from ..diary.report import read_reports
    from ..diary.store import Diary

    path = existing_diary(diary)
    if not (page or csv or as_json):
        page = path.with_name(f"{path.stem}-report.html")
        force = force or (page.is_file() and MARK.encode() in page.read_bytes()[:2000])
    for output in filter(None, (page, csv)):
        check_file(output, force=force, inputs=[path])
    if page and csv and page.resolve() == csv.resolve():
        raise CollarError("-o and --csv name the same file. Give each its own.")

    now_s = time.time()
    with Diary(path) as opened:
        reports = read_reports(opened, now_s, zone, pets, day.date() if day else None)
    if page:
        with new_file(page) as draft:
            draft.write_text(render_report(reports, datetime.now().astimezone(zone)), "utf-8")
    if csv:
        export.write_totals(reports, csv)
    if as_json:
        common.print_json(export.as_json(reports))
        return
    for one in reports:
        print_report(one)
    for output in filter(None, (page, csv)):
        click.echo(f"Wrote {output}.")


def print_report(report: PetReport) -> None:
    from ..diary.words import long_date

    click.echo(f"{report.title}, {long_date(report.days.dates[-1])}")
    rows = [(series.title, amount, usual) for series, amount, usual in report.today]
    columns = 3 if any(usual for *_, usual in rows) else 2
    if rows:
        heading = ("", "minutes", "usual in these hours")
        common.print_table([row[:columns] for row in (heading, *rows)])
    else:
        click.echo("  Nothing has been collected for this day.")
    notices = report.notices
    for line in (*(notice.text for notice in notices.current), notices.summary, *report.remarks):
        click.echo(line)
    if report.battery:
        click.echo(report.battery_line)
    click.echo()


COMMANDS = (report,)
