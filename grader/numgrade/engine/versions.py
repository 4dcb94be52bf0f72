"""Names a difference in versions, where that is likely to be why marks were lost."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from numgrade.engine.changes import CHANGES, ONE_ELEMENT, Change
from numgrade.records.result import Note, Result
from numgrade.records.suite import Suite
from numgrade.version import library_versions

PACK_RECORD = "versions.numgrade"

USUAL_LIBRARIES = (
    "matplotlib",
    "pandas",
    "scikit-learn",
    "seaborn",
    "statsmodels",
    "sympy",
    "tqdm",
)
"""What students import without being told to. A suite records those that its machine has."""

_Word = Annotated[str, Meta(pattern=r"^[\w.+!-]{1,40}\Z")]
_NOTEBOOK_PYTHON = re.compile(rb'"language_info":.{0,500}?"version": ?"(\d\.\d\d?)', re.DOTALL)


class Packed(Struct, frozen=True):
    """What `grade pack` found on the student's machine. It can be forged, so it earns nothing."""

    versions: Annotated[dict[_Word, _Word], Meta(max_length=100)] = {}
    passed: tuple[str, ...] = ()
    """The questions whose public cases all passed."""


@cache
def warnings_to_raise(suites_numpy: str) -> tuple[str, ...]:
    """The warnings of an older NumPy here that would be errors in the batch."""
    behind = _release(np.__version__) < (2, 4) <= _release(suites_numpy)
    return (ONE_ELEMENT,) if behind else ()


def pack_record(suite: Suite, result: Result) -> bytes:
    passed = tuple(question.name for question in result.questions if question.passed)
    return msgspec.json.encode(Packed(library_versions(suite.versions), passed))


def with_version_causes(result: Result, files: dict[str, bytes]) -> Result:
    """Adds a note for the student and a doubt for staff. Only public cases can cause a note."""
    if result.status != "graded" or result.passed:
        return result
    failed = [case for q in result.questions for case in q.cases if case.verdict == "error"]
    seen = [note.text for note in result.notes]
    seen += [case.message for case in failed if not case.hidden]
    errors = seen + [case.message for case in failed if case.hidden]
    theirs = _students_machine(files, result.main, bool(errors))
    notes, doubts = [], []
    for change in filter(_affects_us, CHANGES if errors else ()):
        if any(re.search(change.symptom, error) for error in errors):
            shown = (c for c in failed if not c.hidden and re.search(change.symptom, c.message))
            if change.of_one_element and any(_has_several(case.traceback) for case in shown):
                continue
            if any(re.search(change.symptom, error) for error in seen):
                notes.append(Note(change.advice))
            # On our side of the change, the student met the same error at home.
            version = theirs.versions.get(change.library)
            if version is None or (_release(version) < _release(change.since)) != change.added:
                doubts.append(f"Lost marks, perhaps to a change of version. {change.advice}")
    doubts += _against_own_machine(result, theirs, errors)
    return replace(result, notes=(*result.notes, *notes), doubts=(*result.doubts, *doubts))


def _has_several(traceback: str) -> bool:
    """Whether the failing line holds arrays, and nothing that could give one of one element."""
    code, _, held = traceback.rpartition("\nThere, ")
    code = code.rpartition("\n")[2]
    calls = set(re.findall(r"([\w.]*\w)\(", code)) - {"float", "int", "range"}
    shapes = re.findall(r"has shape \(([\d, ]+)\)", held)
    cuts = re.search(r"\[[^]]*:|None|newaxis|\[\[|is a (list|tuple)", code + held)
    plain = not cuts and all(name.startswith("math.") for name in calls)
    return plain and bool(shapes) and "1" not in re.findall(r"\d+", " ".join(shapes))


def _affects_us(change: Change) -> bool:
    return not change.added or _release(_ours(change.library)) < _release(change.since)


def _against_own_machine(result: Result, theirs: Packed, errors: list[str]) -> Iterator[str]:
    worse = [
        question.name
        for question in result.questions
        if question.name in theirs.passed
        and any(case.verdict != "passed" for case in question.cases if not case.hidden)
    ]
    if worse:
        found = f"{', '.join(worse)} passed the public cases in `grade pack`, and not here."
        yield " ".join([found, *_differences(theirs.versions)])
    elif any("syntax error" in error for error in errors):
        python = theirs.versions.get("python", "0")
        if _release(python) > _release(_ours("python")):
            yield "Lost marks to what may be newer syntax."
            yield from _differences({"python": python})


def _differences(theirs: dict[str, str]) -> Iterator[str]:
    for name, version in theirs.items():
        if _release(version) != _release(ours := _ours(name)):
            yield f"The student has {name} {version}, and the grader {ours or 'has none'}."


@cache
def _ours(library: str) -> str:
    return library_versions([library]).get(library, "")


def _release(version: str) -> tuple[int, ...]:
    """The first two numbers: a patch release changes no behaviour."""
    return tuple(map(int, re.findall(r"[0-9]+", version)[:2]))


def _students_machine(files: dict[str, bytes], main: str, ask_notebook: bool) -> Packed:
    for path in files:
        if path.rpartition("/")[2] == PACK_RECORD:
            with suppress(msgspec.MsgspecError, UnicodeError, RecursionError):
                return msgspec.json.decode(files[path], type=Packed)
    found = _NOTEBOOK_PYTHON.search(files.get(main, b"")) if ask_notebook else None
    return Packed({"python": found[1].decode()} if found else {})
