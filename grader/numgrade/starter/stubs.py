"""The file that a student begins from."""

import re
import textwrap

from numgrade.records.suite import Suite, Written
from numgrade.starter.declarations import Declaration, declarations

IMPORTS = "import numpy as np"
_INDENT = "    "


def starter_source(suite: Suite) -> str:
    """Needs the full suite. Defines everything that is asked for, and answers nothing."""
    stubs = [stub(item) for group in declarations(suite).values() for item in group]
    return "\n\n\n".join([IMPORTS, *stubs, *map(_answer_space, suite.written)]) + "\n"


def stub(declaration: Declaration) -> str:
    return outline(declaration, "raise NotImplementedError")


def outline(declaration: Declaration, *statements: str) -> str:
    """The signature and docstring, with `statements` as the body of each function."""
    doc = _docstring(declaration.doc)
    if declaration.methods is None:
        body = "\n".join([*doc, *statements])
    else:
        body = "\n\n".join([*doc, *(outline(m, *statements) for m in declaration.methods)])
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
