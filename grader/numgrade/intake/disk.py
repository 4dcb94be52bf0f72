"""Finding a submission's files on disk, without following links."""

import os
import stat
from collections import deque
from collections.abc import Collection, Iterator
from pathlib import Path

from msgspec import Struct

from numgrade.filenames import (
    ENVIRONMENT_MARKS,
    ENVIRONMENT_PARTS,
    is_litter,
    may_hold_work,
    safe_path,
)

MEGABYTE = 2**20
MAX_LISTED = 20_000
IS_LINK = "is a link or a special file. Hand in the file itself."


class DiskFile(Struct, frozen=True):
    """A file of a submission, not yet read."""

    name: str
    path: str
    size: int = 0
    problem: str = ""
    """Why it cannot be read, as the rest of a sentence."""
    is_link: bool = False
    """True for devices and pipes too."""

    def read(self) -> bytes:
        with open(self.path, "rb") as stream:
            return stream.read(self.size)


def walk(entries: dict[str, Path], also: str = "") -> Iterator[DiskFile]:
    """A folder's files, without litter unless it has the name `also`.

    Shallow files first, so that a huge data folder cannot crowd out the work.
    """
    queue = deque((safe_path(name), os.fspath(entries[name])) for name in _wanted(entries, also))
    room = MAX_LISTED
    while queue:
        name, path = queue.popleft()
        try:
            status = os.lstat(path)
            if stat.S_ISDIR(status.st_mode):
                children = _wanted(os.listdir(path), also)
                if len(children) > room:
                    children = [c for c in children if may_hold_work(c)][:room]
                    yield DiskFile(name or ".", path, problem="there are too many files")
                room -= len(children)
                queue.extend((safe_path(f"{name}/{c}"), os.path.join(path, c)) for c in children)
            elif name:
                yield DiskFile(name, path, status.st_size, is_link=not stat.S_ISREG(status.st_mode))
        except OSError as error:
            yield DiskFile(name or safe_path(Path(path).name), path, problem=str(error.strerror))


def _wanted(names: Collection[str], also: str) -> list[str]:
    """One folder's entries in order, without litter."""
    if not ENVIRONMENT_MARKS.isdisjoint(names):
        names = [name for name in names if name.lower() not in ENVIRONMENT_PARTS]
    return sorted(name for name in names if name == also or not is_litter(name))
