"""Helpers for an assignment's pytest tests that are marked `exact`.

They stand in for what a test could do in the student's own notebook, and cannot do from outside.
"""

import contextlib
import io
import sys
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from numgrade.confined.proxies import Proxy, StudentModule, link_of


def type_of(value: object) -> Any:
    """`type(value)`, also for an object in the student's process. Compare it with `==`."""
    return link_of(value).use("type", value) if type(value) is Proxy else type(value)


def source_of(function: Proxy) -> str:
    """`inspect.getsource` for one of the student's functions."""
    if type(function) is not Proxy:
        raise TypeError(f"expected a function, not a {type(function).__name__}")
    link = link_of(function)
    return str(link.use("source", *link.use("start", function), action="source"))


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
