"""Which libraries code in the sandbox can import."""

import importlib.util
import os
import sys
from functools import cache
from importlib.machinery import PathFinder
from pathlib import Path


@cache
def library_folders() -> tuple[str, ...]:
    """The import path without the working folder and editable installs, which may hold answers."""
    spec = importlib.util.find_spec("numpy")
    others = [os.path.dirname(os.__file__), os.path.join(sys.base_prefix, "DLLs")]
    others += [str(Path(spec.origin).parents[1])] if spec and spec.origin else []
    # Homebrew and Windows spell one folder in several ways.
    known = {Path(folder).resolve() for folder in others}
    return tuple(
        entry
        for entry in sys.path
        if os.path.basename(entry) in ("site-packages", "dist-packages", "lib-dynload")
        or (entry and Path(entry).resolve() in known)
    )


@cache
def installed(module: str) -> bool:
    """Whether the sandbox has this top-level module. Runs none of its code."""
    built_in = module == "__main__" or module in sys.builtin_module_names
    return built_in or PathFinder.find_spec(module, library_folders()) is not None
