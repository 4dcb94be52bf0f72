"""One virtual environment for each tool, kept between runs."""

import shutil
import sys
import venv
from functools import cache
from importlib.metadata import distributions, version
from pathlib import Path

from packaging.version import Version

from benchmarks.timing import Command

CHECKOUT = Path(__file__).resolve().parents[1]
FOLDER = CHECKOUT / ".benchmarks"

# The commit of the last release, and the name of its environment.
RELEASE = "907eb63"
_DATA = ("numpy", "scipy", "pandas", "matplotlib")
# What submissions import. Every tool gets the versions that this Python has.
_LIBRARIES = (*_DATA, "torch", "scikit-learn")
_PACKAGES = {
    "numgrade": _LIBRARIES,
    RELEASE: _DATA,
    "gradescope-utils": ("gradescope-utils", *_DATA),
    "pytest": ("pytest", "numpy", "torch"),
    "nbgrader": ("nbgrader", "numpy"),
    "otter-grader": ("otter-grader", "ipykernel", *_DATA),
}

# The versions of the tools and libraries that this run has used.
versions: dict[str, str] = {}


def program(tool: str, name: str = "python") -> Path:
    """The path of a program in the tool's environment, which is made on first use."""
    return _environment(tool) / "bin" / name


def released_files() -> Path:
    """The project's files as they were at the last release."""
    return _environment(RELEASE) / "source"


@cache
def _environment(tool: str) -> Path:
    folder = FOLDER / tool
    wanted = [_pinned(p) if p in _LIBRARIES else p for p in _PACKAGES[tool]]
    stamp, recipe = folder / "recipe.txt", "\n".join([sys.version, *wanted])
    if not stamp.exists() or stamp.read_text() != recipe:
        print(f"Installing {tool} in {folder}", file=sys.stderr)
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        _pip(folder, "install", *wanted)
        if tool == RELEASE:
            Command(Path("git"), ("archive", "-o", folder / "source.zip", RELEASE), CHECKOUT).run()
            shutil.unpack_archive(folder / "source.zip", folder / "source")
            _pip(folder, "install", folder / "source")
        stamp.write_text(recipe)
    if tool == "numgrade":
        # From a wheel, as users get it: an editable install starts differently.
        _pip(folder, "install", f"{CHECKOUT}[review]")
    installed = distributions(path=[str(path) for path in folder.glob("lib/*/site-packages")])
    versions.update((d.name, d.version) for d in installed if d.name in _PACKAGES[tool])
    return folder


def _pinned(library: str) -> str:
    return f"{library}=={Version(version(library)).public}"


def _pip(folder: Path, *arguments: object) -> None:
    Command(folder / "bin" / "python", ("-m", "pip", *arguments), folder).run()
