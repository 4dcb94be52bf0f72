"""Whether a function works when an input comes in another shape, type or place."""

import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from numgrade.errors import listed
from numgrade.experiments.bench import Run, Sample, returned
from numgrade.experiments.edits import Edit
from numgrade.experiments.inputs import is_float
from numgrade.judge.compare import compare
from numgrade.judge.diagnose import diagnose, names_the_slip
from numgrade.judge.numbers import as_array
from numgrade.records.result import Finding
from numgrade.wire.codecs.frames import Frame
from numgrade.wire.codecs.tensors import Tensor

_MOST, _RIGHT = 36, 2
_FLAT = "is flat, of shape (n,)"
_RESHAPES = re.compile("is (a column,|flat,|transposed|a diagonal|given a column)|Check their")
_ON_BOTH = "on two inputs that fail, your code"
Change = Callable[[Any], Any]


def _other_forms(sample: Sample, raised: bool) -> list[Edit]:
    """The same numbers, passed otherwise. Most of them can mend only an exception."""
    arrays = {
        name: slot.value
        for name, slot in sample.slots.items()
        if slot.holder in ("array", "tensor") and slot.value.dtype.kind in "biuf"
    }
    vectors = [name for name, array in arrays.items() if array.ndim == 1]
    matrices = [name for name, array in arrays.items() if array.ndim == 2]
    columns = [name for name in matrices if arrays[name].shape[1] == 1]
    whole = [name for name, array in arrays.items() if array.dtype.kind in "iu"]
    bare = [name for name in matrices if not (arrays[name] == 1).all(axis=0).any()]
    counts = [name for name in vectors if is_float(arrays[name]) and not (arrays[name] % 1).any()]
    lists = [name for name, slot in sample.slots.items() if slot.holder == "list"]
    edits = [
        *_each(vectors, lambda v: v[:, None], "a column, of shape (n, 1)", _FLAT),
        *_each(columns, np.ravel, "flat, of shape (n,)", "is a column, of shape (n, 1)"),
        *_each(matrices, lambda v: v.T, "transposed", "is the other way round"),
        *_each(whole, lambda v: v.astype(float), "made of floats", "holds integers"),
        *_each(vectors, np.diag, "a diagonal matrix", "is flat", together=False),
        *_each(bare, _with_ones, "given a column of ones in front", "has none"),
        *(_swapped(sample, *pair) for pair in itertools.combinations(list(sample.inputs)[:5], 2)),
    ]
    if raised:
        edits += (
            *_each(vectors, lambda v: v[None], "a row, of shape (1, n)", _FLAT, together=False),
            *_each(counts, lambda v: v.astype(int), "made of integers", "holds floats"),
            *_each(lists, np.array, "an array", "is a list", raw=True),
            *_each(list(arrays), np.ndarray.tolist, "a list", "is not", raw=True),
            *_unwrapped(sample),
        )
    return edits[:_MOST]


def _each(
    names: list[str],
    change: Change,
    form: str,
    actual: str,
    together: bool = True,
    raw: bool = False,
) -> Iterator[Edit]:
    """Each of the inputs alone, and then all at once."""

    def edit(group: list[str]) -> Edit:
        text = f"{'each of ' * (len(group) > 1)}{listed([f'`{n}`' for n in group])} is {form}"
        when = f"{text}. In this question {'it' if len(group) == 1 else 'each'} {actual}"
        return Edit(text, lambda values: {n: change(values[n]) for n in group}, when, raw=raw)

    names = [name for name in names if name.isidentifier() or not raw]
    yield from (edit([name]) for name in names[:3])
    if together and len(names) > 1:
        yield edit(names)


def _with_ones(matrix: Any) -> Any:
    return np.c_[np.ones(len(matrix), matrix.dtype), matrix]


def _unwrapped(sample: Sample) -> Iterator[Edit]:
    held = {n: as_array(v) for n, v in sample.inputs.items() if isinstance(v, Frame | Tensor)}
    if arrays := {name: array for name, array in held.items() if array is not None}:
        text = f"{listed([f'`{name}`' for name in arrays])} comes as a NumPy array"
        yield Edit(text, lambda values: arrays, f"{text}. In this question it does not", raw=True)


def _swapped(sample: Sample, a: str, b: str) -> Edit:
    text = f"`{a}` and `{b}` are passed in each other's place. Check their order"
    return Edit(text, lambda values: {a: sample.inputs[b], b: sample.inputs[a]}, text, raw=True)


def _counts_off(sample: Sample) -> list[Edit]:
    """For whole-number inputs, whose altered answers are not computed ahead."""

    def edit(name: str, step: int) -> Edit:
        text = f"`{name} {'+' if step > 0 else '-'} 1` is passed for `{name}`"
        return Edit(text, lambda values: {name: values[name] + step}, text)

    names = [name for name, value in sample.values.items() if type(value) is int]
    return [edit(name, step) for name in names[:4] for step in (1, -1)]


def retried(
    run: Run, samples: Sequence[Sample], raised: bool, counts: bool
) -> tuple[list[Finding], list[Any]]:
    """The first form in which the function gives the expected answer for every sample.

    Failing that, another shape in which it raises nothing, with the wrong values that it then
    gives: they may show a second slip. With `counts`, whole numbers are tried one off too.
    """
    values: dict[str, list[Any]] = {}
    grades: dict[str, int] = {}
    edits: dict[str, Edit] = {}
    for number, sample in enumerate(samples):
        forms = _other_forms(sample, raised) + (_counts_off(sample) if counts else [])
        edits = {e.words: e for e in forms if not number or e.words in grades}
        outcomes = sample.outcomes(run, list(edits.values())) if edits else []
        for words, outcome in zip(edits, outcomes, strict=True):
            values.setdefault(words, []).append(returned(outcome))
        grades = {w: min(_grade(sample, values[w][-1]), grades.get(w, _RIGHT)) for w in edits}
        grades = {
            words: grade
            for words, grade in grades.items()
            if grade == _RIGHT or (grade and raised and _RESHAPES.search(words))
        }
    if not grades:
        return [], []
    best = max(grades, key=grades.__getitem__)
    if grades[best] == _RIGHT:
        return [Finding("form", f"{_ON_BOTH} gives the right answer when {edits[best].when}.")], []
    text = f"{_ON_BOTH} stops raising an exception when {edits[best].when}."
    return [Finding("form", text)], values[best]


def _grade(sample: Sample, value: Any) -> int:
    """1 for a wrong answer of the right shape, or one that holds the right answer."""
    if value is None:
        return 0
    difference = compare(value, sample.expected, sample.case.rule)
    if difference.close:
        return _RIGHT
    slip = difference.kind != "value" and diagnose(difference, value, sample.expected, sample.case)
    return int(difference.kind == "value" or names_the_slip(slip or ""))
