"""The reference notebook: the master's cells with check cells and the headings of answers."""

import re
import textwrap
from collections.abc import Iterator

from numgrade.analysis.checks import set_up_in
from numgrade.importing.master import Cell, Master
from numgrade.importing.solutions import BEGIN, END, below_magic, defused, is_python, wholly_marked
from numgrade.starter.cells import RAISES, RawCell, cell, check_cell, notebook_bytes
from numgrade.starter.marked import repeated_answers, stripped
from numgrade.starter.markers import unmark_code


def make_loadable(master: Master) -> None:
    """Changes the cells that `grade verify` would refuse in any reference."""
    for one in (one for one in master.code if not is_python(one.text)):
        handout = unmark_code(one.text, "").text
        if one.is_solution:
            one.text = wholly_marked(textwrap.indent(one.text, "# "), handout)
            master.remarks.append(
                f"Cell {one.number}: its solution is not Python 3, so it is commented out."
            )
        else:
            one.kind, one.text = "markdown", f"````python\n{handout}\n````"
            master.remarks.append(f"Cell {one.number}: it is not Python 3, so it is shown as text.")

    # The other tools hand out a line that repeats a solution, and here that is an error.
    starter = {"it.ipynb": stripped("it.ipynb", notebook_of(master)[0]).content}
    asked = {name for test in master.tests for name in test.inputs}
    solutions = {str(one.number): one for one in master.code if one.is_solution}
    parts = {number: unmark_code(one.text, "") for number, one in solutions.items()}
    removed = {number: part.removed for number, part in parts.items()}
    # Of cells with the same answer, each round finds one.
    while leaked := {number for *_, number in repeated_answers(starter, removed, asked)}:
        for number in sorted(leaked, key=int):
            one = solutions[number]
            one.text = wholly_marked(f"{one.text}\npass", parts[number].text)
            del removed[number]
            master.remarks.append(f"Cell {number}: the handout repeats its solution elsewhere.")


def notebook_of(master: Master) -> tuple[bytes, list[Cell]]:
    """The reference notebook's bytes, and for each of its cells the master's cell behind it."""
    pairs = [(made, one) for one in master.cells for made in _cells(one, master)]
    cells = [made for made, _ in pairs]
    if not any("SOLUTION" in made["source"] for made in cells):  # or only signatures are handed out
        cells.append(cell("code", f"{BEGIN} NO PROMPT\n{END}"))
    return notebook_bytes(cells, outputs=True), [one for _, one in pairs]


def _cells(one: Cell, master: Master) -> Iterator[RawCell]:
    """What one of the master's cells becomes.

    Where an nbgrader test stood, that is a check cell and any set-up that later cells use.
    """
    imports = rest = ""
    if one.test and master.shared_names:
        index = next(index for index, other in enumerate(master.code) if other is one)
        texts = [other.text for other in master.code]
        later = (test for test in master.tests if test.number > one.number)
        asked = {name for test in later for name in test.inputs}
        imports, rest = set_up_in(one.test, texts[:index], texts[index + 1 :], asked)
    if imports:
        yield _code(imports, one)
    yield from (check_cell(q.name) for q in master.questions if q.check is one)
    if rest:
        yield _code(defused(rest), one)
    elif one.kind == "code" and (one.text.strip() or one.stored):
        magic, rest = below_magic(one.text)
        yield _code(magic + "".join(f"# Answer ({name}):\n" for name in one.answers) + rest, one)
    elif one.kind != "code":
        headings = (f"**Answer ({name}):**" for name in one.answers)
        text = "\n\n".join(filter(None, [*headings, one.text]))
        pasted = one.stored.get("attachments")
        kind = "raw" if one.kind == "raw" else "markdown"
        yield cell(kind, text, pasted if isinstance(pasted, dict) else None)


def _code(text: str, one: Cell) -> RawCell:
    return cell("code", text) | ({"metadata": {"tags": [RAISES]}} if one.raises else {})


def title_of(master: Master, otherwise: str) -> str:
    """The notebook's first heading."""
    prose = (one.text for one in master.cells if one.kind == "markdown" and not one.is_solution)
    headings = (found[1] for text in prose if (found := re.search(r"(?m)^#+ +(.*\w.*)", text)))
    return re.sub(r"<[^<>]*>|[*`#]", "", next(headings, "")).strip() or otherwise
