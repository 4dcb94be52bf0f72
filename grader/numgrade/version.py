"""What software produced a result."""

import hashlib
import importlib.util
import platform
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from numgrade import __version__


@cache
def grader_version() -> str:
    """The release plus a hash of the code, since installs from git share a release number."""
    digest = hashlib.sha256()
    package = Path(__file__).parent
    # Not rglob: only some installations hold the templates, and with them the example's code.
    for path in sorted(
        p for files in ("*.py", "*/*.py", "wire/*/*.py") for p in package.glob(files)
    ):
        digest.update(path.read_bytes())
    return f"{__version__}+{digest.hexdigest()[:10]}"


@cache
def installed(module: str) -> bool:
    """Whether a top-level module can be imported here. Runs none of its code."""
    try:
        return importlib.util.find_spec(module) is not None
    except ValueError:  # __main__ is loaded but has no spec
        return True


def library_versions(requirements: Iterable[str] = ()) -> dict[str, str]:
    """Versions of Python, NumPy, SciPy and `requirements`; a missing package is left out."""
    from importlib import metadata

    versions = {"python": platform.python_version()}
    for name in ("numpy", "scipy", *requirements):
        for distribution in metadata.distributions(name=name):
            versions.setdefault(name, distribution.version)
    return versions
