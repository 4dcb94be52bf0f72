import contextlib
import sqlite3
import subprocess
import sys
import time


def start_batch(course, *options, out="out"):
    command = [sys.executable, "-m", "numgrade", "batch", "a", "class", "--out", out, *options]
    return subprocess.Popen(
        command, cwd=course, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def saved(out):
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(sqlite3.connect(f"file:{out}/grades.db?mode=ro", uri=True)) as db,
    ):
        return db.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


def wait_until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
