"""Follow-through: a student's wrong helpers, replaced by the reference's in another process.

A helper is named as "solve" or "pkg.module.solve", and a method as "Model:predict". A method runs
on a copy of the object's attributes, which then come back.
"""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterable
from types import ModuleType
from typing import Any

Remote = Callable[..., Any]


def install(helpers: Iterable[str], main: ModuleType, root: str, call: Remote) -> None:
    """In the student's process. `call` takes a helper's name, then its arguments.

    The modules under `root` are the student's and the given ones, which may have imported it.
    """
    everywhere = (getattr(module, "__dict__", {}) for module in list(sys.modules.values()))
    loaded = [names for names in everywhere if str(names.get("__file__")).startswith(root)]
    for helper in helpers:
        dotted, _, method = helper.partition(":")
        path, _, name = dotted.rpartition(".")
        owner = getattr(sys.modules.get(path) if path else main, "__dict__", {})
        wrong, remote = owner.get(name), functools.partial(call, helper)
        if not method:
            owner[name] = remote
            # A script that a notebook ran has its own globals.
            for namespace in (*loaded, getattr(wrong, "__globals__", {})):
                home = getattr(namespace.get(name), "__module__", "")
                if (wrong and namespace.get(name) is wrong) or home == owner.get("__name__"):
                    namespace[name] = remote
        elif isinstance(wrong, type):
            with contextlib.suppress(TypeError):  # it is a library's class
                setattr(wrong, method, _as_method(remote))


def _as_method(remote: Remote) -> Remote:
    def method(self: object, /, *arguments: Any, **keywords: Any) -> Any:
        returns_self, result, attributes = remote(vars(self), *arguments, **keywords)
        vars(self).update(attributes)
        return self if returns_self else result

    return method


def as_function(kind: type[Any], method: str) -> Remote:
    """In the reference's process: the other end of a replaced method."""

    def function(attributes: dict[str, Any], /, *arguments: Any, **keywords: Any) -> Any:
        instance = object.__new__(kind)
        vars(instance).update(attributes)
        result = getattr(instance, method)(*arguments, **keywords)
        return result is instance, None if result is instance else result, vars(instance)

    return function
