"""Written answers and figures, read from the files as they were handed in."""

import base64
import posixpath
import re
import textwrap
from collections.abc import Container, Iterator
from contextlib import suppress
from itertools import chain
from urllib.parse import unquote

from numgrade.errors import InputError
from numgrade.filenames import folder, is_archive
from numgrade.images import image_type
from numgrade.intake.passages import Finder, Passage
from numgrade.parsing.characters import plain
from numgrade.parsing.source import Source
from numgrade.records.result import Answer, Note
from numgrade.records.suite import Written

MAX_TEXT = 20_000
MAX_IMAGE = 5 * 2**20
_PICTURE = re.compile(
    r"""!\[[^][\n]*\]\( *<?([^()<>\s]+)[^()\n]*\)|<img [^<>]*?src=["']([^"'<>]+)["'][^<>]*>"""
)


def collect(
    written: tuple[Written, ...],
    sources: list[Source],
    files: dict[str, bytes],
    given: Container[str] = (),
) -> tuple[dict[str, Answer], list[Note]]:
    """The answers that are not blank. `sources` starts with the main file, which is preferred.

    `given` holds the starter's own cells, which are no answer and which no answer runs on into.
    """
    answers = {}
    notes = []
    finder = Finder([question.name for question in written], given)
    for question in written:
        name = question.name
        passages = (found for source in sources for found in finder.passages(name, source))
        text, label, pasted = next(
            (found for found in passages if found.text.strip() or found.pasted), Passage("", "")
        )
        pictures = _pictures(text, pasted, folder(sources[0].path), files)
        text = plain(textwrap.dedent(_PICTURE.sub(_without_data, text)).strip())
        if len(text) > MAX_TEXT:
            notes.append(Note(f"Only {MAX_TEXT:,} characters of {name} were kept.", label))
        if len(pictures) > 1:
            notes.append(
                Note(f"Only one of the {len(pictures)} pictures in {name} is shown.", label)
            )
        image = b""
        drawn = _images(name, sources, files) if question.figure else ()
        for data, place in chain(drawn, ((picture, label) for picture in pictures)):
            if image_type(data) and len(data) <= MAX_IMAGE:
                image, label = data, place
                break
            limit = f"a PNG or JPEG of at most {MAX_IMAGE // 2**20} MB"
            notes.append(Note(f"The figure for {name} was left out: it is not {limit}.", place))
        if text or image:
            answers[name] = Answer(text[:MAX_TEXT], image, label)
    return answers, notes


def _pictures(
    text: str, pasted: tuple[str, ...], home: str, files: dict[str, bytes]
) -> list[bytes]:
    """The pictures in a written answer.

    Jupyter attaches a pasted picture to its cell, and Colab writes it into the text.
    """
    pictures = list(map(_decoded, pasted))
    for link in (found[1] or found[2] for found in _PICTURE.finditer(text)):
        if link.startswith("data:"):
            pictures.append(_decoded(link.partition(",")[2]))
        elif (path := posixpath.normpath(home + unquote(link))) in files:
            pictures.append(files[path])
    return pictures


def _without_data(picture: re.Match[str]) -> str:
    embedded = (picture[1] or picture[2]).startswith(("data:", "attachment:"))
    return "(picture)" if embedded else picture[0]


def _decoded(text: str) -> bytes:
    try:
        return base64.b64decode(text)
    except ValueError:
        return b""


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
    """The pictures with these endings in a zip that intake left closed, as it held no code."""
    from numgrade.intake.archive import open_archive

    with suppress(InputError), open_archive(data, path) as archive:
        for member in archive.members:
            if f"/{member.name}".lower().endswith(endings):
                yield member.read() if member.size <= MAX_IMAGE else b"", f"{path}/{member.name}"


def _cell_images(name: str, source: Source) -> Iterator[tuple[bytes, str]]:
    marker = rf"(?mi)^[ \t]*#[ \t]*figure:[ \t]*{re.escape(name)}[ \t]*$"
    for cell in reversed(source.cells):
        if cell.images and re.search(marker, cell.text):
            yield _decoded(cell.images[-1]), cell.label
