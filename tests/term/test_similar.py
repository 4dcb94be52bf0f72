"""`grade similar` on one graded class, in which a few have copied."""

import itertools
import json
import shutil
import stat

import pytest

from numgrade.templating import TEMPLATES

ORIGINAL = "import numpy as np\n" + (TEMPLATES / "demo/original.txt").read_text()
COPY = "import numpy as np\n" + (TEMPLATES / "demo/copy.txt").read_text()
REFERENCE = (TEMPLATES / "scaffold/script/smoothing.py").read_text()
TEAM = """
import numpy as np
def moving_average(x, width):
    rows = np.array([np.roll(x, -shift) for shift in range(width)])
    return rows.mean(axis=0)[: len(x) - width + 1]
def exponential_smooth(x, alpha):
    if len(x) == 1:
        return [x[0]]
    before = exponential_smooth(x[:-1], alpha)
    return before + [before[-1] + alpha * (x[-1] - before[-1])]
def residual_rms(x, alpha):
    return np.linalg.norm(np.subtract(x, exponential_smooth(x, alpha))) / len(x) ** 0.5
"""
EARLIER = """
import itertools, statistics
def moving_average(x, width):
    return [statistics.fmean(w) for w in zip(*(x[k:] for k in range(width)))]
def exponential_smooth(x, alpha):
    return [*itertools.accumulate(x, lambda s, v: (v - s) * alpha + s)]
def residual_rms(x, alpha):
    gaps = map(lambda a, b: abs(a - b) ** 2, x, exponential_smooth(x, alpha))
    return statistics.fmean(gaps) ** 0.5
"""
AVERAGES = (
    "[np.mean(x[i : i + width]) for i in range(len(x) - width + 1)]",
    "[sum(x[i - width : i]) / width for i in range(width, len(x) + 1)]",
    "np.lib.stride_tricks.sliding_window_view(x, width).mean(axis=1)",
)
STEPS = ("s[-1] + alpha * (v - s[-1])", "alpha * v + (1 - alpha) * s[-1]")
ROOTS = ("np.sqrt(r @ r / len(r))", "np.sqrt(np.average(r * r))", "np.hypot(r.std(), r.mean())")


def usual(average, step, root):
    return f"""
import numpy as np
def moving_average(x, width):
    return {average}
def exponential_smooth(x, alpha):
    s = [x[0]]
    for v in x[1:]:
        s.append({step})
    return s
def residual_rms(x, alpha):
    r = x - exponential_smooth(x, alpha)
    return {root}
"""


USUAL = {
    f"usual{number:02}.py": usual(*choice)
    for number, choice in enumerate([*itertools.product(AVERAGES, STEPS, ROOTS)] * 2)
}
HOSTILE = "=cmd<b>"


def notebook(source):
    cells = [{"cell_type": "code", "source": "%matplotlib inline\n"}]
    cells += [{"cell_type": "code", "source": part} for part in source.split("\n\n\n")]
    return json.dumps({"nbformat": 4, "cells": cells})


