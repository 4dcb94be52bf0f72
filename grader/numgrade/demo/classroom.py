"""Submissions made from an assignment's accepted solutions and mistakes."""

import builtins
import copy
import random
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from numgrade.compiler.mistakes import mistake_source
from numgrade.demo.copiers import COPIERS, example_pair, habit, wrapper
from numgrade.demo.drafts import NUMPY, Draft
from numgrade.errors import InputError
from numgrade.filenames import is_notebook
from numgrade.spec.asking import asking
from numgrade.spec.assignment import Assignment
from numgrade.spec.expressions import free_names
from numgrade.spec.schema import MistakeSpec
from numgrade.starter.cells import cell
from numgrade.templating import TEMPLATES

_SLIPS = (
    "def {name}(*arguments, **keywords):\n    result = ...\n    return result",
    "def {name}(*arguments, right={name}, **keywords):\n    right(*arguments, **keywords)",
    "def {name}(*arguments, right={name}, **keywords):\n"
    "    return np.round(right(*arguments, **keywords), 2)",
)
# `name = ...` would not do: a blank below a definition does not replace it.
VARIABLE_SLIPS = ("{name} = 'to do'", "{name} = None", "{name} = [{name}, {name}]")
_HABITS = ('name = input("Your name: ")', 'data = open("my_data.csv").read()', 'print "done"')
_CHANCE_OF_MISTAKE, _CHANCE_OF_SLIP, _CHANCE_OF_HABIT, _CHANCE_OF_NOTEBOOK = 0.15, 0.04, 0.1, 0.2


@dataclass(frozen=True)
class _Target:
    """Where in one solution a question is answered, and how it can go wrong there."""

    question: str
    path: str
    name: str
    """The function, class or variable."""
    mistakes: list[str]
    slips: tuple[str, ...]

    def spoil(self, draft: Draft, source: str) -> None:
        draft.add(self.path, source, self.question, self.name)


@dataclass(frozen=True)
class _Solution:
    draft: Draft
    main: str
    targets: list[_Target]


def simulate(assignment: Assignment, folder: Path, count: int) -> None:
    solutions = [_solution(assignment, files) for files in _right_answers(assignment)]
    written = [name for name, spec in assignment.spec.written.items() if not spec.figure]
    picture = (TEMPLATES / "demo/figure.png").read_bytes()
    figures = {name: picture for name, spec in assignment.spec.written.items() if spec.figure}
    rng = random.Random(0)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, count + 1):
        student = f"student-{number:03}"
        solution = rng.choice(solutions)
        draft = _careless(solution, rng)
        if student in COPIERS:
            solution = solutions[0]
            draft = _copied(assignment, solution, COPIERS.index(student))
        main = solution.main
        for path, cells in draft.cells.items():
            if "from __future__" not in draft.text(path):
                cells.insert(0, cell("code", f"# {student}, a simulated student\n{NUMPY}"))
        if rng.random() < _CHANCE_OF_HABIT:
            draft.add(main, rng.choice(_HABITS))
        for name in written:
            draft.add(main, f'{name} = "A simulated answer."')
        as_notebook = rng.random() < _CHANCE_OF_NOTEBOOK or is_notebook(main)
        if assignment.outline.solution.several or len(draft.cells) > 1 or draft.data:
            for path in draft.cells:
                draft.write(path, folder / student / path, figures if path == main else {})
            for path, content in draft.data.items():
                (folder / student / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / student / path).write_bytes(content)
        elif as_notebook:
            draft.write(main, folder / f"{student}.ipynb", figures)
        else:  # a script's figures lie beside it, so they need a folder
            draft.write(main, (folder / student if figures else folder) / f"{student}.py", figures)


