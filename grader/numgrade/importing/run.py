"""One `grade import`: from a notebook to an assignment's folder that `grade verify` accepts."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from numgrade.compiler.build import compile_suite
from numgrade.compiler.evaluator import ReferenceEvaluator
from numgrade.engine.canary import grade_reference
from numgrade.errors import InputError
from numgrade.importing import files
from numgrade.importing.forms import Case, Choices, cases_of
from numgrade.importing.master import Manual, Master, Question, Test
from numgrade.importing.outputs import checks_nothing
from numgrade.importing.reading import read_master
from numgrade.importing.reference import make_loadable
from numgrade.importing.scopes import parsed
from numgrade.importing.solutions import prompt_from, written_name
from numgrade.importing.trial import Trial
from numgrade.importing.writing import UNFINISHED, Draft, write
from numgrade.judge.show import shorten
from numgrade.records.suite import Suite
from numgrade.report.wording import counted
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import students_own
from numgrade.spec.loader import load_assignment
from numgrade.spec.problems import SpecError
from numgrade.verify.checks import grade_starter
from numgrade.verify.stability import unstable_cases

Key = tuple[str, bool, str]
"""A case's question, whether it is hidden, and its name."""
_MAX_LISTED = 8


@dataclass
class Imported:
    """What the command reports."""

    tool: str
    points: float
    questions: int
    written: int
    values: int
    tests: int
    """With `values`, how many cases there are of each kind."""
    lost: list[str]
    """The tests that were not carried over."""
    empty: list[str]
    """The tests that check nothing."""
    remarks: list[str]


