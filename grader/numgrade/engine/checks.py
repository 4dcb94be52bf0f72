"""Evaluates `check` and `measure` in a process that never runs student code."""

from msgspec.structs import replace

from numgrade.engine.reference import reference_programs
from numgrade.errors import GraderError
from numgrade.records.suite import Check, Limits, Suite
from numgrade.sandbox.calls import compile_check
from numgrade.sandbox.meter import Stopped
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.runner import Runner
from numgrade.wire.messages import Call, Failure, Outcome
from numgrade.wire.program import Module, Program
from numgrade.wire.values import pack, unpack

_LIMITS = Limits(time=30, memory=4096)


def check_call(check: Check, value: object, seed: int) -> Call:
    inputs = pack(unpack(check.inputs) | {"_box": (value,)})
    code = compile_check(check.musts, check.measure)
    return Call(code, inputs, check.needs, cap=1000, imports=check.imports, seed=seed)


def as_outcome(reply: Outcome | Stopped) -> Outcome:
    """A value that makes the expression run out of time or memory has failed it."""
    return Outcome(failure=Failure(("Error",), reply.text)) if isinstance(reply, Stopped) else reply


class CheckHost:
    """Starts on first use, and serves every submission until the sandbox closes."""

    def __init__(self, suite: Suite, sandbox: Sandbox) -> None:
        self._suite = suite
        self._sandbox = sandbox

    def __call__(self, check: Check, value: object, seed: int) -> Outcome:
        runner = self._sandbox.resident("checks", self, self._new_runner)
        call = check_call(check, value, seed)
        for _ in range(2):  # the process may have been ended while it stood idle
            try:
                runner.start()
            except Stopped as stop:
                raise GraderError(f"The assignment's checks could not be loaded. {stop}") from None
            reply = runner.call(call, _LIMITS)
            if not (isinstance(reply, Stopped) and reply.verdict == "crashed"):
                break
        return as_outcome(reply)

    def _new_runner(self) -> Runner:
        suite = self._suite
        checks = [case.check for q in suite.questions for case in q.cases if case.check]
        program = Program((Module("_checks", "_checks.py", ()),), {})
        if any(check.needs for check in checks):
            programs = reference_programs(suite, whole=True)
            program = programs.get("") or next(iter(programs.values()))
        libraries = (name for check in checks for name in check.imports)
        program = replace(program, imports=(*program.imports, *libraries))
        return Runner(self._sandbox, program, suite.files | suite.private, _LIMITS, trusted=True)
