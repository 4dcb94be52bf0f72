"""Helpers for an assignment's pytest tests that are marked `exact`.

They stand in for what a test could do in the student's own notebook, and cannot do from outside.
"""

import contextlib
import hashlib
import io
import numbers
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from numgrade.confined.proxies import Proxy, StudentModule, link_of

_OLD_NAMES = {
    "ok_": "assert_true",
    "eq_": "assert_equal",
    "assert_items_equal": "assert_count_equal",
}


def type_of(value: object) -> Any:
    """`type(value)`, also for an object in the student's process. Compare it with `==`."""
    return link_of(value).use("type", value) if type(value) is Proxy else type(value)


def source_of(function: Proxy) -> str:
    """`inspect.getsource` for one of the student's functions or classes."""
    if type(function) is not Proxy:
        raise TypeError(f"expected a function, not a {type(function).__name__}")
    link = link_of(function)
    return str(link.use("source", *link.use("start", function), action="source"))


def attribute_of(value: object, name: str, *default: object) -> Any:
    """`getattr` for a name such as `__doc__`, which the stand-in for an object has itself."""
    if type(value) is not Proxy:
        return getattr(value, name, *default)
    return link_of(value).use("getattr", value, name, *default)


def module_of(student: StudentModule, name: str) -> Any:
    """A module of the student's process, such as the pyplot that their functions draw with."""
    return link_of(student).use("import", name)


class Variables(Mapping[str, Any]):
    """The student's `globals()`."""

    def __init__(self, student: StudentModule) -> None:
        self._student = student

    def __getitem__(self, name: str) -> Any:
        try:
            return getattr(self._student, name)
        except NameError:
            raise KeyError(name) from None

    def __iter__(self) -> Iterator[str]:
        return iter(dir(self._student))

    def __len__(self) -> int:
        return len(dir(self._student))


def shown(expression: Callable[[], object]) -> str:
    """What a notebook cell that ends with an expression shows: its printing, then its value.

    NumPy's scalars are shown as plain numbers under every version, and lines lose trailing spaces.
    """
    plain = {"legacy": "1.25"} if np.lib.NumpyVersion(np.__version__) >= "2.0.0" else {}
    with contextlib.redirect_stdout(io.StringIO()) as text, np.printoptions(**plain):  # type: ignore[arg-type]
        if (value := expression()) is not None:
            sys.stdout.write(repr(value))
    return "\n".join(line.rstrip() for line in text.getvalue().strip("\n").split("\n"))


def described(value: object, hashed: bool = False) -> str:
    """A value's type and text, with a float rounded to two decimals and a set or dict in order."""

    def text(part: Any) -> str:
        if isinstance(part, dict):
            return str(sorted((text(key), text(item)) for key, item in part.items()))
        return str(sorted(map(text, part)) if type(part) is set else shown(lambda: part))

    rounded = round(value, 2) + 0.0 if isinstance(value, float) else value
    whole = f"{type_of(value).__name__} {text(rounded)}"
    return hashlib.sha256(whole.encode()).hexdigest() if hashed else whole


def give_credit(
    record_property: Callable[[str, object], None], value: object, points: float
) -> None:
    """Gives the test `value` of its `points`. Anything but a number from 0 up gives them all."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool) and float(value) >= 0:
        record_property("credit", min(float(value) / points, 1) if points else 1)


@contextlib.contextmanager
def patched(student: StudentModule, name: str, *new: Any, **options: Any) -> Iterator[Any]:
    """`unittest.mock.patch` for one of the student's names, or for a built-in such as `input`."""
    from unittest import mock

    before = [Variables(student)[name]] if name in Variables(student) else []
    with mock.patch.object(SimpleNamespace(), name, *new, create=True, **options) as replacement:
        setattr(student, name, replacement)
        try:
            yield replacement
        finally:
            link_of(student).write(name, *before)


def share_files(student: StudentModule, *paths: str) -> None:
    """Keeps these files alike in the test's folder and the student's. Never unpickle or run one."""
    link_of(student).files.share(paths)


def defined_in(student: StudentModule, source: str) -> Any:
    """A class that is made in the student's process, so that their code can look inside it."""
    return link_of(student).use("define", source)


def __getattr__(name: str) -> Any:
    """The assertions of `nose.tools`, which are unittest's under names such as `assert_equal`."""
    import unittest

    words = _OLD_NAMES.get(name, name).replace("equals", "equal").replace("regexp", "regex")
    first, *rest = words.split("_")
    if name == "__all__":
        methods = (
            method for method in dir(unittest.TestCase) if re.fullmatch("assert[A-Za-z]+", method)
        )
        return [*_OLD_NAMES, *(re.sub("([A-Z])", r"_\1", method).lower() for method in methods)]
    if first != "assert":
        raise AttributeError(f"numgrade.testing has no {name}")
    return getattr(unittest.TestCase(), first + "".join(map(str.title, rest)))
