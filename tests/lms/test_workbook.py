"""Rosters and sheets as Excel workbooks, and a class as a tar archive."""

import io
import shutil
import zipfile
from datetime import date, datetime

import openpyxl
import pytest

from numgrade.errors import InputError
from tests.lms.samples import ASSIGNMENT, FIVE, TEN


def workbook(**tabs):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in tabs.items():
        tab = book.create_sheet(title)
        for row in rows:
            tab.append(row)
    return book


def saved_as_bytes(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def test_a_tar_of_tars_and_a_workbook_become_a_filled_workbook(grade, write, rows, tmp_path):
    write(tmp_path, {"hw1/assignment.yaml": ASSIGNMENT, "hw1/hw1.py": TEN, "class/002.py": FIVE})
    shutil.make_archive(tmp_path / "class/001", "gztar", write(tmp_path / "a", {"hw1.py": TEN}))
    shutil.make_archive(tmp_path / "class", "gztar", tmp_path, "class")
    book = workbook(
        Notes=[["For staff"]],
        Class=[
            ["Sample course"],
            [],
            ["Student number", "Submitted at", "Grade", "Doubled"],
            [1, datetime(2025, 9, 14, 21, 3), None, "=2*C4"],
            ["002", datetime(2025, 9, 15, 9, 3), 1, "=2*C5"],
            [3, None, "EX"],
        ],
    )
    book["Class"]["A6"].number_format = "000"
    book.save(tmp_path / "class.xlsx")

    grade("batch", "hw1", "class.tar.gz", "--out", "out", "--roster", "class.xlsx", cwd=tmp_path)
    assert list(rows()) == ["001", "002", "003"]
    export = ("export", "out", "--sheet", "class.xlsx", "--out")
    assert "--out in .xlsx" in grade(*export, "new.csv", cwd=tmp_path, code=2).stderr
    grade(*export, "new.xlsx", cwd=tmp_path)
    filled = openpyxl.load_workbook(tmp_path / "new.xlsx")
    assert [row[2:] for row in filled["Class"].values][3:] == [
        (10, "=2*C4"),
        (4, "=2*C5"),
        ("EX", None),
    ]
    assert filled["Notes"]["A1"].value == "For staff"


def test_the_tab_that_was_open_is_read(by_id):
    book = workbook(A=[["id"], [1]], B=[["id"], [1], [2]])
    book.active = 1
    assert list(by_id(["1.py"], saved_as_bytes(book))) == ["1", "2"]


@pytest.mark.parametrize(
    ("tabs", "cause"),
    [
        ({"Notes": [["x"]], "A": [["id"], [1]], "B": [["id"], [2]]}, "several tabs: A, B"),
        ({"A": [["id", "submitted at"], [1, date(2025, 9, 14)]]}, ':2: "2025-09-14" is not'),
        ({"A": []}, "is empty"),
    ],
)
def test_an_unclear_workbook_is_refused_with_the_cause(read, tabs, cause):
    with pytest.raises(InputError, match=cause):
        read(["1.py"], saved_as_bytes(workbook(**tabs)))


def test_another_zip_is_no_workbook(read):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("content.xml", "<office/>")
    with pytest.raises(InputError, match="not an Excel workbook"):
        read(["1.py"], buffer.getvalue())
