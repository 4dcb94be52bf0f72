"""Writes solutions in numgrade's markers, so that students get what the other tool gave them."""

import re
import textwrap

from numgrade.errors import InputError
from numgrade.importing.master import Cell
from numgrade.parsing.magics import tidy_cell
from numgrade.parsing.recovery import parse
from numgrade.starter.markers import ANY_MARKER, HERE, unmark_code, without_comments

BEGIN, END = "# BEGIN SOLUTION", "# END SOLUTION"
_CELL_MAGIC = re.compile(r"\s*%%.*\n")
_BLANK = re.compile(rf"\.\.\.|{HERE}|raise NotImplementedError")
_MAX_PROMPT = 2000


def is_python(code: str) -> bool:
    return not parse(tidy_cell(code), "").losses


def below_magic(code: str) -> tuple[str, str]:
    """A cell's magic, which must stay its first line, and the rest."""
    magic = _CELL_MAGIC.match(code)
    return (magic[0], code[magic.end() :]) if magic else ("", code)


def marked(code: str, handout: str) -> str:
    """`code` as it is if numgrade would hand out no more than `handout`, the other tool's version.

    Otherwise the whole cell becomes a solution.
    """
    try:
        ours = unmark_code(code, "").text
    except InputError:
        return wholly_marked(code, handout)
    theirs = {line.strip() for line in handout.split("\n")} | {""}
    shown = (line for line in ours.split("\n") if not _BLANK.search(line))
    if is_python(ours) and not ANY_MARKER.search(ours) and theirs >= {s.strip() for s in shown}:
        return code
    return wholly_marked(code, handout)


def wholly_marked(code: str, handout: str = "") -> str:
    """The whole cell as a solution, with `handout` as its prompt."""
    magic, rest = below_magic(code)
    rest = defused(re.sub(r"(?m)^.*# *(?:BEGIN|END) SOLUTION.*\n?", "", rest)).strip("\n")
    rest = re.sub(r"(?m)# *(?:BEGIN|END) PROMPT *$", "", rest)
    prompt = defused(below_magic(handout)[1]).strip("\n")
    quotes = next(
        (q for q in ('"""', "'''") if is_python(f"{q}\n{prompt}\n{q}") and q not in prompt), ""
    )
    if quotes and prompt and is_python(prompt):
        quoted = f"{quotes} # BEGIN PROMPT\n{prompt}\n{quotes}; # END PROMPT"
        return f"{magic}{BEGIN} NO PROMPT\n{rest}\n{END}\n{quoted}"
    comments = textwrap.indent(prompt, "# ") + "\n" * bool(prompt)
    return f"{magic}{comments}{BEGIN}\n{rest}\n{END}"


def defused(text: str) -> str:
    """Respells whatever numgrade would take for a marker, in text that only speaks of markers."""

    def harmless(found: re.Match[str]) -> str:
        return re.sub(r"(?i)(BEGIN|END)(?=[ \t_-]*[SH])", r"(\1)", found[0]).replace(
            "SOLUTION", "Solution"
        )

    return ANY_MARKER.sub(harmless, text)


def hidden_prose(text: str) -> str:
    """Markdown that students do not get."""
    return f"<!-- BEGIN SOLUTION -->\n{defused(text).strip()}\n<!-- END SOLUTION -->"


def prompt_from(cells: list[Cell]) -> str:
    """What a marker is shown of a question: the end of the prose among `cells`."""
    prose = (c.text for c in cells if c.kind == "markdown" and not c.is_solution)
    text = without_comments("\n\n".join(prose).partition("<!-- BEGIN SOLUTION")[0]).strip()
    paragraphs = text.split("\n\n")
    while len(paragraphs) > 1 and sum(map(len, paragraphs)) > _MAX_PROMPT:
        del paragraphs[0]
    return "\n\n".join(paragraphs)[:_MAX_PROMPT] or "See the notebook."


def written_name(name: str) -> str:
    """`name`, with only the characters that a written question's name may have."""
    return re.sub(r"^\W|[^\w.-]", "_", name)
