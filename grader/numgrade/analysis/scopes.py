"""What each name in a module may stand for, worked out without running it."""

import ast
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from typing import NamedTuple

from numgrade.analysis.library import Unit, absolute
from numgrade.parsing.syntax import DEFINITIONS, FUNCTIONS, IMPORTS, is_main_guard

LOADED = sys.maxsize
"""The moment at which functions look up their globals: after every top-level statement."""

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_NAME_HOLDERS = (ast.ExceptHandler, ast.MatchAs, ast.MatchStar)


class Place(NamedTuple):
    """Where and when an expression is evaluated."""

    scope: "Scope"
    label: str
    moment: int
    """The number of the top-level statement that is running, or `LOADED`."""


class Binding(NamedTuple):
    value: ast.AST | str | None
    """An expression, a definition, an imported dotted name, or None if nothing is known."""
    place: Place
    certain: bool = False
    """Whether it replaces the bindings before it, whatever happens."""


def _moment(binding: Binding) -> int:
    return binding.place.moment


class Scope:
    def __init__(self, unit: Unit, parent: "Scope | None" = None, is_class: bool = False) -> None:
        self.unit = unit
        self.parent = parent
        self.module: Scope = parent.module if parent else self
        self.is_class = is_class
        self.bindings: dict[str, list[Binding]] = defaultdict(list)
        self.stars: list[str] = []
        self.globals: set[str] = set()
        self.inner: dict[ast.AST, Scope] = parent.inner if parent else {}
        """For every function, class and comprehension in the module."""

    def lookup(self, name: str, moment: int) -> list[Binding]:
        scope = self
        while scope.parent and name not in scope.globals:
            if name in scope.bindings and (scope is self or not scope.is_class):
                return scope.bindings[name]
            scope = scope.parent
        bindings = self.module.bindings.get(name, [])
        # What functions bind through `global` can happen at any time, so nothing replaces it.
        late = bisect_left(bindings, LOADED, key=_moment)
        start = end = bisect_right(bindings, moment, hi=late, key=_moment)
        while start:
            start -= 1
            if bindings[start].certain and _moment(bindings[start]) < moment:
                break
        return bindings[start:end] + bindings[late:]

    def bind(self, name: str, binding: Binding) -> None:
        (self.module if name in self.globals else self).bindings[name].append(binding)


def module_scope(unit: Unit, clear: set[ast.AST]) -> Scope:
    """Of the definitions in `clear`, only the names are recorded."""
    scope = Scope(unit)
    for lost in unit.source.losses:
        for name in lost.names:
            scope.bind(name, Binding(None, Place(scope, "", -1)))
    for moment, (node, label) in enumerate(unit.source.statements):
        place = Place(scope, label, moment)
        if node in clear and isinstance(node, DEFINITIONS):
            scope.bind(node.name, Binding(None, place, certain=True))
            continue
        stack: list[tuple[ast.AST, Place]] = [(node, place)]
        if isinstance(node, ast.If) and is_main_guard(node):
            # Grading never runs the guarded block, so what it binds stays in a scope of its own.
            guarded = place._replace(scope=Scope(unit, scope))
            scope.inner[node] = guarded.scope
            stack = [(child, place) for child in node.orelse[::-1]]
            stack += [(child, guarded) for child in node.body[::-1]]
        while stack:
            child, where = stack.pop()
            _record(child, where, certain=child is node)
            stack += reversed(children(child, where))
    for bindings in scope.bindings.values():
        bindings.sort(key=_moment)
    return scope


