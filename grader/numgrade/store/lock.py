"""One batch at a time in an output folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from numgrade.errors import InputError

_LOCK = ".lock"


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every platform and dies with the process that holds it."""
    folder.mkdir(parents=True, exist_ok=True)
    # The wait is for `batch_is_running`, which holds the lock for a moment.
    with closing(sqlite3.connect(folder / _LOCK, timeout=0.5)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.DatabaseError as error:
            busy = "locked" in str(error)
            cause = "another `grade batch` is writing there. Wait for it" if busy else error
            raise InputError(f"Cannot use {folder if busy else folder / _LOCK}: {cause}.") from None
        yield


def batch_is_running(folder: Path) -> bool:
    if not (folder / _LOCK).exists():
        return False
    try:
        with closing(sqlite3.connect(folder / _LOCK, timeout=0)) as lock:
            lock.execute("PRAGMA user_version")
    except sqlite3.DatabaseError as error:
        return "locked" in str(error)
    return False
