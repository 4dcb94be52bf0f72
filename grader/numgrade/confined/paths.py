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
from typing import Any, Literal

from numgrade.confined import incidents
from numgrade.confined.imports import Adjustment

Purpose = Literal["read", "list", "ask", "seek", "write"]
"""A program asks whether a path exists. A stand-in seeks one that it can do without."""

_ELSEWHERE = ".elsewhere"
_ASTRAY = (FileNotFoundError, PermissionError, NotADirectoryError)
_DRIVE = re.compile(r"[A-Za-z]:[\\/]|\\\\|~|g?drive/My ?Drive")
"""The start of a path that is not absolute here, and yet lies outside the working folder."""
_SYSTEM = tuple(
    os.path.join(folder, "")
    for folder in ("/proc", "/sys", "/dev", "/etc", "/usr", sys.base_prefix, *sys.path)
)
"""Where libraries look for files of their own, which are never the student's."""
_PERSONAL = re.compile(r"/(?:home|Users|kaggle|mnt|content/.)|[A-Za-z]:|g?drive/")
_COPY_NUMBER = re.compile(r"(?: ?\(\d+\)|-\d)(?=\.\w+$)")
"""What browsers and Canvas add to the name of a second file."""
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

    def __init__(self, root: str) -> None:
        self.root = root + os.sep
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
        if len(best) == 1:
            return best[0]
        at_home = not inside and _PERSONAL.match(path)
        if purpose in ("read", "list") or (purpose == "ask" and at_home):
            incidents.report(f"could not read {path[-200:]}")
        if purpose == "list" and at_home and not best:
            return os.getcwd()
        return self._renamed(parts[-1].casefold()) if purpose == "read" and not best else None

    def _renamed(self, name: str) -> str | None:
        """The one file whose name differs from `name` only by a copy number."""
        alike = [
            path
            for known, paths in self._index().items()
            if name == _COPY_NUMBER.sub("", known) or known == _COPY_NUMBER.sub("", name)
            for path in paths
        ]
        return alike[0] if len(alike) == 1 else None

    def add(self, path: str) -> None:
        if self._by_name is not None and self.holds(path) and (parts := _parts(path)):
            self._by_name[parts[-1].casefold()].add(os.path.abspath(path))

    def _made_room(self, inside: str | None, parts: list[str]) -> str:
        """A path that can be written, with its folders made.

        Archives drop empty folders, so one that is missing here may have existed there.
        """
        path = inside or os.path.join(self.root, _ELSEWHERE, *(p.rstrip(":") for p in parts))
        folder = self.root
        for name in path.removeprefix(self.root).split(os.sep)[:-1]:
            folder = os.path.join(folder, name)
            with contextlib.suppress(FileExistsError):
                _mkdir(folder)
                self.add(folder)
        return path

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


def enter(root: str) -> None:
    """From now on, paths are led into `root`."""
    global _folder
    _folder = Folder(root)


def file_like(path: str) -> str | None:
    """The file in the submission's folder that an absolute path from elsewhere can mean."""
    found = _folder.find(path, "seek") if _folder and path else None
    return found if found and os.path.isfile(found) else None


def _name(path: object) -> str:
    """A path as text. It is empty for a descriptor, or anything else that names no file."""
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
        incidents.check_room(_folder.root)
    return result


def _lead(owner: Any, name: str, purpose: Purpose | None = None) -> None:
    """Replaces a function with one that tries again on the path that must be meant.

    A partial, because a plain function would become a method if a class kept it.
    """
    original = getattr(owner, name)
    led = functools.update_wrapper(functools.partial(_retried, original, purpose), original)
    setattr(owner, name, led)
    for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
        if original in supported:
            supported.add(led)


def _change_folder(path: Any) -> None:
    """`os.chdir`. A folder on another machine that matches none here is the working folder."""
    if _folder is None or not _name(path) or _folder.holds(_name(path)):
        _retried(_chdir, "list", path)
    elif found := _folder.find(_name(path), "seek"):
        _chdir(found)


def _moved(function: Any, source: Any, target: Any, **folders: Any) -> None:
    try:
        function(source, target, **folders)
    except _ASTRAY:
        found = file_like(_name(source))
        if not (_folder and found and _name(target)) or folders:
            raise
        function(found, target := _folder.find(_name(target), "write") or target)
    if _folder and not folders:
        _folder.add(_name(target))


def _unless_own(function: Any, path: Any, /, *arguments: Any, **keywords: Any) -> None:
    """`os.chmod` or `os.utime`, skipped for the submission's own files.

    The walls refuse every change of mode or time, and copying a file makes both.
    """
    found = (
        _folder
        and _name(path)
        and (_folder.holds(_name(path)) or _folder.find(_name(path), "seek"))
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
    for name in ("rename", "replace"):
        setattr(os, name, functools.partial(_moved, getattr(os, name)))
    for name in ("chmod", "utime"):
        setattr(os, name, functools.partial(_unless_own, getattr(os, name)))


def _pathlib(pathlib: Any) -> None:
    """Replaces the references to these functions that pathlib keeps before Python 3.11."""
    if accessor := getattr(pathlib, "_NormalAccessor", None):
        accessor.open = io.open
        for name in ("stat", "listdir", "scandir", "mkdir", "unlink", "chmod"):
            setattr(accessor, name, getattr(os, name))


def _sqlite(sqlite3: Any) -> None:
    """Finds the database before `sqlite3.connect` is called.

    It opens files by itself, and makes an empty database of one that it cannot find.
    """
    connect = sqlite3.connect

    def led(database: Any, *arguments: Any, **keywords: Any) -> Any:
        if _folder and (path := _name(database)) and not path.startswith((":", "file:")):
            database = _folder.find(path, "seek") or _folder.find(path, "write") or database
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
