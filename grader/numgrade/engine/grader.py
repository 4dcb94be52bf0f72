"""From a submission to its result."""

from collections.abc import Collection
from contextlib import closing
from functools import cached_property

from msgspec.structs import replace

from numgrade.engine.cases import Examiner, given_up
from numgrade.engine.helpers import CorrectHelpers, Memo, reference_program
from numgrade.engine.notes import with_load_notes
from numgrade.engine.requirements import check_requirements
from numgrade.engine.tests import TestHost
from numgrade.errors import GraderError, InputError
from numgrade.images import image_type
from numgrade.intake.files import read_files
from numgrade.intake.work import take_in
from numgrade.judge.score import question_result
from numgrade.judge.verdicts import Judged, unanswered, undefined
from numgrade.records.result import Answer, Note, Result
from numgrade.records.submission import Submission, Work
from numgrade.records.suite import Question, Suite
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.runner import Runner
from numgrade.version import installed
from numgrade.wire.messages import Load
from numgrade.wire.program import Program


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
        self.examiner = Examiner(suite)
        self._memos = {False: Memo(), True: Memo()}
        self._needs = {name for question in suite.questions for name in question.needs}

    def grade(self, submission: Submission) -> Result:
        read = read_submission(submission)
        return read if isinstance(read, Result) else self.grade_files(*read)

    def grade_files(
        self,
        files: dict[str, bytes],
        notes: tuple[Note, ...] = (),
        choice: str | None = None,
        only: Collection[str] | None = None,
    ) -> Result:
        """Whatever goes wrong on the grader's side becomes a "grader-error", never a score."""
        try:
            work = take_in(files, self.suite, choice)
            result = self.trial(work, only)[0]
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
        with closing(TestHost(suite, self.sandbox)) as host:
            with self.runner(work.program) as runner:
                allowed = [q for q in questions if q.name not in work.forbidden]
                judged = self.examiner.run(allowed, runner, host)
            for question in questions:
                judged[question.name] = self._explained(
                    question, judged.get(question.name), work, runner
                )
            failed_helpers = self._follow_through(judged, work, runner, host)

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
            absent=self._absent(runner.program),
        )
        return result, judged

    def runner(self, program: Program, remote: tuple[str, ...] = ()) -> Runner:
        suite = self.suite
        options = Load(
            (),
            (),
            suite.limits.output,
            protect=tuple(self._needs),
            forbid=suite.forbid,
            figures=tuple(written.name for written in suite.written if written.figure),
            remote=remote,
        )
        forbidden = tuple(f"{name}." for name in suite.forbid)
        usable = tuple(name for name in program.imports if not f"{name}.".startswith(forbidden))
        return Runner(
            self.sandbox, replace(program, imports=usable), suite.files, suite.limits, options
        )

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
            diagnosis = undefined(lacking[0], defined, self._needs)
        return [
            unanswered(case, "not defined", diagnosis=diagnosis)
            if one.result.verdict == "not defined"
            else one
            for case, one in zip(question.cases, judged, strict=True)
        ]

    def _follow_through(
        self, judged: dict[str, list[Judged]], work: Work, first: Runner, host: TestHost
    ) -> dict[str, tuple[str, ...]]:
        """Tries failed questions again with correct helpers, and improves `judged` in place.

        The helper's own marks are settled by then, and each try has a process of its own.
        """

        def failed(name: str) -> bool:
            return not all(one.passed for one in judged.get(name, ()))

        failed_helpers = {}
        # Whatever a question builds on has fewer helpers than it has, so comes first.
        for question in sorted(self.suite.questions, key=lambda q: len(q.builds_on)):
            before = judged.get(question.name, [])
            helpers = tuple(filter(failed, question.builds_on))
            unwritten = all(j.result.verdict in ("not implemented", "not defined") for j in before)
            own_use = work.forbidden.get(question.name) not in (
                None,
                *map(work.forbidden.get, helpers),
            )
            if not helpers or not failed(question.name) or unwritten or own_use:
                continue
            failed_helpers[question.name] = helpers
            if self.suite.reference:
                judged[question.name] = self._with_helpers(question, before, helpers, first, host)
        return failed_helpers

    def _with_helpers(
        self,
        question: Question,
        before: list[Judged],
        helpers: tuple[str, ...],
        first: Runner,
        host: TestHost,
    ) -> list[Judged]:
        suite = self.suite
        judged = dict(zip((case.key for case in question.cases), before, strict=True))
        with (
            Runner(self.sandbox, self._reference, suite.files, suite.limits) as reference,
            self.runner(first.program, remote=helpers) as runner,
        ):
            runner.stopped_steps = dict(first.stopped_steps)
            runner.scripts_cut_at = first.scripts_cut_at
            # Two memos, or the speed of an answer could tell a public case of a hidden input.
            for hidden, memo in self._memos.items():
                runner.answer = CorrectHelpers(reference, runner, helpers, question, memo)
                cases = [
                    c for c in question.cases if c.hidden == hidden and not judged[c.key].passed
                ]
                failed = replace(question, cases=tuple(cases))
                again = self.examiner.run([failed], runner, host)[question.name]
                judged |= {
                    c.key: _better(judged[c.key], j) for c, j in zip(cases, again, strict=True)
                }
                if again and given_up(again):
                    break
        return list(judged.values())

    @cached_property
    def _reference(self) -> Program:
        return reference_program(self.suite)

    def _absent(self, program: Program) -> tuple[str, ...]:
        own = {
            part.removesuffix(".py")
            for name in (*program.files, *self.suite.files)
            for part in name.split("/")
        }
        packages = {name.partition(".")[0] for name in program.imports} - own - {"", "numgrade"}
        return tuple(sorted(name for name in packages if not installed(name)))


def _better(first: Judged, second: Judged) -> Judged:
    """Where both fail, the second shows the question's own fault without its helper's."""
    if second.result.verdict == "not run" or first.result == second.result:
        return first
    return replace(second, result=replace(second.result, followed_through=True))
