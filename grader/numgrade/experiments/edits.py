"""The changes that are made to inputs, each with the words that tell a student of it."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from numgrade.errors import listed
from numgrade.experiments.inputs import Dimension, Slot, Values, is_float, owner

_MOST = 100

Entry = tuple[str, str, str]
"""A formula, what it makes of an input, and what is then true if that is a simpler problem."""
_FLOATS = (
    ("0.0", "`{v}` = 0", "`{v}` is 0"),
    ("1.0", "`{v}` = 1", "`{v}` is 1"),
    *(
        (formula, "", "")
        for formula in (
            *("2 * {v}", "{v} / 2", "{v} ** 2", "{v} ** 0.5", "-{v}", "1 / {v}", "1 - {v}"),
            *("{v} * {n}", "{v} / {n}", "{v} * 2 * {n}", "{v} / (2 * {n})", "{v} * 2 / {n}"),
            *("{v} * 2 ** 0.5", "{v} / 2 ** 0.5", "({v} / 2) ** 0.5", "{v} // 1"),
            *("4 * {v}", "{v} / 4", "1 / (2 * {v}) ** 0.5"),
        )
    ),
)
_INTEGERS = (
    ("{v} - 1", "", ""),
    ("{v} + 1", "", ""),
    ("1", "`{v}` = 1", "`{v}` is 1"),
    ("0", "`{v}` = 0", ""),
)
_ARRAYS = (
    ("-{v}", "", ""),
    ("{v} ** 2", "", ""),
    ("{v} - {v}.mean(0)", "`{v}` less its mean", "`{v}` has mean 0"),
    ("({v} - {v}.mean(0)) / {v}.std(0)", "`{v}` standardised", "`{v}` is standardised"),
    ("np.trunc({v})", "`{v}` cut to whole numbers", ""),
)
_POSITIVE = (
    ("{v} ** 0.5", "", ""),
    ("1 / {v}", "", ""),
    ("{v} / {v}.sum()", "`{v}` scaled to sum to 1", "`{v}` sums to 1"),
)
_INTERCEPTS = (
    ("np.roll({v}, 1)", "`{v}` with its last element taken as the intercept", ""),
    ("np.r_[0, {v}[1:]]", "`{v}` with an intercept of 0", "the first element of `{v}` is 0"),
)
_LABELS = (("1 - {v}", "", ""), ("2 * {v} - 1", "`{v}` as -1 and 1", ""))
_MATRICES = (
    ("np.c_[np.ones(len({v})), {v}]", "`{v}` with a column of ones in front", ""),
    ("{v}.T", "`{v}` transposed", ""),
)
_SLICES = (
    (slice(1), ":1", "only the first {unit} of {names}"),
    (slice(-1), ":-1", "all but the last {unit} of {names}"),
    (slice(1, None), "1:", "all but the first {unit} of {names}"),
    (slice(-1, None), "-1:", "only the last {unit} of {names}"),
    (slice(2), ":2", "only the first two {unit}s of {names}"),
    (slice(None, None, -1), "::-1", "the {unit}s of {names} in reverse order"),
)
# A step on a mean where a sum was meant, and the like, shows in two numbers at once.
_TOGETHER = (("{v} / {n}", "{v} * {n}"), ("2 * {v}", "{v} / 2"))


@dataclass(frozen=True)
class Edit:
    words: str
    """To follow "the right answer for". No two edits of one question have the same."""
    make: Callable[[Values], Values]
    """The values that change."""
    when: str = ""
    """What is true of the new inputs, if they are a special case of the problem."""
    expressions: Mapping[str, str] = field(default_factory=dict)
    """The same change in an instructor's terms, by input. Empty if it has no short form."""
    fixes: bool = False
    """Whether it puts a constant in an input's place."""
    raw: bool = False
    """Whether `make` gives whole inputs, which are not to be put back in their containers."""

    @property
    def simplifies(self) -> bool:
        """Whether it leaves less to compute, so that code with a step missing may get it right."""
        return self.fixes or bool(self.when) or self.words.startswith("only ")


def alterations(example: Mapping[str, Slot], dimensions: Sequence[Dimension]) -> list[Edit]:
    """The inputs that a slip may in effect be working with, likeliest first."""
    rows = dimensions[0] if dimensions else None
    arrays = {name: s for name, s in example.items() if s.holder not in ("", "index")}
    edits = itertools.chain(
        _of_numbers(example, rows),
        (edit for dimension in dimensions[:4] for edit in _of_slices(example, dimension)),
        _of_pairs(example, dimensions),
        *(_of_array(name, slot, _constants(name, dimensions)) for name, slot in arrays.items()),
    )
    return list(itertools.islice(edits, _MOST))


def by_formula(
    name: str, slot: Slot, formula: str, words: str = "", when: str = "", n: Dimension | None = None
) -> Edit:
    """`formula` is in `{v}`, the input, and `{n}`, the size of that dimension."""
    text = formula.format(v=name, n=n and n.length)
    portable = slot.holder in ("", "array") or (slot.holder == "tensor" and "np." not in formula)
    return Edit(
        words.format(v=name) or f"`{text}` in place of `{name}`",
        lambda values: {name: _function(formula)(values[name], n and n.size(values))},
        when.format(v=name),
        {name: text} if portable and name.isidentifier() else {},
        fixes="{v}" not in formula or formula.startswith("0 *"),
    )


