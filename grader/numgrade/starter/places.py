"""Where each question stands in a notebook whose author has written no check cell for it."""

import ast
from collections.abc import Collection, Iterator

from numgrade.analysis.flow import bound, root_of
from numgrade.analysis.given import GivenCode
from numgrade.parsing.source import Source
from numgrade.parsing.syntax import statements


class Unplaced(Exception):
    def __init__(self, question: str, name: str, cells: list[int]) -> None:
        numbers = ", ".join(str(cell + 1) for cell in cells)
        super().__init__(
            f"cells {numbers} all work on {name}, so it is not clear where {question} is to be "
            f'judged. Put a cell `grade_check("{question}")` there.'
        )
        self.question = question


def places_in(
    notebook: Source, starter: bytes | None, needs: dict[str, list[str]], placed: Collection[str]
) -> dict[int, list[str]]:
    """By the index of a cell, the questions that are judged just below it.

    That is the marked cell which works on the question's names. Where several do, they pair off
    in order with the questions that use the name.
    """
    given = GivenCode({notebook.path: starter} if starter else {})
    index_of = {cell.label: index for index, cell in enumerate(notebook.cells)}
    marked: dict[str, dict[int, None]] = {}
    last: dict[str, int] = {}
    for node, label, _ in notebook.statements:
        last.update(dict.fromkeys(bound(node), index_of[label]))
        for name in _worked_on(node, given) if starter else ():
            marked.setdefault(name, {})[index_of[label]] = None

    below: dict[int, list[str]] = {}
    for question, names in needs.items():
        found, unclear = [], []
        for name in names:
            cells = list(marked.get(name, ()))
            users = [other for other, used in needs.items() if name in used]
            if len(cells) == len(users):
                found.append(cells[users.index(question)])
            elif len(cells) > 1:
                unclear.append((name, cells))
            else:
                found += cells
        if question in placed:
            continue
        if unclear and not found:
            raise Unplaced(question, *unclear[0])
        # Given code may work out what is graded from what the student wrote.
        if found := found or [last[name] for name in names if name in last]:
            below.setdefault(max(found), []).append(question)
    return below


def _worked_on(statement: ast.stmt, given: GivenCode) -> Iterator[str]:
    """The names that a marked statement binds, or calls a method of."""
    if not given.holds(statement):
        yield from bound(statement)
        for node in statements([statement], into_definitions=False):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                yield from (
                    [root_of(node.value)] if isinstance(node.value.func, ast.Attribute) else ()
                )
