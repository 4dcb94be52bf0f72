"""Numbers in any container as one array, and how far two arrays are apart."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from numgrade.judge.symbolic import as_number
from numgrade.records.suite import Rule
from numgrade.wire.codecs.frames import Frame
from numgrade.wire.codecs.scalars import Scalar, encode_numpy
from numgrade.wire.codecs.structured import Structured
from numgrade.wire.codecs.symbolic import Symbolic, SymbolicMatrix
from numgrade.wire.codecs.tensors import Tensor

Array = NDArray[Any]
NUMBERS = (bool, int, float, complex, np.floating)
_BLOCK = 2**13


def unwrapped(value: Any) -> Any:
    """Without a container that adds nothing to the answer."""
    if isinstance(value, Tensor):
        return value.values
    if isinstance(value, Structured):
        return value.rows()
    if isinstance(value, SymbolicMatrix):
        return value.entries
    if isinstance(value, np.ndarray) and not value.ndim and value.dtype.kind not in "biufc":
        return value.item() if value.dtype == object else encode_numpy(value[()])
    return value


def as_array(value: Any) -> Array | None:
    """None unless it is a rectangle of numbers. Text is never read as a number."""
    value = unwrapped(value)
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            return as_array(value.tolist())
        return np.asarray(value) if value.dtype.kind in "biufc" else None
    if isinstance(value, NUMBERS):
        array = np.asarray(value)
        return array if array.dtype != object else np.asarray(_to_float(value))
    if isinstance(value, Frame):
        columns = as_array([numeric_column(column.values, exact=False) for column in value.columns])
        if columns is None or not value.columns:
            return None
        return columns.T if value.header or len(columns) > 1 else columns[0]
    if isinstance(value, Scalar) and value.kind == "Fraction":
        return np.asarray(_to_float(*value.fields))
    if isinstance(value, Symbolic):
        return as_array(as_number(value))
    if not isinstance(value, list | tuple):
        return None
    if all(type(item) is float for item in value):
        return np.array(value, dtype=float)
    if all(type(item) is int and -(2**63) <= item < 2**63 for item in value):
        return np.array(value, dtype=np.int64)
    parts = []
    for item in value:
        part = as_array(item)
        if part is None or part.ndim >= 31:
            return None
        parts.append(part)
    if len({part.shape for part in parts}) == 1:
        return np.array(parts)
    # Some numbers bare and some in arrays of one element, as `[b0, X.T @ e]` gives.
    return np.array([p.item() for p in parts]) if all(p.size == 1 for p in parts) else None


def numeric_column(cells: Array, exact: bool = True) -> Array:
    """As numbers, with NaN for what is missing, if it holds nothing else and loses no digit."""
    if cells.dtype != object or not all(c is None or isinstance(c, NUMBERS) for c in cells):
        return cells
    if exact and any(type(item) is int and abs(item) >= 2**53 for item in cells):
        return cells
    return np.array([np.nan if item is None else item for item in cells])


def in_single_precision(array: Array) -> bool:
    """By its dtype or, since `loss.item()` keeps no dtype, by its digits."""
    if array.dtype.kind not in "fc" or array.dtype in (np.float16, np.float32, np.complex64):
        return array.dtype.kind in "fc"
    first = array.flat[0].real
    if abs(first) < 1e38 and np.float32(first) != first:  # settles most at once
        return False
    array = array.reshape(-1)[:: array.size // _BLOCK * 2 + 1]
    with np.errstate(all="ignore"):
        narrow = array.astype(np.complex64 if array.dtype.kind == "c" else np.float32)
        # Round numbers such as 0.75 fit any precision, so they are no evidence.
        digits = np.frexp(array.real)[0] * 2**12
        long = (digits != digits.round()) & (array != array.round()) & np.isfinite(array)
        return bool(long.any()) and np.array_equal(narrow, array, equal_nan=True)


def _to_float(whole: Any, divisor: int = 1) -> float:
    try:
        return float(whole / divisor)
    except OverflowError:
        return float("inf") if whole > 0 else float("-inf")


def excess(got: Array, expected: Array, rule: Rule) -> Array:
    """Each element's error as a multiple of its tolerance, which only `expected` sets."""
    if expected.size <= _BLOCK or got.shape != expected.shape:
        return _excess(got, expected, rule)
    # In blocks, the temporaries stay in the processor's cache.
    ratios = np.empty(expected.shape)
    flat, a, b = ratios.ravel(), got.ravel(), expected.ravel()
    for block in (slice(start, start + _BLOCK) for start in range(0, flat.size, _BLOCK)):
        flat[block] = _excess(a[block], b[block], rule)
    return ratios


def largest_excess(got: Array, expected: Array, rule: Rule) -> float:
    """For arrays of one shape. It needs no array of their size."""
    a, b = got.ravel(), expected.ravel()
    starts = range(0, b.size, _BLOCK)
    return max(float(_excess(a[i : i + _BLOCK], b[i : i + _BLOCK], rule).max()) for i in starts)


def _excess(got: Array, expected: Array, rule: Rule) -> Array:
    whole = expected.dtype.kind in "biu"
    with np.errstate(all="ignore"):
        wanted = expected.astype(np.result_type(expected, float), copy=False)
        relative = rule.rtol * np.abs(wanted)
        floor: Any = rule.atol
        if rule.firm:
            sizes, (least, share) = np.abs(wanted), rule.firm
            floor = np.where(sizes >= least, np.fmin(floor, share * sizes), floor)
        allowed = floor + (np.minimum(relative, 0.25) if whole else relative)
        ratio: Array = np.abs(got - wanted) / allowed
        if whole and got.dtype.kind in "iu":  # above 2**53, different integers share a float
            ratio = np.where((ratio == 0) & (got != expected), 1 / allowed, ratio)
        if np.isnan(ratio).any():
            same = (got == expected) | (np.isnan(got) & np.isnan(wanted))
            ratio = np.where(np.isnan(ratio), np.where(same, 0.0, np.inf), ratio)
    return ratio
