import codecs
import io
import tarfile
import zipfile

import nbformat
import pytest
from msgspec.structs import replace

from numgrade.errors import InputError
from numgrade.lms.column import find_column
from numgrade.lms.feedback import Views, feedback_zip
from numgrade.lms.fill import fill, scale_factor
from numgrade.lms.sheet import read_sheet
from numgrade.records.grade import Grade, Mark
from numgrade.records.result import Result
from numgrade.records.submission import Student
from tests.lms.samples import BRIGHTSPACE, CANVAS, MOODLE

VIEWS = Views(html=lambda grade: "<p>Page</p>", text=lambda grade: "Line one\nLine two")


def graded(student, score=8.5, **fields):
    if isinstance(student, str):
        student = Student(student, lms={"file name": student})
    return replace(Grade(student, "graded", Result("graded"), 10, score, 0), **fields)


@pytest.fixture
def export(saved):
    def run(content, grades, *, column=None, scale=None, kind="folder", **options):
        sheet = read_sheet(saved(content))
        target = find_column(sheet, column, ("HW 1", "hw1"))
        factor = scale_factor(sheet, target, 10, scale)
        return fill(sheet, target, grades, kind, factor=factor, **options)

    return run


@pytest.mark.parametrize(
    ("form", "value"),
    [
        ('id,name,grade\r\n001,"One, ""Sample""",{}\r\n002,Two,\r\n', "8.5"),
        ('id,name,grade,note\n001,"One,\nSample",{},"a,b"', "8.5"),
        ('"id","grade"\r"001","{}"\r', "8.5"),
        ("Class list\n\nID;Grade\n1;{}\n\n;\n", "8,5"),
        ("id;quiz;grade\n1;2.5;{}\n", "8.5"),
        ('id,quiz,grade\n1,"2,5",{}\n', '"8,5"'),
        ("id\tname\tgrade\tnote\n1\t\t{}\t kept \n", "8.5"),
    ],
)
def test_only_the_grade_changes(export, form, value):
    assert export(form.format(""), [graded("001")]).data == form.format(value).encode()


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (b"", "cp1252"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_the_encoding_and_byte_order_mark_stay(export, mark, encoding):
    before, after = (
        mark + f"id,name,grade\n1,Sämple Stüdent,{value}\n".encode(encoding) for value in ("", 8.5)
    )
    assert export(before, [graded("1")]).data == after


def test_a_row_that_stops_short_is_lengthened(export):
    assert export("id,name,grade\n1\n", [graded("1", 0)]).data == b"id,name,grade\n1,,0\n"


@pytest.mark.parametrize("status", ["missing", "unreadable", "ambiguous", "grader-error"])
def test_no_other_status_becomes_a_zero_or_blanks_a_grade(export, status):
    sheet = "id,grade\n1,\n2,7\n"
    filled = export(sheet, [graded(name, None, status=status) for name in "12"])
    assert (filled.data, [remark.who for remark in filled.held]) == (sheet.encode(), ["1", "2"])


def test_an_excusal_stays_but_a_placeholder_goes(export):
    filled = export("id,grade\n1,EX\n2,N/A\n3,Needs Grading\n4,-\n", [*map(graded, "1234")])
    assert filled.data == b"id,grade\n1,EX\n2,N/A\n3,8.5\n4,8.5\n"
    assert filled.held[0].text == 'The sheet has "EX".'


def test_a_changed_grade_is_reported_and_an_equal_one_keeps_its_spelling(export):
    filled = export("id,grade\n1,8.50\n2,3\n", [*map(graded, "12")])
    assert filled.data == b"id,grade\n1,8.50\n2,8.5\n"
    assert [(w.who, w.text) for w in filled.warnings] == [
        ("2", "The sheet had 3, which is now 8.5.")
    ]


def test_unmarked_answers_hold_a_student_back_unless_told_otherwise(export):
    sheet, grades = "id,grade\n1,\n", [graded("1", unmarked=1.5)]
    assert "--include-unmarked" in export(sheet, grades).held[0].text
    assert export(sheet, grades, include_unmarked=True).data == b"id,grade\n1,8.5\n"


def test_two_grades_for_one_row_are_both_held_back(export):
    filled = export("id,login,grade\n1,a,\n", [graded("1"), graded("a", 2), graded("b")])
    assert not filled.exported
    assert [remark.text[:22] for remark in filled.held] == [
        "Is not on sheet.csv.",
        "The work of both 1 and",
    ]


def test_having_been_missing_under_another_id_holds_nobody_back(export):
    grades = [graded("1", None, status="missing"), graded("a")]
    assert export("id,login,grade\n1,a,\n", grades).data.endswith(b"1,a,8.5\n")


def test_a_different_maximum_stops_the_export_until_the_user_decides(export):
    sheet, grades = CANVAS.blank().replace("10.00", "5.00"), [graded("10001")]
    with pytest.raises(InputError, match="out of 5, but the assignment is out of 10"):
        export(sheet, grades)
    assert b",4.50,4.25," in export(sheet, grades, scale=True).data
    unscaled = export(sheet, grades, scale=False)
    assert b",4.50,8.5," in unscaled.data
    assert "above the column's maximum" in unscaled.warnings[0].text


@pytest.mark.parametrize(
    "sheet",
    [
        "Username,HW 1 Points Grade <Numeric MaxPoints:20>\n#a,\n",
        "Username,HW 1 [Total Pts: 20 Score] |600001\na,\n",
        "HW 1 (70001),Section,ID,Student\n20,,,Points Possible\n,1,a,Sample One\n",
        'Identifier,Username,Grade,Maximum grade\nParticipant 1,a,,"20,00"\n',
    ],
)
def test_each_lms_states_its_maximum_in_its_own_way(export, sheet):
    with pytest.raises(InputError, match="out of 20"):
        export(sheet, [graded("a")])


def test_an_unclear_column_must_be_named(export):
    sheet, grades = CANVAS.blank().replace("HW 1", "Ridge"), [graded("10001")]
    with pytest.raises(InputError, match=r"--column:\n  HW 0 \(70000\)\n  Ridge \(70001\)$"):
        export(sheet, grades)
    with pytest.raises(InputError, match='did you mean "Ridge"'):
        export(sheet, grades, column="Rigde")
    assert b",4.50,8.5," in export(sheet, grades, column="ridge").data


@pytest.mark.parametrize("title", ["HW 1: Ridge", "hw01", "HW1 (code)"])
def test_the_only_column_is_filled_if_its_title_names_the_assignment(export, title):
    sheet = f"Username,{title} Points Grade\na,\n"
    assert export(sheet, [graded("a")]).data.endswith(b"a,8.5\n")


@pytest.mark.parametrize("title", ["HW 2", "HW 1.1", "HW 11", "Quiz 1", "Midterm"])
def test_the_only_column_is_not_filled_under_another_title(export, title):
    sheet = f"Username,{title} [Total Pts: 10 Score] |600001\na,\n"
    with pytest.raises(InputError, match=f'only grade column of sheet.csv is "{title}"'):
        export(sheet, [graded("a")])
    assert export(sheet, [graded("a")], column=title).data.endswith(b"a,8.5\n")


def test_a_blackboard_sheet_in_another_language_is_filled(export):
    sheet = (
        "Apellidos,Nombre,Nombre de usuario,Total [Puntos totales: hasta 10 Puntuación] |1,"
        "HW 1 [Puntos totales: 10 Puntuación] |2\nUno,Ejemplo,a,,{}\n"
    )
    filled = export(sheet.format("Necesita calificación(3.00)"), [graded("a", 8)])
    assert filled.data == sheet.format(8).encode()


def test_a_column_of_ids_cannot_be_filled(export):
    with pytest.raises(InputError, match="no grade column"):
        export("id,grade\n1,\n", [graded("1")], column="id")


def test_a_locked_moodle_grade_is_held_back(export):
    filled = export(MOODLE.blank().replace("Yes", "No"), [graded("30001")])
    assert "locked" in filled.held[0].text


def test_a_moodle_scale_is_refused(export):
    with pytest.raises(InputError, match="scale of words"):
        export(MOODLE.blank().replace("Maximum Grade", "Scale"), [graded("30001")])


def test_another_assignments_moodle_worksheet_is_refused(export, read):
    grades = [*map(graded, read(MOODLE.files, MOODLE.blank()).students)]
    with pytest.raises(InputError, match="this assignment's grading worksheet"):
        export(MOODLE.blank().replace("Participant 3", "Participant 4"), grades, kind="Moodle")


def test_a_moodle_groups_grade_never_goes_to_the_participant_with_its_number(export, read):
    grades = [*map(graded, read(["Team 3_812_assignsubmission_file/a.py"]).students)]
    with pytest.raises(InputError, match="The work is by groups"):
        export("Identifier,Group,Grade\nParticipant 811,Team 3,\nParticipant 812,B,\n", grades)


def test_brightspace_without_a_map_of_ids_names_the_fix(export, read):
    grades = [*map(graded, read(BRIGHTSPACE.files).students)]
    with pytest.raises(InputError, match="Brightspace ID"):
        export(BRIGHTSPACE.blank(), grades, kind="Brightspace")


def returned(download, change=lambda grades: grades):
    data, left_out = feedback_zip(download.kind, change([*map(graded, download.students)]), VIEWS)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}, left_out


