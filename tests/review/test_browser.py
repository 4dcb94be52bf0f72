import pytest

from numgrade.review.server import serving

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture
def opened(page, course):
    with serving(course.folder) as address:
        page.goto(address)
        yield page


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
