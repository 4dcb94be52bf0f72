"""Type, then shape, then values."""

import math
from collections.abc import Iterable
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from numgrade.judge.numbers import NUMBERS, Array, as_array, excess, in_order_of, untable
from numgrade.records.suite import Rule
from numgrade.wire.values import Table


class Difference(Struct, frozen=True):
    """The part of a value that is furthest from what was expected."""

    excess: float
    """The error as a multiple of the tolerance; infinite where no tolerance could help."""
    kind: Literal["type", "shape", "length", "keys", "value"] = "value"
    path: tuple[Any, ...] = ()
    """The keys and positions that lead to the part."""
    got: Any = None
    expected: Any = None

    @property
    def close(self) -> bool:
        return self.excess <= 1


SAME = Difference(0.0)


def compare(got: Any, expected: Any, rule: Rule, path: tuple[Any, ...] = ()) -> Difference:
    if isinstance(expected, Table) and isinstance(got, Table) and expected.names and got.names:
        return compare(_by_name(got), _by_name(expected), Rule(rule.rtol, rule.atol), path)
    got, expected = _unwrapped(got), _unwrapped(expected)
    if isinstance(expected, dict):
        return _compare_dicts(got, expected, rule, path)
    if isinstance(expected, set | frozenset):
        return _compare_items(got, list(expected), Rule(rule.rtol, rule.atol, True), path)
    if type(expected) is int and type(got) is int:
        return _compare_integers(got, expected, rule, path)
    # A tuple is a record, such as (count, norm): each part keeps its own kind of tolerance.
    numbers = None if _is_record(expected) else as_array(expected)
    if numbers is not None:
        return _compare_numbers(got, numbers, rule, path)
    expected = untable(expected)
    if isinstance(expected, list | tuple | np.ndarray):
        return _compare_items(got, list(expected), rule, path)
    if type(got) is not type(expected):
        return Difference(math.inf, "type", path, got, expected)
    return SAME if got == expected else Difference(math.inf, "value", path, got, expected)


def _unwrapped(value: Any) -> Any:
    is_box = isinstance(value, np.ndarray) and value.dtype == object and not value.ndim
    return value.item() if is_box else value


def _is_record(value: Any) -> bool:
    if isinstance(value, tuple):
        return True
    if not isinstance(value, list):
        return False
    return not all(
        isinstance(item, list) or (isinstance(item, NUMBERS) and not _is_huge(item))
        for item in value
    )


def _is_huge(number: Any) -> bool:
    return type(number) is int and number.bit_length() > 63


def _by_name(table: Table) -> dict[str, Any]:
    return dict(zip(map(str, table.names or ()), table.columns, strict=True))


def _worst(differences: Iterable[Difference]) -> Difference:
    """The first part that fails, since later ones often follow from it; else the closest call."""
    parts = list(differences)
    worst = max((part.excess for part in parts), default=0.0)
    first = next((part for part in parts if not part.close), SAME)
    return Difference(worst, first.kind, first.path, first.got, first.expected)


def _compare_dicts(
    got: Any, expected: dict[Any, Any], rule: Rule, path: tuple[Any, ...]
) -> Difference:
    if not isinstance(got, dict):
        return Difference(math.inf, "type", path, got, expected)
    if got.keys() != expected.keys():
        return Difference(math.inf, "keys", path, got, expected)
    return _worst(compare(got[key], part, rule, (*path, key)) for key, part in expected.items())


def _compare_integers(got: int, expected: int, rule: Rule, path: tuple[Any, ...]) -> Difference:
    if got == expected:
        return SAME
    ratio = min(abs(got - expected), 10**300) / rule.atol if rule.atol else math.inf
    return Difference(ratio, "value", path, got, expected)


def _compare_numbers(got: Any, expected: Array, rule: Rule, path: tuple[Any, ...]) -> Difference:
    array = as_array(list(got) if rule.any_order and isinstance(got, set) else got)
    if array is None:
        return Difference(math.inf, "type", path, got, expected)
    if array.shape != expected.shape:
        number = expected.ndim == 0 and array.size == 1
        column = expected.ndim == 1 and array.shape == (len(expected), 1)
        # np.matrix cannot be flat, so either way up it is a vector.
        row = (
            expected.ndim == 1 and isinstance(got, np.matrix) and array.shape == (1, len(expected))
        )
        boxed = isinstance(got, list | tuple) and expected.shape == (len(array),) == (array.size,)
        if not (number or column or row or boxed):
            return Difference(math.inf, "shape", path, array, expected)
        array = array.reshape(expected.shape)
    if not expected.size:
        return SAME
    if rule.any_order and expected.ndim:
        array = in_order_of(array, expected, rule)
    return Difference(float(excess(array, expected, rule).max()), "value", path, array, expected)


def _compare_items(got: Any, expected: list[Any], rule: Rule, path: tuple[Any, ...]) -> Difference:
    got = untable(got)
    if isinstance(got, np.matrix):
        got = np.asarray(got)[0] if len(got) == 1 != len(expected) else np.asarray(got)
    if isinstance(got, np.ndarray) and got.ndim:
        got = got.tolist() if got.ndim == 1 else got
    elif not isinstance(got, list | tuple) and not (
        rule.any_order and isinstance(got, set | frozenset)
    ):
        return Difference(math.inf, "type", path, got, expected)
    if len(got) != len(expected):
        return Difference(math.inf, "length", path, got, expected)
    inner = Rule(rule.rtol, rule.atol)
    if not rule.any_order:
        pairs = enumerate(zip(got, expected, strict=True))
        return _worst(compare(item, part, inner, (*path, index)) for index, (item, part) in pairs)

    # Sorted alike, the right partner is nearly always the first one tried.
    free = sorted(got, key=repr, reverse=True)
    matches = []
    for part in sorted(expected, key=repr):
        for index in reversed(range(len(free))):
            if (difference := compare(free[index], part, inner, path)).close:
                matches.append(difference)
                del free[index]
                break
        else:
            return Difference(math.inf, "value", path, got, expected)
    return _worst(matches)
