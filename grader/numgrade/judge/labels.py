"""Values that are matched exactly: labels, dict keys, dates and the cells of a column."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from numgrade.judge.numbers import Array, as_array
from numgrade.wire.codecs.scalars import INSTANTS, SPANS, Scalar, encode_numpy
from numgrade.wire.codecs.symbolic import Symbolic


def key(value: Any) -> Hashable:
    """Equal for equal labels, whatever class holds them. All missing values are one."""
    if type(value) is str or type(value) is int:
        return value
    if isinstance(value, np.datetime64 | np.timedelta64):
        value = encode_numpy(value)
    if isinstance(value, Scalar) and value.kind != "Fraction":
        if value.kind in INSTANTS or value.kind in SPANS:
            return (value.kind in SPANS, "nanoseconds", value.fields[0])
        return (value.kind, *map(key, value.fields))
    if isinstance(value, tuple | list):
        return tuple(map(key, value))
    if (number := as_array(value)) is not None and not number.ndim:
        return None if np.isnan(number) else number.item()
    if isinstance(value, Symbolic):
        return value.text
    return value if value is None or isinstance(value, bytes | frozenset) else repr(value)


def codes(*columns: Array) -> list[Array]:
    """Whole numbers in place of the cells of flat arrays, equal where the cells are."""
    kinds = {column.dtype.kind for column in columns}
    if len(kinds) == 1 and kinds <= set("biumM"):
        joined = np.concatenate(columns)
        found = np.unique(joined, return_inverse=True)[1]
    else:
        known: dict[Hashable, int] = {}
        cells = (c if c.dtype.kind in "mM" else c.tolist() for c in columns)
        found = np.array([known.setdefault(key(x), len(known)) for c in cells for x in c], int)
    return np.split(found, np.cumsum([len(column) for column in columns[:-1]]))


def cell(column: Array, row: int) -> Any:
    """As a value of the kinds that come off the wire."""
    return encode_numpy(column[row]) if column.dtype.kind in "mM" else column[row : row + 1].item()
