"""Reading zips that nobody has vouched for. Nothing is written to disk."""

import io
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.filenames import (
    ENVIRONMENT_MARKS,
    ENVIRONMENT_PARTS,
    folders_of,
    is_litter,
    safe_path,
)
from numgrade.intake.disk import MEGABYTE

# About 150,000 entries. zipfile parses the whole index before any entry can be counted.
_MAX_INDEX = 16 * MEGABYTE
_MAX_ROOT = 500
_CHUNK = MEGABYTE
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    ValueError,
)


class ArchiveLimits(Struct, frozen=True):
    """Litter counts towards neither."""

    files: int
    size: int
    """Bytes, unpacked."""


class Member(Struct, frozen=True):
    """A file in a zip. It can be read only while its archive is open."""

    name: str
    """A safe relative POSIX path, which may repeat or be too long for a file system."""
    size: int
    is_link: bool
    """True for devices and pipes too."""
    archive: zipfile.ZipFile
    info: zipfile.ZipInfo
    label: str

    def chunks(self) -> Iterator[bytes]:
        """The content, which is never more than `size` bytes."""
        if self.info.flag_bits & _ENCRYPTED:
            raise InputError(f"{self.label} needs a password. Zip the files again without one.")
        # zipfile cannot bound the memory that the other methods take to unpack.
        if self.info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(
                f"{self.label} uses an unusual compression method. "
                "Zip the files again with the default, Deflate."
            )
        with _reading(self.label), self.archive.open(self.info) as stream:
            while chunk := stream.read(_CHUNK):
                yield chunk

    def read(self) -> bytes:
        return b"".join(self.chunks())


class Archive:
    """An open zip. Only its index has been read."""

    def __init__(self, file: zipfile.ZipFile, label: str) -> None:
        self._label = label
        self._named = [(safe_path(_name(info)), info) for info in file.infolist()]
        self.members = _listed(self._named, file, label)
        """Its files, without litter."""

    def within(self, limits: ArchiveLimits) -> list[Member]:
        """The members, if they may all be unpacked."""
        if len(self.members) > limits.files:
            raise _too_many(self._label)
        if sum(member.size for member in self.members) > limits.size:
            raise InputError(
                f"{self._label} unpacks to more than the limit of {limits.size / MEGABYTE:,.0f} "
                "MB. Zip only the files that are asked for."
            )
        return self.members

    def folders(self, depth: int) -> set[str]:
        """Those down to `depth`, also if they are empty or hold only litter."""
        paths = (f"{name}/" if _is_folder(info) else name for name, info in self._named)
        innermost = {"/".join(path.split("/")[:-1][:depth]) for path in paths}
        found = {name for path in innermost if path for name in folders_of(f"{path}/")}
        return {name for name in found if not is_litter(name)}


@contextmanager
def open_archive(source: Path | bytes, label: str) -> Iterator[Archive]:
    """Raises `InputError`, naming `label`, if it is damaged. Zips inside it are not opened."""
    with _reading(label):
        stream = _Rationed(source, label)
    with stream:
        with _reading(label):
            file = zipfile.ZipFile(stream)
        yield Archive(file, label)


def _listed(
    named: list[tuple[str, zipfile.ZipInfo]], archive: zipfile.ZipFile, label: str
) -> list[Member]:
    paths = [f"/{name.lower()}/" for name, _ in named]
    roots = {
        path.partition(f"/{mark}/")[0]
        for mark in ENVIRONMENT_MARKS
        for path in paths
        if f"/{mark}/" in path
    }
    installed = {f"{root}/{part}" for root in roots for part in ENVIRONMENT_PARTS}
    return [
        Member(name, info.file_size, _is_link(info), archive, info, label)
        for (name, info), path in zip(named, paths, strict=True)
        if name
        and not _is_folder(info)
        and not is_litter(name)
        and not (installed and installed.intersection(folders_of(path[:_MAX_ROOT])))
    ]


def _name(info: zipfile.ZipInfo) -> str:
    # macOS writes UTF-8 names without saying so, and zipfile then reads them as code page 437.
    if not (info.flag_bits & _UTF8_NAME or info.filename.isascii()):
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename


def _is_folder(info: zipfile.ZipInfo) -> bool:
    return info.filename.endswith(("/", "\\"))


def _is_link(info: zipfile.ZipInfo) -> bool:
    return stat.S_IFMT(info.external_attr >> 16 & 0xFFFF) not in (0, stat.S_IFREG)


def _too_many(label: str) -> InputError:
    return InputError(f"{label} holds too many files. Zip only the files that are asked for.")


class _Rationed(io.BufferedReader):
    """Refuses the one large read with which zipfile would take in an enormous index."""

    def __init__(self, source: Path | bytes, label: str) -> None:
        super().__init__(io.BytesIO(source) if isinstance(source, bytes) else io.FileIO(source))
        self._label = label

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _MAX_INDEX:
            raise _too_many(self._label)
        return super().read(size)


@contextmanager
def _reading(label: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(
            f"{label} is damaged or is not a zip ({error}). Make or download it again."
        ) from None
