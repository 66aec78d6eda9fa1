"""The totals as JSON and CSV."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .battery import Battery
from .quarters import Kind
from .report import PetReport

VERSION = 1
_COUNTS = (Kind.BOUTS, Kind.COUNT)
_UNITS = {"minutes": "minutes", "events": "events", "event_seconds": "seconds"}


def _days(reports: list[PetReport]) -> Iterator[dict[str, Any]]:
    for report in reports:
        days = report.days
        for row, day in enumerate(days.dates):
            measured = days.measured(row)
            minutes = {
                name: n
                for name, n in days.minutes(row).items()
                if n or (Kind.ACTIVITY, name) in measured
            }
            bouts, timed = ({n for k, n in measured if k == kind} for kind in _COUNTS)
            events = {name: n for name, n in days.events(row).items() if name in bouts | timed}
            seconds = days.events(row, Kind.SECONDS)
            estimated, uncertainty_s = days.estimated.get(row, (0, 0))
            yield {
                "pet": days.pet,
                "date": day.isoformat(),
                "minutes": minutes,
                "events": events,
                "event_seconds": {name: n for name, n in seconds.items() if name in timed},
                "in_bouts": sorted(bouts),
                "worn_minutes": round(float(days.worn[row]), 2),
                "finished": bool(days.over[row]),
                "little_wear": bool(days.little_wear[row]),
                "models": days.models[row],
                "simulated": report.simulated,
                "estimated_minutes": round(estimated, 2),
                "uncertainty_minutes": round(uncertainty_s / 60),
            }


def _battery(battery: Battery) -> dict[str, Any]:
    return {
        "utc_s": round(battery.utc_s),
        "hours_since_charge": round(battery.uptime_s / 3600, 1),
        "volts": battery.cell_mv / 1000 if battery.cell_mv else None,
        "percent": battery.percent,
        "low": battery.is_low,
        "flat": battery.is_flat,
    }


def _pet(report: PetReport) -> dict[str, Any]:
    notices = report.notices
    return {
        "pet": report.days.pet,
        "simulated": report.simulated,
        "summary": notices.summary,
        "notices": [
            {
                "text": notice.text,
                "name": notice.series and notice.series.name,
                "first": notice.dates[0].isoformat(),
                "last": notice.dates[-1].isoformat(),
                "current": notice in notices.current,
                "ongoing": notice.ongoing,
            }
            for notice in notices.current + notices.earlier
        ],
        "battery": report.battery and _battery(report.battery),
        "untimed_minutes": report.untimed,
        "misdated_minutes": report.misdated,
        "undated": [
            {
                "number": stretch.number,
                "earliest_utc_s": stretch.earliest_utc_s,
                "latest_utc_s": stretch.latest_utc_s,
                "minutes": minutes,
                "events": events,
                "event_seconds": seconds,
            }
            for stretch, minutes, events, seconds in report.undated
        ],
    }


def as_json(reports: list[PetReport]) -> dict[str, Any]:
    return {"version": VERSION, "pets": list(map(_pet, reports)), "days": list(_days(reports))}


def write_totals(reports: list[PetReport], path: Path) -> None:
    """A row for each pet, day and name, so that a new class never changes the columns."""
    import pandas as pd

    from ..recordings.write import spreadsheet_text, write_csv

    others = ["finished", "little_wear", "simulated", "estimated_minutes", "uncertainty_minutes"]
    rows = [
        (
            *map(spreadsheet_text, (day["pet"], day["date"], name)),
            *(amount, unit, day["worn_minutes"], spreadsheet_text("/".join(day["models"]))),
            *(day[name] for name in others),
            unit == "events" and name in day["in_bouts"],
        )
        for day in _days(reports)
        for field, unit in _UNITS.items()
        for name, amount in day[field].items()
    ]
    columns = [
        "pet",
        "date",
        "name",
        "amount",
        "unit",
        "worn_minutes",
        "models",
        *others,
        "in_bouts",
    ]
    write_csv(pd.DataFrame(rows, columns=columns), path)
