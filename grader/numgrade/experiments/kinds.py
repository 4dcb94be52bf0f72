"""The kinds of input that code most often overlooks, and which of them a case has."""

import itertools
from collections.abc import Callable, Container, Iterator, Sequence, Set
from functools import lru_cache
from typing import Any

import numpy as np

from numgrade.experiments.inputs import owner, slots
from numgrade.records.result import Finding
from numgrade.records.suite import Case
from numgrade.wire.values import unpack

_MOST_ROWS, _MOST_BYTES = 2000, 2**15
_ENOUGH = 5
"""Among fewer cases, some number divides them by chance."""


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


def dividing_line(cases: Sequence[tuple[Case, bool]], noun: str) -> Iterator[Finding]:
    """The one thing that sets apart the cases that fail from those that passed."""
    bad, good = ([case for case, passed in cases if passed == side] for side in (False, True))
    if min(len(bad), len(good)) < 2 or any(len(case.inputs) > _MOST_BYTES for case, _ in cases):
        return
    failing, passing = _only(bad, good, _remembered), _only(good, bad, _remembered)
    # The other kinds' opposites are kinds themselves, or too common.
    lines = [("fails", failing), ("passes", {kind for kind in passing if "dimension" in kind})]
    if len(cases) >= _ENOUGH:
        lines += [("passes", _only(good, bad, _numbers)), ("fails", _only(bad, good, _numbers))]
    for verb, kinds in lines:
        # Inputs that share a dimension say the same of it.
        if len({kind.rpartition("` ")[2].replace("element", "row") for kind in kinds}) == 1:
            other = "passes" if verb == "fails" else "fails"
            text = f"Your code {verb} every {noun} in which {min(kinds)}, and {other} the others."
            yield Finding("kind of input", text)
            return


def _only(
    ours: Sequence[Case], theirs: Sequence[Case], kinds: Callable[[bytes], frozenset[str]]
) -> Set[str]:
    shared = frozenset.intersection(*(kinds(case.inputs) for case in ours))
    return shared.difference(*(kinds(case.inputs) for case in theirs))


@lru_cache(maxsize=256)
def _numbers(inputs: bytes) -> frozenset[str]:
    """What code may take for granted: a number of columns, a setting, or an even division."""
    values = {name: slot.value for name, slot in slots(unpack(inputs) if inputs else {}).items()}
    counts = {f"`{name}`": value for name, value in values.items() if type(value) is int}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    found = [f"`{n}` has exactly {a.shape[1]} columns" for n, a in arrays.items() if a.ndim == 2]
    found = [text.replace(" 1 columns", " 1 column") for text in found]
    found += (
        f"`{n}` is {v:g}" for n, v in values.items() if type(v) in (int, float) and v in (0, 1)
    )
    found += (f"`{n}` is square" for n, a in arrays.items() if a.shape == (len(a), len(a)))
    totals = counts | {f"`len({name})`": len(a) for name, a in list(arrays.items())[:1]}
    for (total, n), (part, k) in itertools.product(totals.items(), counts.items()):
        found += [f"{total} is a multiple of {part}"] if total != part and k and n % k == 0 else []
    return frozenset(found)
