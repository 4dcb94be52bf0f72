"""From a submission to its result."""

from collections.abc import Collection
from contextlib import closing

from msgspec.structs import replace

from numgrade.engine.cases import Examiner
from numgrade.engine.checks import CheckHost
from numgrade.engine.doubts import doubts
from numgrade.engine.follow_through import FollowThrough
from numgrade.engine.notes import with_load_notes
from numgrade.engine.requirements import absent_modules, check_requirements
from numgrade.engine.student import student_runner
from numgrade.engine.tests import TestHost
from numgrade.engine.versions import with_version_causes
from numgrade.errors import GraderError, InputError
from numgrade.images import image_type
from numgrade.intake.files import read_files
from numgrade.intake.work import take_in
from numgrade.judge.score import question_result
from numgrade.judge.verdicts import Judged, unanswered, undefined
from numgrade.records.result import Answer, Note, Result
from numgrade.records.submission import Submission, Work
from numgrade.records.suite import Question, Suite
from numgrade.sandbox.child import Incidents
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.runner import Runner


def read_submission(submission: Submission) -> tuple[dict[str, bytes], tuple[Note, ...]] | Result:
    """Its files and what was noted in reading them, or the result that says why there are none."""
    if submission.problem:
        return Result(*submission.problem, notes=submission.notes)
    try:
        files, notes = read_files(submission)
    except InputError as error:
        return Result("unreadable", str(error), notes=submission.notes)
    return files, submission.notes + notes


class Grader:
    def __init__(self, suite: Suite, sandbox: Sandbox) -> None:
        check_requirements(suite)
        self.suite = suite
        self.sandbox = sandbox
        self.examiner = Examiner(suite, CheckHost(suite, sandbox))
        self._host = TestHost(suite, sandbox)
        self._follow_through = FollowThrough(suite, sandbox, self.examiner)

    def grade(self, submission: Submission) -> Result:
        read = read_submission(submission)
        return read if isinstance(read, Result) else self.grade_files(*read, key=submission.key)

    def grade_files(
        self,
        files: dict[str, bytes],
        notes: tuple[Note, ...] = (),
        choice: str | None = None,
        only: Collection[str] | None = None,
        key: str = "",
    ) -> Result:
        """Whatever goes wrong on the grader's side becomes a "grader-error", never a score."""
        try:
            work = take_in(files, self.suite, choice, key)
            result = with_version_causes(self.trial(work, only)[0], files)
        except GraderError as error:
            result = Result("grader-error", str(error))
        except Exception as error:
            result = Result("grader-error", f"The grader failed: {type(error).__name__}: {error}")
        return replace(result, notes=notes + result.notes)

    def trial(
        self, work: Work, only: Collection[str] | None = None
    ) -> tuple[Result, dict[str, list[Judged]]]:
        """The result, and by question the judged cases behind it. `only` picks questions."""
        if work.program is None or work.status != "graded":
            return Result(
                work.status, work.reason, work.main, work.candidates, notes=work.notes
            ), {}
        suite = self.suite
        questions = [q for q in suite.questions if only is None or q.name in only]
        self.sandbox.incidents = incidents = Incidents()
        with closing(self._host) as host:
            with student_runner(suite, self.sandbox, work.program) as runner:
                allowed = [q for q in questions if q.name not in work.forbidden]
                judged = self.examiner.run(allowed, runner, host)
            for question in questions:
                judged[question.name] = self._explained(
                    question, judged.get(question.name), work, runner
                )
            failed_helpers = self._follow_through.improve(judged, work, runner, host)

        figures = runner.loaded.figures if runner.loaded else {}
        saved = {
            w.name: Answer(image=figures[w.name], source=f"{w.name}.png")
            for w in suite.written
            if w.figure and image_type(figures.get(w.name, b""))
        }
        result = Result(
            "graded",
            main=work.main,
            candidates=work.candidates,
            questions=tuple(
                question_result(q, judged[q.name], failed_helpers.get(q.name, ()))
                for q in questions
            ),
            answers=saved | work.answers,
            notes=with_load_notes(work.notes, runner),
            absent=absent_modules(runner.program.imports, (*runner.program.files, *suite.files)),
        )
        return replace(result, doubts=doubts(result, runner, incidents)), judged

    def _explained(
        self, question: Question, judged: list[Judged] | None, work: Work, runner: Runner
    ) -> list[Judged]:
        """Adds what only intake knows. None of it depends on a hidden case."""
        if judged is None:
            diagnosis = str(work.forbidden[question.name])
            return [unanswered(case, "forbidden", diagnosis=diagnosis) for case in question.cases]
        defined = runner.loaded.names if runner.loaded else ()
        lacking = [name for name in question.needs if name not in defined]
        if not lacking:
            return judged
        if lacking[0] in work.broken:
            diagnosis = str(work.broken[lacking[0]])
        else:
            diagnosis = undefined(lacking[0], defined, self.suite.needs)
        return [
            unanswered(case, "not defined", diagnosis=diagnosis)
            if one.result.verdict == "not defined"
            else one
            for case, one in zip(question.cases, judged, strict=True)
        ]
