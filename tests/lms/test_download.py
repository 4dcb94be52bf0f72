import os
import stat
import sys
import zipfile
from datetime import datetime, timezone

import pytest

from numgrade.errors import InputError
from numgrade.lms.times import parse_time
from tests.lms.samples import SAMPLES, blackboard_attempt, gradescope_entry


def files_of(download):
    return {submission.key: sorted(submission.entries) for submission in download.submissions}


def problems_of(download):
    return {s.key: s.problem for s in download.submissions if s.problem}


def test_each_folder_zip_script_and_notebook_is_a_student_and_litter_is_not(read):
    names = ["a/hw1.py", "b.zip", "c.d.py", "e.ipynb.txt", "f.tar.gz", ".DS_Store", "__MACOSX/x"]
    download = read(names)
    assert download.kind == "folder"
    assert [student.id for student in download.students] == ["a", "b", "c.d", "e", "f"]
    assert not problems_of(download)


def test_other_files_are_never_dropped_silently(read):
    download = read(["a.py", "b.pdf", "grades.xlsx"])
    assert problems_of(download)["b"][0] == "unreadable"
    assert download.notes == ("Not read as anyone's work: grades.xlsx.",)


def test_two_entries_with_one_stem_are_both_kept_and_flagged(read):
    download = read(["a.py", "a/hw1.py"])
    assert files_of(download) == {"a": ["a", "a.py"]}
    assert "a, a.py" in download.students[0].flags[0]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_a_link_is_reported_and_not_followed(read, fresh, write):
    folder = write(fresh(), {"a/hw1.py": "x = 1"})
    (folder / "b").symlink_to(folder / "a")
    download = read(folder)
    assert files_of(download) == {"a": ["a"], "b": []}
    assert "is a link" in problems_of(download)["b"][1]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf8_gives_an_id_that_can_be_stored(read, fresh, write):
    download = read(write(fresh(), {os.fsdecode(b"caf\xe9.py"): "x = 1"}))
    assert download.students[0].id.encode().startswith(b"caf")


def test_the_output_folder_is_not_a_student(read, fresh, write):
    folder = write(fresh(), {"a.py": "x = 1", "out/index.html": ""})
    assert list(files_of(read(folder, ignore=[(folder / "out").resolve()]))) == ["a"]


def test_a_folder_without_work_is_refused(read):
    with pytest.raises(InputError, match="holds no submissions"):
        read([".DS_Store", "roster.csv"])


def test_a_file_that_is_no_zip_is_refused(read, saved):
    with pytest.raises(InputError, match="not a zip"):
        read(saved("id\n1\n"))


@pytest.mark.parametrize(
    "names",
    [
        ["user1_2025_09_14_hw1.py"],
        ["user1_101_2_hw1.py", "user2_101_2_hw1.py"],
        ["a.py", "b.py", "c_10001_5000001_hw1.py"],
        ["a/hw1/hw1.py", "b/hw1/hw1.py"],
    ],
)
def test_a_plain_folder_is_not_mistaken_for_an_lms(read, names):
    download = read(names)
    assert (download.kind, len(download.students)) == ("folder", len(names))


@pytest.mark.parametrize("kind", SAMPLES)
def test_a_zip_a_folder_and_a_zipped_folder_give_the_same_students(read, zipped, kind):
    files = SAMPLES[kind].files
    download = read(files)
    assert download.kind == kind
    assert read(zipped(files)).students == download.students
    assert read(zipped({f"class/{n}": c for n, c in files.items()})).students == download.students


def test_a_damaged_entry_costs_only_its_owner(read, zipped):
    path = zipped({"a/hw1.py": "x = 'first'", "b/hw1.py": "x = 2", "b/notes.pdf": "second"})
    path.write_bytes(path.read_bytes().replace(b"first", b"FIRST").replace(b"second", b"SECOND"))
    download = read(path)
    assert list(problems_of(download)) == ["a"]
    assert "notes.pdf could not be unpacked" in download.submissions[1].notes[0].text


