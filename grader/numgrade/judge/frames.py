"""Lines up two frames' columns and labels."""

from typing import Any

import numpy as np

from numgrade.judge import tables
from numgrade.judge.difference import Difference, Path, other, unlike
from numgrade.judge.labels import cell, codes, key
from numgrade.judge.numbers import Array, as_array, excess, numeric_column
from numgrade.judge.pairing import row_order
from numgrade.judge.show import show
from numgrade.records.suite import Rule
from numgrade.wire.codecs.frames import Column, Frame
from numgrade.wire.codecs.record import objects

Pair = tuple[Array, Array, Rule]
_LABELS = Rule(atol=0)


def column_names(frame: Frame) -> list[Any]:
    """As a student would index the frame. A series has one column, with no name."""
    return [_label(frame.header, number) for number in range(len(frame.columns))]


def row_label(frame: Frame, row: int) -> Any:
    levels = meaningful(frame.index)
    return _label(levels, row) if levels else row


def as_dict(series: Frame) -> dict[Any, Any]:
    values = series.columns[0].values
    return {key(_label(series.index, row)): cell(values, row) for row in range(series.length)}


def as_series(items: dict[Any, Any]) -> Frame:
    labels = Column(objects(list(items)), name="key")
    return Frame("Series", [Column(objects(list(items.values())))], [labels], [])


def paired_columns(
    got: Any, expected: Frame, rule: Rule, path: Path
) -> list[tuple[Path, Pair]] | Difference:
    """Each expected column beside the answer's, row for row; or why there is no such pairing."""
    columns = _columns(got, expected, path)
    if isinstance(columns, Difference):
        return columns
    if len(columns[0] if columns else ()) != expected.length and columns:
        labelled = isinstance(got, Frame) and meaningful(got.index) and meaningful(expected.index)
        named = (_row_labels(got), _row_labels(expected)) if labelled else None
        return tables.wrong_row_count(columns, [c.values for c in expected.columns], named, path)
    paths = [(*path, name) if expected.header else path for name in column_names(expected)]
    pairs = [
        (
            numeric_column(ours),
            numeric_column(theirs.values),
            rule.part(at[-1]) if at != path else rule,
        )
        for ours, theirs, at in zip(columns, expected.columns, paths, strict=True)
    ]
    labels: list[Pair] = []
    if isinstance(got, Frame) and got.index and meaningful(expected.index):
        labels = _levels(got, expected)
        if not labels or got.length != expected.length:
            return _mislabelled(got, expected, path)
    # Values without their labels are told apart only by their order.
    if rule.any_order and expected.length and (labels or not meaningful(expected.index)):
        order = row_order(labels + pairs) if labels + pairs else np.arange(0)
        labels, pairs = ([(a[order], b, r) for a, b, r in group] for group in (labels, pairs))
    if not all(_same_labels(*level) for level in labels):
        return _mislabelled(got, expected, path)
    return list(zip(paths, pairs, strict=True))


def _columns(got: Any, expected: Frame, path: Path) -> list[Array] | Difference:
    if isinstance(got, Frame) and got.header and expected.header:
        ours, theirs = (_numbered(column_names(frame)) for frame in (got, expected))
        if ours.keys() != theirs.keys():
            names = tables.lacks_and_has("columns", column_names(got), column_names(expected))
            return other(path, "The result has the wrong columns.", names)
        return [got.columns[ours[name]].values for name in theirs]
    if isinstance(got, Frame):
        columns = [column.values for column in got.columns]
    else:
        array = got if isinstance(got, np.ndarray) else as_array(got)
        if array is None and isinstance(got, list | tuple):
            is_rows = len(expected.columns) > 1 and all(
                isinstance(row, list | tuple) and len(row) == len(expected.columns) for row in got
            )
            cells = [item for row in got for item in row] if is_rows else list(got)
            array = objects(cells).reshape(len(got), -1)
        if array is None or array.ndim > 2:
            return unlike("type", path, got, expected)
        columns = list(np.asarray(array).T) if array.ndim == 2 else [array.reshape(-1)]
    if len(columns) != len(expected.columns):
        counts = f"has {len(columns)} columns; expected {len(expected.columns)}."
        return other(path, "The result has the wrong number of columns.", counts)
    return columns


def _numbered(names: list[Any]) -> dict[tuple[str, int], int]:
    """Each column's position, by its name and how many before it have that name."""
    seen: dict[str, int] = {}
    found = {}
    for position, name in enumerate(names):
        label = key(name)
        text = str(int(label) if isinstance(label, float) and label.is_integer() else label)
        seen[text] = seen.get(text, 0) + 1
        found[text, seen[text]] = position
    return found


def _label(levels: list[Column], row: int) -> Any:
    cells = tuple(cell(level.values, row) for level in levels)
    return cells[0] if len(cells) == 1 else cells


def meaningful(index: list[Column]) -> list[Column]:
    """The levels that are more than leftover row numbers."""
    levels = [
        level
        for level in index
        if level.name is not None
        or level.dtype == "category"
        or level.values.dtype.kind not in "iu"
    ]
    return levels or (index if len(index) > 1 else [])


def _levels(got: Frame, expected: Frame) -> list[Pair]:
    """Empty if the answer has another number of levels."""
    wanted = meaningful(expected.index)
    if len(got.index) == len(expected.index):
        kept = set(map(id, wanted))
        ours = [a for a, b in zip(got.index, expected.index, strict=True) if id(b) in kept]
    else:
        ours = got.index if len(got.index) == len(wanted) else meaningful(got.index)
    if len(ours) != len(wanted):
        return []
    return [
        (numeric_column(a.values), numeric_column(b.values), _LABELS)
        for a, b in zip(ours, wanted, strict=True)
    ]


def _same_labels(got: Array, expected: Array, rule: Rule) -> bool:
    if expected.dtype.kind == "f" and got.dtype.kind in "iuf":  # as 0.1 * 3 is the label 0.3
        size = np.abs(expected[np.isfinite(expected)]).max(initial=0)
        return bool((excess(got, expected, Rule(1e-12, 1e-15 * size)) <= 1).all())
    ours, theirs = codes(got, expected)
    return np.array_equal(ours, theirs)


def _row_labels(frame: Frame) -> list[Any]:
    return [_label(frame.index, row) for row in range(min(frame.length, tables.MOST_ROWS))]


def _mislabelled(got: Frame, expected: Frame, path: Path) -> Difference:
    ours, theirs = _row_labels(got), _row_labels(expected)
    message = f"has the row labels {show(ours)}; expected {show(theirs)}."
    diagnosis = "The result has the wrong row labels."
    if not meaningful(got.index) and got.index[0].dtype == "range":
        diagnosis = "The result has row numbers where its labels should be."
    elif sorted(map(str, map(key, ours))) == sorted(map(str, map(key, theirs))):
        diagnosis = "The result has the right row labels, in another order."
    elif expected.length <= tables.MOST_ROWS:
        message = tables.lacks_and_has("row labels", ours, theirs) or message
    return other(path, diagnosis, message)
