"""One virtual environment for each tool, kept between runs."""

import sys
import tempfile
import venv
from functools import cache
from importlib.metadata import distributions, version
from pathlib import Path

from benchmarks.timing import Command

CHECKOUT = Path(__file__).resolve().parents[1]
FOLDER = CHECKOUT / ".benchmarks"

_STUDENT_LIBRARIES = ("numpy", "scipy", "pandas", "matplotlib")
_PACKAGES = {
    "numgrade": _STUDENT_LIBRARIES,
    "gradescope-utils": ("gradescope-utils", *_STUDENT_LIBRARIES),
    "pytest": ("pytest", "numpy"),
    "nbgrader": ("nbgrader", "numpy"),
    "otter-grader": ("otter-grader", "ipykernel", "numpy"),
}
_REPORTED = {*_PACKAGES, *_STUDENT_LIBRARIES}

# The versions of the tools and libraries that this run has used.
versions: dict[str, str] = {}


def program(tool: str, name: str = "python") -> Path:
    """The path of a program in the tool's environment, which is made on first use."""
    return _environment(tool) / "bin" / name


@cache
def _environment(tool: str) -> Path:
    folder = FOLDER / tool
    wanted = [f"{p}=={version(p)}" if p in _STUDENT_LIBRARIES else p for p in _PACKAGES[tool]]
    stamp, recipe = folder / "recipe.txt", "\n".join([sys.version, *wanted])
    if not stamp.exists() or stamp.read_text() != recipe:
        print(f"Installing {tool} in {folder}", file=sys.stderr)
        venv.create(folder, clear=True, symlinks=True, with_pip=True)
        _pip(folder, "install", "--compile", *wanted)
        stamp.write_text(recipe)
    if tool == "numgrade":
        _install_checkout(folder)
    installed = distributions(path=[str(path) for path in folder.glob("lib/*/site-packages")])
    used = _REPORTED & {tool, *_PACKAGES[tool]}
    versions.update((d.name, d.version) for d in installed if d.name in used)
    return folder


def _install_checkout(folder: Path) -> None:
    """A wheel, as users get it: an editable install starts differently and has no bytecode."""
    with tempfile.TemporaryDirectory() as wheels:
        _pip(folder, "wheel", "--no-deps", "--wheel-dir", wheels, CHECKOUT)
        (wheel,) = Path(wheels).glob("*.whl")
        # The code changes between runs while the version number stays.
        _pip(folder, "uninstall", "--yes", "numgrade")
        _pip(folder, "install", "--compile", f"{wheel}[review]")


def _pip(folder: Path, *arguments: object) -> None:
    Command(folder / "bin" / "python", ("-m", "pip", *arguments), folder).run()