def test_odd_entries_in_a_zip_stay_inside_the_scratch_folder(read, zipped, tmp_path):
    link = zipfile.ZipInfo("c.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    download = read(zipped({"../../a.py": "x = 1", f"b/{'é' * 200}.py": "x = 1", link: "a.py"}))
    assert list(files_of(download)) == ["a", "b", "c"]
    assert list(problems_of(download)) == ["c"]
    assert [path.parent.name for path in tmp_path.rglob("a.py")] == ["download"]


@pytest.mark.parametrize(
    ("name", "student", "late", "file"),
    [
        ("sämple_10001_5000001_my hw (1).py", "10001", False, "my hw (1).py"),
        ("sample_LATE_10001_5000001_hw1.py", "10001", True, "hw1.py"),
        ("sample_10001_5000001_2025_1_hw.py", "10001", False, "2025_1_hw.py"),
        ("sample_10001_5000001_LATE_1_2_hw.py", "10001", False, "LATE_1_2_hw.py"),
        ("team_1_10001_5000001_hw1.py", "10001", False, "hw1.py"),
        ("team_101_10001_5000001_hw1.py", "10001", False, "hw1.py"),
        ("team_101_LATE_10001_5000001_hw1.py", "10001", True, "hw1.py"),
        ("team_101_10001_text.html", "10001", False, "text.html"),
        ("sample_10001_5000001_20250001_hw1.py", "10001", False, "20250001_hw1.py"),
        ("sa\u0308mple_10001_5000001_hw1.py", "10001", False, "hw1.py"),
        ("नमूना_10001_5000001_hw1.py", "10001", False, "hw1.py"),
        ("7_10001_5000001_hw1.py", "10001", False, "hw1.py"),
        ("LATE_anon_aB3dE_5000001_hw1.py", "anon_aB3dE", True, "hw1.py"),
        ("sample_10001_text.html", "10001", False, "text.html"),
        ("sample_10001_5000001_helpers-1.py", "10001", False, "helpers.py"),
    ],
)
def test_canvas_names_give_the_user_id(read, name, student, late, file):
    download = read([name])
    assert files_of(download) == {student: [file]}
    assert download.students[0].marked_late == late


def test_the_class_or_the_roster_settles_a_canvas_group_with_a_long_number(read):
    teams = [f"team_100{n}_2000{n}_500000{n}_hw1.py" for n in range(3)]
    assert list(files_of(read(teams))) == ["20000", "20001", "20002"]
    assert list(files_of(read([teams[0], "s_20009_5000009_hw1.py"]))) == ["20000", "20009"]
    assert list(files_of(read(teams[:1], "id,group\n1000,A\n20000,Team_1000\n"))) == ["20000"]


def test_canvas_files_that_differ_only_by_number_keep_their_names(read):
    names = ["s_10001_501_hw1.py", "s_10001_502_hw1-1.py", "s_10001_503_hw1.py"]
    assert files_of(read(names)) == {"10001": ["again/hw1.py", "hw1-1.py", "hw1.py"]}


def test_work_added_by_hand_to_a_download_is_graded_and_flagged(by_id):
    students = by_id(["s_10001_5000001_hw1.py", "10002.py"])
    assert students["10002"].submission
    assert "not named as Canvas names work" in students["10002"].flags[0]


@pytest.mark.parametrize("form", ["file_hw1.py", "file_/hw1.py", "file/hw1.py"])
def test_every_moodle_version_is_read(read, form):
    names = [f"S_30001_assignsubmission_{form}", "S_30001_assignsubmission_onlinetext/text.html"]
    assert files_of(read(names)) == {"30001": ["hw1.py", "text.html"]}


def test_files_of_two_attempts_are_never_mixed(read):
    who = "100001-200001 - Sample One - 14 September 2025"
    download = read([f"{who} 1100 AM/p1.py", f"{who} 1100 AM/p2.py", f"{who} 500 PM/p1.py"])
    assert files_of(download) == {"100001": ["p1.py"]}
    assert download.students[0].submitted_at == datetime(2025, 9, 14, 17)
    assert "latest of 2 attempts" in download.submissions[0].notes[0].text


@pytest.mark.parametrize(
    "name",
    [
        "100001-200001 - N0000001 - Sample-Ann One- 14 September 2025 2103 - my - hw1.py",
        "100001-200001 - Sample-Ann One- Sep 14, 2025 903 PM/my - hw1.py",
        "100001-200001 - Sample-Ann One - 14 septembre 2025 21 h 03 - my - hw1.py",
    ],
)
def test_brightspace_names_differ_by_site_and_language(read, name):
    download = read([name])
    (student,) = download.students
    assert (student.name, student.submitted_at) == ("Sample-Ann One", datetime(2025, 9, 14, 21, 3))
    assert files_of(download) == {"100001": ["my - hw1.py"]}


def test_attempts_that_cannot_be_ordered_are_ambiguous(read):
    names = [f"100001-200001 - Sample One - 0{day}-03-2025 2103 - hw1.py" for day in (1, 2)]
    download = read(names)
    assert problems_of(download)["100001"][0] == "ambiguous"
    assert "could not be read" in download.students[0].flags[0]


def test_blackboard_receipts_give_usernames_and_the_students_file_names(read):
    files = blackboard_attempt("user_1", "Sample One", "2025-09-14-21-03-11", "x = 1")
    files["HW_1_user_2_attempt_2025-09-14-21-03-11_hw1.py"] = "x = 1"
    assert files_of(read(files)) == {"user_1": ["hw1.py"], "user_2": ["hw1.py"]}


def test_a_blackboard_attempt_without_files_is_not_an_earned_zero(read):
    files = {"HW_1_user1_attempt_2025-09-14-22-00-00.txt": "Name: Sample One (user1)"}
    assert "a receipt but no file" in problems_of(read(files))["user1"][1]


def test_a_blackboard_receipt_may_name_every_member_of_a_group(read):
    stem = "HW_1_Team_A_attempt_2025-09-14-21-03-11"
    receipt = "Name: One (user1)\nName: Two (user2)\nAssignment: HW_1\n\nComments:\nName: X (user3)"
    download = read({f"{stem}.txt": receipt, f"{stem}_hw1.py": "x = 1"})
    assert [(s.id, s.submission) for s in download.students] == [
        ("user1", "user1+user2"),
        ("user2", "user1+user2"),
    ]


def gradescope(*entries):
    files = {f"submission_{number}/hw1.py": "x = 1" for number, *_ in entries}
    return files | {"submission_metadata.yml": "".join(gradescope_entry(*e) for e in entries)}


def test_a_gradescope_group_shares_a_key_that_survives_resubmission(read):
    first, second = (read(gradescope((n, "2025-09-14 21:00:00 Z", 1, 2))) for n in (201, 202))
    assert len(first.submissions) == 1
    assert [s.submission for s in first.students] == [second.submissions[0].key] * 2


def test_someone_in_two_gradescope_submissions_is_flagged(by_id):
    one, two = by_id(
        gradescope((201, "2025-09-14 21:00:00 Z", 1, 2), (202, "2025-09-14 22:00:00 Z", 2))
    ).values()
    assert (one.flags, two.submission) == ((), "user2@example.edu")
    assert "more than one submission" in two.flags[0]


def test_gradescope_names_may_be_binary(by_id):
    files = gradescope((201, "2025-09-14 21:00:00 Z", 1))
    metadata = files["submission_metadata.yml"].replace("Sample 1", "!binary U2FtcGxlIE9uZQ==")
    students = by_id(files | {"submission_metadata.yml": metadata})
    assert students["user1@example.edu"].name == "Sample One"


def test_damaged_gradescope_metadata_is_refused(read):
    with pytest.raises(InputError, match=r"submission_metadata\.yml is damaged"):
        read({"submission_metadata.yml": "submission_1: [", "submission_1/hw1.py": ""})


def test_an_nbgrader_course_folder_gives_this_assignment_only(read):
    download = read(SAMPLES["nbgrader"].files | {"nbgrader_config.py": "", "source/hw1/a.py": ""})
    assert files_of(download)["user2"] == ["hw1.py"]
    assert {s.id: s.submission for s in download.students}["user5"] is None


def test_an_nbgrader_tree_of_other_assignments_is_refused(read):
    with pytest.raises(InputError, match='ps1, ps2, but nothing called "hw1"'):
        read(["a/ps1/timestamp.txt", "a/ps2/timestamp.txt", "b/ps1/timestamp.txt"])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sunday, September 14, 2025, 12:03 AM", datetime(2025, 9, 14, 0, 3)),
        ("Sept. 14, 2025 1203\u202fp.m.", datetime(2025, 9, 14, 12, 3)),
        ("14.09.2025 21:03", datetime(2025, 9, 14, 21, 3)),
        ("2025-09-14T21:03:00+05:30", datetime(2025, 9, 14, 15, 33, tzinfo=timezone.utc)),
        ("2025-09-14 21:03 Europe/Paris", datetime(2025, 9, 14, 19, 3, tzinfo=timezone.utc)),
        ("9/14/2025 21:03", datetime(2025, 9, 14, 21, 3)),
        ("Sonntag, 14. September 2025, 21:03", datetime(2025, 9, 14, 21, 3)),
        ("martes, 4 de marzo de 2025, 21:03", datetime(2025, 3, 4, 21, 3)),
        ("14 juil. 2025 21 h 03", datetime(2025, 7, 14, 21, 3)),
        ("Κυριακή, 14 Σεπτεμβρίου 2025, 9:03 μμ", datetime(2025, 9, 14, 21, 3)),
        ("2025年 09月 14日(日曜日) 21:03", datetime(2025, 9, 14, 21, 3)),
        ("perjantai 14. marraskuuta 2025, 21.03", datetime(2025, 11, 14, 21, 3)),
        ("pátek, 14. listopad 2025, 21:03", datetime(2025, 11, 14, 21, 3)),
        ("14. listopad 2025, 21:03", None),
        ("14 September 2025, 9:03 or so", None),
        ("01/02/2025 21:03", None),
        ("2025-09-14 21:03 CST", None),
        ("2025-09-14", None),
        ("14 September 2025", None),
        ("2025-09-14 25:03", None),
    ],
)
def test_a_time_is_read_only_if_it_has_one_reading(text, expected):
    assert parse_time(text) == expected


