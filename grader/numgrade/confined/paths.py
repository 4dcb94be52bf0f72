"""Paths from the student's own machine, led to the files that were handed in or provided.

Nothing changes until a call fails. It is then tried once more, on the file that must be meant:
`C:\\\\hw\\\\Data.csv` and `/content/drive/MyDrive/data.csv` are both `data.csv`. What cannot be
written where it was meant to go is written inside the submission's folder, and found there again.
This is a convenience and no wall: the kernel judges both tries.
"""

import builtins
import contextlib
import functools
import io
import os
import re
import sys
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Literal

from numgrade.confined.imports import Adjustment

Purpose = Literal["read", "list", "ask", "write"]

_ELSEWHERE = ".elsewhere"
_ASTRAY = (FileNotFoundError, PermissionError, NotADirectoryError)
_DRIVE = re.compile(r"[A-Za-z]:[\\/]|\\\\|~")
_SYSTEM = tuple(
    os.path.join(folder, "")
    for folder in ("/proc", "/sys", "/dev", "/etc", "/usr", sys.base_prefix, *sys.path)
)
"""Where libraries look for files of their own, which are never the student's."""
_MAX_MISSED = 3
_stat, _scandir, _chdir, _mkdir = os.stat, os.scandir, os.chdir, os.mkdir


def _parts(path: str) -> list[str]:
    return [part for part in re.split(r"[\\/]", path) if part not in ("", ".", "..")]


def _likeness(one: list[str], other: list[str]) -> int:
    """How many parts two paths share, counted from the end."""
    pairs = zip(reversed(one), reversed(other), strict=False)
    unlike = (count for count, (a, b) in enumerate(pairs) if a.casefold() != b.casefold())
    return next(unlike, min(len(one), len(other)))


class Folder:
    """The submission's folder, searched by the ends of paths."""

    def __init__(self, root: str, report: Callable[[str], None]) -> None:
        self.root = root + os.sep
        self._report = report
        self._missed: set[str] = set()
        self._by_name: dict[str, set[str]] | None = None

    def holds(self, path: str) -> bool:
        return not _DRIVE.match(path) and (os.path.abspath(path) + os.sep).startswith(self.root)

    def find(self, path: str, purpose: Purpose) -> str | None:
        """The one file or folder that `path` can mean."""
        inside = self.holds(path)
        whole = path if _DRIVE.match(path) else os.path.abspath(path.replace("\\", os.sep))
        parts = _parts(whole)
        if not parts or (not inside and whole.startswith(_SYSTEM)):
            return None
        index = self._index()
        with contextlib.suppress(OSError, ValueError):  # a library may have written it unseen
            _stat(parts[-1])
            self.add(parts[-1])
        ranked: dict[tuple[int, bool], list[str]] = defaultdict(list)
        for known in index.get(parts[-1].casefold(), ()):
            likeness = _likeness(parts, _parts(known))
            # "Is there an out/data.csv yet?" must not be answered with data.csv.
            exact = (inside and purpose != "read") or _ELSEWHERE in known
            if likeness == len(parts) or not exact:
                ranked[likeness, os.path.dirname(known) == os.getcwd()].append(known)
        best = ranked[max(ranked)] if ranked else []
        if purpose == "write":
            return best[0] if best and inside else self._made_room(whole if inside else None, parts)
        if len(best) != 1 and purpose != "ask":
            self._miss(path)
        return best[0] if len(best) == 1 else None

    def add(self, path: str) -> None:
        if self._by_name is not None and self.holds(path) and (parts := _parts(path)):
            self._by_name[parts[-1].casefold()].add(os.path.abspath(path))

    def _made_room(self, inside: str | None, parts: list[str]) -> str:
        """Archives drop empty folders, so one that is missing here may have existed there."""
        path = inside or os.path.join(self.root, _ELSEWHERE, *(p.rstrip(":") for p in parts))
        folder = self.root
        for name in path.removeprefix(self.root).split(os.sep)[:-1]:
            folder = os.path.join(folder, name)
            with contextlib.suppress(FileExistsError):
                _mkdir(folder)
                self.add(folder)
        return path

    def _miss(self, path: str) -> None:
        """The program may catch the error, and then nothing else would tell of it."""
        if len(self._missed) < _MAX_MISSED and path not in self._missed:
            self._missed.add(path)
            self._report(path)

    def _index(self) -> dict[str, set[str]]:
        if self._by_name is None:
            self._by_name = defaultdict(set)
            pending = [self.root]
            while pending:
                with contextlib.suppress(OSError), _scandir(pending.pop()) as entries:
                    for entry in entries:
                        self.add(entry.path)
                        if entry.is_dir(follow_symlinks=False):
                            pending.append(entry.path)
        return self._by_name


