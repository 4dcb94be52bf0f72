"""Work of several files: finds each among those handed in, and puts it where it belongs."""

import posixpath
from collections import defaultdict

from msgspec.structs import replace

from numgrade.analysis.library import COPY_NUMBER, Library
from numgrade.filenames import folder, is_code, is_notebook, stem
from numgrade.intake.candidates import Wanted, survey, wanted_in
from numgrade.intake.choice import choose, own_paths
from numgrade.records.result import Note
from numgrade.records.submission import Work
from numgrade.records.suite import Suite


def gather(library: Library, suite: Suite, choice: str | None) -> tuple[Work, dict[str, bytes]]:
    """The outcome, and the submission as the starter is laid out. The starter fills any gap."""
    own = own_paths(library, suite)
    named = _by_expected_name([path for path in own if is_code(path)], suite)
    strangers = named.pop("", [])
    found: dict[str, str] = {}
    notes, doubts = _edits_to_given(library, suite), []
    for expected in suite.interface.files:
        work = _find(library, wanted_in(suite, expected), named[expected], strangers, choice)
        if (
            work
            and work.status != "graded"
            and not (suite.interface.files[expected] or suite.written)
        ):
            notes.append(Note(f"Left out, as nothing in it is graded: {work.reason}"))
        elif work is None:
            notes.append(Note(f"{expected} was not handed in, so the starter's was used."))
            alike = [path for path in strangers if is_notebook(path) == is_notebook(expected)]
            if alike and suite.interface.files[expected]:
                doubts.append(f"{expected} is missing, and {alike[0]} was not taken for it.")
        elif work.status == "graded":
            found[expected] = work.main
            notes += work.notes
            doubts += work.doubts
        else:
            return work, {}
    if not found:
        listed = ", ".join(suite.interface.files)
        return Work("unreadable", f"None of the assignment's files is there: {listed}."), {}

    expected, main = next(iter(found.items()))
    root = main.removesuffix(expected) if f"/{main}".endswith(f"/{expected}") else ""
    others = {p.removeprefix(root): library.files[p] for p in own if p not in found.values()}
    chosen = {expected: library.files[path] for expected, path in found.items()}
    work = Work("graded", main=main, notes=tuple(notes), doubts=tuple(doubts[:2]))
    return work, others | suite.interface.starter | chosen


def _find(
    library: Library, wanted: Wanted, named: list[str], strangers: list[str], choice: str | None
) -> Work | None:
    """The student's version of one file that is asked for.

    A file of another name is taken only if those with the right name hold no work.
    """
    likely = survey(library, wanted, strangers) if wanted.names else []
    others = [file.path for file in likely if file.worked]
    if others and choice not in others and any(f.worked for f in survey(library, wanted, named)):
        work = choose(library, wanted, _nearest(named, choice))
        doubt = f"{others[0]} also holds answers, and {work.main} was graded."
        return replace(work, doubts=(*work.doubts, doubt))
    return choose(library, wanted, _nearest(named + others, choice)) if named or others else None


def _by_expected_name(paths: list[str], suite: Suite) -> dict[str, list[str]]:
    """Each path under the assignment's file that it is named most like; under "" if none."""
    named: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        name = COPY_NUMBER.sub("", stem(path)).lower(), stem(path).lower()
        alike = [
            expected
            for expected in suite.interface.starter
            if stem(expected).lower() in name and is_notebook(expected) == is_notebook(path)
            # Every package has one of these.
            if stem(path) != "__init__" or f"/{path}".endswith(f"/{expected}")
        ]
        backwards = folder(path).lower()[::-1]
        named[
            max(
                alike,
                key=lambda e: len(posixpath.commonprefix([folder(e).lower()[::-1], backwards])),
                default="",
            )
        ].append(path)
    return named


def _nearest(paths: list[str], choice: str | None) -> list[str]:
    """Picking one file of a version picks the files that lie with it."""
    if choice is None or choice in paths:
        return [choice] if choice else paths
    shared = [folder(posixpath.commonprefix([path, choice])).count("/") for path in paths]
    return [path for path, count in zip(paths, shared, strict=True) if count == max(shared)]


def _edits_to_given(library: Library, suite: Suite) -> list[Note]:
    return [
        Note("The instructor's copy of this file was used, so edits to it count for nothing.", path)
        for path, content in library.files.items()
        if path.endswith(".py") and suite.files.get(path, content).split() != content.split()
    ]
