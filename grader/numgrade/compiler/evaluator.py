"""Evaluates an instructor's expressions beside the reference, in a process of their own."""

import dataclasses
import re
from typing import Any

from msgspec.structs import replace

from numgrade.engine.requirements import MissingPackage
from numgrade.errors import InputError
from numgrade.intake.program import build_program
from numgrade.judge.explain import exception_line
from numgrade.records.suite import Case, Limits
from numgrade.sandbox.calls import compile_call
from numgrade.sandbox.meter import Stopped
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.runner import Runner
from numgrade.spec.assignment import Assignment
from numgrade.spec.expressions import free_names
from numgrade.spec.packages import named_in
from numgrade.spec.plan import as_typed
from numgrade.spec.problems import Place
from numgrade.wire.messages import Call, Failure, Load, Outcome, full_name
from numgrade.wire.values import Code, Opaque, holds_opaque, pack, parts_of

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
    return next((part for part in parts_of(data) if isinstance(part, Opaque)), None)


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
        self._packages = assignment.packages
        texts = {
            text for c in assignment.cases for text in (c.call, *(g.text for g in c.given.values()))
        }
        libraries = named_in(sorted(texts), self._packages)
        program = replace(program, imports=(*program.imports, *map(full_name, libraries)))
        options = Load((), (), 0, libraries=libraries, stdin=as_typed(assignment.spec.stdin))
        self.runner = Runner(sandbox, program, files, self.limits, options, trusted=True)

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

    def call(self, text: str, inputs: dict[str, Any], case: Case | None = None) -> Call:
        """With `case`, the expression is treated as that case's call is."""
        case = case or Case("", False)
        texts = [text, *(f"().{entry}" for entry in case.compare)]
        needs, imports = self.wanted(texts, inputs)
        code = compile_call(text, case.compare, case.effects, case.stdin)
        return Call(code, pack(inputs), needs, _MAX_INPUT_BYTES, imports=imports, seed=case.seed)

    def wanted(
        self, texts: list[str], inputs: dict[str, Any]
    ) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """What the expressions and their inputs take from the reference, and what they import."""
        texts = [*texts, *(value.text for value in inputs.values() if isinstance(value, Code))]
        names = {name: None for text in texts for name in free_names(text) if name not in inputs}
        packages = names.keys() & self._packages
        needs = tuple(n for n in names if n in self._offered and n not in packages)
        return needs, (*(n for n in names if n in self._modules), *named_in(texts, packages))

    def run_rounding_down(self, call: Call, limits: Limits) -> Outcome | Stopped:
        """On a reference that is loaded afresh, in a process that rounds towards zero."""
        options = replace(self.runner.options, round_down=True)
        fresh: dict[str, Any] = {"loaded": None, "stopped_steps": {}, "scripts_cut_at": None}
        with dataclasses.replace(self.runner, options=options, **fresh) as runner:
            return runner.call(call, replace(limits, memory=self.limits.memory))

    def run(self, call: Call, limits: Limits | None = None) -> Outcome | Stopped:
        outcome = self.runner.call(call, replace(limits or self.limits, memory=self.limits.memory))
        if isinstance(outcome, Outcome) and outcome.failure:
            _check_imports(outcome.failure)
        return outcome

    def value(self, text: str, inputs: dict[str, Any], place: Place, case: str, seed: int) -> bytes:
        outcome = self.run(replace(self.call(text, inputs), seed=seed))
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
