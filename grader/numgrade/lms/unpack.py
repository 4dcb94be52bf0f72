"""A class's archive, written to disk. One student's bad entry costs only that student."""

import errno
from contextlib import suppress
from pathlib import Path, PurePosixPath

from numgrade.errors import InputError
from numgrade.intake.archive import ArchiveLimits, open_archive
from numgrade.intake.disk import IS_LINK, MEGABYTE
from numgrade.intake.files import MAX_OTHER_FILE, MAX_TOTAL
from numgrade.intake.members import Allowance, Member

_LIMITS = ArchiveLimits(files=150_000, size=50 * 1024 * MEGABYTE)
_MAX_NAME_BYTES = 240
_MAX_DEPTH = 20
_STUDENT_DEPTH = 5
"""How far down a student's own folder can be, under wrappers and in nbgrader's tree."""
_MACHINE_FAULTS = (errno.ENOSPC, errno.EIO, errno.EROFS, errno.EMFILE)


def unpack(path: Path, folder: Path) -> dict[Path, str]:
    """Returns what went wrong, by path. Such a file is left empty, so its owner is still found."""
    damage = {}
    folder.mkdir(parents=True)
    with open_archive(path, path.name, Allowance(_LIMITS.size)) as archive:
        for member in archive.within(_LIMITS):
            target = _target(folder, member.name)
            if problem := _write(member, target):
                damage[target] = f"{target.name} {problem}"
                with suppress(OSError):
                    target.write_bytes(b"")
        # Only a checkpoint's size is ever looked at, so it takes no room.
        for member in archive.checkpoints[: _LIMITS.files]:
            with suppress(OSError):
                (target := _target(folder, member.name)).parent.mkdir(parents=True, exist_ok=True)
                with target.open("xb") as stream:
                    stream.truncate(min(member.size, MAX_OTHER_FILE))
        # A student whose folder is empty must be reported, as from an unpacked download.
        for name in sorted(archive.folders(_STUDENT_DEPTH))[: _LIMITS.files]:
            with suppress(OSError):
                _target(folder, name).mkdir()
    return damage


def _target(folder: Path, name: str) -> Path:
    parts = [_shortened(part) for part in name.split("/")]
    return folder.joinpath(*parts[:-1][:_MAX_DEPTH], parts[-1])


def _write(member: Member, target: Path) -> str:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if member.is_link:
            return IS_LINK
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
