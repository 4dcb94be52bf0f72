"""A simulated student's files, which start as a right solution and then gain slips."""

import ast
import base64
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path, PurePosixPath

from numgrade.analysis.flow import bound
from numgrade.filenames import is_code, is_notebook
from numgrade.parsing.recovery import parse
from numgrade.parsing.syntax import checked_by
from numgrade.starter.cells import RawCell, cell, cells_of, notebook_bytes
from numgrade.text import python_text

NUMPY = "import numpy as np"


class Draft:
    """Each file of code as a list of cells. A script starts as one cell."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self.data = {path: content for path, content in files.items() if not is_code(path)}
        self.cells = {
            path: cells_of(content, path)
            if is_notebook(path)
            else [cell("code", python_text(content, path).strip())]
            for path, content in files.items()
            if is_code(path)
        }

    def path_of(self, expected: str) -> str | None:
        """Its own name for one of the assignment's files."""
        if expected in self.cells:
            return expected
        name = PurePosixPath(expected).name
        alike = [path for path in self.cells if PurePosixPath(path).name == name]
        return next(iter(alike), None)

    def names(self, path: str) -> set[str]:
        return {name for each in self.cells[path] for name in _facts(_code(each))[0]}

    def add(self, path: str, source: str, question: str = "", name: str = "") -> None:
        """Just below the last cell that binds `name` before the question's check, or at the end."""
        cells = self.cells[path]
        facts = [_facts(_code(each)) for each in cells]
        checks = [index for index, (_, checked) in enumerate(facts) if question in checked]
        end = checks[-1] if checks else len(cells)
        binding = [index for index in range(end) if name in facts[index][0]]
        cells.insert(binding[-1] + 1 if binding else end, cell("code", source))

    def text(self, path: str) -> str:
        return "\n\n\n".join(filter(None, map(_code, self.cells[path]))) + "\n"

    def write(self, path: str, target: Path, figures: Mapping[str, bytes]) -> None:
        """As a notebook or a script, whichever `target` is named as."""
        target.parent.mkdir(parents=True, exist_ok=True)
        if is_notebook(target.name):
            drawn = (_figure_cell(name, png) for name, png in figures.items())
            target.write_bytes(notebook_bytes([*self.cells[path], *drawn], outputs=True))
        else:
            target.write_text(self.text(path), encoding="utf-8")
            for name, png in figures.items():
                target.with_name(f"{name}.png").write_bytes(png)


def _code(each: RawCell) -> str:
    return str(each["source"]) if each["cell_type"] == "code" else ""


@lru_cache(maxsize=1024)
def _facts(code: str) -> tuple[frozenset[str], frozenset[str]]:
    """The names that a cell binds, and the questions that it checks."""
    nodes: list[ast.stmt] = list(parse(code, "").nodes)
    return (
        frozenset(name for node in nodes for name in bound(node)),
        frozenset(question for node in nodes for question in checked_by(node) or ()),
    )


def _figure_cell(name: str, png: bytes) -> RawCell:
    data = {"image/png": base64.b64encode(png).decode()}
    output = {"output_type": "display_data", "metadata": {}, "data": data}
    return cell("code", f"# figure: {name}") | {"outputs": [output]}
