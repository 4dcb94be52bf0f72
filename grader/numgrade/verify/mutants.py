"""Mechanical changes to the reference. One that keeps full marks shows a gap in the cases."""

import ast
import copy
import difflib
from collections.abc import Iterator
from contextlib import closing

from msgspec.structs import replace

from numgrade.engine.canary import unrestricted
from numgrade.engine.follow_through import reference_program
from numgrade.engine.grader import Grader
from numgrade.engine.student import student_runner
from numgrade.engine.tests import TestHost
from numgrade.records.suite import Question, Suite
from numgrade.sandbox.pool import Sandbox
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
    assert suite.reference
    main, files = suite.reference.main, suite.reference.files
    source = python_text(files[main], main)
    grader = Grader(unrestricted(suite), sandbox)
    count, survivors = 0, []
    for name, mutant in mutants(source, {name for q in suite.questions for name in q.needs}):
        count += 1
        likeliest = sorted(grader.suite.questions, key=lambda question: name not in question.needs)
        if _survives(grader, likeliest, {main: mutant.encode()}):
            diff = difflib.unified_diff(
                source.split("\n"), mutant.split("\n"), main, "mutant", n=1, lineterm=""
            )
            survivors.append("\n".join(diff))
    return count, survivors


def _survives(grader: Grader, questions: list[Question], files: dict[str, bytes]) -> bool:
    suite, program = grader.suite, reference_program(grader.suite, files)
    with (
        student_runner(suite, grader.sandbox, program) as runner,
        closing(TestHost(suite, grader.sandbox)) as host,
    ):
        return all(
            grader.examiner.run([replace(question, cases=(case,))], runner, host)[question.name][
                0
            ].passed
            for question in questions
            for case in question.cases
            if case.weight
        )


def mutants(source: str, needs: set[str]) -> Iterator[tuple[str, str]]:
    """Each changed source, with the definition that was changed. Only code in use is changed."""
    defined = {
        n.name: n for n in ast.parse(source).body if isinstance(n, ast.FunctionDef | ast.ClassDef)
    }
    used: set[str] = set()
    pending = list(needs)
    while pending:
        name = pending.pop()
        if name in defined and name not in used:
            used.add(name)
            pending += (node.id for node in ast.walk(defined[name]) if isinstance(node, ast.Name))
    for name, definition in defined.items():
        for node in _nodes(definition) if name in used else ():
            for changed in _changes(node):
                yield name, _spliced(source, node, changed)


def _nodes(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    if isinstance(node, ast.Raise | ast.Assert | ast.JoinedStr):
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
