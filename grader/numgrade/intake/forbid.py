"""Uses of what an assignment forbids, and the questions whose code can reach them."""

import ast
import builtins
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from numgrade.analysis.library import Unit
from numgrade.analysis.scopes import LOADED, Binding, Place, children, import_targets, module_scope
from numgrade.analysis.suspects import WORD, harmless
from numgrade.parsing.syntax import FUNCTIONS, IMPORTS
from numgrade.records.result import Note
from numgrade.records.suite import Question, Suite
from numgrade.text import python_text

# An alias of itself, as in `node = node.left`, would otherwise grow for ever.
_MAX_ATTRIBUTES = 6
_MAX_VISITS = 200_000


def find_forbidden(
    units: list[Unit], suite: Suite, suspects: set[str]
) -> tuple[dict[str, Note], list[Note]]:
    """By question, the first use that it reaches; and notes on the uses that none reaches."""
    modules = _Modules(units, harmless(units, suspects))
    hits = {}
    charged: set[str] = set()
    for question in suite.questions:
        if forbidden := suspects.intersection((*suite.forbid, *question.forbid)):
            uses = _Search(modules, forbidden).from_question(question, suite)
            charged.update(uses)
            for name, (label, line) in list(uses.items())[:1]:
                hits[question.name] = Note(
                    f"{name} is not allowed in {question.name}.", label, line
                )

    # What only some questions forbid is there to be used by the others.
    idle = suspects.intersection(suite.forbid) - charged
    unreached = _Search(modules, idle).everywhere() if idle else {}
    notes = [
        Note(f"{name} is not allowed in answers. It costs nothing unless one uses it.", label, line)
        for name, (label, line) in unreached.items()
    ]
    if not modules.visits_left:
        names = ", ".join(sorted(suspects))
        notes.append(Note(f"The code is too tangled to be checked in full for {names}."))
    return hits, notes


class _Modules:
    def __init__(self, units: list[Unit], clear: set[ast.AST]) -> None:
        self.clear = clear
        self.scopes = {unit.name: module_scope(unit, clear) for unit in units}
        self.main = self.scopes[units[0].name]
        self.members = {part for name in self.scopes for part in name.split(".")}
        """Every name that can be read from one of the student's modules."""
        self.members.update(*(scope.bindings for scope in self.scopes.values()))
        self.visits_left = _MAX_VISITS


class _Visit(NamedTuple):
    value: ast.AST | str
    """Code, or a dotted name."""
    attributes: tuple[str, ...]
    """What is then read from the value."""
    place: Place
    origin: tuple[str, int] | None = None
    """The label and line of the expression that led here through aliases."""


