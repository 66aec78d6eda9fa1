"""The report as one page."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from collarkit_codegen.spec.choices import OFF, UNKNOWN

from ..arrays import Floats
from ..web.pages import render
from .charts import COLOURS, Chart, Layer, bars, colours, round_up, spaced, stack
from .days import ENOUGH_WEAR_MINUTES, Series
from .notices import figure, long_date, short_date
from .report import PetReport
from .trends import month_of, periods, week_of

MARK = '<meta name="generator" content="collarkit report">'
_SHOWN_DAYS = 35
_TREND_DAYS = 731


@dataclass(frozen=True)
class Row:
    title: str
    cells: list[str]
    remark: str = ""


def _heading(series: Series) -> str:
    return f"{series.name}, {'times' if series.is_event else 'minutes'}"


class PetPage:
    def __init__(self, report: PetReport, colour_of: dict[str, str]) -> None:
        self.report, self.days, self.colour_of = report, report.days, colour_of
        self.activities = [one.name for one in self.days.series if not one.is_event]
        self.events = [one.name for one in self.days.series if one.is_event]
        self.names = [*self.activities, OFF, UNKNOWN]
        self._shown = range(len(self.days.dates))[-_SHOWN_DAYS:]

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
        chart = self._stacked("The usual day, by hour", minutes, 60, "60 min", 0.08)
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
        days, notices = self.days, self.report.notices
        dates = [days.dates[row] for row in self._shown]
        for series, amounts in zip(days.series, days.totals[self._shown].T, strict=True):
            if not amounts.any():
                continue
            top = round_up(amounts.max())
            layers = stack(amounts[:, None] / top, [self.colour_of[series.name]])
            chart = self._by_date(Chart(_heading(series), len(dates), figure(top), layers))
            chart.tips = [
                (n, 1, f"{short_date(day)}: {figure(amounts[n])}") for n, day in enumerate(dates)
            ]
            for notice in notices.current + notices.earlier:
                if notice.series == series and notice.last >= dates[0]:
                    first = max(notice.first, dates[0])
                    chart.noticed.append(((first - dates[0]).days, (notice.last - first).days + 1))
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

    @cached_property
    def day_rows(self) -> list[Row]:
        """The latest first."""
        days, rows = self.days, []
        for row, day in enumerate(days.dates):
            measured = days.measured(row)
            cells = [
                figure(total) if one in measured else ""
                for one, total in zip(days.series, days.totals[row], strict=True)
            ]
            cells[days.activities : days.activities] = map(
                figure, (days.off[row], days.unknown[row])
            )
            remarks = {
                "so far": not days.over[row],
                "little wear": days.little_wear[row],
                "new model": row in days.model_changes,
            }
            year = f" {day.year}" * (day.year != days.dates[-1].year)
            remark = ", ".join(words for words, holds in remarks.items() if holds)
            rows.append(Row(f"{day:%a} {short_date(day)}{year}", cells, remark))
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
    names = [[one.name for one in report.days.series] for report in reports]
    every = list(dict.fromkeys(name for own in names for name in own))
    # Pets share their colours, while there are enough good ones.
    palettes = [colours(every if len(every) <= len(COLOURS) else own) for own in names]
    return render(
        "diary/templates/diary.html",
        pets=list(map(PetPage, reports, palettes)),
        day=long_date(reports[0].days.dates[-1]),
        made=made,
        wear_hours=ENOUGH_WEAR_MINUTES // 60,
        long_date=long_date,
    )
