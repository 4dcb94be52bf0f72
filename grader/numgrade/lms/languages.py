"""Dates in languages other than English, by Babel's copy of the Unicode locale data."""

import re
import unicodedata
from contextlib import suppress
from datetime import datetime
from functools import cache

from babel import Locale, localedata
from msgspec import Struct

_WORD = re.compile(r"[^\s\d,.()'’\-/:،]+")


class _Calendar(Struct, frozen=True):
    months: dict[str, int]
    weekdays: dict[str, int]
    halves: dict[str, int]
    """The hours that a word for morning or afternoon adds."""


def read_day(text: str) -> datetime | None:
    """A date that names its month, in the language that knows most of its words.

    None if such languages disagree: "listopad" is October in one and November in the next.
    """
    numbers = re.findall(r"\d+", text)
    years = [int(number) for number in numbers if len(number) == 4]
    days = [int(number) for number in numbers if len(number) < 3]
    if len(years) != 1 or len(days) != 1:
        return None
    words = _WORD.findall(_folded(text))
    readings = set()
    for calendar in _calendars():
        weekdays = {calendar.weekdays[word] for word in words if word in calendar.weekdays}
        for month in {calendar.months[word] for word in words if word in calendar.months}:
            with suppress(ValueError):
                day = datetime(years[0], month, days[0])
                if weekdays <= {day.weekday()}:
                    readings.add((bool(weekdays), day))
    best = {day for known, day in readings if known} or {day for _, day in readings}
    return best.pop() if len(best) == 1 else None


def read_half(text: str) -> int | None:
    """0 for a word that means "a.m.", 12 for one that means "p.m.", and otherwise None."""
    word = _letters(text)
    hours = {calendar.halves[word] for calendar in _calendars() if word in calendar.halves}
    return hours.pop() if len(hours) == 1 else None


@cache
def _calendars() -> list[_Calendar]:
    locales = [Locale(code) for code in localedata.locale_identifiers() if len(code) == 2]
    return [
        _Calendar(
            _by_word(locale.months, ("wide", "abbreviated")),
            _by_word(locale.days, ("wide",)),
            {
                _letters(name): 12 if half == "pm" else 0
                for half, name in locale.day_periods["format"]["abbreviated"].items()
                if half in ("am", "pm")
            },
        )
        for locale in locales
    ]


def _by_word(names: localedata.LocaleDataDict, widths: tuple[str, ...]) -> dict[str, int]:
    """Without the words that several names share, such as the "de" of "de setembre"."""
    numbers: dict[str, set[int]] = {}
    for context in ("format", "stand-alone"):
        for width in widths:
            for number, name in names[context][width].items():
                for word in _WORD.findall(_folded(name)):
                    numbers.setdefault(word, set()).add(number)
    return {word: found.pop() for word, found in numbers.items() if len(found) == 1}


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _letters(text: str) -> str:
    return "".join(_WORD.findall(_folded(text)))
