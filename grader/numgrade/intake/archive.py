"""Opening zips and tar archives that nobody has vouched for. No entry is written by its name."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from msgspec import Struct

from numgrade.filenames import (
    ENVIRONMENT_MARKS,
    ENVIRONMENT_PARTS,
    folders_of,
    is_checkpoint,
    is_litter,
)
from numgrade.intake.disk import MEGABYTE
from numgrade.intake.members import Allowance, Member, reading, too_large, too_many
from numgrade.intake.zips import Rationed, zip_members

_MAX_ROOT = 500
_IN_MEMORY = 32 * MEGABYTE
_COMPRESSED = (b"\x1f\x8b", b"BZh", b"\xfd7zX")
_TAR_MAGIC = slice(257, 262)


class ArchiveLimits(Struct, frozen=True):
    """What an archive may hold. Litter, such as `__MACOSX`, is not counted."""

    files: int
    size: int
    """Bytes, unpacked."""


class Archive:
    """An open zip or tar archive."""

    def __init__(self, entries: list[Member], label: str) -> None:
        self._label = label
        self._entries = entries
        self.members = _without_litter(entries)
        """Its files, without litter."""
        self.checkpoints = [entry for entry in entries if is_checkpoint(entry.name)]

    def within(self, limits: ArchiveLimits) -> list[Member]:
        """The members, if they may all be unpacked."""
        if len(self.members) > limits.files:
            raise too_many(self._label)
        if sum(member.size for member in self.members) > limits.size:
            raise too_large(self._label, limits.size)
        return self.members

    def folders(self, depth: int) -> set[str]:
        """Those down to `depth`, also if they are empty or hold only litter."""
        paths = (f"{entry.name}/" if entry.is_folder else entry.name for entry in self._entries)
        innermost = {"/".join(path.split("/")[:-1][:depth]) for path in paths}
        found = {name for path in innermost if path for name in folders_of(f"{path}/")}
        return {name for name in found if not is_litter(name)}


@contextmanager
def open_archive(
    source: Path | bytes, label: str, allowance: Allowance | None = None
) -> Iterator[Archive]:
    """The content decides which kind it is. Archives inside it are not opened.

    Raises `InputError`, naming `label`, if it is damaged.
    """
    with ExitStack() as stack:
        with reading(label, "zip"):
            stream = stack.enter_context(Rationed(source, label))
            start = stream.peek(_TAR_MAGIC.stop)
        if start.startswith(_COMPRESSED) or start[_TAR_MAGIC] == b"ustar":
            # Few people hand in a tar, and these are slow to import.
            from tempfile import SpooledTemporaryFile

            from numgrade.intake.tars import tar_members

            allowance = allowance or Allowance()
            spool = stack.enter_context(SpooledTemporaryFile(_IN_MEMORY))
            try:
                entries = tar_members(stream, spool, label, allowance.left)
            finally:
                spool.seek(0, 2)
                allowance.left -= spool.tell()
        else:
            entries = zip_members(stream, label)
        yield Archive(entries, label)


def _without_litter(entries: list[Member]) -> list[Member]:
    paths = [f"/{entry.name.lower()}/" for entry in entries]
    roots = {
        path.partition(f"/{mark}/")[0]
        for mark in ENVIRONMENT_MARKS
        for path in paths
        if f"/{mark}/" in path
    }
    installed = {f"{root}/{part}" for root in roots for part in ENVIRONMENT_PARTS}
    return [
        entry
        for entry, path in zip(entries, paths, strict=True)
        if entry.name
        and not entry.is_folder
        and not is_litter(entry.name)
        and not (installed and installed.intersection(folders_of(path[:_MAX_ROOT])))
    ]
