"""Python's expressions as values of the graph."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise

from numgrade.similar import graph
from numgrade.similar.graph import EMPTY, FALSE, NONE, TRUE, Function, Value, leaf, number

MODULE = "<module>"
"""The label of an imported name, whose one part is the name that it has in its library."""

_Binary = Callable[[Value, Value], Value]
_OPERATORS: dict[type, _Binary] = {
    ast.Add: graph.add,
    ast.Sub: graph.subtract,
    ast.Mult: graph.multiply,
    ast.Div: graph.divide,
    ast.Pow: graph.power,
    ast.MatMult: partial(Value, "@"),
    ast.Lt: graph.less,
    ast.Gt: lambda left, right: graph.less(right, left),
    ast.LtE: lambda left, right: graph.negate(graph.less(right, left)),
    ast.GtE: lambda left, right: graph.negate(graph.less(left, right)),
    ast.Eq: graph.equal,
    ast.Is: graph.equal,
    ast.NotEq: lambda left, right: graph.negate(graph.equal(left, right)),
    ast.IsNot: lambda left, right: graph.negate(graph.equal(left, right)),
    ast.NotIn: lambda left, right: graph.negate(Value("In", left, right)),
}
# Functions and methods that spell an operator, by name and number of arguments.
_SPELLINGS: dict[tuple[str, int], Callable[..., Value]] = {
    ("add", 2): graph.add,
    ("extend", 2): graph.add,
    ("append", 2): lambda items, last: graph.add(items, Value("[]", last)),
    ("subtract", 2): graph.subtract,
    ("multiply", 2): graph.multiply,
    ("divide", 2): graph.divide,
    ("pow", 2): graph.power,
    ("power", 2): graph.power,
    ("square", 1): lambda base: graph.multiply(base, base),
    ("len", 1): graph.length,
    ("dot", 2): partial(Value, "@"),
    ("matmul", 2): partial(Value, "@"),
    ("transpose", 1): partial(Value, "T"),
    ("list", 0): lambda: EMPTY,
    ("tuple", 0): lambda: leaf("()"),
    ("dict", 0): lambda: leaf("Dict"),
    **{(name, 1): lambda same: same for name in ("float", "bool", "asarray", "copy", "list")},
}
_CONSTANTS = {True: TRUE, False: FALSE, None: NONE}
_COLLECTED = "<collected>"


def operate(operator: ast.AST, left: Value, right: Value) -> Value:
    rule = _OPERATORS.get(type(operator))
    return rule(left, right) if rule else Value(type(operator).__name__, left, right)


def variable(node: ast.AST) -> str | None:
    """The variable that changes when `node` is changed: "a" for `a[i]`, "self.w" for `self.w.T`."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            return f"{node.value.id}.{node.attr}"
        node = node.value
    return node.id if isinstance(node, ast.Name) else None


class Expressions(ABC):
    """The half of `Flow` that evaluates expressions."""

    def __init__(self) -> None:
        self.variables: dict[str, Value] = {}
        self.globals = self.variables
        self.methods: dict[str, Function] = {}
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
            return self.enter(found.function, (), {}) if found.function else found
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
            case ast.Tuple(items):
                return Value("()", *map(self.value, items))
            case ast.List(items):
                return Value("[]", *map(self.value, items)) if items else EMPTY
            case ast.Slice(lower, upper, step):
                start = self.value(lower) if lower else number(0)
                return Value("slice", start, self.value(upper), self.value(step))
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
                return self.enter(node, (), {})
            case ast.ListComp(each) | ast.SetComp(each) | ast.GeneratorExp(each):
                return self._comprehension(each, node.generators)
            case ast.DictComp(key, each):
                return self._comprehension(ast.Tuple([key, each]), node.generators)
        parts = (child for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr))
        return Value(type(node).__name__, *map(self.value, parts))

    def _attribute(self, node: ast.Attribute) -> Value:
        if isinstance(node.value, ast.Name) and (
            known := self.variables.get(f"{node.value.id}.{node.attr}")
        ):
            return known
        owner = self.value(node.value)
        if owner.label == MODULE:
            return Value(MODULE, leaf(node.attr))
        # The names of an object's own attributes are as easily changed as a variable's.
        return leaf("attribute") if owner.label == "self" else Value(node.attr, owner)

    def _call(self, node: ast.Call) -> Value:
        arguments = [self.value(argument) for argument in node.args]
        named = {word.arg or "": self.value(word.value) for word in node.keywords}
        if isinstance(node.func, ast.Attribute):
            name, owner = node.func.attr, self.value(node.func.value)
            if owner.label != MODULE:  # so that x.sum() is np.sum(x)
                arguments.insert(0, owner)
                own = self.methods.get(name) if owner.label == "self" else None
            else:
                own = self.lookup(name).function if owner.parts[0].label in self.modules else None
        else:
            func = node.func
            callee = self.lookup(func.id) if isinstance(func, ast.Name) else self.value(func)
            name, own = callee.label, callee.function
            if name == MODULE:
                name = callee.parts[0].label
            elif callee.parts:
                name, arguments = "call", [callee, *arguments]
        if own:
            return self.enter(own, arguments, named)
        arguments += (named[word] for word in sorted(named))
        rule = _SPELLINGS.get((name, len(arguments)))
        return rule(*arguments) if rule else Value(name, *arguments)

    def _comprehension(self, each: ast.expr, clauses: list[ast.comprehension]) -> Value:
        """Followed as the loop that it stands for."""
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


def _constant(constant: object) -> Value:
    if isinstance(constant, bool | None):
        return _CONSTANTS[constant]
    if isinstance(constant, float) or (isinstance(constant, int) and abs(constant) < 2**63):
        return number(constant)
    return leaf(repr(constant[:100]) if isinstance(constant, str) else type(constant).__name__)
