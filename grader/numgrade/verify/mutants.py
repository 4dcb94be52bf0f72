"""Mechanical changes to the reference. One that keeps full marks shows a gap in the cases."""

import ast
import copy
import difflib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial

from msgspec.structs import replace

from numgrade.analysis.given import given_in
from numgrade.engine.canary import unrestricted
from numgrade.engine.grader import Grader
from numgrade.engine.reference import reference_programs
from numgrade.engine.student import student_runner
from numgrade.engine.tests import TestHost
from numgrade.filenames import is_notebook
from numgrade.parsing.recovery import parse
from numgrade.records.suite import Question, Suite
from numgrade.sandbox.pool import Sandbox
from numgrade.starter.cells import RawCell, cell, cells_of, notebook_bytes
from numgrade.text import python_text

_OPERATORS: dict[type[ast.AST], tuple[type[ast.AST], ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Div, ast.Add),
    ast.Div: (ast.Mult, ast.FloorDiv),
    ast.FloorDiv: (ast.Mult,),
    ast.Mod: (ast.FloorDiv,),
    ast.Pow: (ast.Mult,),
    ast.MatMult: (ast.Mult,),
    ast.BitAnd: (ast.BitOr,),
    ast.BitOr: (ast.BitAnd,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
}
_METHODS = {
    "min": "max",
    "max": "min",
    "argmin": "argmax",
    "argmax": "argmin",
    "sum": "mean",
    "mean": "sum",
}
_UNTESTED = ("annotation", "returns")


def surviving_mutants(suite: Suite, sandbox: Sandbox) -> tuple[int, list[str]]:
    """How many mutants were tried, and a diff for each that still gets full marks."""
    grader = Grader(unrestricted(suite), sandbox)
    given = given_in(suite)
    needs = {name.rpartition(".")[2] for name in suite.needs}
    everything = suite.interface.marked or bool(suite.interface.variables)
    count, survivors = 0, []
    for label, source, with_text in _texts(suite):
        for name, line, mutant in mutants(source, None if everything else needs):
            if given.holds_line(source.split("\n")[line - 1]):
                continue
            count += 1
            likeliest = sorted(grader.suite.questions, key=lambda q: name not in q.needs)
            if _survives(grader, likeliest, with_text(mutant)):
                diff = difflib.unified_diff(
                    source.split("\n"), mutant.split("\n"), label, "mutant", n=1, lineterm=""
                )
                survivors.append("\n".join(diff))
    return count, survivors


def _texts(suite: Suite) -> Iterator[tuple[str, str, Callable[[str], dict[str, bytes]]]]:
    """Each script or cell of the solution: its label, its text, and its file with another text."""
    assert suite.reference
    files = suite.reference.files
    for path in filter(files.__contains__, suite.interface.files or [suite.reference.main]):
        if not is_notebook(path):
            yield path, python_text(files[path], path), partial(_script_with, path)
            continue
        cells = cells_of(files[path], path)
        for index, each in enumerate(cells):
            if each["cell_type"] == "code":
                label = f"{path}, cell {index + 1}"
                yield label, each["source"], partial(_notebook_with, path, cells, index)


def _script_with(path: str, text: str) -> dict[str, bytes]:
    return {path: text.encode()}


def _notebook_with(path: str, cells: list[RawCell], index: int, text: str) -> dict[str, bytes]:
    return {path: notebook_bytes([*cells[:index], cell("code", text), *cells[index + 1 :]])}


def _survives(grader: Grader, questions: list[Question], files: dict[str, bytes]) -> bool:
    suite, sandbox = grader.suite, grader.sandbox
    with ExitStack() as stack:
        host = stack.enter_context(closing(TestHost(suite, sandbox)))
        runners = {
            file: stack.enter_context(student_runner(suite, sandbox, program))
            for file, program in reference_programs(suite, files).items()
        }
        alone = (replace(q, cases=(case,)) for q in questions for case in q.cases if case.weight)
        return all(
            grader.case_runner.run([q], runners[q.file], host)[q.name][0].passed for q in alone
        )


def mutants(source: str, needs: set[str] | None) -> Iterator[tuple[str, int, str]]:
    """Each changed source, with the definition and the line that were changed.

    With `needs`, only the definitions that those names use are changed.
    """
    statements = parse(source, "").nodes
    defined = {n.name: n for n in statements if isinstance(n, ast.FunctionDef | ast.ClassDef)}
    used: set[str] = set()
    pending = list(needs or ())
    while pending:
        name = pending.pop()
        if name in defined and name not in used:
            used.add(name)
            pending += (node.id for node in ast.walk(defined[name]) if isinstance(node, ast.Name))
    lines = source.split("\n")
    for statement in statements:
        name = getattr(statement, "name", "")
        for node in _nodes(statement) if needs is None or name in used else ():
            # A magic has been taken off the line, so the columns are not the text's.
            for changed in () if "%time" in lines[node.lineno - 1] else _changes(node):
                yield name, node.lineno, _spliced(source, node, changed)


def _nodes(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    if isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr):
        return
    if isinstance(node, ast.Compare) and ast.unparse(node.left) == "__name__":
        return
    if isinstance(node, ast.expr | ast.stmt):
        yield node
    for field, value in ast.iter_fields(node):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST) and field not in _UNTESTED:
                yield from _nodes(child)


def _changes(node: ast.AST) -> Iterator[ast.AST]:
    def with_(**fields: object) -> ast.AST:
        changed = copy.copy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op) | ast.BoolOp(op=op):
            yield from (with_(op=other()) for other in _OPERATORS.get(type(op), ()))
        case ast.Compare(ops=ops):
            for index, comparison in enumerate(ops):
                for other in _OPERATORS.get(type(comparison), ()):
                    yield with_(ops=[*ops[:index], other(), *ops[index + 1 :]])
        case ast.UnaryOp(operand=operand) | ast.Attribute(attr="T", value=operand):
            yield operand
        case ast.Attribute(attr=attr) if attr in _METHODS:
            yield with_(attr=_METHODS[attr])
        case ast.Constant(value=bool(value)):
            yield with_(value=not value)
        case ast.Constant(value=int(value)):
            yield from (with_(value=value + step) for step in (1, -1))
        case ast.Constant(value=float(value)):
            yield from (
                with_(value=other) for other in ((value * 2, value / 2) if value else (1.0,))
            )
        case ast.Call(func=ast.Name(id="range") | ast.Attribute(attr="arange"), args=[*args]) if (
            args
        ):
            stop = min(len(args), 2) - 1
            for operator in (ast.Add(), ast.Sub()):
                moved = ast.BinOp(args[stop], operator, ast.Constant(1))
                yield with_(args=[*args[:stop], moved, *args[stop + 1 :]])
            if len(args) == 1:
                yield with_(args=[ast.Constant(1), *args])


def _spliced(source: str, node: ast.expr | ast.stmt, changed: ast.AST) -> str:
    """Changes only the node's own text, so that the diff is one line."""
    lines = source.encode().split(b"\n")
    before = b"\n".join([*lines[: node.lineno - 1], lines[node.lineno - 1][: node.col_offset]])
    last = (node.end_lineno or node.lineno) - 1
    after = b"\n".join([lines[last][node.end_col_offset :], *lines[last + 1 :]])
    text = ast.unparse(changed)
    if isinstance(changed, ast.BinOp | ast.BoolOp) or text.startswith("-"):
        text = f"({text})"
    return before.decode() + text + after.decode()
