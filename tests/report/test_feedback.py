import math
import re
from datetime import datetime
from html import unescape

import pytest
from msgspec.structs import replace

from numgrade.records.grade import Mark, Policy
from numgrade.records.result import Answer, Note, Result
from numgrade.records.submission import Student
from numgrade.report.feedback import feedback_html
from numgrade.report.formulas import with_formulas
from numgrade.report.html import prose
from numgrade.report.plot import HEIGHT, drawing
from numgrade.store.grades import combine

STUDENT = Student("s1")


@pytest.fixture
def page(course):
    def render(result, marks=(), student=STUDENT, policy=None, **options):
        grade = combine(course.suite, student, result, marks, policy)
        return feedback_html(course.suite, grade, **options)

    return render


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", html.partition("<body>")[2])).split())


def test_a_failure_is_explained_with_hint_values_traceback_and_notes(course, page):
    case = {"returned": "[0, 0]", "traceback": "line 4, in slope", "output": "hello"}
    outcome = course.outcome("slope", ("error", "error", "passed"), case, hint="Use `np.diff`.")
    html = page(course.result(outcome, notes=(Note("Skipped.", "lines.py", 9),)))
    assert "Use <code>np.diff</code>." in html
    for part in ("4 / 8", "slope(x)", "twice [7, 9]", "lines.py, line 9: Skipped.", *case.values()):
        assert part in words(html)


@pytest.mark.parametrize(
    ("hint", "shown"),
    [
        (r"Is $\lambda < 1$?", "Is λ < 1 ?"),
        (r"Try $\text{<b>}$ <i>", "Try <b> <i>"),
        ("From $5 to $10", "From $5 to $10"),
        ("Broken $x^$", "Broken $x^$"),
    ],
)
def test_formulas_are_set_and_anything_else_is_left_as_written(course, page, hint, shown):
    assert shown in words(page(course.result(course.outcome("slope", hint=hint))))


@pytest.mark.parametrize(
    ("hint", "shown"),
    [
        ("It is **negative**.", "It is <strong>negative</strong>."),
        ("See [the notes](https://example.org).", '<a href="https://example.org">the notes</a>'),
        ("Check:\n- the sign", "<li>the sign</li>"),
        ("One.\n\nTwo.", "<p>Two.</p>"),
        ("Like ![a bell](bell.png).", "Like a bell."),
    ],
)
def test_a_hint_is_markdown(course, page, hint, shown):
    assert shown in page(course.result(course.outcome("slope", hint=hint)))


def test_a_diagnosis_is_not_markdown(course, page):
    outcome = course.outcome("slope", ("error",) * 3, {"diagnosis": "Is it __init__ or `a`?"})
    assert "Is it __init__ or <code>a</code>?" in page(course.result(outcome))


def test_a_plain_hint_keeps_its_signs():
    shown = prose("Is b[0] < 2 * max_depth, as in `a*b`?")
    assert shown == "Is b[0] &lt; 2 * max_depth, as in <code>a*b</code>?"


def test_nothing_for_staff_reaches_the_page(course, page):
    case = dict.fromkeys(("message", "returned", "traceback", "output"), "SECRET")
    outcome = course.outcome("fit", ("passed", "passed", "crashed"), case, wrong_answer="SECRET")
    html = page(course.result(outcome), student=Student("s1", flags=("SECRET",)))
    assert "hidden case 1 crashed" in words(html)
    assert "SECRET" not in html + page(Result("grader-error", "SECRET"))


def test_student_text_stays_text(course, page):
    tag = '"><blink>'
    case = dict.fromkeys(("message", "returned", "traceback", "output", "diagnosis"), tag)
    outcome = course.outcome("fit", ("error",) * 3, case | {"changed": (tag,)})
    result = course.result(outcome, notes=(Note(tag, tag),), answers={"why": Answer(tag)})
    html = page(replace(result, main=tag), [Mark("s1", "comment", text=tag)], Student(tag, tag))
    assert tag in words(html)
    assert "<blink" not in html + page(Result("unreadable", tag))


def test_the_page_needs_no_script_and_no_other_file(course, page):
    html = page(course.result(answers={"why": Answer(image=b"\x89PNG\r\n\x1a\n")}))
    assert "<script" not in html
    assert set(re.findall(r'(?:src|href)="(#|[^,"]*)', html)) == {"#", "data:image/png;base64"}


@pytest.mark.parametrize("result", [None, Result("ambiguous"), Result("grader-error")])
def test_work_that_was_not_graded_shows_no_number(page, result):
    assert "/ 8" not in words(page(result))


def test_a_written_answer_shows_the_rubric_once_it_is_marked(course, page):
    result = course.result(answers={"why": Answer("Because.")})
    waiting, marked = (
        words(page(result)),
        words(page(result, [Mark("s1", "rubric", "why", 1, (1,))])),
    )
    assert "why not marked yet – / 2 Why? Because." in waiting
    assert "2 points for a person to mark" in waiting
    assert "1 / 2 Why? Because. Missed Names it 0 / 1 Met Proves it 1 / 1" in marked
    assert "Names it" not in waiting


