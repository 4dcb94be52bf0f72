"""The helpers in the scope of a case's expression. `sandbox.calls` writes their calls."""

import builtins
import contextlib
import importlib
import io
import math
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from types import ModuleType
from typing import Any

import numpy as np
from msgspec.structs import replace

from numgrade.confined.helpers import as_function
from numgrade.confined.weights import fitted
from numgrade.wire.codecs.figures import Drawing, drawn_in
from numgrade.wire.codecs.record import is_numeric
from numgrade.wire.codecs.tensors import Tensor
from numgrade.wire.forms import form_of
from numgrade.wire.messages import DRAWN, LARGE, PRINTED, full_name
from numgrade.wire.values import Opaque, Revive, pack, parts_of, unpack

_GRADIENT = re.compile(r"\.grad\b")
Action = Callable[[], Any]


def imported(names: Iterable[str]) -> dict[str, ModuleType]:
    """The package that each dotted name starts with, with the submodules that it names loaded."""
    packages = {}
    for name in names:
        first, *rest = name.split(".")
        found = packages[first] = importlib.import_module(full_name(first))
        for part in rest:
            if isinstance(found, ModuleType) and not hasattr(found, part):
                with contextlib.suppress(ImportError):  # the expression itself will say so
                    importlib.import_module(f"{found.__name__}.{part}")
            found = getattr(found, part, None)  # type: ignore[assignment]
    return packages


def changed(inputs: dict[str, Any], sent: bytes, revive: Revive) -> tuple[str, ...]:
    """The inputs that are no longer as they were `sent`."""
    if len(sent) < LARGE and pack(inputs) == bytes(sent):
        return ()
    before = unpack(sent, revive, copy=False)
    return tuple(name for name, value in inputs.items() if not _unchanged(value, before[name]))


def _unchanged(now: Any, before: Any) -> bool:
    if is_numeric(now) and is_numeric(before) and now.dtype == before.dtype:
        return np.array_equal(now, before) or np.array_equal(now, before, equal_nan=True)
    return _contents(now) == _contents(before)


def _contents(value: object) -> bytes:
    """A value, packed without the gradients that tensors gather by being used."""
    data = pack(value)
    if "torch" not in sys.modules:
        return data
    return pack(unpack(data, _without_gradients, copy=False))


def _without_gradients(part: Any) -> Any:
    return replace(part, grad=None, requires_grad=False) if isinstance(part, Tensor) else part


@contextlib.contextmanager
def typing(lines: io.StringIO) -> Iterator[None]:
    """`input()` reads these lines. Its prompt is dropped, since students word it freely."""

    def read(prompt: object = "") -> str:
        if not (line := sys.stdin.readline()):
            raise EOFError("input() was called more often than there are lines to read")
        return str(line).removesuffix("\n")

    before = sys.stdin, builtins.input
    sys.stdin, builtins.input = lines, read
    try:
        yield
    finally:
        sys.stdin, builtins.input = before


def _typed(text: str, action: Action) -> Any:
    with typing(io.StringIO(text)):
        return action()


def _method(receiver: Any, name: str, chained: bool) -> Any:
    """`receiver.name`, made to give `receiver` back where the expression goes on to use it."""
    method = getattr(receiver, name)
    if isinstance(receiver, type | ModuleType):
        return method
    own = not _is_from_a_library(type(receiver))

    def call(*arguments: Any, **keywords: Any) -> Any:
        if name == "load_state_dict" and arguments and hasattr(receiver, "named_parameters"):
            arguments = (fitted(arguments[0], receiver), *arguments[1:])
        returned = method(*arguments, **keywords)
        if returned is None:
            return receiver if own or chained else None
        # Students' `fit` returns weights, losses or seconds, and PyTorch's loader a report.
        beside_the_point = (own and name == "fit") or name == "load_state_dict"
        return receiver if beside_the_point and type(returned) is not type(receiver) else returned

    return call


def _is_from_a_library(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", "") or ""
    package = kind.__module__.partition(".")[0]
    return package in sys.stdlib_module_names or "site-packages" in file or "dist-packages" in file


def _printed(action: Action) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as text:
        action()
    return text.getvalue()


def _drawn(action: Action) -> Drawing:
    """What was drawn with pyplot, even in a figure that was then closed."""
    plt: Any = importlib.import_module("matplotlib.pyplot")
    close = plt.close
    close("all")
    plt.close = lambda *_: None
    try:
        action()
        return drawn_in([plt.figure(number) for number in plt.get_fignums()])
    finally:
        plt.close = close
        close("all")


def _effects(action: Action, inputs: dict[str, Any]) -> list[str]:
    """What the call did that can be compared: the inputs it changed, a figure or printed text."""

    def states() -> dict[str, bytes]:
        views = (pair for name, value in inputs.items() for pair in _views(name, value))
        return {text: _contents(view) for text, view in views}

    before, printed = states(), io.StringIO()
    with contextlib.redirect_stdout(printed):
        drawing = _drawn(action) if "matplotlib.pyplot" in sys.modules else action()
    altered = [
        text
        for text, data in states().items()
        if data != before.get(text) and not any(isinstance(p, Opaque) for p in parts_of(data))
    ]
    if altered:  # gradients that were only a step on the way may be left in any state
        return [text for text in altered if not _GRADIENT.search(text)] or altered
    if isinstance(drawing, Drawing) and drawing.axes:
        return [DRAWN]
    return [PRINTED] if printed.getvalue().strip() else []


def _views(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Expressions for the parts of an input that a call could change, with their values."""
    if hasattr(value, "state_dict") and hasattr(value, "parameters"):
        yield f"{name}.state_dict()", value.state_dict()
        yield f"[p.grad for p in {name}.parameters()]", [p.grad for p in value.parameters()]
    elif isinstance(unpack(pack(value)), Opaque):
        attributes = getattr(value, "__dict__", {}).items()
        yield from ((f"{name}.{key}", part) for key, part in attributes if key[0] != "_")
    else:
        yield name, value
        if getattr(value, "is_leaf", None) is True:
            yield f"{name}.grad", value.grad


def _assess(checks: list[Action], measure: Action | None) -> tuple[int | None, float | None]:
    """The number of the first check that is not true; if there is none, the measure."""
    for number, check in enumerate(checks):
        verdict = check()
        verdict = np.asarray(verdict.detach() if hasattr(verdict, "detach") else verdict)
        if not (verdict.size and verdict.astype(bool).all()):
            return number, None
    figure = measure() if measure else None
    return None, None if figure is None else float(
        figure.item() if hasattr(figure, "item") else figure
    )


SCOPE: dict[str, Any] = {"np": np, "math": math}
SCOPE |= {f.__name__: f for f in (_typed, _method, _printed, _drawn, _effects, _assess)}
SCOPE |= {"_as_function": as_function, "_forms": lambda *values: list(map(form_of, values))}