def _right_answers(assignment: Assignment) -> list[dict[str, bytes]]:
    """The accepted solutions, or else the reference if it is laid out as a student's work is."""
    solution = assignment.outline.solution
    if accepted := list(assignment.accepted().values()):
        return accepted
    if solution.several or len(solution.reference.files) == 1 or solution.blanked:
        return [solution.reference.files]
    raise InputError(f"A demo needs a solution in {assignment.folder / 'accepted'}.")


def _solution(assignment: Assignment, files: dict[str, bytes]) -> _Solution:
    draft, source = Draft(files), assignment.outline
    # Of several files the main one is a notebook, or else the one that defines the most.
    main = max(draft.cells, key=lambda p: (is_notebook(p), len(draft.names(p) & source.askable)))
    return _Solution(draft, main, list(_targets(assignment, draft, main)))


def _targets(assignment: Assignment, draft: Draft, main: str) -> Iterator[_Target]:
    source = assignment.outline
    for question, spec in assignment.spec.questions.items():
        needs = [it for it in asking(assignment, question).needs.values() if not it.imported]
        named = next((it for it in needs if it.name == question), next(iter(needs), None))
        expected = named.scope.unit.source.path if named else ""
        if path := draft.path_of(expected) if source.solution.several else main:
            bound = draft.names(path)
            made = (mistake_source_after(assignment, question, m, bound) for m in spec.mistakes)
            slips: tuple[str, ...] = ()
            if question in source.signatures.keys() - source.classes:
                slips = _SLIPS
            elif source.is_variable(question):
                slips = VARIABLE_SLIPS
            # A slip in a function follows all the definitions, unless a variable is made with it.
            matters = named and any(map(source.is_variable, assignment.spec.questions))
            name = named.name if named and matters else ""
            yield _Target(question, path, name, [*filter(None, made)], slips)


def _careless(solution: _Solution, rng: random.Random) -> Draft:
    draft = copy.deepcopy(solution.draft)
    for target in solution.targets:
        if (known := target.mistakes) and rng.random() < _CHANCE_OF_MISTAKE:
            # A few mistakes are common and most are rare, as in a real class.
            [source] = rng.choices(known, [1 / rank for rank in range(1, len(known) + 1)])
            target.spoil(draft, source)
        elif target.slips and rng.random() < _CHANCE_OF_SLIP:
            target.spoil(draft, rng.choice(target.slips).format(name=target.question))
    return draft


def _copied(assignment: Assignment, solution: _Solution, which: int) -> Draft:
    """The work of the first or the second copier: rare mistakes, and a habit of their own."""
    wrapped = [target for target in solution.targets if target.slips]
    if pair := example_pair([target.question for target in wrapped]):
        return Draft({solution.main: pair[which].encode()})
    draft = copy.deepcopy(solution.draft)
    for target in (target for target in solution.targets if target.mistakes):
        target.spoil(draft, target.mistakes[-1])
    for path in dict.fromkeys(target.path for target in wrapped) or [solution.main]:
        draft.cells[path].insert(0, cell("code", habit(which)))
    for target in wrapped:
        is_variable = assignment.outline.is_variable(target.question)
        target.spoil(draft, wrapper(target.question, is_variable, which))
    return draft


def mistake_source_after(
    assignment: Assignment, question: str, mistake: MistakeSpec, bound: Collection[str] = ()
) -> str | None:
    """Code that makes the mistake when it follows a right solution, where that can be written.

    `bound` are the names that the solution binds, which a variable's mistake may use.
    """
    if mistake.file:
        return mistake_source(assignment, mistake.file)
    source = assignment.outline
    unknown = {*free_names(mistake.like)} - {"np", *vars(builtins)}
    variable = assignment.spec.questions[question].call or question
    if source.is_variable(variable):
        return None if unknown - {*bound} else f"{variable} = {mistake.like}"
    parameters = source.parameters.get(question, {})
    unknown -= {*parameters, *assignment.spec.questions}
    if not parameters or question in source.classes or unknown:
        return None
    header = f"{source.signatures[question][:-1]}, {question}={question})"
    return f"def {header}:\n    return {mistake.like}"
