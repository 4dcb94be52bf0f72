"""What there is to say about the part of a grade that people and the late policy decide."""

from collections.abc import Iterator

from msgspec import Struct

from numgrade.records.grade import CodeLine, Grade, Mark
from numgrade.records.result import Answer, Status
from numgrade.records.suite import RubricItem, Written
from numgrade.report.wording import counted, decimal, visible
from numgrade.store.standing import is_set_aside

STATUS_TITLES: dict[Status, str] = {
    "graded": "Graded",
    "missing": "Nothing was handed in",
    "unreadable": "The work could not be read",
    "ambiguous": "It is not clear which file to grade",
    "grader-error": "Not graded yet",
}


class WrittenAccount(Struct, frozen=True):
    """One written answer and its mark, as a report tells them."""

    name: str
    score: float | None
    """None while it waits for a person."""
    points: float
    headline: str
    text: str
    rubric: tuple[tuple[RubricItem, bool], ...]
    """Each item as the marker saw it, and whether it was met. Empty until it is marked."""


def written_account(written: Written, grade: Grade) -> WrittenAccount:
    answer = grade.result.answers.get(written.name) if grade.result else None
    score, mark = grade.scores.get(written.name), grade.mark("rubric", written.name)
    headline = (
        "no answer found" if answer is None else "not marked yet" if score is None else "marked"
    )
    rubric: tuple[tuple[RubricItem, bool], ...] = ()
    if mark:
        items = mark.basis.rubric if mark.basis else written.rubric
        rubric = tuple((item, number in mark.items) for number, item in enumerate(items))
    return WrittenAccount(
        written.name,
        score,
        written.points,
        "to be marked again" if mark in grade.stale else headline,
        visible((answer or Answer()).text).strip(),
        rubric,
    )


def staff_comments(grade: Grade) -> dict[str, tuple[str, ...]]:
    """Comments and the reasons for overrides by question; under "", those on the whole grade."""
    comments: dict[str, tuple[str, ...]] = {}
    for mark in grade.marks:
        if mark.kind == "override" and not is_set_aside(mark, grade.result):
            score = grade.scores.get(mark.question) if mark.question else grade.score
            if score is None:
                continue
            text = f"Staff set {'this' if mark.question else 'the'} score to {decimal(score)}"
            text += f": {mark.text}" if mark.text else "."
        elif mark.kind == "comment" and not mark.line:
            text = mark.text
        else:
            continue
        comments[mark.question] = (*comments.get(mark.question, ()), visible(text))
    return comments


def line_comments(grade: Grade) -> list[tuple[CodeLine, Mark]]:
    """In the order of the files."""
    placed = [(mark.line, mark) for mark in grade.marks if mark.line]
    return sorted(placed, key=lambda p: (p[0].file, len(p[0].cell), p[0].cell, p[0].number))


def adjustments(grade: Grade) -> Iterator[str]:
    """Why the score is not simply what the questions earned."""
    if grade.days_late:
        spent = f", with {counted(grade.slip_days, 'slip day')} spent" if grade.slip_days else ""
        late = f"{counted(grade.days_late, 'day')} late{spent}"
        yield f"Handed in {late}: {_cost_of_lateness(grade)}."
    if grade.unmarked:
        yield f"Not in the score yet: {counted(grade.unmarked, 'point')} for a person to mark."
    if grade.provisional:
        yield "This score may change: the staff have yet to look at a mark again."
    if grade.pseudonym and grade.status == "graded":
        yield f"On the leaderboard you are {grade.pseudonym}."


def _cost_of_lateness(grade: Grade) -> str:
    full = counted(grade.full_penalty, "point")
    if not grade.full_penalty:
        return "no penalty"
    if grade.penalty == grade.full_penalty:
        return f"{full} taken off"
    if grade.unmarked:
        return f"that costs {full}, which will come off as the rest is marked"
    return f"that costs {full}, but a score does not fall below 0"
