"""index.html, in a real browser."""

import shutil

import pytest

from numgrade.records.result import Answer, Note, Result
from numgrade.report import class_report

playwright = pytest.importorskip("playwright.sync_api")
WRONG = ("passed", "passed", "wrong answer")


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium")) is None:
        pytest.skip("chromium is not on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking"]
        )


@pytest.fixture
def visit(browser, publish):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))

    def go(results, **student_fields):
        page.goto((publish(results, **student_fields) / "index.html").as_uri())
        return page

    yield go
    page.close()
    assert not errors


@pytest.fixture
def mixed(course):
    def wrong(returned, **fields):
        return course.result(course.outcome("slope", WRONG, {"returned": returned}, **fields))

    return {
        "s1": course.result(),
        "s2": wrong("halved", hint="Divide by the run."),
        "s3": wrong("[4, 2]", wrong_answer="swapped"),
        "s4": None,
        "s5": wrong("[4, 2]", wrong_answer="swapped"),
        "s6": wrong("[0, 0]", wrong_answer="alone"),
        "s10": Result("unreadable", "The notebook is empty."),
    }


def listed(page):
    return page.locator("tbody .student").all_text_contents()


def test_those_who_need_attention_come_first_and_columns_sort(visit, mixed):
    page = visit(mixed)
    assert listed(page) == ["s10", "s4", "s1", "s2", "s3", "s5", "s6"]
    for expected in ("s2 s3 s5 s6 s1 s4 s10", "s1 s2 s3 s5 s6 s4 s10"):
        page.locator("th", has_text="Score").click()
        assert listed(page) == expected.split()


def test_search_ignores_case_and_accents_and_covers_flags(visit, mixed):
    page = visit(mixed | {"Stüdent": None})
    for query, expected in (("student", ["Stüdent"]), ("EMPTY notebook", ["s10"]), ("?", [])):
        page.get_by_role("searchbox").fill(query)
        assert listed(page) == expected


def test_every_count_leads_to_the_students_it_counts(visit, mixed):
    page = visit(mixed)
    page.locator(".rates summary").first.click()
    for selector, text, expected in (
        (".mistake:not(.unknown) button", "1 student", "s2"),
        (".unknown button", "2 students", "s3 s5"),
        ("[data-tag='failed:slope:2']", "20%", "s2 s3 s5 s6"),
        ("[data-tag='bin:7']", "1", "s1"),
        ("[data-tag='status:missing']", "1 missing", "s4"),
        ("[data-tag=attention]", "2 to look at", "s10 s4"),
        ("#the-filter", "to look at", "s10 s4 s1 s2 s3 s5 s6"),
    ):
        assert text in page.locator(selector).text_content()
        page.locator(selector).click()
        assert listed(page) == expected.split()


def test_an_unknown_wrong_answer_comes_with_one_example(visit, mixed):
    page = visit(mixed)
    assert "[4, 2]" in page.locator(".unknown").text_content()
    assert "Rarer wrong answers with no hint: 1 student." in page.inner_text("main")
    assert "Mean 5.2 · Median 5 · out of 8" in page.inner_text("main")


def test_a_student_is_shown_in_full_even_after_shared_entries_are_forgotten(
    visit, mixed, monkeypatch
):
    monkeypatch.setattr(class_report, "_REMEMBERED", 1)
    page = visit(mixed)
    page.locator("tbody").get_by_role("link", name="s5", exact=True).click()
    for part in ("SECRET name", "SECRET input", "[4, 2]", "f00d  a.py", "no answer found"):
        assert part in page.inner_text("dialog")
    page.keyboard.press("ArrowRight")
    assert "[0, 0]" in page.inner_text("dialog")


def test_a_students_hint_is_set_as_in_their_feedback(visit, course):
    outcome = course.outcome("slope", WRONG, hint='Divide by the **run**, "$h$".')
    page = visit({"s1": course.result(outcome)})
    page.locator("tbody").get_by_role("link", name="s1", exact=True).click()
    assert page.inner_text("dialog .hint strong") == "run"
    assert page.locator("dialog .hint math").count() == 1


def test_student_text_stays_text_and_links_to_their_feedback(visit, course):
    tag = "</script><!--<blink>#?%"
    case = dict.fromkeys(("message", "returned", "traceback", "output"), tag)
    outcome = course.outcome("fit", ("error",) * 3, case, wrong_answer=tag)
    result = course.result(outcome, notes=(Note(tag),), answers={"why": Answer(tag)})
    page = visit({tag: result, "#1 100%": result}, name=tag, flags=(tag,))
    page.locator("tbody").get_by_role("link", name="#1 100%").click()
    assert tag in page.inner_text("dialog blockquote")
    assert page.locator("blink").count() == 0
    page.click("dialog a")
    assert "#1 100%" in page.inner_text(".top")


def test_a_large_class_is_stored_compactly_and_listed_a_page_at_a_time(visit, course, store):
    talkative = course.result(course.outcome("fit", ("error",) * 3, {"output": "x" * 4000}))
    page = visit({f"s{n}": talkative for n in range(150)})
    assert (store.folder / "index.html").read_bytes().count(b"x" * 4000) == 2  # one is an example
    assert len(listed(page)) == 100
    page.get_by_role("button", name="Show more").click()
    assert listed(page)[-1] == "s149"


def test_an_empty_class_has_a_report(visit):
    assert visit({}).get_by_role("status").inner_text() == "0 of 0"
