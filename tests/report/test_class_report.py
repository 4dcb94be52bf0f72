"""index.html, in a real browser."""

import shutil

import pytest

from numgrade.records.grade import Mark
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
    page = visit(mixed | dict.fromkeys(("Stüdent", "O’Connor", "Søren", "Łukasz", "Jose")))
    for expected, queries in {
        "Stüdent": ("student",),
        "O’Connor": ("o'connor", "oconnor", "O’Connor"),
        "Søren": ("soren", "SØREN"),
        "Łukasz": ("lukasz",),
        "Jose": ("José",),
        "s10": ("EMPTY notebook",),
        "": ("?",),
    }.items():
        for query in queries:
            page.get_by_role("searchbox").fill(query)
            assert listed(page) == expected.split()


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
    for part in (
        "SECRET name (hidden case 1)",
        "SECRET input",
        "[4, 2]",
        "f00d  a.py",
        "no answer found",
    ):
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


def test_back_reload_and_a_link_keep_the_search_and_the_open_student(visit, mixed):
    page = visit(mixed)
    page.keyboard.press("/")
    page.keyboard.type("s1")
    page.locator("tbody").get_by_role("link", name="s10").press("Enter")
    heading, address = page.locator("dialog h1"), page.url
    for come_back in (page.reload, lambda: (page.click("#the-feedback"), page.go_back())):
        come_back()
        playwright.expect(heading).to_have_text("s10")
    page.go_back()
    playwright.expect(heading).to_be_hidden()
    assert (page.get_by_role("searchbox").input_value(), listed(page)) == ("s1", ["s10", "s1"])
    page.goto(address.partition("#")[0] + "#student=s5")
    playwright.expect(heading).to_contain_text("s5")
    page.keyboard.press("Escape")
    playwright.expect(page).to_have_url(address.partition("#")[0] + "#")


def test_crashes_and_time_outs_are_among_the_mistakes_with_the_commonest_first(visit, course):
    def failing(verdict, message="", **fields):
        verdicts = ("passed", "passed", verdict)
        return course.result(course.outcome("slope", verdicts, {"message": message}, **fields))

    results = {f"e{n}": failing("error", f"IndexError: index {n}") for n in range(3)}
    results |= {f"t{n}": failing("out of time") for n in range(2)}
    page = visit(results | {"h": failing("wrong answer", hint="Divide by the run.")})
    causes = [" ".join(text.split()[:4]) for text in page.locator(".mistake").all_inner_texts()]
    assert causes == ["3 students IndexError. For", "2 students Out of", "1 student Divide by"]
    page.get_by_role("button", name="2 students").click()
    assert listed(page) == ["t0", "t1"]


def test_a_questions_figures_count_overrides_and_written_marks(visit, course, store):
    store.add_marks(
        [
            Mark("s1", "override", "slope", 3, text="A flawed case"),
            Mark("s1", "rubric", "why", 2, (0, 1)),
            Mark("s2", "rubric", "why", 1, (1,)),
        ]
    )
    page = visit(dict.fromkeys(("s1", "s2", "s3"), course.result(course.outcome("slope", WRONG))))
    slope, _, why = (" ".join(text.split()) for text in page.locator(".rates").all_text_contents())
    assert slope.startswith("slope mean 2.33 / 3 33% 2 of 3 lost marks")
    assert why.startswith("why mean 1.5 / 2 50%") and "1 not marked yet" in why
    assert "Names it met by 50%" in why and "Proves it met by 100%" in why


@pytest.mark.parametrize("width", [360, 1024])
def test_the_attention_is_in_sight_without_scrolling_sideways(visit, course, width):
    page = visit({"a-long-address@students.example.org": None}, name="A Long Name " * 6)
    page.set_viewport_size({"width": width, "height": 700})
    box = page.get_by_text("Nothing was handed in.").bounding_box()
    assert box["x"] + box["width"] <= width >= page.evaluate("document.documentElement.scrollWidth")


def test_on_a_phone_feedback_has_readable_labels_and_output_of_bounded_height(visit, course):
    case = {"output": "printed\n" * 400}
    page = visit(
        {"s1": course.result(course.outcome("fit", ("error",) * 3, case, curve=(1, 2, 4)))}
    )
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(page.url.replace("index.html", "feedback/s1.html"))
    assert page.locator("svg text").first.bounding_box()["height"] >= 12
    assert page.locator("dd.output").first.bounding_box()["height"] < 350
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
