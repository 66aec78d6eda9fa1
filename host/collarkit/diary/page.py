"""The report as one page."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

import numpy as np

from collarkit_codegen.spec.choices import OFF, UNKNOWN

from ..arrays import Floats
from ..web.colours import colours
from ..web.pages import render
from .charts import Chart, Layer, bars, round_up, spaced, stack
from .days import ENOUGH_WEAR_MINUTES, Series
from .report import SHOWN_DAYS, PetReport
from .trends import month_of, periods, week_of
from .words import figure, long_date, short_date

MARK = '<meta name="generator" content="collarkit report">'
_DAYS_WITHOUT_YEAR = 180
_TREND_DAYS = 731


@dataclass(frozen=True)
class Row:
    title: str
    cells: list[str]
    remark: str = ""
    noticed: dict[int, bool] = field(default_factory=dict)  # for those cells, whether it was more


def _heading(series: Series) -> str:
    return f"{series.name}, {series.unit}"


class PetPage:
    """One pet's charts and tables, for the template to lay out."""

    def __init__(self, report: PetReport, colour_of: dict[str, str]) -> None:
        self.report, self.days, self.colour_of = report, report.days, colour_of
        self.activities = [one.name for one in self.days.series if not one.is_event]
        self.events = [one.title for one in self.days.series if one.is_event]
        self.names = [*self.activities, OFF, UNKNOWN]
        self._shown = range(len(self.days.dates))[-SHOWN_DAYS:]

    def _stacked(self, title: str, amounts: Floats, top: float, unit: str, gap: float) -> Chart:
        """The longest activity goes above the others, so that they stand on the axis."""
        count = len(self.activities)
        order = [*range(1, count), *range(min(count, 1)), *range(count, amounts.shape[1])]
        layers = stack(amounts[:, order] / top, [self.colour_of[self.names[k]] for k in order], gap)
        return Chart(title, len(amounts), unit, layers)

    def _tips(self, titles: list[str], amounts: Floats) -> list[tuple[float, float, str]]:
        parts = (
            ", ".join(f"{name} {figure(n)}" for name, n in zip(self.names, row, strict=False) if n)
            for row in amounts.round(1)
        )
        return [(n, 1, f"{t}: {p}") for n, (t, p) in enumerate(zip(titles, parts, strict=True))]

    def timeline(self) -> Chart:
        starts, minutes = self.report.timeline.starts, self.report.timeline.minutes
        chart = self._stacked("Today, by the quarter of an hour", minutes, 15, "", 0)
        chart.tips = self._tips([f"{start:%H:%M}" for start in starts], minutes)
        chart.ticks = [
            (n, f"{start:%H:%M}")
            for n, start in enumerate(starts)
            if not (start.minute or start.hour % 6 or start.fold)
        ]
        return chart

    def usual_day(self) -> Chart | None:
        if (rates := self.report.usual_rates) is None:
            return None
        minutes = 60 * rates[:, : len(self.activities)]
        chart = self._stacked("The usual day, by hour", minutes, 60, "1 h", 0.08)
        chart.tips = self._tips([f"{hour:02}:00" for hour in range(24)], minutes)
        chart.ticks = [(hour, f"{hour:02}:00") for hour in range(0, 24, 6)]
        return chart

    def _by_date(self, chart: Chart) -> Chart:
        days, first = self.days, self._shown[0]
        chart.columns = max(chart.columns, 7)
        dates = [(row - first + 0.5, short_date(days.dates[row])) for row in self._shown]
        chart.ticks = spaced(dates, chart.columns)
        chart.faded = [row - first for row in self._shown if days.little_wear[row]]
        chart.rules = [row - first for row in days.model_changes if row >= first]
        return chart

    def whole_days(self) -> Chart:
        days = self.days
        minutes = np.column_stack([days.totals[:, : days.activities], days.off, days.unknown])
        minutes = minutes[self._shown]
        top = max(24 * 60, minutes.sum(axis=1).max())
        chart = self._stacked("Each day's activities", minutes, top, f"{top / 60:.0f} h", 0.14)
        chart.tips = self._tips([short_date(days.dates[row]) for row in self._shown], minutes)
        return self._by_date(chart)

    def each_by_day(self) -> Iterator[Chart]:
        days, usual = self.days, self.report.usual_totals
        dates = [days.dates[row] for row in self._shown]
        for series, amounts in zip(days.series, days.totals[self._shown].T, strict=True):
            if not amounts.any():
                continue
            top = round_up(max(amounts.max(), usual.get(series, 0)))
            layers = stack(amounts[:, None] / top, [self.colour_of[series.name]])
            chart = self._by_date(Chart(_heading(series), len(dates), figure(top), layers))
            chart.tips = [
                (n, 1, f"{short_date(day)}: {figure(amounts[n])}") for n, day in enumerate(dates)
            ]
            chart.usual = usual[series] / top if series in usual else None
            noticed = self.report.noticed
            chart.noticed = [n for n, row in enumerate(self._shown) if (row, series) in noticed]
            yield chart

    def each_by_week(self) -> Iterator[Chart]:
        days = self.days
        since = len(days.dates) - _TREND_DAYS
        weeks = [week for week in periods(days, week_of) if week.rows[0] >= since]
        if len(weeks) < 2:
            return
        first, last = weeks[0].rows[0], max(week.rows[-1] for week in weeks)
        places = np.array([week.rows[0] - first + 0.2 for week in weeks])
        widths = np.array([week.rows[-1] - week.rows[0] + 0.6 for week in weeks])
        if last - first > 120:
            months = (r for r in range(first, last) if days.dates[r].day == 1)
            ticks = spaced([(r - first, f"{days.dates[r]:%b %Y}") for r in months], last - first)
        else:
            mondays = (r for r in range(first, last + 1) if not days.dates[r].weekday())
            ticks = spaced([(r - first, short_date(days.dates[r])) for r in mondays], last - first)
        for k, series in enumerate(days.series):
            means = np.nan_to_num([week.means[k] for week in weeks])
            if not means.any():
                continue
            top = round_up(means.max())
            layer = Layer(self.colour_of[series.name], bars(places, widths, 0 * means, means / top))
            chart = Chart(_heading(series), last - first + 1, figure(top), [layer], ticks)
            chart.rules = [row - first for row in days.model_changes if first <= row <= last]
            chart.tips = [
                (place, width, f"Week of {short_date(week.start)}: {figure(mean)}")
                for place, width, week, mean in zip(places, widths, weeks, means, strict=True)
            ]
            yield chart

    def _cells(self, amounts: dict[Series, float], not_worn: list[str]) -> list[str]:
        """The activities, then off and unknown, then the events."""
        cells = [figure(amounts[one]) if one in amounts else "" for one in self.days.series]
        return cells[: self.days.activities] + not_worn + cells[self.days.activities :]

    @property
    def usual_row(self) -> Row | None:
        usual = self.report.usual_totals
        return Row("Usual", self._cells(usual, ["", ""])) if usual else None

    @cached_property
    def day_rows(self) -> list[Row]:
        """The latest first."""
        days, noticed, rows = self.days, self.report.noticed, []
        for row, day in enumerate(days.dates):
            totals = dict(zip(days.series, days.totals[row], strict=True))
            measured = {one: totals[one] for one in days.measured(row)}
            cells = self._cells(measured, [figure(days.off[row]), figure(days.unknown[row])])
            is_empty = not days.worn[row] and not days.off[row]
            remarks = {
                "no data" if days.over[row] else "not collected": is_empty,
                "so far": not days.over[row] and not is_empty,
                "little wear": days.little_wear[row] and not is_empty,
                "estimated": row in days.estimated,
                "new model": row in days.model_changes,
            }
            marks = {
                k + 2 * one.is_event: noticed[row, one]
                for k, one in enumerate(days.series)
                if (row, one) in noticed
            }
            year = f" {day.year}" * ((days.dates[-1] - day).days > _DAYS_WITHOUT_YEAR)
            remark = ", ".join(words for words, holds in remarks.items() if holds)
            rows.append(Row(f"{day:%a} {short_date(day)}{year}", cells, remark, marks))
        return rows[::-1]

    @cached_property
    def month_rows(self) -> list[Row]:
        rows, model = [], None
        for month in periods(self.days, month_of):
            cells = ["" if np.isnan(mean) else figure(mean) for mean in month.means]
            remark = "new model" * (model not in (None, month.model))
            rows.append(Row(f"{month.start:%b %Y}", [str(len(month.rows)), *cells], remark))
            model = month.model
        return rows[::-1]


def render_report(reports: list[PetReport], made: datetime) -> str:
    """`made` is in the zone of the report's days."""
    shown = sorted(one.name for report in reports for one in report.days.series)
    colour_of = colours([*reports[0].known_names, *shown])
    return render(
        "diary/templates/diary.html",
        pets=[PetPage(report, colour_of) for report in reports],
        day=long_date(reports[0].days.dates[-1]),
        made=made,
        wear_hours=ENOUGH_WEAR_MINUTES // 60,
        long_date=long_date,
    )
