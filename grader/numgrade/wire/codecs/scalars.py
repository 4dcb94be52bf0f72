"""Single values that are neither floats nor text: fractions, dates, time spans and intervals."""

import datetime as dt
from typing import Any

import numpy as np

from numgrade.wire.codecs.record import Record, require, revived

INSTANTS = ("date", "datetime", "Timestamp", "datetime64")
SPANS = ("timedelta", "Timedelta", "timedelta64")
_FIELDS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys((*INSTANTS, *SPANS), (int, str)),
    "Fraction": (int, int),
    "time": (str,),
    "Period": (str, str),
    "Interval": (object, object, str),
}
_EPOCH = dt.datetime(1970, 1, 1)
_MICROSECOND = dt.timedelta(microseconds=1)
_NANOSECONDS = {"ns": 1, "us": 10**3, "ms": 10**6, "s": 10**9, "m": 60 * 10**9}
_NANOSECONDS |= {"h": 3600 * 10**9, "D": 86400 * 10**9}


class Scalar(Record, frozen=True):
    kind: str
    """The name of its class."""
    fields: tuple[Any, ...]
    """An instant or span is nanoseconds (since 1970, in UTC), then its zone or NumPy's unit."""

    def __post_init__(self) -> None:
        types = _FIELDS[self.kind]
        require(type(self.fields) is tuple and len(self.fields) == len(types), "a scalar")
        require(all(map(isinstance, self.fields, types)), "a scalar")
        require(self.kind != "Fraction" or self.fields[1] > 0, "a fraction")
        hash(self.fields)

    def library(self) -> str:
        return "pandas" if self.kind in ("Timestamp", "Timedelta", "Period", "Interval") else ""

    def revive(self) -> Any:
        kind, (first, *rest) = self.kind, self.fields
        if kind == "Fraction":
            from fractions import Fraction

            return Fraction(first, rest[0])
        if kind == "time":
            return dt.time.fromisoformat(first)
        if kind in ("datetime64", "timedelta64"):
            return getattr(np, kind)(first // _NANOSECONDS[rest[0]], rest[0])
        if self.library():
            return self._revive_pandas()
        span = first // 1000 * _MICROSECOND
        if kind == "timedelta":
            return span
        moment = _EPOCH + span
        if rest[0]:
            return moment.replace(tzinfo=dt.timezone.utc).astimezone(zone_named(rest[0]))
        return moment.date() if kind == "date" else moment

    def _revive_pandas(self) -> Any:
        import pandas as pd

        kind, (first, *rest) = self.kind, self.fields
        if kind in ("Period", "Interval"):
            return getattr(pd, kind)(*revived(self.fields))
        unit: Any
        count, unit = (first, "ns") if first % 1000 else (first // 1000, "us")
        if kind == "Timedelta":
            return pd.Timedelta(np.timedelta64(count, unit))
        moment = pd.Timestamp(np.datetime64(count, unit))
        return moment.tz_localize("UTC").tz_convert(zone_named(rest[0])) if rest[0] else moment


def encode(value: Any) -> Scalar | None:
    """For the standard library's classes, and pandas' subclasses of them."""
    pandas = type(value).__name__ if type(value).__name__ in ("Timestamp", "Timedelta") else ""
    if isinstance(value, dt.timedelta):
        whole = dt.timedelta(value.days, value.seconds, value.microseconds) // _MICROSECOND
        return Scalar(pandas or "timedelta", (whole * 1000 + getattr(value, "nanoseconds", 0), ""))
    if isinstance(value, dt.datetime):
        clock = dt.datetime(*value.timetuple()[:6], value.microsecond)
        whole = (clock - _EPOCH - (value.utcoffset() or dt.timedelta())) // _MICROSECOND
        count = whole * 1000 + getattr(value, "nanosecond", 0)
        return Scalar(pandas or "datetime", (count, zone_name(value.tzinfo)))
    if isinstance(value, dt.date):
        return Scalar("date", ((value - _EPOCH.date()).days * _NANOSECONDS["D"], ""))
    if isinstance(value, dt.time):
        return Scalar("time", (value.isoformat(),))
    if hasattr(value, "denominator"):
        fields = (int(value.numerator), int(value.denominator))
        return Scalar("Fraction", fields) if max(map(abs, fields)).bit_length() < 14_000 else None
    return None


def encode_numpy(value: Any) -> Scalar | float:
    """For a datetime64 or a timedelta64. NaT is as missing as NaN is."""
    if np.isnat(value):
        return float("nan")
    kind, (unit, _) = type(value).__name__, np.datetime_data(value.dtype)
    if unit not in _NANOSECONDS:
        unit = "D" if unit in "YMW" else "ns"
    count = int(value.astype(f"{kind}[{unit}]").astype("i8"))
    return Scalar(kind, (count * _NANOSECONDS[unit], unit))


def zone_name(zone: Any) -> str:
    """Its name in the tz database, or else its offset in seconds."""
    if zone is None:
        return ""
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    return name or str(int(zone.utcoffset(_EPOCH.replace(year=2001)).total_seconds()))


def zone_named(name: str) -> dt.tzinfo:
    if name.lstrip("-").isdigit():
        return dt.timezone(dt.timedelta(seconds=int(name))) if int(name) else dt.timezone.utc
    from zoneinfo import ZoneInfo

    return ZoneInfo(name)
