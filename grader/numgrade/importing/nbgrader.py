"""Reads an nbgrader source notebook, in any version of its metadata."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from numgrade.errors import InputError
from numgrade.importing.master import Cell, Manual, Master, Question, Test
from numgrade.importing.solutions import (
    BEGIN,
    END,
    defused,
    hidden_prose,
    marked,
    prompt_from,
    wholly_marked,
    written_name,
)

AUTOTEST = "_autotest"
"""An AUTOTEST line becomes a call of this, with each expression and whether it is hashed."""
_AUTOTEST = re.compile(r"(?m)^([ \t]*)#+ *(HASHED +)?AUTOTEST +(.*)")
_REGIONS = {"solution": "SOLUTION", "test": "HIDDEN TESTS", "mark_scheme": "MARK SCHEME"}
_DELIMITER = re.compile(r"""(?m)^c\.\w+\.(begin|end)_(\w+)_delimeter *= *u?(["'])(.+?)\3""")
_STUB = re.compile(r"YOUR (?:CODE|ANSWER) HERE")
Delimiters = dict[tuple[str, str], str]


def is_source(cells: list[Cell]) -> bool:
    return any(cell.metadata("nbgrader", key) for cell in cells for key in ("grade", "task"))


def read(cells: list[Cell], folder: Path) -> Master:
    master = Master("nbgrader", shared_names=True)
    delimiters = _delimiters(folder)
    _refuse_a_students_copy(cells, delimiters)
    # nbgrader hands out all that lies in source/ASSIGNMENT.
    master.files = ["."] if folder.resolve().parent.name.lower().startswith("source") else []
    for cell in cells:
        graded, solution, task, locked = (
            bool(cell.metadata("nbgrader", key)) for key in ("grade", "solution", "task", "locked")
        )
        name = str(cell.metadata("nbgrader", "grade_id") or f"cell-{cell.number}")
        if cell.kind == "code" and graded and not solution:
            master.questions.append(_question(cell, name, delimiters))
            master.cells.append(master.questions[-1].check)
            continue
        if cell.kind == "code":
            cell = replace(cell, is_solution=solution, locked=locked and not solution)
            made = [_code(cell, delimiters)]
        else:
            made = list(_prose(cell, solution, graded or task, delimiters))
        if graded or task:
            above = [c for c in master.cells if c.kind == "markdown" and not c.is_solution][-1:]
            prompt = prompt_from(made if task else [*above, *made])
            master.manuals.append(Manual(written_name(name), _points(cell), prompt))
            next(c for c in made if c.is_solution).answers.append(written_name(name))
        master.cells += made
    if any(AUTOTEST in test.code for test in master.tests):
        text = "types and values are compared with the solution's, and floats to two decimals"
        master.remarks.append(f"AUTOTEST: {text}. autotests.yml is not read.")
    return master


def _delimiters(folder: Path) -> Delimiters:
    """The lines that open and close each region: nbgrader's, or those in nbgrader_config.py."""
    found = {
        (e, r): f"{e.upper()} {words}" for e in ("begin", "end") for r, words in _REGIONS.items()
    }
    for above in list(folder.resolve().parents)[:2]:
        if (config := above / "nbgrader_config.py").is_file():
            stated = _DELIMITER.findall(config.read_text("utf-8", "replace"))
            return found | {(edge, region): text for edge, region, _, text in stated}
    return found


def _refuse_a_students_copy(cells: list[Cell], delimiters: Delimiters) -> None:
    """Raises InputError for a released notebook, which has checksums and no solution markers."""
    solutions = [cell for cell in cells if cell.metadata("nbgrader", "solution")]
    if any(delimiters["begin", "solution"] in cell.text for cell in solutions):
        return
    released = all(cell.metadata("nbgrader", "checksum") for cell in solutions)
    if released and any(_STUB.search(cell.text) for cell in solutions):
        raise InputError("this is a student's copy, without solutions. Give the one in source/.")


def _points(cell: Cell) -> float:
    stated = cell.metadata("nbgrader", "points") or 0
    try:
        if math.isfinite(points := float(stated)):
            return max(points, 0)
    except (TypeError, ValueError):
        pass
    raise InputError(f'cell {cell.number}: points should be a number, not "{stated}".')


def _split(cell: Cell, text: str, region: str, delimiters: Delimiters) -> list[str]:
    """Cuts text at a region's delimiters. Even parts lie outside the region, and odd ones in it."""
    begin, end = delimiters["begin", region], delimiters["end", region]
    parts = [""]
    for line in text.split("\n"):
        inside = len(parts) % 2 == 0
        if begin in line and inside:
            raise InputError(f"cell {cell.number}: {begin} stands inside another.")
        if begin in line or (end in line and inside):
            parts.append("")
        elif end not in line:
            parts[-1] += f"{line}\n"
    if len(parts) % 2 == 0:
        raise InputError(f"cell {cell.number}: {begin} has no {end} after it.")
    return parts


def _code(cell: Cell, delimiters: Delimiters) -> Cell:
    """A code cell with numgrade's markers in place of nbgrader's regions."""
    ours = handout = ""
    for index, part in enumerate(_split(cell, cell.text, "solution", delimiters)):
        if index % 2:
            lines = (line for line in part.split("\n") if line.strip()[:1] not in ("", "#"))
            indent = re.sub(r"\S.*", "", next(lines, ""))
            ours += f"{indent}{BEGIN}\n{defused(part)}{indent}{END}\n"
            handout += f"{indent}...\n"
            continue
        for hidden, text in enumerate(_split(cell, part, "test", delimiters)):
            schemes = _split(cell, text, "mark_scheme", delimiters)
            for scheme, own in enumerate(map(defused, schemes)):
                unseen = hidden % 2 or scheme % 2
                ours += f"{BEGIN} NO PROMPT\n{own}{END}\n" if unseen else own
                handout += "" if unseen else own
    if cell.is_solution and f"{BEGIN}\n" not in ours:
        return replace(cell, text=wholly_marked(ours))
    is_solution = cell.is_solution or f"{BEGIN}\n" in ours
    return replace(cell, text=marked(ours.rstrip("\n"), handout), is_solution=is_solution)


def _prose(cell: Cell, is_solution: bool, graded: bool, delimiters: Delimiters) -> Iterator[Cell]:
    """The cell's given text, and then a cell for the answer if it takes one."""
    schemes = _split(cell, cell.text, "mark_scheme", delimiters)
    parts = _split(cell, "".join(schemes[::2]), "solution", delimiters)
    if is_solution and len(parts) == 1:
        parts = ["", parts[0], ""]
    tests = _split(cell, "".join(parts[::2]), "test", delimiters)
    given, secret = "".join(tests[::2]), "\n".join([*parts[1::2], *tests[1::2], *schemes[1::2]])
    if given.strip() or not (secret or graded):
        yield replace(cell, text=defused(given).rstrip("\n"))
    if secret or graded:
        yield replace(cell, kind="markdown", text=hidden_prose(secret), is_solution=True)


def _question(cell: Cell, name: str, delimiters: Delimiters) -> Question:
    """A test cell's question. If the cell has hidden lines, its public ones are a test too."""

    def autotest(line: re.Match[str]) -> str:
        return "\n".join(
            f"{line[1]}{AUTOTEST}(({part.strip()}), {bool(line[2])})"
            for part in line[3].split(";")
            if part.strip()
        )

    points = _points(cell)
    code = "".join(_split(cell, _AUTOTEST.sub(autotest, cell.text), "mark_scheme", delimiters)[::2])
    parts = _split(cell, code, "test", delimiters)
    whole = Test(
        "test", "".join(parts).strip("\n"), cell.number, points, len(parts) > 1, gives_credit=True
    )
    tests = [whole]
    public = "".join(parts[::2]).strip("\n")
    if whole.hidden and public:
        tests.insert(0, Test("test", public, cell.number, 0, whole=whole))
    return Question(name, points, tests, Cell("code", "", cell.number, test=public))
