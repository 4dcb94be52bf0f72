"""The routes that show: the class, one student, and one written question across the class."""

import io
import math
from collections import Counter

from flask import Blueprint, abort, redirect, request, send_file, url_for
from werkzeug import Response

from numgrade.images import image_type
from numgrade.records.result import Answer, Result
from numgrade.report.html import HELPERS
from numgrade.report.marking import STATUS_TITLES
from numgrade.report.wording import one_line
from numgrade.review import forms
from numgrade.review.actions import form_token
from numgrade.review.context import desk, named_grade, seat
from numgrade.review.history import describe
from numgrade.review.listing import blocks, is_graded, reading_order, shown_together
from numgrade.store.standing import maximums, ticks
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
    statuses = Counter(row.status for row in classlist.rows.values())
    filters: dict[str, int] = {
        name: len(classlist.find(show=name)) for name in ("", "attention", "unmarked")
    }
    filters.update((status, n) for status, n in statuses.items() if status != "graded")
    return _page(
        "class.html",
        rows=found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE],
        queues=[classlist.queue(written) for written in desk().suite.written],
        filters=filters,
        shared=classlist.shared_concerns() if show == "attention" else [],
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
    chosen = request.args.get("file")
    shown = shown_together(names, files, suite) if chosen is None else [chosen]
    order = list(classlist.rows)
    return _page(
        "student.html",
        grade=grade,
        row=classlist.rows[who.id],
        result=result,
        neighbours=_neighbours(order, order.index(who.id)),
        needing=classlist.next_for_attention(after=who.id),
        group=classlist.group(who.id),
        cards=desk().cards,
        maximums=maximums(suite),
        choices=forms.choices(grade, names),
        earlier=classlist.earlier_comments(),
        history=desk().store.history(who.id)[::-1],
        names=names,
        chosen=chosen,
        graded=[name for name in shown if is_graded(name, result, suite)],
        listings={name: blocks(name, _file(files, name)) for name in shown},
        on_lines={mark.line: mark for mark in grade.marks if mark.line},
    )


@pages.get("/question")
def question() -> str | Response:
    """One answer to mark. If no student is named, it goes to the next answer that waits."""
    written = desk().written(request.args["question"])
    if "student" not in request.args:
        if (first := desk().hand_out(written, seat(), request.args.get("after"))) is not None:
            return redirect(url_for(".question", question=written.name, student=first))
        queues = [desk().classlist.queue(other) for other in desk().suite.written]
        return _page(
            "finished.html",
            queue=desk().classlist.queue(written),
            busy=sorted(set(desk().store.claims(written.name, but=seat().id).values())),
            left=[queue for queue in queues if queue.waiting() and queue.written != written],
        )
    grade, classlist = named_grade(), desk().classlist
    who, queue = grade.student.id, classlist.queue(written)
    if grade.result is None or who not in queue.places:
        return redirect(url_for(".student", student=who))
    stage, mark = classlist.rows[who].stages[written.name], grade.mark("rubric", written.name)
    return _page(
        "question.html",
        grade=grade,
        queue=queue,
        answer=grade.result.answers.get(written.name),
        stage=stage,
        mark=mark,
        ticks=ticks(mark, written) if mark else (),
        rival="" if stage == "marked" else desk().take_up(written, seat(), who),
        neighbours=_neighbours(queue.students, queue.places[who]),
        group=classlist.group(who),
        earlier=classlist.earlier_comments(),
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


_HELPERS = HELPERS | {
    "describe": describe,
    "digest": forms.digest,
    "form_token": form_token,
    "handle": forms.handle,
    "titles": STATUS_TITLES,
    "url_for": url_for,
}


def _page(name: str, **context: object) -> str:
    template = environment().get_template(f"review/{name}", globals=_HELPERS)
    return template.render(
        context,
        suite=desk().suite,
        seat=seat(),
        regrading=desk().regrading,
        notice=desk().refresher.problem,
    )
