"""Says which rows, columns or labels of two frames differ."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from numgrade.judge.difference import Difference, Path, other
from numgrade.judge.labels import cell, codes, key
from numgrade.judge.numbers import Array, excess, numeric_column
from numgrade.judge.show import show
from numgrade.records.suite import Rule

MOST_ROWS = 10**4
"""Beyond this, rows are counted and not matched one by one."""
_MOST_COLUMNS = 5


def unshared(ours: Sequence[Any], theirs: Sequence[Any]) -> tuple[list[int], list[int]]:
    """The positions of the expected items that are missing, and of the answer's extra ones."""

    def beyond(items: Sequence[Any], others: Sequence[Any]) -> list[int]:
        left = Counter(map(repr, map(key, others)))
        found = []
        for position, text in enumerate(map(repr, map(key, items))):
            left[text] -= 1
            found += [position] * (left[text] < 0)
        return found

    return beyond(theirs, ours), beyond(ours, theirs)


def lacks_and_has(what: str, ours: Sequence[Any], theirs: Sequence[Any]) -> str:
    """Such as "lacks the columns ['a'], and should not have ['b']."; empty if none differ."""
    missing, extra = unshared(ours, theirs)
    lacks, has = show([theirs[i] for i in missing]), show([ours[i] for i in extra])
    if missing and extra:
        return f"lacks the {what} {lacks}, and should not have {has}."
    return (
        f"lacks the {what} {lacks}."
        if missing
        else f"should not have the {what} {has}."
        if extra
        else ""
    )


def wrong_row_count(
    ours: list[Array], theirs: list[Array], labels: tuple[list[Any], list[Any]] | None, path: Path
) -> Difference:
    """Both are lists of columns. `labels` are the rows' own, if they mean something."""
    have, want = len(ours[0]), len(theirs[0])
    counts = f"has {have} rows; expected {want}."
    diagnosis = f"The result has the wrong number of rows: too {'many' if have > want else 'few'}."
    if max(have, want) > MOST_ROWS:
        return other(path, diagnosis, counts)
    rows, wanted = _rows(ours), _rows(theirs)
    missing, extra = unshared(rows, wanted)
    if not missing:
        diagnosis = "The result has every expected row, and others."
        if all(None in rows[position] for position in extra):
            diagnosis += " Each of the others has a missing value."
        elif {rows[position] for position in extra} <= set(wanted):
            diagnosis += " The others are duplicates."
    elif not extra and have:
        diagnosis = "The result lacks some rows. Those that it has are right."
    if labels:
        counts += f" It {lacks_and_has('rows', *labels)}"
    elif not missing:
        counts += f" Its extra rows are at the positions {show(extra)}."
    elif not extra:
        counts += f" It lacks the expected rows at the positions {show(missing)}."
    return other(path, diagnosis, counts)


def _rows(columns: list[Array]) -> list[tuple[str | None, ...]]:
    """As text, with numbers cut to the digits that any way of computing them shares."""

    def texts(column: Array) -> list[str | None]:
        if column.dtype.kind in "biuf":
            return [None if x != x else f"{x + 0.0:.7g}" for x in column.tolist()]
        cells = (cell(column, row) for row in range(len(column)))
        return [None if item is None else repr(key(item)) for item in cells]

    return list(zip(*(texts(numeric_column(column)) for column in columns), strict=True))


def wrong_cells(
    columns: Sequence[tuple[Path, tuple[Array, Array, Rule]]], place: Callable[[int], Any]
) -> str:
    """A sentence that lists the wrong rows of each of these wrong columns."""
    listed = []
    for path, (got, expected, rule) in columns[:_MOST_COLUMNS]:
        if got.dtype.kind in "biufc" and expected.dtype.kind in "biufc":
            wrong = excess(got, expected, rule) > 1
        else:
            wrong = np.not_equal(*codes(got, expected))
        rows = np.flatnonzero(wrong)
        which = show([place(int(row)) for row in rows[:5]])[1:-1] + ", ..." * (len(rows) > 5)
        where = "in every row" if wrong.all() else f"in {len(rows)} of {len(wrong)} rows ({which})"
        # Under `up_to`, the cells are not what was compared.
        listed.append(f"{show(path[-1], 1)} {where}" if not rule.up_to else show(path[-1], 1))
    more = f"; and {len(columns) - len(listed)} more" if len(columns) > len(listed) else ""
    return f"The columns that differ: {'; '.join(listed)}{more}."
