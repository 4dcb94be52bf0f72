"""A run of the public cases as JSON. Scripts depend on these keys: add some, but change none."""

import json

from numgrade.records.result import CaseResult, Finding, Result
from numgrade.records.suite import Suite
from numgrade.report.progress import progress


def result_json(suite: Suite, result: Result) -> str:
    """One line of ASCII, which no console encoding can damage. Every key is always present."""
    run = progress(suite, result)
    questions = [
        {
            "name": question.name,
            "passed": question.passed,
            "score": question.score,
            "max_score": account.points,
            "form_only": account.form_only,
            "hint": question.hint,
            "findings": [_finding(finding) for finding in question.findings],
            "failed_helpers": question.failed_helpers,
            "cases": [_case(case) for case in question.cases],
        }
        for question, account in zip(result.questions, run.accounts, strict=True)
    ]
    return json.dumps(
        {
            "assignment": suite.name,
            "file": result.main,
            "status": result.status,
            "reason": result.reason,
            "passed": run.passed,
            "score": run.score if result.status == "graded" else None,
            "max_score": run.points,
            "hidden_cases": run.hidden_count,
            "hidden_points": run.hidden_points,
            "questions": questions,
            "blank_answers": run.blank,
            "notes": [{"text": n.text, "source": n.source, "line": n.line} for n in result.notes],
            "warnings": run.warnings,
        }
    )


def _finding(finding: Finding) -> dict[str, object]:
    example = {label: text for _, label, text in finding.example}
    return {"kind": finding.kind, "text": finding.text, "example": example}


def _case(case: CaseResult) -> dict[str, object]:
    keys = ("name", "verdict", "diagnosis", "message", "returned", "traceback", "output", "changed")
    return {key: getattr(case, key) for key in (*keys, "measured")}
