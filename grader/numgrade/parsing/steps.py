"""A source's statements, each compiled on its own."""

import __future__

import ast
import copy
from collections.abc import Callable, Container, Iterator
from itertools import islice
from types import CodeType

from numgrade.parsing.recovery import REJECTIONS, loss, stand_in
from numgrade.parsing.source import Source, Statement
from numgrade.parsing.syntax import DEFINITIONS, IMPORTS, inside, statements

# An annotation may name a package that is missing here, and must not cost its function.
_FLAGS = __future__.annotations.compiler_flag | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
_MAX_EXPANDED = 100_000
_MAX_SPLIT = 50
_MAX_STAND_INS = 100

Rewrite = Callable[[ast.stmt, str], ast.stmt]
"""Given a statement and its label, what to compile in its place."""


def compile_statements(
    source: Source, needs: Container[str], rewrite: Rewrite | None = None
) -> None:
    """Fills in the source's code. Statements that the compiler rejects become losses."""
    compiled = []
    careful = {label: "finally" in text for label, text in source.texts.items()}
    for whole in source.statements:
        label = whole.label
        for node in _one_name_each(whole.node):
            try:
                code = _compile(rewrite(node, label) if rewrite else node, label, careful[label])
            except REJECTIONS as error:
                mended = _mend_class(node, label, source)
                if mended is None:
                    source.losses.append(loss(error, label, node.lineno, _names(node)))
                    continue
                code = mended
            compiled.append((whole._replace(node=node), code))
    compiled[:0] = _stand_ins(source, needs)
    source.statements = [statement for statement, _ in compiled]
    source.code = [code for _, code in compiled]


def _stand_ins(source: Source, needs: Container[str]) -> Iterator[tuple[Statement, CodeType]]:
    """Functions in place of the broken helpers, which raise the syntax error and not a NameError.

    They run first, so that any sound definition replaces them. What a question `needs` is left
    undefined, for the grader to report.
    """
    helpers = ((name, lost) for lost in source.losses for name in lost.names if name not in needs)
    for name, lost in islice(helpers, _MAX_STAND_INS):
        for node in stand_in(name, lost):
            yield Statement(node, lost.note.source), _compile(node, lost.note.source)


def _one_name_each(node: ast.stmt) -> list[ast.stmt]:
    """Splits an import, so that one missing package or name costs no other."""
    if not isinstance(node, IMPORTS) or not 1 < len(node.names) <= _MAX_SPLIT:
        return [node]
    parts: list[ast.stmt] = []
    for name in node.names:
        part = copy.copy(node)
        part.names = [name]
        parts.append(part)
    return parts


def _compile(node: ast.stmt, label: str, careful: bool = True) -> CodeType:
    if careful and _expanded_size(node) > _MAX_EXPANDED:
        raise RecursionError
    module = ast.Module([node], [])
    code: CodeType = compile(module, label, "exec", _FLAGS, dont_inherit=True, optimize=0)
    return code


def _expanded_size(node: ast.AST) -> int:
    """Roughly how many nodes the compiler makes of a statement.

    The compiler copies a `finally` block to every way out, so nesting them is exponential.
    """
    final = getattr(node, "finalbody", [])
    children = inside(node)
    if not children:
        return sum(1 for _ in ast.walk(node))
    copies = 2
    if final:
        nested = statements(children, into_definitions=False)
        copies += sum(isinstance(child, ast.Return | ast.Break | ast.Continue) for child in nested)
    repeated = set(final)
    return sum(_expanded_size(child) * (copies if child in repeated else 1) for child in children)


def _mend_class(node: ast.stmt, label: str, source: Source) -> CodeType | None:
    """Compiles a class without the members that are rejected, if they were the only trouble."""
    if not isinstance(node, ast.ClassDef):
        return None
    trial = copy.copy(node)
    trial.bases, trial.keywords, trial.decorator_list = [], [], []
    members: list[ast.stmt] = []
    losses = []
    for member in node.body:
        trial.body = [member]
        try:
            _compile(trial, label)
            members.append(member)
        except REJECTIONS as error:
            names = _names(member)
            lost = loss(error, label, member.lineno, tuple(f"{node.name}.{n}" for n in names))
            losses.append(lost)
            members += stand_in(names[0], lost) if names else []
    node.body = members or [ast.copy_location(ast.Pass(), node)]
    try:
        code = _compile(node, label)
    except REJECTIONS:
        return None
    source.losses += losses
    return code


def _names(node: ast.stmt) -> tuple[str, ...]:
    nested = statements([node], into_definitions=False)
    return tuple(child.name for child in nested if isinstance(child, DEFINITIONS))
