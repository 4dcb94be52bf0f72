"""What each name in a module may stand for, worked out without running it."""

import ast
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable
from typing import NamedTuple

from numgrade.analysis.imports import Unit, import_targets
from numgrade.parsing.syntax import DEFINITIONS, FUNCTIONS, IMPORTS, is_stub

LOADED = sys.maxsize
"""The moment at which functions look up their globals: after every top-level statement."""

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_NAME_HOLDERS = (ast.ExceptHandler, ast.MatchAs, ast.MatchStar)


class Site(NamedTuple):
    """Where and when an expression is evaluated."""

    scope: "Scope"
    label: str
    moment: int
    """The number of the top-level statement that is running, or `LOADED`."""


class Binding(NamedTuple):
    value: ast.AST | str | None
    """An expression, a definition, an imported dotted name, or None if nothing is known."""
    site: Site
    certain: bool = False
    """Whether it replaces the bindings before it, whatever happens."""


def _moment(binding: Binding) -> int:
    return binding.site.moment


class Scope:
    """The names that one module, function, class or comprehension binds."""

    def __init__(self, unit: Unit, parent: "Scope | None" = None, owner: object = None) -> None:
        self.unit = unit
        self.parent = parent
        self.module: Scope = parent.module if parent else self
        self.is_class = isinstance(owner, ast.ClassDef)
        self.name: str = getattr(owner, "name", parent.name if parent else "")
        """Of the function or class that it lies in."""
        self.bindings: dict[str, list[Binding]] = defaultdict(list)
        self.stars: list[str] = []
        self.globals: set[str] = set()
        self.inner: dict[ast.AST, Scope] = parent.inner if parent else {}
        """For every function, class and comprehension in the module."""

    def lookup(self, name: str, moment: float) -> list[Binding]:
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


class Modules(dict[str, Scope]):
    """The scopes of modules that import one another, by name. The first is the main one."""

    def __init__(self, units: Iterable[Unit], answers: Container[str] = ()) -> None:
        """Once one of the `answers` is defined, only another function can replace it."""
        super().__init__((unit.name, _module_scope(unit, answers)) for unit in units)
        self.main = next(iter(self.values()))

    def split(self, dotted: str) -> tuple[Scope, list[str]] | None:
        """The innermost of these modules in a dotted name, and what is then read from it."""
        parts = dotted.split(".")
        for end in range(len(parts) - 1, 0, -1):
            if scope := self.get(".".join(parts[:end])):
                return scope, parts[end:]
        return None

    def definition(self, dotted: str, scope: Scope | None = None, hops: int = 20) -> Binding | None:
        """What a global name stands for in the end, followed through aliases and these modules."""
        scope = scope or self.main
        name, dot, rest = dotted.partition(".")
        # Of an import and its fallback, the first is meant.
        found = next(iter(scope.lookup(name, LOADED)), None)
        match found.value if found else None:
            case str(target):
                targets = [target + dot + rest]
            case ast.Name(alias) if hops:
                return self.definition(alias + dot + rest, scope, hops - 1) or found
            case _:
                targets = [] if found else [f"{star}.{dotted}" for star in reversed(scope.stars)]
        for inner, parts in filter(None, map(self.split, targets if hops else ())):
            if further := self.definition(".".join(parts), inner, hops - 1):
                return further
        return found


def _module_scope(unit: Unit, answers: Container[str]) -> Scope:
    scope = Scope(unit)
    for moment, statement in enumerate(unit.source.statements):
        stack: list[tuple[ast.AST, Site]] = [(statement.node, Site(scope, statement.label, moment))]
        while stack:
            child, where = stack.pop()
            _record(child, where, certain=child is statement.node)
            stack += reversed(children(child, where))
    for name, bindings in scope.bindings.items():
        bindings.sort(key=_moment)
        worked = [b for b in bindings if isinstance(b.value, DEFINITIONS) and not is_stub(b.value)]
        if worked and name in answers:
            functions = (*DEFINITIONS, ast.Lambda, ast.Name)
            first = _moment(worked[0])
            bindings[:] = (
                b for b in bindings if _moment(b) < first or isinstance(b.value, functions)
            )
    return scope


def children(node: ast.AST, site: Site) -> list[tuple[ast.AST, Site]]:
    """The parts of `node` that can be evaluated, each in its scope. Annotations never are."""
    outer: list[ast.AST | None]
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        inner = Site(_inner_scope(node, site), site.label, LOADED)
        outer = [*node.args.defaults, *node.args.kw_defaults, *getattr(node, "decorator_list", ())]
        body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
    elif isinstance(node, ast.ClassDef):
        inner = site._replace(scope=_inner_scope(node, site))
        outer, body = [*node.bases, *node.keywords, *node.decorator_list], [*node.body]
    elif isinstance(node, _COMPREHENSIONS):
        inner = site._replace(scope=_inner_scope(node, site))
        outer, body = [], list(ast.iter_child_nodes(node))
    elif isinstance(node, ast.AnnAssign):
        return [(part, site) for part in (node.target, node.value) if part]
    elif isinstance(node, ast.Name | ast.Constant):
        return []
    else:
        return [(part, site) for part in ast.iter_child_nodes(node)]
    return [(part, site) for part in outer if part] + [(part, inner) for part in body]


def _inner_scope(node: ast.AST, site: Site) -> Scope:
    known = site.scope.inner
    if node not in known:
        known[node] = Scope(site.scope.unit, site.scope, node)
    return known[node]


def _record(node: ast.AST, site: Site, certain: bool) -> None:
    scope = site.scope
    if isinstance(node, DEFINITIONS):
        scope.bind(node.name, Binding(node, site, certain))
    if isinstance(node, (*FUNCTIONS, ast.Lambda)):
        _record_parameters(node.args, _inner_scope(node, site), site)
    elif isinstance(node, IMPORTS):
        for name, dotted in import_targets(node, scope.unit.package):
            if name == "*":
                scope.stars.append(dotted.removesuffix(".*"))
            else:
                scope.bind(name, Binding(dotted, site, certain))
    elif isinstance(node, ast.Global):
        scope.globals.update(node.names)
    elif isinstance(node, ast.Assign):
        for target in node.targets:
            _assign(target, Binding(node.value, site, certain))
    elif isinstance(node, ast.AnnAssign | ast.AugAssign | ast.NamedExpr) and node.value:
        replaces = certain and isinstance(node, ast.AnnAssign)
        _assign(node.target, Binding(node.value, site, replaces))
    elif isinstance(node, ast.For | ast.AsyncFor | ast.comprehension):
        _assign(node.target, Binding(node.iter, site))
    elif isinstance(node, ast.withitem) and node.optional_vars:
        _assign(node.optional_vars, Binding(node.context_expr, site))
    elif isinstance(node, _NAME_HOLDERS) and node.name:
        scope.bind(node.name, Binding(None, site))


def _record_parameters(arguments: ast.arguments, scope: Scope, outside: Site) -> None:
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults: dict[ast.arg, ast.expr | None] = {
        **dict(zip(positional[::-1], arguments.defaults[::-1], strict=False)),
        **dict(zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True)),
    }
    for argument in (*positional, *arguments.kwonlyargs, arguments.vararg, arguments.kwarg):
        if argument:
            scope.bind(argument.arg, Binding(defaults.get(argument), outside))


def _assign(target: ast.expr, binding: Binding) -> None:
    scope = binding.site.scope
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
