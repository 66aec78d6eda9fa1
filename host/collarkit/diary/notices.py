"""What has changed, in plain words. They give figures, and never a cause."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np

from .changes import Change, Findings, examine
from .days import ENOUGH_WEAR_MINUTES, Days, Series, change_rows
from .quarters import Kind
from .stretches import LEAST_DAYS
from .words import counted, figure, long_date, short_date

_FRESH_DAYS = 3  # a judgement that is older says nothing about now
_RECENT_DAYS = 7  # for which a notice stays at the top, since an owner may look only weekly
_MISSED_DAYS = 28  # for which a class that the model has lost is still mentioned
_FIT_SIGNS = re.compile(r"scratch|shak|(?<![a-z])itch", re.IGNORECASE)
_MUCH_MINUTES = 30
_FIT = "Check that the collar fits, and has not slipped."
_WORN = f"with the collar on for {ENOUGH_WEAR_MINUTES // 60} hours or more"


@dataclass(frozen=True)
class Notice:
    text: str
    series: Series | None
    dates: list[date]  # the odd days
    more: bool = True
    ongoing: bool = True


@dataclass(frozen=True)
class Notices:
    summary: str  # what can be said, or why nothing can
    current: list[Notice]  # those of the last week
    earlier: list[Notice]


def _amount(series: Series, amount: float) -> str:
    return figure(amount) if series.is_event else counted(amount, "minute")


def _called(series: Series) -> str:
    return series.name + {Kind.BOUTS: " bouts", Kind.COUNT: " events"}.get(series.kind, "")


def _model_remark(days: Days, change: Change) -> str:
    """For a notice whose baseline reaches back into the days of another model."""
    rows = [row for row in change_rows(days.models_of(change.series)) if row <= change.last]
    if (
        not rows
        or ((days.well_worn >= rows[-1]) & (days.well_worn < change.first)).sum() > LEAST_DAYS
    ):
        return ""
    day = days.dates[rows[-1]]
    return f" The model changed on {short_date(day)}, and may count it differently."


def _notice(days: Days, change: Change, *, recent: bool) -> Notice:
    series, dates = change.series, [days.dates[row] for row in change.rows]
    first, last, span = dates[0], dates[-1], change.last - change.first + 1
    way = "More" if change.more else "Fewer" if series.is_event else "Less"
    what = f"{way} {_called(series)}"
    ongoing = recent and not change.ended
    if span == 1:
        when = f"on {short_date(last)} {last.year}"
    elif ongoing and change.last == days.over.sum() - 1:
        when = f"a day over the last {span} days"
    else:
        when = f"a day from {short_date(first)} to {short_date(last)} {last.year}"
    if len(dates) < span:
        when += f" (counting {len(dates)} of them)"
    mean, lowest = float(np.mean(change.amounts)), int(np.argmin(change.amounts))
    if not change.more and mean >= 2 and change.amounts[lowest] < mean / 2:
        when += f", and only {figure(change.amounts[lowest])} on {short_date(dates[lowest])}"
    usual = " to ".join(dict.fromkeys(map(figure, change.usual)))
    text = f"{what} than usual: {_amount(series, mean)} {when}; usually {usual}."
    text += _model_remark(days, change)
    if ongoing and change.more and _FIT_SIGNS.search(series.name):
        text += f" {_FIT}"
    return Notice(text, series, dates, change.more, ongoing)


def _much_scratching(days: Days) -> list[Notice]:
    """A new collar is the likeliest to fit badly, and there is no baseline to show it yet."""
    signs = [k for k in range(days.activities) if _FIT_SIGNS.search(days.series[k].name)]
    for row in reversed(range(len(days.dates))[-2:]):
        if (minutes := days.totals[row, signs].sum()) >= _MUCH_MINUTES:
            names = " and ".join(days.series[k].name for k in signs if days.totals[row, k])
            day = days.dates[row]
            lasting = counted(float(minutes), "minute")
            text = f"Much {names}: {lasting} on {short_date(day)}. {_FIT}"
            return [Notice(text, None, [day])]
    return []


def _why_nothing_was_judged(days: Days, findings: Findings) -> str | None:
    rows = days.well_worn
    if len(rows) <= LEAST_DAYS:
        return (
            f"Too few days to tell what is usual. It takes {LEAST_DAYS + 1} {_WORN}, and "
            f"there {'is' if len(rows) == 1 else 'are'} {len(rows) or 'none'}."
        )
    fresh = days.over.sum() - _FRESH_DAYS
    if rows[-1] < fresh:
        return (
            f"Too few recent days to tell. The last {_WORN} was {long_date(days.dates[rows[-1]])}."
        )
    if max(findings.last_judged.values(), default=-1) < fresh:
        return "Too few days to tell what is usual for the classes that the model has now."
    return None


def _limits(days: Days, findings: Findings) -> list[str]:
    """What the latest judgement left out, so that silence about it is not taken for good news."""
    last, lines = max(findings.last_judged.values()), []
    if last < days.over.sum() - 1:
        lines.append(f"The days after {short_date(days.dates[last])} have too little to judge.")
    reasons: dict[str, list[str]] = {}
    for k, series in enumerate(days.series):
        if findings.last_judged.get(series) == last or not days.totals[-_MISSED_DAYS:, k].any():
            continue
        if series.kind == Kind.SECONDS:
            continue
        if not days.can_show[last, k] and days.totals[: last + 1, k].any():
            recounted = series.is_event and Series(Kind.COUNT, series.name) in days.measured(last)
            reason = "each one is now counted" if recounted else "the model no longer has it"
        elif findings.last_judged.get(series, -1) < last - _RECENT_DAYS:
            reason = "too few days of it"
        else:
            reason = f"its usual hours were missed on {short_date(days.dates[last])}"
        reasons.setdefault(reason, []).append(_called(series))
    if reasons:
        parts = (f"{', '.join(names)} ({reason})" for reason, names in reasons.items())
        lines.append(f"Not judged: {'; '.join(parts)}.")
    return lines


def find_notices(days: Days) -> Notices:
    findings = examine(days)
    current: list[Notice] = []
    earlier: list[Notice] = []
    for change in findings.changes:
        recent = change.last >= days.over.sum() - _RECENT_DAYS
        (current if recent else earlier).append(_notice(days, change, recent=bool(recent)))
    against = f"against {days.pet}'s own earlier days"
    lines = [f"That is {against}, and is not a diagnosis."] if current else []
    if why_not := _why_nothing_was_judged(days, findings):
        return Notices(" ".join([*lines, why_not]), current + _much_scratching(days), earlier)
    if limits := _limits(days, findings):
        lines = lines or [f"No change was found in what could be judged {against}."]
    return Notices(" ".join(lines + limits) or f"Nothing stands out {against}.", current, earlier)
