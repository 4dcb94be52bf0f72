"""Stops forbidden uses that reading the source cannot find, such as a name built at run time."""

import builtins
import functools
import importlib
import sys
from collections.abc import Callable, Container, Iterable
from typing import Any

import numpy as np


class Forbidden(BaseException):
    """Not an Exception, so that `except Exception` does not hide it."""


class Guard:
    """Only uses straight from the program count: a library may use what it likes."""

    def __init__(self, sources: Container[str]) -> None:
        self._sources = sources
        self._rules: tuple[str, ...] = ()
        self._wrapped: set[str] = set()

    def forbid(self, rules: Iterable[str]) -> None:
        self._rules = tuple(rules)
        if self._rules and not self._wrapped:
            self._wrap(builtins, "__import__", lambda name, *_, **__: name)
            self._wrap(importlib, "import_module", lambda name, *_, **__: name)
            self._wrapped.add("__import__")
        for rule in self._rules:
            module, _, name = rule.rpartition(".")
            if rule not in self._wrapped and module in sys.modules:
                self._wrapped.add(rule)
                target = vars(sys.modules[module]).get(name)
                # Libraries need the real classes and ufuncs.
                if callable(target) and not isinstance(target, type | np.ufunc):
                    self._wrap(sys.modules[module], name, functools.partial(_constant, rule))

    def _wrap(self, owner: object, name: str, used: Callable[..., str]) -> None:
        original = getattr(owner, name)

        def guarded(*arguments: Any, **keywords: Any) -> Any:
            if sys._getframe(1).f_code.co_filename in self._sources:
                dotted = f"{used(*arguments, **keywords)}."
                for rule in self._rules:
                    if dotted.startswith(f"{rule}."):
                        raise Forbidden(rule)
            return original(*arguments, **keywords)

        setattr(owner, name, guarded)


def _constant(rule: str, /, *arguments: object, **keywords: object) -> str:
    return rule