def _swapped(a: str, b: str) -> Edit:
    return Edit(
        f"`{a}` and `{b}` swapped",
        lambda values: {a: values[b], b: values[a]},
        expressions={a: b, b: a} if a.isidentifier() and b.isidentifier() else {},
    )


def named(dimension: Dimension) -> str:
    return listed([*dict.fromkeys(f"`{owner(axis.slot)}`" for axis in dimension.axes)])


@cache
def _function(formula: str) -> Any:
    """Formulas are this package's own text, so what is said of one is what was done."""
    return eval(f"lambda v, n: {formula.format(v='v', n='n')}", {"np": np})


def _of_numbers(example: Mapping[str, Slot], rows: Dimension | None) -> Iterator[Edit]:
    table = {float: _FLOATS, int: _INTEGERS, bool: (("not {v}", "", ""),)}
    for name, slot in example.items():
        for formula, words, when in table.get(type(slot.value), ()):
            if rows or "{n}" not in formula:
                yield by_formula(name, slot, formula, words, when, rows)
    floats = [name for name, slot in example.items() if type(slot.value) is float]
    for names in itertools.permutations(floats, 2) if rows and len(floats) <= 3 else ():
        for formulas in _TOGETHER:
            pairs = zip(names, formulas, strict=True)
            yield _both(*(by_formula(name, example[name], f, n=rows) for name, f in pairs))


def _both(first: Edit, second: Edit) -> Edit:
    whole = first.expressions and second.expressions
    return Edit(
        f"{first.words}, and {second.words}",
        lambda values: first.make(values) | second.make(values),
        expressions={**first.expressions, **second.expressions} if whole else {},
    )


def _constants(name: str, dimensions: Sequence[Dimension]) -> list[Entry]:
    """Unit weights make a simpler problem. Zeros or constant data leave nothing to get right.

    An only array is never made constant: the answer could then be a hidden case's.
    """
    along = next(d for d in dimensions if any(axis.slot == name for axis in d.axes))
    if len({axis.slot for d in dimensions for axis in d.axes}) == 1:
        return []
    coefficients = along.axes[0].number > 0
    weights = not coefficients and name in [axis.slot for axis in along.axes[2:]]
    intercept = any(axis.leading for axis in along.axes if axis.slot == name)
    return [
        *(_INTERCEPTS if intercept else ()),
        ("0 * {v}", "`{v}` all zeros", ""),
        ("0 * {v} + 1", "`{v}` all ones", "`{v}` is all ones" * weights),
    ]


def _of_array(name: str, slot: Slot, constants: list[Entry]) -> Iterator[Edit]:
    array = slot.value
    if array.dtype.kind not in "iuf" or not array.size:
        return
    formulas: list[Entry] = []
    if np.isin(array, (0, 1)).all():
        formulas += _LABELS
    elif is_float(array):
        positive = (array >= 0).all()
        formulas += constants if array.ndim == 1 else ()
        formulas += (*_ARRAYS, *(_POSITIVE if positive else ()))
        formulas += _MATRICES if array.ndim == 2 else ()
    yield from (by_formula(name, slot, *entry) for entry in formulas)


def _of_slices(example: Mapping[str, Slot], dimension: Dimension) -> Iterator[Edit]:
    terms = {"names": named(dimension), "unit": dimension.unit}
    plain = all(
        axis.slot.isidentifier() and not axis.leading and example[axis.slot].holder != "list"
        for axis in dimension.axes
    )

    def edit(which: slice, text: str, words: str) -> Edit:
        expressions: dict[str, str] = {}
        for slot, number, _ in dimension.axes if plain else ():
            expressions[slot] = f"{expressions.get(slot, slot)}[{':, ' * number}{text}]"
        return Edit(
            words.format(**terms),
            lambda values: dimension.taken(values, which),
            expressions=expressions,
        )

    return (edit(*entry) for entry in _SLICES)


def _of_pairs(example: Mapping[str, Slot], dimensions: Sequence[Dimension]) -> Iterator[Edit]:
    """Two inputs that are alike enough to be mixed up."""

    def form(name: str) -> tuple[Any, ...]:
        value = example[name].value
        return (value.dtype.kind, value.shape[1:]) if example[name].holder else (type(value),)

    def used_for(pairs: list[tuple[str, str]]) -> Edit:
        simple = all(name.isidentifier() for pair in pairs for name in pair)
        return Edit(
            ", and ".join(f"`{b}` in place of `{a}`" for a, b in pairs),
            lambda values: {a: values[b] for a, b in pairs},
            expressions=dict(pairs) if simple else {},
        )

    names = [name for name, slot in example.items() if slot.holder not in ("index", "column")]
    for a, b in itertools.combinations(names[:8], 2):
        if form(a) == form(b):
            yield from (used_for([(b, a)]), used_for([(a, b)]), _swapped(a, b))
    rows = [[a.slot for a in d.axes] for d in dimensions if not any(a.number for a in d.axes)]
    for ours, theirs in itertools.permutations(rows, 2):
        if len(ours) > 1 and list(map(form, ours)) == list(map(form, theirs)):
            yield used_for(list(zip(ours, theirs, strict=True)))
