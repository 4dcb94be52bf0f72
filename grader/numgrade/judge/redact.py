"""The part of a result that its student may see."""

from msgspec.structs import replace

from numgrade.records.result import CaseResult, QuestionResult, Result

_GRADER_ERROR = "The grader could not finish. This is not a zero; the course staff will see to it."


def redact(result: Result) -> Result:
    """On hidden cases, keep only words that the grader or the instructor chose."""
    return replace(
        result,
        reason=_GRADER_ERROR if result.status == "grader-error" else result.reason,
        questions=tuple(map(_redact_question, result.questions)),
        doubts=(),
    )


def _redact_question(question: QuestionResult) -> QuestionResult:
    hidden = (
        CaseResult(
            f"hidden case {number}",
            hidden=True,
            verdict=case.verdict,
            diagnosis=case.diagnosis,
            followed_through=case.followed_through,
            changed=case.changed,
            credit=case.credit,
        )
        for number, case in enumerate((c for c in question.cases if c.hidden), 1)
    )
    public = (case for case in question.cases if not case.hidden)
    findings = tuple(replace(finding, like="") for finding in question.findings)
    return replace(question, cases=(*public, *hidden), wrong_answer="", findings=findings)
