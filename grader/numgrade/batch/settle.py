"""Regrades one submission once a person has said which of its files counts."""

from numgrade.batch.jobs import choice_of, do_job, provenance_of, save, stored_job
from numgrade.engine.grader import Grader
from numgrade.errors import GraderError
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import confined
from numgrade.store.database import DATABASE, Store


def regrade(store: Store, submission_key: str) -> None:
    members = [student.id for student in store.students() if student.submission == submission_key]
    job = stored_job(store, submission_key, choice_of(store, members))
    suite = store.suite()
    unconfined = store.setting("unconfined", bool)
    with Sandbox() if unconfined else confined([store.folder, store.folder / DATABASE]) as sandbox:
        done = do_job(Grader(suite, sandbox), job)
    if done.result.status == "grader-error":
        raise GraderError(done.result.reason)
    save(store, job, done, provenance_of(suite, store.suite_hash(), sandbox.mode))
