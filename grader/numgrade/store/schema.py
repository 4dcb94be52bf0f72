"""The tables of grades.db, and the migration from its earlier version."""

import sqlite3
from datetime import datetime
from typing import Any

import msgspec
from msgspec.structs import replace

from numgrade.records.grade import Basis, Mark
from numgrade.records.result import Result
from numgrade.records.submission import Student
from numgrade.records.suite import Suite, load_suite
from numgrade.store.standing import basis_of, work_hash

VERSION = 2
TABLES = {"settings", "students", "results", "files", "marks", "claims", "revision"}

_VERSION_1 = (
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL)",
    "CREATE TABLE students (id TEXT PRIMARY KEY, record BLOB NOT NULL)",
    """CREATE TABLE results (
        submission TEXT PRIMARY KEY, fingerprint TEXT NOT NULL, status TEXT NOT NULL,
        absent TEXT NOT NULL, record BLOB NOT NULL
    )""",
    "CREATE TABLE files (submission TEXT PRIMARY KEY, archive BLOB NOT NULL)",
    "CREATE TABLE marks (number INTEGER PRIMARY KEY, student TEXT NOT NULL, record BLOB NOT NULL)",
    "CREATE INDEX marks_by_student ON marks (student)",
)
_VERSION_2 = (
    "ALTER TABLE results ADD COLUMN work TEXT NOT NULL DEFAULT ''",
    """CREATE TABLE claims (
        question TEXT, seat TEXT, submission TEXT NOT NULL, marker TEXT NOT NULL,
        until REAL NOT NULL, PRIMARY KEY (question, seat)
    )""",
    "CREATE TABLE revision (number INTEGER NOT NULL)",
    "INSERT INTO revision VALUES (0)",
)


def upgrade(db: sqlite3.Connection) -> None:
    """Brings an empty or earlier database to `VERSION`, whole or not at all."""
    # Version 1 kept a write-ahead log, which needs memory that all its users share. Network drives
    # and WSL's /mnt/c have none; the ordinary journal needs only file locks.
    db.execute("PRAGMA journal_mode = DELETE")
    with db:
        db.execute("BEGIN IMMEDIATE")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        for step in (_VERSION_1, _VERSION_2)[version:]:
            for statement in step:
                db.execute(statement)
        if version == 1:
            _upgrade_records(db)
        db.execute(f"PRAGMA user_version = {VERSION}")


def _upgrade_records(db: sqlite3.Connection) -> None:
    """A version-1 mark knew only its files. What else it was based on is taken as it is now."""
    decode = msgspec.msgpack.decode
    stored = db.execute("SELECT value FROM settings WHERE name = 'suite'").fetchone()
    if stored is None:
        return
    suite = load_suite(decode(stored[0], type=bytes), "grades.db")

    def result_of(key: str | None) -> Result | None:
        row = db.execute("SELECT record FROM results WHERE submission = ?", (key,)).fetchone()
        return decode(row[0], type=Result) if row else None

    for (key,) in db.execute("SELECT submission FROM results").fetchall():
        work = work_hash((result_of(key) or Result("missing")).provenance.files)
        db.execute("UPDATE results SET work = ? WHERE submission = ?", (work, key))

    students = [decode(r, type=Student) for (r,) in db.execute("SELECT record FROM students")]
    submissions = {student.id: student.submission for student in students}
    for (student,) in db.execute("SELECT DISTINCT student FROM marks").fetchall():
        query = "SELECT number, record FROM marks WHERE student = ? ORDER BY number"
        rows = db.execute(query, (student,)).fetchall()
        history = [decode(record, type=dict[str, Any]) for _, record in rows]
        marks = _upgraded(history, suite, result_of(submissions.get(student)))
        db.executemany(
            "UPDATE marks SET record = ? WHERE number = ?",
            [(msgspec.msgpack.encode(mark), row[0]) for mark, row in zip(marks, rows, strict=True)],
        )


def _upgraded(history: list[dict[str, Any]], suite: Suite, result: Result | None) -> list[Mark]:
    marks, chosen = [], ""
    choices_to_come = sum(fields.get("kind") == "choice" for fields in history)
    for fields in history:
        work = fields.pop("basis", "")
        mark = msgspec.convert(fields, Mark, builtin_types=(datetime,))
        if mark.kind == "choice":
            chosen, choices_to_come = mark.text, choices_to_come - 1
        basis: Basis = replace(basis_of(suite, result, mark.question), work=work)
        marks.append(replace(mark, basis=replace(basis, main=chosen) if choices_to_come else basis))
    return marks
