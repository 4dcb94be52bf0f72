"""Finds which row answers which, when their order does not count."""

from collections.abc import Sequence

import numpy as np

from numgrade.judge.labels import codes
from numgrade.judge.numbers import Array, excess
from numgrade.records.suite import Rule

_EXACT = Rule(rtol=0, atol=0)


def row_order(columns: Sequence[tuple[Array, Array, Rule]]) -> Array:
    """For each expected row, the row of the answer that goes with it.

    Each entry is the answer's values, the expected ones and their rule, as a flat column or as a
    block of columns. Sorting pairs nearly all rows; only those that it leaves are searched for.
    """
    exact: list[tuple[Array, Array, Rule]] = []
    inexact: list[tuple[Array, Array, Rule]] = []
    count = len(columns[0][1])
    for got, expected, rule in columns:
        if got.dtype.kind in "biufc" and expected.dtype.kind in "biufc":
            block = (got.reshape(count, -1), expected.reshape(count, -1), rule)
            (inexact if expected.dtype.kind in "fc" else exact).append(block)
        else:
            ours, theirs = codes(got, expected)
            exact.append((ours[:, None], theirs[:, None], _EXACT))
    blocks = exact + inexact

    def sorted_rows(side: int) -> Array:
        keys = [column for block in blocks for column in block[side].T]  # type: ignore[union-attr]
        return np.lexsort(keys[::-1])

    def apart(rows: Array, wanted: Array | int) -> Array:
        ratios = [excess(got[rows], want[wanted], rule).max(axis=1) for got, want, rule in blocks]
        # Capped, so that the nearest row is the one that is wrong in fewest columns.
        return np.array(ratios).clip(max=2)

    order = np.empty(count, int)
    order[sorted_rows(1)] = sorted_rows(0)
    unpaired = np.flatnonzero(apart(order, np.arange(count)).max(axis=0) > 1)
    for done, row in enumerate(unpaired.tolist()):
        free = unpaired[done:]
        ratios = apart(order[free], row)
        nearest = (ratios.sum(axis=0) + len(blocks) * (ratios.max(axis=0) > 1)).argmin()
        order[[row, free[nearest]]] = order[[free[nearest], row]]
        if ratios[:, nearest].max() > 1:  # the answer is wrong, however the rest are paired
            break
    return order
