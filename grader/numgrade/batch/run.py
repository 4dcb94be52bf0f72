"""One `grade batch`, from the download to the views."""

import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, closing
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from msgspec.structs import replace

from numgrade.batch.changes import jobs_to_do, merge, roster_for
from numgrade.batch.consensus import Consensus
from numgrade.batch.folder import refuse_another_assignment, refuse_others_files
from numgrade.batch.jobs import Done, Job, provenance_of
from numgrade.batch.saving import Finished, save_all
from numgrade.batch.workers import cores, run_locally
from numgrade.compiler.build import bare_suite, compile_suite, source_hash
from numgrade.engine.canary import require_gradable
from numgrade.errors import GraderError, InputError, listed
from numgrade.intake.files import file_hashes
from numgrade.lms.download import read_download
from numgrade.lms.timing import across_runs
from numgrade.records.grade import Grade
from numgrade.records.result import Result
from numgrade.records.submission import Download, Student
from numgrade.records.suite import Suite
from numgrade.report.views import write_views
from numgrade.report.wording import counted
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import self_test
from numgrade.spec.assignment import SPEC_FILE, Assignment
from numgrade.store.database import DATABASE, Store, open_store
from numgrade.store.grades import grades
from numgrade.store.lateness import caveats
from numgrade.store.lock import exclusive
from numgrade.store.pseudonyms import keep_secret
from numgrade.store.spare import SPARE, read_spare
from numgrade.store.standing import standing
from numgrade.verify.checks import grade_starter, wrong_grades

ProgressBar = Callable[[Finished, int], AbstractContextManager[Finished]]


@dataclass(frozen=True)
class Batch:
    assignment: Assignment
    submissions: Path
    out: Path
    roster: Path | None = None
    jobs: int | None = None
    scheduler: str | None = None
    unconfined: bool = False
    same_assignment: bool = False
    """The user says that `out` holds this assignment, however much it has changed."""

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
    grades: list[Grade]
    """Without their results."""
    graded: int
    """Submissions that this run graded. The rest were unchanged."""
    moved: dict[str, tuple[str, str]]
    """By submission, the score or status before and after."""
    suspect: list[str]
    """Questions on which most of the class agrees against the reference."""


def grade_class(batch: Batch, sandbox: Sandbox, progress: ProgressBar) -> Summary:
    refuse_others_files(batch.out)
    with (
        tempfile.TemporaryDirectory(prefix="numgrade-") as scratch,
        exclusive(batch.out),
        open_store(batch.out, create=True) as store,
    ):
        store.check()
        if not batch.same_assignment:
            held = store.traits() or read_spare(batch.out).assignment
            refuse_another_assignment(batch.out, held, bare_suite(batch.assignment))
        return _grade(batch, store, sandbox, progress, Path(scratch))


def _grade(
    batch: Batch, store: Store, sandbox: Sandbox, progress: ProgressBar, scratch: Path
) -> Summary:
    download, policy = _download(batch, store, scratch), batch.assignment.policy
    if sandbox.mode == "uid":
        batch.out.chmod(0o700)
    if not (batch.unconfined or batch.scheduler):
        self_test(sandbox, batch.protected())
    suite, fault = _suite(batch, store, sandbox)
    provenance = provenance_of(suite, store.suite_hash(), sandbox.mode)
    hashes = {submission.key: file_hashes(submission) for submission in download.submissions}
    with store.transaction():
        merged = merge(store, download, hashes)
        students = across_runs(merged.students, download, store.students())
        store.add_marks(merged.marks)
        jobs = list(jobs_to_do(store, students, download, hashes, provenance))
        store.outdate(job.submission.key for job in jobs)
        store.save_students(students)
        keep_secret(store)
        store.save_settings(policy=policy, download_kind=download.kind, unconfined=batch.unconfined)
        store.save_settings(downloaded_by=datetime.now(timezone.utc))
        if batch.roster:
            store.save_settings(roster=(batch.roster.name, batch.roster.read_bytes()))

    finished = _finished(batch, suite, provenance.suite, jobs, sandbox, fault)
    with closing(finished), progress(finished, len(jobs)) as shown:
        moved = save_all(store, shown, provenance)
    # `grade review` leaves the views to a running batch, so they must hold its latest marks too.
    for _ in range(3):
        version = store.version()
        write_views(store)
        if store.version() == version:
            break
    if moved:
        store.save_settings(moved={})
    notes = [*download.notes, *merged.notes, *_on_restoring(store, students)]
    notes += caveats(students, policy)
    everyone, consensus = [], Consensus()
    for grade in grades(store, suite, students):
        consensus.add(grade.result or Result("missing"))
        everyone.append(replace(grade, result=None))
    suspect = [*consensus.against_the_reference(lambda: grade_starter(suite, sandbox))]
    return Summary(download.kind, notes, everyone, len(jobs), moved, suspect)


def _on_restoring(store: Store, students: list[Student]) -> Iterator[str]:
    """What to say if marks were taken back from their second copy."""
    if not store.restored:
        return
    yield f"Restored {counted(store.restored, 'decision')} of markers from {SPARE}."
    if unreadable := read_spare(store.folder).unreadable:
        yield f"{counted(unreadable, 'line')} of {SPARE} cannot be read, and may have held marks."
    marks = store.marks()
    placed = {student.id for student in students} | {mark.origin for mark in marks}
    absent = {mark.student for mark in marks} - placed
    if waiting := sorted(student for student in absent if standing(store.history(student))):
        yield f"Marks wait for {listed(waiting)}, who are not in this download or roster."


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


def _suite(batch: Batch, store: Store, sandbox: Sandbox) -> tuple[Suite, str | None]:
    """The stored suite if its sources are unchanged, and why it cannot be run, if it cannot."""
    assignment = batch.assignment
    stored_hash, current_hash = store.setting("source_hash", str), source_hash(assignment)
    stored = None if stored_hash is None else store.suite()
    try:
        unchanged = stored if stored_hash == current_hash else None
        suite = unchanged or compile_suite(assignment, sandbox)
        proven = not unchanged and _is_fair_here(assignment, suite, sandbox)
        if not (proven or batch.scheduler):  # there each worker checks its own machine
            require_gradable(suite, sandbox)
    except GraderError as error:
        if stored_hash:  # the grades that are there must not give way to errors
            raise
        store.save_suite(bare_suite(assignment))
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
