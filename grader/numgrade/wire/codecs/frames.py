"""pandas: frames, series, indexes and their arrays."""

from typing import Any

import numpy as np

from numgrade.wire.codecs import scalars
from numgrade.wire.codecs.record import Record, objects, require, revived
from numgrade.wire.codecs.scalars import Scalar

_NULLABLE = {f"{kind}{bits}" for kind in ("Int", "UInt") for bits in (8, 16, 32, 64)}
_NULLABLE |= {"Float32", "Float64", "boolean"}
_DTYPES = {"", "object", "str", "string", "category", "zoned", "period", "range", *_NULLABLE}


class Column(Record, frozen=True):
    """One column, or one level of an index."""

    values: Any
    """A flat array. Categories are given by their values, and times with a zone in UTC."""
    dtype: str = ""
    """What pandas makes of them; empty if it can tell from the values."""
    detail: Any = None
    """The zone, the period, or the categories and whether they are ordered."""
    name: Any = None
    """Of a level."""
    freq: str | None = None

    def __post_init__(self) -> None:
        require(type(self.values) is np.ndarray and self.values.ndim == 1, "a column")
        require(self.dtype in _DTYPES, "a column's type")

    def revive(self) -> Any:
        import pandas as pd

        values = revived(self.values)
        if self.dtype == "category":
            categories, ordered = self.detail
            return pd.Categorical(values, categories.as_index(), bool(ordered))
        if self.dtype == "zoned":
            # By its name, since pandas 2 and 3 have zones of different classes.
            zone = scalars.zone_named(self.detail)
            instants = pd.DatetimeIndex(values).tz_localize("UTC")
            return instants.tz_convert(getattr(zone, "key", zone)).array
        if self.dtype == "period":
            return pd.array(values, pd.PeriodDtype(self.detail))
        if self.dtype in _NULLABLE or self.dtype in ("str", "string"):
            return pd.Series(values, dtype=object).astype(self.dtype).array
        return pd.array(values) if values.dtype == object and not self.dtype else values

    def as_series(self) -> Any:
        import pandas as pd

        return pd.Series(self.revive(), dtype=object if self.dtype == "object" else None)

    def as_index(self) -> Any:
        import pandas as pd

        name = revived(self.name)
        if self.dtype == "range":
            return pd.RangeIndex(len(self.values), name=name)
        dtype = object if self.dtype == "object" else None
        index = pd.Index(self.revive(), dtype=dtype, name=name, tupleize_cols=False)
        return type(index)(index, freq=self.freq) if self.freq else index


class Frame(Record, frozen=True):
    kind: str
    """DataFrame, Series, Index, or array for one of pandas' own arrays."""
    columns: list[Column]
    index: list[Column]
    """The levels of the row labels. For an Index, `columns` are its levels."""
    header: list[Column]
    """The levels of a DataFrame's column labels."""
    name: Any = None

    def __post_init__(self) -> None:
        groups = (self.columns, self.index, self.header)
        require(
            all(type(g) is list and all(type(c) is Column for c in g) for g in groups), "a frame"
        )
        require(len({len(c.values) for c in (*self.columns, *self.index)}) == 1, "a frame")
        require(all(len(level.values) == len(self.columns) for level in self.header), "a frame")
        fits = {
            "DataFrame": self.index and self.header,
            "Series": self.index and len(self.columns) == 1 and not self.header,
            "Index": not self.index and not self.header,
            "array": not self.index and len(self.columns) == 1 and not self.header,
        }
        require(fits[self.kind], "a frame")

    @property
    def length(self) -> int:
        return len((self.index or self.columns)[0].values)

    def library(self) -> str:
        return "pandas"

    def revive(self) -> Any:
        import pandas as pd

        if self.kind == "Index":
            return _as_index(self.columns)
        if self.kind == "array":
            return self.columns[0].as_series().array
        if self.kind == "Series":
            made = self.columns[0].as_series()
            made.name = revived(self.name)
        else:
            series = {number: column.as_series() for number, column in enumerate(self.columns)}
            made = pd.DataFrame(series, index=pd.RangeIndex(self.length))
            made.columns = _as_index(self.header)
        made.index = _as_index(self.index)
        return made


