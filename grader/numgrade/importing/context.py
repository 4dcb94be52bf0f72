"""What the expressions in one test stand for: the student's values, constants or functions."""

import ast
import builtins
import copy
import re

from numgrade.analysis.flow import root_of
from numgrade.importing.master import Test
from numgrade.importing.names import Binding, Names
from numgrade.importing.rewriting import expression
from numgrade.importing.scopes import inputs_of, scope_of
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


class Context:
    """The names that a test sees, as its set-up statements are read from the top."""

    def __init__(self, names: Names, test: Test) -> None:
        self._names = names
        self._found: dict[str, Binding] = dict(names.found[test])
        self._set: dict[str, ast.expr] = {}
        """What each of the test's own names stands for."""

    def takes_as_set_up(self, node: ast.stmt) -> bool:
        """Whether a statement only imports, prints a constant or names a value. If so, notes it."""
        match node:
            case ast.Import() | ast.ImportFrom():
                self._found |= self._names.imported(node)
                return True
            case ast.Expr(ast.Constant()) | ast.Pass():
                return True
            case ast.Expr(ast.Call(ast.Name("print"), arguments)):
                return all(isinstance(argument, ast.Constant) for argument in arguments)
            case ast.Assign([target], value):
                return self._takes(target, self.expanded(value))
        return False

    def _takes(self, target: ast.expr, value: ast.expr) -> bool:
        if not (self.is_constant(value) or self.is_fetched(value)):
            return False
        if isinstance(target, ast.Name):
            self._set[target.id] = value
            return not (self._names.shared and target.id in self._names.globals)
        return isinstance(target, ast.Tuple) and all(
            self._takes(part, expression(f"({ast.unparse(value)})[{index}]"))
            for index, part in enumerate(target.elts)
        )

    def expanded(self, node: ast.expr) -> ast.expr:
        """The expression with the test's own names replaced by what they stand for."""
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

    def is_common(self, name: str) -> bool:
        """Whether the name means in a case what it means in the notebook."""
        if name not in self._found:
            return name in vars(builtins)
        binding = self._found[name]
        return not binding.asked and ast.unparse(binding.node) == _MODULES.get(name)

    def is_constant(self, node: ast.AST) -> bool:
        """Whether it has the same value for every student and on every run."""
        return all(map(self.is_common, inputs_of([node]))) and not _UNSTEADY.search(
            ast.unparse(node)
        )

    def _is_argument(self, node: ast.AST) -> bool:
        known = all(self.is_common(name) or self._is_students(name) for name in inputs_of([node]))
        return known and not _UNSTEADY.search(ast.unparse(node))

    def is_fetched(self, node: ast.expr) -> bool:
        """Whether it is a value of the student's, or a part or another form of one."""
        match node:
            case ast.Name(name):
                return self._is_students(name)
            case ast.Attribute(value, name):
                return not name.startswith("__") and self.is_fetched(value)
            case ast.Subscript(value, index):
                return self.is_fetched(value) and self._is_argument(index)
            case ast.Call(function, arguments, keywords):
                if not all(map(self._is_argument, [*arguments, *keywords])):
                    return False
                if ast.unparse(function) in _RESHAPING and self.is_common(root_of(function)):
                    others = all(map(self.is_constant, [*arguments[1:], *keywords]))
                    return bool(arguments) and self.is_fetched(arguments[0]) and others
                is_harmless = not isinstance(function, ast.Attribute) or function.attr in _READING
                return is_harmless and self.is_fetched(function)
        return False

    def calls_student(self, node: ast.expr) -> bool:
        called = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
        return any(isinstance(name, ast.Name) and self._is_students(name.id) for name in called)

    def hashes(self, name: str) -> bool:
        """Whether it is a given function that hashes its argument's text and does nothing else."""
        match self._found.get(name):
            case Binding("helper", ast.FunctionDef(args=ast.arguments(args=[only]), body=body)):
                code = "".join(
                    ast.unparse(n) for n in body if not isinstance(n, (ast.Expr, *IMPORTS))
                )
                text = rf"(?:str|repr)\({only.arg}\)\.encode\([^()]*\)"
                return bool(re.fullmatch(rf"return [\w.]+\({text}\)\.hexdigest\(\)", code))
        return False

    def origin(self, function: ast.expr) -> str:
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

    def named_inputs(self, value: ast.expr) -> dict[str, str]:
        """Replaces literal arguments in `value` by their parameters' names, and returns them.

        As a case's inputs, feedback can show and vary them.
        """
        given: dict[str, str] = {}
        taken = _TAKEN | {part.id for part in ast.walk(value) if isinstance(part, ast.Name)}

        def named(name: str | None, argument: ast.expr) -> ast.expr:
            text = ast.unparse(argument)
            is_data = literal(text) or re.match(r"np\.(?:array|arange|linspace|zeros|ones)\(", text)
            if not name or name in taken or not (is_data and self.is_constant(argument)):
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


def literal(text: str) -> ast.expr | None:
    """The expression that a recorded output spells, if that is a literal shown in full."""
    try:
        ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None
    return None if "..." in text else expression(text.strip())
