"""Changes a test's statements so that they mean outside the notebook what they meant in it."""

import ast
import re
from collections.abc import Callable, Collection
from typing import Any

from numgrade.confined.proxies import Proxy
from numgrade.importing.scopes import parts_of, scope_of, single_imports

HELPERS = (
    *("Variables", "attribute_of", "defined_in", "described", "give_credit", "module_of"),
    *("patched", "share_files", "shown", "source_of", "type_of"),
)
"""What the rewritten code may take from `numgrade.testing`."""
_STAND_INS_OWN = frozenset(
    name for name in dir(Proxy) if re.fullmatch(r"__\w+__", name) and name != "__class__"
)
_PATCHABLE = re.compile(r"(?:__main__|builtins)\.(\w+)")


def expression(text: str) -> Any:
    return ast.parse(text, mode="eval").body


class Rewriter(ast.NodeTransformer):
    """Makes the notebook's names attributes of the `student` fixture, and swaps in `HELPERS`."""

    def __init__(
        self,
        owner: str,
        local: Collection[str],
        theirs: Collection[str],
        is_free: Callable[[str], bool],
        is_remote: Callable[[ast.Import | ast.ImportFrom], bool],
    ) -> None:
        """A name is an attribute of `owner`, unless it is `local` and not `theirs`, or free."""
        self._owner = owner
        self._local, self._theirs = local, theirs
        self._is_free, self._is_remote = is_free, is_remote
        self._scopes: list[set[str]] = []

    def statements(self, node: ast.stmt) -> list[ast.stmt]:
        made = self.visit(node)
        return list(map(ast.fix_missing_locations, made if isinstance(made, list) else [made]))

    def _is_students(self, name: str) -> bool:
        if any(name in scope for scope in self._scopes):
            return False
        return name in self._theirs or not (name in self._local or self._is_free(name))

    def _is_built_in(self, name: str) -> bool:
        return self._is_free(name) and not any(name in s for s in (self._local, *self._scopes))

    def visit(self, node: ast.AST) -> Any:
        if (own := scope_of(node)) is None:
            return super().visit(node)
        outside, inside = parts_of(node)
        made = {id(part): self.visit(part) for part in outside}
        self._scopes.append(own)
        made |= {id(part): self.visit(part) for part in inside}
        self._scopes.pop()
        for holder in (node, *getattr(node, "generators", ())[:1]):
            _put_in(holder, made)
        vars(node)["returns"] = None
        return self._with_setting(node, getattr(node, "name", ""))

    def _with_setting(self, node: Any, name: str) -> Any:
        """The definition, and then its assignment to the student's name if it replaces one."""
        if name in self._theirs and not self._scopes:
            return [node, *ast.parse(f"{self._owner}.{name} = {name}").body]
        return node

    def visit_arg(self, node: ast.arg) -> ast.arg:
        return ast.arg(node.arg)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if self._is_students(node.id):
            return ast.Attribute(ast.Name(self._owner), node.id, node.ctx)
        return node

    def visit_Global(self, node: ast.Global) -> ast.stmt:
        own = [name for name in node.names if name in self._local and self._scopes]
        return ast.Nonlocal(own) if own else ast.Pass()

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> list[ast.stmt]:
        made: list[ast.stmt] = []
        for one in single_imports(node):
            name, alias = one.names[0].name, one.names[0].asname
            if not self._is_remote(one) or name == "*":
                made.append(one)
                continue
            module = name if isinstance(one, ast.Import) else one.module
            if f"{module}.{name}" in ("matplotlib.pyplot", "matplotlib.pylab"):
                value = f"module_of({self._owner}, 'matplotlib.{name}')"
            else:
                value = f"module_of({self._owner}, {module!r})"
                value += f".{name}" if isinstance(one, ast.ImportFrom) else ""
            made += ast.parse(f"{alias or name} = {value}").body
        return made

    visit_ImportFrom = visit_Import

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if ast.unparse(node) == "matplotlib.pyplot":
            return expression(f"module_of({self._owner}, 'matplotlib.pyplot')")  # type: ignore[no-any-return]
        if ast.unparse(node.value) == "super()":
            return node
        self.generic_visit(node)
        if node.attr == "__class__" and isinstance(node.ctx, ast.Load):
            return ast.Call(ast.Name("type_of"), [node.value], [])
        if node.attr in _STAND_INS_OWN and isinstance(node.ctx, ast.Load):
            return ast.Call(ast.Name("attribute_of"), [node.value, ast.Constant(node.attr)], [])
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        called = ast.unparse(node.func)
        last = called.rpartition(".")[2]
        self.generic_visit(node)
        match node.args:
            case [] if called in ("globals", "locals", "vars", "dir") and self._is_built_in(called):
                if called == "globals" or not self._scopes:
                    return ast.Call(ast.Name("Variables"), [ast.Name(self._owner)], [])
            case [value] if called == "type" and self._is_built_in(called):
                node.func = node.func if isinstance(value, ast.Constant) else ast.Name("type_of")
            case [value] if called == "vars" and self._is_built_in(called):
                return ast.Call(ast.Name("attribute_of"), [value, ast.Constant("__dict__")], [])
            case [_, ast.Constant(name), *_] if called == "getattr" and name in _STAND_INS_OWN:
                node.func = ast.Name("attribute_of")
            case [value, ast.Constant(name)] if called == "hasattr" and name in _STAND_INS_OWN:
                return expression(f"{name!r} in dir({ast.unparse(value)})")  # type: ignore[no-any-return]
            case [_] if called == "eval" and self._is_built_in(called):
                names = f"__import__('collections').ChainMap(locals(), Variables({self._owner}))"
                node.args += [expression("globals()"), expression(names)]
            case [_] if last == "getsource":
                node.func = ast.Name("source_of")
            case [function] if last == "getsourcelines":
                lines = f"source_of({ast.unparse(function)}).splitlines(keepends=True), 1"
                return ast.Tuple(expression(lines).elts)
            case [ast.Constant(str(target)), *rest] if last == "patch":
                if found := _PATCHABLE.fullmatch(target):
                    node.func = ast.Name("patched")
                    node.args = [ast.Name(self._owner), ast.Constant(found[1]), *rest]
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """Makes `type(x) is T` use `==`, since the student's process has its own copy of T."""
        self.generic_visit(node)
        if any(ast.unparse(side).startswith("type_of(") for side in (node.left, *node.comparators)):
            equal = {ast.Is: ast.Eq(), ast.IsNot: ast.NotEq()}
            node.ops = [equal.get(type(op), op) for op in node.ops]
        return node


def _put_in(node: ast.AST, made: dict[int, Any]) -> None:
    """Replaces those children of a node that `made` has a new form of, by their ids."""
    for name, value in ast.iter_fields(node):
        if isinstance(value, list):
            parts = (made.get(id(item), item) for item in value)
            value[:] = [new for part in parts for new in (part if type(part) is list else [part])]
        elif id(value) in made:
            setattr(node, name, made[id(value)])
