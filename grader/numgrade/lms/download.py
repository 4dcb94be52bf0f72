"""A class's submissions, from a folder or from an LMS's download."""

import os
from collections.abc import Collection
from pathlib import Path

from numgrade.errors import InputError
from numgrade.records.submission import Download, Student, Submission


def read_download(
    path: Path,
    scratch: Path,
    roster: Path | None = None,
    *,
    assignment: str,
    ignore: Collection[Path] = (),
) -> Download:
    folder = path.resolve()
    found: dict[str, dict[str, Path]] = {}
    with os.scandir(folder) as entries:
        for entry in entries:
            place = folder / entry.name
            if entry.name.startswith((".", "__")) or entry.is_symlink() or place in ignore:
                continue
            stem = entry.name if entry.is_dir() else place.stem
            found.setdefault(stem, {})[entry.name] = place
    if not found:
        raise InputError(f"{path} holds no submissions.")
    return Download(
        "folder",
        tuple(Student(stem, submission=stem) for stem in sorted(found)),
        tuple(Submission(stem, found[stem]) for stem in sorted(found)),
    )
