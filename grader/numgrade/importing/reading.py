"""Reads an Otter or nbgrader notebook into a `Master`, or says why it cannot."""

import json
import re
from collections import Counter
from pathlib import Path

from numgrade.analysis.checks import without_nose
from numgrade.errors import InputError
from numgrade.filenames import is_notebook
from numgrade.importing import nbgrader, otter
from numgrade.importing.master import Cell, Master
from numgrade.parsing.source import read_source
from numgrade.records.grade import COLUMNS

MAX_NOTEBOOK_BYTES = 200 * 10**6
_REMOVED_ALIASES = re.compile(r"\b(?:np|numpy)\.(float|int|complex|object|str)\b")


def read_master(path: Path) -> Master:
    cells = _cells(path)
    code = [cell for cell in cells if cell.kind == "code"]
    old_numpy = [str(cell.number) for cell in code if _REMOVED_ALIASES.search(cell.text)]
    for cell in code:
        cell.text = without_nose(_REMOVED_ALIASES.sub(r"\1", cell.text))
    try:
        if otter.is_master(cells):
            master = otter.read(cells, path.parent)
        elif nbgrader.is_source(cells):
            master = nbgrader.read(cells, path.parent)
        else:
            raise InputError(_neither(cells))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if old_numpy:
        text = "np.float and its like, which NumPy has removed, became float and so on"
        master.remarks.append(f"Cell {', '.join(old_numpy)}: {text}.")
    _leave_out_unmarked(master)
    if not (master.questions or master.manuals):
        raise InputError(
            f"{path} has no question with tests or points, so there is nothing to grade."
        )
    _check_names(master, path)
    return master


def _cells(path: Path) -> list[Cell]:
    if not path.is_file():
        kind = "is a folder" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {kind}. Give the instructor's .ipynb file.")
    if path.stat().st_size > MAX_NOTEBOOK_BYTES:
        raise InputError(
            f"{path} is over {MAX_NOTEBOOK_BYTES // 10**6} MB. Clear its largest outputs."
        )
    data = path.read_bytes()
    if not data.strip():
        raise InputError(f"{path} is empty.")
    may_be_notebook = is_notebook(path.name) or data.lstrip().startswith(b"{")
    read = read_source(path.with_suffix(".ipynb").name, data).cells if may_be_notebook else []
    if not read:
        raise InputError(f"{path} is not a notebook with cells. Give the instructor's .ipynb file.")
    document = json.loads(data, strict=False)
    if "cells" not in document:
        raise InputError(f"{path} is in an old format. Open it in Jupyter and save it.")
    language = Cell("", "", stored=document).metadata("kernelspec", "language") or "python"
    if not str(language).lower().startswith("python"):
        raise InputError(f"{path} is written in {language}, and numgrade grades only Python.")
    stored = (raw for raw in document["cells"] if isinstance(raw, dict))
    pairs = enumerate(zip(read, stored, strict=True), 1)
    return [Cell(cell.kind, cell.text, number, raw) for number, (cell, raw) in pairs]


def _neither(cells: list[Cell]) -> str:
    """The error for a notebook that is neither tool's source."""
    if any("grader.check(" in cell.text or "otter.Notebook(" in cell.text for cell in cells):
        return (
            "this is a notebook that Otter made. Give the master, which has # BEGIN QUESTION cells."
        )
    return (
        "this is neither an Otter master nor an nbgrader source notebook: no cell says "
        "BEGIN QUESTION, and none is graded in nbgrader's metadata."
    )


def _leave_out_unmarked(master: Master) -> None:
    """Drops the manual questions that have no points. Their cells stay in the notebook."""
    names = [manual.name for manual in master.manuals if not manual.points]
    master.manuals = [manual for manual in master.manuals if manual.points]
    for cell in master.cells:
        cell.answers = [name for name in cell.answers if name not in names]
    if names:
        master.remarks.append(f"{', '.join(names)}: no tests and no points, so nobody marks it.")


def _check_names(master: Master, path: Path) -> None:
    names = [*(q.name for q in master.questions), *(manual.name for manual in master.manuals)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f'{path}: {count} questions are called "{name}". Rename all but one.')
        if name in COLUMNS:
            raise InputError(
                f'{path}: "{name}" is a column of the gradebook. Rename that question.'
            )
