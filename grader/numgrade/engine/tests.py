"""Cases that are pytest functions. The test runs in one process and student code in another."""

from msgspec.structs import replace

from numgrade.errors import GraderError
from numgrade.judge.verdicts import Judged, judge_case, unanswered
from numgrade.records.result import CaseResult
from numgrade.records.suite import Case, Limits, Question, Suite
from numgrade.sandbox.calls import compile_call
from numgrade.sandbox.meter import Meter, Stopped
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.runner import Runner
from numgrade.wire.messages import Ask, Call, Load, Loaded, Outcome
from numgrade.wire.program import Program
from numgrade.wire.values import pack, unpack

_MAX_VALUE_BYTES = 128 * 2**20
_HOST_LIMITS = Limits(time=30, memory=4096)
_FORWARDED = {"invoke": "target(*arguments, **keywords)", "attribute": "getattr(target, name)"}


class TestHost:
    """Starts pytest on first use. Each submission gets a new one, so tests share no state."""

    def __init__(self, suite: Suite, sandbox: Sandbox) -> None:
        self._runner = Runner(
            sandbox,
            Program((), {}, imports=("pytest",)),
            suite.files | suite.private | suite.tests,
            _HOST_LIMITS,
            Load((), (), 100, tests=tuple(suite.tests)),
            trusted=True,
        )
        self.looked_up: set[str] = set()
        """The names that tests have taken from `student`."""

    def close(self) -> None:
        self._runner.close()

    def collect(self) -> Loaded:
        try:
            self._runner.start()
        except Stopped as stop:
            raise GraderError(f"pytest could not load the assignment's tests. {stop}") from None
        assert self._runner.loaded
        return self._runner.loaded

    def run(self, question: Question, case: Case, student: Runner) -> Judged:
        collected = self.collect()
        if case.test not in collected.names:
            causes = " ".join(failure.text for _, failure in collected.failures)
            raise GraderError(f"pytest did not find {case.test}. {causes}")
        last: list[Outcome | Stopped] = []

        def forward(ask: Ask, turn: Meter) -> Outcome:
            if not (last and isinstance(last[0], Stopped)):
                last[:] = [student.call(self._call(ask, question), question.limits, turn)]
            return last[0] if isinstance(last[0], Outcome) else Outcome()

        self._runner.answer = forward
        call = Call(
            compile_call("run_test(node)"),
            pack({"node": case.test}),
            ("run_test",),
            _MAX_VALUE_BYTES,
        )
        outcome = self._runner.call(
            call, replace(_HOST_LIMITS, time=_HOST_LIMITS.time + question.limits.time)
        )
        latest = last[0] if last else Outcome()
        if isinstance(latest, Stopped):
            return unanswered(case, latest.verdict, latest.text)
        if isinstance(outcome, Stopped) or outcome.value is None:
            raise GraderError(
                f"The test {case.test} did not finish, apart from the student's code."
            )
        problem = unpack(outcome.value)
        # A test may expect an exception, but not one that shows there was nothing to call.
        if latest.failure:
            judged = judge_case(question, case, latest, student.program.sources)
            if problem or judged.result.verdict != "error":
                return judged
        if problem:
            return Judged(CaseResult(case.name, case.hidden, "wrong answer", message=problem))
        return Judged(CaseResult(case.name, case.hidden, "passed"), outcome.value)

    def _call(self, ask: Ask, question: Question) -> Call:
        needs: tuple[str, ...] = ()
        if ask.action == "lookup":
            needs = (unpack(ask.inputs)["name"],)
            self.looked_up.update(needs)
        code = compile_call(needs[0] if needs else _FORWARDED[ask.action])
        inputs = pack({}) if needs else ask.inputs
        limit = question.limits.output
        return Call(code, inputs, needs, _MAX_VALUE_BYTES, limit, forbid=question.forbid, live=True)
