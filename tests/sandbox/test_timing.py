"""A program is charged for its own work and sleep, and for nothing else."""

import os
import subprocess
import sys

import pytest

from numgrade.sandbox.pool import Sandbox
from tests.samples import FILES, SPEC, with_centre

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="elsewhere time is the wall clock's"
)


@pytest.fixture(scope="module")
def suite(compiled):
    return compiled(FILES)


def test_a_thread_that_waits_for_a_core_is_not_charged(suite, submit, sandbox):
    body = """
import threading, time
def work():
    while time.thread_time() < 0.2: pass
if len(x) == 5:
    worker = threading.Thread(target=work)
    worker.start(); worker.join()
return x - x.mean()
"""
    cores = os.sched_getaffinity(0)
    spin = [sys.executable, "-Sc", "import time\nwhile time.process_time() < 0.5: pass"]
    os.sched_setaffinity(0, {min(cores)})
    try:
        with Sandbox(sandbox.mode) as crowded:
            submit(suite, with_centre("pass"), crowded)
            rivals = [subprocess.Popen(spin, start_new_session=True) for _ in range(5)]
            result = submit(suite, with_centre(body), crowded)[0]
    finally:
        os.sched_setaffinity(0, cores)
    for rival in rivals:
        rival.kill()
        rival.wait()
    assert result.score == 10


def test_threads_that_all_sleep_are_charged(suite, submit):
    body = "import threading\nthreading.Timer(9, int).start()\nthreading.Event().wait(9)"
    assert submit(suite, with_centre(body))[1]["centre"].cases[0].verdict == "out of time"


def calling_centre(loop):
    spread = f"def spread(x):\n    {loop}\n    return np.sqrt(np.mean(centre(x) ** 2))\n"
    return with_centre("return x", spread)


def test_passing_calls_to_the_correct_helper_is_not_charged(suite, submit, monkeypatch):
    # The grader's own allowance, which the next test covers, is too close on a busy machine.
    monkeypatch.setattr("numgrade.sandbox.meter._RELAY_LIMITS", 40)
    source = calling_centre("for n in range(25_000 * (len(x) == 5)): centre(x + n)")
    assert submit(suite, source)[1]["spread"].passed


def test_endless_calls_to_the_correct_helper_still_end(compiled, submit):
    suite = compiled({**FILES, "assignment.yaml": SPEC.replace("time: 0.5", "time: 0.1")})
    source = calling_centre("while centre(x)[0] != x[0]: pass")
    assert submit(suite, source)[1]["spread"].cases[0].verdict == "out of time"