@pytest.mark.parametrize(
    ("text", "zone", "by_machine", "hours"),
    [
        ("2025-01-14 12:00:00.5 CST", "America/Chicago", False, -6),
        ("2025-01-14 12:00:00.5 CST", "Asia/Shanghai", False, 8),
        ("2025-01-14 12:00:00.5 CST", "Europe/Paris", True, None),
        ("2025-11-02 01:30:00 EDT", "America/New_York", False, -4),
        ("2025-11-02 01:30:00 EST", "America/New_York", False, -5),
        ("2025-07-14 12:00:00 EST", "America/New_York", False, None),
        ("2025-07-14 12:00:00 EST", "America/New_York", True, -5),
        ("2025-07-14 12:00:00 CEST", "", True, 2),
        ("2025-07-14 12:00:00 AEST", "", True, 10),
        ("2025-07-14 12:00:00 -03", "", True, -3),
    ],
)
def test_a_zones_abbreviation_is_read_if_it_has_one_meaning(text, zone, by_machine, hours):
    time = parse_time(text, zone, by_machine=by_machine)
    assert (time and time.utcoffset().total_seconds() / 3600) == hours


@pytest.mark.parametrize("wrapper", ["", "class/"])
def test_an_empty_folder_in_a_class_zip_is_still_a_student(read, zipped, wrapper):
    files = {"a/hw1.py": "x = 1", "b/": "", "c/.DS_Store": "", "__MACOSX/d/": ""}
    download = read(zipped({wrapper + name: text for name, text in files.items()}))
    assert [student.id for student in download.students] == ["a", "b", "c"]


def test_a_numbered_data_file_from_canvas_is_there_under_both_names(read):
    names = ["s_10001_501_hw1.py", "s_10001_502_fold-1.csv"]
    assert files_of(read(names)) == {"10001": ["fold-1.csv", "fold.csv", "hw1.py"]}