def _as_index(levels: list[Column]) -> Any:
    import pandas as pd

    indexes = [level.as_index() for level in levels]
    return indexes[0] if len(indexes) == 1 else pd.MultiIndex.from_arrays(indexes)


def encode(value: Any) -> Any:
    import pandas as pd

    if isinstance(value, pd.DataFrame):
        columns = [_column(column) for _, column in value.items()]
        return Frame("DataFrame", columns, _levels(value.index), _levels(value.columns))
    if isinstance(value, pd.Series):
        return Frame("Series", [_column(value)], _levels(value.index), [], value.name)
    if isinstance(value, pd.Index):
        return Frame("Index", _levels(value), [], [])
    if isinstance(value, pd.api.extensions.ExtensionArray):
        return Frame("array", [_column(pd.Series(value))], [], [])
    if value is pd.NA or value is pd.NaT:
        return float("nan")
    if isinstance(value, pd.Period):
        return Scalar("Period", (str(value), value.freqstr))
    if isinstance(value, pd.Interval):
        return Scalar("Interval", (value.left, value.right, value.closed))
    return scalars.encode(value)


def _levels(index: Any) -> list[Column]:
    import pandas as pd

    if isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1):
        return [Column(np.arange(len(index)), "range", name=index.name)]
    levels = (index.get_level_values(number) for number in range(index.nlevels))
    return [
        _column(level, level.name, level.freqstr if level.dtype.kind in "mM" else None)
        for level in levels
    ]


def _column(series: Any, *labels: Any) -> Column:
    import pandas as pd

    dtype = series.dtype
    kinds = (np.dtype, pd.api.extensions.ExtensionDtype)
    if dtype.kind == "O" and len(series) and all(isinstance(cell, kinds) for cell in series):
        return Column(objects([str(cell) for cell in series]), "object", None, *labels)  # `dtypes`
    if isinstance(dtype, np.dtype):
        return Column(series.to_numpy(), "object" if dtype.kind == "O" else "", None, *labels)
    if isinstance(dtype, pd.CategoricalDtype):
        categories, codes = _column(dtype.categories), series.array.codes
        plain = categories.dtype != "zoned" and (codes >= 0).all()
        values = categories.values[codes] if plain else _cells(series)
        return Column(values, "category", (categories, bool(dtype.ordered)), *labels)
    if isinstance(dtype, pd.DatetimeTZDtype):
        utc = series.array.tz_convert(None).to_numpy()
        return Column(utc, "zoned", scalars.zone_name(dtype.tz), *labels)
    if isinstance(dtype, pd.PeriodDtype):
        return Column(_cells(series), "period", series.array.freqstr, *labels)
    name = dtype.name if dtype.name in _DTYPES else ""
    if dtype.kind in "biuf" and hasattr(dtype, "numpy_dtype"):
        if not series.isna().any():
            return Column(series.to_numpy(dtype.numpy_dtype), name, None, *labels)
        floats = series.to_numpy(float, na_value=np.nan)
        if dtype.kind in "bf" or not (np.abs(floats) >= 2**53).any():
            return Column(floats, name, None, *labels)
    return Column(_cells(series), name, None, *labels)


def _cells(series: Any) -> Any:
    cells = objects(series.tolist())
    cells[np.asarray(series.isna())] = None
    return cells


def from_format_1(names: Any, columns: Any, index: Any) -> Frame:
    """Suites of format 1 hold a frame as its names (None for a series), columns and index."""

    def column(values: Any) -> Column:
        is_text = type(values) is np.ndarray and all(type(item) is str for item in values.flat)
        return Column(
            values, "object" if not is_text and np.asarray(values).dtype == object else ""
        )

    header = [] if names is None else [Column(objects(list(names)), "object")]
    kind = "DataFrame" if header else "Series"
    return Frame(kind, [column(values) for values in columns], [column(index)], header)