def import_notebook(notebook: Path, out: Path) -> Imported:
    """Makes the assignment in `out`, which is left as it was if anything fails."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} already exists and is not an empty folder. Name a new one.")
    master = read_master(notebook)
    make_loadable(master)
    gathered = files.gather(master, notebook.parent)
    filename = notebook.with_suffix(".ipynb").name
    draft = Draft(master, filename, gathered, files.packages(master, gathered))
    # The batch's walls, where there are any, so that what would fail there fails now.
    with tempfile.TemporaryDirectory() as scratch, students_own() as sandbox:
        folder = Path(scratch, out.resolve().name)
        folder.mkdir()
        try:
            imported = _Import(draft, folder, sandbox).run()
        except SpecError as error:
            causes = "\n".join(dict.fromkeys(error.faults.values()))
            raise InputError(f"{notebook} cannot be made an assignment:\n{causes}") from None
        _copy(folder, out)
    return imported


def _copy(folder: Path, out: Path) -> None:
    existed = out.exists()
    try:
        shutil.copytree(folder, out, dirs_exist_ok=True)
    except BaseException:
        shutil.rmtree(out, ignore_errors=True)
        if existed:
            out.mkdir(exist_ok=True)
        raise


class _Import:
    """Writes and compiles drafts until every test that is left holds up on the solution."""

    def __init__(self, draft: Draft, folder: Path, sandbox: Sandbox) -> None:
        self._draft, self._master = draft, draft.master
        self._folder, self._sandbox = folder, sandbox
        self._choices: dict[Test, Choices] = {}
        self._lost: list[str] = []
        self._cases: dict[Key, Case] = {}

    def run(self) -> Imported:
        master = self._master
        trial = Trial(self._draft, self._folder, self._sandbox)
        trial.run()
        self._choices = trial.choices
        if trial.missing and any(_lacks_a_name(one) for one in trial.choices.values()):
            raise InputError(
                f"The solution needs {', '.join(dict.fromkeys(trial.missing))}, which this Python "
                "lacks. Install that with pip and run this again."
            )
        # Each round takes a form from at least one test, so this ends.
        while isinstance(outcome := self._attempt(), dict):
            problems = {self._cases[key].test: text for key, text in outcome.items()}
            for test, problem in problems.items():
                self._choices[test].forms.pop(0)
                self._choices[test].problem = self._choices[test].problem or problem
        empty = list(self._empty_tests(outcome))
        write(self._draft, self._folder)
        values = sum(case.function is None for case in self._cases.values())
        return Imported(
            master.tool,
            round(master.points, 6),
            questions=len(master.questions),
            written=len(master.manuals),
            values=values,
            tests=len(self._cases) - values,
            lost=self._lost,
            empty=empty,
            remarks=[*self._remarks(), *master.remarks],
        )

    def _attempt(self) -> Suite | dict[Key, str]:
        """Writes each test in its best form. Gives the suite, or the cases that do not hold up."""
        for question in list(self._master.questions):
            self._hand_over(question)
        self._draft.cases = {
            q: cases_of(q, [self._choices[test].forms[0] for test in q.tests])
            for q in self._master.questions
        }
        cases = self._draft.cases.items()
        self._cases = {(q.name, c.hidden, c.name): c for q, (own, _) in cases for c in own}
        write(self._draft, self._folder)
        try:
            assignment = load_assignment(self._folder)
            suite = compile_suite(assignment, self._sandbox)
        except SpecError as error:
            keys = {
                (str(at[1]), at[2] == "hidden", str(at[3])): t
                for at, t in error.faults.items()
                if len(at) > 3
            }
            if faults := {key: text for key, text in keys.items() if key in self._cases}:
                return faults
            raise
        faults = {
            (question.name, case.hidden, case.name): case.message or case.diagnosis
            for question in grade_reference(suite, self._sandbox).questions
            for case in question.cases
            if case.verdict != "passed"
        }
        if any(case.function is None for case in self._cases.values()):
            with ReferenceEvaluator(assignment, suite, self._sandbox) as evaluator:
                for name, case, cause in unstable_cases(suite, evaluator):
                    faults[name, case.hidden, case.name] = f"its value depends on {cause}"
        return {key: text for key, text in faults.items() if key in self._cases} or suite

    def _hand_over(self, question: Question) -> None:
        """Takes out the tests that have no form left, and gives their points to a person."""
        failing = [test for test in question.tests if not self._choices[test].forms]
        idle = [t for t in question.tests if t.whole and checks_nothing(t, parsed(t.code))]
        left = [t for t in question.tests if t not in (*failing, *idle) and t.whole not in failing]
        if failing and question.all_or_nothing:
            left = []
        points = round(sum(test.points for test in question.tests if test not in left), 6)
        name = written_name(question.name) + "_by_hand" * bool(left)
        for test in (test for test in failing if test not in idle and test.whole not in failing):
            choices = self._choices[test]
            self._draft.unfinished += filter(None, [choices.unfinished])
            if test.whole:
                fate = "Its public lines now run only with the hidden ones"
            elif test.points or (points and question.all_or_nothing):
                fate = f"A person marks {name}"
            else:
                fate = "It had no points"
            # What follows the first "+ where" is pytest's working.
            cause = " ".join(choices.problem.split()).partition(" + where")[0]
            problem = shorten(cause, 160).rstrip(". ")
            self._lost.append(
                f"{question.name}, cell {test.number}: the solution fails it ({problem}). {fate}."
            )
        question.tests, question.points = left, round(question.points - points, 6)
        if points:
            _add_manual(self._master, question, name, points)
        if not left:
            self._master.questions.remove(question)

    def _empty_tests(self, suite: Suite) -> Iterator[str]:
        """Describes the tests that check nothing. Those that the starter passes become `free`."""
        result = grade_starter(suite, self._sandbox)
        for question, earned in zip(self._master.questions, result.questions, strict=False):
            cases = self._draft.cases[question].cases
            passed = {(case.hidden, case.name) for case in earned.cases if case.verdict == "passed"}
            for case in cases:
                if earned.score and (case.hidden, case.name) in passed:
                    case.keys["free"] = True
            for test in (test for test in question.tests if not test.whole):
                own = {(c.hidden, c.name) for c in cases if test in (c.test, c.test.whole)}
                where = f"{question.name}, cell {test.number}"
                if own <= passed and test.points and earned.score:
                    yield f"{where}: the untouched handout passes it, and earns {test.points:g}."
                elif checks_nothing(test, parsed(test.code)) and not any(
                    case.gives_credit for case in cases
                ):
                    yield f"{where}: it asserts nothing, so only an error fails it."

    def _remarks(self) -> Iterator[str]:
        if self._draft.unfinished:
            yield f"The tests that were not carried over are in {UNFINISHED}."
        cases = self._cases.values()
        if concealed := {case.test for case in cases if case.hidden and not case.test.hidden}:
            yield (
                f"Hashes, in {counted(len(concealed), 'public test')}: hidden cases with the "
                "solution's values hold the points, and students check their work against the hash."
            )
        for test in dict.fromkeys(case.test for case in cases):
            if self._choices[test].outdated:
                text = "the solution fails the test as it was written, so values are compared"
                yield f"Cell {test.number}: {text}."
        raising = [cell for cell in self._master.cells if cell.raises]
        for cell in raising[:_MAX_LISTED]:
            yield f"Cell {cell.number}: it fails in the solution: {shorten(cell.raises, 120)}"
        if rest := raising[_MAX_LISTED:]:
            yield f"Cell {', '.join(str(cell.number) for cell in rest)}: these fail there too."


def _lacks_a_name(choices: Choices) -> bool:
    """Whether a test was lost for want of a name or a module."""
    signs = ("NameError", "NotDefined", "ModuleNotFoundError")
    return not choices.forms and any(sign in choices.problem for sign in signs)


def _add_manual(master: Master, question: Question, name: str, points: float) -> None:
    """Gives `points` to a written question, answered in the last solution above `question`."""
    above = master.cells[: next(i for i, c in enumerate(master.cells) if c is question.check)]
    solutions = [i for i, cell in enumerate(above) if cell.is_solution and cell.kind == "code"]
    prose = [c for c in above[: solutions[-1] if solutions else None] if c.kind == "markdown"]
    prompt = prompt_from([cell for cell in prose if not cell.is_solution][-1:])
    for index in solutions[-1:]:
        above[index].answers = [*dict.fromkeys([*above[index].answers, name])]
    earlier = sum(manual.points for manual in master.manuals if manual.name == name)
    master.manuals = [manual for manual in master.manuals if manual.name != name]
    master.manuals.append(Manual(name, points + earlier, prompt))
