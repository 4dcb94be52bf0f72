"""Moves a question whose public cases fail at its place to one where they do better.

Only public cases choose, so `grade local` and the batch always choose alike.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from numgrade.engine.cases import CaseRunner
from numgrade.engine.tests import TestHost
from numgrade.judge.verdicts import Judged
from numgrade.records.result import Note
from numgrade.records.suite import Question
from numgrade.sandbox.runner import Runner


def judge_at_best_places(
    questions: Sequence[Question], case_runner: CaseRunner, runner: Runner, host: TestHost
) -> tuple[dict[str, list[Judged]], list[Note]]:
    """The judged cases by question, and a note on each question that was moved."""
    judged = case_runner.run(questions, runner, host)
    best = {q.name: _public_passes(judged[q.name]) for q in questions}
    failing = [q for q in questions if _may_do_better(q, judged[q.name], runner)]
    if not failing:
        return judged, []

    # Both may have seen a hidden input.
    runner.close()
    host.close()
    first = dict(runner.places)
    passes = {}
    tries = ((place, q) for q in failing for place in runner.program.places[q.name][1:])
    for place, question in sorted(tries, key=lambda pair: pair[0]):
        runner.places[question.name] = place
        public = replace(question, cases=tuple(c for c in question.cases if not c.hidden))
        passes[question.name, place] = _public_passes(
            case_runner.run([public], runner, host)[question.name]
        )
    for question in failing:
        places = runner.program.places[question.name]
        passes[question.name, places[0]] = best[question.name]
        runner.places[question.name] = max(places, key=lambda p: passes[question.name, p])
    moved = [q for q in failing if runner.places[q.name] != first[q.name]]
    judged |= case_runner.run(moved, runner, host)
    return judged, [note for question in moved for note in _told(question, first, runner)]


def _public_passes(judged: list[Judged]) -> int:
    return sum(one.passed for one in judged if not one.result.hidden)


def _may_do_better(question: Question, judged: list[Judged], runner: Runner) -> bool:
    failed = any(not one.passed and not one.result.hidden for one in judged)
    return failed and len(runner.program.places.get(question.name, ())) > 1


def _told(question: Question, first: dict[str, int], runner: Runner) -> Iterator[Note]:
    place = runner.places[question.name]
    if place < first[question.name]:
        step = runner.steps[place]
        text = f"{question.name} was judged before this statement, which changes what it uses."
        yield Note(text, step.source, step.line)
