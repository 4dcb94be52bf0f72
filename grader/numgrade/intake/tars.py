"""The entries of a tar archive, plain or compressed.

A tar has no index, so listing it means decompressing all of it. That is done once, into a
temporary file of limited size, from which entries can then be read in any order.
"""

import bz2
import gzip
import lzma
import tarfile
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import IO, Any

from numgrade.filenames import safe_path
from numgrade.intake.disk import MEGABYTE
from numgrade.intake.members import CHUNK, Member, reading, too_large, too_many

_KIND = "tar archive"
_MAX_ENTRIES = 150_000
_MAX_HEADER = MEGABYTE
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zX": lzma.open}


class _Header(tarfile.TarInfo):
    def _proc_member(self, file: tarfile.TarFile) -> Any:
        """tarfile's hook for subclasses. It reads a long name or a pax header whole."""
        if self.size < 0 or (self.type not in tarfile.REGULAR_TYPES and self.size > _MAX_HEADER):
            raise ValueError("an entry has an impossible size")
        return super()._proc_member(file)  # type: ignore[misc]


def tar_members(stream: IO[bytes], spool: IO[bytes], label: str, room: int) -> list[Member]:
    """Decompresses at most `room` bytes into `spool`."""
    start = stream.read(4)
    stream.seek(0)
    opener = next((o for magic, o in _OPENERS.items() if start.startswith(magic)), None)
    # Only reading is guarded: a full disk is not the archive's fault.
    for chunk in _chunks(opener(stream) if opener else stream, label):
        if spool.tell() + len(chunk) > room:
            raise too_large(label, room)
        spool.write(chunk)
    spool.seek(0)
    with reading(label, _KIND, tarfile.TarError):
        file = tarfile.TarFile(fileobj=spool, tarinfo=_Header, encoding="utf-8")
        headers = list(islice(file, _MAX_ENTRIES + 1))
    if len(headers) > _MAX_ENTRIES:
        raise too_many(label)
    return [
        Member(
            safe_path(header.name),
            max(header.size, 0),
            is_folder=header.isdir(),
            is_link=not header.isreg(),
            chunks=partial(_content, file, header, label),
        )
        for header in headers
    ]


def _content(file: tarfile.TarFile, header: tarfile.TarInfo, label: str) -> Iterator[bytes]:
    stream = file.extractfile(header) if header.isreg() else None
    return _chunks(stream, label) if stream else iter(())


def _chunks(stream: IO[bytes], label: str) -> Iterator[bytes]:
    with reading(label, _KIND, tarfile.TarError, lzma.LZMAError):
        while chunk := stream.read(CHUNK):
            yield chunk
