"""Small questions about statements."""

import ast
from collections.abc import Iterable, Iterator

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign)

_LOOPS = (ast.For, ast.AsyncFor, ast.While)
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_WORK = (ast.Call, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


def inside(node: ast.AST) -> list[ast.AST]:
    """The statements and clauses directly in a statement's blocks."""
    if not hasattr(node, "body") and not isinstance(node, ast.Match):
        return []
    return [child for block in _BLOCKS for child in getattr(node, block, ())]


def statements(nodes: Iterable[ast.AST], *, into_definitions: bool) -> Iterator[ast.AST]:
    """The statements in order, nested ones too. It enters no expression, so it is quick."""
    stack = list(nodes)[::-1]
    while stack:
        node = stack.pop()
        yield node
        if into_definitions or not isinstance(node, DEFINITIONS):
            stack += reversed(inside(node))


def is_main_guard(node: ast.AST) -> bool:
    match node:
        case ast.If(
            ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])
            | ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")])
        ):
            return True
    return False


def checked_by(node: ast.AST) -> tuple[str, ...] | None:
    """The questions that a statement checks, if it is `grade_check(...)` or Otter's like of it."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Name("grade_check") | ast.Attribute(ast.Name("grader"), "check"), arguments
            )
        ):
            return tuple(str(a.value) for a in arguments if isinstance(a, ast.Constant))
    return None


def assigned_names(node: ast.AST) -> list[str]:
    if not isinstance(node, ASSIGNMENTS) or node.value is None:
        return []
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    parts = (part for target in targets for part in getattr(target, "elts", [target]))
    return [part.id for part in parts if isinstance(part, ast.Name)]


def is_script(node: ast.stmt) -> bool:
    """Whether a top-level statement does more than import, define or set a constant."""
    if isinstance(node, DEFINITIONS + IMPORTS):
        return False
    if isinstance(node, ASSIGNMENTS):
        return not isinstance(node.value, ast.Lambda) and _does_work(node)
    if isinstance(node, ast.If | ast.Try):
        # Such as an import with a fallback.
        nested = list(statements([node], into_definitions=False))
        return any(isinstance(child, _LOOPS) for child in nested) or not any(
            isinstance(child, DEFINITIONS + IMPORTS) for child in nested
        )
    return True


def _does_work(node: ast.Assign | ast.AnnAssign) -> bool:
    if node.value is None or isinstance(node.value, ast.Constant):
        return False
    return any(isinstance(child, _WORK) for child in ast.walk(node.value))


def is_stub(node: ast.AST) -> bool:
    """Whether a definition is as the starter left it, or as empty."""
    return isinstance(node, DEFINITIONS) and all(map(_is_filler, reversed(node.body)))


def is_placeholder(node: ast.AST) -> bool:
    """Whether it is `name = ...` or `return ...`."""
    match node:
        case ast.Return(ast.Constant(value)) | ast.Assign(value=ast.Constant(value)):
            return value is ...
    return False


def _is_filler(node: ast.AST) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return is_stub(node) or is_placeholder(node)
