"""What a call printed and how it failed, at a bounded size."""

import contextlib
import io
import itertools
import numbers
import os
import sys
import traceback
from collections.abc import Container, Iterator
from types import FrameType

from numgrade.wire.messages import OUT_OF_MEMORY, Failure
from numgrade.wire.values import clean

_MAX_FRAMES = 40
_MAX_TEXT = 1000
_MAX_NAMES = 60


class Output(io.TextIOBase):
    """Takes over the standard streams, and keeps the start and the end of what is printed."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.restart(0)

    def restart(self, limit: int) -> None:
        self._half = limit // 2
        self._head = self._tail = ""
        self._count = 0
        sys.stdout = sys.stderr = self

    def write(self, text: str) -> int:
        room = self._half - len(self._head)
        self._head += text[:room]
        self._tail += text[max(room, len(text) - self._half) :]
        if len(self._tail) > 2 * self._half:
            self._tail = self._tail[-self._half :]
        self._count += len(text)
        return len(text)

    def fileno(self) -> int:
        return 1

    def reconfigure(self, **settings: object) -> None:
        """Scripts call this to get UTF-8, which they have."""

    @property
    def buffer(self) -> io.BytesIO:
        return io.BytesIO()

    def text(self) -> str:
        if not self._count:
            return ""
        tail = self._tail[-self._half :]
        cut = self._count - len(self._head) - len(tail)
        return clean(self._head + (f"\n[{cut:,} characters cut]\n" if cut else "") + tail)


def describe_failure(error: BaseException, sources: Container[str]) -> Failure:
    """Ends the process instead, if it has run out of memory."""
    if isinstance(error, MemoryError):
        os._exit(OUT_OF_MEMORY)
    own = own_frames(error, sources)
    frames = [(frame.f_code.co_filename, line or 0, frame.f_code.co_name) for frame, line in own]
    if len(frames) > _MAX_FRAMES:
        frames = frames[: _MAX_FRAMES // 2] + frames[-_MAX_FRAMES // 2 :]
    text = ""
    held: tuple[tuple[str, str], ...] = ()
    with contextlib.suppress(Exception):  # both may run the program's own methods
        text = clean(str(error)[:_MAX_TEXT])
        held = tuple(itertools.islice(_held(own[-1][0]), _MAX_NAMES)) if own else ()
    kinds = tuple(kind.__name__ for kind in type(error).__mro__[:-1])
    return Failure(kinds, text, tuple(frames), held)


def own_frames(error: BaseException, sources: Container[str]) -> list[tuple[FrameType, int]]:
    """The program's part of a traceback, each frame with its line."""
    steps = traceback.walk_tb(error.__traceback__)
    return [(frame, line) for frame, line in steps if frame.f_code.co_filename in sources]


def _held(frame: FrameType) -> Iterator[tuple[str, str]]:
    """The shape or value of each variable, and of each attribute of `self`, that a frame uses."""
    code, scope = frame.f_code, frame.f_locals
    values = {n: scope[n] for n in (*code.co_varnames, *code.co_cellvars) if n in scope}
    attributes = getattr(values.get("self"), "__dict__", {})
    values |= {f"self.{name}": attributes[name] for name in code.co_names if name in attributes}
    for name, value in values.items():
        if isinstance(shape := getattr(value, "shape", None), tuple) and shape:
            yield name, f"has shape {tuple(shape)}"
        elif isinstance(value, float):
            yield name, f"is {float(f'{value:.4g}')}"
        elif value is None or (
            isinstance(value, numbers.Integral) and -(2**63) < int(value) < 2**63
        ):
            yield name, f"is {value}"
        elif type(value) in (list, tuple):
            yield name, f"is a {type(value).__name__} of length {len(value)}"