def test_canvas_feedback_opens_as_the_type_that_was_uploaded(read):
    names = ["a_101_501_linked.py", "b_102_502_hw.ipynb", "c_103_503_hw.zip", "d_104_text.html"]
    files, left_out = returned(read(names))
    assert files["a_101_501_feedback.py"] == b"# Line one\n# Line two\n"
    nbformat.validate(nbformat.reads(files["b_102_502_feedback.ipynb"].decode(), 4))
    assert zipfile.ZipFile(io.BytesIO(files["c_103_503_feedback.zip"])).read("feedback.html")
    assert [remark.who for remark in left_out] == ["104 (d)"]


def test_canvas_feedback_on_a_tar_is_a_tar(read):
    files, _ = returned(read(["a_101_501_hw.tar.gz"]))
    with tarfile.open(fileobj=io.BytesIO(files["a_101_501_feedback.tar.gz"]), mode="r:gz") as tar:
        assert tar.extractfile("feedback.html").read() == b"<p>Page</p>"


def test_a_groups_feedback_waits_for_a_member_who_is_held_back(read):
    both = [*map(graded, read(["team_101_501_hw.py"], "id,group\n101,Team\n102,Team\n").students)]
    _, (remark,) = feedback_zip("Canvas", both[:1], VIEWS, both)
    assert "held back" in remark.text


def test_one_members_comment_never_reaches_a_canvas_group(read):
    download = read(["team_101_501_hw.py"], "id,group\n101,Team\n102,Team\n")
    assert list(returned(download)[0]) == ["team_101_501_feedback.py"]
    comment = (Mark("101", "comment", text="Private"),)
    files, left_out = returned(download, lambda both: [replace(both[0], marks=comment), both[1]])
    assert (files, len(left_out)) == ({}, 2)


@pytest.mark.parametrize("form", ["file_", "file_/", "file/"])
def test_moodle_feedback_takes_the_form_of_the_download(read, form):
    download = read([f"S_1_assignsubmission_{form}a.py"], "Identifier,Name\nParticipant 1,A_B/C\n")
    assert list(returned(download)[0]) == [f"A B C_1_assignsubmission_{form}feedback.html"]


def test_feedback_is_refused_where_no_lms_takes_it_back(read):
    with pytest.raises(InputError, match="Leave out --feedback"):
        returned(read(["a.py"]))
