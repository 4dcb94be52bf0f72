"""The files of a marked reference, as students get them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from numgrade.analysis.library import Library, strictly_read
from numgrade.errors import InputError
from numgrade.filenames import is_notebook
from numgrade.starter.cells import cells_of, notebook_bytes
from numgrade.starter.markers import ANY_MARKER, unmark_code, unmark_prose
from numgrade.text import decode, python_text

_TEXTS = (".py", ".ipynb", ".md")
_STRING = r"""(?:\.\.\.|[rf]?(\"\"\"|''').*?\1|[rf]?(["']).*?\2|\(.*?^\))"""
_COMMENT_SIGN = re.compile(r"(?m)^[ \t#]+")
_LEAST_TELLING = 20
"""Characters. A shorter solution may be repeated by chance."""


@dataclass
class Stripped:
    content: bytes
    removed: list[str] = field(default_factory=list)
    """The marked parts. A file that had none is not the student's to edit."""
    holds_written: set[str] = field(default_factory=set)
    """The written questions that it has a space for."""


def stripped(
    path: str, content: bytes, written: Collection[str] = (), markers: Sequence[str] = ()
) -> Stripped:
    """Any file, without solutions, model answers, outputs and HTML comments."""
    result = Stripped(content)
    if is_notebook(path):
        cells = cells_of(content, path)
        for number, cell in enumerate(cells, 1):
            label, is_code = f"{path}, cell {number}", cell["cell_type"] == "code"
            cell["source"] = _unmarked(cell["source"], label, is_code, written, markers, result)
        result.content = notebook_bytes(cells)
    elif path.endswith(".py") and (b"#" in content or written):
        text = python_text(content, path)
        if (blank := _unmarked(text, path, True, written, markers, result)) != text:
            result.content = re.sub(
                r"\A((?:.*\n)?#.*coding[:=] *)[-\w.]+", r"\1utf-8", blank
            ).encode()
    elif path.endswith(".md") and b"<!--" in content:
        result.content = unmark_prose(decode(content, path)[0], path).text.encode()
    return result


def _unmarked(
    text: str,
    label: str,
    is_code: bool,
    written: Collection[str],
    markers: Sequence[str],
    result: Stripped,
) -> str:
    unmarked = unmark_code(text, label, markers) if is_code else unmark_prose(text, label)
    result.removed += unmarked.removed
    text = unmarked.text
    for name in written:
        if is_code:
            text, count = re.subn(rf"(?ms)^{name} *= *{_STRING}", f'{name} = """\n"""', text)
            if figure := re.search(rf"(?m)^[ \t]*#[ \t]*figure:[ \t]*{name}[ \t]*$", text):
                count += 1
                # Without markers, the cell below this line is the model answer.
                text = text if unmarked.removed or ", cell " not in label else text[: figure.end()]
            count += f"# Answer ({name}):" in text
        else:
            heading = rf"(?s)(\*\*Answer ?\({name}\)[:*]{{0,3}}).*?(?=\n\n?\*\*Answer ?\(|\Z)"
            text, count = re.subn(heading, r"\1", text)
        result.holds_written.update([name] * count)
    return text


def leaks(
    shipped: Mapping[str, bytes], removed: Mapping[str, list[str]], asked: Collection[str]
) -> Iterator[str]:
    """Where the files that students get still hold a marker, or an answer that was marked."""
    for label, text, _ in _texts(shipped):
        if found := ANY_MARKER.search(text):
            line = text[text.rfind("\n", 0, found.end()) + 1 :].partition("\n")[0].strip()
            yield f"{label}: students would see `{line[:80]}`, which is not a marker as written."
    for label, answer, owner in repeated_answers(shipped, removed, asked):
        start = answer.partition("\n")[0][:60]
        yield f"{label} repeats `{start}`, which {owner} marks as a solution. Mark it too."


def repeated_answers(
    shipped: Mapping[str, bytes], removed: Mapping[str, list[str]], asked: Collection[str]
) -> Iterator[tuple[str, str, str]]:
    """Each file or cell that repeats a marked answer, the answer, and its key in `removed`."""
    telling = re.compile(rf"(?m)^\s*(?:return\b|(?:{'|'.join(map(re.escape, asked))}) *=[^=])")
    answers = {
        _squeezed(part): path
        for path, parts in removed.items()
        for part in parts
        if telling.search(part) and len(_squeezed(part)) >= _LEAST_TELLING
    }
    for label, text, is_code in _texts(shipped) if answers else ():
        # Prose that shows code does so on purpose, and a line that is commented out may not.
        squeezed = f"\n{_squeezed(_COMMENT_SIGN.sub('', text))}\n" if is_code else ""
        yield from ((label, a, owner) for a, owner in answers.items() if f"\n{a}\n" in squeezed)


def check_syntax(path: str, whole: bytes, starter: bytes) -> None:
    """Markers that cut through a statement leave code that Python cannot read."""
    source = Library({path: starter}).parsed(path)
    for lost in source.losses[:1] if source else ():
        strictly_read(Library({path: whole}), path)
        where = lost.note.source
        raise InputError(f"{where}: without its marked parts this is not Python. Move the markers.")


def _texts(files: Mapping[str, bytes]) -> Iterator[tuple[str, str, bool]]:
    """The label and text of each file or cell, and whether it is code."""
    for path, content in files.items():
        if is_notebook(path):
            for number, cell in enumerate(cells_of(content, path), 1):
                yield f"{path}, cell {number}", cell["source"], cell["cell_type"] == "code"
        elif path.endswith(_TEXTS):
            yield path, content.decode(errors="replace"), path.endswith(".py")


def _squeezed(code: str) -> str:
    """Without spacing, comments and blank lines."""
    lines = ("".join(line.partition("#")[0].split()) for line in code.split("\n"))
    return "\n".join(filter(None, lines))
