"""Each known mistake's values."""

from collections.abc import Sequence

from msgspec.structs import replace

from numgrade.compiler.cases import assessor
from numgrade.compiler.evaluator import Fault, why
from numgrade.compiler.inputs import Inputs
from numgrade.judge.verdicts import judge_case
from numgrade.records.suite import Case, Mistake, Question
from numgrade.sandbox.meter import Stopped
from numgrade.spec.assignment import Assignment
from numgrade.spec.expressions import call_names
from numgrade.spec.plan import relative_name
from numgrade.spec.problems import Address
from numgrade.spec.schema import MistakeSpec
from numgrade.text import python_text
from numgrade.wire.messages import Call, Outcome
from numgrade.wire.program import marshalled


def compile_mistake(
    spec: MistakeSpec,
    address: Address,
    question: Question,
    cases: Sequence[tuple[Case, Inputs]],
    needs: tuple[str, ...],
) -> Mistake:
    """`needs` are all the names that questions ask for, which a mistake's file may use."""
    failed: dict[str, bytes | None] = {}
    outcomes = []
    prelude = (
        _prelude(cases[0][1].evaluator.assignment, spec.file, address)
        if spec.file and cases
        else b""
    )
    for case, inputs in cases:
        assignment = inputs.evaluator.assignment
        like = spec.like and assignment.outline.qualified(spec.like, inputs.case.given)
        text = _in_place(like, question, case, assignment)
        values = inputs.named(
            (*call_names(text, case.compare), *(case.shown_inputs if case.effects else ()))
        )
        call: Call = inputs.evaluator.call(text, values, case)
        if prelude:
            call = replace(call, prelude=prelude, needs=(*call.needs, *needs))
        outcome = inputs.evaluator.run(call, question.limits)
        if isinstance(outcome, Stopped):
            raise Fault(address, f'this mistake does not finish in case "{case.name}". {outcome}')
        outcomes.append(outcome)
        plain = Outcome(outcome.value, outcome.failure)
        assess = assessor(inputs.evaluator)
        if not judge_case(question, case, plain, {}, assess, diagnosed=False).passed:
            failed[case.key] = outcome.value
    if outcomes and all(outcome.value is None for outcome in outcomes):
        text = "this mistake gives no value in any case, so it looks like any other error"
        raise Fault(address, f"{text}: {why(outcomes[0])}")
    return Mistake(str(spec.file or spec.like), spec.hint, failed)


def _in_place(like: str | None, question: Question, case: Case, assignment: Assignment) -> str:
    """The case's call, as someone who makes the mistake would answer it.

    In a question about a variable, `like` is that variable's value. A public case that asks only
    for its length must get only the length, since students are given what public cases return.
    """
    name = assignment.spec.questions[question.name].call or question.name
    if like and case.call != name and assignment.outline.is_variable(name):
        return f"(lambda {name}: ({case.call}))(({like}))"
    return like or case.call


def mistake_source(assignment: Assignment, file: str) -> str:
    name = relative_name(file)
    content = assignment.mistakes.get(name) or assignment.mistakes.get(name.rpartition("/")[2], b"")
    return python_text(content, file)


def _prelude(assignment: Assignment, file: str, address: Address) -> bytes:
    try:
        return marshalled(mistake_source(assignment, file), file, "exec")
    except SyntaxError as error:
        raise Fault(address, f"{file}, line {error.lineno}: {error.msg}") from None
