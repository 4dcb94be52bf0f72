"""A real scheduler and two workers, on loopback."""

import json
import socket
import subprocess
import sys

import psutil
import pytest

from tests.batch.support import saved, start_batch, wait_until


@pytest.fixture
def cluster(tmp_path_factory):
    home = tmp_path_factory.mktemp("cluster")
    processes = []

    def start(*arguments):
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        with open(home / f"{len(processes)}.log", "w") as log:
            processes.append(
                subprocess.Popen(
                    [*command, "--scheduler-file", "address.json"], cwd=home, stderr=log
                )
            )

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", str(home))
        wait_until(lambda: all("Registered to" in (home / f"{n}.log").read_text() for n in (1, 2)))
        yield json.loads((home / "address.json").read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.usefixtures("slow_class")
def test_the_gradebook_equals_the_local_one_even_if_a_worker_is_killed(batch, course, cluster):
    address, workers = cluster
    batch("--jobs", "6", out="local")
    local = (course / "local/gradebook.csv").read_bytes()
    batch("--scheduler", address, out="whole")
    assert (course / "whole/gradebook.csv").read_bytes() == local
    assert "landlock" in (course / "whole/index.html").read_text()

    with start_batch(course, "--scheduler", address) as run:
        wait_until(lambda: saved(course / "out") >= 4 and psutil.Process(workers[0].pid).children())
        workers[0].kill()
        assert saved(course / "out") < 27
        output = run.communicate(timeout=120)[0]
    assert run.returncode == 0, output
    assert (course / "out/gradebook.csv").read_bytes() == local


def test_a_bad_address_is_named(batch):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        address = f"nonsense://127.0.0.1:{ours.getsockname()[1]}"
        assert (
            f"Cannot reach a Dask scheduler at {address}"
            in batch("--scheduler", address, code=2).stderr
        )
