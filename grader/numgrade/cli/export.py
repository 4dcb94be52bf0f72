"""`grade export`: fill in the grade sheet that the TA downloaded from the LMS."""

from pathlib import Path

import click

from numgrade.errors import InputError
from numgrade.lms.column import find_column
from numgrade.lms.feedback import Views, feedback_zip
from numgrade.lms.fill import Remark, fill, scale_factor
from numgrade.lms.sheet import Sheet, read_sheet
from numgrade.records.suite import Suite
from numgrade.report.feedback import Feedback, student_part
from numgrade.report.files import replacing
from numgrade.report.letter import feedback_lines
from numgrade.report.wording import counted, one_line
from numgrade.store.database import DATABASE, open_store
from numgrade.store.grades import grades
from numgrade.store.lateness import caveats
from numgrade.store.spare import SPARE

_INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
_OUTPUT = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@click.option("--sheet", required=True, type=_INPUT, help="The LMS's grade sheet: CSV or .xlsx.")
@click.option("--out", required=True, type=_OUTPUT, help="Where to write the filled copy.")
@click.option("--column", metavar="TITLE", help="The column to fill, if it cannot be told.")
@click.option("--include-unmarked", is_flag=True, help="Count unmarked answers as 0.")
@click.option(
    "--scale/--no-scale",
    default=None,
    help="If the column has another maximum: convert the scores, or write them as they are.",
)
@click.option("--feedback", type=_OUTPUT, help="Also write a zip of feedback for the LMS.")
def export(
    folder: Path,
    sheet: Path,
    out: Path,
    column: str | None,
    include_unmarked: bool,
    scale: bool | None,
    feedback: Path | None,
) -> None:
    """Fill in the grade sheet downloaded from the LMS.

    DIR is the --out folder of `grade batch`. Only the assignment's column changes, and only
    for students who have a grade.
    """
    _refuse_overwriting(sheet, folder / DATABASE, out, feedback)
    with open_store(folder) as store:
        suite, policy = store.suite(), store.policy()
        kind = store.setting("download_kind", str) or "folder"
        everyone = list(grades(store, suite))

    table = read_sheet(sheet)
    _refuse_another_type(table, out)
    target = find_column(table, column, (suite.title, suite.name))
    factor = scale_factor(table, target, suite.max_score, scale)
    filled = fill(table, target, everyone, kind, factor=factor, include_unmarked=include_unmarked)
    files = {out: filled.data}
    left_out: list[Remark] = []
    if feedback:
        files[feedback], left_out = feedback_zip(kind, filled.exported, _views(suite), everyone)
    for path, data in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(data)

    count = counted(len(filled.exported), "grade")
    click.echo(one_line(f'Wrote {out}, with {count} under "{target.heading}".'))
    if factor != 1:
        click.echo(f"Scores were converted to a maximum of {target.maximum:g}.")
    if feedback:
        click.echo(f"Wrote {feedback}, the feedback to upload to {kind}.")
    if feedback and kind == "Moodle":
        click.echo("Upload the worksheet first: after the zip, Moodle would skip its grades.")
    for caveat in caveats([grade.student for grade in everyone], policy):
        click.echo(one_line(caveat))
    list_remarks("Held back, with the cell left as it was:", filled.held)
    list_remarks("Exported, but look at these before you upload:", filled.warnings)
    list_remarks("Left out of the feedback zip:", left_out)


def _refuse_overwriting(sheet: Path, database: Path, out: Path, feedback: Path | None) -> None:
    taken = {sheet: "the sheet that is being read", database: "the record of all grades"}
    taken[database.with_name(SPARE)] = "the second copy of the marks"
    for option, path in (("--out", out), ("--feedback", feedback)):
        if path is None:
            continue
        for other, role in taken.items():
            both_exist = path.exists() and other.exists()
            if path.samefile(other) if both_exist else path.resolve() == other.resolve():
                raise InputError(f"{option} {path} is {role}. Choose another name.")
        taken[path] = f"also given as {option}"


def _refuse_another_type(sheet: Sheet, out: Path) -> None:
    is_workbook = not sheet.grid.separator
    if is_workbook != (out.suffix.lower() == ".xlsx"):
        kind, ending = ("a workbook", ".xlsx") if is_workbook else ("text", ".csv")
        raise InputError(f"{sheet.name} is {kind}, and so is its copy. Give an --out in {ending}.")


def list_remarks(title: str, remarks: list[Remark]) -> None:
    by_text: dict[str, list[str]] = {}
    for remark in remarks:
        by_text.setdefault(remark.text, []).append(remark.who)
    if by_text:
        click.echo(f"\n{title}")
    for text, students in by_text.items():
        click.echo(f"  {one_line(text)}")
        click.echo("\n".join(f"    {one_line(who)}" for who in students))


def _views(suite: Suite) -> Views:
    pages = Feedback(suite)
    return Views(
        html=lambda grade: pages.page(student_part(grade)),
        text=lambda grade: "\n".join(feedback_lines(suite, student_part(grade))),
    )
