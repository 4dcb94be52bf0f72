"""Stores a batch's results as they come in, and notes which scores have moved."""

import time
from collections.abc import Iterable

from numgrade.batch.jobs import Done, Job, save
from numgrade.records.result import Provenance, Result
from numgrade.store.database import Store

Finished = Iterable[tuple[Job, Done]]

_SECONDS_BETWEEN_COMMITS = 0.25


def save_all(
    store: Store, finished: Finished, provenance: Provenance
) -> dict[str, tuple[str, str]]:
    """Returns the moves by submission, with those that an interrupted run never got to tell."""
    moved: dict[str, tuple[str, str]] = store.setting("moved", dict[str, tuple[str, str]]) or {}
    waiting: list[tuple[Job, Done]] = []

    def commit() -> None:
        with store.transaction():
            for job, done in waiting:
                before = store.result(job.submission.key, outdated_too=True)
                save(store, job, done, provenance)
                new = _score_or_status(done.result)
                if before and (old := _score_or_status(before)) != new:
                    moved[job.submission.key] = (old, new)
            if moved:
                store.save_settings(moved=moved)
        waiting.clear()

    # A commit waits for the disk, which takes longer than grading a quick submission.
    due = 0.0
    try:
        for pair in finished:
            waiting.append(pair)
            if time.monotonic() >= due:
                commit()
                due = time.monotonic() + _SECONDS_BETWEEN_COMMITS
    finally:
        if waiting:
            commit()
    return moved


def _score_or_status(result: Result) -> str:
    return f"{result.score:g}" if result.status == "graded" else result.status
