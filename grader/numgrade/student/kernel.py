"""A notebook's check cells. They test what the kernel has run: in Colab there is no file."""

import ast
import json
import sys
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click
from msgspec.structs import replace

from numgrade.errors import NumgradeError
from numgrade.parsing.source import parse_source, read_source
from numgrade.parsing.syntax import (
    ASSIGNMENTS,
    DEFINITIONS,
    IMPORTS,
    assigned_names,
    is_main_guard,
    statements,
)
from numgrade.report.terminal import print_result
from numgrade.student.check import Checker

_NOTEBOOK = "session.ipynb"


def grade_check(*questions: str) -> None:
    """Check these questions, or all of them, against the public cases."""
    shell = getattr(sys.modules["__main__"], "get_ipython", None)
    if shell is None:
        click.echo("Outside a notebook, check your work with `grade local`.")
        return
    # The history's first entry is blank, so cells keep the numbers that the kernel shows.
    cells = still_in_force(shell().history_manager.input_hist_raw[1:])
    try:
        with Checker(Path.cwd()) as checker, tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, _NOTEBOOK)
            file.write_bytes(_notebook(cells))
            result = checker.check(file, questions)
    except NumgradeError as error:
        click.echo(str(error), err=True)
        return
    # The kernel has shown these cells' errors already, and never sees a Markdown answer.
    failed = not all(question.passed for question in result.questions)
    notes = tuple(note for note in result.notes if failed and note.line)
    with click.Context(click.Command(None), color=True):
        print_result(replace(checker.suite, written=()), replace(result, main="", notes=notes))


def still_in_force(history: Sequence[str]) -> list[str]:
    """`history` with the cells blanked that no longer decide what the functions do.

    Otherwise one endless loop, long since mended, would slow every later check.
    """
    source = read_source(_NOTEBOOK, _notebook(history))
    parse_source(source)
    never_ran = {lost.note.source for lost in source.losses}
    bodies: dict[str, list[ast.AST]] = defaultdict(list)
    for node, label in source.statements:
        if label not in never_ran and not is_main_guard(node):
            bodies[label] += statements([node], into_definitions=False)

    kept = []
    later: set[str] = set()
    for cell in reversed(source.cells):
        body = bodies[cell.label]
        defined = {node.name for node in body if isinstance(node, DEFINITIONS)}
        bound = defined.union(*map(assigned_names, body))
        if (defined and bound <= later) or not (defined or _assigns(body)):
            kept.append("\n".join(ast.unparse(node) for node in body if isinstance(node, IMPORTS)))
        else:
            kept.append(cell.text)
        later |= bound
    return kept[::-1]


def _assigns(body: list[ast.AST]) -> bool:
    return any(isinstance(node, ASSIGNMENTS) for node in body)


def _notebook(cells: Sequence[str]) -> bytes:
    return json.dumps({"cells": [{"cell_type": "code", "source": text} for text in cells]}).encode()
