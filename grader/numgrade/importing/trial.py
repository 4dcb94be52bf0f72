"""Runs each way of writing each test on the solution, to find those that keep its meaning."""

import ast
import math
import re
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

from msgspec import structs

from numgrade.compiler.build import bare_suite
from numgrade.compiler.evaluator import ReferenceEvaluator, first_opaque
from numgrade.engine.tests import TestHost
from numgrade.errors import GraderError
from numgrade.importing import forms, master
from numgrade.importing.comparisons import Comparison, comparisons_in
from numgrade.importing.forms import Choices
from numgrade.importing.functions import Function, Style, Surroundings, file_of, function_for
from numgrade.importing.master import Test
from numgrade.importing.names import Exports, Names
from numgrade.importing.outputs import OUTPUT, last_value
from numgrade.importing.reference import notebook_of
from numgrade.importing.scopes import imports_in, parsed
from numgrade.importing.solutions import is_python
from numgrade.importing.tolerances import keys_for
from numgrade.importing.writing import Draft, write
from numgrade.judge.explain import exception_line
from numgrade.records.suite import Case, Question
from numgrade.sandbox.meter import Stopped
from numgrade.sandbox.pool import Sandbox
from numgrade.spec.loader import load_assignment
from numgrade.wire.messages import Outcome
from numgrade.wire.values import unpack

_FILE = "trial_tests.py"
_IMPORTER = """
def test_imports(record_property):
    for text in {texts!r}:
        try:
            exec(text, names := {{}})
            record_property(text, tuple(name for name in names if name != "__builtins__"))
        except BaseException:
            record_property(text, None)
"""
_LEAST_SECONDS = 30
"""nbgrader allows a cell this long, and Otter sets no limit."""
_HEADROOM = 10
_MAX_VALUE_BYTES = 2**20
_SEES_MEMORY = re.compile(r"\w*shares?_memory|(?i:owndata)|\.base is\b")
_MISSING = re.compile(r"No module named '(\w+)'")


