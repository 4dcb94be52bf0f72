"""A mark, as a line of a student's history."""

from numgrade.errors import listed
from numgrade.records.grade import Mark
from numgrade.report.wording import counted, decimal, visible


def describe(mark: Mark) -> str:
    origin = f" (This followed the work from {mark.origin}.)" if mark.origin else ""
    return visible(_action(mark) + origin)


def _action(mark: Mark) -> str:
    subject = mark.line or mark.question or "the whole grade"
    if mark.kind == "cleared":
        return f"{'Reopened' if mark.withdrawn else 'Cleared'}: {mark.concern}"
    if mark.withdrawn:
        nouns = {"rubric": "mark for", "override": "override of", "comment": "comment on"}
        return f"Withdrew the {nouns.get(mark.kind, 'choice of file for')} {subject}."
    if mark.kind == "choice":
        return f"Chose {mark.text} to be graded."
    if mark.kind == "comment":
        return f"Commented on {subject}: {mark.text}"
    if mark.kind == "override":
        return f"Set {subject} to {decimal(mark.points or 0)}: {mark.text}"
    rubric = enumerate(mark.basis.rubric if mark.basis else ())
    met = listed([f"“{item.text}”" for number, item in rubric if number in mark.items])
    gave = f"Gave {subject} {counted(mark.points or 0, 'point')}{met and f', for {met}'}."
    return f"{gave} {mark.text}".strip()
