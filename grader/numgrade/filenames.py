"""File names: which are safe to write, which are litter, and which hold code."""

import re
import unicodedata
from collections.abc import Iterable

from numgrade.records.suite import SUITE_FILE

ARCHIVES = (".zip", ".rar", ".7z", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")

CHECKPOINTS = ".ipynb_checkpoints"

_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 700
_UNWRITABLE = re.compile(r'[\x00-\x1f\x7f:*?"<>|\ud800-\udfff]')
_DRIVE = re.compile(r"^[A-Za-z]:/")
_LITTER = {
    "__macosx",
    "__pycache__",
    "desktop.ini",
    "node_modules",
    "site-packages",
    "thumbs.db",
    "venv",
    "__zip_filename__",
    SUITE_FILE,
}
_LITTER_ENDINGS = ("~", ".pyc", ".whl", ".swp", ".egg-info", ".dist-info")
ENVIRONMENT_MARKS = frozenset({"pyvenv.cfg", "conda-meta"})
"""A folder that holds one of these is a Python installation, whatever it is called."""
ENVIRONMENT_PARTS = ENVIRONMENT_MARKS.union(
    ["bin", "dlls", "etc", "include", "lib", "lib64", "library", "man", "scripts", "share", "ssl"]
)
"""Only these are dropped from it: `python -m venv .` puts an installation around the work."""


def safe_path(name: str) -> str:
    """`name` as a relative POSIX path that cannot leave its folder; empty if none is left."""
    name = _DRIVE.sub("", name.replace("\\", "/"))
    name = unicodedata.normalize("NFC", _UNWRITABLE.sub("_", name))
    return "/".join(part for part in name.split("/") if part.strip(". "))


def is_too_long(path: str) -> bool:
    encoded = path.encode()
    return len(encoded) > _MAX_PATH_BYTES or max(map(len, encoded.split(b"/"))) > _MAX_NAME_BYTES


def is_litter(path: str) -> bool:
    """Whether a system, an editor or a tool made this file or a folder that holds it."""
    return any(
        part in _LITTER or part.startswith((".", "~$")) or part.endswith(_LITTER_ENDINGS)
        for part in path.lower().split("/")
    )


def is_checkpoint(path: str) -> bool:
    """Whether it is one of Jupyter's copies of a file, and lies in no other litter."""
    home, found, name = path.rpartition(f"{CHECKPOINTS}/")
    return bool(found) and is_code(name) and not is_litter(home + name)


def is_code(path: str) -> bool:
    return code_name(path).lower().endswith((".py", ".ipynb"))


def is_notebook(path: str) -> bool:
    return code_name(path).lower().endswith(".ipynb")


def code_name(path: str) -> str:
    """Browsers and Notepad add ".txt" or ".json" to names whose type they do not know."""
    return path.rpartition(".")[0] if path.lower().endswith((".txt", ".json")) else path


def stem(path: str) -> str:
    return code_name(path).rpartition("/")[2].rpartition(".")[0]


def folder(path: str) -> str:
    """With its final slash, so that it can be put before a name; empty at the top."""
    return path[: path.rfind("/") + 1]


def is_archive(path: str) -> bool:
    return path.lower().endswith(ARCHIVES)


def archive_ending(path: str) -> str:
    """Such as ".tar.gz"; empty if it is no archive."""
    return max((end for end in ARCHIVES if path.lower().endswith(end)), key=len, default="")


def may_hold_work(path: str) -> bool:
    return is_code(path) or is_archive(path)


def folders_of(path: str) -> list[str]:
    """Every folder that holds `path`, outermost first."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]


class Tree:
    """Paths that can all be written to one folder, even where letter case is ignored."""

    def __init__(self, paths: Iterable[str] = ()) -> None:
        self._files: set[str] = set()
        self._folders: set[str] = set()
        for path in paths:
            self.claim(path)

    def claim(self, path: str) -> bool:
        """Adds `path`, unless it clashes with a file or folder that is there."""
        path = path.casefold()
        folders = folders_of(path)
        if path in self._files or path in self._folders or not self._files.isdisjoint(folders):
            return False
        self._files.add(path)
        self._folders.update(folders)
        return True
