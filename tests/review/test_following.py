"""Marks through real runs of `grade batch`: new ids, another file, and the loss of grades.db."""

import shutil
import stat

import pytest

RIGHT = "def double(x):\n    return 2 * x\n"
FILES = {
    "double/double.py": RIGHT,
    "double/assignment.yaml": """
        title: Doubling
        reference: double.py
        questions:
          double: {points: 4, public: {small: {x: 3}}}
        written:
          why: {points: 2, prompt: Explain., rubric: [{points: 2, text: Explains it}]}
        """,
    **{
        f"class/{name}/double.py": f"{RIGHT}why = 'Says {name}.'\n"
        for name in ("s1", "s2 typo", "s3", "Team A")
    },
    "class/s6/first.py": f"{RIGHT}why = 'First.'\n",
    "class/s6/second.py": "def double(x):\n    return x + x\nwhy = 'Second.'\n",
    "roster.csv": "id,group\ns1,\ns2,\ns3,\ns4,Team A\ns5,Team A\ns6,\n",
}


@pytest.fixture(scope="module")
def graded(grade, write, tmp_path_factory):
    home = write(tmp_path_factory.mktemp("following"), FILES)
    grade("batch", "double", "class", "--out", "out", "--jobs", 1, cwd=home)
    return home


@pytest.fixture
def home(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "home")


@pytest.fixture
def batch(grade, home):
    return lambda *more, work="class", code=0: grade(
        "batch", "double", work, "--out", "out", "--jobs", 1, *more, cwd=home, code=code
    )


def test_marks_follow_the_work_to_a_corrected_id_and_to_a_groups_members(
    home, batch, sit_down, gradebook
):
    marker = sit_down(home / "out")
    for student in ("s2 typo", "Team A"):
        marker.post("/mark", student, item="0")
        marker.post("/override", student, question="double", points="3", reason="Style")
    (home / "class/s2 typo").rename(home / "class/s2")
    said = batch("--roster", "roster.csv").stdout
    assert "The marks of Team A followed the work to s4 and s5." in said
    rows = gradebook(home / "out")
    assert list(rows) == ["s1", "s2", "s3", "s4", "s5", "s6"]
    assert {(rows[s]["score"], rows[s]["attention"]) for s in ("s2", "s4", "s5")} == {("5", "")}
    assert "followed the work from s2 typo" in marker.get("/student", student="s2").text


def test_the_same_files_from_someone_else_take_no_grade_away_and_inherit_none_unasked(
    home, batch, sit_down
):
    marker = sit_down(home / "out")
    marker.post("/mark", "s1", item="0")
    shutil.copytree(home / "class/s1", home / "late/s9")
    batch(work="late")
    assert (marker.grade("s1").score, marker.grade("s1").provisional) == (6, False)
    assert marker.grade("s9").provisional
    assert "it was given to s1, who had the same files" in marker.grade("s9").attention[0]


def test_marks_come_up_again_when_another_file_is_chosen(home, sit_down):
    marker = sit_down(home / "out")
    marker.post("/choose", "s6", question="", file="first.py")
    marker.post("/mark", "s6", item="0")
    assert not marker.grade("s6").attention
    marker.post("/choose", "s6", question="", file="second.py")
    (concern,) = marker.grade("s6").attention
    assert "the file that is graded has changed" in concern
    assert marker.handed(after="s3") == "s6"


def test_marks_are_restored_from_their_second_copy_as_the_refusal_says(
    home, batch, sit_down, gradebook
):
    marker = sit_down(home / "out").colleague("Marker A")
    marker.post("/choose", "s6", question="", file="first.py")
    for student in ("s1", "s6"):
        marker.post("/mark", student, item="0", comment="Good")
    marker.desk.refresher.close()
    marked, history = gradebook(home / "out"), marker.desk.store.marks()
    assert (marked["s1"]["score"], marked["s6"]["score"]) == ("6", "6")

    (home / "out/grades.db").write_bytes(b"")
    with open(home / "out/marks.jsonl", "ab") as spare:
        spare.write(b'{"mark": {"stud')
    assert "5 decisions. To restore them, rename grades.db" in batch(code=2).stderr
    (home / "out/grades.db").rename(home / "out/damaged.db")
    said = batch().stdout
    assert "Restored 5 decisions" in said and "1 line of marks.jsonl cannot be read" in said
    assert gradebook(home / "out") == marked
    assert sit_down(home / "out").desk.store.marks() == history


def test_nothing_that_a_batch_writes_can_be_read_by_other_users(graded):
    files = [path for path in (graded / "out").rglob("*") if path.stat().st_size]
    assert len(files) > 8
    assert not [path for path in files if stat.S_IMODE(path.stat().st_mode) & 0o077]
