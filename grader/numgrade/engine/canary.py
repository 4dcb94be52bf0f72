"""Grades the reference as if it were a student's, to show that full marks can be had."""

from msgspec.structs import replace

from numgrade.engine.grader import Grader
from numgrade.engine.reference import reference_programs
from numgrade.errors import GraderError
from numgrade.intake.work import take_in
from numgrade.records.result import Result
from numgrade.records.submission import Work
from numgrade.records.suite import Suite
from numgrade.sandbox.pool import Sandbox


def unrestricted(suite: Suite) -> Suite:
    """The suite as the reference faces it: nothing is forbidden, and nothing is tried twice."""
    questions = tuple(replace(q, forbid=(), builds_on=(), mistakes=()) for q in suite.questions)
    return replace(suite, questions=questions, forbid=())


def grade_reference(suite: Suite, sandbox: Sandbox) -> Result:
    work = Work("graded", programs=reference_programs(suite))
    return Grader(unrestricted(suite), sandbox).trial(work)[0]


def needs_its_demonstrations(suite: Suite, sandbox: Sandbox) -> bool:
    """Whether the reference loses marks without the top-level code that seems to be spare.

    It is read as a student's work is, with no look into the modules that are provided.
    """
    assert suite.reference
    own = {path: data for path, data in suite.reference.files.items() if path not in suite.files}
    free = unrestricted(suite)
    work = take_in(own, free, suite.reference.main)
    return work.abridged and not Grader(free, sandbox).trial(work)[0].passed


def require_gradable(suite: Suite, sandbox: Sandbox) -> None:
    """What stops the reference in this sandbox would otherwise become every student's zero."""
    result = grade_reference(suite, sandbox)
    for question in result.questions:
        for case in (case for case in question.cases if case.verdict != "passed"):
            cause = " ".join([case.message or case.diagnosis, *map(str, result.notes[:1])])
            raise GraderError(
                f'The reference itself fails {question.name}, case "{case.name}", in the sandbox '
                f"({case.verdict}), so nobody can be graded fairly. {cause}\n"
                "Raise `limits` if it ran out, and check the assignment with `grade verify`."
            )
