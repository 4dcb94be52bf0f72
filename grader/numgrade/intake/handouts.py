"""Notebooks that students began from Otter's or nbgrader's handout, rewritten as if from ours.

Their copies of the tests become check cells, and their written answers get headings. No cell is
added or removed, so notes keep the student's cell numbers.
"""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from numgrade.analysis.checks import set_up_in, without_nose
from numgrade.errors import InputError
from numgrade.filenames import is_notebook
from numgrade.parsing.notebook import Cell, read_cells
from numgrade.parsing.source import MAX_CODE
from numgrade.records.suite import Suite
from numgrade.starter.cells import check_call
from numgrade.starter.markers import without_comments

_OTTER = re.compile(
    r"(?m)^(?:import otter|grader *= *otter\.Notebook\(.*\)|grader\.(?:check_all|export)\(.*\))$"
)
_STUB = re.compile(
    r"(?m)^\s*(?:YOUR ANSWER HERE|_Type your answer here, replacing this text\._)\s*$"
)
_HEADING = re.compile(r"(?m)^(?:\*\*|# )Answer \(([\w.-]+)\):")
_END = "<!-- END QUESTION -->"


def adopted(files: dict[str, bytes], suite: Suite) -> dict[str, bytes]:
    """`files`, with each notebook of another tool's rewritten."""
    if not (suite.interface.marked and is_notebook(suite.filename)):
        return files
    return {
        path: _rewritten(data, path, suite) if is_notebook(path) and _is_foreign(data) else data
        for path, data in files.items()
    }


def _is_foreign(data: bytes) -> bool:
    signs = (b'"nbgrader"', b"otter.Notebook", b"grader.check(", _END.encode())
    return any(sign in data for sign in signs)


def _rewritten(data: bytes, path: str, suite: Suite) -> bytes:
    try:
        cells = read_cells(data, path)
    except InputError:  # whoever reads it next says why
        return data
    document = json.loads(data, strict=False)
    stored = [raw for raw in document.get("cells", ()) if isinstance(raw, dict)]
    if not stored or sum(len(cell.text) for cell in cells if cell.kind == "code") > MAX_CODE:
        return data
    texts = list(_with_checks(cells, stored, suite))
    for name, indices in _answers(cells, stored, suite):
        for index in indices:
            if cells[index].kind != "code":
                texts[index] = f"**Answer ({name}):**\n{texts[index]}"
            else:  # at the end, so that lines keep their numbers
                texts[index] += f"\n# Answer ({name}):"
    for raw, text in zip(stored, texts, strict=True):
        raw["source"] = text
    return json.dumps(document).encode()


def _metadata(raw: dict[str, Any], tool: str) -> dict[str, Any]:
    metadata = raw.get("metadata")
    own = metadata.get(tool) if isinstance(metadata, dict) else None
    return own if isinstance(own, dict) else {}


def _with_checks(cells: list[Cell], stored: list[Any], suite: Suite) -> Iterator[str]:
    questions = {question.name for question in suite.questions}
    marks = [_metadata(raw, "nbgrader") for raw in stored]
    is_test = [bool(mark.get("grade") and not mark.get("solution")) for mark in marks]
    code = [
        c.text * (c.kind == "code" and not test) for c, test in zip(cells, is_test, strict=True)
    ]
    for index, cell in enumerate(cells):
        if is_test[index] and (cell.kind == "code" or not marks[index].get("task")):
            stored[index]["cell_type"] = "code"
            name = str(marks[index].get("grade_id"))
            check = check_call(name) if name in questions else ""
            imports, rest = set_up_in(cell.text, code[:index], code[index + 1 :], suite.needs)
            yield f"{imports}\n{check}\n{rest}"
        elif cell.kind != "code":
            yield _STUB.sub("", without_comments(cell.text)).strip()
        else:
            # Otter names here the questions that have no check cell.
            unseen = _metadata(stored[index], "otter").get("tests")
            check = f"\n{check_call(*map(str, unseen))}" if isinstance(unseen, list) else ""
            yield without_nose(_OTTER.sub("", cell.text)) + check


def _answers(cells: list[Cell], stored: list[Any], suite: Suite) -> Iterator[tuple[str, list[int]]]:
    """Each written question, with the cells that answer it."""
    if not suite.written:
        return
    spaces, prose = _answer_spaces(suite.interface.starter[suite.filename], suite.filename)
    ids = [_metadata(raw, "nbgrader") for raw in stored]
    starts = [_start(cell) for cell in cells]
    headed = {name for cell in cells for name in _HEADING.findall(cell.text)}
    for name, (kind, above, turn) in (pair for pair in spaces.items() if pair[0] not in headed):
        own = [i for i, m in enumerate(ids) if m.get("grade_id") == name and m.get("solution")]
        prompts = [index for index, start in enumerate(starts) if start == above]
        if not own and len(prompts) > turn:
            for index in range(prompts[turn] + 1, len(cells)):
                if starts[index] in prose or _END in cells[index].text:
                    break
                own += [index] if (cells[index].kind == "code") == (kind == "code") else []
        yield name, own if kind == "code" else own[:1]


def _start(cell: Cell) -> str:
    """How a cell of prose starts, which is what finds it again."""
    return "" if cell.kind == "code" else " ".join(without_comments(cell.text).split())[:200]


@lru_cache(maxsize=4)
def _answer_spaces(starter: bytes, path: str) -> tuple[dict[str, tuple[str, str, int]], set[str]]:
    """The starter's written answers, and how each of its cells of prose starts.

    An answer has its kind of cell, the prose above it, and how often that prose came before.
    """
    spaces: dict[str, tuple[str, str, int]] = {}
    prose = ["\0"]
    for cell in read_cells(starter, path):
        names = _HEADING.findall(cell.text)
        for name in names:
            spaces.setdefault(name, (cell.kind, prose[-1], prose.count(prose[-1]) - 1))
        if not names and _start(cell):
            prose.append(_start(cell))
    return spaces, set(prose)