class _Search:
    def __init__(self, modules: _Modules, forbidden: set[str]) -> None:
        self._modules = modules
        self._forbidden = sorted(forbidden)
        self._members = modules.members.union(*(name.split(".") for name in forbidden))
        self._uses: dict[str, tuple[str, int]] = {}
        self._queue: deque[_Visit] = deque()
        self._seen: set[tuple[ast.AST | str, tuple[str, ...]]] = set()
        self._mentioned: set[str] = set()
        self._waiting: dict[str, list[_Visit]] = defaultdict(list)
        """Methods that nothing reached so far mentions."""
        self._every_statement = False

    def from_question(self, question: Question, suite: Suite) -> dict[str, tuple[str, int]]:
        for case in question.cases:
            self._mentioned.update(WORD.findall(" ".join([case.call, *case.compare])))
            if case.test and (test := suite.tests.get(case.test.partition("::")[0])):
                self._mentioned.update(_words_of(test))
        main = self._modules.main
        for name in question.needs:
            self._name(name, (), Place(main, "", LOADED), None)
        return self._run()

    def everywhere(self) -> dict[str, tuple[str, int]]:
        self._every_statement = True
        for scope in self._modules.scopes.values():
            for moment, (node, label) in enumerate(scope.unit.source.statements):
                self._push(_Visit(node, (), Place(scope, label, moment)))
        return self._run()

    def _push(self, visit: _Visit) -> None:
        key = (visit.value, visit.attributes)
        if visit.value in self._modules.clear:
            return
        if key not in self._seen and len(visit.attributes) <= _MAX_ATTRIBUTES:
            self._seen.add(key)
            self._queue.append(visit)

    def _run(self) -> dict[str, tuple[str, int]]:
        while self._queue and self._modules.visits_left:
            self._modules.visits_left -= 1
            visit = self._queue.popleft()
            if isinstance(visit.value, str):
                self._dotted(".".join([visit.value, *visit.attributes]), visit)
            else:
                self._code(visit.value, visit)
        return self._uses

    def _code(self, node: ast.AST, visit: _Visit) -> None:
        _, attributes, place, origin = visit
        origin = origin or (place.label, getattr(node, "lineno", 1))
        match node:
            case ast.Name(name, ast.Load()):
                self._mention(name)
                self._name(name, attributes, place, origin)
            case ast.Name() | ast.Constant():
                pass
            case ast.Attribute(owner, name) | ast.Call(
                ast.Name("getattr"), [owner, ast.Constant(str(name)), *_]
            ):
                self._mention(name)
                # Only the start of a chain can name a module or a function in one.
                chain = (name, *attributes)[:_MAX_ATTRIBUTES] if name in self._members else ()
                self._push(_Visit(owner, chain, place, origin))
            case _ if module := _imported_by(node):
                self._push(_Visit(module, attributes, place, origin))
            case ast.IfExp() | ast.BoolOp() | ast.NamedExpr():
                for part, where in children(node, place):
                    self._push(_Visit(part, attributes, where, origin if attributes else None))
            case _:
                self._parts(node, visit, origin)

    def _parts(self, node: ast.AST, visit: _Visit, origin: tuple[str, int]) -> None:
        if isinstance(node, IMPORTS) and self._every_statement:
            for _, dotted in import_targets(node, visit.place.scope.unit):
                self._push(_Visit(dotted, (), visit.place, origin))
        for part, where in children(node, visit.place):
            inner = _Visit(part, (), where)
            if isinstance(node, ast.ClassDef) and (method := self._unused_method(part)):
                self._waiting[method].append(inner)
            else:
                self._push(inner)

    def _unused_method(self, node: ast.AST) -> str | None:
        if self._every_statement or not isinstance(node, FUNCTIONS):
            return None
        return None if node.name in self._mentioned or node.name.endswith("__") else node.name

    def _mention(self, name: str) -> None:
        self._mentioned.add(name)
        for visit in self._waiting.pop(name, ()):
            self._push(visit)

    def _name(
        self, name: str, attributes: tuple[str, ...], place: Place, origin: tuple[str, int] | None
    ) -> None:
        bindings = place.scope.lookup(name, place.moment)
        self._follow(bindings, attributes, origin)
        if not bindings:
            for dotted in self._unbound(name, place):
                self._push(_Visit(dotted, attributes, place, origin))

    def _follow(
        self, bindings: list[Binding], attributes: tuple[str, ...], origin: tuple[str, int] | None
    ) -> None:
        self._modules.visits_left = max(self._modules.visits_left - len(bindings), 0)
        for value, place, _ in bindings:
            if isinstance(value, str):
                self._push(_Visit(value, attributes, place, origin or _line_of(place)))
            elif value is not None:
                self._push(_Visit(value, attributes, place, origin if attributes else None))

    def _unbound(self, name: str, place: Place) -> Iterator[str]:
        """What a name that the module never binds may be: starred in, or built in."""
        stars = place.scope.module.stars
        own = [star for star in stars if star in self._modules.scopes]
        if any(name in self._modules.scopes[star].bindings for star in own):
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
        for name in self._matches(dotted):
            self._uses.setdefault(name, visit.origin or (self._modules.main.unit.source.path, 1))
        parts = dotted.split(".")
        for end in range(len(parts) - 1, 0, -1):
            if scope := self._modules.scopes.get(".".join(parts[:end])):
                place = Place(scope, "", LOADED)
                self._name(parts[end], tuple(parts[end + 1 :]), place, visit.origin)
                return

    def _matches(self, dotted: str) -> list[str]:
        return [name for name in self._forbidden if f"{dotted}.".startswith(f"{name}.")]


@lru_cache(maxsize=64)
def _words_of(test: bytes) -> frozenset[str]:
    return frozenset(WORD.findall(python_text(test, "A test file")))


def _line_of(place: Place) -> tuple[str, int]:
    statements = place.scope.unit.source.statements
    return place.label, statements[place.moment].node.lineno if place.moment != LOADED else 1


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
