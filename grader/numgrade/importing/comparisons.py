"""Finds the assertions that plainly compare a value, and so can be cases with a call.

A call is evaluated in the student's process. So it may only fetch a value and reshape it: with a
comparison or a subtraction in it, an object of the student's could give the outcome.
"""

import ast
import builtins
import copy
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from numgrade.analysis.flow import root_of
from numgrade.importing.master import Test
from numgrade.importing.names import Binding, Names
from numgrade.importing.nbgrader import AUTOTEST
from numgrade.importing.outputs import is_condition, last_value, recorded_text
from numgrade.importing.rewriting import expression
from numgrade.importing.scopes import inputs_of, parsed, scope_of
from numgrade.importing.tolerances import Closeness, closeness_of
from numgrade.parsing.syntax import IMPORTS
from numgrade.spec.schema import CaseSpec

_MODULES = {"np": "import numpy as np", "math": "import math"}
_RESHAPING = frozenset(
    "len int float round sum sorted list tuple set max min abs np.round np.around np.sum np.mean "  # noqa: SIM905
    "np.max np.min np.array np.asarray np.shape np.size np.abs np.sort np.ravel np.std".split()
)
_READING = frozenset(
    "upper lower strip sum mean std min max round astype tolist flatten ravel reshape item keys "  # noqa: SIM905
    "values to_numpy column take head tail unique".split()
)
"""Methods that change nothing, so that the order of cases does not matter."""
_UNSTEADY = re.compile(r"random|\b(?:open|load\w*|input|time|next|eval|genfromtxt)\(|:=")
_TAKEN = {*CaseSpec.__struct_fields__, *vars(builtins), *_MODULES, "rng", "value", "expected"}


@dataclass(frozen=True)
class Comparison:
    call: str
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
    found: list[Comparison] = field(default_factory=list)
    rest: list[ast.stmt] = field(default_factory=list)
    """The test without them. Empty if it would check nothing more."""


def comparisons_in(
    test: Test, names: Names, settle: Callable[[Comparison], Comparison | None]
) -> Comparisons | None:
    """None unless they are all that the test checks, or are hashes, which gain the most.

    `settle` tries one on the solution, and gives it its keys if a case can stand for it.
    """
    reader = _Reader(names, test)
    result, more = Comparisons(), False
    nodes = parsed(test.code)
    for node in nodes:
        if reader.takes_as_set_up(node) and not (node is nodes[-1] and (test.output or "").strip()):
            result.rest.append(node)
        elif (read := reader.comparison(node, test.output if node is nodes[-1] else None)) and (
            found := settle(read)
        ):
            result.found.append(found)
            # The call may change what a later assertion looks at.
            result.rest += [ast.Expr(reader.last)] if reader.calls_student(reader.last) else []
        elif isinstance(node, ast.Assert):
            result.rest.append(node)
            more = True
        else:
            return None
    calls = [found.whole_call for found in result.found]
    if not calls or (more and not all(found.hashed for found in result.found)):
        return None
    if len({(f.whole_call, f.expect) for f in result.found}) > len(set(calls)):
        return None  # the same call is to give two values, so it keeps some state
    return Comparisons(list({f.whole_call: f for f in result.found}.values()), result.rest * more)


