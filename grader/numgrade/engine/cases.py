"""Runs cases on a loaded program and judges them."""

import itertools
from collections.abc import Collection, Sequence

from msgspec.structs import replace

from numgrade.engine.tests import TestHost
from numgrade.judge.verdicts import Assess, Judged, judge_case, unanswered
from numgrade.records.suite import Case, Question, Suite
from numgrade.sandbox.calls import compile_call, form_call
from numgrade.sandbox.meter import Stopped
from numgrade.sandbox.runner import Runner
from numgrade.spec.expressions import call_names
from numgrade.wire.messages import Call, Outcome

_SLOW_STOPS = ("out of time", "out of memory", "over a limit")
_GLANCE, _SHORTEST = 0.05, 0.1
"""The share of its time limit that a case first gets once its question looks endless."""
_SMALL, _REMEMBERED = 2**15, 1000
Done = dict[str, dict[str, Judged]]
"""By question, then by case."""


class CaseRunner:
    """Puts a suite's cases to a student's program, and judges what comes back."""

    def __init__(self, suite: Suite, assess: Assess) -> None:
        self._assess = assess
        self._calls = {
            (question.name, case.key): _call(suite, question, case)
            for question in suite.questions
            for case in question.cases
            if not case.test
        }
        self._judged: dict[tuple[str, str, Outcome], Judged] = {}

    def call(self, question: Question, case: Case) -> Call:
        return self._calls[question.name, case.key]

    def run(
        self, questions: Sequence[Question], runner: Runner, host: TestHost
    ) -> dict[str, list[Judged]]:
        """Every public case is answered before any hidden input is sent."""
        done: Done = {question.name: {} for question in questions}
        for cases in _rounds(questions, runner):
            runner.go_to(cases[0][0].name)
            cut_short = self._answer(cases, done, runner, host)
            deserving = [(q, case) for q, case in cut_short if _works(done[q.name].values())]
            self._answer(deserving, done, runner, host)
        return {q.name: [done[q.name][case.key] for case in q.cases] for q in questions}

    def _answer(
        self, cases: list[tuple[Question, Case]], done: Done, runner: Runner, host: TestHost
    ) -> list[tuple[Question, Case]]:
        """Fills in `done`, and gives the cases that ran out of a shortened time limit."""
        cut_short = []
        while cases:
            question, case = cases[0]
            endless = {name for name, so_far in done.items() if _looks_endless(so_far, case.hidden)}
            if case.test:
                judged = [host.run(_hurried(question, endless), case, runner)]
            else:
                calls = [
                    (self._calls[q.name, c.key], _hurried(q, endless).limits)
                    for q, c in itertools.takewhile(lambda pair: not pair[1].test, cases)
                ]
                outcomes = zip(cases, runner.run(calls), strict=False)
                judged = [self._judge(q, c, outcome, runner) for (q, c), outcome in outcomes]
            for (question, case), one in zip(cases, judged, strict=False):
                if question.name in endless and one.result.verdict == "out of time":
                    cut_short.append((question, case))
                    text = f"{one.result.message} It had less time, as no case had passed."
                    one = unanswered(case, "out of time", text)
                done[question.name][case.key] = one
            cases = cases[len(judged) :]
        return cut_short

    def _judge(
        self, question: Question, case: Case, outcome: Outcome | Stopped, runner: Runner
    ) -> Judged:
        """Judging is a pure function, and most students return what someone else has."""
        if isinstance(outcome, Stopped):
            return unanswered(case, outcome.verdict, outcome.text)
        size = len(outcome.value or b"") + len(outcome.output) + len(case.expected)
        if outcome.failure or outcome.changed or size > _SMALL:
            return judge_case(question, case, outcome, runner.program.sources, self._assess)
        key = (question.name, case.key, outcome)
        if key not in self._judged:
            if len(self._judged) >= _REMEMBERED:
                self._judged.clear()
            self._judged[key] = judge_case(question, case, outcome, {}, self._assess)
        return self._judged[key]


def _rounds(questions: Sequence[Question], runner: Runner) -> list[list[tuple[Question, Case]]]:
    """The cases that can be asked together, in an order that runs the program at most twice.

    Secret cases start at the furthest place, which is where the others leave the program.
    """
    rounds: dict[tuple[bool, int, bool], list[tuple[Question, Case]]] = {}
    furthest = max((runner.place_of(question.name) for question in questions), default=0)
    for question in questions:
        place = runner.place_of(question.name)
        for case in _smallest_first(question):
            turn = -1 if case.secret and place == furthest else place
            rounds.setdefault((case.secret, turn, case.hidden), []).append((question, case))
    return [rounds[key] for key in sorted(rounds)]


def _call(suite: Suite, question: Question, case: Case) -> Call:
    names = [name for name in call_names(case.call, case.compare) if name not in case.shown_inputs]
    return Call(
        compile_call(form_call(case.call))
        if case.form
        else compile_call(case.call, case.compare, case.effects, case.stdin),
        case.inputs,
        needs=tuple(name for name in question.needs if name.partition(".")[0] in names),
        # Room for the right answer in its bulkiest form, nested lists of floats.
        cap=2**20 + 16 * len(case.expected) + (len(case.inputs) if case.check else 0),
        output=question.limits.output,
        imports=(*case.imports, *(name for name in names if f"{name}.py" in suite.files)),
        forbid=question.forbid,
        seed=case.seed,
    )


def _smallest_first(question: Question) -> list[Case]:
    """In an order that the YAML's has no part in, so that it changes no grade."""
    return sorted(
        question.cases, key=lambda c: (c.test or "", len(c.inputs), c.inputs[:1000], c.call, c.name)
    )


def _works(done: Collection[Judged]) -> bool:
    return any(one.credit for one in done)


def _looks_endless(done: dict[str, Judged], hidden: bool) -> bool:
    """No case has passed and two have been stopped. The hidden cases get a chance of their own."""
    stops = [one.result for one in done.values() if one.result.verdict in _SLOW_STOPS]
    return len(stops) > 1 and any(s.hidden == hidden for s in stops) and not _works(done.values())


def _hurried(question: Question, endless: set[str]) -> Question:
    if question.name not in endless:
        return question
    time = min(question.limits.time, max(_SHORTEST, _GLANCE * question.limits.time))
    return replace(question, limits=replace(question.limits, time=time))
