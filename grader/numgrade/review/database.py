"""grades.db, held open while `grade batch` may write to it too."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from numgrade.store.database import DATABASE, Store, open_store


class WatchedStore(Store):
    def version(self) -> int:
        """Changes whenever another connection commits."""
        return int(self._db.execute("PRAGMA data_version").fetchone()[0])

    def close(self) -> None:
        self._db.close()


@contextmanager
def open_watched(folder: Path) -> Iterator[WatchedStore]:
    """Any thread may use the store, one at a time."""
    with open_store(folder):  # checks the file, and words its errors
        connection = sqlite3.connect(folder / DATABASE, timeout=10, check_same_thread=False)
        with closing(connection):
            yield WatchedStore(folder, connection)
