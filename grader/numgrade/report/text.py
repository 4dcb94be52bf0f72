"""Accounts as plain text. The terminal uses the same layout and adds colour."""

import textwrap
from collections.abc import Callable, Iterable, Iterator

from numgrade.records.result import Note, QuestionResult
from numgrade.records.suite import Question
from numgrade.report.account import Account, CaseAccount, Detail, for_student
from numgrade.report.wording import one_line

Paint = Callable[[str, str], str]
"""Takes a text and its role, such as "hint" or "expected"."""

_LABEL_WIDTH = 10


def question_text(question: Question, question_result: QuestionResult) -> str:
    """Every case of `question_result`, without the score. Safe to show: it redacts."""
    account = for_student(question, question_result)
    body = account_lines(account, lambda text, role: text)
    return "\n".join((f"{account.name}: {account.headline}", *body))


def notes_text(notes: Iterable[Note]) -> str:
    return "\n".join(f"- {one_line(str(note))}" for note in notes)


def account_lines(account: Account, paint: Paint, *, brief: bool = False) -> Iterator[str]:
    """With `brief`, passed cases are left out and only the first failure is given in full."""
    if account.hint:
        yield paint(f"Hint: {account.hint}", "hint")
    yield from account.remarks
    first = None
    for case in account.cases:
        if case.verdict == "passed":
            if not brief:
                yield f"{case.name}: {paint('passed', 'passed')}"
        elif brief and first:
            yield _case_line(case, paint, case.diagnosis or textwrap.shorten(case.message, 160))
        else:
            first = case
            yield _case_line(case, paint, case.diagnosis)
            for line in _case_body(case, paint):
                yield textwrap.indent(line, "  ")


def _case_line(case: CaseAccount, paint: Paint, cause: str) -> str:
    return f"{paint(case.name, 'name')}: {paint(case.verdict, 'failed')}. {cause}".rstrip()


def _case_body(case: CaseAccount, paint: Paint) -> Iterator[str]:
    if case.message:
        yield case.message
    for detail in case.details:
        yield from _detail_lines(detail, paint)


def _detail_lines(detail: Detail, paint: Paint) -> Iterator[str]:
    label = f"  {detail.label} =" if detail.kind == "input" else detail.label
    label = f"{label} ".ljust(_LABEL_WIDTH)
    for line in detail.text.split("\n"):
        yield paint(label, "label") + paint(line, detail.kind)
        label = " " * len(label)
