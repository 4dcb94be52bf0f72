import pytest

from numgrade.records.result import Answer
from numgrade.records.suite import RubricItem
from numgrade.review.server import serving

expect = pytest.importorskip("playwright.sync_api").expect


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def showing(page, text):
    expect(page.locator("#the-answer")).to_contain_text(text)
    page.wait_for_load_state()


def test_a_question_is_marked_across_the_class_by_keyboard(opened, course):
    page = opened
    press(page, "1")
    showing(page, "First answer")
    press(page, "1", "2", "3", "2")
    expect(page.locator("output")).to_have_text("2.5")
    press(page, "Enter")
    showing(page, "Second answer")

    press(page, "Enter")
    expect(page.locator("#the-failed")).to_contain_text("Not saved. Tick the items")
    press(page, "1", "0", "c")
    page.keyboard.type("See part 3, again")
    press(page, "Control+Enter")
    showing(page, "Group answer")
    expect(page.locator("#the-failed")).to_be_hidden()

    press(page, "a", "Enter")
    showing(page, "No answer was found")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Give 0 to 2 blank answers").click()
    expect(page.locator("h1")).to_contain_text("Nothing is left to mark")
    points = [course.history(f"s{n}")[0].points for n in range(1, 7)]
    assert points == [2.5, 0, 3, 3, 0, 0]
    assert course.history("s2")[1].text == "See part 3, again"


def test_a_figure_takes_a_number_and_the_last_mark_can_be_taken_back(opened, course):
    page = opened
    press(page, "2")
    showing(page, "Student 1")
    assert page.locator("#the-answer img").evaluate("image => image.naturalWidth") == 1
    expect(page.get_by_label("Points")).to_be_focused()
    press(page, "1", ".", "5", "Enter")
    showing(page, "Student 2")
    press(page, "1", "Enter")
    showing(page, "Student 3")
    press(page, "b")
    showing(page, "Student 2")
    page.get_by_role("button", name="Withdraw the mark").click()
    expect(page.get_by_label("Points")).to_have_value("")
    assert [m.points for s in ("s1", "s2") for m in course.history(s)] == [1.5, 1, None]


def test_saving_an_override_updates_the_page_and_keeps_a_draft_elsewhere(opened):
    page = opened
    page.get_by_role("link", name="Student 1").click()
    whole, slope = page.locator("#the-summary"), page.locator("#result-slope")
    whole.get_by_text("Comment on or override").click()
    whole.locator("textarea").fill("Half a thought")
    slope.get_by_text("Comment or override").click()
    slope.get_by_label("Points").fill("3,5")
    slope.get_by_label("Reason").fill("The case was unfair")
    press(page, "Enter")
    expect(page.locator(".total")).to_have_text("3.5 / 9")
    expect(page.locator("#mark-history")).to_contain_text("The case was unfair")
    expect(whole.locator("textarea")).to_have_value("Half a thought")
    expect(whole.locator("textarea")).to_be_visible()


def test_a_save_after_the_server_has_stopped_fails_plainly_and_loses_nothing(page, course):
    with serving(course.folder) as address:
        page.goto(address)
        press(page, "1")
        showing(page, "First answer")
    press(page, "3", "Enter")
    expect(page.locator("#the-failed")).to_contain_text("Not saved.")
    expect(page.get_by_label("Sums")).to_be_checked()
    with page.expect_event("dialog") as leaving:
        page.once("dialog", lambda dialog: dialog.dismiss())
        press(page, "j")
    assert leaving.value.type == "beforeunload"
    assert course.history("s1") == []


def sign_in(page, name):
    press(page, "m")
    page.keyboard.type(name)
    press(page, "Enter")
    expect(page.get_by_label("Marking as")).to_have_value(name)
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")


