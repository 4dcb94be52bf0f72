"""Which file holds the work. Content decides first, and the name settles what it safely can."""

import posixpath
import re
from collections.abc import Iterator

from numgrade.analysis.library import Library
from numgrade.filenames import is_archive, is_code, stem
from numgrade.intake.candidates import Candidate, Wanted, distinct, has_code, helper_paths, survey
from numgrade.records.result import Note
from numgrade.records.submission import Work
from numgrade.records.suite import Suite

SHIPPED = ("test_public.py", "conftest.py", "handout.md", "handout.html", "install_checker.py")
"""What students are given beside the starter and the assignment's own files."""

_DOCUMENTS = (".pdf", ".docx", ".doc", ".odt", ".rtf", ".html", ".htm", ".rmd", ".qmd")
_SET_ASIDE = re.compile(
    r"(?<![a-z])(?:old|backup|bak|orig(?:inal)?|draft|starter|scratch|tests?)(?![a-z])"
)


def own_paths(library: Library, suite: Suite) -> list[str]:
    """The student's own files: all but copies of what the instructor supplies, in any folder."""
    supplied = tuple(f"/{path}".lower() for path in (*SHIPPED, *suite.files, *suite.tests))
    return [path for path in library.files if not f"/{path}".lower().endswith(supplied)]


def picked(library: Library, wanted: Wanted, path: str) -> Work:
    """The outcome when a person has said which file to grade."""
    if not has_code(library.parsed(path)):
        return Work("unreadable", _why_unreadable(library, path))
    note = Note("This file was graded because it was picked by hand.", path)
    return Work("graded", main=path, notes=() if path in wanted.usual_names else (note,))


def choose(library: Library, wanted: Wanted, own: list[str], key: str = "") -> Work:
    """The status, the file among `own` and the notes on how it was picked; no program yet."""
    paths = [path for path in own if is_code(path)]
    files = survey(library, wanted, paths)
    if not (files or wanted.names):  # every answer is prose
        read = filter(None, map(library.parsed, paths))
        files = [Candidate(source, frozenset(), True) for source in read if source.cells]
        if len(files) > 1:
            return _ambiguous(tuple(file.path for file in files))
    if not any(file.worked for file in files):
        files += (file for file in _in_text_files(library, wanted, own) if file.worked)
    # These may be where the work is.
    closed = [path for path in paths if path in library.failures or not library.files[path]]
    closed += (path for path in own if is_archive(path) and not library.files[path])
    worked = [file for file in files if file.worked]
    if not worked and (closed or not files):
        return Work("unreadable", _why_nothing(library, wanted, closed or paths, own))

    untouched = [file for file in files if file.defines_any or wanted.is_name_of(file.path)]
    main, *rivals = distinct(library, wanted, worked or untouched[:1] or files)
    if not all(_gives_way(rival, main, wanted) for rival in rivals):
        found = [main, *rivals]
        main, *rivals = sorted(found, key=lambda file: -len(file.worked))
        if not all(r.worked < main.worked and not wanted.is_name_of(r.path) for r in rivals):
            return _ambiguous(tuple(file.path for file in found))

    notes = [Note(f"Left out: {_why_unreadable(library, p)}") for p in closed if is_code(p)]
    named_for_student = len(library.files) == 1 and stem(main.path) == key
    if not named_for_student and main.path.rpartition("/")[2] not in wanted.usual_names:
        notes.append(Note(f"This file was graded as {wanted.filename}.", main.path))
    notes += _passed_over(library, wanted, main, rivals, [f for f in files if f is not main])
    doubts = [f"{file.path} also holds answers, and {main.path} was graded." for file in rivals]
    if main.worked:
        plain = (file for file in _in_text_files(library, wanted, own) if file.path != main.path)
        doubts += (
            f"{f.path} also holds answers, and {main.path} was graded." for f in plain if f.worked
        )
    elif not main.defines_any:
        doubts.append(f"{main.path} defines nothing that is asked for. Is it the right file?")
    else:
        documents = (path for path in own if path.lower().endswith(_DOCUMENTS))
        doubts += (f"{main.path} has no answers, and {path} was not read." for path in documents)
    doubts += (f"{path} could not be read, and {main.path} was graded." for path in closed)
    return Work("graded", main=main.path, notes=tuple(notes), doubts=tuple(doubts[:3]))


def _in_text_files(library: Library, wanted: Wanted, own: list[str]) -> list[Candidate]:
    """The candidates that were saved as `ridge.txt`, or with no ending at all."""
    spelt = [f"def {name}(".encode() for name in wanted.names - wanted.variables]
    spelt += (f"class {name}".encode() for name in wanted.names - wanted.variables)
    spelt += (f"\n{name} =".encode() for name in wanted.names & wanted.variables)
    plain = (p for p in own if not is_code(p) and posixpath.splitext(p.lower())[1] in (".txt", ""))
    likely = [path for path in plain if any(text in library.files[path] for text in spelt)]
    return survey(library, wanted, likely)


def _ambiguous(names: tuple[str, ...]) -> Work:
    shown = ", ".join(names[:6]) + (", ..." if len(names) > 6 else "")
    reason = f"Several different files may be the work: {shown}. Say which one to grade."
    return Work("ambiguous", reason, candidates=names)


def _gives_way(rival: Candidate, main: Candidate, wanted: Wanted) -> bool:
    """Whether `main`, by having the name that was asked for, is plainly the one that is meant."""
    name, expected = rival.path.lower(), stem(wanted.filename).lower()
    if not wanted.is_name_of(main.path) or not rival.worked <= main.worked:
        return False
    if _SET_ASIDE.search(main.path.lower().replace(expected, "")):
        return False
    return (
        expected not in stem(name)
        or bool(_SET_ASIDE.search(name.replace(expected, "")))
        # Such as the zip that `grade pack` wrote before the latest edit.
        or name.count(".zip/") > main.path.lower().count(".zip/")
    )


def _passed_over(
    library: Library,
    wanted: Wanted,
    main: Candidate,
    rivals: list[Candidate],
    others: list[Candidate],
) -> Iterator[Note]:
    helpers = helper_paths(library, main) if others else set()
    for file in others:
        # Students are given both starters, and told to leave one as it is.
        spare = main.path == wanted.filename and file.path in wanted.usual_names and not file.worked
        if not file.defines_any or spare or file.path in helpers:
            continue
        if not file.worked:
            why = f"its answers are still blank, so {main.path} was graded"
        elif any(file is rival for rival in rivals):
            named = wanted.is_name_of(main.path)
            why = f"{main.path} {'has the name that was asked for' if named else 'answers more'}"
        else:
            why = f"it repeats code that is in another file, and {main.path} was graded"
        yield Note(f"Not graded: {why}.", file.path)


def _why_unreadable(library: Library, path: str) -> str:
    if is_archive(path):
        return f"{path} could not be opened. Hand in the files themselves, or an ordinary .zip."
    if not library.files[path].strip():
        return f"{path} is empty or could not be read. Save it, and hand it in again."
    return library.failures.get(path) or f"{path} holds no Python code. Was it saved?"


def _why_nothing(library: Library, wanted: Wanted, paths: list[str], own: list[str]) -> str:
    if paths:
        return _why_unreadable(library, paths[0])
    others = ", ".join(own[:5])
    found = (
        f"There is no Python file or notebook, only {others}." if others else "There is no code."
    )
    return f"{found} Hand in {wanted.filename} or a notebook."
