"""A main file and the modules it reaches, as steps that a sandbox can run."""

import ast
import itertools
import marshal
import warnings
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from types import CodeType

from numgrade.analysis.given import GivenCode, given_in
from numgrade.analysis.imports import Unit, import_targets, imported, make_absolute
from numgrade.intake.schedule import Schedule, reads_the_figure
from numgrade.parsing.source import Source, Statement, parse_source
from numgrade.parsing.steps import compile_statements
from numgrade.parsing.syntax import (
    DEFINITIONS,
    FUNCTIONS,
    IMPORTS,
    assigned_names,
    checked_by,
    is_placeholder,
    is_stub,
)
from numgrade.parsing.syntax import statements as nested_statements
from numgrade.records.suite import Question, Suite
from numgrade.wire.program import MAIN_NAME, Module, Program, Step


class Assembly:
    """Units, compiled and scheduled for the questions that are asked on the first."""

    def __init__(self, units: list[Unit], suite: Suite, questions: Sequence[Question]) -> None:
        self.units = units
        self.questions = questions
        self._suite = suite
        asked = {name.rpartition(".")[2] for name in suite.needs}
        self._functions = asked - suite.interface.variables
        for unit in units:
            _compile(unit, asked, suite, is_main=unit is units[0])
        self._compiled: list[tuple[Statement, CodeType]] = [
            pair for u in units for pair in zip(u.source.statements, u.source.code, strict=True)
        ]
        self._main = main = units[0].source.statements
        self.schedule = Schedule(self._compiled, len(main), suite, questions)
        self.places = {question.name: self._places(question) for question in questions}

    def program(self, files: dict[str, bytes], home: str = "", whole: bool = False) -> Program:
        """With `whole`, statements that only print or draw run too, and no place is moved."""
        schedule = self.schedule
        idle = schedule.left_out if whole else schedule.idle
        numbered = enumerate(self._compiled)
        modules = []
        imports: dict[str, None] = {}
        for unit in self.units:
            own = [next(numbered) for _ in unit.source.statements]
            steps = tuple(
                Step(
                    b"" if index in idle else marshal.dumps(code),
                    statement.label,
                    statement.node.lineno,
                    index in schedule.scripts and index not in idle,
                    index in schedule.needed,
                    self._defines(statement.node),
                    tuple(sorted(schedule.binds(index))) if index in schedule.needed else (),
                    statement.label in unit.source.apart,
                )
                for index, (statement, code) in own
            )
            modules.append(Module(unit.name, unit.source.path, steps))
            running = [statement.node for index, (statement, _) in own if index not in idle]
            imports |= dict.fromkeys(imported(unit, running))
        sources = {label: text for unit in self.units for label, text in unit.source.texts.items()}
        own_places = {question: tuple(places) for question, places in self.places.items()}
        main = self.units[0].source
        return Program(
            tuple(modules),
            sources,
            files,
            tuple(imports),
            home,
            self._suite.interface.roots,
            own_places if whole else self._merged_places(),
            broken_cells=frozenset(lost.note.source for lost in main.losses) - {main.path},
            sound_cells=frozenset(cell.label for cell in main.cells if cell.ran),
            abridged=bool(schedule.demonstrations) and not whole,
        )

    def _defines(self, node: ast.stmt) -> tuple[str, ...]:
        if isinstance(node, DEFINITIONS):
            return (node.name,) if node.name in self._functions and not is_stub(node) else ()
        return tuple(name for name in _plainly_bound(node) if name in self._functions)

    def _places(self, question: Question) -> list[int]:
        definitions = (self._definition(name.partition(".")[0]) for name in question.needs)
        return self.schedule.places(
            question, self._landmark(question), max(definitions, default=-1)
        )

    def _definition(self, name: str) -> int:
        """The statement that holds the student's last definition of a name."""
        binders = self.schedule.binders(name) or [-1]
        if name in self._suite.interface.variables:
            return binders[-1]
        nodes = {index: self._main[index].node for index in binders if index >= 0}
        written = {i: _counts(node) for i, node in nodes.items() if isinstance(node, DEFINITIONS)}
        # A later `def f(x, a, b)` is another function, which only shares the name of `f(x)`.
        first = next(iter(written.values()), set())
        return max((i for i, counts in written.items() if counts & first), default=binders[0])

    def _landmark(self, question: Question) -> int | None:
        """Where the question's check cell was, going by the cells that followed it."""
        cells = self.units[0].source.cells
        for start in self._suite.interface.landmarks.get(question.name, ()):
            if self._starts.count(start) == 1:
                above = {cell.label for cell in cells[: self._starts.index(start)]}
                return max((i + 1 for i, s in enumerate(self._main) if s.label in above), default=0)
        return None

    @cached_property
    def _starts(self) -> list[str]:
        return [landmark_of(cell.text) for cell in self.units[0].source.cells]

    def _merged_places(self) -> dict[str, tuple[int, ...]]:
        """Each question's places, with the first moved down as far as changes nothing.

        Questions share the furthest place where they can, since each place costs a pause.
        """
        limit = max((places[0] for places in self.places.values()), default=0)
        merged = {}
        for question in self.questions:
            place, *others = self.places[question.name]
            place = self.schedule.latest(question, place, limit)
            merged[question.name] = tuple(dict.fromkeys([place, *others]))
        return merged

    def unplaced(self) -> Iterator[str]:
        """Doubts about variables that take several values, with nothing to say which is meant."""
        checked = {name for s in self._main for name in checked_by(s.node) or ()}
        for question in self.questions if self._suite.interface.marked else ():
            unmarked = question.name not in checked and self._landmark(question) is None
            if unmarked and (self.schedule.shares_a_name(question) or reads_the_figure(question)):
                yield f"The check cell of {question.name} is missing, so it was judged last."