def test_two_markers_get_different_answers_and_neither_overwrites_the_other(
    opened, browser, course
):
    first, second = opened, browser.new_page()
    second.goto(first.address)
    for page, name, answer in ((first, "Marker A", "First"), (second, "Marker Ø", "Second")):
        sign_in(page, name)
        press(page, "1")
        showing(page, answer)
    press(second, "k")
    showing(second, "Marker A has this answer open")
    press(second, "2", "c")
    second.keyboard.type("Typed with care")
    press(first, "1", "Enter")
    showing(first, "Group answer")

    for _ in range(2):  # insisting changes nothing
        press(second, "Control+Enter")
        expect(second.locator("#the-failed")).to_contain_text("Marker A: Gave why 1 point")
        expect(second.locator("body")).not_to_have_attribute("aria-busy", "true")
    assert [mark.marker for mark in course.history("s1")] == ["Marker A"]
    press(second, "u")
    showing(second, "Gave why 1 point")
    expect(second.locator("textarea")).to_have_value("Typed with care")
    press(second, "Enter")
    showing(second, "Second answer")
    second.close()
    signed = [(mark.marker, mark.points) for mark in course.history("s1")]
    assert signed == [("Marker A", 1), ("Marker Ø", 0.5), ("Marker Ø", None)]


def test_a_page_that_was_open_through_a_new_rubric_keeps_its_ticks_by_their_words(opened, course):
    page = opened
    press(page, "1")
    showing(page, "First answer")
    course.revise(points=4, rubric=(RubricItem(1, "New"), *course.suite.written[0].rubric[::-1]))
    press(page, "1", "Enter")
    expect(page.locator("#the-failed")).to_contain_text("the question has changed")
    assert course.history("s1") == []
    press(page, "u")
    expect(page.get_by_label("New")).not_to_be_checked()
    expect(page.get_by_label("Names the cause")).to_be_checked()


def test_enter_does_not_repeat_a_zero_on_an_answer_that_has_since_arrived(opened, course):
    page = opened
    page.goto(page.url + "question?question=why&student=s5")
    press(page, "0", "Enter")
    showing(page, "Student 6")
    course.hand_in("s5", files={"lines.py": b"new = 1"}, answers={"why": Answer("At last")})
    press(page, "k")
    showing(page, "the work has changed")
    press(page, "Enter")
    expect(page.locator("#the-failed")).to_contain_text("Tick the items")
    press(page, "r")
    expect(page.get_by_label("None of these")).to_be_checked()


def test_lines_in_any_file_take_comments_by_keyboard_and_a_comment_is_reused(opened, course):
    page = opened
    cell = {"cell_type": "code", "source": "a = 1\nb = <a>"}
    course.hand_in("s1", files={"lines.py": b"import pkg\n", "pkg/n.ipynb": course.notebook(cell)})
    page.goto(page.url + "student?student=s1")
    press(page, "l", "ArrowDown", "ArrowDown", "Enter")
    page.keyboard.type("Name this better")
    press(page, "Control+Enter")
    expect(page.locator(".line:focus + .callout")).to_contain_text("Name this better")
    for part in ("pkg/n.ipynb, cell 1, line 2", "b = &lt;a&gt;", "Name this better"):
        assert part in course.feedback("s1")

    with page.expect_navigation():
        press(page, "j")
    page.locator(".line").nth(2).click(position={"x": 30, "y": 5})
    page.keyboard.type("bett")
    press(page, "Tab", "Enter", "Control+Enter")
    expect(page.locator(".code .callout")).to_contain_text("Name this better")
    (comment,) = course.history("s2")
    assert (comment.text, comment.line.text) == ("Name this better", "def slope(x):")
    press(page, "Enter", "Control+a", "Delete", "Control+Enter")
    expect(page.locator(".code .callout")).to_have_count(0)
    assert "Name this better" not in course.feedback("s2")


def test_formulas_are_set_for_the_marker_and_no_page_is_wider_than_a_phone(opened, course):
    page, wide = opened, "+".join("abcdefghijklmnopqrstuvwxyz")
    course.hand_in("s1", answers={"why": Answer(f"So $x^2$ and $${wide}$$ {'y' * 200}")})
    page.set_viewport_size({"width": 360, "height": 700})
    home = page.url
    for path in (
        "?show=attention",
        "student?student=s8",
        "student?student=s1",
        "question?question=why",
    ):
        page.goto(home + path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
    expect(page.locator("#the-answer math")).to_have_count(2)
    assert "$" not in page.locator("#the-answer blockquote").first.inner_text()
