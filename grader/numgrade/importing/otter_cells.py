"""Brings Otter's old and new ways of marking cells and lines to one form."""

import re
from collections.abc import Iterator
from dataclasses import replace

from numgrade.errors import InputError
from numgrade.importing.master import Cell
from numgrade.importing.solutions import defused, hidden_prose, marked

TEST = re.compile(r"(?i)##? *(?:hidden *)?test *#* *|# *hidden *")
"""The first line of a test, which the older format needs."""
_FENCED = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$")
_OLD_BLOCK = re.compile(r"(?ms)^[ \t]*```\w*\s*BEGIN (QUESTION|ASSIGNMENT)[ \t]*$(.*?)```[ \t]*$")
_OLD_TEST = re.compile(r"(?i)\s*(?:##? *(?:hidden *)?test|[\"']+ *# *BEGIN TEST CONFIG)")
_MODEL_ANSWER = re.compile(r"(?im)^(?:<strong>|\*\*)solution:?(?:</strong>|\*\*)")
_LINE = re.compile(r"# ?SOLUTION")
_TARGET = re.compile(r"[ \t]*(?:[\w.]+(?:\[.*?\])*(?:, *[\w.]+(?:\[.*?\])*)* *=(?!=))?")
_UNSEEN = ("# SOLUTION NO PROMPT", "# BEGIN PROMPT", "# END PROMPT")


def in_blocks(cells: list[Cell]) -> list[Cell]:
    """The cells, with a raw one for each boundary of a block, however it was written."""
    split = [part for cell in cells for part in _unfenced(cell)]
    is_old = any(cell.kind == "markdown" and _OLD_BLOCK.search(cell.text) for cell in split)
    return list(_from_old_format(split)) if is_old else split


def _unfenced(cell: Cell) -> Iterator[Cell]:
    """Splits a Markdown cell at its fenced `otter` blocks, which become raw cells."""
    parts = _FENCED.split(cell.text) if cell.kind == "markdown" else [cell.text]
    for index, part in enumerate(parts):
        if len(parts) == 1 or part.strip():
            yield replace(cell, kind="raw" if index % 2 else cell.kind, text=part)


def _from_old_format(cells: list[Cell]) -> Iterator[Cell]:
    """Adds boundary cells to a notebook in Otter's first format.

    In that format a question is a cell of prose with settings in it, then a solution, then tests.
    """
    starts = [i for i, c in enumerate(cells) if c.kind == "markdown" and _OLD_BLOCK.search(c.text)]
    yield from cells[: starts[0]]
    for start, end in zip(starts, [*starts[1:], len(cells)], strict=True):
        first, *rest = cells[start:end]
        before, kind, settings, after = _OLD_BLOCK.split(first.text, maxsplit=1)
        text = f"{before.rstrip()}\n\n{after.strip()}".strip()
        prose = [replace(first, text=text)] if text else []
        if kind == "ASSIGNMENT":
            yield from (Cell("raw", f"# ASSIGNMENT CONFIG{settings}", first.number), *prose, *rest)
            continue
        yield from (Cell("raw", f"# BEGIN QUESTION{settings}", first.number), *prose)
        tests = [i for i, c in enumerate(rest) if c.kind == "code" and _OLD_TEST.match(c.text)]
        # Only the first run is sure to be tests: a later cell may start "# Test your function".
        tests = [i for n, i in enumerate(tests) if i == tests[0] + n or _is_plainly_test(rest[i])]
        has_prompt = len(rest) > 1 and rest[0].kind != "code" and _is_model_answer(rest[1])
        last = max([has_prompt, *tests])
        for index, cell in enumerate(rest[: last + 1]):
            if index in tests:
                block = "TESTS"
            elif has_prompt and index == 0:
                block = "PROMPT"
            else:
                block = "SOLUTION" if cell.kind == "code" or _is_model_answer(cell) else ""
            edges = [Cell("raw", f"# {edge} {block}", cell.number) for edge in ("BEGIN", "END")]
            yield from (edges[0], cell, edges[1]) if block else (cell,)
        yield from (Cell("raw", "# END QUESTION", first.number), *rest[last + 1 :])


def _is_plainly_test(cell: Cell) -> bool:
    first = cell.text.lstrip().partition("\n")[0]
    return bool(TEST.fullmatch(first)) or "TEST CONFIG" in first


def _is_model_answer(cell: Cell) -> bool:
    return cell.kind == "markdown" and bool(_MODEL_ANSWER.search(cell.text))


def converted(cell: Cell, is_solution: bool) -> Cell:
    """The cell with numgrade's markers in place of Otter's.

    They count outside solution blocks too, so that no marked line reaches students.
    """
    text = "\n".join(_outside(cell, cell.text.split("\n"), "IGNORE"))
    text = re.sub(r"(?m)^.*# IGNORE[ \t]*$\n?", "", text)
    if cell.kind == "code":
        text = re.sub(r"(?m)# SEED[ \t]*$", "# SOLUTION NO PROMPT", text)
        text = re.sub(r"(?im)\A## solution ##[ \t]*\n", "", text)
        handout = "\n".join(_handout(cell, text))
        return replace(cell, text=marked(text, handout), is_solution=is_solution or handout != text)
    included = "otter_include" in str(cell.metadata("tags"))
    if (is_solution and not included) or _is_model_answer(cell):
        return replace(cell, kind="markdown", text=hidden_prose(text), is_solution=True)
    return replace(cell, text=defused(text))


def _handout(cell: Cell, code: str) -> Iterator[str]:
    """The lines that Otter gives students."""
    for line in _outside(cell, code.split("\n"), "SOLUTION"):
        if not line.rstrip().endswith(_UNSEEN):
            target = _TARGET.match(line) if _LINE.search(line) else None
            yield f"{target[0]}{' ' * bool(target[0].strip())}..." if target else line


def _outside(cell: Cell, lines: list[str], word: str) -> Iterator[str]:
    """The lines that are not between `# BEGIN WORD` and `# END WORD`. A solution leaves `...`."""
    inside = False
    for line in lines:
        if begin := re.match(rf"([ \t]*)#+ *BEGIN *{word}( NO PROMPT)?", line):
            if inside:
                raise InputError(f"cell {cell.number}: # BEGIN {word} stands inside another.")
            inside = True
            yield from [f"{begin[1]}..."] if word == "SOLUTION" and not begin[2] else []
        elif re.search(rf"# *END {word}[ \t#]*$", line):
            inside = False
        elif not inside:
            yield line
    if inside:
        raise InputError(f"cell {cell.number}: # BEGIN {word} has no # END {word} after it.")
