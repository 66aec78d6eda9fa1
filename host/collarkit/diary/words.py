"""Numbers, dates and lengths of time as the diary writes them."""

from datetime import date, datetime, tzinfo


def figure(amount: float) -> str:
    return f"{amount:,.0f}" if amount >= 9.95 else f"{amount:.1f}".removesuffix(".0")


def counted(number: float, noun: str) -> str:
    return f"{figure(number)} {noun}{'s' * (figure(number) != '1')}"


def duration(seconds: float) -> str:
    for noun, unit_s in (("day", 86_400), ("hour", 3600)):
        if seconds >= 0.98 * unit_s:
            return counted(seconds / unit_s, noun)
    return counted(max(round(seconds / 60), 1), "minute")


def short_date(day: date) -> str:
    return f"{day.day} {day:%b}"


def long_date(day: date) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def moment(utc_s: float, zone: tzinfo | None) -> str:
    """In the form that `collarkit diary` takes."""
    return f"{datetime.fromtimestamp(max(utc_s, 86_400), zone):%Y-%m-%d %H:%M}"
