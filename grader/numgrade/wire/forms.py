"""The form of an answer: what can be checked of it without giving the answer away.

A form is a kind, then for an array its number of dimensions and for a table its column names.
"""

import contextlib
import numbers
from collections.abc import Mapping, Sized
from typing import Any

import numpy as np

Form = tuple[Any, ...]
ANY: Form = ("any",)
_KINDS = {
    "any": "a value",
    "number": "a single number",
    "text": "text",
    "dict": "a dict",
    "function": "a function",
    "nothing": "None",
}
_MAX_COLUMNS = 200


def form_of(value: Any) -> Form:
    if value is None:
        return ("nothing",)
    if isinstance(value, str):
        return ("text",)
    if isinstance(value, numbers.Number | np.bool_):
        return ("number",)
    if hasattr(value, "iloc") and hasattr(value, "columns"):
        return ("table", [str(name) for name in value.columns[:_MAX_COLUMNS]])
    if isinstance(value, Mapping) and not hasattr(value, "shape"):
        return ("dict",)
    if hasattr(value, "shape") or isinstance(value, list | tuple):
        with contextlib.suppress(Exception):  # such as a list of unlike things
            shape = value.shape if hasattr(value, "shape") else np.shape(value)
            if 0 not in shape and (dimensions := sum(size > 1 for size in shape)):
                return ("array", dimensions)
    return ("function",) if callable(value) and not isinstance(value, Sized) else ANY


def in_words(form: Form) -> str:
    match form:
        case ["table", list(columns)]:
            return f"a table with the columns {', '.join(map(str, columns))}"[:1000]
        case ["array", 1]:
            return "a list, Series or array of one dimension"
        case ["array", int(dimensions)]:
            return f"an array of {min(dimensions, 64)} dimensions"
    return _KINDS.get(str(form[0]), "a value")


def misfit(names: list[str], got: Any, expected: list[Form]) -> str:
    """What is wrong with the first form that no right answer could have; empty if none."""
    forms = got if isinstance(got, list) and len(got) == len(names) else [ANY] * len(names)
    for name, form, wanted in zip(names, forms, expected, strict=True):
        if isinstance(form, tuple) and form and not _may_be(form, wanted):
            return f"{name} should be {in_words(wanted)}, and is {in_words(form)}."
    return ""


def _may_be(form: Form, wanted: Form) -> bool:
    match form, wanted:
        case (
            (["any"], _)
            | (_, ["any"])
            | (["table", _], ["array", _])
            | (["array", _], ["table", _])
        ):
            return True
        case ["table", list(columns)], ["table", list(names)]:
            return sorted(map(str, columns)) == sorted(names)
        case (["array", 1], ["dict"]) | (["dict"], ["array", 1]):  # a Series may stand for a dict
            return True
    return repr(form) == repr(wanted)
