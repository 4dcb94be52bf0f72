"""Accounts as plain text. The terminal uses the same layout and adds colour."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence

from numgrade.records.result import CaseResult, Note, QuestionResult
from numgrade.records.suite import Question
from numgrade.report.account import Account, for_student, gist
from numgrade.report.wording import one_line

Paint = Callable[[str, str], str]
"""Takes a text and its role, such as "hint" or "expected"."""

_LABEL_WIDTH = 10
_NARROWEST = 30


def question_text(question: Question, question_result: QuestionResult) -> str:
    """Every case of `question_result`, without the score. Safe to show: it redacts."""
    account = for_student(question, question_result)
    body = account_lines(account, lambda text, role: text)
    return "\n".join((f"{account.name}: {account.headline}", *body))


def notes_text(notes: Iterable[Note]) -> str:
    return "\n".join(f"- {one_line(str(note))}" for note in notes)


def wrapped(text: str, width: int | None, taken: int = 0) -> str:
    """Breaks long lines between words. `taken` columns of the first are already used."""
    if width is None:
        return text
    wrapper = textwrap.TextWrapper(
        max(width, _NARROWEST), " " * taken, break_long_words=False, break_on_hyphens=False
    )
    return "\n".join(wrapper.fill(line)[taken:] for line in text.split("\n"))


def account_lines(
    account: Account, paint: Paint, *, brief: bool = False, width: int | None = None
) -> Iterator[str]:
    """With `brief`, passed cases are left out and only the first failure is given in full."""
    if account.hint:
        yield paint(wrapped(f"Hint: {account.hint}", width), "hint")
    for finding in account.findings:
        yield paint(wrapped(f"Found: {finding.text}", width), "hint")
        yield from (
            f"  {line}" for line in _detail_lines(finding.example, paint, width and width - 2)
        )
    for remark in account.remarks:
        yield wrapped(remark, width)
    first = None
    for case in account.cases:
        if case.verdict == "passed":
            if not brief:
                yield f"{case.name}: {paint('passed', 'passed')}"
        elif brief and first:
            yield _case_line(case, paint, case.diagnosis or gist(case), width)
        else:
            first = case
            yield _case_line(case, paint, case.diagnosis, width)
            for line in _case_body(account, case, paint, width and width - 2):
                yield textwrap.indent(line, "  ")


def _case_line(case: CaseResult, paint: Paint, cause: str, width: int | None) -> str:
    cause = wrapped(cause, width, len(f"{case.name}: {case.verdict}. "))
    return f"{paint(case.name, 'name')}: {paint(case.verdict, 'failed')}. {cause}".rstrip()


def _case_body(
    account: Account, case: CaseResult, paint: Paint, width: int | None
) -> Iterator[str]:
    if case.message:
        yield wrapped(case.message, width)
    yield from _detail_lines(account.details(case), paint, width)


def _detail_lines(
    details: Sequence[tuple[str, str, str]], paint: Paint, width: int | None
) -> Iterator[str]:
    labels = [f"  {label} =" if role == "input" else label for role, label, _ in details]
    margin = max([_LABEL_WIDTH, *(len(label) + 1 for label in labels)])
    for label, (role, _, value) in zip(labels, details, strict=True):
        text = wrapped(value, width and width - margin)
        for number, line in enumerate(text.split("\n")):
            yield paint(("" if number else label).ljust(margin), "label") + paint(line, role)
