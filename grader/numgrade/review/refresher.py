"""Rewrites the gradebook and the class report in the background, once for a run of saves."""

import sqlite3
import threading
import time
from pathlib import Path

from numgrade.errors import NumgradeError
from numgrade.report.views import write_views
from numgrade.store.database import open_store
from numgrade.store.lock import batch_is_running

VIEW_FAILURES = (NumgradeError, OSError, sqlite3.Error)
_SHORTEST_PAUSE = 0.5
_PAUSE_PER_SECOND_OF_WORK = 4


class Refresher:
    """A thread that writes the views whenever they are out of date."""

    def __init__(self, folder: Path) -> None:
        self.problem = ""
        """Why the last attempt failed, such as a gradebook held open by Excel."""
        self._folder = folder
        # Starting stale repairs the views after a review that was killed.
        self._stale = True
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def request(self) -> None:
        """Notes that the views are out of date."""
        self._stale = True

    def close(self) -> None:
        """Returns once the views hold every save, and raises if they cannot."""
        self._closing.set()
        self._thread.join()
        if self._stale:
            self._write()

    def _run(self) -> None:
        work = 0.0
        while not self._closing.wait(max(_SHORTEST_PAUSE, _PAUSE_PER_SECOND_OF_WORK * work)):
            start = time.monotonic()
            if self._stale:
                try:
                    self._write()
                    self.problem = ""
                except VIEW_FAILURES as error:
                    self.problem = str(error)
            work = time.monotonic() - start

    def _write(self) -> None:
        if batch_is_running(self._folder):
            return  # its work is not all graded yet, and it writes the views when it ends
        self._stale = False
        current = False
        try:
            with open_store(self._folder) as store:
                version = store.version()
                write_views(store)
                # Otherwise this pass may have replaced a newer view with an older one.
                current = store.version() == version
        finally:
            if not current:
                self._stale = True
