"""An instructor's or the grader's own folder, as files."""

from pathlib import Path

_LITTER = ("__pycache__", "__MACOSX", "Thumbs.db", "desktop.ini")


def files_under(folder: Path) -> dict[str, bytes]:
    """By relative POSIX path, without what Python, editors and file managers leave behind."""
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    return {
        path.as_posix(): (folder / path).read_bytes()
        for path in paths
        if not any(p.startswith(".") or p.endswith("~") or p in _LITTER for p in path.parts)
    }
