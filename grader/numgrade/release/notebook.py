"""The starter as a notebook, with the handout's text between its cells."""

import base64
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

import nbformat

from numgrade.release.handout import Handout
from numgrade.release.markdown import media_type, relinked
from numgrade.starter.stubs import IMPORTS, stub
from numgrade.templating import render

# nbformat's cell makers carry no annotations.
_nbformat: Any = nbformat
_METADATA = {
    "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
    "language_info": {"name": "python"},
}


def notebook_bytes(handout: Handout) -> bytes:
    cells = list(_cells(handout))
    for number, cell in enumerate(cells, 1):
        # nbformat draws ids at random, which would make each build differ.
        cell.id = f"cell-{number}"
    text: str = _nbformat.writes(_nbformat.v4.new_notebook(cells=cells, metadata=_METADATA))
    return f"{text}\n".encode()


def _cells(handout: Handout) -> Iterator[Any]:
    def prose(text: str) -> Any:
        return _markdown_cell(text, handout.images)

    suite, code = handout.suite, _nbformat.v4.new_code_cell
    yield prose(handout.introduction)
    yield prose(handout.part("notebook_setup", suite))
    yield code(render("release/setup_cell.py.jinja", handout=handout).strip())
    yield code(IMPORTS)
    yield prose(handout.part("questions", suite))
    for section in handout.sections:
        yield prose(f"{handout.part('question', section)}\n\n{handout.part('example', section)}")
        if section.declared:
            yield code("\n\n\n".join(map(stub, section.declared)))
        yield code(_check(f'"{section.question.name}"'))
    for written in suite.written:
        yield prose(handout.part("written", written))
        if written.figure:
            yield code(f"# figure: {written.name}\n")
        else:
            yield prose(f"**Answer ({written.name}):**")
    yield prose(handout.part("notebook_hand_in", suite))
    yield code(_check(""))


def _check(arguments: str) -> str:
    """The grader loads the notebook under another name, so it skips this."""
    return f'if __name__ == "__main__":\n    grade_check({arguments})'


def _markdown_cell(text: str, images: dict[str, bytes]) -> Any:
    attachments = {}

    def attach(path: str) -> str:
        name = f"image-{sorted(images).index(path) + 1}{PurePosixPath(path).suffix}"
        attachments[name] = {media_type(path): base64.b64encode(images[path]).decode()}
        return f"attachment:{name}"

    cell = _nbformat.v4.new_markdown_cell(relinked(text.strip(), attach))
    if attachments:
        cell.attachments = attachments
    return cell
