"""A mark, as a line of a student's history."""

from numgrade.records.grade import Mark
from numgrade.report.wording import counted, decimal, listed, visible


def describe(mark: Mark) -> str:
    subject, text = mark.question or "the whole grade", visible(mark.text)
    if mark.kind == "choice":
        return f"Chose {text} to be graded."
    if mark.kind == "comment":
        return f"Commented on {subject}: {text}" if text else f"Withdrew the comment on {subject}."
    if mark.points is None:
        return f"Withdrew the {'mark for' if mark.kind == 'rubric' else 'override of'} {subject}."
    if mark.kind == "override":
        return f"Set {subject} to {decimal(mark.points)}: {text}"
    items = listed([str(n + 1) for n in mark.items])
    return f"Gave {subject} {counted(mark.points, 'point')}{items and f' (rubric: {items})'}."
