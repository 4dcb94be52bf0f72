"""One batch at a time in an output folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from numgrade.errors import InputError


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """SQLite's lock works on every platform and dies with the process that holds it."""
    folder.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(folder / ".lock", timeout=0)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            busy = "locked" in str(error)
            cause = "another `grade batch` is writing there. Wait for it" if busy else error
            raise InputError(f"Cannot use {folder}: {cause}.") from None
        yield
