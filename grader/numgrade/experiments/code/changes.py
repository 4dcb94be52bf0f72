"""The kinds of change that are tried on a student's code, and a statement to make them in."""

import ast
from enum import Enum
from typing import NamedTuple

from numgrade.experiments.code.reading import UNKNOWN, Code, Definition, Splice, called, expressions

NUMPY = "__import__('numpy')"
ARRAYS = ("array", "matrix", "DataFrame", "Series")


class Kind(Enum):
    """Words to follow "with". They tell the kind of change, and leave the writing to the student.

    The likeliest and cheapest come first.
    """

    OUTER = "one of the function's own variables in its place"
    FIXED = "a size taken from the inputs in place of this number"
    RETURN = "a `return` for this value"
    LIBRARY = "NumPy's function of that name, which takes whole arrays"
    EXIT = "this early exit left out"
    TIES = "ties going to the smallest value, and not to the first"
    AXIS = "another choice of axis"
    KEEPDIMS = "the reduced axis kept, so that the result lines up"
    OPTION = "this option left at its default"
    BRACKETS = "brackets around the divisor"
    POWER = "a power (`^` is not one in Python)"
    WHOLE = "a whole number here (`/` always gives a float)"
    FLOATS = "floats here in place of whole numbers"
    SIZE = "another size in its place"
    BOUND = "a bound or an index changed by one"
    SLICE = "other bounds on this slice"
    INTERCEPT = "its first entry (an intercept's) left out or zero"
    DIAGONAL = "this added to the diagonal alone"
    REDUCE = "its elements summed or averaged"
    MEAN = "a mean in place of the sum"
    SUM = "a sum in place of the mean"
    FUNCTION = "a related function in place of this one"
    INSIDE = "this statement inside the loop above it"
    OUTSIDE = "this statement after its loop, not in it"
    ACCUMULATE = "this value added to what is there, not put in its place"
    MATRIX = "a matrix product in place of the elementwise one"
    ELEMENTWISE = "an elementwise product in place of the matrix product"
    OUTER_PRODUCT = "an outer product"
    FLAT = "this made flat"
    COLUMN = "this made a column"
    NUMBER = "the one number that it holds taken out of the array"
    ARRAY = "a NumPy array in place of this list"
    TRANSPOSE = "this transposed"
    ORDER = "these in the other order"
    COMPARISON = "another comparison"
    SIGN = "the opposite sign"
    TERM = "this term left out"
    FACTOR = "this factor left out"
    STEP = "this step left out"
    STATEMENT = "this statement left out"
    COPY = "a copy of it, so that the original is not changed"
    DIVISION = "multiplying and dividing exchanged"
    OPERATOR = "adding and multiplying exchanged"
    ACTIVATION = "an activation function applied to it"
    SQUARE = "this squared"
    ROOT = "its square root"
    WEIGHTED = "this multiplied by another of the vectors, such as the weights"
    VARIABLE = "another variable in its place"


K = Kind
OF_VALUES = {K.BRACKETS, K.MEAN, K.SUM, K.SIGN, K.SQUARE, K.ROOT, K.TIES, K.INTERCEPT}
OF_VALUES |= {K.ACTIVATION, K.WEIGHTED}
"""These change no shape or type, so they are not tried on code that raises."""
OF_TYPES = {K.WHOLE, K.NUMBER}
"""These are tried only there."""
REMOVALS = {K.TERM, K.FACTOR, K.STEP, K.STATEMENT, K.VARIABLE, K.OUTER, K.OUTSIDE, K.COMPARISON}
"""These can hide a slip by cutting off code, which may itself be a known mistake."""


class Rewrite(NamedTuple):
    kind: Kind
    node: Code
    """What the student is pointed to."""
    splices: tuple[Splice, ...]


Change = tuple[Kind, Code, str]
"""A piece of code, and the text to put in its place."""


class Site:
    """One statement of a function, with the variables that it could have used."""

    def __init__(self, definition: Definition, statement: ast.stmt) -> None:
        self.definition, self.statement = definition, statement
        self.source, self.held = definition.text, definition.held
        self.variables = {
            name: held
            for name, held in definition.function.variables.items()
            if name in definition.parameters
            or definition.stores.get(name, [0])[0] < statement.lineno
        }
        sizes: dict[int, str] = {}
        for name, held in self.variables.items():
            if held.kind in ARRAYS:
                for axis, size in enumerate(held.shape):
                    sizes.setdefault(size, f"{name}.shape[{axis}]")
            elif held.kind == "int" and name not in definition.stores:
                sizes.setdefault(int(held.text), name)
        self.widths = {held.shape[1:] for held in self.variables.values() if held.shape[1:]}
        self.sizes = [text for size, text in sizes.items() if size > 1][:4]

    def text(self, node: Code) -> str:
        """In brackets, so that it can stand anywhere."""
        return f"({self.source(node)})"

    def same(self, code: Code) -> list[Code]:
        found = (
            n for s in self.definition.statements for n in expressions(s) if type(n) is type(code)
        )
        return [node for node in found if self.source(node) == self.source(code)]

    def is_size(self, node: ast.expr) -> bool:
        match node:
            case ast.Attribute(attr="size") | ast.Subscript(value=ast.Attribute(attr="shape")):
                return True
        return called(node) == "len" or self.held(node).kind == "int"

    def is_number(self, node: ast.expr) -> bool:
        if isinstance(node, ast.BinOp | ast.UnaryOp):
            parts = (n for n in ast.iter_child_nodes(node) if isinstance(n, ast.expr))
            return all(map(self.is_number, parts))
        plain = isinstance(node, ast.Constant) or self.held(node).kind == "float"
        return plain or self.is_size(node)

    def operands(self, call: ast.Call) -> list[ast.expr]:
        """Its arguments, after the array whose method it is."""
        match call.func:
            case ast.Attribute(value=owner):
                first = self.source(owner).partition(".")[0]
                module = self.definition.function.outer.get(first, UNKNOWN).kind == "module"
                if self.source(owner) != "self" and not (module and "(" not in self.source(owner)):
                    return [owner, *call.args]
        return call.args

    def replaced(self, node: ast.expr, part: Code | ast.keyword, new: str) -> str:
        """The node's text, with a part of it replaced."""
        start, (left, right) = self.definition.span(node)[0], self.definition.span(part)  # type: ignore[arg-type]
        text = self.source(node).encode()
        return (text[: left - start] + new.encode() + text[right - start :]).decode()