_folder: Folder | None = None


def enter(root: str, report: Callable[[str], None]) -> None:
    """From now on paths are led into `root`. `report` hears of those that lead nowhere."""
    global _folder
    _folder = Folder(root, report)


def file_like(path: str) -> str | None:
    """The file in the submission's folder that an absolute path from elsewhere can mean."""
    found = _folder.find(path, "ask") if _folder and path else None
    return found if found and os.path.isfile(found) else None


def _name(path: object) -> str:
    """Empty for a descriptor, or anything else that names no file."""
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    return name if isinstance(name, str) else ""


def _retried(function: Any, purpose: Purpose | None, /, *arguments: Any, **keywords: Any) -> Any:
    """Calls a function whose first argument is a path. Without a purpose, it takes a mode."""
    path = _name(arguments[0]) if arguments and keywords.get("dir_fd") is None else ""
    if _folder is None or not path:
        return function(*arguments, **keywords)
    if purpose is None:
        mode = arguments[1] if len(arguments) > 1 else keywords.get("mode", "r")
        creates = mode & os.O_CREAT if isinstance(mode, int) else "r" not in str(mode)
        purpose = "write" if creates else "read"
    try:
        result = function(*arguments, **keywords)
    except _ASTRAY as error:
        try:
            path = _folder.find(path, purpose) or ""
            result = function(path, *arguments[1:], **keywords)
        except _ASTRAY:
            raise error from None
    if purpose == "write":
        _folder.add(path)
    return result


def _lead(owner: Any, name: str, purpose: Purpose | None = None) -> None:
    """A partial, because a plain function would become a method if a class kept it."""
    original = getattr(owner, name)
    led = functools.update_wrapper(functools.partial(_retried, original, purpose), original)
    setattr(owner, name, led)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if original in supported:
            supported.add(led)


def _change_folder(path: Any) -> None:
    """A folder on another machine that matches none here is taken to be the working folder."""
    if _folder is None or not _name(path) or _folder.holds(_name(path)):
        _retried(_chdir, "list", path)
    elif found := _folder.find(_name(path), "ask"):
        _chdir(found)


def _unless_own(function: Any, path: Any, /, *arguments: Any, **keywords: Any) -> None:
    """The walls refuse every change of mode or time, and copying a file makes both."""
    found = (
        _folder and _name(path) and (_folder.holds(_name(path)) or _folder.find(_name(path), "ask"))
    )
    if not found:
        function(path, *arguments, **keywords)


def install() -> None:
    _lead(io, "open")
    vars(builtins)["open"] = io.open
    _lead(os, "open")
    uses: dict[Purpose, tuple[str, ...]] = {
        "ask": ("stat", "lstat"),
        "list": ("listdir", "scandir"),
        "write": ("mkdir", "remove", "unlink"),
    }
    for purpose, names in uses.items():
        for name in names:
            _lead(os, name, purpose)
    vars(os)["chdir"] = _change_folder
    for name in ("chmod", "utime"):
        setattr(os, name, functools.partial(_unless_own, getattr(os, name)))


def _pathlib(pathlib: Any) -> None:
    """Before Python 3.11 it keeps its own references to these."""
    if accessor := getattr(pathlib, "_NormalAccessor", None):
        accessor.open = io.open
        for name in ("stat", "listdir", "scandir", "mkdir", "unlink", "chmod"):
            setattr(accessor, name, getattr(os, name))


def _sqlite(sqlite3: Any) -> None:
    """It opens files by itself, and makes an empty database of one that it cannot find."""
    connect = sqlite3.connect

    def led(database: Any, *arguments: Any, **keywords: Any) -> Any:
        if _folder and (path := _name(database)) and not path.startswith((":", "file:")):
            database = _folder.find(path, "ask") or _folder.find(path, "write") or database
            _folder.add(_name(database))
        return connect(database, *arguments, **keywords)

    sqlite3.connect = led


def _pandas(common: Any) -> None:
    common.check_parent_directory = lambda path: None


ADJUSTMENTS: dict[str, Adjustment] = {
    "pathlib": _pathlib,
    "sqlite3": _sqlite,
    "pandas.io.common": _pandas,
    "numpy.lib._datasource": lambda module: _lead(module, "open"),
}
