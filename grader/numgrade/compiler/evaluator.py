"""Evaluates an instructor's expressions beside the reference, in a process of their own."""

import re
from typing import Any

from msgspec.structs import replace

from numgrade.engine.requirements import MissingPackage
from numgrade.errors import InputError
from numgrade.intake.program import build_program
from numgrade.judge.explain import exception_line
from numgrade.records.suite import Limits
from numgrade.sandbox.calls import compile_call
from numgrade.sandbox.meter import Stopped
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.runner import Runner
from numgrade.spec.assignment import Assignment
from numgrade.spec.expressions import call_names, free_names
from numgrade.spec.problems import Place
from numgrade.wire.messages import Call, Failure, Outcome
from numgrade.wire.values import Code, Opaque, holds_opaque, pack, unpack

_MAX_INPUT_BYTES = 2**30


class Fault(Exception):
    """Something that the YAML says cannot be done."""

    def __init__(self, place: Place, text: str) -> None:
        super().__init__(text)
        self.place = place


def why(outcome: Outcome | Stopped) -> str:
    if isinstance(outcome, Stopped):
        return outcome.text
    assert outcome.failure
    where = [f" ({source}, line {line})" for source, line, _ in outcome.failure.frames]
    return exception_line(outcome.failure) + "".join(where[-1:])


def first_opaque(data: bytes) -> Opaque | None:
    if not holds_opaque(data):
        return None
    found: list[Any] = []
    unpack(data, lambda part: found.append(part) or part)  # type: ignore[func-returns-value]
    return next((part for part in found if isinstance(part, Opaque)), None)


class Evaluator:
    def __init__(self, assignment: Assignment, sandbox: Sandbox, limits: Limits) -> None:
        self.assignment = assignment
        # Making inputs may take more than a student's call is allowed.
        self.limits = replace(limits, time=max(limits.time, 30), memory=max(limits.memory, 4096))
        self._offered = assignment.source.names
        self._modules = assignment.modules
        reference = assignment.source.reference
        program = build_program(reference.main, reference.files)
        files = assignment.files | assignment.private
        self.runner = Runner(sandbox, program, files, self.limits, trusted=True)

    def load(self) -> None:
        runner = self.runner
        try:
            runner.start()
        except Stopped as stop:
            raise InputError(self._at_reference(f"the reference does not load. {stop}")) from None
        failures = runner.loaded.failures if runner.loaded else ()
        causes = [(step, stop.text) for step, stop in runner.stopped_steps.items()]
        for step, failure in failures:
            _check_imports(failure)
            causes.append((step, exception_line(failure)))
        for step, cause in causes[:1]:
            place = f"{runner.steps[step].source}, line {runner.steps[step].line}"
            raise InputError(self._at_reference(f"the reference does not load: {place}: {cause}"))

    def _at_reference(self, text: str) -> str:
        return self.assignment.problems.at(("reference",), text)

    def call(self, text: str, inputs: dict[str, Any], compare: tuple[str, ...] = ()) -> Call:
        coded = (free_names(value.text) for value in inputs.values() if isinstance(value, Code))
        names = [
            n for group in (call_names(text, compare), *coded) for n in group if n not in inputs
        ]
        return Call(
            compile_call(text, compare),
            pack(inputs),
            needs=tuple(name for name in names if name in self._offered),
            cap=_MAX_INPUT_BYTES,
            imports=tuple(name for name in names if name in self._modules),
        )

    def run(self, call: Call, limits: Limits | None = None) -> Outcome | Stopped:
        outcome = self.runner.call(call, replace(limits or self.limits, memory=self.limits.memory))
        if isinstance(outcome, Outcome) and outcome.failure:
            _check_imports(outcome.failure)
        return outcome

    def value(self, text: str, inputs: dict[str, Any], place: Place, case: str) -> bytes:
        outcome = self.run(self.call(text, inputs))
        if isinstance(outcome, Stopped) or outcome.value is None:
            files = (*self.assignment.files, *self.assignment.private)
            meant = [n for n in files if n not in text and n.rpartition("/")[2] in text]
            advice = f' (did you mean "{meant[0]}"?)' if meant else ""
            raise Fault(place, f'"{text}" failed in case "{case}": {why(outcome)}{advice}')
        return outcome.value


def _check_imports(failure: Failure) -> None:
    missing = re.match(r"No module named '(\w+)'", failure.text)
    if missing and "ModuleNotFoundError" in failure.kinds:
        raise MissingPackage([missing[1]])
