"""Runs cases on a loaded program and judges them."""

from collections.abc import Collection, Sequence

from numgrade.engine.tests import TestHost
from numgrade.judge.verdicts import Judged, judge_case, unanswered
from numgrade.records.suite import Case, Question, Suite
from numgrade.sandbox.calls import compile_call
from numgrade.sandbox.meter import Stopped
from numgrade.sandbox.runner import Runner
from numgrade.spec.expressions import call_names
from numgrade.wire.messages import Call, Outcome

_SLOW_STOPS = ("out of time", "out of memory", "over a limit")
_SMALL, _REMEMBERED = 2**15, 1000


class Examiner:
    """Holds what is the same for every submission to one suite."""

    def __init__(self, suite: Suite) -> None:
        self._calls = {
            (question.name, case.key): (_call(suite, question, case), question.limits)
            for question in suite.questions
            for case in question.cases
            if not case.test
        }
        self._judged: dict[tuple[str, str, Outcome], Judged] = {}

    def run(
        self, questions: Sequence[Question], runner: Runner, host: TestHost
    ) -> dict[str, list[Judged]]:
        """Every public case is answered before any hidden input is sent."""
        done: dict[str, dict[str, Judged]] = {question.name: {} for question in questions}
        for hidden in (False, True):
            cases = [(q, case) for q in questions for case in q.cases if case.hidden == hidden]
            pending = [(q, case) for q, case in cases if not case.test]
            while pending := [(q, c) for q, c in pending if not given_up(done[q.name].values())]:
                outcomes = runner.run([self._calls[q.name, case.key] for q, case in pending])
                for (question, case), outcome in zip(pending, outcomes, strict=False):
                    done[question.name][case.key] = self._judge(question, case, outcome, runner)
                del pending[: len(outcomes)]
            for question, case in cases:
                if case.test and not given_up(done[question.name].values()):
                    done[question.name][case.key] = host.run(question, case, runner)
        return {
            q.name: [done[q.name].get(case.key) or unanswered(case, "not run") for case in q.cases]
            for q in questions
        }

    def _judge(
        self, question: Question, case: Case, outcome: Outcome | Stopped, runner: Runner
    ) -> Judged:
        """Judging is a pure function, and most students return what someone else has."""
        if isinstance(outcome, Stopped):
            return unanswered(case, outcome.verdict, outcome.text)
        size = len(outcome.value or b"") + len(outcome.output) + len(case.expected)
        if outcome.failure or outcome.changed or size > _SMALL:
            return judge_case(question, case, outcome, runner.program.sources)
        key = (question.name, case.key, outcome)
        if key not in self._judged:
            if len(self._judged) >= _REMEMBERED:
                self._judged.clear()
            self._judged[key] = judge_case(question, case, outcome, {})
        return self._judged[key]


def _call(suite: Suite, question: Question, case: Case) -> Call:
    names = [name for name in call_names(case.call, case.compare) if name not in case.shown_inputs]
    return Call(
        compile_call(case.call, case.compare),
        case.inputs,
        needs=tuple(name for name in names if name in question.needs),
        # Room for the right answer in its bulkiest form, nested lists of floats.
        cap=2**20 + 16 * len(case.expected),
        output=question.limits.output,
        imports=tuple(name for name in names if f"{name}.py" in suite.files),
        forbid=question.forbid,
    )


def given_up(done: Collection[Judged]) -> bool:
    """A function that never finishes costs one time limit. One that sometimes does gets two."""
    stops = sum(one.result.verdict in _SLOW_STOPS for one in done)
    return stops > 0 and stops > any(one.value is not None for one in done)
