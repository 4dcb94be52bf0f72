"""marks.jsonl, the second copy of people's marks. Everything else in grades.db can be made again.

Each line is JSON, and holds one mark or says which assignment the marks are for. Lines are only
ever added, so damage costs at most the lines that it touches.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from numgrade.records.grade import Mark
from numgrade.store.traits import Traits

SPARE = "marks.jsonl"


class _Line(Struct, omit_defaults=True, forbid_unknown_fields=True):
    mark: Mark | None = None
    assignment: Traits | None = None


class Spare(Struct):
    """What the file holds."""

    marks: list[Mark] = []
    assignment: Traits | None = None
    unreadable: int = 0
    """Lines."""


def read_spare(folder: Path) -> Spare:
    spare, decode = Spare(), msgspec.json.Decoder(_Line).decode
    with suppress(FileNotFoundError):
        for text in filter(bytes.strip, (folder / SPARE).read_bytes().splitlines()):
            try:
                line = decode(text)
            except (msgspec.DecodeError, UnicodeError):
                spare.unreadable += 1
                continue
            spare.assignment = line.assignment or spare.assignment
            if line.mark and line.mark.at:
                spare.marks.append(line.mark)
    return spare


def add_to_spare(folder: Path, marks: Iterable[Mark], assignment: Traits | None = None) -> None:
    lines = [_Line(assignment=assignment)] if assignment else []
    lines += map(_Line, marks)
    if not lines:
        return
    with open(folder / SPARE, "a+b", opener=lambda name, how: os.open(name, how, 0o600)) as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - 1))
        torn = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * torn + msgspec.json.Encoder().encode_lines(lines))
        file.flush()
        os.fsync(file.fileno())
