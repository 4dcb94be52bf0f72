"""`grade local`: the public cases, on the student's own machine."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

from numgrade.errors import InputError

if TYPE_CHECKING:
    from numgrade.records.result import Result
    from numgrade.student.check import LocalChecker

_PAGE = "feedback.html"
_POLL_SECONDS = 0.2

_JSON_KEYS = """\b
--json prints one line for each run, with these keys:
  assignment, file, status, reason, passed, score (null unless graded),
  max_score (of the public cases), hidden_cases, hidden_points,
  blank_answers, warnings,
  notes: [text, source, line]
  questions: [name, passed, score, max_score, form_only, hint, failed_helpers,
    findings: [kind, text, example],
    cases: [name, verdict, diagnosis, message, returned, measured, traceback,
      output, changed]]
"""


@click.command(epilog=_JSON_KEYS)
@click.argument("file", required=False, type=click.Path(exists=True, path_type=Path))
@click.option(
    "-q", "--question", "questions", multiple=True, metavar="QUESTION", help="Check only this one."
)
@click.option("--watch", is_flag=True, help="Check again whenever you save.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
@click.option(
    "--html",
    "page",
    is_flag=False,
    flag_value=_PAGE,
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="[PATH]",
    help=f"Also write a report with pictures, to {_PAGE} by default.",
)
def local(
    file: Path | None, questions: tuple[str, ...], watch: bool, as_json: bool, page: Path | None
) -> None:
    """Check your work against the public cases.

    Run it in the assignment's folder. The exit code is 0 if all passed and 1 if not.
    """
    # In `--html ridge.py` the file is the work, and must never be overwritten by the report.
    if page is not None and page.suffix.lower() not in (".html", ".htm"):
        if file is not None or not page.is_file():
            raise click.BadParameter("the report's name must end in .html.", param_hint="--html")
        file, page = page, Path(_PAGE)

    with checker_for(file) as checker:

        def check() -> bool:
            return _report(checker, checker.check(file, questions), as_json, page)

        passed = _watch(check, checker, file, as_json) if watch else check()
    raise SystemExit(0 if passed else 1)


def checker_for(file: Path | None) -> "LocalChecker":
    """For the assignment that `file` lies in, or else the current folder's."""
    from numgrade.sandbox.interpreter import Interpreter

    started = Interpreter()  # it loads NumPy while this process loads the grader
    from numgrade.student.check import LocalChecker

    if file is not None:
        with suppress(InputError):
            return LocalChecker(
                file.absolute() if file.is_dir() else file.absolute().parent, started
            )
    return LocalChecker(Path.cwd(), started)


def _report(checker: "LocalChecker", result: "Result", as_json: bool, page: Path | None) -> bool:
    if page is not None:
        from numgrade.records.submission import Student
        from numgrade.report.feedback import feedback_html
        from numgrade.report.files import replacing
        from numgrade.store.grades import combine

        grade = combine(checker.suite, Student(""), result, (), None)
        with replacing(page) as file:
            file.write(feedback_html(checker.suite, grade, local=True).encode())
    if as_json:
        from numgrade.report.machine import result_json

        click.echo(result_json(checker.suite, result))
    else:
        from numgrade.report.terminal import print_result

        print_result(checker.suite, result)
        if page is not None:
            click.echo(f"The full report is in {page}.")
    return result.passed


def _watch(
    check: Callable[[], bool], checker: "LocalChecker", file: Path | None, as_json: bool
) -> bool:
    """Runs until Ctrl-C, and returns whether the last check passed."""
    passed, checked, previous = False, None, checker.saved(file)
    with suppress(KeyboardInterrupt):
        while True:
            current = checker.saved(file)
            # An editor saves in several steps, so wait until two looks agree.
            if current == previous != checked:
                if not as_json:
                    click.clear()
                try:
                    passed = check()
                except InputError as error:
                    if checked is None:
                        raise
                    passed = False
                    click.echo(str(error), err=True)
                checked = current
                click.echo("\nWatching for changes. Press Ctrl-C to stop.", err=True)
            previous = current
            time.sleep(_POLL_SECONDS)
    return passed
