"""Several people marking one class."""

import re

from numgrade.review import desk


def test_markers_in_separate_processes_are_handed_different_answers(marker, course, sit_down):
    other = sit_down(course.folder, course)
    assert [marker.handed(), other.handed(), marker.handed()] == ["s1", "s2", "s1"]
    marker.post("/mark", "s1", item="0")
    assert marker.handed(after="s1") == "s3"
    assert other.handed(after="s2") == "s5"  # s4 is in s3's group


def test_an_answer_that_was_left_open_is_handed_out_again(marker, monkeypatch):
    monkeypatch.setattr(desk, "_CLAIM_SECONDS", -1)
    assert marker.handed() == marker.colleague("B").handed() == "s1"


def test_the_last_answer_is_not_handed_out_twice_and_progress_is_by_marker(marker):
    first, second = marker.colleague("Marker A"), marker.colleague("Marker B")
    for who, student, item in ((first, "s1", "0"), (first, "s2", "1"), (second, "s3", "2")):
        who.post("/mark", student, item=item)
    first.post("/mark", "s5", item="none")
    assert (second.handed(), first.handed()) == ("s6", None)
    assert "The rest is open with Marker B" in first.get("/question", question="why").text
    rows = re.findall(r'<tr><td>(Marker .)<td class="number">(\d)<.*>(.*)', marker.get("/").text)
    assert rows == [("Marker A", "3", "0.5"), ("Marker B", "1", "1.5")]


def test_markers_who_give_no_name_are_still_told_apart(marker, course):
    other = type(marker)(marker.desk, course, marker.app)
    marker.post("/mark", "s1", item="0")
    other.post("/mark", "s2", item="0")
    assert len({course.history(student)[0].marker for student in ("s1", "s2")} - {""}) == 2
    other.send("/name", 400, name=" ")


def test_no_save_replaces_one_that_its_page_did_not_show(marker, course, sit_down):
    other = sit_down(course.folder, course).colleague("Marker B")
    shown = marker.token("s4")
    other.post("/comment", "s3", comment="For the group")
    other.post("/override", "s4", points="1", reason="Theirs")
    before = course.history("s4")
    for path, form in (
        ("/mark", {"item": "0"}),  # its empty comment would withdraw theirs
        ("/comment", {"comment": "Mine"}),
        ("/override", {"points": "2", "reason": "Mine"}),
    ):
        assert "Marker B: " in marker.post(path, "s4", 409, basis=shown, **form)
    assert course.history("s4") == before
    assert "Marker B" in marker.get("/student", student="s4").text
    assert "Marker B" not in course.feedback("s4")


def test_a_save_on_another_subject_is_no_conflict(marker):
    shown = marker.token("s1")
    marker.colleague("B").post("/mark", "s1", question="sketch", points="1")
    marker.post("/mark", "s1", basis=shown, item="0")
    assert marker.grade("s1").score == 4


def test_earlier_comments_are_offered_for_their_question_with_the_commonest_first(marker):
    for student, text in (("s1", "Rare\nCommon"), ("s2", "Common"), ("s3", "Shared")):
        marker.post("/comment", student, comment=text)

    def offered(question):
        page = marker.get("/question", question=question, student="s5").text
        return re.findall(r'<button type="button" value="(\w+)"', page)

    assert (offered("why"), offered("sketch")) == (["Common", "Rare", "Shared"], [])
