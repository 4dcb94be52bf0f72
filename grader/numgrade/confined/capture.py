"""What a call printed and how it failed, at a bounded size."""

import io
import os
import sys
import traceback
from collections.abc import Container

from numgrade.wire.messages import OUT_OF_MEMORY, Failure
from numgrade.wire.values import clean

_MAX_FRAMES = 40
_MAX_TEXT = 1000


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
    frames = [
        (frame.f_code.co_filename, line or 0, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_code.co_filename in sources
    ]
    if len(frames) > _MAX_FRAMES:
        frames = frames[: _MAX_FRAMES // 2] + frames[-_MAX_FRAMES // 2 :]
    try:
        text = clean(str(error)[:_MAX_TEXT])
    except Exception:
        text = ""
    return Failure(tuple(kind.__name__ for kind in type(error).__mro__[:-1]), text, tuple(frames))
