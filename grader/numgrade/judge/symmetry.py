"""`up_to`: answers that differ only by a sign, a scale or the names of their groups."""

import numpy as np

from numgrade.judge.labels import codes
from numgrade.judge.numbers import Array
from numgrade.records.suite import Rule


def matched(got: Array, expected: Array, rule: Rule) -> Array:
    """`got` times whichever sign or scale brings it nearest to `expected`."""
    axis = _within(expected, rule)
    with np.errstate(all="ignore"):
        ours, our_size = _unit(got, axis)
        theirs, their_size = _unit(expected, axis)
        overlap = (ours.conj() * theirs).sum(axis, keepdims=True)
        if rule.up_to == "sign":  # for complex numbers, a phase
            factor = overlap / np.abs(overlap)
        else:
            length = (np.abs(ours) ** 2).sum(axis, keepdims=True)
            factor = overlap / length * (their_size / our_size)
        scaled: Array = got * np.where(np.isfinite(factor) & (factor != 0), factor, 1)
    return scaled


def upright(rows: Array, rule: Rule) -> Array:
    """Each row with a sign or scale that depends on that row alone, so that rows can be paired."""
    with np.errstate(all="ignore"):
        flat = rows.reshape(len(rows), -1) + 0.0
        along = flat @ np.sqrt(np.arange(2, flat.shape[1] + 2) + 0.1)
        factor = along / np.abs(along) if rule.up_to == "sign" else along
        turned: Array = flat / np.where(np.isfinite(factor) & (factor != 0), factor, 1)[:, None]
    return turned


def same_groups(got: Array, expected: Array, rule: Rule) -> bool:
    """Whether the two sets of labels divide the items alike."""
    if _within(expected, rule) is not None:
        pairs = zip(*(a if rule.each == "row" else a.T for a in (got, expected)), strict=True)
        return all(same_groups(a, b, Rule()) for a, b in pairs)
    [ours], [theirs] = codes(got.ravel()), codes(expected.ravel())
    together = np.unique(ours * len(theirs) + theirs)
    return len(together) == len(np.unique(ours)) == len(np.unique(theirs))


def _within(expected: Array, rule: Rule) -> int | None:
    """The axis that one factor holds along; None if one holds for everything."""
    return {"row": -1, "column": -2}.get(rule.each) if expected.ndim > 1 else None


def _unit(array: Array, axis: int | None) -> tuple[Array, Array]:
    finite = np.where(np.isfinite(array), array.astype(np.result_type(array, float)), 0)
    size = np.abs(finite).max(axis, keepdims=True)
    return finite / size, size
