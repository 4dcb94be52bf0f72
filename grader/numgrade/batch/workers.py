"""Spreads jobs over this machine's cores. Each worker has a sandbox of its own."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any

from numgrade.batch.jobs import Done, Job, do_job
from numgrade.engine.grader import Grader
from numgrade.records.result import Result
from numgrade.records.suite import Suite
from numgrade.sandbox.pool import Sandbox
from numgrade.wire.messages import Mode

_LOST = Done(Result("grader-error", "The process that was grading this submission died."))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def run_locally(
    suite: Suite, jobs: Sequence[Job], sandbox: Sandbox, count: int
) -> Iterator[tuple[Job, Done]]:
    """Yields each job as it finishes. A worker that dies costs only the job that it held."""
    if min(count, len(jobs)) == 1:
        grader = Grader(suite, sandbox)
        yield from ((job, do_job(grader, job)) for job in jobs)
        return
    context: Any = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    waiting = deque(jobs)
    held: dict[Any, Job] = {}
    workers = []

    def hand_out(pipe: Connection | None) -> None:
        if pipe is None:
            pipe, theirs = context.Pipe()
            workers.append(context.Process(target=_work, args=(theirs, suite, sandbox.mode)))
            workers[-1].start()
            theirs.close()
        held[pipe] = waiting.popleft()
        pipe.send(held[pipe])

    try:
        for _ in range(min(count, len(jobs))):
            hand_out(None)
        while held:
            pipe: Any
            for pipe in wait(held):
                job = held.pop(pipe)
                try:
                    done = pipe.recv()
                except (EOFError, OSError):
                    pipe, done = None, _LOST
                if waiting:
                    hand_out(pipe)
                yield job, done
    finally:
        for worker in workers:
            worker.terminate()
        for worker in workers:
            worker.join()


def _work(pipe: Connection, suite: Suite, mode: Mode) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, _leave)
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    with Sandbox(mode) as sandbox:
        grader = Grader(suite, sandbox)
        try:
            while True:
                pipe.send(do_job(grader, pipe.recv()))
        except (EOFError, ConnectionError):
            signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _leave(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a second would interrupt the tidying up
    raise SystemExit


def _leave_with_parent() -> None:
    """Even kill -9 of the batch leaves no process behind."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
