"""Finds the assertions that plainly compare a value, and so can be cases with a call.

A call is evaluated in the student's process. So it may only fetch a value and reshape it: with a
comparison or a subtraction in it, an object of the student's could give the outcome.
"""

import ast
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from numgrade.importing.context import Context, literal
from numgrade.importing.master import Test
from numgrade.importing.names import Names
from numgrade.importing.nbgrader import AUTOTEST
from numgrade.importing.outputs import is_condition, last_value, recorded_text
from numgrade.importing.scopes import parsed
from numgrade.importing.tolerances import Closeness, closeness_of


@dataclass(frozen=True)
class Comparison:
    """One assertion, as the parts of a case."""

    call: str = ""
    expect: str = ""
    """Empty where the solution's value is all there is to go by."""
    closeness: Closeness = field(default_factory=Closeness)
    hashed: bool = False
    raises: str = ""
    hint: str = ""
    given: Mapping[str, str] = field(default_factory=dict)
    whole_call: str = ""
    """The call with its inputs written in."""
    keys: Mapping[str, object] = field(default_factory=dict)
    """Its tolerances and type, once the solution's value is known."""


@dataclass
class Comparisons:
    found: list[Comparison]
    rest: list[ast.stmt]
    """The test without them. Empty if it would check nothing more."""


Reading = tuple[ast.expr, ast.expr | None, Comparison]
"""A way to take a statement: the student's side, the stated side, and how they are compared."""
_AS_PRINTED = Comparison(closeness=Closeness("printed"))


def comparisons_in(
    test: Test, names: Names, settle: Callable[[Comparison], Comparison | None]
) -> Comparisons | None:
    """The test as comparisons, or None if it has to stay a pytest function.

    It may check more than these only if they are all hashes, which gain the most from becoming
    cases. `settle` tries one on the solution, and gives it its keys if a case can stand for it.
    """
    context = Context(names, test)
    found: list[Comparison] = []
    rest: list[ast.stmt] = []
    checks_more = False
    nodes = parsed(test.code)
    for node in nodes:
        output = test.output if node is nodes[-1] else None
        if context.takes_as_set_up(node) and not (output or "").strip():
            rest.append(node)
        elif (read := _comparison(node, output, context)) and (settled := settle(read[1])):
            found.append(settled)
            if context.calls_student(read[0]):  # it may change what a later assertion looks at
                rest.append(ast.Expr(read[0]))
        elif isinstance(node, ast.Assert):
            rest.append(node)
            checks_more = True
        else:
            return None
    if not found or (checks_more and not all(one.hashed for one in found)):
        return None
    by_call = {one.whole_call: one for one in found}
    if len({(one.whole_call, one.expect) for one in found}) > len(by_call):
        return None  # the same call is to give two values, so it keeps some state
    return Comparisons(list(by_call.values()), rest if checks_more else [])


def _comparison(
    node: ast.stmt, output: str | None, context: Context
) -> tuple[ast.expr, Comparison] | None:
    """The student's side of a statement as it was written, and the comparison that it makes."""
    for ours, theirs, found in _readings(node, output, context):
        value = context.expanded(ours)
        stated = context.expanded(theirs) if theirs else None
        if context.is_fetched(value) and (stated is None or context.is_constant(stated)):
            hint = getattr(getattr(node, "msg", None), "value", "")
            whole_call, given = ast.unparse(value), context.named_inputs(value)
            return ours, replace(
                found,
                call=ast.unparse(value),
                expect=ast.unparse(stated) if stated else "",
                hint=hint if isinstance(hint, str) else "",
                given=given,
                whole_call=whole_call,
            )
    return None


def _readings(node: ast.stmt, output: str | None, context: Context) -> Iterator[Reading]:
    shown = recorded_text(output or "")
    match node:
        case ast.Expr(ast.Call(ast.Name(name), [value, ast.Constant(hashed)])) if name == AUTOTEST:
            yield value, None, Comparison(closeness=Closeness("typed"), hashed=bool(hashed))
        case ast.Assert(condition):
            yield from _sides(condition, context)
        case ast.Expr(value) if output is not None and is_condition(value):
            if shown in ("True", ""):
                yield from _sides(value, context)
        case ast.Expr(value) if output is not None and last_value([node]):
            if not shown or literal(shown):
                yield value, literal(shown), _AS_PRINTED
        case ast.Expr(ast.Call(function, [ast.Name(error), called, *arguments], keywords)) if (
            _expects_an_error(function, error, context)
        ):
            yield ast.Call(called, arguments, keywords), None, Comparison(raises=error)
        case ast.With(
            [ast.withitem(ast.Call(function, [ast.Name(error)], []), None)], [ast.Expr(value)]
        ) if _expects_an_error(function, error, context):
            yield value, None, Comparison(raises=error)
        case ast.Expr(ast.Call(function) as value):
            if not shown and "assert" in context.origin(function):
                yield from _sides(value, context)


def _expects_an_error(function: ast.expr, error: str, context: Context) -> bool:
    """Whether it is `assert_raises` with a built-in error that a blank would not raise too."""
    asserts = context.origin(function).endswith(("assert_raises", "pytest.raises"))
    telling = error not in ("Exception", "NameError", "TypeError")
    return asserts and telling and context.is_common(error)


def _sides(node: ast.expr, context: Context) -> Iterator[Reading]:
    """The two ways round to take a comparison, since either side may be the student's."""
    if found := closeness_of(node, context.origin):
        left, right, closeness = found
        for ours, theirs in ((left, right), (right, left)):
            match ours, theirs:
                case ast.Call(ast.Name(f), [value], []), ast.Constant(str()) if context.hashes(f):
                    yield value, None, replace(_AS_PRINTED, hashed=True)
                case _:
                    yield ours, theirs, Comparison(closeness=closeness)
