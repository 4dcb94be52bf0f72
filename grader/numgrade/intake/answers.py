"""Written answers and figures, read from the files as they were handed in."""

import ast
import base64
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress

from numgrade.errors import InputError
from numgrade.filenames import folder, is_archive
from numgrade.images import image_type
from numgrade.parsing.characters import plain
from numgrade.parsing.exports import CELL_MARKER
from numgrade.parsing.source import Source
from numgrade.parsing.syntax import assigned_names
from numgrade.records.result import Answer, Note
from numgrade.records.suite import Written

MAX_TEXT = 20_000
MAX_IMAGE = 5 * 2**20


_HEADING = r'''^(?:"""|[ #>]*)\*{{0,2}}Answer ?\({name}\)[:*]{{0,3}}'''
_ANY_HEADING = re.compile(r"^[ \t]*\*\*Answer ?\(\w+\)", re.MULTILINE)
_COMMENTS = re.compile(r".*(?:\n#.*)*")


def collect(
    written: tuple[Written, ...], sources: list[Source], files: dict[str, bytes]
) -> tuple[dict[str, Answer], list[Note]]:
    """The answers that are not blank. `sources` starts with the main file, which is preferred."""
    answers = {}
    notes = []
    for question in written:
        name = question.name
        texts = (found for source in sources for found in _texts(name, source))
        text, label = next(((t, label) for t, label in texts if t.strip()), ("", ""))
        text = plain(textwrap.dedent(text).strip())
        if len(text) > MAX_TEXT:
            notes.append(Note(f"Only {MAX_TEXT:,} characters of {name} were kept.", label))
        image = b""
        for data, place in _images(name, sources, files) if question.figure else ():
            if image_type(data) and len(data) <= MAX_IMAGE:
                image, label = data, place
                break
            limit = f"a PNG or JPEG of at most {MAX_IMAGE // 2**20} MB"
            notes.append(Note(f"The figure for {name} was left out: it is not {limit}.", place))
        if text or image:
            answers[name] = Answer(text[:MAX_TEXT], image, label)
    return answers, notes


def _texts(name: str, source: Source) -> Iterator[tuple[str, str]]:
    """Each place where the answer may be, the last first, as it would replace the others."""
    for index, cell in reversed(list(enumerate(source.cells))):
        if cell.kind != "code" and "nswer" in cell.text and (found := _heading(name, cell.text)):
            yield _ANY_HEADING.split(cell.text[found.end() :], maxsplit=1)[0], cell.label
            # In the starter, what follows an answer's cell always has a heading.
            for below in source.cells[index + 1 : index + 2]:
                if below.kind != "code" and not below.text.lstrip().startswith("#"):
                    yield _ANY_HEADING.split(below.text, maxsplit=1)[0], below.label
    for label, text in reversed(source.texts.items()):
        if name in text:
            yield from ((answer, label) for answer in _in_code(name, source, label))
        if not source.cells and "nswer" in text and (found := _heading(name, text)):
            yield _exported_markdown(text, found), label


def _heading(name: str, text: str) -> re.Match[str] | None:
    # Some editors put a backslash before each underscore.
    spelt = re.escape(name).replace("_", r"\\?_")
    return re.search(_HEADING.format(name=spelt), text, re.IGNORECASE | re.MULTILINE)


def _in_code(name: str, source: Source, label: str) -> Iterator[str]:
    # Long strings are taken as typed: Python would make a tab of the \t in \theta, or reject \xi.
    typed = rf"""^{re.escape(name)}(?: ?: ?str)? *= *[rRuUfF]?(\"\"\"|''')(.*?)(?:\1|\Z)"""
    matches = re.findall(typed, source.texts[label], re.MULTILINE | re.DOTALL)
    yield from (answer for _, answer in reversed(matches))
    for node, where in reversed(source.statements):
        if where == label and name in assigned_names(node):
            parts = [n for n in ast.walk(node) if isinstance(n, ast.Constant)]
            parts.sort(key=lambda part: (part.lineno, part.col_offset))
            yield "".join(part.value for part in parts if isinstance(part.value, str))


def _exported_markdown(text: str, heading: re.Match[str]) -> str:
    """Colab exports a Markdown cell as a string; jupytext and nbconvert, as comments."""
    rest = text[heading.end() :]
    if heading[0].startswith("#"):
        comments = _COMMENTS.match(CELL_MARKER.split(rest, maxsplit=1)[0])
        rest = re.sub(r"\n# ?", "\n", comments[0] if comments else "")
    else:
        # Colab joins neighbouring cells, so the next question's heading ends this answer.
        rest = re.split(r'"""|\n#+ ', rest, maxsplit=1)[0]
    return _ANY_HEADING.split(rest, maxsplit=1)[0]


def _images(
    name: str, sources: list[Source], files: dict[str, bytes]
) -> Iterator[tuple[bytes, str]]:
    main, *others = sources
    yield from _cell_images(name, main)
    endings = tuple(f"/{name}.{kind}".lower() for kind in ("png", "jpg", "jpeg"))
    paths = [path for path in files if f"/{path}".lower().endswith(endings)]
    for path in sorted(paths, key=lambda path: (folder(path) != folder(main.path), len(path))):
        yield files[path], path
    for source in others:
        yield from _cell_images(name, source)
    for path in filter(is_archive, files):
        yield from _zipped_images(path, files[path], endings)


def _zipped_images(path: str, data: bytes, endings: tuple[str, ...]) -> Iterator[tuple[bytes, str]]:
    """A zip without code was left closed."""
    from numgrade.intake.archive import open_archive

    with suppress(InputError), open_archive(data, path) as archive:
        for member in archive.members:
            if f"/{member.name}".lower().endswith(endings):
                yield member.read() if member.size <= MAX_IMAGE else b"", f"{path}/{member.name}"


def _cell_images(name: str, source: Source) -> Iterator[tuple[bytes, str]]:
    marker = rf"(?mi)^[ \t]*#[ \t]*figure:[ \t]*{re.escape(name)}[ \t]*$"
    for cell in reversed(source.cells):
        if cell.images and (re.search(marker, cell.text) or _heading(name, cell.text)):
            try:
                yield base64.b64decode(cell.images[-1]), cell.label
            except ValueError:
                yield b"", cell.label
