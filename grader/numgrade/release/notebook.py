"""The notebooks in a student's zip: the instructor's own, or one made from the handout."""

import base64
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from numgrade.filenames import folder
from numgrade.release.handout import Handout
from numgrade.release.markdown import media_type, relinked
from numgrade.starter.cells import RawCell, cell, cells_of, check_cell, notebook_bytes
from numgrade.starter.stubs import IMPORTS, answer_cell, stub
from numgrade.templating import render
from numgrade.text import python_text

_BETWEEN_DEFINITIONS = re.compile(r"\n\n\n(?=(?:def|class) |@)")


def own_notebook(handout: Handout, path: str, starter: bytes) -> bytes:
    """The instructor's, with a cell that installs the checker and one that runs every check."""
    return notebook_bytes([_setup(handout, path), *cells_of(starter, path), check_cell()])


def made_notebook(handout: Handout) -> bytes:
    return notebook_bytes(_cells(handout))


def _setup(handout: Handout, path: str = "") -> RawCell:
    home = folder(path)
    top = "../" * home.count("/")
    text = render("release/setup_cell.py.jinja", handout=handout, home=home, top=top)
    return cell("code", text.strip())


def _cells(handout: Handout) -> Iterator[RawCell]:
    def prose(text: str) -> RawCell:
        return _markdown_cell(text, handout.images)

    suite, interface = handout.suite, handout.suite.interface
    yield prose(handout.introduction)
    yield prose(handout.part("notebook_setup", suite))
    yield _setup(handout)
    # Work of several files stays in them, and this notebook only checks it.
    if interface.marked and not interface.files:
        script = python_text(interface.starter[suite.filename], suite.filename)
        yield from (cell("code", part.strip()) for part in _BETWEEN_DEFINITIONS.split(script))
    elif not interface.files:
        yield cell("code", IMPORTS)
    yield prose(handout.part("questions", handout))
    for section in handout.sections:
        yield prose(f"{handout.part('question', section)}\n\n{handout.part('example', section)}")
        if section.declared and not interface.files:
            yield cell("code", "\n\n\n".join(map(stub, section.declared)))
        yield check_cell(section.question.name)
    for written in () if interface.marked or interface.files else suite.written:
        yield prose(handout.part("written", written))
        yield answer_cell(written)
    yield prose(handout.part("notebook_hand_in", suite))
    yield check_cell()


def _markdown_cell(text: str, images: dict[str, bytes]) -> RawCell:
    attachments = {}

    def attach(path: str) -> str:
        name = f"image-{sorted(images).index(path) + 1}{PurePosixPath(path).suffix}"
        attachments[name] = {media_type(path): base64.b64encode(images[path]).decode()}
        return f"attachment:{name}"

    return cell("markdown", relinked(text.strip(), attach), attachments)
