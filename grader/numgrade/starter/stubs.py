"""A starter made from signatures, and the spaces for written answers."""

import re
import textwrap
from collections.abc import Sequence

from numgrade.filenames import is_notebook
from numgrade.records.suite import Suite, Written
from numgrade.starter.cells import RawCell, cell, cells_of, check_cell, notebook_bytes
from numgrade.starter.declarations import Declaration

IMPORTS = "import numpy as np"
_INDENT = "    "
_ANSWERS = "answers.py"


def signature_starter(
    suite: Suite, declared: dict[str, tuple[Declaration, ...]]
) -> dict[str, bytes]:
    """Defines everything that is asked for, and answers nothing. `declared` is by question."""
    starter = {}
    for path in suite.interface.files or [suite.filename]:
        stubs = {
            question: [stub(d) for d in group if d.path == path or not suite.interface.files]
            for question, group in declared.items()
        }
        if is_notebook(path):
            cells = [cell("code", IMPORTS)]
            for question in (q.name for q in suite.questions if q.file == path):
                cells += [cell("code", "\n\n\n".join(stubs[question])), check_cell(question)]
            starter[path] = notebook_bytes(cells)
        else:
            parts = [IMPORTS, *(text for group in stubs.values() for text in group)]
            starter[path] = ("\n\n\n".join(parts) + "\n").encode()
    return with_answer_spaces(starter, suite, suite.written)


def with_answer_spaces(
    starter: dict[str, bytes], suite: Suite, written: Sequence[Written]
) -> dict[str, bytes]:
    """They go at the end of the main file. A package gets a file for them."""
    if not written:
        return starter
    path = suite.filename if is_notebook(suite.filename) or not suite.interface.files else _ANSWERS
    if is_notebook(path):
        cells = cells_of(starter[path], path)
        for question in written:
            prompt = f"### `{question.name}`\n\n{question.prompt.strip()}"
            cells += [cell("markdown", prompt), answer_cell(question)]
        return starter | {path: notebook_bytes(cells)}
    parts = [starter.get(path, b"").rstrip(), *(_answer_space(w).encode() for w in written)]
    return starter | {path: b"\n\n\n".join(filter(None, parts)) + b"\n"}


def answer_cell(written: Written) -> RawCell:
    if written.figure:
        return cell("code", f"# figure: {written.name}\n")
    return cell("markdown", f"**Answer ({written.name}):**")


def stub(declaration: Declaration) -> str:
    return skeleton(declaration, "raise NotImplementedError")


def skeleton(declaration: Declaration, *statements: str) -> str:
    """The signature and docstring, with `statements` as the body of each function."""
    if not declaration.header:
        return f"{declaration.name} = ..."
    doc = _docstring(declaration.doc)
    if declaration.methods is None:
        body = "\n".join([*doc, *statements])
    else:
        body = "\n\n".join([*doc, *(skeleton(m, *statements) for m in declaration.methods)])
    return f"{declaration.header}\n{textwrap.indent(body or '...', _INDENT)}"


def _docstring(text: str) -> list[str]:
    if not text:
        return []
    end = "\n" if "\n" in text or text.endswith(('"', "\\")) else ""
    if '"""' in text:
        escaped = text.replace("\\", "\\\\").replace('"""', r"\"\"\"")
        return [f'"""{escaped}{end}"""']
    raw = "r" if "\\" in text else ""
    return [f'{raw}"""{text}{end}"""']


def _wrapped(paragraph: str) -> list[str]:
    """Each item of a list, and each row of a table, keeps a line of its own."""
    items = re.split(r"\n(?=\s*(?:[-+*|]|\d+[.)]) )", paragraph)
    return [line for item in items for line in textwrap.wrap(item, 96)]


def _answer_space(written: Written) -> str:
    lines = [
        line
        for paragraph in written.prompt.strip().split("\n\n")
        for line in (*_wrapped(paragraph), "")
    ][:-1]
    if written.figure:
        picture = f"{written.name}.png"
        lines.append(f'Save the figure beside this file, as in plt.savefig("{picture}").')
    comment = "\n".join(f"# {line}".rstrip() for line in lines)
    return comment if written.figure else f'{comment}\n{written.name} = """\n"""'
