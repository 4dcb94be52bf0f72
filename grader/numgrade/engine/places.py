"""Second tries for questions whose public cases fail: at other places, and as Jupyter runs cells.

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

Tried = tuple[dict[str, list[Judged]], list[Note]]
"""The judged cases by question, and notes on how the program was run for them."""


def judge_best_run(
    questions: Sequence[Question], case_runner: CaseRunner, runner: Runner, host: TestHost
) -> Tried:
    """Judges the questions on the run of the program in which most public cases pass.

    A cell first goes on after an error, which may be one that the student never met.
    """
    usual = dict(runner.places)
    judged, notes = _at_best_places(questions, case_runner, runner, host)
    cases = [one for each in judged.values() for one in each]
    if not _fails_in_public(cases) or not (unreached := unreached_in_jupyter(runner)):
        return judged, notes

    runner.forget()
    host.close()
    before = runner.places, runner.omitted
    runner.places, runner.omitted = usual, runner.omitted | unreached
    again, more = _at_best_places(questions, case_runner, runner, host)
    if sum(map(_public_passes, again.values())) <= _public_passes(cases):
        runner.forget()
        runner.places, runner.omitted = before
        return judged, notes
    cells = dict.fromkeys(runner.steps[index].source for index in sorted(unreached))
    return again, more + [Note("As in Jupyter, its error ended this cell.", cell) for cell in cells]


def unreached_in_jupyter(runner: Runner) -> set[int]:
    """The steps that answers may need, and which an error in their cell keeps from running."""
    failed = {index for index, _ in runner.failures}
    ended = set(runner.program.broken_cells)
    unreached = set()
    for index, step in enumerate(runner.steps[: runner.end]):
        if step.needed and not step.defines and step.source in ended:
            unreached.add(index)
        elif index in failed and step.source != runner.program.modules[0].path:
            ended.add(step.source)
    return unreached


def _at_best_places(
    questions: Sequence[Question], case_runner: CaseRunner, runner: Runner, host: TestHost
) -> Tried:
    judged = case_runner.run(questions, runner, host)
    best = {q.name: _public_passes(judged[q.name]) for q in questions}
    failing = [q for q in questions if _may_do_better(q, judged[q.name], runner)]
    if not failing:
        return judged, []

    # Both may have seen a hidden input.
    runner.forget()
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


def _fails_in_public(judged: list[Judged]) -> bool:
    return any(not one.passed and not one.result.hidden for one in judged)


def _may_do_better(question: Question, judged: list[Judged], runner: Runner) -> bool:
    return _fails_in_public(judged) and len(runner.program.places.get(question.name, ())) > 1


def _told(question: Question, first: dict[str, int], runner: Runner) -> Iterator[Note]:
    place = runner.places[question.name]
    if place < first[question.name]:
        step = runner.steps[place]
        text = f"{question.name} was judged before this statement, which changes what it uses."
        yield Note(text, step.source, step.line)
