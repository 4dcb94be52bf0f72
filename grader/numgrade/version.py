"""What software produced a result."""

import hashlib
import platform
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from numgrade import __version__
from numgrade.libraries import library_folders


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


def library_versions(requirements: Iterable[str] = ()) -> dict[str, str]:
    """Versions of Python, NumPy, SciPy and `requirements`; a missing package is left out."""
    from importlib import metadata

    versions = {"python": platform.python_version()}
    for name in ("numpy", "scipy", *requirements):
        for distribution in metadata.distributions(name=name, path=list(library_folders())):
            versions.setdefault(name, distribution.version)
    return versions