class _Reader:
    def __init__(self, names: Names, test: Test) -> None:
        self._names = names
        self._found: dict[str, Binding] = dict(names.found[test])
        self._set: dict[str, ast.expr] = {}
        """What each of the test's own names stands for."""
        self.last: ast.expr = ast.Constant(None)
        """The student's side of the last comparison, as it was written."""

    def takes_as_set_up(self, node: ast.stmt) -> bool:
        match node:
            case ast.Import() | ast.ImportFrom():
                self._found |= self._names.imported(node)
                return True
            case ast.Expr(ast.Constant()) | ast.Pass():
                return True
            case ast.Expr(ast.Call(ast.Name("print"), arguments)):
                return all(isinstance(argument, ast.Constant) for argument in arguments)
            case ast.Assign([target], value):
                return self._takes(target, self._expanded(value))
        return False

    def _takes(self, target: ast.expr, value: ast.expr) -> bool:
        if not (self._is_constant(value) or self._is_fetched(value)):
            return False
        if isinstance(target, ast.Name):
            self._set[target.id] = value
            return not (self._names.shared and target.id in self._names.globals)
        return isinstance(target, ast.Tuple) and all(
            self._takes(part, expression(f"({ast.unparse(value)})[{index}]"))
            for index, part in enumerate(target.elts)
        )

    def _expanded(self, node: ast.expr) -> ast.expr:
        """With the test's own names written out."""
        known = self._set

        class Expander(ast.NodeTransformer):
            def visit(self, node: ast.AST) -> ast.AST:
                if not known.keys().isdisjoint(scope_of(node) or ()):
                    return ast.Name("(shadowed)")
                return (
                    copy.deepcopy(known.get(node.id, node))
                    if type(node) is ast.Name
                    else self.generic_visit(node)
                )

        expanded: ast.expr = Expander().visit(copy.deepcopy(node))  # type: ignore[assignment]
        # Each use of a name is written out, so a chain of them could double at every step.
        return expanded if len(ast.unparse(expanded)) < 5000 else ast.Name("(too long)")

    def _is_students(self, name: str) -> bool:
        return name in self._found and self._found[name].kind == "student"

    def _is_common(self, name: str) -> bool:
        """Whether the name means in a case what it means in the notebook."""
        if name not in self._found:
            return name in vars(builtins)
        binding = self._found[name]
        return not binding.asked and ast.unparse(binding.node) == _MODULES.get(name)

    def _is_constant(self, node: ast.AST) -> bool:
        return all(map(self._is_common, inputs_of([node]))) and not _UNSTEADY.search(
            ast.unparse(node)
        )

    def _is_argument(self, node: ast.AST) -> bool:
        known = all(self._is_common(name) or self._is_students(name) for name in inputs_of([node]))
        return known and not _UNSTEADY.search(ast.unparse(node))

    def _is_fetched(self, node: ast.expr) -> bool:
        """Whether it is a value of the student's, or a part or another form of one."""
        match node:
            case ast.Name(name):
                return self._is_students(name)
            case ast.Attribute(value, name):
                return not name.startswith("__") and self._is_fetched(value)
            case ast.Subscript(value, index):
                return self._is_fetched(value) and self._is_argument(index)
            case ast.Call(function, arguments, keywords):
                if not all(map(self._is_argument, [*arguments, *keywords])):
                    return False
                if ast.unparse(function) in _RESHAPING and self._is_common(root_of(function)):
                    others = all(map(self._is_constant, [*arguments[1:], *keywords]))
                    return bool(arguments) and self._is_fetched(arguments[0]) and others
                is_harmless = not isinstance(function, ast.Attribute) or function.attr in _READING
                return is_harmless and self._is_fetched(function)
        return False

    def calls_student(self, node: ast.expr) -> bool:
        called = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
        return any(isinstance(name, ast.Name) and self._is_students(name.id) for name in called)

    def comparison(self, node: ast.stmt, output: str | None) -> Comparison | None:
        for ours, theirs, found in self._readings(node, output):
            value = self._expanded(ours)
            stated = self._expanded(theirs) if theirs else None
            if self._is_fetched(value) and (stated is None or self._is_constant(stated)):
                self.last = ours
                hint = getattr(getattr(node, "msg", None), "value", "")
                found = replace(
                    found, whole_call=ast.unparse(value), hint=hint if isinstance(hint, str) else ""
                )
                given = self._named_inputs(value)
                expect = ast.unparse(stated) if stated else ""
                return replace(found, call=ast.unparse(value), expect=expect, given=given)
        return None

    def _readings(
        self, node: ast.stmt, output: str | None
    ) -> Iterator[tuple[ast.expr, ast.expr | None, Comparison]]:
        """Ways to take a statement: the student's side, the stated side, and how they compare."""
        printed = Comparison("", closeness=Closeness("printed"))
        shown = recorded_text(output or "")
        match node:
            case ast.Expr(ast.Call(ast.Name(name), [value, ast.Constant(hashed)])) if (
                name == AUTOTEST
            ):
                yield value, None, Comparison("", closeness=Closeness("typed"), hashed=bool(hashed))
            case ast.Assert(condition):
                yield from self._sides(condition)
            case ast.Expr(value) if output is not None and is_condition(value):
                yield from self._sides(value) if shown in ("True", "") else ()
            case ast.Expr(value) if output is not None and last_value([node]):
                if not shown or _literal(shown):
                    yield value, _literal(shown), printed
            case ast.Expr(ast.Call(function, [ast.Name(error), called, *arguments], keywords)) if (
                self._origin(function).endswith(("assert_raises", "pytest.raises"))
            ):
                yield from self._raising(ast.Call(called, arguments, keywords), error)
            case ast.With(
                [ast.withitem(ast.Call(function, [ast.Name(error)], []), None)], [ast.Expr(value)]
            ) if self._origin(function).endswith(("assert_raises", "pytest.raises")):
                yield from self._raising(value, error)
            case ast.Expr(ast.Call() as value) if not shown and "assert" in self._origin(
                value.func
            ):
                yield from self._sides(value)

    def _raising(self, call: ast.expr, error: str) -> Iterator[tuple[ast.expr, None, Comparison]]:
        if self._is_common(error) and error not in ("Exception", "NameError", "TypeError"):
            yield call, None, Comparison("", raises=error)

    def _sides(self, node: ast.expr) -> Iterator[tuple[ast.expr, ast.expr | None, Comparison]]:
        if found := closeness_of(node, self._origin):
            left, right, closeness = found
            for ours, theirs in ((left, right), (right, left)):
                match ours, theirs:
                    case ast.Call(ast.Name(name), [value], []), ast.Constant(str()) if self._hashes(
                        name
                    ):
                        yield (
                            value,
                            None,
                            Comparison("", closeness=Closeness("printed"), hashed=True),
                        )
                    case _:
                        yield ours, theirs, Comparison("", closeness=closeness)

    def _hashes(self, name: str) -> bool:
        """Whether it is a given function that hashes its argument's text and does nothing else."""
        match self._found.get(name):
            case Binding("helper", ast.FunctionDef(args=ast.arguments(args=[only]), body=body)):
                code = "".join(
                    ast.unparse(n) for n in body if not isinstance(n, (ast.Expr, *IMPORTS))
                )
                text = rf"(?:str|repr)\({only.arg}\)\.encode\([^()]*\)"
                return bool(re.fullmatch(rf"return [\w.]+\({text}\)\.hexdigest\(\)", code))
        return False

    def _origin(self, function: ast.expr) -> str:
        """The full dotted name of an imported or built-in function. Empty for any other."""
        first, dot, rest = ast.unparse(function).partition(".")
        if first in self._set:
            return ""
        match self._found.get(first):
            case None:
                return first + dot + rest
            case Binding("import", ast.ImportFrom(module, [alias])):
                return f"{module}.{alias.name}{dot}{rest}"
            case Binding("import", ast.Import([alias])):
                return (alias.name if alias.asname else first) + dot + rest
        return ""

    def _named_inputs(self, value: ast.expr) -> dict[str, str]:
        """Takes data out of the call, by its parameters' names, for feedback to show and vary."""
        given: dict[str, str] = {}
        taken = _TAKEN | {part.id for part in ast.walk(value) if isinstance(part, ast.Name)}

        def named(name: str | None, argument: ast.expr) -> ast.expr:
            text = ast.unparse(argument)
            is_data = _literal(text) or re.match(
                r"np\.(?:array|arange|linspace|zeros|ones)\(", text
            )
            if not name or name in taken or not (is_data and self._is_constant(argument)):
                return argument
            return ast.Name(name) if given.setdefault(name, text) == text else argument

        for call in [part for part in ast.walk(value) if isinstance(part, ast.Call)]:
            binding = self._found.get(ast.unparse(call.func))
            if binding and isinstance(binding.node, ast.FunctionDef):
                parameters = [parameter.arg for parameter in binding.node.args.args]
                call.args[: len(parameters)] = map(named, parameters, call.args[:])
                for keyword in call.keywords:
                    keyword.value = named(keyword.arg, keyword.value)
        return given


def _literal(text: str) -> ast.expr | None:
    try:
        ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    return None if "..." in text else expression(text.strip())
