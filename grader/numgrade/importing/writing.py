"""Writes the assignment's folder."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from numgrade.importing.files import Files
from numgrade.importing.forms import Case, Cases
from numgrade.importing.functions import Function, file_of
from numgrade.importing.master import Master, Question
from numgrade.importing.reference import notebook_of, title_of
from numgrade.importing.tolerances import EXACT
from numgrade.spec.assignment import SPEC_FILE
from numgrade.spec.jsonschema import schema_text

UNFINISHED = "unfinished_tests.py"
_SCHEMA = "assignment.schema.json"
_TEST_FILES = {False: "public_tests.py", True: "hidden_tests.py"}
_DOCSTRINGS = {False: "Public tests. Students get this file.", True: "Hidden tests."}
_COMMENTS = {
    "rtol": "The tests compared with ==, so only rounding is forgiven unless a case says more.",
    "limits": "CPU seconds for a case, and for a top-level statement that an answer depends on.",
    "private": "Students do not get these.",
}


@dataclass
class Draft:
    """An assignment on its way to being written."""

    master: Master
    filename: str
    files: Files
    requirements: list[str]
    limits: dict[str, float] = field(default_factory=lambda: {"time": 300, "top_level": 600})
    cases: dict[Question, Cases] = field(default_factory=dict)
    unfinished: list[Function] = field(default_factory=list)


def write(draft: Draft, folder: Path) -> None:
    """Writes the draft, over an earlier one if the folder holds one."""
    (folder / draft.filename).write_bytes(notebook_of(draft.master)[0])
    (folder / _SCHEMA).write_bytes(schema_text().encode())
    (folder / SPEC_FILE).write_bytes(_spec(draft).encode())
    for hidden, name in _TEST_FILES.items():
        cases = (case for cases, _ in draft.cases.values() for case in cases)
        functions = [c.function for c in cases if c.function and c.hidden == hidden]
        _write_tests(folder / name, functions, _DOCSTRINGS[hidden])
    about = "Tests that the solution does not pass here. No case names them until you mend them."
    _write_tests(folder / UNFINISHED, draft.unfinished, about)
    for name, content in (draft.files.provided | draft.files.private).items():
        if not (folder / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)


def _write_tests(path: Path, functions: list[Function], docstring: str) -> None:
    if functions:
        path.write_bytes(file_of(functions, docstring).encode())
    else:
        path.unlink(missing_ok=True)


def _spec(draft: Draft) -> str:
    master, files = draft.master, draft.files
    has_values = any("call" in case.keys for cases, _ in draft.cases.values() for case in cases)
    groups: list[dict[str, Any]] = [
        {
            "title": title_of(master, Path(draft.filename).stem),
            "reference": draft.filename,
            "requirements": draft.requirements,
            "provided": _folders(files.provided, files.private),
            "before_each_cell": master.before_each_cell,
        },
        {"private": list(files.private)},
        {"limits": draft.limits},
        {"rtol": EXACT, "same_shape": True} if has_values else {},
    ]
    parts = [f"# yaml-language-server: $schema={_SCHEMA}\n# Imported from {master.tool}.\n"]
    for group in ({key: value for key, value in group.items() if value} for group in groups):
        comment = "".join(f"# {_COMMENTS[key]}\n" for key in group if key in _COMMENTS)
        parts += [comment + _dumped(group)] if group else []
    questions = {q.name: _question(q, *draft.cases[q]) for q in master.questions}
    written = {m.name: {"points": m.points, "prompt": m.prompt} for m in master.manuals}
    for key, entries in (("questions", questions), ("written", written)):
        blocks = (
            _dumped({key: {name: entry}}).partition("\n")[2] for name, entry in entries.items()
        )
        parts += [f"{key}:\n" + "\n".join(blocks)] if entries else []
    return "\n".join(parts)


def _folders(provided: Collection[str], private: Collection[str]) -> list[str]:
    """The list under `provided`: whole folders where none of their files is private.

    `data` is left out, since students always get it.
    """
    mixed = {path.partition("/")[0] for path in private}
    names = (p if p.partition("/")[0] in mixed else p.partition("/")[0] for p in provided)
    return [name for name in dict.fromkeys(names) if name != "data" or "data" in provided]


def _question(question: Question, cases: list[Case], all_or_nothing: bool) -> dict[str, Any]:
    entry: dict[str, Any] = {"points": question.points}
    if all_or_nothing:
        entry["all_or_nothing"] = True
    for hidden, key in ((False, "public"), (True, "hidden")):
        for case in (case for case in cases if case.hidden == hidden):
            test = {"test": f"{_TEST_FILES[hidden]}::{case.function.name}"} if case.function else {}
            entry.setdefault(key, {})[case.name] = test | case.keys
    return entry


class _Dumper(yaml.SafeDumper):
    """Writes every scalar unquoted where YAML allows, since assignment.yaml is read as text."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def scalar(self, value: object) -> yaml.Node:
        text = f"{value:.12g}" if type(value) is float else str(value)
        text = text.lower() if type(value) is bool else text
        style = None
        if "\n" in text:
            style = "|"
        elif text.startswith("'") or ("'" in text and ": " in text):
            style = '"'  # in single quotes, each of Python's own would be doubled
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


for _kind in (str, int, float, bool):
    _Dumper.add_representer(_kind, _Dumper.scalar)


def _dumped(value: dict[str, Any]) -> str:
    return yaml.dump(value, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**9)
