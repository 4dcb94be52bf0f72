"""Which of some watched names a piece of code can reach, through calls, aliases and modules."""

import ast
import builtins
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from numgrade.analysis.imports import import_targets
from numgrade.analysis.scopes import LOADED, Binding, Modules, Site, children
from numgrade.parsing.syntax import DEFINITIONS, FUNCTIONS, IMPORTS

MAX_VISITS = 200_000
# An alias of itself, as in `node = node.left`, would otherwise grow for ever.
_MAX_ATTRIBUTES = 6
_LOOPS = {ast.For: "for", ast.AsyncFor: "for", ast.comprehension: "for", ast.While: "while"}
_CALLABLE = (*DEFINITIONS, str, ast.Name, ast.Attribute, ast.Lambda)


class Use(NamedTuple):
    """Where code names something, though perhaps through aliases."""

    site: Site
    line: int


class _Visit(NamedTuple):
    value: ast.AST | str
    """Code, or a dotted name."""
    attributes: tuple[str, ...]
    """What is then read from the value."""
    site: Site
    use: Use | None = None


class Reach:
    """One search. Watched names are dotted, such as "numpy.polyfit", or are "for" and "while"."""

    def __init__(self, modules: Modules, watched: Collection[str], visits: int) -> None:
        self.uses: dict[Use, str] = {}
        """The watched name of each, in the order found."""
        self.visits_left = visits
        self._modules = modules
        self._watched = sorted(watched)
        self._members = {part for name in (*modules, *watched) for part in name.split(".")}
        """Every attribute that could lead to a watched name."""
        self._members.update(*(scope.bindings for scope in modules.values()))
        self._queue: deque[_Visit] = deque()
        self._seen: set[tuple[ast.AST | str, tuple[str, ...]]] = set()
        self._mentioned: set[str] = set()
        self._waiting: dict[str, list[_Visit]] = defaultdict(list)
        """Methods that nothing reached so far mentions."""
        self._everything = False
        self._span = range(LOADED)

    def from_names(self, names: Iterable[str], words: Iterable[str], span: range) -> None:
        """Starts at dotted names of the main module, and at the methods among `words`.

        The names are read after the main module's statements in `span`. What its earlier
        statements computed is not searched: that is another question's work.
        """
        self._mentioned.update(words)
        self._span = span
        for name, *attributes in (dotted.split(".") for dotted in names):
            self._name(name, tuple(attributes), Site(self._modules.main, "", LOADED), None)
        self._run()

    def from_statements(self, moments: Iterable[int]) -> None:
        """Goes on with these top-level statements of the main module."""
        main = self._modules.main
        for moment in moments:
            statement = main.unit.source.statements[moment]
            self._push(_Visit(statement.node, (), Site(main, statement.label, moment)))
        self._run()

    def everywhere(self) -> None:
        self._everything = True
        for scope in self._modules.values():
            for moment, statement in enumerate(scope.unit.source.statements):
                self._push(_Visit(statement.node, (), Site(scope, statement.label, moment)))
        self._run()

    def _push(self, visit: _Visit) -> None:
        key = (visit.value, visit.attributes)
        if isinstance(visit.value, str):  # every use of a name is reported, not only the first
            self._dotted(".".join([visit.value, *visit.attributes]), visit)
        elif key not in self._seen and len(visit.attributes) <= _MAX_ATTRIBUTES:
            self._seen.add(key)
            self._queue.append(visit)

    def _run(self) -> None:
        while self._queue and self.visits_left > 0:
            self.visits_left -= 1
            visit = self._queue.popleft()
            if isinstance(visit.value, str):
                name, *attributes = visit.value.split(".")
                self._name(name, tuple(attributes), visit.site, visit.use)
            else:
                self._code(visit.value, visit)

    def _code(self, node: ast.AST, visit: _Visit) -> None:
        _, attributes, site, use = visit
        use = use or Use(site, getattr(getattr(node, "iter", node), "lineno", 1))
        match node:
            case ast.Name(name, ast.Load()):
                self._mention(name)
                self._name(name, attributes, site, use)
            case ast.Name() | ast.Constant():
                pass
            case ast.Attribute(owner, name) | ast.Call(
                ast.Name("getattr"), [owner, ast.Constant(str(name)), *_]
            ):
                self._mention(name)
                # Only the start of a chain can name a module or a function in one.
                chain = (name, *attributes)[:_MAX_ATTRIBUTES] if name in self._members else ()
                self._push(_Visit(owner, chain, site, use))
            case _ if module := _imported_by(node):
                self._push(_Visit(module, attributes, site, use))
            case ast.IfExp() | ast.BoolOp() | ast.NamedExpr():
                for part, where in children(node, site):
                    self._push(_Visit(part, attributes, where, use if attributes else None))
            case _:
                self._parts(node, site, use)

    def _parts(self, node: ast.AST, site: Site, use: Use) -> None:
        if (loop := _LOOPS.get(type(node))) and loop in self._watched:
            self.uses.setdefault(use, loop)
        if isinstance(node, IMPORTS) and self._everything:
            for _, dotted in import_targets(node, site.scope.unit.package):
                self._push(_Visit(dotted, (), site, use))
        for part, where in children(node, site):
            inner = _Visit(part, (), where)
            if isinstance(node, ast.ClassDef) and (method := self._unused_method(part)):
                self._waiting[method].append(inner)
            else:
                self._push(inner)

    def _unused_method(self, node: ast.AST) -> str | None:
        if self._everything or not isinstance(node, FUNCTIONS):
            return None
        return None if node.name in self._mentioned or node.name.endswith("__") else node.name

    def _mention(self, name: str) -> None:
        self._mentioned.add(name)
        for visit in self._waiting.pop(name, ()):
            self._push(visit)

    def _name(self, name: str, attributes: tuple[str, ...], site: Site, use: Use | None) -> None:
        in_main = site.scope.module is self._modules.main
        between = self._span.stop - 0.5  # the last statement has run, and the next has not begun
        bindings = site.scope.lookup(name, min(site.moment, between) if in_main else site.moment)
        self.visits_left -= len(bindings)
        for value, where, _ in filter(self._is_searched, bindings):
            if isinstance(value, str):
                self._push(_Visit(value, attributes, where, use or _import_at(where)))
            elif value is not None:
                self._push(_Visit(value, attributes, where, use if attributes else None))
        if not bindings:
            for dotted in self._unbound(name, site):
                self._push(_Visit(dotted, attributes, site, use))

    def _is_searched(self, binding: Binding) -> bool:
        scope, _, moment = binding.site
        earlier = scope is self._modules.main and moment < self._span.start
        return not earlier or isinstance(binding.value, _CALLABLE)

    def _unbound(self, name: str, site: Site) -> Iterator[str]:
        """What a name that the module never binds may be: starred in, or built in."""
        stars = site.scope.module.stars
        own = [star for star in stars if star in self._modules]
        if any(name in self._modules[star].bindings for star in own):
            stars = own
        if is_builtin := name in vars(builtins):
            yield from (name, f"builtins.{name}")
        for star in stars:
            # Which of several libraries gave a name cannot be known, except that classes are
            # rare in the numerical ones.
            likely = not is_builtin and (len(stars) == 1 or name[0].isupper())
            if star in own or likely or not self._matches(star):
                yield f"{star}.{name}"

    def _dotted(self, dotted: str, visit: _Visit) -> None:
        for name in self._matches(dotted)[:1]:
            self.uses.setdefault(visit.use or _import_at(visit.site), name)
        if (dotted, ()) not in self._seen and (inside := self._modules.split(dotted)):
            self._seen.add((dotted, ()))
            scope, parts = inside
            name = ".".join(parts[:_MAX_ATTRIBUTES])
            self._queue.append(_Visit(name, (), Site(scope, "", LOADED), visit.use))

    def _matches(self, dotted: str) -> list[str]:
        return [name for name in self._watched if f"{dotted}.".startswith(f"{name}.")]


def _import_at(site: Site) -> Use:
    source = site.scope.unit.source
    if site.moment == LOADED:
        return Use(site._replace(label=site.label or source.path), 1)
    return Use(site, source.statements[site.moment].node.lineno)


def _imported_by(node: ast.AST) -> str | None:
    """The module that an import written as an expression gives."""
    match node:
        case ast.Call(ast.Name("__import__"), [ast.Constant(str(name))], []):
            return name.partition(".")[0]
        case ast.Call(
            ast.Name("__import__" | "import_module")
            | ast.Attribute(_, "__import__" | "import_module"),
            [ast.Constant(str(name)), *_],
        ) | ast.Subscript(ast.Attribute(ast.Name("sys"), "modules"), ast.Constant(str(name))):
            return name
    return None
