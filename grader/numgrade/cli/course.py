"""`grade course`."""

from collections import Counter
from pathlib import Path

import click

from numgrade.cli.export import list_remarks
from numgrade.course.run import TermSummary, run_course, upload_path
from numgrade.course.views import PAGE, SHEET
from numgrade.errors import listed
from numgrade.report.wording import counted, one_line

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("file", metavar="COURSE.yaml", type=_FILE)
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the term's sheet and page go.",
)
@click.option("--sheet", type=_FILE, help="The LMS's grade sheet, to fill in a copy of.")
@click.option(
    "--scale/--no-scale",
    default=None,
    help="If a column has another maximum: convert the scores, or write them as they are.",
)
def course(file: Path, out: Path, sheet: Path | None, scale: bool | None) -> None:
    """Work out the term's totals, and spend slip days."""
    summary = run_course(file, out, sheet, scale)
    _print_summary(summary)
    if upload := summary.upload:
        click.echo()
        for heading, count in upload.counts.items():
            click.echo(one_line(f'{counted(count, "grade")} under "{heading}".'))
        list_remarks("Held back, with the cell left as it was:", upload.held)
        list_remarks("Exported, but look at these before you upload:", upload.warnings)
    click.echo(f"\nThe term   {out / PAGE}\nTotals     {out / SHEET}")
    if sheet:
        click.echo(f"To upload  {upload_path(out, sheet)}")


def _print_summary(summary: TermSummary) -> None:
    behind = sum(bool(term.behind) for term in summary.terms)
    click.echo(f"Students: {len(summary.terms)}. Falling behind: {behind}.")
    if summary.changed:
        click.echo(
            one_line(f"Slip days changed in {listed(summary.changed)}. ")
            + "The gradebook and feedback there are rewritten; export them again."
        )
    waiting: dict[str, Counter[str]] = {}
    for term in summary.terms:
        for name, cell in term.cells.items():
            if cell.points is None:
                waiting.setdefault(name, Counter())[cell.state] += 1
    if waiting:
        click.secho("\nLeft out of the totals:", bold=True)
    for name, states in waiting.items():
        click.echo(one_line(f"  {name}: {', '.join(f'{n} {s}' for s, n in states.items())}"))
    if summary.notes:
        click.echo("\n" + "\n".join(map(one_line, summary.notes)))
