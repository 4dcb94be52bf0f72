"""The routes that show: the class, one student, and one written question across the class."""

import io
import math
from collections import Counter

from flask import Blueprint, abort, redirect, request, send_file, url_for
from werkzeug import Response

from numgrade.images import image_type
from numgrade.records.result import Answer, Result
from numgrade.report.account import for_staff
from numgrade.report.html import macros, prose
from numgrade.report.marking import STATUS_TITLES, adjustments, staff_remarks, written_account
from numgrade.report.plot import figure
from numgrade.report.wording import counted, decimal, one_line, visible
from numgrade.review import marks
from numgrade.review.context import desk, named_grade
from numgrade.review.history import describe
from numgrade.review.listing import blocks, reading_order
from numgrade.templating import environment

pages = Blueprint("pages", __name__)
PAGE_SIZE = 400


@pages.get("/")
def everyone() -> str:
    search, show = request.args.get("search", ""), request.args.get("show", "")
    classlist = desk().classlist
    found = classlist.find(search, show)
    last = max(1, math.ceil(len(found) / PAGE_SIZE))
    page = min(max(1, request.args.get("page", 1, type=int)), last)
    statuses = Counter(row.grade.status for row in classlist.rows.values())
    filters: dict[str, int] = {
        name: len(classlist.find(show=name)) for name in ("", "attention", "unmarked")
    }
    filters.update((status, n) for status, n in statuses.items() if status != "graded")
    return _page(
        "class.html",
        rows=found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        queues=[classlist.queue(written) for written in desk().suite.written],
        filters=filters,
        search=search,
        show=show,
        page=page,
        last=last,
    )


@pages.get("/student")
def student() -> str:
    grade, suite, classlist = named_grade(), desk().suite, desk().classlist
    who, result = grade.student, grade.result or Result("missing")
    files = desk().files(grade)
    names = reading_order(files, result, suite)
    shown = request.args.get("file", names[0] if names else "")
    order = list(classlist.rows)
    questions = {question.name: question for question in suite.questions}
    pictures = {
        q.name: figure(plot, q.curve)
        for q in result.questions
        if q.curve and (plot := questions[q.name].plot)
    }
    return _page(
        "student.html",
        grade=grade,
        result=result,
        neighbours=_neighbours(order, order.index(who.id)),
        needing=classlist.next_for_attention(after=who.id),
        group=classlist.group(who.id),
        remarks=list(adjustments(grade)),
        accounts=[for_staff(questions[q.name], q) for q in result.questions],
        pictures=pictures,
        cards=macros("cards.html"),
        staff=staff_remarks(grade),
        answers=[written_account(w, grade) for w in suite.written if grade.scores],
        maximums=marks.maximums(suite),
        choices=marks.choices(grade, names),
        history=desk().store.history(who.id)[::-1],
        names=names,
        shown=shown,
        blocks=blocks(shown, _file(files, shown)) if shown else [],
    )


@pages.get("/question")
def question() -> str | Response:
    written, classlist = desk().written(request.args["question"]), desk().classlist
    queue = classlist.queue(written)
    if "student" not in request.args:
        if (first := queue.next_waiting()) is None:
            others = (classlist.queue(w) for w in desk().suite.written)
            return _page("finished.html", queue=queue, left=[q for q in others if q.next_waiting()])
        return redirect(url_for(".question", question=written.name, student=first))
    grade = named_grade()
    who = grade.student.id
    if grade.result is None or who not in queue.places:
        return redirect(url_for(".student", student=who))
    return _page(
        "question.html",
        grade=grade,
        queue=queue,
        answer=grade.result.answers.get(written.name),
        state=classlist.rows[who].states[written.name],
        neighbours=_neighbours(queue.students, queue.places[who]),
        waiting=queue.next_waiting(after=who),
        group=classlist.group(who),
    )


@pages.get("/image")
def image() -> Response:
    answers = (named_grade().result or Result("missing")).answers
    data = answers.get(request.args["question"], Answer()).image
    return Response(data, mimetype=image_type(data) or abort(404, "There is no such figure."))


@pages.get("/download")
def download() -> Response:
    name = request.args["file"]
    data = _file(desk().files(named_grade()), name)
    saved_as = one_line(name.rpartition("/")[2])
    return send_file(io.BytesIO(data), "application/octet-stream", True, saved_as)


def _file(files: dict[str, bytes], name: str) -> bytes:
    return files[name] if name in files else abort(404, "This submission has no such file.")


def _neighbours(order: list[str], place: int) -> tuple[str | None, str | None]:
    padded = [None, *order, None]
    return padded[place], padded[place + 2]


_HELPERS = {
    "basis_of": marks.basis_of,
    "counted": counted,
    "decimal": decimal,
    "describe": describe,
    "find_mark": marks.find_mark,
    "one_line": one_line,
    "prose": prose,
    "titles": STATUS_TITLES,
    "url_for": url_for,
    "visible": visible,
}


def _page(name: str, **context: object) -> str:
    template = environment().get_template(f"review/{name}", globals=_HELPERS)
    return template.render(context, suite=desk().suite, notice=desk().refresher.problem)
