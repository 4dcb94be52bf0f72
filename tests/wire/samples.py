"""Values of every kind that crosses the wire."""

import datetime as dt
from fractions import Fraction
from functools import cache

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from matplotlib.figure import Figure
from scipy import sparse

from numgrade.wire.codecs.symbolic import Symbolic
from numgrade.wire.codecs.tensors import Tensor
from numgrade.wire.values import pack

_DAYS = pd.Series(
    pd.to_datetime(["2024-02-28 10:00", "2024-02-29 00:00", None, "1999-01-01 00:00"])
)
COLUMNS = {
    "float": pd.Series([1.5, np.nan, -2e-3, 7.0]),
    "float32": pd.Series([0.1, 0.2, 0.3, 0.4], dtype="float32"),
    "int": pd.Series([3, 1, 2, 2**60]),
    "text": pd.Series(["b", "a", None, "é"]),
    "string": pd.Series(["b", "a", None, "d"], dtype="string"),
    "mixed": pd.Series([1, "a", None, (2, 3)], dtype=object),
    "Int64": pd.Series([1, None, 3, 4], dtype="Int64"),
    "huge Int64": pd.Series([2**60 + 1, None, 3, 4], dtype="Int64"),
    "Float64": pd.Series([1.5, None, 3, 4], dtype="Float64"),
    "boolean": pd.Series([True, None, False, True], dtype="boolean"),
    "category": pd.Series(
        pd.Categorical(["lo", "hi", None, "mid"], ["lo", "mid", "hi", "x"], True)
    ),
    "bins": pd.cut(pd.Series([1, 5, 9, 12]), [0, 3, 6, 10, 20]),
    "dates": _DAYS,
    "seconds": _DAYS.astype("datetime64[s]"),
    "zoned": _DAYS.dt.tz_localize("Australia/Sydney"),
    "date objects": pd.Series([dt.date(2024, 1, day) for day in (4, 3, 2, 1)]),
    "spans": _DAYS - _DAYS[0],
    "periods": _DAYS.dt.to_period("D"),
}
"""Four rows each. The first two differ."""


@st.composite
def frames(draw, labelled=None):
    """Of four rows, with any columns and none, one or two of them as its index."""
    names = draw(st.lists(st.sampled_from(sorted(COLUMNS)), min_size=1, max_size=3, unique=True))
    frame = pd.DataFrame({name: COLUMNS[name] for name in names})
    usable = st.sampled_from(sorted(COLUMNS.keys() - {"mixed"}))
    levels = draw(st.lists(usable, min_size=bool(labelled), max_size=2 * (labelled is not False)))
    if levels:
        frame = frame.set_index([COLUMNS[n].rename(f"by {i}") for i, n in enumerate(levels)])
    return frame


@cache
def one_of_each():
    """Packed."""
    axes = Figure().subplots()
    axes.plot([1, 2], [3, 4], label="up")
    axes.bar(["a"], [2])
    axes.set(xlabel="x")
    table = pd.DataFrame({name: COLUMNS[name] for name in ("float", "bins", "zoned")})
    square = (("symbol", "x", "real"), ("ratio", 2, 1), ("apply", "Pow", 0, 1))
    values = [
        table.set_index(COLUMNS["text"]),
        COLUMNS["spans"],
        pd.Index(["a", "b"]),
        sparse.eye(3),
        Tensor("torch", "float32", np.ones(2, "f4")),
        Symbolic(square, "x**2"),
        axes,
        [Fraction(1, 3), dt.date(2024, 1, 1), pd.Interval(0, 1)],
        np.array(["2024-01-01"], "M8[D]"),
        np.eye(2),
        np.zeros(2, "i4,f8"),
        2.5,
        {"a": ("b", {1})},
    ]
    return [pack(value) for value in values]
