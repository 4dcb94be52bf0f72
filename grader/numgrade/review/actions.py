"""The routes that save. Each answers with what to tell the marker and where to go next."""

from flask import Blueprint, abort, request, url_for

from numgrade.errors import NumgradeError
from numgrade.records.grade import Grade
from numgrade.report.wording import counted, decimal, one_line
from numgrade.review import marks
from numgrade.review.context import desk, named_grade

actions = Blueprint("actions", __name__)
Reply = dict[str, str]


@actions.post("/mark")
def mark() -> Reply:
    grade, form = _grade_as_shown(), request.form
    written = desk().written(form["question"])
    given = marks.by_rubric(grade, written, form.getlist("item"), form.get("points", ""))
    comment = marks.comment(desk().suite, grade, written.name, form["comment"])
    desk().save_for_group([given, *comment])
    following = desk().classlist.queue(written).next_waiting(after=given.student)
    return {
        "message": f"Saved {decimal(given.points or 0)} / {written.points:g} for {_who(grade)}.",
        "next": url_for("pages.question", question=written.name, student=following),
        "back": url_for("pages.question", question=written.name, student=given.student),
    }


@actions.post("/zero-blanks")
def zero_blanks() -> Reply:
    name = desk().written(request.form["question"]).name
    blank = [row.id for row in desk().classlist.rows.values() if row.states.get(name) == "blank"]
    desk().save([marks.zero(desk().grade(student), name) for student in blank])
    return {
        "message": f"Gave 0 to {counted(len(blank), 'student')} who left {name} blank.",
        "next": url_for("pages.question", question=name),
    }


@actions.post("/comment")
def comment() -> Reply:
    grade, form = _grade_as_shown(), request.form
    desk().save_for_group(marks.comment(desk().suite, grade, form["question"], form["comment"]))
    return {"message": f"Saved the comment for {_who(grade)}."}


@actions.post("/override")
def override() -> Reply:
    grade, form = _grade_as_shown(), request.form
    given = marks.override(desk().suite, grade, form["question"], form["points"], form["reason"])
    desk().save([given])
    return {"message": f"Saved the override for {_who(grade)}."}


@actions.post("/withdraw/<any(rubric, override, comment):kind>")
def withdraw(kind: str) -> Reply:
    grade = _grade_as_shown()
    save = desk().save if kind == "override" else desk().save_for_group
    save([marks.withdrawal(grade, kind, request.form["question"])])
    return {"message": f"Withdrew the {'mark' if kind == 'rubric' else kind} for {_who(grade)}."}


@actions.post("/choose")
def choose() -> Reply:
    # Only this route needs NumPy and the sandbox, which are slow to import.
    from numgrade.batch.settle import regrade

    grade = _grade_as_shown()
    student = grade.student
    choice = marks.choice(grade, desk().files(grade), request.form["file"])
    assert student.submission is not None
    desk().save_for_group([choice])
    try:
        regrade(desk().store, student.submission)
    except NumgradeError as error:
        return {"message": f"The choice is saved, but not graded. {error}", "tone": "failed"}
    desk().follow(row.id for row in desk().classlist.group(student.id))
    return {
        "message": f"Chose {one_line(choice.text)} for {_who(grade)}.",
        "next": url_for("pages.student", student=student.id),
    }


def _grade_as_shown() -> Grade:
    grade = named_grade()
    if request.form["basis"] != marks.basis_of(grade):
        abort(409, "This student's work has changed since the page was opened. Reload it.")
    return grade


def _who(grade: Grade) -> str:
    return one_line(grade.student.name or grade.student.id)