def children(node: ast.AST, place: Place) -> list[tuple[ast.AST, Place]]:
    """The parts of `node` that can be evaluated, each in its scope. Annotations never are."""
    outer: list[ast.AST | None]
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        inner = Place(_inner_scope(node, place), place.label, LOADED)
        outer = [*node.args.defaults, *node.args.kw_defaults, *getattr(node, "decorator_list", ())]
        body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
    elif isinstance(node, ast.ClassDef):
        inner = place._replace(scope=_inner_scope(node, place))
        outer, body = [*node.bases, *node.keywords, *node.decorator_list], [*node.body]
    elif isinstance(node, _COMPREHENSIONS):
        inner = place._replace(scope=_inner_scope(node, place))
        outer, body = [], list(ast.iter_child_nodes(node))
    elif isinstance(node, ast.If) and node in place.scope.inner:
        inner = place._replace(scope=place.scope.inner[node])
        outer, body = [*node.orelse], [*node.body]
    elif isinstance(node, ast.AnnAssign):
        return [(part, place) for part in (node.target, node.value) if part]
    elif isinstance(node, ast.Name | ast.Constant):
        return []
    else:
        return [(part, place) for part in ast.iter_child_nodes(node)]
    return [(part, place) for part in outer if part] + [(part, inner) for part in body]


def _inner_scope(node: ast.AST, place: Place) -> Scope:
    known = place.scope.inner
    if node not in known:
        known[node] = Scope(place.scope.unit, place.scope, isinstance(node, ast.ClassDef))
    return known[node]


def import_targets(node: ast.Import | ast.ImportFrom, unit: Unit) -> list[tuple[str, str]]:
    """Each name that an import binds, with the dotted name that it then stands for."""
    if isinstance(node, ast.ImportFrom):
        module = absolute(node, unit.package)
        return [(alias.asname or alias.name, f"{module}.{alias.name}") for alias in node.names]
    return [
        (alias.asname, alias.name) if alias.asname else (alias.name.partition(".")[0],) * 2
        for alias in node.names
    ]


def _record(node: ast.AST, place: Place, certain: bool) -> None:
    scope = place.scope
    if isinstance(node, DEFINITIONS):
        scope.bind(node.name, Binding(node, place, certain))
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        _record_parameters(node.args, _inner_scope(node, place), place)
    elif isinstance(node, IMPORTS):
        for name, dotted in import_targets(node, scope.unit):
            if name == "*":
                scope.stars.append(dotted.removesuffix(".*"))
            else:
                scope.bind(name, Binding(dotted, place, certain))
    elif isinstance(node, ast.Global):
        scope.globals.update(node.names)
    elif isinstance(node, ast.Assign):
        for target in node.targets:
            _assign(target, Binding(node.value, place, certain))
    elif isinstance(node, ast.AnnAssign | ast.AugAssign | ast.NamedExpr) and node.value:
        replaces = certain and isinstance(node, ast.AnnAssign)
        _assign(node.target, Binding(node.value, place, replaces))
    elif isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
        _assign(node.target, Binding(node.iter, place))
    elif isinstance(node, ast.withitem) and node.optional_vars:
        _assign(node.optional_vars, Binding(node.context_expr, place))
    elif isinstance(node, _NAME_HOLDERS) and node.name:
        scope.bind(node.name, Binding(None, place))


def _record_parameters(arguments: ast.arguments, scope: Scope, outside: Place) -> None:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults: dict[ast.arg, ast.expr | None] = {
        **dict(zip(positional[::-1], arguments.defaults[::-1], strict=False)),
        **dict(zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)),
    }
    for argument in (*positional, *arguments.kwonlyargs, arguments.vararg, arguments.kwarg):
        if argument:
            scope.bind(argument.arg, Binding(defaults.get(argument), outside))


def _assign(target: ast.expr, binding: Binding) -> None:
    scope = binding.place.scope
    if isinstance(target, ast.Name):
        scope.bind(target.id, binding)
    elif isinstance(target, ast.Starred):
        _assign(target.value, binding)
    elif isinstance(target, ast.Tuple | ast.List):
        values = binding.value.elts if isinstance(binding.value, ast.Tuple | ast.List) else []
        paired = len(values) == len(target.elts)
        for index, part in enumerate(target.elts):
            _assign(part, binding._replace(value=values[index]) if paired else binding)
    elif isinstance(target, ast.Attribute | ast.Subscript) and scope.parent is None:
        # `SOLVERS["fast"] = ...` at top level adds to what SOLVERS holds.
        owner = target.value
        if isinstance(owner, ast.Name) and not any(
            isinstance(known.value, str) for known in scope.bindings.get(owner.id, [])[-1:]
        ):
            scope.bind(owner.id, binding._replace(certain=False))
