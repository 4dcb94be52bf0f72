"""Values as short text for people."""

import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from numgrade.judge.numbers import as_array
from numgrade.wire.values import Code, Opaque, Table

_MAX_TEXT = 1500
_WHOLE_ROW, _WHOLE_COLUMN, _EDGE = 10, 8, 3


def show(value: Any, depth: int = 0) -> str:
    return shorten(_show(value, depth), _MAX_TEXT)


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]} ..."


def number(value: Any, digits: int = 7) -> str:
    if isinstance(value, float | complex):
        text = f"{value:.{digits}g}"
        return f"{text}.0" if text.lstrip("-").isdigit() else text
    return shorten(repr(value), 200)


def _show(value: Any, depth: int) -> str:
    if depth > 3 and isinstance(value, np.ndarray | list | tuple | dict | set | Table):
        return "..."
    if isinstance(value, np.ndarray):
        if value.size == 0 or value.ndim > 4:
            return f"array of shape {value.shape}"
        text, cut = _array(np.asarray(value), 1 if depth == 0 else None)
        return f"{text}  shape {value.shape}" if cut else text
    if isinstance(value, Opaque):
        return f"<{value.description}>"
    if isinstance(value, Code):
        return value.text
    if isinstance(value, Table):
        if value.names is None:
            return f"Series({show(value.columns[0], depth + 1)})"
        columns = dict(zip(map(str, value.names), value.columns, strict=True))
        return f"DataFrame({show(columns, depth + 1)})"
    if isinstance(value, dict):
        pairs = (f"{show(k, depth + 1)}: {show(v, depth + 1)}" for k, v in value.items())
        return _join("{}", pairs, len(value))
    if (
        isinstance(value, list)
        and len(value) > _WHOLE_ROW
        and (array := as_array(value)) is not None
    ):
        return _show(array, depth)  # cut as the expected array is, so that the two line up
    if isinstance(value, list | tuple | set | frozenset):
        brackets = "[]" if isinstance(value, list) else "()" if isinstance(value, tuple) else "{}"
        return _join(brackets, (show(item, depth + 1) for item in value), len(value))
    return number(value)


def _join(brackets: str, items: Iterable[str], count: int) -> str:
    shown = list(itertools.islice(items, _WHOLE_ROW))
    more = [f"... {count} in all"] if count > len(shown) else []
    return brackets[0] + ", ".join(shown + more) + brackets[1]


def _array(array: Any, indent: int | None) -> tuple[str, bool]:
    """The text, and whether anything was left out. Many times quicker than NumPy's printing."""
    if array.ndim == 0:
        return show(array.item(), 3), False
    cut = len(array) > (_WHOLE_ROW if array.ndim == 1 else _WHOLE_COLUMN)
    kept = np.concatenate([array[:_EDGE], array[-_EDGE:]]) if cut else array
    if array.ndim == 1:
        parts = [number(item) if type(item) is float else show(item, 3) for item in kept.tolist()]
        inner_cut = False
    else:
        rows = [_array(row, indent and indent + 1) for row in kept]
        parts, inner_cut = [text for text, _ in rows], any(was_cut for _, was_cut in rows)
    if cut:
        parts.insert(_EDGE, "...")
    separator = ",\n" + " " * indent if indent and array.ndim > 1 else ", "
    return f"[{separator.join(parts)}]", cut or inner_cut
