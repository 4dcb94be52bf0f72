"""One `grade batch`, from the download to the views."""

import tempfile
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from numgrade.batch.changes import jobs_to_do, merge_students, roster_for
from numgrade.batch.jobs import Done, Job, provenance_of, save
from numgrade.batch.workers import cores, run_locally
from numgrade.compiler.build import compile_suite, outline, source_hash
from numgrade.engine.canary import require_gradable
from numgrade.errors import GraderError, InputError
from numgrade.lms.download import read_download
from numgrade.lms.timing import across_runs
from numgrade.records.result import Result, Status
from numgrade.records.submission import Download, Student
from numgrade.records.suite import Suite
from numgrade.report.views import write_views
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import self_test
from numgrade.spec.assignment import SPEC_FILE, Assignment
from numgrade.store.database import DATABASE, Store, open_store
from numgrade.store.grades import grades
from numgrade.store.lateness import caveats
from numgrade.store.lock import exclusive
from numgrade.verify.checks import wrong_grades

Finished = Iterable[tuple[Job, Done]]
Progress = Callable[[Finished, int], AbstractContextManager[Finished]]


@dataclass(frozen=True)
class Batch:
    assignment: Assignment
    submissions: Path
    out: Path
    roster: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None
    unconfined: bool = False

    def protected(self) -> list[Path]:
        """What the self-test must show that student code cannot read."""
        folder = self.assignment.folder
        paths = [folder, folder / SPEC_FILE, folder / self.assignment.spec.reference]
        paths += [self.submissions, self.out, self.out / DATABASE, *filter(None, [self.roster])]
        return [path.resolve() for path in paths]


@dataclass(frozen=True)
class Summary:
    kind: str
    """Of the download."""
    notes: list[str]
    students: list[Student]
    graded: int
    """Submissions that this run graded. The rest were unchanged."""
    moved: dict[str, tuple[str, str]]
    """By submission, the score or status before and after."""
    unscored: list[tuple[str, Status, str]]
    """The students who have no score, each with the status and the reason."""


def grade_class(batch: Batch, sandbox: Sandbox, progress: Progress) -> Summary:
    assignment = batch.assignment
    with (
        tempfile.TemporaryDirectory(prefix="numgrade-") as scratch,
        exclusive(batch.out),
        open_store(batch.out, create=True) as store,
    ):
        download = _download(batch, store, Path(scratch))
        if sandbox.mode == "uid":
            batch.out.chmod(0o700)
        if not (batch.unconfined or batch.scheduler):
            self_test(sandbox, batch.protected())
        suite, fault = _suite(batch, store, sandbox)
        students = across_runs(merge_students(store, download), download, store.students())
        provenance = provenance_of(suite, store.suite_hash(), sandbox.mode)
        jobs = list(jobs_to_do(store, students, download, provenance))
        store.outdate(job.submission.key for job in jobs)
        store.save_students(students)
        store.save_settings(
            policy=assignment.policy, download_kind=download.kind, unconfined=batch.unconfined
        )
        if batch.roster:
            store.save_settings(roster=(batch.roster.name, batch.roster.read_bytes()))

        moved = {}
        finished = _finished(batch, suite, provenance.suite, jobs, sandbox, fault)
        with closing(finished), progress(finished, len(jobs)) as shown:
            for job, done in shown:
                before = store.result(job.submission.key, outdated_too=True)
                save(store, job, done, provenance)
                new = _score_or_status(done.result)
                if before and (old := _score_or_status(before)) != new:
                    moved[job.submission.key] = (old, new)
        write_views(store)
        notes = [*download.notes, *caveats(students, assignment.policy)]
        return Summary(
            download.kind, notes, students, len(jobs), moved, _unscored(store, suite, students)
        )


def _download(batch: Batch, store: Store, scratch: Path) -> Download:
    roster = roster_for(store, batch.roster, scratch)
    unpacked = scratch / "download"
    unpacked.mkdir()
    ignore = [batch.out.resolve(), batch.assignment.folder]
    download = read_download(
        batch.submissions,
        unpacked,
        roster,
        assignment=batch.assignment.name,
        ignore=ignore,
        policy=batch.assignment.policy,
    )
    if roster and not batch.roster:
        return replace(
            download, notes=(f"Using the roster given earlier, {roster.name}.", *download.notes)
        )
    return download


def _unscored(store: Store, suite: Suite, students: list[Student]) -> list[tuple[str, Status, str]]:
    statuses = store.statuses()
    likely = (s for s in students if statuses.get(s.submission or "") != "graded")
    return [
        (grade.student.id, grade.status, grade.result.reason if grade.result else "")
        for grade in grades(store, suite, likely)
        if grade.status != "graded"
    ]


def _score_or_status(result: Result) -> str:
    return f"{result.score:g}" if result.status == "graded" else result.status


def _suite(batch: Batch, store: Store, sandbox: Sandbox) -> tuple[Suite, str | None]:
    """The stored suite if its sources are unchanged, and why it cannot be run, if it cannot."""
    assignment = batch.assignment
    stored_hash, current_hash = store.setting("source_hash", str), source_hash(assignment)
    stored = None if stored_hash is None else store.suite()
    if stored and stored.name != assignment.name and stored.title != assignment.spec.title:
        raise InputError(f'{store.folder} holds the grades of "{stored.name}". Give another --out.')
    try:
        unchanged = stored if stored_hash == current_hash else None
        suite = unchanged or compile_suite(assignment, sandbox)
        proven = not unchanged and _is_fair_here(assignment, suite, sandbox)
        if not (proven or batch.scheduler):  # there each worker checks its own machine
            require_gradable(suite, sandbox)
    except GraderError as error:
        if stored_hash:  # the grades that are there must not give way to errors
            raise
        store.save_suite(outline(assignment))
        return store.suite(), str(error)
    if not unchanged:
        store.save_suite(suite, current_hash)
    return suite, None


def _is_fair_here(assignment: Assignment, suite: Suite, sandbox: Sandbox) -> bool:
    """Refuses an assignment that would give wrong grades. False if only the walls make it do so."""
    if not wrong_grades(assignment, suite, sandbox):
        return True
    with Sandbox() as unwalled:
        if errors := wrong_grades(assignment, suite, unwalled):
            advice = "Nothing was graded, as the grades would be wrong. `grade verify` shows more."
            raise InputError("\n".join([*errors[:20], advice]))
    return False


def _finished(
    batch: Batch,
    suite: Suite,
    suite_hash: str,
    jobs: list[Job],
    sandbox: Sandbox,
    fault: str | None,
) -> Generator[tuple[Job, Done], None, None]:
    if fault or not jobs:
        yield from ((job, Done(Result("grader-error", fault or ""))) for job in jobs)
    elif batch.scheduler:
        from numgrade.batch.cluster import run_on_cluster

        yield from run_on_cluster(
            batch.scheduler, suite.dump(), suite_hash, jobs, batch.unconfined, batch.protected()
        )
    else:
        yield from run_locally(suite, jobs, sandbox, batch.jobs or cores())
