"""grades.db itself: its earlier version, damage, and telling assignments apart."""

import random
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

import pytest
from msgspec.structs import replace

from numgrade.errors import InputError
from numgrade.records.grade import Mark
from numgrade.report.views import write_views
from numgrade.store.database import open_store
from numgrade.store.grades import grades
from numgrade.store.spare import add_to_spare
from numgrade.store.standing import ticks
from numgrade.store.traits import Traits


@pytest.fixture
def released(tmp_path):
    """A folder that version 1 wrote."""
    shutil.unpack_archive(Path(__file__).parents[1] / "released/1/graded.zip", tmp_path)
    return tmp_path / "graded"


def sql(folder, statement):
    with closing(sqlite3.connect(folder / "grades.db")) as db, db:
        return db.execute(statement).fetchone()


def read_everything(folder):
    with open_store(folder) as store:
        store.check()
        write_views(store)
        return [store.files(student.submission) for student in store.students()]


def test_version_1_leaves_the_write_ahead_log_and_its_marks_stay_current(released):
    assert sql(released, "PRAGMA journal_mode") == ("wal",)
    with open_store(released) as store:
        suite = store.suite()
        everyone = {grade.student.id: grade for grade in grades(store, suite)}
        assert len(store.marks()) == (released / "marks.jsonl").read_text().count("\n") == 11
    assert not any(grade.stale for grade in everyone.values())
    assert sql(released, "PRAGMA journal_mode") == ("delete",)
    assert sql(released, "PRAGMA user_version") == (2,)
    reversed_rubric = replace(suite.written[0], rubric=suite.written[0].rubric[::-1])
    assert ticks(everyone["02"].mark("rubric", "aliasing"), reversed_rubric) == (0,)


def test_a_migration_that_fails_leaves_version_1_as_it_was(released):
    sql(released, "UPDATE marks SET record = x'c1' WHERE number = 11")
    with pytest.raises(InputError, match="exist only in that file"):
        read_everything(released)
    assert sql(released, "PRAGMA user_version") == (1,)
    assert sql(released, "SELECT count(*) FROM sqlite_master WHERE name = 'claims'") == (0,)


def test_a_backup_that_is_put_back_gains_the_marks_made_since(released):
    backup = (released / "grades.db").read_bytes()
    with open_store(released) as store:
        store.add_marks([Mark("01", "override", points=1, text="Later")])
    (released / "grades.db").write_bytes(backup)
    with open_store(released) as store:
        assert (store.restored, next(grades(store, store.suite())).score) == (1, 1)


def test_another_assignments_marks_are_not_taken_in(released):
    read_everything(released)
    add_to_spare(
        released, [Mark("01", "override", points=1, at=datetime.now(timezone.utc))], HOMEWORK
    )
    with pytest.raises(InputError, match='holds marks for "Ridge"'):
        read_everything(released)
    assert sql(released, "SELECT count(*) FROM marks") == (11,)


@pytest.mark.parametrize(
    "damage",
    [
        "DROP TABLE results",
        "DELETE FROM revision; DROP TABLE revision",
        "ALTER TABLE students RENAME COLUMN record TO other",
        "UPDATE marks SET record = x'c1'",
        "UPDATE results SET record = 7",
        "UPDATE students SET record = x'81a26964a2fffe'",
        "UPDATE files SET archive = x'00'",
        "UPDATE settings SET value = x'c403616263' WHERE name = 'suite'",
        "PRAGMA user_version = 0",
    ],
)
def test_each_kind_of_damage_is_named_with_the_way_to_restore(released, damage):
    with open_store(released), closing(sqlite3.connect(released / "grades.db")) as db:
        db.executescript(damage)
    with pytest.raises(InputError, match=r"is damaged.*marks\.jsonl beside it holds the marks: 11"):
        read_everything(released)


def test_overwritten_or_missing_bytes_never_give_a_traceback(released):
    read_everything(released)
    whole, spare = ((released / name).read_bytes() for name in ("grades.db", "marks.jsonl"))
    rng, refused = random.Random(0), 0
    for attempt in range(40):
        start = rng.randrange(len(whole))
        rest = whole[start + 600 :] if attempt % 4 else b""
        (released / "grades.db").write_bytes(whole[:start] + rng.randbytes(600) + rest)
        try:
            read_everything(released)
        except InputError:
            refused += 1
        assert (released / "marks.jsonl").read_bytes().startswith(spare)
    assert refused >= 10


HOMEWORK = Traits("hw", "Ridge", frozenset({"fit", "predict", "cost"}), "code")


@pytest.mark.parametrize(
    ("change", "same"),
    [
        ({"title": "Ridge regression"}, True),
        ({"name": "hw2", "reference": "mended"}, True),
        ({"questions": frozenset({"fit", "predict", "loss", "more"}), "reference": "longer"}, True),
        ({"title": "Lasso", "reference": "other"}, False),
        ({"title": "Lasso", "name": "hw2"}, False),
        ({"questions": frozenset({"fit", "split", "prune"})}, False),
    ],
)
def test_an_edited_assignment_is_told_from_another(change, same):
    assert (not HOMEWORK.difference(replace(HOMEWORK, **change))) == same