def landmark_of(cell: str) -> str:
    return " ".join(cell[:400].split())[:80]


def _compile(unit: Unit, asked: Collection[str], suite: Suite, is_main: bool) -> None:
    source = unit.source
    if len(source.code) == len(source.statements):  # it serves several programs
        return
    make_absolute(unit)
    given = given_in(suite)
    kept = (s for s in source.statements if is_main or not s.guarded)
    source.statements = list(_without_stubs_below(list(kept), asked, given))
    if is_main and any("__name__" in text for text in source.texts.values()):
        _as_main(source.statements)
    if is_main and source.cells and suite.before_each_cell:
        source.statements = list(_with_cell_starts(source.statements, suite.before_each_cell))
    rewrite = None
    if suite.methods:
        from numgrade.intake.forbid import method_checks

        rewrite = method_checks(source, suite.methods, given)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        compile_statements(source, asked, rewrite)


def _with_cell_starts(statements: list[Statement], code: str) -> Iterator[Statement]:
    for label, cell in itertools.groupby(statements, lambda statement: statement.label):
        yield from (Statement(node, label) for node in ast.parse(code).body)
        yield from cell


def _without_stubs_below(
    statements: list[Statement], asked: Collection[str], given: GivenCode
) -> Iterator[Statement]:
    """The statements, less each blank of the starter's that stands below the student's answer."""
    functions: set[str] = set()
    variables: set[str] = set()
    for statement in statements:
        node = statement.node
        if isinstance(node, DEFINITIONS) and node.name in asked:
            if not given.holds(node):  # a worked example in the starter is no answer
                functions.add(node.name)
            elif node.name in functions:
                continue
        elif checked_by(node):  # the next question may use the same name
            variables.clear()
        elif names := assigned_names(node):
            if is_placeholder(node) and variables.issuperset(names):
                continue
            variables.update(name for name in names if name in asked and not given.holds(node))
        yield statement


def _counts(node: ast.stmt) -> set[int]:
    """The numbers of arguments that a definition can be called with."""
    if not isinstance(node, FUNCTIONS):
        return {0}
    named = len(node.args.posonlyargs) + len(node.args.args)
    return set(range(named - len(node.args.defaults), named + (256 if node.args.vararg else 1)))


def _as_main(statements: list[Statement]) -> None:
    """Makes `__name__` read "__main__" in top-level `if` tests, as under `python FILE`."""
    for node in nested_statements((s.node for s in statements), into_definitions=False):
        for part in ast.walk(node.test) if isinstance(node, ast.If) else ():
            if isinstance(part, ast.Name) and part.id == "__name__":
                part.id = MAIN_NAME


def _plainly_bound(node: ast.stmt) -> list[str]:
    if isinstance(node, IMPORTS):
        return [name for name, _ in import_targets(node, "")]
    return assigned_names(node)


def source_of(label: str, text: str) -> Source:
    """Code of the grader's own, as a module."""
    source = Source(label, {label: text})
    parse_source(source)
    return source
