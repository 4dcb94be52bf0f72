"""What there is to say about the part of a grade that people and the late policy decide."""

from collections.abc import Iterator

from msgspec import Struct

from numgrade.records.grade import Grade
from numgrade.records.result import Answer, Status
from numgrade.records.suite import Written
from numgrade.report.wording import counted, decimal, visible

STATUS_TITLES: dict[Status, str] = {
    "graded": "Graded",
    "missing": "Nothing was handed in",
    "unreadable": "The work could not be read",
    "ambiguous": "It is not clear which file to grade",
    "grader-error": "Not graded yet",
}


class WrittenAccount(Struct, frozen=True):
    name: str
    score: float | None
    """None while it waits for a person."""
    points: float
    headline: str
    text: str
    met: tuple[str, ...]
    """The rubric items that were met. The others would give the answer away."""


def written_account(written: Written, grade: Grade) -> WrittenAccount:
    answer = grade.result.answers.get(written.name) if grade.result else None
    score = grade.scores.get(written.name)
    met = {
        i for m in grade.marks if (m.kind, m.question) == ("rubric", written.name) for i in m.items
    }
    return WrittenAccount(
        written.name,
        score,
        written.points,
        "no answer found" if answer is None else "not marked yet" if score is None else "marked",
        visible((answer or Answer()).text).strip(),
        tuple(
            f"{item.text} ({counted(item.points, 'point')})"
            for number, item in enumerate(written.rubric)
            if number in met
        ),
    )


def staff_remarks(grade: Grade) -> dict[str, tuple[str, ...]]:
    """Comments and overrides by question; under "", those on the whole grade."""
    remarks: dict[str, tuple[str, ...]] = {}
    for mark in grade.marks:
        if mark.kind == "override" and mark.points is not None:
            text = f"Staff set {'this' if mark.question else 'the'} score to {decimal(mark.points)}"
            text += f": {mark.text}" if mark.text else "."
        elif mark.kind == "comment":
            text = mark.text
        else:
            continue
        remarks[mark.question] = (*remarks.get(mark.question, ()), visible(text))
    return remarks


def adjustments(grade: Grade) -> Iterator[str]:
    """Why the score is not simply what the questions earned."""
    if grade.days_late:
        cost = f"{counted(grade.penalty, 'point')} taken off" if grade.penalty else "no penalty"
        yield f"Handed in {counted(grade.days_late, 'day')} late: {cost}."
    if grade.unmarked:
        yield f"Not in the score yet: {counted(grade.unmarked, 'point')} for a person to mark."
