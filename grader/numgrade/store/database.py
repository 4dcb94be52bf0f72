"""Reading and writing grades.db. Raw results, submission times and marks are kept apart."""

import hashlib
import sqlite3
import time
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from numgrade.errors import InputError
from numgrade.records.grade import Mark, Policy
from numgrade.records.result import Result
from numgrade.records.submission import Student
from numgrade.records.suite import Suite, load_suite
from numgrade.store import schema
from numgrade.store.damage import DECODING_FAILURES, explained
from numgrade.store.spare import SPARE, add_to_spare, read_spare
from numgrade.store.standing import work_hash
from numgrade.store.traits import Traits

DATABASE = "grades.db"

_T = TypeVar("_T")
_encode = msgspec.msgpack.encode
_result = msgspec.msgpack.Decoder(Result).decode
_student = msgspec.msgpack.Decoder(Student).decode
_mark = msgspec.msgpack.Decoder(Mark).decode
_piece = msgspec.msgpack.Decoder(memoryview).decode
_PIECE_BYTES = 2**20
"""A suite is stored in pieces, since SQLite copies a value several times on its way to the disk."""
_SUITE_ROWS = "name = 'suite' OR name GLOB 'suite *'"


def pack_files(files: dict[str, bytes]) -> bytes:
    """A submission's files as `Store.save_result` takes them."""
    data = _encode(files)
    # Large submissions are mostly pictures, which take long to shrink and shrink little.
    return zlib.compress(data, 1 if len(data) < 2**20 else 0)


def unpack_files(archive: bytes) -> dict[str, bytes]:
    return msgspec.msgpack.decode(zlib.decompress(archive), type=dict[str, bytes])


@contextmanager
def _decoding() -> Iterator[None]:
    """A record that cannot be decoded is damage like any other."""
    try:
        yield
    except DECODING_FAILURES as error:
        raise sqlite3.DatabaseError(error) from error
    except InputError as error:  # from `load_suite`, whose advice is for a student's zip
        if "damaged" not in str(error):
            raise
        raise sqlite3.DatabaseError("its copy of the assignment cannot be read") from error


