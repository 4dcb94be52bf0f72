"""What there is to say about a run of the public cases as a whole."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from msgspec import Struct

from numgrade.errors import listed
from numgrade.records.result import Result
from numgrade.records.suite import Question, Suite
from numgrade.report.account import Account, for_student
from numgrade.report.wording import counted, decimal


class Progress(Struct, frozen=True):
    passed: bool
    """Whether the work could be read and every case that was run passed."""
    score: float
    points: float
    """What the public cases of the questions that were run are worth."""
    headline: str
    accounts: tuple[Account, ...]
    remarks: tuple[str, ...]
    hidden_count: int
    hidden_points: float
    blank: tuple[str, ...]
    """Written questions with no answer."""
    warnings: tuple[str, ...]


def progress(suite: Suite, result: Result) -> Progress:
    """`result` may hold only some of the suite's questions."""
    by_name = {question.name: question for question in suite.questions}
    graded = result.status == "graded"
    questions = [by_name[q.name] for q in result.questions] if graded else list(suite.questions)
    points = round(sum(q.public_points for q in questions if not q.bonus), 6)
    blank = tuple(w.name for w in suite.written if w.name not in result.answers)
    whole = len(questions) == len(suite.questions)
    worth = f": {decimal(result.score)} of {counted(points, 'point')}"
    return Progress(
        passed=result.passed,
        score=result.score,
        points=points,
        headline=passes(suite, result, worth if points or result.score else ""),
        accounts=tuple(for_student(by_name[q.name], q) for q in result.questions),
        remarks=(*_fix_first(result), *_still_to_come(questions, blank if whole else ())),
        hidden_count=sum(q.hidden_count for q in questions),
        hidden_points=round(sum(q.hidden_points for q in questions), 6),
        blank=blank,
        warnings=tuple(_other_versions(suite.versions, result.provenance.libraries)),
    )


def passes(suite: Suite, result: Result, worth: str = "") -> str:
    """How many public cases and checks of form passed. `worth` follows the count of cases."""
    form_only = {question.name for question in suite.questions if question.form_only}
    forms = [q.passed for q in result.questions if q.name in form_only]
    cases = [
        c.verdict == "passed" for q in result.questions if q.name not in form_only for c in q.cases
    ]
    sentences = []
    if cases or not forms:
        sentences.append(f"{sum(cases)} of {counted(len(cases), 'public case')} passed{worth}.")
    if forms:
        sentences.append(
            f"{sum(forms)} of {counted(len(forms), 'check')} of form passed. "
            "A wrong value of the right form passes too."
        )
    return " ".join(sentences)


def _fix_first(result: Result) -> Iterator[str]:
    waiting = {q.name: q.failed_helpers for q in result.questions if q.failed_helpers}
    for helper in dict.fromkeys(helper for helpers in waiting.values() for helper in helpers):
        if helper not in waiting:
            users = [name for name, helpers in waiting.items() if helper in helpers]
            yield f"Fix {helper} first: {listed(users)} build{'s' * (len(users) == 1)} on it."


def _still_to_come(questions: list[Question], blank: tuple[str, ...]) -> Iterator[str]:
    if count := sum(question.hidden_count for question in questions):
        worth = counted(sum(question.hidden_points for question in questions), "more point")
        yield f"{counted(count, 'hidden case')}, worth {worth}, will be run after you hand in."
    if blank:
        yield f"Written answers still blank: {', '.join(blank)}."


def _other_versions(wanted: dict[str, str], recorded: dict[str, str]) -> Iterator[str]:
    for key, name in (("numpy", "NumPy"), ("scipy", "SciPy")):
        major = wanted.get(key, "").partition(".")[0]
        found = recorded.get(key) or _installed_version(key)
        if major and found and found.partition(".")[0] != major:
            yield (
                f"You have {name} {found}, but the assignment was made with {wanted[key]}, "
                f'so results may differ. Run: pip install "{key}=={major}.*"'
            )


def _installed_version(package: str) -> str:
    """Read from a folder's name: importing importlib.metadata would slow `grade local`."""
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        return ""
    records = Path(spec.origin).parents[1].glob(f"{package}-*.dist-info")
    return next((record.stem.partition("-")[2] for record in records), "")
