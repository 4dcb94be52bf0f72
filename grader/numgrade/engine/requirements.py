"""Whether this machine has what an assignment needs."""

import ast
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from numgrade.analysis.imports import named_by
from numgrade.errors import GraderError
from numgrade.libraries import installed
from numgrade.records.suite import Suite
from numgrade.text import python_text
from numgrade.version import library_versions

if TYPE_CHECKING:
    from packaging.requirements import Requirement


class MissingPackage(GraderError):
    def __init__(self, packages: list[str]) -> None:
        super().__init__(
            f"The assignment needs {', '.join(packages)}, which this Python lacks. "
            "Install that with pip and run this again. The sandbox does not see editable installs "
            "or PYTHONPATH, since they may lead to answers."
        )


def check_requirements(suite: Suite) -> None:
    missing = [text for text in suite.requirements if not _is_met(text)]
    # A course's folder also holds tools that no answer uses, and its reference shows which.
    if not suite.interface.files:
        scripts = (path for path in suite.files if path.endswith(".py"))
        imports = (name for path in scripts for name in _top_level_imports(path, suite.files[path]))
        missing += absent_modules(imports, suite.files)
    if missing:
        raise MissingPackage(list(dict.fromkeys(missing)))


def absent_modules(imports: Iterable[str], files: Iterable[str]) -> tuple[str, ...]:
    """The packages among `imports` that neither this machine nor `files` can supply."""
    own = {part.removesuffix(".py") for name in files for part in name.split("/")}
    packages = {name.partition(".")[0] for name in imports} - own - {"", "numgrade"}
    return tuple(sorted(name for name in packages if not installed(name)))


def requirement_names(requirements: tuple[str, ...]) -> list[str]:
    return [_parsed(text).name for text in requirements]


def _parsed(text: str) -> "Requirement":
    from packaging.requirements import Requirement

    return Requirement(text)


def _is_met(text: str) -> bool:
    wanted = _parsed(text)
    version = library_versions([wanted.name]).get(wanted.name)
    return version is not None and wanted.specifier.contains(version, prereleases=True)


def with_indirect(imports: Iterable[str], provided: dict[str, bytes]) -> tuple[str, ...]:
    """`imports`, and what the provided modules among them import in turn."""
    found = list(imports)
    opened: set[str] = set()
    for name in found if provided else ():
        parts = name.split(".")
        for base in ("/".join(parts[: end + 1]) for end in range(len(parts))):
            for path in {f"{base}.py", f"{base}/__init__.py"} & provided.keys() - opened:
                opened.add(path)
                found += _top_level_imports(path, provided[path])
    return tuple(found)


@cache
def _top_level_imports(name: str, content: bytes) -> tuple[str, ...]:
    try:
        body = ast.parse(python_text(content, name)).body
    except (SyntaxError, ValueError):
        return ()
    return tuple(named_by(node for node in body if not getattr(node, "level", 0)))
