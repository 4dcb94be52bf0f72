"""The routes that save. Each answers with what to tell the marker and where to go next."""

from collections.abc import Iterable

from flask import Blueprint, jsonify, request, url_for
from msgspec.structs import replace
from werkzeug import Response

from numgrade.errors import InputError, NumgradeError
from numgrade.records.grade import Grade, Mark
from numgrade.report.wording import counted, decimal, one_line
from numgrade.review import forms
from numgrade.review.context import desk, named_grade, seat
from numgrade.review.forms import StalePage
from numgrade.review.listing import blocks
from numgrade.review.seats import take_name
from numgrade.store.standing import basis_of

actions = Blueprint("actions", __name__)
Reply = dict[str, str]

_NOUNS = {"rubric": "mark", "choice": "choice of file", "cleared": "clearing"}


def form_token(grade: Grade, question: str) -> str:
    """A token for all that a form shows: the work, the question, and the marks so far."""
    return f"{forms.digest(basis_of(desk().suite, grade.result, question))}:{desk().latest_mark}"


@actions.post("/name")
def name() -> Response:
    response = jsonify(message="Your marks will carry that name.")
    take_name(response, request.form["name"])
    return response


@actions.post("/mark")
def mark() -> Reply:
    grade, form, suite = _grade_as_shown(), request.form, desk().suite
    written = desk().written(form["question"])
    given = forms.by_rubric(suite, grade, written, form.getlist("item"), form.get("points", ""))
    _save([given, *forms.comment(suite, grade, written.name, form["comment"])])
    return {
        "message": f"Saved {decimal(given.points or 0)} / {written.points:g} for {_who(grade)}.",
        "next": url_for("pages.question", question=written.name, after=given.student),
        "back": url_for("pages.question", question=written.name, student=given.student),
    }


@actions.post("/zero-blanks")
def zero_blanks() -> Reply:
    written = desk().written(request.form["question"])
    blank = _as_counted(desk().classlist.queue(written).at("blank"))
    marks = [forms.zero(desk().suite, desk().grade(student), written.name) for student in blank]
    desk().save(marks, seat(), desk().latest_mark)
    return {
        "message": f"Gave 0 to {counted(len(blank), 'blank answer')} to {written.name}.",
        "next": url_for("pages.question", question=written.name),
    }


@actions.post("/carry-over")
def carry_over() -> Reply:
    suite, written = desk().suite, desk().written(request.form["question"])
    if request.form["rubric"] != forms.digest(written):
        raise StalePage("The question has changed since this page was opened.")
    marks, note = [], f"Carried over to the new points by {seat().marker}."
    for grade in map(desk().grade, _as_counted(desk().classlist.queue(written).at("repriced"))):
        if carried := forms.carried_over(suite, grade, written):
            marks.append(replace(carried, text=note))
    desk().save(marks, seat(), desk().latest_mark)
    return {
        "message": f"Carried over {counted(len(marks), 'mark')} for {written.name}.",
        "next": url_for("pages.question", question=written.name),
    }


@actions.post("/comment")
def comment() -> Reply:
    grade, form, line = _grade_as_shown(), request.form, None
    if "line" in form:
        files = desk().files(grade)
        shown = blocks(form["file"], files[form["file"]]) if form["file"] in files else []
        lines = (line for block in shown for line in block.code_lines(form["file"]))
        line = next(
            (x for x in lines if (x.cell, str(x.number)) == (form["cell"], form["line"])), None
        )
        if line is None:
            raise InputError("The work has no such line. Reload the page.")
    _save(forms.comment(desk().suite, grade, form["question"], form["comment"], line))
    return {"message": f"Saved the comment for {_who(grade)}."}


@actions.post("/override")
def override() -> Reply:
    grade, form = _grade_as_shown(), request.form
    _save([forms.override(desk().suite, grade, form["question"], form["points"], form["reason"])])
    return {"message": f"Saved the override for {_who(grade)}."}


@actions.post("/<any(withdraw, keep):verb>/<handle>")
def keep_or_withdraw(verb: str, handle: str) -> Reply:
    grade = _grade_as_shown()
    standing = forms.named_mark(grade, handle)
    make, did = (forms.confirmation, "Kept") if verb == "keep" else (forms.withdrawal, "Withdrew")
    _save([make(desk().suite, grade, standing)])
    return {"message": f"{did} the {_NOUNS.get(standing.kind, standing.kind)} for {_who(grade)}."}


@actions.post("/clear")
def clear() -> Reply:
    """Clears a concern for one student or, if none is named, for all who have it."""
    rows = desk().classlist.rows
    shown = [rows[_grade_as_shown().student.id]] if "student" in request.form else rows.values()
    found = [
        (row.id, concern)
        for row in shown
        for concern in row.concerns
        if forms.digest(concern) == request.form["concern"]
    ]
    _as_counted([student for student, _ in found])
    marks = [forms.clearing(desk().suite, desk().grade(s), concern) for s, concern in found]
    desk().save(marks, seat(), desk().latest_mark)
    return {"message": f"Cleared that for {counted(len(marks), 'student')}."}


@actions.post("/choose")
def choose() -> Reply:
    # Only this route needs NumPy and the sandbox, which are slow to import.
    from numgrade.batch.settle import regrade

    if desk().regrading:
        raise InputError("`grade batch` is running. Choose the file when it has finished.")
    grade = _grade_as_shown()
    student = grade.student
    choice = forms.choice(desk().suite, grade, desk().files(grade), request.form["file"])
    assert student.submission is not None
    _save([choice])
    try:
        regrade(desk().store, student.submission)
    except NumgradeError as error:
        return {"message": f"The choice is saved, but not graded. {error}", "tone": "failed"}
    desk().follow([row.id for row in desk().classlist.group(student.id)])
    return {
        "message": f"Chose {one_line(choice.text)} for {_who(grade)}.",
        "next": url_for("pages.student", student=student.id),
    }


def _grade_as_shown() -> Grade:
    """The named student's grade. Raises StalePage if it is no longer what the form showed."""
    grade = named_grade()
    now = form_token(grade, request.form["question"])
    if request.form["basis"].partition(":")[0] != now.partition(":")[0]:
        raise StalePage("The work or the question has changed since this page was opened.")
    return grade


def _save(marks: Iterable[Mark]) -> None:
    seen = request.form["basis"].partition(":")[2]
    desk().save(marks, seat(), int(seen) if seen.isdecimal() and len(seen) < 18 else 0)


def _as_counted(students: list[str]) -> list[str]:
    """The students, if there are as many as the button said. Otherwise raises StalePage."""
    if request.form["count"] != str(len(students)):
        now = counted(len(students), "student")
        raise StalePage(f"Since this page was opened, that has come to apply to {now}.")
    return students


def _who(grade: Grade) -> str:
    return one_line(grade.student.name or grade.student.id)
