import csv
import json
import shutil

import numpy as np
import pytest

from numgrade.zips import zipped

PNG = b"\x89PNG\r\n\x1a\nmine"
ZIP = "scaling-submission.zip"


@pytest.fixture
def packed(members):
    """The files in the zip, besides the record of versions that every zip must hold."""

    def read(folder):
        files = members(folder / ZIP)
        assert json.loads(files.pop("versions.numgrade"))["versions"]["numpy"] == np.__version__
        return files

    return read


def test_the_zip_holds_only_the_work_and_batch_grades_it(
    folder, built, grade, write, packed, tmp_path
):
    files = {
        "scaling.py": """
            from mine.tools import centre
            def spread(x): return float(open("factor.txt").read()) * max(abs(centre(x)))
            why = "To compare shapes."
        """,
        "mine/tools.py": "def centre(x): return x - x.mean()",
        "mine/__init__.py": "",
        "factor.txt": "1",
        "picture.png": PNG,
    }
    write(folder, files | {"scratch.py": "print(1)", "feedback.html": "", ".env": "token"})
    assert "3 of 3 public cases passed" in grade("pack", cwd=folder).stdout
    assert packed(folder).keys() == files.keys()

    (tmp_path / "class").mkdir()
    shutil.copy(folder / ZIP, tmp_path / "class" / "student-1.zip")
    grade("batch", built.source, tmp_path / "class", "--out", tmp_path / "out", "--unconfined")
    with open(tmp_path / "out" / "gradebook.csv", encoding="utf-8-sig") as stream:
        [row] = csv.DictReader(stream)
    assert (row["status"], float(row["score"]), float(row["unmarked"])) == ("graded", 6, 2)


@pytest.mark.parametrize("name", ["scaling.py", "my_work.py"])
def test_an_earlier_zip_is_never_taken_for_the_work(folder, grade, write, packed, right, name):
    write(folder, {name: right})
    grade("pack", cwd=folder)
    worse = "def centre(x):\n    return x\n"
    write(folder, {name: worse})
    result = json.loads(grade("local", "--json", cwd=folder, code=1).stdout)
    assert (result["file"], result["score"]) == (name, 0) and ZIP not in str(result["notes"])
    grade("pack", cwd=folder)
    assert packed(folder) == {name: worse.encode()}


def test_work_named_from_elsewhere_is_packed_without_the_caches_of_tools(
    folder, grade, write, packed, right
):
    write(folder, {"scaling.py": right, ".pytest_cache/v/cache/nodeids": "[]"})
    grade("pack", "scaling/scaling.py", cwd=folder.parent)
    assert list(packed(folder)) == ["scaling.py"]


def test_an_empty_notebook_is_refused_with_the_reason(folder, grade, write):
    write(folder, {"scaling.ipynb": b""})
    assert "scaling.ipynb is empty" in grade("pack", cwd=folder, code=2).stderr
    assert not (folder / ZIP).exists()


def test_ambiguous_work_is_refused_until_the_file_is_named(folder, grade, write, packed, right):
    write(folder, {"a.py": right, "b.py": right.replace("x.mean()", "sum(x) / len(x)")})
    assert "grade pack a.py" in grade("pack", cwd=folder, code=2).stderr
    assert not (folder / ZIP).exists()
    grade("pack", "b.py", cwd=folder)
    assert list(packed(folder)) == ["b.py"]


def test_work_that_needs_a_file_which_would_be_left_out_is_refused(folder, grade, write, right):
    write(
        folder,
        {"notes.md": right, "scaling.py": "exec(open('notes.md').read())\ndef spread(x): return 0"},
    )
    assert "different results" in grade("pack", cwd=folder, code=2).stderr


def test_a_zip_of_data_is_packed_and_an_old_attempt_is_not(folder, grade, write, packed, right):
    archives = {
        "data.zip": zipped({"x.csv": b"1"}),
        "old.zip": zipped({"old.py": b"", "a.txt": b""}),
    }
    write(folder, {"scaling.py": right, **archives})
    grade("pack", cwd=folder)
    assert packed(folder).keys() == {"scaling.py", "data.zip"}


def test_a_script_that_is_reached_without_an_import_is_packed_too(folder, grade, write, packed):
    work = "exec(open('tools.py').read())\ndef spread(x): return max(abs(centre(x))) * ONE\n"
    work += "def centre(x): return x - x.mean()"
    write(folder, {"scaling.py": work, "tools.py": "ONE = 1"})
    assert "3 of 3 public cases passed" in grade("pack", cwd=folder).stdout
    assert packed(folder).keys() == {"scaling.py", "tools.py"}
