"""Leaderboards: the page that may be published, and the entries that Gradescope shows."""

from bisect import bisect_left
from collections.abc import Iterator
from pathlib import Path

from numgrade.records.grade import Grade
from numgrade.records.result import Result
from numgrade.records.suite import Check, Question, Suite
from numgrade.report.files import SHARED, replacing
from numgrade.report.html import HELPERS
from numgrade.templating import render

LEADERBOARD = "leaderboard.html"


class Leaderboard:
    """The page. It holds only pseudonyms and figures, so that nothing else can be published."""

    def __init__(self, suite: Suite) -> None:
        self._title = suite.title
        self._boards = [(question, dict[str, float]()) for question in _with_boards(suite)]

    def add(self, grade: Grade) -> None:
        for question, figures in self._boards:
            overridden = grade.mark("override") or grade.mark("override", question.name)
            if grade.result and not overridden:
                found = _figure(question, grade.result, hidden=_measured(question)[-1][0])
                if found is not None:
                    figures[grade.pseudonym] = found

    def write(self, folder: Path) -> None:
        if self._boards:
            boards = [(q.name, _check(q), _ranked(q, figures)) for q, figures in self._boards]
            page = render("term/leaderboard.html", **HELPERS, title=self._title, boards=boards)
            with replacing(folder / LEADERBOARD, SHARED) as file:
                file.write(page.encode())


def gradescope_entries(suite: Suite, public: Result, full: Result) -> Iterator[dict[str, object]]:
    """Gradescope's entries, from public cases if there are any: students see them at each try."""
    for question in _with_boards(suite):
        hidden = _measured(question)[0][0]
        if (found := _figure(question, full if hidden else public, hidden)) is not None:
            order = "asc" if _check(question).at_most else "desc"
            yield {"name": question.name, "value": found, "order": order}


def _with_boards(suite: Suite) -> list[Question]:
    return [q for q in suite.questions if q.leaderboard and _measured(q)]


def _measured(question: Question) -> list[tuple[bool, str, Check]]:
    """The cases that have a measure, public ones first."""
    return [(c.hidden, c.name, c.check) for c in question.cases if c.check and c.check.measure]


def _check(question: Question) -> Check:
    return _measured(question)[0][2]


def _figure(question: Question, result: Result, hidden: bool) -> float | None:
    """The mean measure of the hidden or the public cases; None unless each has one of its own.

    Student code has a hand in it, so it is cut to four digits, which can carry little else.
    """
    figures = {
        case.name: case.measured
        for found in result.questions
        for case in found.cases
        if found.name == question.name and case.hidden == hidden and not case.followed_through
        if case.measured is not None
    }
    wanted = [name for is_hidden, name, _ in _measured(question) if is_hidden == hidden]
    if not figures.keys() >= set(wanted):
        return None
    mean = float(f"{sum(figures[name] / len(wanted) for name in wanted):.4g}")
    return mean if abs(mean) < float("inf") else None


def _ranked(question: Question, figures: dict[str, float]) -> list[tuple[int, str, float]]:
    """Place, pseudonym and figure. Ties share a place, and are in the order of pseudonyms."""
    sign = 1 if _check(question).at_most else -1
    order = sorted((sign * figure, name) for name, figure in figures.items())
    return [(bisect_left(order, (key, "")) + 1, name, figures[name]) for key, name in order]
