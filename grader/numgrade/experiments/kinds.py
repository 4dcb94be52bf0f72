"""The kinds of input that code most often overlooks, and which of them a case has."""

from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from numgrade.experiments.inputs import owner, slots
from numgrade.records.result import Finding
from numgrade.records.suite import Case
from numgrade.wire.values import unpack

_MOST_ROWS, _MOST_BYTES = 2000, 2**15


def kinds_of(case: Case, only: Container[str] | None = None) -> frozenset[str]:
    """As statements, such as "`X` has one row". `only` picks inputs."""
    inputs = unpack(case.inputs) if case.inputs else {}
    return frozenset(_kinds({n: v for n, v in inputs.items() if only is None or n in only}))


def _kinds(inputs: dict[str, Any]) -> Iterator[str]:
    yield from (f"`{name}` is None" for name, value in inputs.items() if value is None)
    found = slots(inputs)
    # Only the data's proportions matter: a few queries may have any number of features.
    data = next((n for n, slot in found.items() if slot.holder and slot.value.ndim == 2), "")
    if data and 1 < len(found[data].value) < found[data].value.shape[1]:
        yield f"`{data}` has more columns than rows"
    for name, (value, holder) in found.items():
        if holder in ("column", "index"):
            yield from (f"`{owner(name)}` {kind}" for kind in _of_length(len(value), "row"))
            yield from (f"`{name}` {kind}" for kind in _of_values(value) if holder == "column")
        elif holder:
            yield from (f"`{name}` {kind}" for kind in (*_of_shape(value), *_of_values(value)))
        elif type(value) is bool:
            yield f"`{name}` is {value}"
        elif type(value) is str:
            yield from [f"`{name}` is empty"] if not value else []
        else:
            yield f"`{name}` is a single number"
            yield from [f"`{name}` is {'negative' if value else 0}"] if value <= 0 else []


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


def dividing_line(cases: Sequence[tuple[Case, bool]]) -> Iterator[Finding]:
    """The one thing that sets apart the public cases that fail from those that passed."""
    bad, good = ([case for case, passed in cases if passed == side] for side in (False, True))
    if min(len(bad), len(good)) < 2 or any(len(case.inputs) > _MOST_BYTES for case, _ in cases):
        return
    for verb, ours, theirs in (("fails", bad, good), ("passes", good, bad)):
        kinds = frozenset.intersection(*(_remembered(case.inputs) for case in ours))
        kinds = kinds.difference(*(_remembered(case.inputs) for case in theirs))
        if verb == "passes":  # the other kinds' opposites are kinds themselves, or too common
            kinds = frozenset(kind for kind in kinds if "dimension" in kind)
        # Inputs that share a dimension say the same of it.
        if len({kind.rpartition("` ")[2].replace("element", "row") for kind in kinds}) == 1:
            text = f"It {verb} just those public cases in which {min(kinds)}."
            yield Finding("kind of input", text)
            return
