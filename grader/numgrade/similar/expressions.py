"""Python's expressions as values of the graph."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import pairwise

from numgrade.similar import graph
from numgrade.similar.graph import EMPTY, FALSE, NONE, TRUE, Function, Value, leaf, number
from numgrade.similar.spellings import apply, call, operate

MODULE = "<module>"
"""The label of an imported name, whose one part is the name that it has in its library."""

_CONSTANTS = {True: TRUE, False: FALSE, None: NONE}
_COLLECTED = "<collected>"


def variable(node: ast.AST) -> str | None:
    """The variable that changes when `node` is changed: "a" for `a[i]`, "self.w" for `self.w.T`."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            return f"{node.value.id}.{node.attr}"
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


class Expressions(ABC):
    """The half of `DataFlow` that evaluates expressions."""

    def __init__(self) -> None:
        self.variables: dict[str, Value] = {}
        self.globals = self.variables
        self.classes: dict[str, dict[str, Function]] = {}
        """The methods that the student added, by class. "self" is the class being followed."""
        self.modules: set[str] = set()
        """The submission's own files, as they are imported."""

    @abstractmethod
    def statement(self, node: ast.stmt) -> None: ...

    @abstractmethod
    def enter(
        self, function: Function, arguments: Sequence[Value], named: dict[str, Value]
    ) -> Value:
        """What a call of the submission's own function gives."""

    def lookup(self, name: str) -> Value:
        return self.variables.get(name) or self.globals.get(name) or leaf(name)

    def value(self, node: ast.AST | None) -> Value:
        if isinstance(node, ast.Name):
            found = self.lookup(node.id)
            return self._handed_on(found.function) if found.function and not found.parts else found
        if isinstance(node, ast.Call):
            return self._call(node)
        if isinstance(node, ast.Constant):
            return _constant(node.value)
        if isinstance(node, ast.BinOp):
            return operate(node.op, self.value(node.left), self.value(node.right))
        if isinstance(node, ast.Subscript):
            return graph.item(self.value(node.value), self.value(node.slice))
        if isinstance(node, ast.Attribute):
            return self._attribute(node)
        return self._other(node) if node else NONE

    def _other(self, node: ast.AST) -> Value:
        match node:
            case ast.Compare(first, operators, rest):
                sides = pairwise(map(self.value, [first, *rest]))
                return graph.both(*(operate(o, *s) for o, s in zip(operators, sides, strict=True)))
            case ast.Tuple(items) | ast.List(items):
                return graph.sequence(*map(self.value, items))
            case ast.Slice(lower, upper, step):
                return graph.span(*map(self.value, (lower, upper, step)))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.value(operand)
            case ast.UnaryOp(ast.Not(), operand):
                return graph.negate(self.value(operand))
            case ast.UnaryOp(ast.USub(), operand):
                return graph.multiply(number(-1), self.value(operand))
            case ast.BoolOp(operator, tests):
                join = graph.both if isinstance(operator, ast.And) else graph.either
                return join(*map(self.value, tests))
            case ast.IfExp(test, yes, no):
                return graph.choose(self.value(test), self.value(yes), self.value(no))
            case ast.NamedExpr(ast.Name(name), assigned):
                self.variables[name] = self.value(assigned)
                return self.variables[name]
            case ast.Lambda():
                return self._handed_on(node)
            case ast.ListComp(each) | ast.SetComp(each) | ast.GeneratorExp(each):
                return self._comprehension(each, node.generators)
            case ast.DictComp(key, each):
                return self._comprehension(ast.Tuple([key, each]), node.generators)
        parts = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
        return Value(type(node).__name__, *map(self.value, parts))

    def _handed_on(self, function: Function) -> Value:
        """The value of a function that is passed as an argument: what it computes."""
        value = Value("function", self.enter(function, (), {}))
        value.function = function
        return value

    def _attribute(self, node: ast.Attribute) -> Value:
        if isinstance(node.value, ast.Name) and (
            known := self.variables.get(f"{node.value.id}.{node.attr}")
        ):
            return known
        owner = self.value(node.value)
        if owner.label == MODULE:
            return Value(MODULE, leaf(node.attr))
        # The names of an object's own attributes are as easily changed as a variable's.
        return leaf("attribute") if owner.label == "self" else call(node.attr, owner)

    def _call(self, node: ast.Call) -> Value:
        arguments = [self.value(argument) for argument in node.args]
        named = {word.arg or "": self.value(word.value) for word in node.keywords}
        further = [named[word] for word in sorted(named)]
        if isinstance(node.func, ast.Attribute):
            name, owner = node.func.attr, self.value(node.func.value)
            if owner.label == MODULE:
                own = self.lookup(name).function if owner.parts[0].label in self.modules else None
            else:
                own = self.classes.get(owner.label, {}).get(name)
                if not (own and _is_static(own)):  # and so x.sum() is np.sum(x)
                    arguments.insert(0, owner)
        else:
            func = node.func
            callee = self.lookup(func.id) if isinstance(func, ast.Name) else self.value(func)
            name, own = callee.label, callee.function
            if name == MODULE:
                name = callee.parts[0].label
            elif callee.parts and not own:
                return apply(callee, *arguments, *further)
        return self.enter(own, arguments, named) if own else call(name, *arguments, *further)

    def _comprehension(self, each: ast.expr, clauses: list[ast.comprehension]) -> Value:
        """What a comprehension collects, found by following the loop that it stands for."""
        step: ast.stmt = ast.AugAssign(ast.Name(_COLLECTED), ast.Add(), ast.List([each]))
        for clause in reversed(clauses):
            for test in reversed(clause.ifs):
                step = ast.If(test, [step], [])
            step = ast.For(clause.target, clause.iter, [step], [])
        outside = self.variables
        self.variables = outside | {_COLLECTED: EMPTY}
        self.statement(step)
        collected, self.variables = self.variables[_COLLECTED], outside
        return collected


def _is_static(method: Function) -> bool:
    decorators = getattr(method, "decorator_list", ())
    return any(getattr(decorator, "id", "") == "staticmethod" for decorator in decorators)


def _constant(constant: object) -> Value:
    if isinstance(constant, bool | None):
        return _CONSTANTS[constant]
    if isinstance(constant, float) or (isinstance(constant, int) and abs(constant) < 2**63):
        return number(constant)
    if isinstance(constant, str) and constant.isdecimal() and len(constant) < 16:
        return number(int(constant))
    return leaf(repr(constant[:100]) if isinstance(constant, str) else type(constant).__name__)
