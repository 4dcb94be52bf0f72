"""The files of a submission that could be the work, and how much of it each holds."""

import ast
from collections.abc import Iterable

from msgspec import Struct

from numgrade.analysis.given import GivenCode, given_in
from numgrade.analysis.imports import Unit
from numgrade.analysis.library import Library
from numgrade.filenames import is_notebook, stem
from numgrade.parsing.source import Source
from numgrade.parsing.syntax import DEFINITIONS, assigned_names, statements
from numgrade.records.suite import Suite


class Wanted(Struct, frozen=True):
    """A file that the assignment asks for."""

    filename: str
    names: frozenset[str]
    """What the questions take from it."""
    variables: frozenset[str]
    given: GivenCode

    @property
    def usual_names(self) -> tuple[str, str]:
        return self.filename, f"{stem(self.filename)}.ipynb"

    def is_name_of(self, path: str) -> bool:
        return stem(path).lower() == stem(self.filename).lower()


def wanted_in(suite: Suite, path: str | None = None) -> Wanted:
    """One of several files, or the only one."""
    names = suite.interface.files[path] if path else suite.needs
    filename = (path or suite.filename).rpartition("/")[2]
    return Wanted(filename, frozenset(names), suite.interface.variables, given_in(suite))


class Candidate(Struct, frozen=True):
    source: Source
    worked: frozenset[str]
    """The names asked for that it defines with some code of the student's."""
    defines_any: bool

    @property
    def path(self) -> str:
        return self.source.path


def survey(library: Library, wanted: Wanted, paths: Iterable[str]) -> list[Candidate]:
    """The files with code, likeliest first. One that mentions nothing wanted is a last resort."""
    ranked = sorted(
        paths, key=lambda p: (not wanted.is_name_of(p), p.count("/"), is_notebook(p), len(p), p)
    )
    likely = [
        path
        for path in ranked
        if (source := library.read(path))
        and (
            wanted.is_name_of(path)
            or any(name in text for text in source.texts.values() for name in wanted.names)
        )
    ]
    for attempt in (likely, ranked):
        sources = filter(None, map(library.parsed, attempt))
        if found := [_examine(library, wanted, source) for source in sources if has_code(source)]:
            return found
    return []


def has_code(source: Source | None) -> bool:
    """Whether a file holds Python. Prose has no statement that parses, apart from a lone word."""
    return source is not None and (
        any(lost.names for lost in source.losses)
        or any(
            not (isinstance(s.node, ast.Expr) and isinstance(s.node.value, ast.Name))
            for s in source.statements
        )
    )


def helper_paths(library: Library, file: Candidate) -> set[str]:
    imported = (unit.source.path for unit in library.helpers(Unit("", file.source)))
    return {*imported, *file.source.included}


def distinct(library: Library, wanted: Wanted, files: list[Candidate]) -> list[Candidate]:
    """One candidate for each version of the code, leaving out those that another imports."""
    if len(files) == 1:
        return files
    imports = {file.path: helper_paths(library, file) for file in files}
    helpers = set().union(*imports.values())
    first: dict[tuple[object, ...], Candidate] = {}
    for file in [f for f in files if f.path not in helpers or wanted.is_name_of(f.path)] or files:
        contents = sorted(library.files[path] for path in imports[file.path])
        first.setdefault((_fingerprint(file.source), *contents), file)
    return list(first.values())


def _examine(library: Library, wanted: Wanted, source: Source) -> Candidate:
    worked = _definitions(source, wanted)
    if wanted.is_name_of(source.path) and not wanted.names <= worked.keys():
        # The file that was asked for may only gather its functions from helper modules.
        for helper in library.helpers(Unit("", source)):
            if not wanted.is_name_of(helper.source.path):
                worked = _definitions(helper.source, wanted) | worked
    asked = wanted.names or set(worked)
    return Candidate(source, frozenset(filter(worked.get, asked)), not asked.isdisjoint(worked))


def _definitions(source: Source, wanted: Wanted) -> dict[str, bool]:
    """Whether each function, class and wanted variable has been worked on."""
    worked: dict[str, bool] = {}
    # A notebook that only runs the file asked for is no rival to it.
    borrowed = tuple(filter(wanted.is_name_of, source.included))
    own = (s.node for s in source.statements if not s.label.startswith(borrowed))
    for node in statements(own, into_definitions=False):
        if isinstance(node, DEFINITIONS):
            names = [node.name]
        elif isinstance(getattr(node, "value", None), ast.Lambda | ast.Name):
            names = assigned_names(node)
        else:  # a script's `cost = ridge.cost(w)` defines no function, whatever its name
            names = [name for name in assigned_names(node) if name in wanted.variables]
        for name in names:
            asked = name in wanted.names or not wanted.names
            worked[name] = worked.get(name) or (asked and not wanted.given.holds(node))
    worked.update((name, True) for lost in source.losses for name in lost.names)
    return worked


def _fingerprint(source: Source) -> tuple[str, ...]:
    """A key that a notebook and its export share: layout, comments and bare calls are ignored."""
    texts = tuple(source.texts.values())
    if any(lost.names for lost in source.losses):
        return texts
    try:
        return tuple(ast.dump(s.node) for s in source.statements if type(s.node) is not ast.Expr)
    except (RecursionError, ValueError):
        return texts