def test_overrides_comments_and_lateness_are_told(course, page):
    marks = [
        Mark("s1", "override", "fit", 0.5, text="Hard-coded."),
        Mark("s1", "comment", text="Hi"),
    ]
    late = Student("s1", submitted_at=datetime(2030, 1, 1, 1))
    policy = Policy(datetime(2030, 1, 1), "UTC", penalty_per_day=25)
    text = words(page(course.result(), marks, late, policy))
    assert "1.5 / 8 Handed in 1 day late: 2 points taken off." in text
    assert "From the staff Hi" in text
    assert "0.5 / 3 From the staff Staff set this score to 0.5: Hard-coded." in text


def test_a_penalty_is_not_denied_while_there_is_nothing_yet_to_take_it_from(course, page):
    failed = [course.outcome(name, ("error",) * 3) for name in ("slope", "fit")]
    late = Student("s1", submitted_at=datetime(2030, 1, 1, 1))
    policy = Policy(datetime(2030, 1, 1), "UTC", penalty_per_day=25)
    assert "late: that costs 2 points" in words(page(course.result(*failed), (), late, policy))


def test_an_ambiguous_submission_is_explained_in_words_for_the_student(page):
    text = words(page(Result("ambiguous", "Remove all but one from the download.")))
    assert "This is not a zero" in text and "download" not in text


@pytest.mark.parametrize(
    ("typed", "formulas"),
    [
        (r"So $x^2$, $$\frac{a}{b}$$, \(y\) and \[z\]", 4),
        (r"\begin{aligned} a &= b \end{aligned} and $ x $", 2),
        (r"The broken $x^$, `a$b$c`, \$3, and from $5 to $10", 0),
        (r"$\def\a{\a\a}\a$", 0),
        ("$" + "{" * 900 + "$", 0),
    ],
    ids=["delimiters", "environment", "not formulas", "macro", "deep"],
)
def test_formulas_in_an_answer_are_set_and_the_rest_stays_as_typed(typed, formulas):
    html = with_formulas(typed)
    assert html.count("<math") == formulas
    assert formulas or unescape(html) == typed


def test_a_formula_in_an_answer_brings_no_markup_link_or_style():
    html = with_formulas(
        r"$\text{</mtext><img src=x>}$ $\href{https://example.org}{a}$ $\style{top:0}{a}$ "
        r'$\color{a" onclick="b} c$ $\class{card}{a}$ <b>'
    )
    tags = re.findall(r"<(\w+)((?: \w+=\"[^\"]*\")*) ?/?>", html)
    assert len(tags) == len(re.findall(r"<\w", html)) > 10
    assert {tag[0] for tag, _ in tags} == {"s", "m"}
    attributes = {name for _, text in tags for name in re.findall(r'(\w+)="[^"]*"', text)}
    assert attributes <= {"class", "title", "display", "mathcolor"} and 'class="card"' not in html


def test_an_override_grades_a_student_who_handed_nothing_in(page):
    assert "5 / 8" in words(page(None, [Mark("s1", "override", points=5, text="On paper.")]))


def test_a_local_run_is_scored_out_of_the_public_points(course, page):
    text = words(page(course.result(cases=2), local=True))
    assert "4 / 4" in text
    assert "2 hidden cases, worth 2 more points" in text


def drawn(svg, kind):
    return re.search(rf'<path class="{kind}" d="([^"]*)"', svg)[1]


def heights(svg, kind):
    return [int(y) for y in re.findall(r" (-?\d+)", drawn(svg, kind))]


@pytest.fixture
def plot(course):
    return course.suite.questions[1].plot


def test_a_right_curve_lies_on_the_expected_one(course, page):
    html = page(course.result(course.outcome("fit", curve=(1, 3, 5))))
    assert drawn(html, "yours") == drawn(html, "goal")
    assert heights(html, "goal") == [HEIGHT, HEIGHT / 2, 0]


def test_the_picture_grows_for_a_near_curve_but_not_for_a_wild_one(plot):
    near, wild = drawing(plot, (1, 3, 9)), drawing(plot, (1, -1.7e308, 1e30))
    assert all(0 <= y <= HEIGHT for y in heights(near, "yours"))
    assert heights(wild, "goal") == [HEIGHT, HEIGHT / 2, 0]
    assert "2 values beyond the picture" in wild


@pytest.mark.parametrize("gap", [math.nan, math.inf, -math.inf])
def test_the_line_breaks_where_a_value_is_not_finite(plot, gap):
    svg = drawing(plot, (1, gap, 5))
    assert re.findall("[ML]", drawn(svg, "yours")) == ["M", "M"]
    assert "1 value NaN or infinite" in svg


@pytest.mark.parametrize("value", [0.0, -3.0, 1e-300, 1e140, 1e300, math.nan])
def test_a_plot_with_no_extent_can_be_drawn(plot, value):
    flat = (value,) * 3
    labels = re.findall(
        '"end">([^<]*)', drawing(replace(plot, x=flat, expected=flat, points=()), flat)
    )
    assert len(set(labels)) == len(labels) > 1