class Trial:
    """One run of the solution, on which each test's forms are tried at that test's place."""

    def __init__(self, draft: Draft, folder: Path, sandbox: Sandbox) -> None:
        self._draft, self._master, self._sandbox = draft, draft.master, sandbox
        nothing = Function("test_nothing", "def test_nothing(): pass")
        draft.cases = {
            q: forms.Cases([forms.Case(q.tests[0], False, {}, nothing, name="test")])
            for q in self._master.questions
        }
        write(draft, folder)
        self._assignment = load_assignment(folder)
        self._suite = bare_suite(self._assignment)
        self.choices = {test: Choices() for test in self._master.tests}
        self.missing: list[str] = []
        """The modules that the solution imports and this Python lacks."""
        self._slowest = {"time": 0.0, "top_level": 0.0}

    def run(self) -> None:
        """Fills in `choices`, and gives the draft limits that the solution is well within."""
        if self._master.questions:
            with ReferenceEvaluator(
                self._assignment, self._suite, self._sandbox
            ) as self._evaluator:
                self._try_tests()
                self._go_to("")
                self._note_failures()
        self._draft.limits = {
            key: max(_LEAST_SECONDS, 10 * math.ceil(seconds * _HEADROOM / 10))
            for key, seconds in self._slowest.items()
        }

    def _host(self, text: str) -> closing[TestHost]:
        suite = structs.replace(self._suite, tests={_FILE: text.encode()})
        return closing(TestHost(suite, self._sandbox))

    def _exports(self) -> Exports:
        """Tries each of the notebook's imports in the tests' process."""
        code = [*(cell.text for cell in self._master.code), *(t.code for t in self._master.tests)]
        texts = list(dict.fromkeys(map(ast.unparse, imports_in(code))))
        with self._host(_IMPORTER.format(texts=texts)) as host:
            if problem := self._problem(host, self._suite.questions[0], "test_imports"):
                raise GraderError(f"The notebook's imports could not be tried. {problem}")
            return host.properties

    def _try_tests(self) -> None:
        master, files = self._master, self._draft.files
        self._around = Surroundings(
            Names(master, self._exports()),
            files.modules,
            [Path(name).stem for name in master.students_files],
            {*files.provided, *files.private} - {*files.saved},
            master.before_each_cell,
        )
        for test in self._around.names.leaning:
            test.hidden = True
            text = "its test is now hidden, as it uses a name that only hidden lines set"
            master.remarks.append(f"Cell {test.number}: {text}.")
        self._named = dict(_function_names(master.questions))
        tries = {test: list(self._tries(test)) for test in master.tests}
        functions = [function for own in tries.values() for _, function in own]
        with self._host(file_of(functions, "A trial.")) as host:
            for question, compiled in zip(master.questions, self._suite.questions, strict=True):
                self._go_to(question.name)
                for test in question.tests:
                    self._choose(test, self._passing(test, tries[test], host, compiled))

    def _tries(self, test: Test) -> Iterator[tuple[Style, Function]]:
        """The different pytest functions that a test could become, the safest first."""
        if not is_python(test.code):
            self.choices[test].problem = "it is not Python 3"
            return
        if found := _SEES_MEMORY.search(test.code):
            self.choices[test].problem = f"{found[0]} would see only copies of the arrays"
            return
        may_give = test.gives_credit and bool(test.points and last_value(parsed(test.code)))
        credits = (True, False) if may_give else (False,)
        styles = [Style(far, credit) for credit in credits for far in (False, True)]
        seen = set()
        for number, style in enumerate(styles):
            function = function_for("test_", test, style, self._around)
            try:
                compile(file_of([function], ""), "", "exec")
            except SyntaxError as error:
                self.choices[test].problem = f"it cannot run inside a function: {error.msg}"
                continue
            if function.text not in seen:
                seen.add(function.text)
                name = f"{self._named[test]}_{number}"
                text = function.text.replace("test_", name, 1)
                yield style, replace(function, name=name, text=text)

    def _passing(
        self, test: Test, tries: list[tuple[Style, Function]], host: TestHost, question: Question
    ) -> Style | None:
        """The first style in which the solution passes the test, with what that run recorded."""
        choices = self.choices[test]
        for style, function in tries:
            problem = self._problem(host, question, function.name)
            if not problem and host.properties.get(OUTPUT) == "False":
                problem = "it has no recorded output, and the solution gives False"
            if not problem and style.credit == ("credit" in host.properties):
                choices.problem = ""
                return replace(style, recorded=dict(host.properties))
            choices.problem = choices.problem or problem
            choices.unfinished = function_for(self._named[test], test, style, self._around)
            if "credit" in host.properties and not re.search("assert|raise", test.code):
                break  # without its partial credit, everyone would pass it
        return None

    def _problem(self, host: TestHost, question: Question, name: str) -> str:
        """Runs one trial function on the solution. Returns why it fails, or nothing."""
        node = f"{_FILE}::{name}"
        started = time.monotonic()
        try:
            result = self._evaluator.run_test(host, question, Case("", False, test=node))
        except GraderError as error:
            return str(error)
        if name != "test_imports":
            self._took("time", started)
        if result.verdict == "passed":
            return ""
        return result.message or result.diagnosis or "it fails"

    def _choose(self, test: Test, style: Style | None) -> None:
        """Lists the test's forms: cases with a call if possible, then the pytest function."""
        name, choices = self._named[test], self.choices[test]
        whole = function_for(name, test, style, self._around) if style else None
        choices.forms = [forms.as_test(test, whole)] if whole else []
        if not is_python(test.code) or (style and (style.credit or style.far)):
            return
        read = comparisons_in(test, self._around.names, self._settled)
        hashed = read is not None and any(found.hashed for found in read.found)
        if read is None or (hashed and whole and not test.points):
            return
        # With neither a stated value nor a hash, nothing says that the solution's is meant.
        choices.outdated = not whole
        if whole or all(found.expect or found.hashed for found in read.found):
            plain, rest = Style(recorded={}), None
            if read.rest:
                rest = function_for(f"{name}_rest", test, plain, self._around, read.rest)
            choices.forms.insert(0, forms.as_values(test, read.found, rest, whole))

    def _settled(self, comparison: Comparison) -> Comparison | None:
        """The comparison with its keys, if the solution gives the same plain value twice."""
        if comparison.raises:
            return comparison
        text = f"(lambda v: (type(v).__name__, v))({comparison.whole_call}), [{comparison.expect}]"
        call = self._evaluator.call(text, {})
        first, again = (self._evaluator.runner.call(call, self._evaluator.limits) for _ in range(2))
        if not isinstance(first, Outcome) or not first.value or first != again:
            return None
        if len(first.value) > _MAX_VALUE_BYTES or first_opaque(first.value):
            return None
        (kind, value), stated = unpack(first.value)
        keys = keys_for(comparison.closeness, kind, value, stated)
        return None if keys is None else replace(comparison, keys=keys)

    def _go_to(self, question: str) -> None:
        self._evaluator.runner.go_to(question)
        started = time.monotonic()
        with suppress(Stopped):  # each test then fails with the cause
            self._evaluator.runner.start()
        self._took("top_level", started)

    def _took(self, limit: str, started: float) -> None:
        self._slowest[limit] = max(self._slowest[limit], time.monotonic() - started)

    def _note_failures(self) -> None:
        """Marks the cells that fail in the solution, and notes the modules that they miss."""
        runner, cells = self._evaluator.runner, notebook_of(self._master)[1]
        causes = {step: exception_line(failure) for step, failure in runner.failures}
        causes |= {step: stop.text for step, stop in runner.stopped_steps.items()}
        for step, cause in sorted(causes.items()):
            self.missing += _MISSING.findall(cause)
            number = re.search(r", cell (\d+)", runner.steps[step].source)
            if number and not (cell := cells[int(number[1]) - 1]).raises:
                cell.raises = cause.partition("\n")[0]


def _function_names(questions: list[master.Question]) -> Iterator[tuple[Test, str]]:
    """A name for each test's function. They sort in the notebook's order, in which cases run."""
    taken = set()
    for question in questions:
        stem = "test_" + re.sub(r"\W", "_", question.name, flags=re.ASCII).removeprefix("test_")
        while stem in taken:
            stem += "_"
        taken.add(stem)
        width = len(str(len(question.tests)))
        for number, test in enumerate(question.tests, 1):
            yield test, stem + f"__{number:0{width}}" * (len(question.tests) > 1)
