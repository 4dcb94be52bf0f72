"""Submission times, as systems and people write them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

_TIME = re.compile(
    r"(?P<date>.+?)(?:[,،]? (?:at )?|T)"
    r"(?P<hour>\d\d?)(?:[:.]| ?h ?)?(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?:(?P<half>[AaPp])\.? ?[Mm]\.?(?![A-Za-z]))?"
    r" ?(?:(?P<zone>Z|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|UTC|GMT|[A-Za-z]+/[A-Za-z_/-]+)"
    r"|(?P<word>[^\d+-]{1,12}))?"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* ")
_MONTH = re.compile(
    r"\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b\.?"
)
_DATES = ("%Y-%m-%d", "%d %b %Y", "%b %d %Y", "%Y/%m/%d", "%d.%m.%Y", "%d-%b-%Y")
# 01/02/2025 is January in one country and February in the next.
_RIVALS = ("%d/%m/%Y", "%m/%d/%Y")
_EAST_ASIAN = (
    re.compile(r"\D*(?P<y>\d{4}) ?[年년] ?(?P<m>\d+) ?[月월] ?(?P<d>\d+)\D*"),
    re.compile(r"\D*(?P<d>\d+) (?P<m>\d+)[月월] (?P<y>\d{4})"),
)


def parse_time(text: str, zone: str = "", *, by_machine: bool = False) -> datetime | None:
    """The date and time in `text`, or None unless it can be read in only one way.

    An abbreviation such as "CST" means what it does in `zone`, the course's. People write "EST" all
    year round, so one that `zone` is not using is read only if `by_machine`, and then only if it
    has one meaning in the world.
    """
    match = _TIME.fullmatch(" ".join(text.split()))
    day = match and _day(match["date"])
    if not (match and day):
        return None
    try:
        time = day.replace(
            hour=int(match["hour"]),
            minute=int(match["minute"]),
            second=int(match["second"] or 0),
            microsecond=int((match["fraction"] or "").ljust(6, "0")[:6]),
            tzinfo=_zone(match["zone"]) if match["zone"] else None,
        )
    except (ValueError, ZoneInfoNotFoundError, OSError):
        return None
    if match["half"]:
        time = time.replace(hour=time.hour % 12 + (12 if match["half"] in "Pp" else 0))
    if not (word := match["word"]):
        return time
    if re.fullmatch("[A-Z][A-Za-z]{1,3}T|[A-Z]{3,4}", word):
        offsets = _offsets(word, time, (ZoneInfo(zone),) if zone else ())
        if by_machine and not offsets:
            offsets = _offsets(word, time, _all_zones())
        return time.replace(tzinfo=timezone(offsets.pop())) if len(offsets) == 1 else None
    if word == "Uhr":
        return time
    from numgrade.lms.languages import read_half

    half = read_half(word)
    return None if half is None else time.replace(hour=time.hour % 12 + half)


def unreadable_time(text: str) -> str:
    """The flag for a student whose time `parse_time` refused."""
    return f'The submission time "{text[:60]}" could not be read, so no late penalty applies.'


@lru_cache(maxsize=1024)  # a class hands in on a few days
def _day(text: str) -> datetime | None:
    for form in _EAST_ASIAN:
        if match := form.fullmatch(text):
            text = "{y}-{m}-{d}".format_map(match.groupdict())
    english = _MONTH.sub(r"\1", _WEEKDAY.sub("", text.lower().replace(",", "")))
    rivals = set(_readings(english, _RIVALS))
    day = rivals.pop() if len(rivals) == 1 else next(_readings(english, _DATES), None)
    if day or not any(map(str.isalpha, text)):
        return day
    # Babel takes a third of a second to load every language.
    from numgrade.lms.languages import read_day

    return read_day(text)


def _readings(text: str, forms: tuple[str, ...]) -> Iterator[datetime]:
    for form in forms:
        with suppress(ValueError):
            yield datetime.strptime(text, form)


def _zone(text: str) -> tzinfo:
    if "/" in text:
        return ZoneInfo(text)
    digits = re.sub(r"\D", "", text)
    digits = digits.zfill(len(digits) + len(digits) % 2).ljust(4, "0")
    offset = timedelta(hours=int(digits[:2]), minutes=int(digits[2:]))
    return timezone(-offset if "-" in text else offset)


def _offsets(abbreviation: str, time: datetime, zones: tuple[ZoneInfo, ...]) -> set[timedelta]:
    """The offsets from UTC that an abbreviation stands for in these zones at that time."""
    times = (time.replace(tzinfo=zone, fold=fold) for zone in zones for fold in (0, 1))
    return {at.utcoffset() or timedelta() for at in times if at.tzname() == abbreviation}


@cache
def _all_zones() -> tuple[ZoneInfo, ...]:
    return tuple(map(ZoneInfo, available_timezones()))
