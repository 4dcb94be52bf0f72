"""Gradescope's results.json.

Students see part of it at once and may resubmit at will, so that part comes from a run of the
public suite alone. Scores, hints and follow-through can all depend on hidden cases; they come from
a second run, in rows that appear when the grades are published.
"""

import json
from collections.abc import Iterator
from typing import Any

from numgrade.judge.redact import redact
from numgrade.records.result import Result
from numgrade.records.suite import Question, Suite, Written
from numgrade.report.leaderboard import gradescope_entries
from numgrade.report.marking import STATUS_TITLES
from numgrade.report.progress import passes
from numgrade.report.text import notes_text, question_text
from numgrade.report.wording import counted, one_line, visible

Row = dict[str, Any]

UNFINISHED = Result("grader-error")
_MAX_TEXT = 20_000


def results_json(suite: Suite, public: Result = UNFINISHED, full: Result = UNFINISHED) -> bytes:
    """With neither result, the fallback that stands if the grader never finishes."""
    leaderboard = [*gradescope_entries(suite, public, full)]
    doubts = "\n".join(map(one_line, (*full.doubts, *_short_of_memory(full))))
    public, full = redact(public), redact(full)
    if public.status == "graded":
        rows = [*_public_rows(suite, public), *_answer_rows(suite.written, public)]
        rows += (row | {"visibility": "after_published"} for row in _scored_rows(suite, full))
    else:
        rows = list(_scored_rows(suite, public))
    if doubts:
        rows.append(_row("Needs attention (staff only)", False, doubts) | {"visibility": "hidden"})
    document = {
        "score": full.score,
        "output": _summary(suite, public),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "tests": [{"visibility": "visible", **row} for row in rows],
    }
    if leaderboard:
        document["leaderboard"] = leaderboard
    return json.dumps(document, allow_nan=False, indent=1).encode()


def _summary(suite: Suite, public: Result) -> str:
    if public.status == "graded":
        files = "your files" if suite.interface.files else one_line(public.main)
        hidden = counted(sum(question.hidden_count for question in suite.questions), "hidden case")
        text = (
            f"Graded {files}: {passes(suite, public)} "
            f"Your score, which also counts {hidden}, appears when grades are published."
        )
    else:
        text = _not_graded(public)
    return _capped(f"{text}\n\n{notes_text(public.notes)}".strip())


def _short_of_memory(full: Result) -> Iterator[str]:
    for question in full.questions:
        if any(case.verdict == "out of memory" for case in question.cases):
            yield f"{question.name} ran out of memory, and `grade local` may have allowed more."


def _public_rows(suite: Suite, public: Result) -> Iterator[Row]:
    """Without a score, so that Gradescope shows them as passed or failed and adds up nothing."""
    for question, result in zip(suite.public().questions, public.questions, strict=True):
        if question.cases:
            text = question_text(question, result)
            checked = "check of form" if question.form_only else "public cases"
            yield _row(f"{question.name}: {checked}", result.passed, text)


def _answer_rows(written: tuple[Written, ...], public: Result) -> Iterator[Row]:
    for question in written:
        answer = public.answers.get(question.name)
        text = "No answer was found."
        if answer:
            text = f"Found in {one_line(answer.source)}. A person marks it.\n\n{answer.text}"
        yield _row(f"{question.name}: handed in", answer is not None, visible(text).strip())


def _scored_rows(suite: Suite, full: Result) -> Iterator[Row]:
    def scored(question: Question, score: float, passed: bool, text: str) -> Row:
        worth = 0 if question.bonus else question.points
        return _row(question.name, passed, text) | {"score": score, "max_score": worth}

    if full.status != "graded":
        yield from (scored(question, 0, False, _not_graded(full)) for question in suite.questions)
        return
    for question, result in zip(suite.questions, full.questions, strict=True):
        yield scored(question, result.score, result.passed, question_text(question, result))


def _row(name: str, passed: bool, text: str) -> Row:
    return {"name": name, "status": "passed" if passed else "failed", "output": _capped(text)}


def _not_graded(result: Result) -> str:
    return f"{STATUS_TITLES[result.status]}. {visible(result.reason)}"


def _capped(text: str) -> str:
    return text if len(text) <= _MAX_TEXT else f"{text[:_MAX_TEXT]}\n... (cut short)"
