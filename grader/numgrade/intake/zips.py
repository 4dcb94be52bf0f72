"""The entries of a zip."""

import io
import stat
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from numgrade.errors import InputError
from numgrade.filenames import safe_path
from numgrade.intake.disk import MEGABYTE
from numgrade.intake.members import CHUNK, Member, reading, too_many

# About 150,000 entries. zipfile parses the whole index before any entry can be counted.
_MAX_INDEX = 16 * MEGABYTE
_ENCRYPTED = 0x1
_UTF8_NAME = 0x800


class Rationed(io.BufferedReader):
    """A stream that refuses the one large read with which zipfile takes in an enormous index."""

    def __init__(self, source: Path | bytes, label: str) -> None:
        super().__init__(io.BytesIO(source) if isinstance(source, bytes) else io.FileIO(source))
        self._label = label

    def read(self, size: int | None = -1, /) -> bytes:
        if size is not None and size > _MAX_INDEX:
            raise too_many(self._label)
        return super().read(size)


def zip_members(stream: Rationed, label: str) -> list[Member]:
    """Reads only the index."""
    with reading(label, "zip", zipfile.BadZipFile):
        file = zipfile.ZipFile(stream)
    return [
        Member(
            safe_path(_name(info)),
            info.file_size,
            is_folder=info.filename.endswith(("/", "\\")),
            is_link=stat.S_IFMT(info.external_attr >> 16 & 0xFFFF) not in (0, stat.S_IFREG),
            chunks=partial(_chunks, file, info, label),
        )
        for info in file.infolist()
    ]


def _chunks(file: zipfile.ZipFile, info: zipfile.ZipInfo, label: str) -> Iterator[bytes]:
    if info.flag_bits & _ENCRYPTED:
        raise InputError(f"{label} needs a password. Zip the files again without one.")
    # zipfile cannot bound the memory that the other methods take to unpack.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(
            f"{label} uses an unusual compression method. "
            "Zip the files again with the default, Deflate."
        )
    with reading(label, "zip", zipfile.BadZipFile), file.open(info) as stream:
        while chunk := stream.read(CHUNK):
            yield chunk


def _name(info: zipfile.ZipInfo) -> str:
    # macOS writes UTF-8 names without saying so, and zipfile then reads them as code page 437.
    if not (info.flag_bits & _UTF8_NAME or info.filename.isascii()):
        with suppress(UnicodeError):
            return info.filename.encode("cp437").decode()
    return info.filename
