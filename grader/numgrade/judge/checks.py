"""Cases that are judged by a `check` or a `measure`, in place of a comparison."""

import math
from typing import Any

import numpy as np
from msgspec.structs import replace

from numgrade.judge.difference import SAME, Difference, Path, worst
from numgrade.judge.kinds import wrong_kind
from numgrade.judge.numbers import as_array
from numgrade.records.suite import Rule
from numgrade.wire.codecs.frames import Column, Frame
from numgrade.wire.codecs.record import is_numeric, objects
from numgrade.wire.codecs.tensors import Tensor


def conformed(got: Any, expected: Any) -> Any:
    """`got` in the container that the reference uses, which the expression was written for.

    Otherwise `value ** 2` would fail a list, and `value == y` would make a square of a column.
    """
    if isinstance(expected, dict) and isinstance(got, dict):
        return {key: conformed(part, expected.get(key)) for key, part in got.items()}
    if type(expected) is tuple and isinstance(got, list | tuple) and len(got) == len(expected):
        return tuple(map(conformed, got, expected))
    is_vector = isinstance(expected, Frame) and expected.kind == "Series"
    array, wanted = _as_any_array(got), _as_any_array(expected)
    if array is None or wanted is None:
        return got
    if array.shape != wanted.shape and np.squeeze(array).shape == np.squeeze(wanted).shape:
        array = array.reshape(wanted.shape)
    elif wanted.ndim == 1 and array.shape[1:] == (1,):
        array = array.ravel()
    if isinstance(expected, Tensor) and is_numeric(array):
        same_kind = array.dtype.kind == wanted.dtype.kind == "f"
        array = array.astype(wanted.dtype) if same_kind else array
        return Tensor("jax" if expected.kind == "jax" else "torch", array.dtype.name, array)
    if is_vector and array.shape == wanted.shape:
        labelled = isinstance(got, Frame) and got.index and got.index[0].values.dtype.kind != "i"
        kind = "object" if array.dtype == object else ""
        return replace(
            expected, columns=[Column(array, kind)], index=(got if labelled else expected).index
        )
    if isinstance(expected, list | int | float | complex):
        return array.tolist()
    return array if isinstance(expected, np.ndarray | np.floating) else got


def _as_any_array(value: Any) -> Any:
    if (array := as_array(value)) is not None:
        return array
    if isinstance(value, Frame) and len(value.columns) == 1:
        return value.columns[0].values
    if isinstance(value, list | tuple) and all(type(item) is str for item in value):
        return objects(list(value))
    return value if isinstance(value, np.ndarray) else None


def wrong_form(got: Any, expected: Any, rule: Rule, path: Path = ()) -> Difference:
    """What the expression should not be trusted with, since NumPy would broadcast it."""
    if difference := wrong_kind(got, expected, rule, path):
        return difference
    if type(expected) is type(got) is dict and got.keys() == expected.keys():
        return worst(wrong_form(got[k], expected[k], rule.part(k), (*path, k)) for k in got)
    if type(expected) is tuple and isinstance(got, list | tuple) and len(got) == len(expected):
        pairs = enumerate(zip(got, expected, strict=True))
        return worst(wrong_form(a, b, rule.part(i), (*path, i)) for i, (a, b) in pairs)
    if got is None and expected is not None:
        return Difference(math.inf, "type", path, got, expected)
    ours, theirs = as_array(conformed(got, expected)), as_array(expected)
    if ours is not None and theirs is not None and ours.ndim != theirs.ndim and theirs.size:
        return Difference(math.inf, "shape", path, ours, theirs, rule)
    return SAME
