"""`grade batch`."""

import sys
import time
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import best_mode

if TYPE_CHECKING:
    from numgrade.batch.run import Summary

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
def batch(
    folder: Path,
    submissions: Path,
    out: Path,
    jobs: int | None,
    roster: Path | None,
    scheduler: str | None,
    unconfined: bool,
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

        request = Batch(
            load_assignment(folder), submissions, out, roster, jobs, scheduler, unconfined
        )
        try:
            summary = grade_class(request, sandbox, _progress)
        except KeyboardInterrupt:
            click.echo("\nStopped. What finished is saved; the same command resumes.", err=True)
            raise SystemExit(130) from None
    _print_summary(summary, time.monotonic() - started)
    click.echo(f"\nClass report  {out / INDEX}")
    click.echo(f"Gradebook     {out / GRADEBOOK}")
    click.echo(f"Feedback      {out / FEEDBACK}")
    if any(status == "grader-error" for _, status, _ in summary.unscored):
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


def _print_summary(summary: "Summary", seconds: float) -> None:
    from numgrade.report.wording import counted

    students = summary.students
    kind = "a plain folder" if summary.kind == "folder" else f"a download from {summary.kind}"
    click.echo(f"Read {kind}. Students: {len(students)}.")
    _print_list("", summary.notes)
    unchanged = len({s.submission for s in students} - {None}) - summary.graded
    kept = f" Unchanged: {unchanged}." if unchanged else ""
    click.echo(f"Submissions graded: {summary.graded}, in {seconds:.1f} s.{kept}")
    statuses = Counter(status for _, status, _ in summary.unscored)
    counts = {"graded": len(students) - len(summary.unscored), **statuses}
    click.echo(f"Statuses: {', '.join(f'{count} {status}' for status, count in counts.items())}.")
    _print_list(
        "Scores that moved, before marks and penalties:",
        [
            f"{s.id}: {' -> '.join(summary.moved[s.submission])}"
            for s in students
            if s.submission in summary.moved
        ],
    )
    late = sum(student.late_without_a_time for student in students)
    untimed = f"{counted(late, 'student')} marked late by the LMS, with no time and so no penalty."
    _print_list(
        "Need attention:",
        [f"{student}: {status}. {reason}".rstrip() for student, status, reason in summary.unscored]
        + [f"{student.id}: {flag}" for student in students for flag in student.flags]
        + ([untimed] if late else []),
    )


def _print_list(title: str, lines: list[str]) -> None:
    from numgrade.report.wording import one_line

    if title and lines:
        click.secho(f"\n{title}", bold=True)
    for line in lines[:_MAX_LISTED]:
        click.echo(f"  {one_line(line)}")
    if len(lines) > _MAX_LISTED:
        click.echo(f"  ... and {len(lines) - _MAX_LISTED} more")
