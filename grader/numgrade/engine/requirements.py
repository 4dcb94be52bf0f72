"""Whether this machine has what an assignment needs."""

import ast
import contextlib
from collections.abc import Iterator
from pathlib import PurePosixPath

from numgrade.errors import GraderError
from numgrade.records.suite import Suite
from numgrade.version import installed, library_versions


class MissingPackage(GraderError):
    def __init__(self, packages: list[str]) -> None:
        super().__init__(
            f"The assignment needs {', '.join(packages)}, which this Python lacks. "
            "Install that with pip and run this again."
        )


def check_requirements(suite: Suite) -> None:
    missing = [*_unmet(suite.requirements), *_lacked_by_provided(suite.files)]
    if missing:
        raise MissingPackage(list(dict.fromkeys(missing)))


def requirement_names(requirements: tuple[str, ...]) -> list[str]:
    if not requirements:
        return []
    from packaging.requirements import Requirement

    return [Requirement(text).name for text in requirements]


def _unmet(requirements: tuple[str, ...]) -> Iterator[str]:
    for text in requirements:
        from packaging.requirements import Requirement

        wanted = Requirement(text)
        version = library_versions([wanted.name]).get(wanted.name)
        if version is None or not wanted.specifier.contains(version, prereleases=True):
            yield text


def _lacked_by_provided(files: dict[str, bytes]) -> Iterator[str]:
    """A provided module that cannot load would fail every student who uses it."""
    own = {PurePosixPath(part).stem for name in files for part in name.split("/")}
    for name, content in files.items():
        with contextlib.suppress(SyntaxError):
            for node in ast.parse(content).body if name.endswith(".py") else ():
                modules = (
                    [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
                )
                if isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    modules = [node.module]
                packages = (module.partition(".")[0] for module in modules)
                yield from (p for p in packages if p not in own and not installed(p))
