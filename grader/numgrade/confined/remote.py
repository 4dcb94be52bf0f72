"""Objects that are not data stay in their own process. The other gets a stand-in."""

import builtins
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from numgrade.wire.messages import Failure
from numgrade.wire.values import Opaque, StandIn, native

BUILT_IN_ERRORS: dict[str, type[Exception]] = {
    name: kind
    for name, kind in {**vars(builtins), "LinAlgError": np.linalg.LinAlgError}.items()
    if isinstance(kind, type) and issubclass(kind, Exception)
}


class Remote(StandIn):
    """Each use of it is a request to the grader, which decides whether to pass it on."""

    def __init__(self, ask: Callable[..., Any], target: Opaque) -> None:
        self._ask = ask
        self._target = target

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._ask("attribute", target=self, name=name)

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        return self._ask("invoke", target=self, arguments=arguments, keywords=keywords)

    def __repr__(self) -> str:
        return f"<{self._target.description}>"


class Objects:
    """A handle n stands for the sender's nth object, and ~n for the receiver's."""

    def __init__(self, ask: Callable[..., Any]) -> None:
        self.stand_in: Callable[[Opaque], Remote] = partial(Remote, ask)
        self._kept: list[object] = []
        self._handles: dict[int, int] = {}

    def keep(self, value: object) -> int:
        if isinstance(value, Remote) and value._target.handle is not None:
            return ~value._target.handle
        if id(value) not in self._handles:
            self._handles[id(value)] = len(self._kept)
            self._kept.append(value)
        return self._handles[id(value)]

    def revive(self, value: Any) -> Any:
        if isinstance(value, Opaque):
            if value.handle is None:
                return value
            return self._kept[~value.handle] if value.handle < 0 else self.stand_in(value)
        return native(value)


def as_exception(failure: Failure | None) -> Exception:
    """The other process's exception, as the nearest class that this one has too."""
    for name in failure.kinds if failure else ():
        if failure and (kind := BUILT_IN_ERRORS.get(name)):
            try:
                return kind(failure.text)
            except TypeError:  # it wants other arguments, so try its base
                continue
    return RuntimeError(failure.text if failure else "no value came back")
