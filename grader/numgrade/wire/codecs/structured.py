"""NumPy's arrays with named fields, as `np.genfromtxt(names=True)` makes them."""

from typing import Any

import numpy as np

from numgrade.wire.codecs.record import Record, objects, require, revived
from numgrade.wire.codecs.scalars import encode_numpy


class Structured(Record, frozen=True):
    fields: dict[str, Any]
    """A flat array for each, all of one length."""

    def __post_init__(self) -> None:
        require(
            type(self.fields) is dict and all(type(name) is str for name in self.fields), "fields"
        )
        require(all(type(c) is np.ndarray and c.ndim == 1 for c in self.fields.values()), "fields")
        require(len({len(column) for column in self.fields.values()}) == 1, "fields")

    def rows(self) -> Any:
        """An array of tuples."""
        columns = (
            map(encode_numpy, column) if column.dtype.kind in "mM" else column.tolist()
            for column in self.fields.values()
        )
        return objects(list(zip(*columns, strict=True)))

    def revive(self) -> Any:
        columns = [
            column.astype(str) if all(type(cell) is str for cell in column) else revived(column)
            for column in self.fields.values()
        ]
        return np.asarray(np.rec.fromarrays(columns, names=list(self.fields)))  # type: ignore[call-overload]


def encode(array: Any) -> Structured | None:
    """None unless it is a plain table."""
    columns = {name: np.asarray(array[name]) for name in array.dtype.names or ()}
    is_table = columns and all(c.ndim == 1 and not c.dtype.names for c in columns.values())
    return Structured(columns) if is_table else None
