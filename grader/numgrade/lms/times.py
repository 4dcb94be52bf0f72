"""Submission times, as systems and people write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

_TIME = re.compile(
    r"(?P<date>.+?)(?:,? (?:at )?|T)"
    r"(?P<hour>\d\d?):?(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?:(?P<half>[AaPp])\.?[Mm]\.?)?"
    r" ?(?P<zone>Z|(?:UTC|GMT)?[+-]\d\d(?::?\d\d)?|UTC|GMT|[A-Za-z]+/[A-Za-z_/-]+)?"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* ")
_DATES = ("%Y-%m-%d", "%d %b %Y", "%b %d %Y", "%Y/%m/%d", "%d.%m.%Y", "%d-%b-%Y")
# 01/02/2025 is January in one country and February in the next.
_RIVALS = ("%d/%m/%Y", "%m/%d/%Y")


def parse_time(text: str) -> datetime | None:
    """None unless `text` is a date and time that can be read in only one way."""
    match = _TIME.fullmatch(" ".join(text.split()))
    day = match and _day(match["date"])
    if not (match and day):
        return None
    hour = int(match["hour"])
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] in "Pp" else 0)
    try:
        return day.replace(
            hour=hour,
            minute=int(match["minute"]),
            second=int(match["second"] or 0),
            microsecond=int((match["fraction"] or "").ljust(6, "0")[:6]),
            tzinfo=_zone(match["zone"]) if match["zone"] else None,
        )
    except (ValueError, ZoneInfoNotFoundError, OSError):
        return None


def unreadable_time(text: str) -> str:
    """The flag for a student whose time `parse_time` refused."""
    return f'The submission time "{text[:60]}" could not be read, so no late penalty applies.'


def _day(text: str) -> datetime | None:
    text = _WEEKDAY.sub("", text.lower().replace(",", ""))
    text = re.sub(r"([a-z]{3})[a-z]*\.?", r"\1", text)
    rivals = set(_readings(text, _RIVALS))
    return rivals.pop() if len(rivals) == 1 else next(_readings(text, _DATES), None)


def _readings(text: str, forms: tuple[str, ...]) -> Iterator[datetime]:
    for form in forms:
        with suppress(ValueError):
            yield datetime.strptime(text, form)


def _zone(text: str) -> tzinfo:
    if "/" in text:
        return ZoneInfo(text)
    digits = re.sub(r"\D", "", text).ljust(4, "0")
    offset = timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
    return timezone(-offset if "-" in text else offset)
