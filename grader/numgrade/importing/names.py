"""Where each name that a test uses comes from."""

import ast
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from numgrade.analysis.flow import bound, root_of
from numgrade.importing.master import Master, Test
from numgrade.importing.scopes import imports_in, inputs_of, parsed, set_by, single_imports, uses
from numgrade.parsing.syntax import FUNCTIONS, IMPORTS, assigned_names, statements
from numgrade.starter.markers import unmark_code

Exports = Mapping[str, tuple[str, ...] | None]
"""By import statement, the names that it binds, or None if it fails here."""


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
            if one.names[0].name != "*":
                self._now |= self.imported(one)
        self._public = dict(self._now)
        """As `_now`, without what hidden tests set."""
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
        """The bindings that an import makes, which are also added to `definitions`."""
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
        """The bindings that one of the notebook's statements makes."""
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
        """Whether a statement sets a value that is the same for every student."""
        names = assigned_names(node)
        if not isinstance(node, ast.Assign) or not names or "random" in ast.unparse(node):
            return False
        kinds = {self._now[n].kind if n in self._now else "" for n in inputs_of([node])}
        is_fixed = isinstance(node.value, ast.Constant) or self._worked_on.isdisjoint(names)
        return (
            is_fixed and kinds <= {"import"} and not {"pd", "plt", "time"} & set(inputs_of([node]))
        )

    def _follow_tests(self, tests: list[Test]) -> None:
        """Fills in `found` for one question's tests.

        A public test sees only what earlier public lines set, since students get its code.
        """
        before = dict(self._now)
        for test in tests:
            nodes = parsed(test.code)
            secret = self._now.keys() - self._public.keys()
            if not test.hidden and not secret.isdisjoint(inputs_of(nodes)):
                self.leaning.append(test)
            is_open = not test.hidden and test not in self.leaning
            everything = before if tests[0].whole else self._now
            self.found[test] = dict(self._public if is_open else everything)
            for node in nodes:
                if not test.whole:  # a cell's public lines come again in the test of all its lines
                    self._keep(node, self._now)
                if is_open or isinstance(node, IMPORTS):
                    self._keep(node, self._public)

    def _keep(self, node: ast.stmt, names: dict[str, Binding]) -> None:
        """Adds to `names` what a test's statement leaves for later tests."""
        for name, binding in self._left_by(node, names).items():
            if self.shared or name not in names or names[name].kind == "test":
                names[name] = binding

    def _left_by(self, node: ast.stmt, names: dict[str, Binding]) -> dict[str, Binding]:
        if isinstance(node, IMPORTS):
            return self.imported(node)
        changed = set(bound(node)) - set_by([node])
        for inner in statements([node], into_definitions=False):
            changed |= {root_of(inner.value)} if isinstance(inner, ast.Expr) else set()
        own = {name for name in changed if name in names and names[name].kind == "test"}
        own = {name for name in own if not isinstance(names[name].node, FUNCTIONS)}
        # A test that takes a function away, or puts another in its place, also puts it back.
        made = {name for name in set_by([node]) if not self._is_replaced(name, names)}
        inputs = {name: names[name] for name in inputs_of([node]) if name in names}
        return dict.fromkeys(own | made, self._new("test", node, inputs=inputs))

    def _is_replaced(self, name: str, names: Mapping[str, Binding]) -> bool:
        """Whether a test that sets the name thereby replaces one of the notebook's functions."""
        if not (self.shared and name in self.globals and name in names):
            return False
        return names[name].kind != "test" and isinstance(names[name].node, (*FUNCTIONS, *IMPORTS))


def _has_global(node: ast.AST) -> bool:
    return any(isinstance(part, ast.Global) for part in ast.walk(node))
