"""One `grade course`, from course.yaml to the term's sheet and page."""

from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple

from numgrade.batch.spread import spread
from numgrade.course import totals, views
from numgrade.course.members import Member, enrol
from numgrade.course.sources import GradedFolder, allow_slip_days, read_folder
from numgrade.course.spec import CourseSpec, load_course
from numgrade.course.upload import Upload, fill_all, find_targets
from numgrade.errors import InputError
from numgrade.lms.sheet import read_sheet
from numgrade.report.files import replacing
from numgrade.store.lateness import caveats


class TermSummary(NamedTuple):
    terms: list[totals.Term]
    notes: list[str]
    changed: list[str]
    """The assignments whose slip days, and so whose views, have changed."""
    upload: Upload | None


def upload_path(out: Path, sheet: Path) -> Path:
    return out / ("upload.xlsx" if sheet.suffix.lower() == ".xlsx" else "upload.csv")


def run_course(file: Path, out: Path, sheet: Path | None, scale: bool | None) -> TermSummary:
    """Works out the term and writes its views. All input is checked before anything is written."""
    course = load_course(file)
    spec = course.spec
    views.refuse_others_files(out)
    for read in filter(None, (sheet, course.roster)):
        if sheet and read.resolve() == upload_path(out, sheet).resolve():
            raise InputError(f"{read} is where the filled copy goes. Give it another name.")
    sources = {name: read_folder(folder) for name, folder in course.folders.items()}
    members, notes = enrol(course, sources)
    targets = find_targets(read_sheet(sheet), spec, sources, scale) if sheet else {}

    changed = _spend_slip_days(spec, sources, members)
    terms = totals.terms(spec, sources, members, datetime.now(timezone.utc))
    for name, source in sources.items():
        students = [grade.student for grade in source.grades.values()]
        notes += (f"{name}: {text}" for text in caveats(students, source.policy))
    upload = fill_all(sheet, targets, sources, terms) if sheet else None

    out.mkdir(parents=True, exist_ok=True)
    views.write_page(out, spec, sources, terms, notes)
    views.write_sheet(out, spec, terms)
    if sheet and upload:
        with replacing(upload_path(out, sheet)) as filled:
            filled.write(upload.data)
    return TermSummary(terms, notes, changed, upload)


def _spend_slip_days(
    spec: CourseSpec, sources: dict[str, GradedFolder], members: list[Member]
) -> list[str]:
    """Updates the folders and `sources`. Returns the assignments where other days are now spent."""
    moved, changes = [], {}
    for name, allowed in totals.allowances(spec, sources, members).items():
        source = sources[name]
        if source.policy and source.policy.slip_days != allowed:
            changes[name] = source.folder, allowed
            if source.spent(source.policy.slip_days) != source.spent(allowed):
                moved.append(name)
    sources.update(zip(changes, spread(allow_slip_days, [*changes.values()]), strict=True))
    return moved
