"""Names the kind of slip with no help from the instructor.

Every sentence here is fixed text, so all may be shown for hidden cases. A pattern is only claimed
on enough evidence: with one whole number, any wrong answer is off by some factor and some offset.
"""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from numgrade.judge.compare import compare
from numgrade.judge.difference import Difference
from numgrade.judge.numbers import Array, excess
from numgrade.records.suite import Rule
from numgrade.wire.codecs.record import is_numeric

Close = Callable[[Any], bool]
_REORDERED = "The right values are there, in another order."
_SAMPLE = 4096


def diagnose(
    difference: Difference,
    got: Any,
    expected: Any,
    rule: Rule,
    sizes: Callable[[], Collection[int]],
) -> str:
    """`got` and `expected` are the whole values. `sizes` gives the inputs' numbers of rows."""
    part, wanted = difference.got, difference.expected
    if difference.diagnosis or difference.kind == "other":
        return difference.diagnosis
    if difference.kind == "type":
        if part is None:
            return (
                "A value is None."
                if difference.path
                else "It returned None. Is a `return` missing?"
            )
        return "The result has the wrong type."
    if difference.kind == "keys":
        return "The result has the wrong keys."
    if difference.kind == "length":
        return "The result has the wrong number of items."
    if difference.kind == "shape":
        return _shape(part, wanted, difference.rule)
    if isinstance(expected, list | tuple) and len(expected) <= 50 and not rule.any_order:  # noqa: SIM102
        if compare(got, expected, replace(rule, any_order=True)).close:
            return _REORDERED
    if difference.numeric:
        with np.errstate(all="ignore"):
            part = part.astype(np.result_type(part, float), copy=False)
            return _values(part, wanted, difference.rule, sizes)
    return ""


def diagnose_together(differences: Sequence[Difference]) -> str:
    """A pattern that single numbers show only across cases."""
    numbers = [
        d for d in differences if d.kind == "value" and _numeric(d) and np.ndim(d.expected) == 0
    ]
    if len(numbers) < max(2, len(differences)) or len({d.path for d in numbers}) > 1:
        return ""
    got = np.array([complex(d.got) for d in numbers])
    expected = np.array([complex(d.expected) for d in numbers])
    rule = min((d.rule for d in numbers), key=lambda rule: rule.atol)
    with np.errstate(all="ignore"):
        return _constant(got, expected, _closeness(expected, rule))


def _numeric(difference: Difference) -> bool:
    pair = (difference.got, difference.expected)
    return all(is_numeric(v) or (type(v) is int and abs(v) < 2**53) for v in pair)


def _closeness(expected: Array, rule: Rule) -> Close:
    return lambda candidate: bool(excess(np.asarray(candidate), expected, rule).max() <= 1)


def _shape(got: Array, expected: Array, rule: Rule) -> str:
    if expected.size and got.T.shape == expected.shape and _closeness(expected, rule)(got.T):
        return "The result is transposed."
    if expected.ndim == 0:
        return "The result has the wrong shape: a single number is expected."
    if got.ndim == expected.ndim:
        gaps = [a - b for a, b in zip(got.shape, expected.shape, strict=True)]
        if sum(map(abs, gaps)) == 1 and got.ndim <= 2:
            what = "element" if got.ndim == 1 else "row" if gaps[0] else "column"
            amount = "many" if sum(gaps) > 0 else "few"
            return f"The result has the wrong shape: one {what} too {amount}."
    if expected.ndim == 1 and got.shape == expected.shape * 2:
        return "The result has the wrong shape: a square. Did a column meet a flat vector?"
    return "The result has the wrong shape."


def _values(got: Array, expected: Array, rule: Rule, sizes: Callable[[], Collection[int]]) -> str:
    if (np.isnan(got) & ~np.isnan(expected)).any():
        return "The result contains NaN."
    if (np.isinf(got) & ~np.isinf(expected)).any():
        return "The result contains an infinity."
    if got.ndim == 2 and got.shape[0] == got.shape[1] and _closeness(expected, rule)(got.T):
        return "The result is transposed."
    ratios = np.asarray(excess(got, expected, rule))
    wrong = int((ratios > 1).sum())
    if got.size > _SAMPLE:  # a pattern in this many elements, the worst among them, is no accident
        sample = np.append(np.linspace(0, got.size - 1, _SAMPLE, dtype=int), ratios.argmax())
        got, expected = got.ravel()[sample], expected.ravel()[sample]
    close = _closeness(expected, rule)
    if close(-got):
        return "The sign is flipped."
    fractional = bool((expected + 0.0 != np.round(expected + 0.0)).any())
    if fractional or wrong > 2:
        if close(got / 2):
            return "The result is off by a constant factor: it is twice what it should be."
        if close(got * 2):
            return "The result is off by a constant factor: it is half what it should be."
        if any(close(got / n) or close(got * n) for n in sizes() if n > 2):
            return "The result is off by a constant factor: n, the number of rows. A sum or a mean?"
    if fractional and got.any() and (rounding := _rounding(got, expected)):
        return rounding
    if wrong > 1 and (
        constant := _constant(got.ravel(), expected.ravel(), _closeness(expected.ravel(), rule))
    ):
        return constant
    if wrong == 1 and got.size > 1:
        return "One element is wrong; the rest are right."
    # Few distinct values, such as labels, are in another order by mere chance.
    if wrong > 1 and got.size <= _SAMPLE and (fractional or len(np.unique(expected)) > 2):
        order = np.sort(expected + 0.0, axis=None)
        if _closeness(order, rule)(np.sort(got, axis=None)):
            return _REORDERED
    return ""


def _rounding(got: Array, expected: Array) -> str:
    if "c" in (got.dtype.kind, expected.dtype.kind):
        return ""
    expected = expected.astype(float)
    for digits in range(9):
        scale = 10.0**digits
        if np.abs(got * scale - np.round(got * scale)).max() > 1e-6:
            continue
        # With whole numbers or tenths, one or two values can agree by chance.
        if digits < 2 and np.count_nonzero(got) < 2 and np.abs(expected).max() < 10 / scale:
            return ""
        for cut in (np.round, np.trunc, np.floor):
            if np.abs(got * scale - cut(expected * scale)).max() < 1e-6:
                if digits == 0:
                    return "The values are rounded or truncated. Are they in an integer array?"
                return "The values are rounded or truncated. Return them in full."
    return ""


def _constant(got: Array, expected: Array, close: Close) -> str:
    """A factor or an offset, of which two fractional values or three whole ones are evidence."""
    distinct = np.unique(expected)
    if len(distinct) < (3 if (distinct + 0.0 == np.round(distinct + 0.0)).all() else 2):
        return ""
    largest = np.abs(expected + 0.0).argmax()
    offset = close(got - (got[largest] - expected[largest]))
    factor = np.count_nonzero(distinct) > 1 and close(got / (got[largest] / expected[largest]))
    if offset == factor:
        return ""
    return f"The result is off by a constant {'offset' if offset else 'factor'}."
