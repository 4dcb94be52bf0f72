"""The kinds of input that code most often overlooks, and which of them a case has."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from numgrade.experiments.inputs import owner, slots
from numgrade.records.result import Finding
from numgrade.records.suite import Case
from numgrade.wire.values import unpack

_MOST_ROWS = 2000


def kinds_of(case: Case) -> frozenset[str]:
    """As statements, such as "`X` has one row"."""
    return frozenset(_kinds(unpack(case.inputs)) if case.inputs else ())


def _kinds(inputs: dict[str, Any]) -> Iterator[str]:
    yield from (f"`{name}` is None" for name, value in inputs.items() if value is None)
    for name, (value, holder) in slots(inputs).items():
        if holder in ("column", "index"):
            yield from (f"`{owner(name)}` {kind}" for kind in _of_length(len(value), "row"))
            yield from (f"`{name}` {kind}" for kind in _of_values(value) if holder == "column")
        elif holder:
            yield from (f"`{name}` {kind}" for kind in (*_of_shape(value), *_of_values(value)))
        elif type(value) is bool:
            yield f"`{name}` is {value}"
        elif type(value) is str:
            yield from [f"`{name}` is empty"] if not value else []
        elif value <= 0:
            yield f"`{name}` is {'negative' if value else 0}"


def _of_length(length: int, unit: str) -> Iterator[str]:
    if length < 2:
        yield f"has one {unit}" if length else "is empty"


def _of_shape(array: Any) -> Iterator[str]:
    yield f"has {array.ndim} dimension{'s' * (array.ndim > 1)}"
    yield from _of_length(len(array), "row" if array.ndim > 1 else "element")
    if array.ndim == 2:
        rows, columns = array.shape
        yield "has one column" if columns == 1 else "has more than one column"
        if columns > 2:
            yield "has more than two columns"
        if 1 < rows < columns:
            yield "has more columns than rows"
        if 1 < rows <= _MOST_ROWS and len({row.tobytes() for row in array}) < rows:
            yield "has repeated rows"


def _of_values(array: Any) -> Iterator[str]:
    if array.dtype.kind in "iuc" and array.size:
        yield "holds complex numbers" if array.dtype.kind == "c" else "holds integers"
    if array.dtype.kind == "f" and array.size:
        yield "holds floats"
        if not np.isfinite(array).all():
            yield "has missing or infinite values"


@lru_cache(maxsize=256)
def _remembered(inputs: bytes) -> frozenset[str]:
    return kinds_of(Case("", False, inputs=inputs))


def dividing_line(failed: Sequence[Case], passed: Sequence[Case]) -> Iterator[Finding]:
    """What the public cases that fail have in common, if one thing sets them apart."""
    if len(failed) > 1 and len(passed) > 1:
        kinds = frozenset.intersection(*(_remembered(case.inputs) for case in failed))
        kinds = kinds.difference(*(_remembered(case.inputs) for case in passed))
        # Inputs that share a dimension say the same of it.
        if len({kind.rpartition("` ")[2].replace("element", "row") for kind in kinds}) == 1:
            text = f"It fails just those public cases in which {min(kinds)}."
            yield Finding("kind of input", text)
