from datetime import datetime

import pytest

from numgrade.errors import InputError
from tests.lms.samples import BRIGHTSPACE, CANVAS, MOODLE, SAMPLES


def work_of(students):
    return {name: student.submission for name, student in students.items()}


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_roster_changes_no_id_and_adds_only_the_missing_student(by_id, kind):
    sample = SAMPLES[kind]
    students = by_id(sample.files, sample.roster or sample.blank())
    assert work_of(by_id(sample.files)).items() <= work_of(students).items()
    assert [student.submission is None for student in students.values()].count(True) == 1
    assert len(students) == 5
    assert not any(student.flags for student in students.values())


def test_a_missing_student_has_the_id_that_their_work_will_have(by_id):
    assert list(by_id(["user1.py"], "id,username\n1,user1\n2,user2\n")) == ["user1", "user2"]


def test_work_without_a_student_is_kept_and_flagged(read):
    download = read(["1.py", "9.py"], "id\n1\n")
    assert download.students[1].flags == ("Is not on the roster, sheet.csv.",)
    assert download.notes == ("Not found on sheet.csv: 9.",)
    assert len(download.submissions) == 2


def test_a_name_alone_matches_nobody(read):
    with pytest.raises(InputError, match="names are never matched"):
        read(["Sample One.py"], "id,name\n1,Sample One\n")


def test_a_number_is_looked_up_in_the_column_that_fits_the_class(by_id):
    roster = "id,student number,name\n1,11,One\n2,12,Two\n3,9,Three\n"
    students = by_id(["1.py", "2.py", "9.py"], roster)
    assert (students["3"].submission, students["9"].name) == (None, "")


def test_ids_that_fit_two_people_match_neither(by_id):
    students = by_id(["1.py", "a.py"], "id,student number,login\n1,2,a\n2,1,b\n")
    assert "fit different people" in students["1"].flags[0]


def test_two_submissions_for_one_person_are_both_flagged(by_id):
    students = by_id(["1.py", "user1.py"], "id,username\n1,user1\n")
    assert ["more than one submission" in s.flags[0] for s in students.values()] == [True, True]


@pytest.mark.parametrize(
    "roster",
    [
        "\ufeffID;NAME\r\n001;Sämple One\r\n002;Sample Two\r\n",
        "sep=;\nClass list\n\nid;name;\n1;Sämple One;\n;;\n002;Sample Two;\n\nTotal;2\n",
        ' Student_ID , Full Name\r\'001, "Sämple One"\r002 ,Sample Two',
        "id\tname\n001\tSämple One\n002\tSample Two\n".encode("utf-16"),
        "name,id\nSämple One,1.0\nname,id\nSample Two,002\nSample Two,002\n",
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(by_id, roster):
    students = by_id(["001.py"], roster)
    assert {s.id: s.name for s in students.values()} == {"001": "Sämple One", "002": "Sample Two"}


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        (b"PK\x03\x04workbook", "damaged or is not a zip"),
        ("\n", "is empty"),
        ("name\nSample One\n", "no column holds ids"),
        ("id,name\n", "lists no students"),
        ("id,name\n1,One\n1.23457E+11,Two\n", ":3: a spreadsheet has rounded"),
        ("name,id\nOne, Sample,1\n", ":2: this row has 3 cells"),
        ('id,name\n1,"One\n2,Two\n', ":2: a quotation mark"),
        ("id,name\n1,One\n1,Two\n", ":3: Two has the same id as One"),
        ("id,submitted at\n1,01/02/2025 10:00\n", ':2: "01/02/2025 10:00"'),
    ],
)
def test_a_roster_that_cannot_be_trusted_is_refused_with_the_cause(read, roster, message):
    with pytest.raises(InputError, match=message):
        read(["1.py"], roster)


def test_rows_of_one_student_that_disagree_are_remarked_on(by_id):
    roster = (
        "id,group,submitted at\n1,A,2025-09-16 10:00\n1,A,2025-09-14 10:00\n2,B,\n2,C,\n"
        "3,,\n3,,2025-09-14 10:00\n"
    )
    one, two, three = by_id(["1.py", "B.py", "3.py"], roster).values()
    assert one.submitted_at == three.submitted_at == datetime(2025, 9, 14, 10)
    assert "Lines 2, 3 of sheet.csv give different times" in one.flags[0]
    assert (two.flags, three.flags) == (("Lines 4, 5 of sheet.csv give different groups.",), ())


def test_a_row_without_an_id_is_reported(read):
    assert "line 3" in read(["1.py"], "id,name\n1,One\n,Two\n").notes[0]


def test_brightspaces_number_is_never_taken_for_a_student_number(read):
    sheet = BRIGHTSPACE.blank().replace("#00000001", "#100001")
    with pytest.raises(InputError, match='add a column headed "Brightspace ID"'):
        read(BRIGHTSPACE.files, sheet)


def test_a_student_number_in_brightspaces_names_needs_no_extra_column(by_id):
    name = "100001-200001 - 00000002 - Sample Twin - Sep 14, 2025 903 PM - hw1.py"
    assert by_id([name], BRIGHTSPACE.blank())["100001"].lms["username"] == "user2"


def test_moodles_worksheet_gives_times_and_shows_drafts(by_id):
    students = by_id(MOODLE.files, MOODLE.blank().replace("Submitted,", "Draft (not submitted),"))
    late = students["30004"]
    assert (late.submitted_at, late.marked_late) == (datetime(2025, 9, 15, 9, 3), True)
    assert "draft" in students["30001"].flags[0]


def test_the_roster_settles_which_number_is_canvass_user_id(by_id):
    assert by_id(["team_2100_10001_5000001_hw1.py"], CANVAS.blank())["10001"].submission


def test_a_canvas_group_is_graded_once_with_a_row_for_each_member(by_id):
    roster = "canvas_user_id,group_name\n10001,Team 3\n10002,Team 3\n10003,Team 4\n"
    students = by_id(["team3_LATE_10002_5000001_hw1.py"], roster)
    assert work_of(students) == {"10001": "10002", "10002": "10002", "10003": None}
    assert students["10001"].marked_late


def test_being_in_a_tutorial_group_does_not_share_anyones_work(by_id):
    roster = "id,group\n10001,Monday\n10002,Monday\n"
    assert work_of(by_id(["s_10001_5000001_hw1.py"], roster)) == {"10001": "10001", "10002": None}


def test_a_moodle_groups_number_is_not_taken_for_a_participants(by_id):
    roster = (
        "Identifier,Group\nParticipant 811,Team 3\nParticipant 812,Team 4\n"
        "Participant 813,Default group\n"
    )
    names = ["Team 3_812_assignsubmission_file/a.py", "Default group_assignsubmission_file/a.py"]
    students = by_id(names, roster)
    assert work_of(students) == {"811": "812", "812": None, "813": "Default group"}
    assert not students["813"].flags


def test_a_group_member_with_work_of_their_own_keeps_it_and_is_flagged(by_id):
    students = by_id(["team-a.py", "2.py"], "id,team\n1,Team A\n2,Team A\n")
    assert work_of(students) == {"1": "team-a", "2": "2"}
    assert "more than one submission" in students["2"].flags[0]


def test_github_classroom_repositories_match_by_login(by_id):
    roster = "identifier,github_username\n001,user-one\n002,one\n003,user-three\n004,\n"
    students = by_id(["hw-1-user-one/a.py", "hw-1-one/a.py"], roster)
    assert {name: student.lms["id"] for name, student in students.items()} == {
        "hw-1-user-one": "001",
        "hw-1-one": "002",
        "hw-1-user-three": "003",
        "004": "004",
    }
