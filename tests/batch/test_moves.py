"""Who has which work, and which marks, after another download."""

import pytest

from numgrade.batch.changes import merge
from numgrade.records.grade import Mark
from numgrade.records.result import Provenance, Result
from numgrade.records.submission import Download, Student
from numgrade.store.database import open_store


def student(text):
    """From "id", "id:submission" or "id:submission:name". "id:" has handed in nothing."""
    who, key, name, *_ = (*text.split(":"), *([] if ":" in text else [text]), "")
    return Student(who, name, key or None)


@pytest.mark.parametrize(
    ("before", "after", "in_class", "copied"),
    [
        # Each side is the students, and by submission its contents. The marks are a's.
        (("a b", "a=A b=B"), ("x b", "x=A b=B"), "b x", "x:rubric x:override"),
        (("a b", "a=A b=A"), ("x b", "x=A b=A"), "b x", "x:rubric x:override"),
        (("a b", "a=A b=B"), ("x", "x=A"), "a b x", "x:rubric? x:override?"),
        (("a b", "a=A b=B"), ("a b", "a=B b=A"), "a b", "b:rubric? b:override?"),
        (("a b", "a=A b=B"), ("a: x b", "x=A b=B"), "a b x", "x:rubric? x:override?"),
        (("a:a:One b", "a=A b=B"), ("x:x:Two b", "x=A b=B"), "a b x", "x:rubric? x:override?"),
        (("a b", "a=A b=B"), ("x y b", "x=A y=A b=B"), "a b x y", ""),
        (("a:g b:g", "g=G"), ("a:g b:g x:g", "g=G"), "a b x", "x:rubric"),
        (("a:g b:g", "g=G"), ("x:g b:g", "g=G"), "b x", "x:rubric x:override"),
    ],
    ids=[
        "an id is corrected",
        "though a classmate has the same files",
        "a partial download has the same files",
        "two files were swapped",
        "the work was under a classmate's id",
        "someone of another name has the same files",
        "two newcomers have the same files",
        "a group gains a member",
        "a member's id is corrected",
    ],
)
def test_marks_follow_the_work_and_wait_for_a_person_if_it_may_be_anothers(
    tmp_path, before, after, in_class, copied
):
    def hashes(text):
        return {key: {"f.py": work} for key, work in (pair.split("=") for pair in text.split())}

    with open_store(tmp_path, create=True) as store:
        with store.transaction():
            store.save_students(map(student, before[0].split()))
            for key, files in hashes(before[1]).items():
                store.save_result(
                    key, "", Result("graded", provenance=Provenance(files=files)), None
                )
            store.add_marks([Mark("a", "rubric", "why", 1), Mark("a", "override", points=1)])
        download = Download("folder", tuple(map(student, after[0].split())), ())
        merged = merge(store, download, hashes(after[1]))
    assert sorted(s.id for s in merged.students) == in_class.split()
    assert [f"{m.student}:{m.kind}{'?' * m.unconfirmed}" for m in merged.marks] == copied.split()
