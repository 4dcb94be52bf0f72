"""Where each name that a test uses comes from."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from numgrade.analysis.flow import bound, root_of
from numgrade.importing.master import Master, Test
from numgrade.parsing.magics import tidy_cell
from numgrade.parsing.recovery import parse
from numgrade.parsing.syntax import FUNCTIONS, IMPORTS, assigned_names, statements
from numgrade.starter.markers import unmark_code

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
Use = Literal["read", "set", "read later"]
Exports = Mapping[str, tuple[str, ...] | None]
"""By import statement, the names that it binds, or None if it fails here."""


def parsed(code: str) -> list[ast.stmt]:
    return parse(tidy_cell(code), "").nodes


def uses(nodes: Iterable[ast.AST]) -> Iterator[tuple[str, Use]]:
    """What code does with the names of its own scope and those outside, in the order it does so."""
    for node in nodes:
        match node:
            case ast.Name(name, ast.Store()):
                yield name, "set"
            case ast.Name(name):
                yield name, "read"
            case ast.Assign(targets, value):
                yield from uses([value, *targets])
            case ast.AugAssign(ast.Name(name), _, value):
                yield from ((name, "read"), *uses([value]), (name, "set"))
            case ast.NamedExpr(target, value) | ast.AnnAssign(target, _, ast.expr() as value):
                yield from uses([value, target])
            case ast.For(target, over, body, rest):
                yield from uses([over, target, *body, *rest])
            case ast.comprehension(target, over, conditions):
                yield from uses([over, target, *conditions])
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                for alias in aliases:
                    yield alias.asname or alias.name.partition(".")[0], "set"
            case ast.ExceptHandler(_, str(name)) | ast.MatchAs(_, str(name)):
                yield name, "set"
                yield from uses(ast.iter_child_nodes(node))
            case _ if (own := scope_of(node)) is not None:
                outside, inside = parts_of(node)
                yield from uses(outside)
                when: Use = "read later" if isinstance(node, (*FUNCTIONS, ast.Lambda)) else "read"
                yield from (
                    (n, max(when, use)) for n, use in uses(inside) if n not in own and use != "set"
                )
                if hasattr(node, "name"):
                    yield node.name, "set"
            case _:
                yield from uses(ast.iter_child_nodes(node))


def parts_of(node: ast.AST) -> tuple[list[ast.AST], list[ast.AST]]:
    """Of a node that has a scope, what is evaluated outside it and what inside."""
    if isinstance(node, COMPREHENSIONS):
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        first, *others = node.generators
        return [first.iter], [first.target, *first.ifs, *others, *results]
    if isinstance(node, ast.ClassDef):
        return [*node.decorator_list, *node.bases, *node.keywords], [*node.body]
    assert isinstance(node, (*FUNCTIONS, ast.Lambda))
    body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
    return [*getattr(node, "decorator_list", ()), node.args], body


def scope_of(node: ast.AST) -> set[str] | None:
    """The local names of a function, class or comprehension. None for any other node."""
    if not isinstance(node, (*FUNCTIONS, ast.Lambda, ast.ClassDef, *COMPREHENSIONS)):
        return None
    outside, inside = parts_of(node)
    own = {n.arg for part in outside for n in ast.iter_child_nodes(part) if type(n) is ast.arg}
    shared = {
        n for part in inside for g in ast.walk(part) if type(g) is ast.Global for n in g.names
    }
    return (own | set_by(inside)) - shared


def set_by(nodes: Iterable[ast.AST]) -> set[str]:
    return {name for name, use in uses(nodes) if use == "set"}


def inputs_of(nodes: Iterable[ast.AST]) -> list[str]:
    """The names that the code needs to find already set."""
    events = list(uses(nodes))
    ever = {name for name, use in events if use == "set"}
    so_far: set[str] = set()
    found: dict[str, None] = {}
    for name, use in events:
        if use == "set":
            so_far.add(name)
        elif name not in (so_far if use == "read" else ever):
            found[name] = None
    return list(found)


def single_imports(node: ast.Import | ast.ImportFrom) -> Iterator[ast.Import | ast.ImportFrom]:
    for alias in node.names:
        is_plain = isinstance(node, ast.Import)
        yield ast.Import([alias]) if is_plain else ast.ImportFrom(node.module, [alias], node.level)  # type: ignore[union-attr]


def imports_in(code: Iterable[str]) -> list[ast.Import | ast.ImportFrom]:
    nodes = (n for text in code for n in statements(parsed(text), into_definitions=True))
    return [one for node in nodes if isinstance(node, IMPORTS) for one in single_imports(node)]


@dataclass(eq=False)
class Binding:
    """The statement that last gave a name its value."""

    kind: Literal["student", "import", "helper", "constant", "test"]
    """A helper is a given function, and a constant is set in a cell that students cannot edit."""
    node: ast.stmt
    order: int
    inputs: "dict[str, Binding]" = field(default_factory=dict)
    """For a statement of a test, the bindings that it used."""
    asked: bool = False
    """For an import, that it is the student who has to write it."""


class Names:
    """Follows the notebook from the top, and keeps for each test the bindings that it finds."""

    def __init__(self, master: Master, exports: Exports) -> None:
        self.exports = exports
        self.found: dict[Test, dict[str, Binding]] = {}
        self.leaning: list[Test] = []
        """The public tests that use a name which only hidden lines set."""
        self.shared = master.shared_names
        code = [node for cell in master.code for node in parsed(cell.text)]
        self.globals = {name for name, use in uses(code) if use == "read later"}
        """Those that the notebook's functions read."""
        self.in_use = {name for name, use in uses(code) if use != "set"}
        """Those that the notebook itself reads, and not only its tests."""
        self.definitions: dict[str, set[str]] = {}
        """By name, the text of each import or function that binds it anywhere."""
        solutions = (node for cell in master.code if cell.is_solution for node in parsed(cell.text))
        self._worked_on = {name for name, _ in uses(solutions)}
        self._order = 0
        self._given_imports: set[str] = set()
        # A notebook that was not run from the top may use a module above its import.
        self._now: dict[str, Binding] = {}
        for one in reversed(imports_in(cell.text for cell in master.code)):
            self._now |= {} if one.names[0].name == "*" else self.imported(one)
        self._public = dict(self._now)
        questions = {id(question.check): question for question in master.questions}
        for cell in master.code:
            if question := questions.get(id(cell)):
                self._follow_tests(question.tests)
                continue
            given = {ast.dump(node) for node in parsed(unmark_code(cell.text, "").text)}
            for node in parsed(cell.text):
                made = self._bindings(node, ast.dump(node) in given, cell.is_solution, cell.locked)
                self._now |= made
                self._public |= made

    def _new(self, kind: str, node: ast.stmt, **more: object) -> Binding:
        self._order += 1
        return Binding(kind, node, self._order, **more)  # type: ignore[arg-type]

    def imported(
        self, node: ast.Import | ast.ImportFrom, asked: bool = False
    ) -> dict[str, Binding]:
        made: dict[str, Binding] = {}
        for one in single_imports(node):
            if isinstance(one, ast.ImportFrom) and one.names[0].name == "*":
                names = self.exports.get(ast.unparse(one)) or ()
                each = {name: ast.ImportFrom(one.module, [ast.alias(name)], 0) for name in names}
                made |= {name: self._new("import", own) for name, own in each.items()}
            else:
                made[set_by([one]).pop()] = self._new("import", one, asked=asked)
        for name, binding in made.items():
            self.definitions.setdefault(name, set()).add(ast.unparse(binding.node))
        return made

    def _bindings(
        self, node: ast.stmt, given: bool, solution: bool, locked: bool
    ) -> dict[str, Binding]:
        kind = "student"
        if isinstance(node, ast.FunctionDef) and not solution and not _has_global(node):
            kind = "helper"
            self.definitions.setdefault(node.name, set()).add(ast.unparse(node))
        elif locked and self._is_constant(node):
            kind = "constant"
        made = dict.fromkeys(bound(node), self._new(kind, node))
        for name in set(made) - set_by([node]):  # such as `plt.rcParams["font.size"] = 12`
            if name in self._now and self._now[name].kind == "import":
                del made[name]
        for inner in statements([node], into_definitions=False):
            if isinstance(inner, IMPORTS):
                known = any(name in self._given_imports for name in set_by([inner]))
                made |= self.imported(inner, asked=not given and not known)
                self._given_imports |= set_by([inner]) if given else set()
        return made

    def _is_constant(self, node: ast.stmt) -> bool:
        names = assigned_names(node)
        if not isinstance(node, ast.Assign) or not names or "random" in ast.unparse(node):
            return False
        kinds = {self._now[n].kind if n in self._now else "" for n in inputs_of([node])}
        is_fixed = isinstance(node.value, ast.Constant) or self._worked_on.isdisjoint(names)
        return (
            is_fixed and kinds <= {"import"} and not {"pd", "plt", "time"} & set(inputs_of([node]))
        )

    def _follow_tests(self, tests: list[Test]) -> None:
        """A public test may lean on earlier public lines alone, as students get its code."""
        before = dict(self._now)
        for test in tests:
            nodes = parsed(test.code)
            secret = self._now.keys() - self._public.keys()
            if not test.hidden and not secret.isdisjoint(inputs_of(nodes)):
                self.leaning.append(test)
            is_open = not test.hidden and test not in self.leaning
            self.found[test] = dict(
                self._public if is_open else before if tests[0].whole else self._now
            )
            for node in nodes:
                # A cell's public lines come again in the test of all its lines.
                for names in [self._now] * (not test.whole) + [self._public] * (
                    is_open or isinstance(node, IMPORTS)
                ):
                    made = self._left_by(node, names)
                    names.update(
                        {n: b for n, b in made.items() if self.shared or _is_spare(n, names)}
                    )

    def _left_by(self, node: ast.stmt, names: dict[str, Binding]) -> dict[str, Binding]:
        if isinstance(node, IMPORTS):
            return self.imported(node)
        changed = set(bound(node)) - set_by([node])
        for inner in statements([node], into_definitions=False):
            changed |= {root_of(inner.value)} if isinstance(inner, ast.Expr) else set()
        own = {name for name in changed if name in names and names[name].kind == "test"}
        own = {name for name in own if not isinstance(names[name].node, FUNCTIONS)}
        # A test that takes a function away, or puts another in its place, also puts it back.
        made = {name for name in set_by([node]) if not self.is_replaced(name, names)}
        inputs = {name: names[name] for name in inputs_of([node]) if name in names}
        return dict.fromkeys(own | made, self._new("test", node, inputs=inputs))

    def is_replaced(self, name: str, names: Mapping[str, Binding]) -> bool:
        """Whether a test that sets the name thereby replaces one of the notebook's functions."""
        return (
            self.shared
            and name in self.globals
            and name in names
            and (
                names[name].kind != "test" and isinstance(names[name].node, (*FUNCTIONS, *IMPORTS))
            )
        )


def _is_spare(name: str, names: dict[str, Binding]) -> bool:
    return name not in names or names[name].kind == "test"


def _has_global(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Global) for part in ast.walk(node))
