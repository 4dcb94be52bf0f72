import time

import pytest

from numgrade.errors import InputError
from numgrade.review import refresher


def eventually(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    pytest.fail("it never happened")


def test_a_gradebook_that_cannot_be_written_is_reported_and_written_once_it_can(
    marker, course, gradebook
):
    path = course.folder / "gradebook.csv"
    eventually(path.exists)
    path.unlink()
    path.mkdir()
    marker.post("/mark", "s1", item="0")
    eventually(lambda: "Cannot write" in marker.get("/").text)
    path.rmdir()
    eventually(lambda: "Cannot write" not in marker.get("/").text)
    assert gradebook(course.folder)["s1"]["why"] == "1"


def test_a_run_of_saves_is_written_once_and_at_the_latest_on_closing(course, monkeypatch):
    passes = []
    monkeypatch.setattr(refresher, "_SHORTEST_PAUSE", 3600)
    monkeypatch.setattr(refresher, "write_views", passes.append)
    background = refresher.Refresher(course.folder)
    for _ in range(5):
        background.request()
    background.close()
    assert len(passes) == 1


def test_views_are_written_again_if_the_grades_changed_meanwhile(course, monkeypatch):
    passes = []

    def write_views(store):
        passes.append(store)
        if len(passes) == 1:
            course.hand_in("s9")

    monkeypatch.setattr(refresher, "write_views", write_views)
    background = refresher.Refresher(course.folder)
    eventually(lambda: passes)
    background.close()
    assert len(passes) == 2


def test_closing_fails_if_the_gradebook_is_left_behind(course):
    (course.folder / "gradebook.csv").mkdir()
    with pytest.raises(InputError, match=r"gradebook\.csv"):
        refresher.Refresher(course.folder).close()
