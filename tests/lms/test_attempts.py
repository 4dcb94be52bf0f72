"""Students who upload more than once, and times that change between runs."""

from numgrade.batch.settle import regrade
from numgrade.records.grade import Mark
from numgrade.store.database import open_store
from tests.lms.samples import CANVAS, FIVE, NBGRADER, TEN, TWO, Sample, blackboard_attempt

HELPER = "def flip(x):\n    return -x\n"
NEEDS_HELPER = "from helpers import flip\n" + TEN.replace("return -x", "return flip(x)")
STARTER = "".join(
    f"def {name}(x):\n    raise NotImplementedError\n" for name in ("double", "square", "negate")
)
UPLOADS = {
    "1": [("hw1.py", NEEDS_HELPER), ("helpers.py", HELPER)],
    "2": [("helpers.py", HELPER), ("hw1.py", NEEDS_HELPER)],
    "3": [("hw1.py", TEN), ("report.pdf", "%PDF")],
    "4": [("hw1.py", TEN), ("hw1.py", STARTER)],
    "5": [("hw1.py", TEN), ("mine.py", FIVE)],
    "6": [("hw1.py", STARTER), ("hw1.py", STARTER + "\n")],
    "7": [("hw1.py", TEN), ("hw1.zip", "damaged")],
}


def test_an_upload_without_the_answers_is_put_before_a_person(batch, rows, tmp_path):
    files = {
        f"{student}-200001 - Sample {student}- Sep 14, 2025 90{minute} PM - {name}": text
        for student, uploads in UPLOADS.items()
        for minute, (name, text) in enumerate(uploads)
    }
    batch(Sample(files, ""), roster=False)
    assert {student: row["score"] or row["status"] for student, row in rows().items()} == {
        "1": "ambiguous",
        "2": "10",
        "3": "ambiguous",
        "4": "ambiguous",
        "5": "5",
        "6": "0",
        "7": "ambiguous",
    }
    assert "lacks answers that one from 2025-09-14 21:00" in rows()["1"]["attention"]

    with open_store(tmp_path / "out") as store:
        for student in "1347":
            earlier = store.result(student).candidates[0]
            assert earlier in store.files(student)
            store.add_marks([Mark(student, "choice", text=earlier)])
        regrade(store, "1")
        assert store.result("1").score == 10
    batch(Sample(files, ""), roster=False)
    assert [rows()[student]["score"] for student in "1347"] == ["10"] * 4


def test_blackboard_groups_and_waiting_cells(batch, export, rows):
    def group(name, time, code):
        stem = f"HW_1_{name}_attempt_2025-09-14-{time}"
        receipt = {f"{stem}.txt": f"Name: {name}\nAssignment: HW_1\n\nFiles:\n"}
        return receipt | ({f"{stem}_hw1.py": code} if code else {})

    sample = Sample(
        group("Team 1", "20-00-00", TWO)
        | group("Team 1", "21-00-00", TEN)
        | group("Team_B", "21-00-00", FIVE)
        | blackboard_attempt("user4", "Sample Four", "2025-09-14-21-00-00", TEN)
        | {"HW_1_user4_attempt_2025-09-14-22-00-00.txt": "Name: Sample Four (user4)\n"},
        '"Last Name","First Name","Username","HW 1 [Total Pts: 10 Score] |600001"\n'
        + "".join(f'"Sample","{n}","user{n}","{{}}"\n' for n in range(1, 5)),
        '"Group Code","User Name","Student Id","First Name","Last Name"\n'
        + "".join(
            f'"{code}","user{n}","","{n}","Sample"\n'
            for n, code in enumerate(["Team_gc_1", "Team_gc_1", "Team_B", "Team_gc_9"], 1)
        ),
    )
    batch(sample)
    waiting = ("Needs Grading(8.00)", "In Progress(10.00)", "Needs Grading", "Needs Grading")
    sheet, printed = export(sample._replace(sheet=sample.sheet.format(*waiting)))
    assert sheet == sample.sheet.format(10, 10, 5, "Needs Grading")
    assert "The sheet had 8.00, which is now 10." in printed
    assert rows()["user4"]["status"] == "ambiguous"


def test_a_rosters_time_is_never_quietly_another_attempts(batch, rows):
    def roster(*times):
        return "id,submitted at\n" + "".join(f"1000{n},{t}\n" for n, t in enumerate(times, 1))

    on_time, late = "2025-09-14 21:00", "2025-09-15 09:00"
    batch(CANVAS._replace(roster=roster(on_time, late, on_time, late)))
    again = {
        "twinsample_LATE_10001_5000011_hw1-1.py": TEN,
        "latesample_LATE_10004_5000014_hw1-1.py": FIVE,
    }
    batch(Sample(again, ""), roster=False)
    assert rows()["10001"]["submitted_at"] == ""
    assert "marks this work late, but the roster has" in rows()["10001"]["attention"]
    assert "its time on the roster has not" in rows()["10004"]["attention"]

    # Student 2 is not in this download, and their corrected time still counts.
    batch(Sample(again, "", roster(late, on_time, on_time, "2025-09-16 09:00")))
    assert [row["days_late"] for row in rows().values()] == ["1", "0", "0", "2"]
    assert rows()["10001"]["attention"] == rows()["10004"]["attention"] == ""


def test_nbgraders_abbreviations_and_a_roster_that_corrects_one_time(batch, rows):
    stamps = {
        "user1": "2025-09-14 23:30:00.000001 EDT",
        "user2": "2025-09-14 21:30:00.000001 PDT",
        "user3": "2025-09-15 09:00:00.000001 EDT",
        "user_4": "2025-09-15 09:00:00.000001 IST",
    }
    files = NBGRADER.files | {f"submitted/{s}/hw1/timestamp.txt": t for s, t in stamps.items()}
    roster = "id,submitted at\nuser1,2025-09-14 23:30\nuser2,\nuser3,2025-09-14 12:00\nuser_4,\n"
    batch(Sample(files, "", roster))
    one, two, three, four = (rows()[student] for student in stamps)
    assert [row["days_late"] for row in (one, two, three, four)] == ["0", "1", "0", ""]
    assert one["attention"] == ""
    assert "in place of the download's, 2025-09-15 09:00" in three["attention"]
    assert "could not be read" in four["attention"]
