"""course.csv and the course's page."""

import os
import re
from pathlib import Path
from statistics import median
from urllib.parse import quote

from numgrade.course.sources import GradedFolder
from numgrade.course.spec import COLUMNS, CourseSpec
from numgrade.course.totals import Term
from numgrade.errors import InputError
from numgrade.report.filenames import FEEDBACK, feedback_path
from numgrade.report.files import replacing
from numgrade.report.gradebook import as_text, row_writer
from numgrade.report.html import HELPERS
from numgrade.report.views import refuse_foreign_views
from numgrade.report.wording import decimal, visible
from numgrade.store.database import DATABASE
from numgrade.templating import render

SHEET, PAGE = "course.csv", "index.html"
_OURS = {
    SHEET: re.compile(r"\W*" + r"\W+".join(COLUMNS)),
    PAGE: re.compile(r"<!doctype html>.*<title>[^<]*: the term</title>", re.DOTALL),
}


def refuse_others_files(out: Path) -> None:
    if out.resolve().name == FEEDBACK and (out.resolve().parent / DATABASE).exists():
        raise InputError(f"{out} is handed out to students. Give another --out.")
    if (out / DATABASE).exists():
        raise InputError(f"{out} holds one assignment's grades. Give another --out.")
    refuse_foreign_views(out, _OURS)


def write_sheet(out: Path, spec: CourseSpec, terms: list[Term]) -> None:
    with replacing(out / SHEET) as file:
        write_row = row_writer(file)
        write_row([*COLUMNS, *map(as_text, spec.assignments)])
        for term in terms:
            total = "" if term.total is None else decimal(term.total)
            cells = (
                c.state if c.points is None else decimal(c.points, 6) for c in term.cells.values()
            )
            write_row([as_text(term.student.id), total, term.slip_days_left, *cells])


def write_page(
    out: Path,
    spec: CourseSpec,
    sources: dict[str, GradedFolder],
    terms: list[Term],
    notes: list[str],
) -> None:
    folders = {name: _address(source.folder, out) for name, source in sources.items()}

    def feedback(name: str, row: str) -> str:
        return f"{folders[name]}/{FEEDBACK}/{quote(feedback_path(sources[name].folder, row).name)}"

    medians = {
        name: median(counting)
        for name in sources
        if (counting := [t.cells[name].percent for t in terms if t.cells[name].points is not None])
    }
    totals = [term.total for term in terms if term.total is not None]
    numbered = list(enumerate(terms, 1))
    page = render(
        "term/course.html",
        **HELPERS | {"visible": visible},
        spec=spec,
        sources=sources,
        folders=folders,
        feedback=feedback,
        terms=numbered,
        behind=sorted((p for p in numbered if p[1].behind), key=lambda p: p[1].total or 0),
        unresolved=[
            (number, term, name, cell)
            for number, term in numbered
            for name, cell in term.cells.items()
            if cell.unresolved
        ],
        medians=medians,
        middle=median(totals) if totals else None,
        notes=notes,
    )
    with replacing(out / PAGE) as file:
        file.write(page.encode())


def _address(folder: Path, out: Path) -> str:
    """A link from `out`, which still holds if the whole term's folder is moved."""
    folder, out = folder.resolve(), out.resolve()
    if folder.anchor != out.anchor:
        return folder.as_uri()
    return "./" + quote(Path(os.path.relpath(folder, out)).as_posix())
