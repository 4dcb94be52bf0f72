"""What lies at the top of a folder of submissions."""

import os
from collections.abc import Collection
from pathlib import Path

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.filenames import is_litter
from numgrade.text import decode

_PAPERWORK = (".csv", ".tsv", ".xls", ".xlsx", ".ods")


class Entry(Struct, frozen=True):
    """A file or folder in a download."""

    name: str
    path: Path
    is_folder: bool
    is_link: bool

    @property
    def is_paperwork(self) -> bool:
        """Whether this is a file that staff or the LMS keep beside the work."""
        name = self.name.lower()
        return not self.is_folder and (
            name.endswith(_PAPERWORK) or name in ("index.html", "readme", "readme.md", "readme.txt")
        )

    def text(self) -> str:
        """The file's text, trimmed. Empty for a link, and for what cannot be read as text."""
        try:
            return "" if self.is_link else decode(self.path.read_bytes(), self.name)[0].strip()
        except (InputError, OSError):
            return ""


def list_folder(folder: Path, ignore: Collection[Path] = ()) -> list[Entry]:
    """A folder's entries by name, without litter. A link is never followed."""
    ignored = {path.name for path in ignore if path.parent == folder}
    with os.scandir(folder) as found:
        entries = [
            Entry(
                _storable(e.name), folder / e.name, e.is_dir(follow_symlinks=False), e.is_symlink()
            )
            for e in found
            if e.name not in ignored and not is_litter(e.name)
        ]
    return sorted(entries, key=lambda entry: entry.name)


def contents(entry: Entry) -> list[Entry]:
    """A folder's entries. Empty for a file or an unreadable folder, which intake then reports."""
    try:
        return list_folder(entry.path) if entry.is_folder else []
    except OSError:
        return []


def _storable(name: str) -> str:
    # Bytes that are not UTF-8 arrive as lone surrogates, which SQLite refuses.
    return name.encode("utf-8", "backslashreplace").decode("utf-8")
