"""The tables of grades.db. Raw results, submission times and marks are kept apart."""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from numgrade.errors import GraderError, InputError
from numgrade.records.grade import Mark, Policy
from numgrade.records.result import Result
from numgrade.records.submission import Student
from numgrade.records.suite import Suite, load_suite

DATABASE = "grades.db"
SCHEMA_VERSION = 1
_SCHEMA = f"""
BEGIN;
CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);
CREATE TABLE students (id TEXT PRIMARY KEY, record BLOB NOT NULL);
CREATE TABLE results (
    submission TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, status TEXT NOT NULL,
    absent TEXT NOT NULL, record BLOB NOT NULL
);
CREATE TABLE files (submission TEXT PRIMARY KEY, archive BLOB NOT NULL);
CREATE TABLE marks (number INTEGER PRIMARY KEY, student TEXT NOT NULL, record BLOB NOT NULL);
CREATE INDEX marks_by_student ON marks (student);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""

_encode = msgspec.msgpack.encode
_result = msgspec.msgpack.Decoder(Result).decode
_student = msgspec.msgpack.Decoder(Student).decode
_mark = msgspec.msgpack.Decoder(Mark).decode


def pack_files(files: dict[str, bytes]) -> bytes:
    """A submission's files as `Store.save_result` takes them."""
    data = _encode(files)
    # Large submissions are mostly pictures, which take long to shrink and shrink little.
    return zlib.compress(data, 1 if len(data) < 2**20 else 0)


def unpack_files(archive: bytes) -> dict[str, bytes]:
    return msgspec.msgpack.decode(zlib.decompress(archive), type=dict[str, bytes])


class Store:
    """Every write is committed before it returns. Any thread may use it, one at a time."""

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self._db = connection

    def close(self) -> None:
        self._db.close()

    def version(self) -> int:
        """Changes whenever another connection commits."""
        return int(self._db.execute("PRAGMA data_version").fetchone()[0])

    def setting(self, name: str, kind: Any) -> Any:
        """The value stored under `name`, decoded as `kind`; None if there is none."""
        row = self._db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return row and msgspec.msgpack.decode(row[0], type=kind)

    def save_settings(self, **values: object) -> None:
        with self._db:
            self._db.executemany(
                "REPLACE INTO settings VALUES (?, ?)",
                [(name, _encode(value)) for name, value in values.items()],
            )

    def suite(self) -> Suite:
        data = self.setting("suite", bytes)
        if data is None:
            raise InputError(f"Nothing has been graded in {self.folder}. Run `grade batch` first.")
        return load_suite(data, DATABASE)

    def save_suite(self, suite: Suite, source_hash: str = "") -> None:
        """Results of any other suite stop counting until they are regraded."""
        self.save_settings(suite=suite.dump(), suite_hash=suite.digest(), source_hash=source_hash)

    def suite_hash(self) -> str:
        return str(self.setting("suite_hash", str))

    def policy(self) -> Policy | None:
        policy: Policy | None = self.setting("policy", Policy | None)
        return policy

    def save_students(self, students: Iterable[Student]) -> None:
        """The whole class. Marks and results stay, whoever is left out."""
        with self._db:
            self._db.execute("DELETE FROM students")
            self._db.executemany(
                "INSERT INTO students VALUES (?, ?)", [(s.id, _encode(s)) for s in students]
            )

    def students(self) -> list[Student]:
        return [_student(r) for (r,) in self._db.execute("SELECT record FROM students ORDER BY id")]

    def student(self, student_id: str) -> Student | None:
        row = self._db.execute("SELECT record FROM students WHERE id = ?", (student_id,)).fetchone()
        return _student(row[0]) if row else None

    def save_result(self, key: str, fingerprint: str, result: Result, files: bytes | None) -> None:
        """`fingerprint` stands for all that the result depends on. `files` is `pack_files`'s."""
        with self._db:
            self._db.execute(
                "REPLACE INTO results VALUES (?, ?, ?, ?, ?)",
                (key, fingerprint, result.status, " ".join(result.absent), _encode(result)),
            )
            if files is not None:
                self._db.execute("REPLACE INTO files VALUES (?, ?)", (key, files))

    def result(self, key: str, *, outdated_too: bool = False) -> Result | None:
        """The latest result, whichever suite gave it."""
        query = "SELECT record FROM results WHERE submission = ? AND (? OR status != 'outdated')"
        row = self._db.execute(query, (key, outdated_too)).fetchone()
        return _result(row[0]) if row else None

    def fingerprints(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT submission, fingerprint FROM results"))

    def statuses(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT submission, status FROM results"))

    def outdate(self, keys: Iterable[str]) -> None:
        """These are about to be graded again. Until they are, their results do not count."""
        with self._db:
            self._db.executemany(
                "UPDATE results SET fingerprint = '', status = 'outdated' WHERE submission = ?",
                [(key,) for key in keys],
            )

    def absent_modules(self) -> dict[str, list[str]]:
        """`Result.absent`, for the submissions that have any."""
        rows = self._db.execute("SELECT submission, absent FROM results WHERE absent != ''")
        return {key: modules.split() for key, modules in rows}

    def files(self, key: str) -> dict[str, bytes]:
        """The submission as it was graded: unpacked, by relative POSIX path."""
        row = self._db.execute("SELECT archive FROM files WHERE submission = ?", (key,)).fetchone()
        return unpack_files(row[0]) if row else {}

    def add_marks(self, marks: Iterable[Mark]) -> None:
        """Marks are only ever added, so the table is their history."""
        now = datetime.now(timezone.utc)
        with self._db:
            self._db.executemany(
                "INSERT INTO marks (student, record) VALUES (?, ?)",
                [(mark.student, _encode(replace(mark, at=now))) for mark in marks],
            )

    def history(self, student_id: str) -> list[Mark]:
        """Oldest first."""
        query = "SELECT record FROM marks WHERE student = ? ORDER BY number"
        return [_mark(record) for (record,) in self._db.execute(query, (student_id,))]


@contextmanager
def open_store(folder: Path, *, create: bool = False) -> Iterator[Store]:
    path = folder / DATABASE
    if create:
        folder.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # it holds the hidden cases and everyone's work
    elif not path.is_file():
        raise InputError(f"{folder} holds no {DATABASE}. Give the --out folder of `grade batch`.")
    connection = sqlite3.connect(path, timeout=30, check_same_thread=False)
    try:
        _prepare(connection, path)
        yield Store(folder, connection)
    except sqlite3.OperationalError as error:
        raise GraderError(
            f"Cannot use {path}: {error}. What was saved is safe; mend that and run this again."
        ) from error
    except sqlite3.DatabaseError as error:
        raise InputError(f"{path} is damaged or is not a numgrade database: {error}.") from error
    finally:
        connection.close()


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > SCHEMA_VERSION:
        raise InputError(f"{path} was written by a newer numgrade. Install that version.")
    # With a write-ahead log a commit survives kill -9 without waiting for the disk.
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")
    if version == 0:
        connection.executescript(_SCHEMA)
