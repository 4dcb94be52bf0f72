"""The checks that `grade verify` runs and `grade build` insists on."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial

from numgrade.compiler.evaluator import ReferenceEvaluator
from numgrade.engine.canary import grade_reference
from numgrade.engine.grader import Grader
from numgrade.intake.work import take_in
from numgrade.judge.mistakes import matching_mistakes
from numgrade.judge.score import score
from numgrade.judge.verdicts import Judged, judge_case
from numgrade.records.result import CaseResult, Result, Verdict
from numgrade.records.suite import Case, Mistake, Question, Suite
from numgrade.sandbox.pool import Sandbox
from numgrade.spec.assignment import Assignment
from numgrade.spec.problems import Address
from numgrade.verify.fairness import unannounced
from numgrade.verify.margins import Margin, margins, zero_would_pass
from numgrade.verify.stability import unstable_cases
from numgrade.wire.messages import Failure, Outcome

_UNSTABLE = {
    "chance": (
        "the reference is not deterministic: the answer depends on a global random generator, so a "
        "right solution that draws in another order cannot match. Pass the random numbers in, "
        "give a seed in the starter, or "
        'use "check" or "measure".'
    ),
    "rounding": (
        "the answer is unstable: a rounding-sized change of the inputs moves it outside the "
        "tolerance, so right solutions will disagree. Look for ties or ill-conditioning."
    ),
    "whole numbers": (
        "the answer is unstable if its whole-number inputs change by a rounding error. "
        "Look for ties, unless those are labels or indices."
    ),
}


@dataclass
class Findings:
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    margins: list[Margin] = field(default_factory=list)


def wrong_grades(assignment: Assignment, suite: Suite, sandbox: Sandbox) -> list[str]:
    """The errors that `grade batch` refuses to grade with."""
    return _try_solutions(assignment, suite, sandbox)[0]


def grade_starter(suite: Suite, sandbox: Sandbox) -> Result:
    return Grader(suite, sandbox).trial(take_in(suite.interface.starter, suite))[0]


def _try_solutions(
    assignment: Assignment, suite: Suite, sandbox: Sandbox
) -> tuple[list[str], list[dict[str, list[Judged]]]]:
    """Where the reference or an accepted solution loses marks or the starter earns some.

    Also gives each accepted solution's judged cases.
    """
    errors, accepted = [], []
    grader = Grader(suite, sandbox)

    def require_full_marks(name: str, result: Result) -> None:
        if result.status != "graded":
            errors.append(f"{assignment.folder / name}: {result.reason}")
        for question, outcome in zip(suite.questions, result.questions, strict=False):
            for case, one in zip(question.cases, outcome.cases, strict=True):
                if one.verdict != "passed":
                    text = f"{name} fails ({one.verdict}). {one.message or one.diagnosis}"
                    errors.append(_about(assignment, question.name, case, text))

    require_full_marks("the reference, run again,", grade_reference(suite, sandbox))
    for name, files in assignment.accepted().items():
        result, judged = grader.trial(take_in(files, suite))
        require_full_marks(name, result)
        accepted += [judged] if judged else []

    starter = grade_starter(suite, sandbox)
    for question, earned in zip(suite.questions, starter.questions, strict=False):
        free = [float(case.free) for case in question.cases]
        if earned.score > (score(question, free) if any(free) else 0):
            text = f"the untouched starter earns {earned.score:g} on {earned.name}"
            errors.append(assignment.problems.at(("questions", earned.name), text))
    return errors, accepted


def _about(assignment: Assignment, question: str, case: Case, text: str) -> str:
    address = ("questions", question, "hidden" if case.hidden else "public", case.name)
    return assignment.problems.at(address, f'{question}, case "{case.name}": {text}')


def verify(assignment: Assignment, suite: Suite, sandbox: Sandbox) -> Findings:
    errors, accepted = _try_solutions(assignment, suite, sandbox)
    findings = Findings(errors)
    at, about = assignment.problems.at, partial(_about, assignment)
    for question in suite.questions:
        findings.errors += (at(*fault) for fault in _mistake_faults(question))
        if all(c.hidden or c.form for c in question.cases) and not suite.reads_variables(question):
            text = f"{question.name} has no public case, so students cannot check it"
            findings.warnings.append(at(("questions", question.name), text))
        for case, kinds in unannounced(question):
            text = f"{' and '.join(kinds)}, and no public case is like that."
            advice = "Add one, with `weight: 0` if it should carry no points."
            findings.warnings.append(about(question.name, case, f"{text} {advice}"))
        for case in filter(zero_would_pass, question.cases):
            findings.warnings.append(about(question.name, case, "zero would pass. Lower atol."))

    with ReferenceEvaluator(assignment, suite, sandbox) as evaluator:
        for name, case, cause in unstable_cases(suite, evaluator):
            kind = findings.warnings if cause == "whole numbers" else findings.errors
            kind.append(about(name, case, _UNSTABLE[cause]))

    findings.margins = list(margins(suite, accepted))
    for margin in (margin for margin in findings.margins if margin.unfair):
        findings.warnings.append(
            about(margin.question, margin.case, f"thin margin: {margin.advice()}")
        )
    return findings


def _mistake_faults(question: Question) -> Iterator[tuple[Address, str]]:
    for index, mistake in enumerate(question.mistakes):
        address = ("questions", question.name, "mistakes", index)
        if not any(c.weight or c.part_of for c in question.cases if c.key in mistake.failed):
            yield (
                address,
                f"the mistake {mistake.name} loses no marks. Add a case with a call that shows it.",
            )
            continue
        for other in matching_mistakes(question, _as_judged(question, mistake)):
            if other.hint != mistake.hint:
                text = f"the mistakes {mistake.name} and {other.name} cannot be told apart"
                yield address, f"{text}. Give them one hint, or add a case where they differ."


def _as_judged(question: Question, mistake: Mistake) -> list[Judged]:
    """What a student who makes the mistake would return."""
    judged = []
    for case in question.cases:
        value = mistake.failed.get(case.key, case.expected) or None
        raised = "" if case.key in mistake.failed else case.raises or ""
        if case.check or case.form:
            verdict: Verdict = "wrong answer" if case.key in mistake.failed else "passed"
            judged.append(
                Judged(CaseResult(case.name, case.hidden, verdict if value else "error"), value)
            )
            continue
        outcome = Outcome(value, None if value else Failure((raised,), ""))
        judged.append(judge_case(question, case, outcome, {}, diagnosed=False))
    return judged