@pytest.fixture(scope="module")
def term(grade, write, tmp_path_factory):
    folder = tmp_path_factory.mktemp("similar")
    grade("new", "hw", cwd=folder)
    grade("build", "hw", "--out", "built", cwd=folder)
    shutil.unpack_archive(folder / "built/hw.zip", folder / "built")
    starter = next((folder / "built").rglob("smoothing.py")).read_text()
    students = USUAL | {
        "source.py": ORIGINAL.replace("    return averages", "    return averages  # </pre><img>"),
        "copier.ipynb": notebook(COPY),
        "leaked.py": REFERENCE,
        "mate1.py": TEAM,
        "mate2.py": TEAM,
        "borrower.py": EARLIER.replace("gaps", "errors"),
        "idle1.py": starter,
        "idle2.py": starter,
    }
    write(folder / "class", students)
    groups = "".join(f"{n.partition('.')[0]},,{'duo' * n.startswith('mate')}\n" for n in students)
    roster = "id,name,group\n" + groups.replace("copier,", f"copier,{HOSTILE}")
    write(folder, {"roster.csv": roster, "2025/veteran.py": EARLIER})
    grade("batch", "hw", "class", "--out", "out", "--roster", "roster.csv", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def found(term, grade, rows):
    def views():
        paths = [term / "out/gradebook.csv", *(term / "out/feedback").iterdir()]
        return [path.read_bytes() for path in paths]

    before = views()
    said = grade("similar", "out", "--also", "2025", cwd=term).stdout
    assert views() == before
    ranked = rows(term / "out/similar.csv")
    return said, {frozenset((r["student_a"], r["student_b"])): float(r["score"]) for r in ranked}


def test_copies_of_a_classmate_an_earlier_term_and_the_reference_stand_out(found, term):
    said, scores = found
    assert set(list(scores)[:3]) == {
        frozenset({"source", "copier"}),
        frozenset({"borrower", "veteran (2025)"}),
        frozenset({"leaked", "(reference)"}),
    }
    assert "3 pairs stand out" in said
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    assert (term / "out/similar.csv").read_text().startswith("student_a,student_b,score\n")


def test_the_starter_and_members_of_one_group_are_ignored(found):
    said, scores = found
    assert frozenset({"mate1", "mate2"}) not in scores
    assert not any("idle1" in pair for pair in scores)
    assert "no code to compare: idle1, idle2" in said


def test_only_staff_can_read_the_findings(found, term):
    for name in ("similar.csv", "similar.html"):
        assert stat.S_IMODE((term / "out" / name).stat().st_mode) == 0o600


def test_the_page_shows_a_pair_side_by_side_with_what_matches_marked(found, term, page):
    page.goto((term / "out/similar.html").as_uri())
    pair = page.locator("details", has_text="copier").first
    assert pair.locator("summary").inner_text().count(HOSTILE) == 1
    if pair.get_attribute("open") is None:
        pair.locator("summary").press("Enter")
    assert "cases of exponential_smooth, which nobody else gave" in pair.inner_text()
    section = pair.locator("section", has=page.locator("h3", has_text="moving_average"))
    left, right = section.locator(".side").all()
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    marked = " ".join(section.locator("mark.rare").all_inner_texts())
    assert "running[width + k] - running[k]" in marked and "</pre><img>" in marked
    assert "checked = True" in left.inner_text() and "checked" not in marked
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_it_says_when_nothing_stands_out_though_many_are_the_same(term, grade, write):
    write(term / "honest", USUAL | {f"same{number}.py": TEAM for number in range(12)})
    grade("batch", "hw", "honest", "--out", "honest-out", cwd=term)
    assert "Nothing stands out" in grade("similar", "honest-out", cwd=term).stdout
    assert "Nothing stands out" in (term / "honest-out/similar.html").read_text()
    # An earlier term may be a graded folder too.
    said = grade("similar", "honest-out", "--also", "out", cwd=term).stdout
    assert "with 44 from earlier terms" in said


def test_spare_code_and_a_blank_answer_do_not_hide_a_ring_of_copies(term, grade, write):
    begun = TEAM.partition("def residual_rms")[0]
    spare = "def unused(a):\n    return sorted(a)[len(a) // 3] + {}\n"
    ring = {"a.py": begun, "b.py": begun + spare.format(1), "c.py": begun + spare.format(2)}
    write(term / "ring", USUAL | ring)
    grade("batch", "hw", "ring", "--out", "ring-out", cwd=term)
    said = grade("similar", "ring-out", cwd=term).stdout
    assert "3 pairs stand out" in said and "  a, b and c\n" in said


def test_the_same_rare_wrong_values_link_code_that_looks_different(term, grade, write, rows):
    slip = "def moving_average(x, width):\n    return {}\n"
    students = {
        "a.py": usual(AVERAGES[0], STEPS[0], ROOTS[0]),
        "b.py": usual(AVERAGES[0], STEPS[0], ROOTS[0]),
        "c.py": usual(AVERAGES[0], STEPS[0], ROOTS[0]),
    }
    students["d.py"] = students["a.py"] + slip.format("x[width - 1 :] * 2")
    students["e.py"] = students["a.py"] + slip.format(
        "np.ldexp(np.delete(x, np.arange(1, width) - 1), 1)"
    )
    write(term / "few", students)
    grade("batch", "hw", "few", "--out", "few-out", cwd=term)
    assert "no telling what is usual" in grade("similar", "few-out", cwd=term).stdout
    first = rows(term / "few-out/similar.csv")[0]
    assert (first["student_a"], first["student_b"]) == ("d", "e")
    assert "Same wrong values" in (term / "few-out/similar.html").read_text()


def test_a_folder_that_is_not_graded_or_is_given_twice_is_refused(term, grade):
    assert "holds no grades.db" in grade("similar", "class", cwd=term, code=2).stderr
    assert "this term's folder" in grade("similar", "out", "--also", "out", cwd=term, code=2).stderr
