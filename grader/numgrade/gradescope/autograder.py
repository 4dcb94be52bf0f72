"""What `run_autograder` runs on Gradescope, given the folder that is /autograder there."""

import signal
import sys
from pathlib import Path

from numgrade.engine.grader import Grader
from numgrade.errors import GraderError, NumgradeError
from numgrade.gradescope.results import results_json
from numgrade.records.result import Result
from numgrade.records.submission import Submission
from numgrade.records.suite import SUITE_FILE, Suite, load_suite
from numgrade.report.files import SHARED, replacing
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import confined


def run(root: Path) -> None:
    """Each step replaces results.json whole, so it is valid whenever this is stopped."""
    source, results = root / "source", root / "results"
    suite = load_suite((source / SUITE_FILE).read_bytes(), SUITE_FILE)
    submission = Submission("submission", {p.name: p for p in (root / "submission").iterdir()})

    def save(*found: Result) -> None:
        with replacing(results / "results.json", SHARED) as file:
            file.write(results_json(suite, *found))

    secrets = [source / SUITE_FILE, results / "results.json", root / "submission_metadata.json"]
    with confined(secrets) as sandbox:
        public = _grade(suite.public(), sandbox, submission)
        save(public)
        if public.status == "graded":
            save(public, _grade(suite, sandbox, submission))


def _grade(suite: Suite, sandbox: Sandbox, submission: Submission) -> Result:
    result = Grader(suite, sandbox).grade(submission)
    if result.status == "grader-error":
        raise GraderError(result.reason)
    return result


if __name__ == "__main__":
    # The deadline arrives as a signal; leaving by an exception also ends the student's processes.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("The grader ran out of time."))
    try:
        run(Path(sys.argv[1]))
    except NumgradeError as error:
        # Only staff see what is printed.
        sys.exit(str(error))
