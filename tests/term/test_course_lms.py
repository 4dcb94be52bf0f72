"""`grade course` on what the systems hand out."""

import re

import pytest

from tests.lms.samples import ASSIGNMENT, MOODLE, SAMPLES, TEN

COURSE = "title: T\nroster: {}\nslip_days: 1\nassignments:\n  hw1: {{graded: hw1}}\n"


@pytest.fixture
def batch(grade, write, tmp_path):
    write(tmp_path / "course/hw1", {"assignment.yaml": ASSIGNMENT, "hw1.py": TEN})

    def run(name, files, roster):
        write(tmp_path / f"{name}-in", files)
        (tmp_path / f"{name}.csv").write_text(roster, encoding="utf-8")
        grade(
            "batch",
            "course/hw1",
            f"{name}-in",
            "--out",
            name,
            "--roster",
            f"{name}.csv",
            cwd=tmp_path,
        )

    return run


@pytest.mark.parametrize("kind", ["Canvas", "Brightspace", "Blackboard"])
def test_the_sheet_is_filled_with_the_slip_day_spent(kind, batch, grade, rows, tmp_path):
    sample = SAMPLES[kind]
    batch("hw1", sample.files, sample.roster or sample.blank())
    (tmp_path / "sheet.csv").write_text(sample.blank(), encoding="utf-8")
    (tmp_path / "course.yaml").write_text(COURSE.format("hw1.csv"))
    grade("course", "course.yaml", "--out", "out", "--sheet", "sheet.csv", cwd=tmp_path)
    filled = (tmp_path / "out/upload.csv").read_bytes().decode()
    assert filled == sample.sheet.format("10", "5", "7", "10")
    totals = [float(row["total"]) for row in rows(tmp_path / "out/course.csv")]
    assert sorted(totals) == [0, 50, 70, 100, 100]


def test_moodles_students_are_followed_though_their_numbers_change(batch, grade, rows, tmp_path):
    def renumbered(text):
        return re.sub("3000[12]", lambda number: str(60003 - int(number[0])), text)

    batch("hw1", MOODLE.files, MOODLE.blank())
    batch(
        "hw2", {renumbered(n): code for n, code in MOODLE.files.items()}, renumbered(MOODLE.blank())
    )
    (tmp_path / "course.yaml").write_text(COURSE.format("hw1.csv") + "  hw2: {graded: hw2}\n")
    grade("course", "course.yaml", "--out", "out", cwd=tmp_path)
    found = [(row["student"], row["total"]) for row in rows(tmp_path / "out/course.csv")]
    assert found[:4] == [
        (f"user{n}@example.edu", t) for n, t in enumerate(("100", "50", "70", "95"), 1)
    ]
    said = grade(
        "course", "course.yaml", "--out", "out", "--sheet", "hw1.csv", cwd=tmp_path, code=2
    )
    assert "would both go under" in said.stderr
