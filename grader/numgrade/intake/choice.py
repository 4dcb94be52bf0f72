"""Which file holds the work. Content decides first, and the name settles what it safely can."""

import ast
import re

from msgspec import Struct

from numgrade.analysis.library import Library, Unit
from numgrade.filenames import is_archive, is_code, is_notebook, stem
from numgrade.parsing.source import Source
from numgrade.parsing.syntax import DEFINITIONS, assigned_names, is_stub, statements
from numgrade.records.result import Note
from numgrade.records.submission import Work
from numgrade.records.suite import Suite

SHIPPED = ("test_public.py", "conftest.py", "handout.md", "handout.html")
"""What students are given beside the starter and the assignment's own files."""

_SET_ASIDE = re.compile(
    r"(?<![a-z])(?:old|backup|bak|orig(?:inal)?|draft|starter|scratch|tests?)(?![a-z])"
)


class _File(Struct, frozen=True):
    source: Source
    worked: frozenset[str]
    """The names asked for that it defines with some code of the student's."""
    defines_any: bool

    @property
    def path(self) -> str:
        return self.source.path


def choose(library: Library, suite: Suite, choice: str | None, key: str) -> Work:
    """The status, the main file and the notes on how it was picked; no program yet."""
    if choice is not None and choice in library.files:
        if _has_code(library.parsed(choice)):
            note = Note("This file was graded because it was picked by hand.", choice)
            notes = [] if choice in _usual_names(suite) else [note]
            return Work("graded", main=choice, notes=tuple(notes))
        return Work("unreadable", _why_unreadable(library, choice))

    own = own_paths(library, suite)
    paths = [path for path in own if is_code(path) and stem(path) != "__init__"]
    paths.sort(key=lambda path: _rank(path, suite))
    files = _survey(library, suite, paths)
    # These may be where the work is.
    closed = [path for path in paths if path in library.failures or not library.files[path]]
    closed += (path for path in own if is_archive(path) and not library.files[path])

    candidates = [file for file in files if file.worked]
    if not candidates:
        if closed or not files:
            return Work("unreadable", _why_nothing(library, suite, closed or paths, own))
        expected = [file for file in files if file.defines_any or _is_expected(file.path, suite)]
        candidates = expected[:1] or files
    if len(candidates) > 1:
        candidates = _distinct(library, _not_imported(library, suite, candidates))
    main, *rivals = candidates
    if not all(_gives_way(rival, main, suite) for rival in rivals):
        names = tuple(file.path for file in candidates)
        shown = ", ".join(names[:6]) + (", ..." if len(names) > 6 else "")
        reason = f"Several different files may be the work: {shown}. Say which one to grade."
        return Work("ambiguous", reason, candidates=names)

    notes = [Note(f"Left out: {_why_unreadable(library, p)}") for p in closed if is_code(p)]
    named_for_student = len(library.files) == 1 and stem(main.path) == key
    if not named_for_student and main.path.rpartition("/")[2] not in _usual_names(suite):
        notes.append(Note(f"This file was graded as {suite.filename}.", main.path))
    unremarkable = _helper_paths(library, main) if len(files) > 1 else set()
    if main.path == suite.filename:
        # Students are given both starters, and told to leave one as it is.
        unremarkable.update(f.path for f in files if not f.worked and f.path in _usual_names(suite))
    notes += (
        Note(f"Not graded: {_why_passed_over(file, main, rivals)}.", file.path)
        for file in files
        if file is not main and file.defines_any and file.path not in unremarkable
    )
    return Work("graded", main=main.path, notes=tuple(notes))


def needed(suite: Suite) -> set[str]:
    return {name for question in suite.questions for name in question.needs}


def own_paths(library: Library, suite: Suite) -> list[str]:
    """Without the copies of what the instructor supplies, in whichever folder they are."""
    supplied = tuple(f"/{path}".lower() for path in (*SHIPPED, *suite.files, *suite.tests))
    return [path for path in library.files if not f"/{path}".lower().endswith(supplied)]


def _rank(path: str, suite: Suite) -> tuple[bool, int, bool, int, str]:
    return not _is_expected(path, suite), path.count("/"), is_notebook(path), len(path), path


def _usual_names(suite: Suite) -> tuple[str, str]:
    return suite.filename, f"{stem(suite.filename)}.ipynb"


def _is_expected(path: str, suite: Suite) -> bool:
    return stem(path).lower() == stem(suite.filename).lower()


def _has_code(source: Source | None) -> bool:
    """Prose has no statement that parses, apart from the odd lone word."""
    return source is not None and (
        any(lost.names for lost in source.losses)
        or any(
            not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Name))
            for node, _ in source.statements
        )
    )


