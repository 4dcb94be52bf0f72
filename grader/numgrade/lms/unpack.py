"""A class's zip, written to disk. One student's bad entry costs only that student."""

import errno
from contextlib import suppress
from pathlib import Path, PurePosixPath

from numgrade.errors import InputError
from numgrade.intake.archive import MEGABYTE, ArchiveLimits, Member, members
from numgrade.intake.files import MAX_TOTAL

_LIMITS = ArchiveLimits(files=150_000, size=50 * 1024 * MEGABYTE)
_MAX_NAME_BYTES = 240
_MAX_DEPTH = 20
_MACHINE_FAULTS = (errno.ENOSPC, errno.EIO, errno.EROFS, errno.EMFILE)


def unpack(archive: Path, folder: Path) -> dict[Path, str]:
    """Returns what went wrong, by path. Such a file is left empty, so its owner is still found."""
    damage = {}
    folder.mkdir(parents=True)
    for member in members(archive, archive.name, _LIMITS):
        parts = [_shortened(part) for part in member.name.split("/")]
        target = folder.joinpath(*parts[:-1][:_MAX_DEPTH], parts[-1])
        if problem := _write(member, target):
            damage[target] = f"{parts[-1]} {problem}"
            with suppress(OSError):
                target.write_bytes(b"")
    return damage


def _write(member: Member, target: Path) -> str:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if member.is_link:
            return "is a link or a special file. Hand in the file itself."
        if member.size > MAX_TOTAL:
            return f"is larger than the limit of {MAX_TOTAL // MEGABYTE} MB."
        with target.open("xb") as stream:
            stream.writelines(member.chunks())
    except InputError as error:
        return f"could not be unpacked: {error}"
    except FileExistsError:
        return "has the same name as another file or folder in the download."
    except OSError as error:
        if error.errno in _MACHINE_FAULTS:
            raise
        return f"could not be unpacked: {error.strerror}."
    return ""


def _shortened(name: str) -> str:
    """An LMS's prefix can make a legal name too long. The ids are at the start, so that stays."""
    suffix = PurePosixPath(name).suffix[:10]
    stem = name.removesuffix(suffix)
    while len((stem + suffix).encode()) > _MAX_NAME_BYTES:
        stem = stem[: min(len(stem) - 1, _MAX_NAME_BYTES)]
    return name if len(name.encode()) <= _MAX_NAME_BYTES else stem + suffix