class Store:
    """A write is on the disk when it, or the `transaction` around it, returns.

    Any thread may use it, one at a time.
    """

    def __init__(self, folder: Path, connection: sqlite3.Connection) -> None:
        self.folder = folder
        self.restored = 0
        """How many marks were taken back from the spare copy on opening."""
        self._db = connection
        self._uncopied: list[Mark] = []
        self._suites: dict[str, Suite] = {}
        """The last one saved or read, by its hash. It can take a second to read."""

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Nobody else writes during the block, and its writes are kept together or not at all."""
        if self._db.in_transaction:
            yield
            return
        self._uncopied = []
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield
        # The marks are saved whatever happens here. `complete_spare` tries again, and reports.
        with suppress(OSError):
            add_to_spare(self.folder, self._uncopied)

    def _read(self, decode: Callable[[bytes], _T], query: str, *values: object) -> list[_T]:
        rows = self._db.execute(query, values).fetchall()
        with _decoding():
            return [decode(record) for (record,) in rows]

    def _write(self, statement: str, rows: Iterable[tuple[object, ...]] = ((),)) -> None:
        with self.transaction():
            self._db.executemany(statement, rows)
            self._db.execute("UPDATE revision SET number = number + 1")

    def version(self) -> tuple[int, int]:
        """A number that grows with every change but a new mark, and that of the latest mark."""
        query = "SELECT (SELECT number FROM revision), max(number) FROM marks"
        revision, latest = self._db.execute(query).fetchone()
        return revision, latest or 0

    def check(self) -> None:
        """Looks through the whole file for damage."""
        (finding,) = self._db.execute("PRAGMA quick_check(1)").fetchone()
        if finding != "ok":
            raise sqlite3.DatabaseError(" ".join(finding.split()))

    def setting(self, name: str, kind: Any) -> Any:
        """The value stored under `name`, decoded as `kind`; None if there is none."""
        query = "SELECT value FROM settings WHERE name = ?"
        values = self._read(lambda value: msgspec.msgpack.decode(value, type=kind), query, name)
        return values[0] if values else None

    def save_settings(self, **values: object) -> None:
        rows = [(name, _encode(value)) for name, value in values.items()]
        self._write("REPLACE INTO settings VALUES (?, ?)", rows)

    def suite(self) -> Suite:
        suite_hash = self.suite_hash()
        if suite_hash not in self._suites:
            query = f"SELECT value FROM settings WHERE {_SUITE_ROWS} ORDER BY name"
            if not (pieces := self._read(_piece, query)):
                text = f"Nothing has been graded in {self.folder}. Run `grade batch` first."
                raise InputError(text)
            with _decoding():
                self._suites = {suite_hash: load_suite(b"".join(pieces), DATABASE)}
        return self._suites[suite_hash]

    def save_suite(self, suite: Suite, source_hash: str = "") -> None:
        """Results of any other suite stop counting until they are regraded."""
        data = memoryview(suite.dump())
        suite_hash = hashlib.sha256(data).hexdigest()
        with self.transaction():
            self._write(f"DELETE FROM settings WHERE {_SUITE_ROWS}")
            for start in range(0, len(data), _PIECE_BYTES):
                name = f"suite {start:012}" if start else "suite"
                self.save_settings(**{name: data[start : start + _PIECE_BYTES]})
            self.save_settings(suite_hash=suite_hash, source_hash=source_hash)
        self._suites = {suite_hash: suite}

    def suite_hash(self) -> str:
        return str(self.setting("suite_hash", str))

    def traits(self) -> Traits | None:
        """Which assignment this is the record of, once anything has been graded."""
        return Traits.of(self.suite()) if self.setting("suite_hash", str) else None

    def policy(self) -> Policy | None:
        """With the slip days, which are stored apart so that a regrade leaves them."""
        policy: Policy | None = self.setting("policy", Policy | None)
        return policy and replace(policy, slip_days=self.setting("slip_days", dict[str, int]) or {})

    def save_students(self, students: Iterable[Student]) -> None:
        """The whole class. Marks and results stay, whoever is left out."""
        rows = [(student.id, _encode(student)) for student in students]
        with self.transaction():
            self._write("DELETE FROM students")
            self._write("INSERT INTO students VALUES (?, ?)", rows)

    def students(self) -> list[Student]:
        return self._read(_student, "SELECT record FROM students ORDER BY id")

    def student(self, student_id: str) -> Student | None:
        found = self._read(_student, "SELECT record FROM students WHERE id = ?", student_id)
        return found[0] if found else None

    def save_result(self, key: str, fingerprint: str, result: Result, files: bytes | None) -> None:
        """`fingerprint` stands for all that the result depends on. `files` is `pack_files`'s."""
        absent, work = " ".join(result.absent), work_hash(result.provenance.files)
        row = (key, fingerprint, result.status, absent, _encode(result), work)
        with self.transaction():
            self._write("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?)", [row])
            if files is not None:
                self._db.execute("REPLACE INTO files VALUES (?, ?)", (key, files))

    def result(self, key: str, *, outdated_too: bool = False) -> Result | None:
        """The latest result, whichever suite gave it."""
        query = "SELECT record FROM results WHERE submission = ? AND (? OR status != 'outdated')"
        found = self._read(_result, query, key, outdated_too)
        return found[0] if found else None

    def fingerprints(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT submission, fingerprint FROM results"))

    def work_hashes(self) -> dict[str, str]:
        """By submission, the `work_hash` of what was last graded."""
        return dict(self._db.execute("SELECT submission, work FROM results"))

    def outdate(self, keys: Iterable[str]) -> None:
        """These are about to be graded again. Until they are, their results do not count."""
        statement = "UPDATE results SET fingerprint = '', status = 'outdated' WHERE submission = ?"
        self._write(statement, [(key,) for key in keys])

    def absent_modules(self) -> dict[str, list[str]]:
        """`Result.absent`, for the submissions that have any."""
        rows = self._db.execute("SELECT submission, absent FROM results WHERE absent != ''")
        return {key: modules.split() for key, modules in rows}

    def files(self, key: str) -> dict[str, bytes]:
        """The submission as it was graded: unpacked, by relative POSIX path."""
        found = self._read(unpack_files, "SELECT archive FROM files WHERE submission = ?", key)
        return found[0] if found else {}

    def add_marks(self, marks: Iterable[Mark]) -> None:
        """Marks are only ever added, so the table is their history."""
        with self.transaction():
            now = datetime.now(timezone.utc)
            stamped = [replace(mark, at=now) for mark in marks]
            self._insert(stamped)
            self._uncopied += stamped

    def _insert(self, marks: Iterable[Mark]) -> None:
        rows = [(mark.student, _encode(mark)) for mark in marks]
        self._db.executemany("INSERT INTO marks (student, record) VALUES (?, ?)", rows)

    def history(self, student_id: str) -> list[Mark]:
        """Oldest first."""
        query = "SELECT record FROM marks WHERE student = ? ORDER BY number"
        return self._read(_mark, query, student_id)

    def marks(self, after: int = 0) -> list[Mark]:
        """Everyone's history, oldest first. `after` is a number that `version` gave."""
        return self._read(_mark, "SELECT record FROM marks WHERE number > ? ORDER BY number", after)

    def complete_spare(self, suite: Suite) -> None:
        """Adds to the spare copy of the marks whatever it lacks."""
        marks, spare, traits = self.marks(), read_spare(self.folder), Traits.of(suite)
        copied = set(spare.marks)
        lacking = [mark for mark in marks if mark not in copied]
        add_to_spare(self.folder, lacking, None if spare.assignment == traits else traits)

    def restore_marks(self) -> None:
        """Takes back what only the spare copy has, as after a loss or when a backup is put back."""
        spare = read_spare(self.folder)
        if set(spare.marks) <= set(self.marks()):
            return
        own_assignment = self.traits()
        if own_assignment and spare.assignment and own_assignment.difference(spare.assignment):
            raise InputError(
                f'{self.folder / SPARE} holds marks for "{spare.assignment.title}", which is not '
                f"the assignment of the {DATABASE} beside it. Move one of the two."
            )
        with self.transaction():
            own = self.marks()
            together = dict.fromkeys((*own, *spare.marks))
            self._write("DELETE FROM marks")
            self._insert(sorted(together, key=lambda mark: mark.at.timestamp() if mark.at else 0))
            self.restored = len(together) - len(set(own))

    def claims(self, question: str, but: str = "") -> dict[str, str]:
        """The submissions that are open for marking at any seat `but` one, each with its marker."""
        query = (
            "SELECT submission, marker FROM claims WHERE question = ? AND seat != ? AND until > ?"
        )
        return dict(self._db.execute(query, (question, but, time.time())))

    def claim(self, question: str, seat: str, submission: str, marker: str, seconds: float) -> None:
        """A seat is one browser. It holds one answer to each question, so this frees its last."""
        row = (question, seat, submission, marker, time.time() + seconds)
        with self.transaction():
            self._db.execute("REPLACE INTO claims VALUES (?, ?, ?, ?, ?)", row)

    def release(self, seats: Iterable[str]) -> None:
        with self.transaction():
            self._db.executemany("DELETE FROM claims WHERE seat = ?", [(seat,) for seat in seats])


@contextmanager
def open_store(folder: Path, *, create: bool = False) -> Iterator[Store]:
    """Upgrades an earlier version. Any failure of the database in the block is explained."""
    path = folder / DATABASE
    new = create and not path.exists()
    if new:
        folder.mkdir(parents=True, exist_ok=True)
        path.touch(mode=0o600)  # it holds the hidden cases and everyone's work
    elif not path.is_file():
        raise InputError(f"{folder} holds no {DATABASE}. Give the --out folder of `grade batch`.")
    try:
        db = sqlite3.connect(path, timeout=30, isolation_level=None, check_same_thread=False)
        with closing(db):
            store = Store(folder, db)
            _prepare(store, db, new)
            yield store
    except sqlite3.DatabaseError as error:
        if new and not path.stat().st_size:
            path.unlink()  # or the next run would take it for a record that has been emptied
        raise explained(error, path) from error


def _prepare(store: Store, db: sqlite3.Connection, new: bool) -> None:
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > schema.VERSION:
        path = store.folder / DATABASE
        raise InputError(f"{path} was written by a newer numgrade. Install that version.")
    if version < 1 and not new:
        raise sqlite3.DatabaseError("it holds no grades")
    if version < schema.VERSION:
        with _decoding():
            schema.upgrade(db)
    if lost := schema.TABLES - {name for (name,) in db.execute("SELECT name FROM sqlite_master")}:
        raise sqlite3.DatabaseError(f"no such table: {min(lost)}")
    store.restore_marks()
    if version == 1:
        with suppress(OSError):
            add_to_spare(store.folder, store.marks())