def _survey(library: Library, suite: Suite, paths: list[str]) -> list[_File]:
    """The files with code. One that mentions nothing asked for is parsed only as a last resort."""
    needs = needed(suite)
    likely = [
        path
        for path in paths
        if (source := library.read(path))
        and (
            _is_expected(path, suite)
            or any(name in text for text in source.texts.values() for name in needs)
        )
    ]
    for attempt in (likely, paths):
        sources = [source for source in map(library.parsed, attempt) if source]
        if files := [_examine(library, suite, s, needs) for s in sources if _has_code(s)]:
            return files
    return []


def _examine(library: Library, suite: Suite, source: Source, needs: set[str]) -> _File:
    worked = _definitions(source)
    if _is_expected(source.path, suite) and not needs <= worked.keys():
        # The file that was asked for may only gather its functions from helper modules.
        for helper in library.helpers(Unit("", source.path, source)):
            if not _is_expected(helper.source.path, suite):
                worked = _definitions(helper.source) | worked
    asked = needs or set(worked)
    return _File(source, frozenset(filter(worked.get, asked)), not asked.isdisjoint(worked))


def _definitions(source: Source) -> dict[str, bool]:
    """Whether each function or class has been worked on."""
    worked: dict[str, bool] = {}
    for node in statements((node for node, _ in source.statements), into_definitions=False):
        if isinstance(node, DEFINITIONS):
            worked[node.name] = worked.get(node.name) or not is_stub(node)
        elif (names := assigned_names(node)) and not _is_result(node):
            worked.update(dict.fromkeys(names, True))
    worked.update((name, True) for lost in source.losses for name in lost.names)
    return worked


def _is_result(assignment: ast.AST) -> bool:
    """A script's `cost = ridge.cost(w)` defines no function, whatever its name."""
    return not isinstance(getattr(assignment, "value", None), ast.Lambda | ast.Name)


def _helper_paths(library: Library, file: _File) -> set[str]:
    return {unit.source.path for unit in library.helpers(Unit("", file.path, file.source))}


def _not_imported(library: Library, suite: Suite, files: list[_File]) -> list[_File]:
    helpers = set().union(*(_helper_paths(library, file) for file in files))
    return [f for f in files if f.path not in helpers or _is_expected(f.path, suite)] or files


def _distinct(library: Library, files: list[_File]) -> list[_File]:
    first: dict[tuple[object, ...], _File] = {}
    for file in files:
        helpers = sorted(library.files[path] for path in _helper_paths(library, file))
        first.setdefault((_fingerprint(file.source), *helpers), file)
    return list(first.values())


def _fingerprint(source: Source) -> tuple[str, ...]:
    """Equal for a notebook and its export: layout, comments and bare calls are ignored."""
    texts = tuple(source.texts.values())
    if any(lost.names for lost in source.losses):
        return texts
    try:
        return tuple(ast.dump(n) for n, _ in source.statements if not isinstance(n, ast.Expr))
    except (RecursionError, ValueError):
        return texts


def _gives_way(rival: _File, main: _File, suite: Suite) -> bool:
    """Whether `main`, by having the name that was asked for, is plainly the one that is meant."""
    if not _is_expected(main.path, suite) or not rival.worked <= main.worked:
        return False
    if _SET_ASIDE.search(main.path.lower().replace(stem(suite.filename).lower(), "")):
        return False
    name, expected = rival.path.lower(), stem(suite.filename).lower()
    return (
        expected not in stem(name)
        or bool(_SET_ASIDE.search(name.replace(expected, "")))
        # Such as the zip that `grade pack` wrote before the latest edit.
        or name.count(".zip/") > main.path.lower().count(".zip/")
    )


def _why_passed_over(file: _File, main: _File, rivals: list[_File]) -> str:
    if not file.worked:
        return f"its functions are still empty, so {main.path} was graded"
    if any(file is rival for rival in rivals):
        return f"{main.path} has the name that was asked for"
    return f"it repeats code that is in another file, and {main.path} was graded"


def _why_unreadable(library: Library, path: str) -> str:
    if is_archive(path):
        return f"{path} could not be opened. Hand in the files themselves, or an ordinary .zip."
    if not library.files[path].strip():
        return f"{path} is empty or could not be read. Save it, and hand it in again."
    return library.failures.get(path) or f"{path} holds no Python code. Was it saved?"


def _why_nothing(library: Library, suite: Suite, paths: list[str], own: list[str]) -> str:
    if paths:
        return _why_unreadable(library, paths[0])
    others = ", ".join(own[:5])
    found = (
        f"There is no Python file or notebook, only {others}." if others else "There is no code."
    )
    return f"{found} Hand in {suite.filename} or a notebook."
