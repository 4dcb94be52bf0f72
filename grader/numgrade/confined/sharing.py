"""In the tests' process: files that a test and the student's code both use, each in its folder."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any


class SharedFiles:
    def __init__(self, use: Callable[..., Any]) -> None:
        self._use = use
        self._agreed: dict[str, bytes | None] = {}
        """By path, what both folders last held."""

    def share(self, paths: Iterable[str]) -> None:
        self._agreed |= {path: read_file(path) for path in paths}
        self.pull()

    def push(self) -> None:
        for path, agreed in self._agreed.items():
            if (content := read_file(path)) != agreed:
                self._agreed[path] = content
                self._use("write_file", path, content, action="aside")

    def pull(self) -> None:
        for path, agreed in self._agreed.items():
            if (content := self._use("read_file", path, action="aside")) != agreed:
                self._agreed[path] = content
                write_file(path, content)


def read_file(path: str) -> bytes | None:
    return Path(path).read_bytes() if Path(path).is_file() else None


def write_file(path: str, content: bytes | None) -> None:
    Path(path).unlink(missing_ok=True)
    if content is not None:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(content)
