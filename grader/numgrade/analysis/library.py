"""A submission's code files, each read at most once, and how they import one another."""

import ast
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from msgspec import Struct

from numgrade.errors import InputError
from numgrade.filenames import folder, is_code, is_notebook, stem
from numgrade.parsing.source import Source, parse_source, read_source
from numgrade.parsing.syntax import IMPORTS, never_runs, statements

MAX_PARSED = 2_000_000
"""Characters of code in all the files that have to be looked into."""
LIBRARIES = sys.stdlib_module_names | {
    "IPython",
    "matplotlib",
    "numgrade",
    "numpy",
    "pandas",
    "pytest",
    "scipy",
    "seaborn",
    "sklearn",
    "statsmodels",
    "torch",
}
COPY_NUMBER = re.compile(r"(?: ?\(\d+\)|-\d+| \d+)$")
"""What browsers and Canvas add to the name of a second file."""

_DYNAMIC_IMPORT = re.compile(r"""(?:import_module|__import__)\(\s*["']([\w.]+)["']""")


class Unit(Struct, frozen=True):
    """A source in its place as a module."""

    name: str
    path: str
    """Relative to the working folder."""
    source: Source

    @property
    def package(self) -> str:
        return self.name if self.path.endswith("/__init__.py") else self.name.rpartition(".")[0]


def absolute(node: ast.ImportFrom, package: str) -> str:
    """The module that `from ... import` reads; empty if it climbs out of `package`."""
    if not node.level:
        return node.module or ""
    parts = package.split(".") if package else []
    if node.level > len(parts):
        return ""
    return ".".join(filter(None, [*parts[: len(parts) - node.level + 1], node.module]))


def imported(unit: Unit) -> Iterator[str]:
    """The dotted names that a module's imports mention, outside its `__main__` block."""
    source = unit.source
    top = [node for node, _ in source.statements if not never_runs(node)]
    found: list[ast.AST] = [node for node in top if isinstance(node, IMPORTS)]
    # `import a, b` is two statements by now, so count lines.
    lines = {(node.lineno, label) for node, label in source.statements if isinstance(node, IMPORTS)}
    if source.losses or sum(text.count("import") for text in source.texts.values()) > len(lines):
        found = list(statements(top, into_definitions=True))
        for text in source.texts.values():
            yield from _DYNAMIC_IMPORT.findall(text)
    for node in found:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (module := absolute(node, unit.package)):
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names if alias.name != "*")


class Library:
    def __init__(self, files: dict[str, bytes], provided: frozenset[str] = frozenset()) -> None:
        """`provided` names the files that the assignment puts in the working folder."""
        self.files = files
        self.provided = provided
        self.failures: dict[str, str] = {}
        """Why, for each file that was asked for and could not be read."""
        self._sources: dict[str, Source] = {}
        self._parsed: set[str] = set()
        self._room = MAX_PARSED

    def read(self, path: str) -> Source | None:
        """The file's text, perhaps not yet parsed."""
        if path not in self._sources and path not in self.failures:
            try:
                self._sources[path] = read_source(path, self.files[path])
            except InputError as error:
                self.failures[path] = str(error)
        return None if path in self.failures else self._sources[path]

    def parsed(self, path: str) -> Source | None:
        source = self.read(path)
        if source is None or path in self._parsed:
            return source
        size = sum(map(len, source.texts.values()))
        try:
            if size > self._room:
                raise InputError(
                    f"{path} is beyond the limit of {MAX_PARSED // 10**6} MB of code in all."
                )
            self._room -= size
            parse_source(source)
        except InputError as error:
            self.failures[path] = str(error)
            return None
        self._parsed.add(path)
        return source

    def helpers(self, main: Unit) -> list[Unit]:
        """The student's own modules that `main` reaches through its imports."""
        units = [main]
        seen = set()
        for unit in units:
            for dotted in imported(unit) if len(self.files) > 1 else ():
                parts = dotted.split(".")[:20]
                for name in (".".join(parts[: end + 1]) for end in range(len(parts))):
                    if name not in seen:
                        seen.add(name)
                        units += self._helper(name, main.source.path)
        return units[1:]

    def _helper(self, name: str, main: str) -> list[Unit]:
        base = name.replace(".", "/")
        paths = (f"{base}/__init__.py", f"{base}.py")
        if not self.provided.isdisjoint(paths):
            return []
        home = folder(main)
        path = next((path for path in paths if home + path in self.files), paths[1])
        found = home + path if home + path in self.files else self._astray(name)
        source = self.parsed(found) if found and found != main else None
        return [Unit(name, path, source)] if source else []

    def _astray(self, name: str) -> str | None:
        """The one script that can be meant, though it was renamed or is in another folder."""
        matches = [] if name in LIBRARIES else self._scripts_by_name.get(name.lower(), [])
        return matches[0] if len(matches) == 1 else None

    @cached_property
    def _scripts_by_name(self) -> dict[str, list[str]]:
        scripts = defaultdict(list)
        for path in self.files:
            if is_code(path) and not is_notebook(path):
                scripts[COPY_NUMBER.sub("", stem(path)).lower()].append(path)
        return scripts
