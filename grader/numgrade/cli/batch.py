"""`grade batch`."""

import os
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import best_mode

if TYPE_CHECKING:
    from numgrade.batch.run import Summary

LOG = "batch.log"
_MAX_LISTED = 40


@click.command()
@click.argument("folder", metavar="ASSIGNMENT", type=click.Path(path_type=Path))
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the grades go. Give the same one again to resume or regrade.",
)
@click.option(
    "--jobs", type=click.IntRange(min=1), metavar="N", help="Workers. By default, one per core."
)
@click.option(
    "--roster",
    metavar="CSV",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="The LMS's grade sheet, or a plain list of the class.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Grade on the Dask cluster at this address.")
@click.option(
    "--unconfined", is_flag=True, help="Let student code read your files and use the network."
)
@click.option(
    "--same-assignment",
    is_flag=True,
    help="Regrade into --out although the assignment has changed past recognition.",
)
def batch(
    folder: Path,
    submissions: Path,
    out: Path,
    jobs: int | None,
    roster: Path | None,
    scheduler: str | None,
    unconfined: bool,
    same_assignment: bool,
) -> None:
    """Grade a folder of submissions or an LMS download."""
    if (submissions / "assignment.yaml").is_file() and not (folder / "assignment.yaml").is_file():
        raise click.UsageError(f"{submissions} is the assignment, so it comes first.")
    started = time.monotonic()
    # The sandbox warms up while the rest is imported.
    with Sandbox("limits" if unconfined or scheduler else best_mode()) as sandbox:
        from numgrade.batch.run import Batch, grade_class
        from numgrade.report.filenames import FEEDBACK
        from numgrade.report.views import GRADEBOOK, INDEX
        from numgrade.spec.loader import load_assignment

        options = (roster, jobs, scheduler, unconfined, same_assignment)
        request = Batch(load_assignment(folder), submissions, out, *options)
        try:
            summary = grade_class(request, sandbox, _progress)
        except KeyboardInterrupt:
            click.echo("\nStopped. What finished is saved; the same command resumes.", err=True)
            raise SystemExit(130) from None
    _report(summary, time.monotonic() - started, out / LOG)
    click.echo(f"\nClass report  {out / INDEX}")
    click.echo(f"Gradebook     {out / GRADEBOOK}")
    click.echo(f"Feedback      {out / FEEDBACK}")
    if any(grade.status == "grader-error" for grade in summary.grades):
        raise SystemExit(3)


def _progress(finished: Any, count: int) -> Any:
    return click.progressbar(
        finished,
        count,
        label="Grading",
        show_pos=True,
        file=sys.stderr,
        hidden=not count or not sys.stderr.isatty(),
    )


def _report(summary: "Summary", seconds: float, log: Path) -> None:
    """The terminal gets the start of each list, and the log all of it."""
    from numgrade.report.wording import one_line

    logged = [f"==== {time.strftime('%Y-%m-%d %H:%M:%S')}"]
    for title, lines in _sections(summary, seconds):
        indented = [f"  {one_line(line)}" for line in lines]
        logged += (title, *indented)
        click.secho(title, bold=title.endswith(":"))
        for line in indented[:_MAX_LISTED]:
            click.echo(line)
        if len(lines) > _MAX_LISTED:
            click.echo(f"  ... and {len(lines) - _MAX_LISTED} more, listed in {log}")
    with open(log, "a", encoding="utf-8", opener=lambda n, how: os.open(n, how, 0o600)) as file:
        file.write("\n".join(logged) + "\n\n")


def _sections(summary: "Summary", seconds: float) -> Iterator[tuple[str, list[str]]]:
    """Each is a line, and the list that stands under it."""
    from numgrade.report.wording import counted
    from numgrade.store.grades import UNTIMED

    students = [grade.student for grade in summary.grades]
    kind = "a plain folder" if summary.kind == "folder" else f"a download from {summary.kind}"
    yield f"Read {kind}. Students: {len(students)}.", summary.notes
    unchanged = len({s.submission for s in students} - {None}) - summary.graded
    kept = f" Unchanged: {unchanged}." if unchanged else ""
    yield f"Submissions graded: {summary.graded}, in {seconds:.1f} s.{kept}", []
    statuses = Counter(grade.status for grade in summary.grades)
    counts = {"graded": 0, **statuses}
    yield f"Statuses: {', '.join(f'{count} {status}' for status, count in counts.items())}.", []
    moved = [
        f"{student.id}: {' -> '.join(summary.moved[student.submission])}"
        for student in students
        if student.submission in summary.moved
    ]
    if moved:
        yield "\nScores that moved, before marks and penalties:", moved
    if summary.suspect:
        yield "\nCheck the reference and the wording of these questions:", summary.suspect
    needing = sorted(summary.grades, key=lambda g: (g.status == "missing", g.status == "graded"))
    concerns = [
        f"{grade.student.id}: {'' if grade.status == 'graded' else f'{grade.status}. '}{concern}"
        for grade in needing
        for concern in grade.attention
        if concern != UNTIMED
    ]
    if late := sum(UNTIMED in grade.attention for grade in summary.grades):
        untimed = "marked late by the LMS, with no time and so no penalty."
        concerns = [f"{counted(late, 'student')} {untimed}", *concerns]
    if concerns:
        yield "\nNeed attention:", concerns
