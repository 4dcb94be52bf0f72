"""Stops forbidden uses that reading the source cannot find, such as a name built at run time."""

import builtins
import importlib
import sys
from collections.abc import Callable, Container, Iterable
from typing import Any

import numpy as np

from numgrade.wire.program import METHOD_CHECK


class Forbidden(BaseException):
    """Not an Exception, so that `except Exception` does not hide it."""


class _Barred:
    """Stands in for a forbidden module or function. Importing is free; calling is not."""

    __all__ = ()

    def __init__(self, rule: str) -> None:
        self._rule = rule

    def __getattr__(self, name: str) -> "_Barred":
        if name.startswith("__"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: object, **keywords: object) -> None:
        raise Forbidden(self._rule)


class Guard:
    """Only uses straight from the program count: a library may use what it likes."""

    def __init__(self, sources: Container[str]) -> None:
        self._sources = sources
        self._rules: tuple[str, ...] = ()
        self._wrapped: set[str] = set()
        setattr(builtins, METHOD_CHECK, self._check_method)

    def _check_method(self, owner: object, method: str) -> object:
        for rule in self._rules:
            first, *path = rule.split(".")
            if path[-1:] == [method]:
                kind = sys.modules.get(first) or getattr(builtins, first, None)
                for name in path[:-1]:
                    kind = getattr(kind, name, None)
                if isinstance(kind, type) and (owner is kind or isinstance(owner, kind)):
                    raise Forbidden(rule)
        return owner

    def forbid(self, rules: Iterable[str]) -> None:
        self._rules = tuple(rules)
        if self._rules and not self._wrapped:
            self._wrap_import(builtins, "__import__")
            self._wrap_import(importlib, "import_module")
            self._wrapped.add("__import__")
        for rule in self._rules:
            module, _, name = rule.rpartition(".")
            if rule not in self._wrapped and module in sys.modules:
                self._wrapped.add(rule)
                target = vars(sys.modules[module]).get(name)
                # Libraries need the real classes and ufuncs.
                if callable(target) and not isinstance(target, type | np.ufunc):
                    setattr(sys.modules[module], name, self._guarded(target, rule))

    def _broken_rule(self, name: str) -> str | None:
        """Looks at the caller of the wrapper that asks."""
        caller = sys._getframe(2).f_code.co_filename
        if caller not in self._sources and caller != "<string>":  # as `exec` and `eval` name it
            return None
        return next((rule for rule in self._rules if f"{name}.".startswith(f"{rule}.")), None)

    def _guarded(self, function: Callable[..., Any], name: str) -> Callable[..., Any]:
        def guarded(*arguments: Any, **keywords: Any) -> Any:
            if rule := self._broken_rule(name):
                raise Forbidden(rule)
            return function(*arguments, **keywords)

        return guarded

    def _wrap_import(self, owner: object, attribute: str) -> None:
        original = getattr(owner, attribute)

        def guarded(name: str, *arguments: Any, **keywords: Any) -> Any:
            rule = self._broken_rule(name)
            # `import scipy.optimize` binds all of SciPy, most of which may be allowed.
            if rule and ("." not in rule or attribute == "import_module"):
                return _Barred(rule)
            return original(name, *arguments, **keywords)

        setattr(owner, attribute, guarded)
