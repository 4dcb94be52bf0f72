import base64
import re

import pytest
from msgspec.structs import replace

from numgrade.records.result import Answer, Note, Result
from numgrade.records.submission import Student
from numgrade.records.suite import Interface
from numgrade.review import pages
from numgrade.review.listing import blocks
from numgrade.store.database import open_store


def listed(marker, **query):
    return re.findall(r'href="/student\?student=(\w+)"', marker.get("/", **query).text)


def test_the_class_list_puts_attention_first_and_can_be_narrowed(marker):
    assert listed(marker) == ["s8", "s7", "s1", "s2", "s3", "s4", "s5", "s6"]
    assert listed(marker, search="3 STUDENT") == ["s3"]
    assert listed(marker, search="two files") == ["s8"]
    assert listed(marker, show="attention") == ["s8", "s7"]
    assert listed(marker, show="missing") == ["s7"]
    marker.post("/mark", "s3", item="0")
    marker.post("/mark", "s3", question="sketch", points="0")
    assert listed(marker, show="unmarked") == ["s1", "s2", "s5", "s6"]


def test_a_large_class_comes_in_pages(marker, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 3)
    assert listed(marker, page=2) == ["s2", "s3", "s4"]
    assert listed(marker, page=99) == ["s5", "s6"]


def test_next_for_attention_goes_round_the_class(marker, course):
    course.enrol(Student("s2", submission="s2", flags=("Not on the roster.",)))
    pages = [marker.get("/student", student=s).text for s in ("s1", "s2", "s8")]
    following = [re.search(r'data-key="n" href="[^=]*=(\w+)', page)[1] for page in pages]
    assert following == ["s2", "s7", "s2"]


def test_staff_see_hidden_cases_in_full(marker):
    page = marker.get("/student", student="s1").text
    assert all(text in page for text in ("huge", "1e99", "Off by one."))


def test_what_a_student_wrote_is_never_markup(marker, course):
    bad = course.markup
    cells = [{"cell_type": kind, "source": bad} for kind in ("markdown", "code")]
    files = {f"{bad}.py": bad.encode(), "n.ipynb": course.notebook(*cells), "a.svg": bad.encode()}
    files |= {"long.py": bad.encode() * 50, "page.py": b"<html>" + bad.encode()}
    course.hand_in("s1", files=files, answers={"why": Answer(bad, source=bad)}, said=bad)
    unsettled = Result("ambiguous", bad, candidates=(bad,), notes=(Note(bad),))
    course.hand_in("s2", files=files, result=unsettled)
    course.enrol(Student(bad, bad, "s1", flags=(bad,)))
    marker.post("/mark", bad, item="0", comment=bad)
    marker.post("/override", bad, points="1", reason=bad)

    responses = [marker.get("/student", student=bad, file=name) for name in files]
    responses += [marker.get("/", search=bad), marker.get("/student", student="s2")]
    responses += [marker.get("/question", question="why", student=bad)]
    assert {response.status_code for response in responses} == {200}
    for response in (*responses, marker.get("/student", student=f"unknown {bad}")):
        assert "&lt;" in response.text
        assert "<img src=x" not in response.text
        assert "<script>" not in response.text


def test_files_are_only_downloaded_and_figures_are_only_pictures(marker, course):
    course.hand_in("s2", files={"ü/é.html": b"<p>"}, answers={"sketch": Answer(image=b"<svg>")})
    download = marker.get("/download", student="s2", file="ü/é.html")
    assert (download.data, download.mimetype) == (b"<p>", "application/octet-stream")
    assert download.headers["Content-Disposition"].startswith("attachment")
    assert marker.get("/download", student="s2", file="../grades.db").status_code == 404
    assert marker.get("/image", student="s2", question="sketch").status_code == 404
    assert marker.get("/image", student="s1", question="sketch").mimetype == "image/png"


def test_code_is_highlighted_on_the_lines_that_tracebacks_name():
    (block,) = blocks("a.py", b'\r\n\r\n"""one\x0c\r\ntwo"""\r\ndef f(): pass\r\n')
    assert len(block.lines) == 5
    assert block.lines[4].startswith('<span class="k">def</span>')


def test_a_notebook_is_shown_as_numbered_cells_with_its_pictures(course):
    pictures = [base64.b64encode(data).decode() for data in (course.pixel, b"<svg>")] + ["é"]
    outputs = [{"data": {"image/png": picture}} for picture in pictures]
    data = course.notebook(
        {"cell_type": "markdown", "source": "# Title"},
        {"cell_type": "code", "source": "plot()", "outputs": outputs},
    )
    shown = [(block.kind, block.label) for block in blocks("a.ipynb", data)]
    assert shown == [("prose", "cell 1"), ("code", "cell 2"), ("image", "")]


@pytest.mark.parametrize(
    ("name", "data", "remark"),
    [
        ("a.py", b"", "empty"),
        ("a.ipynb", b'{"cells": [', "cut off"),
        ("a.npy", bytes(range(256)), "not text"),
        ("a.csv", b"1,2\n" * 100_000, "too long"),
        ("a.py", b"\n" * 100_000 + b"x", "too long"),
        ("a.ipynb", b'{"cells": [' + b"{}," * 2000 + b"{}]}", "too long"),
    ],
    ids=["empty", "damaged", "binary", "data", "lines", "cells"],
)
def test_a_file_that_cannot_be_shown_whole_says_why(name, data, remark):
    shown = blocks(name, data)
    assert [remark in block.text for block in shown if block.kind == "remark"] == [True]
    assert sum(len(block.lines) for block in shown) <= 5000


def test_search_finds_names_typed_in_plain_letters(marker, course):
    course.enrol(Student("s9", "Søren Łukasz O’Connor"))
    assert listed(marker, search="soren lukasz o'connor") == ["s9"]


def test_one_long_line_does_not_cost_a_file_its_colours():
    long = f'text = """{"<" * 5000}'
    (block,) = blocks("a.py", f'{long}\nend"""\ndef f(): pass\n'.encode())
    assert block.lines[0] == long and not hasattr(block.lines[0], "__html__")
    assert block.lines[2].startswith('<span class="k">def</span>')


def test_a_package_is_shown_whole_with_the_files_that_were_asked_for_first(marker, course):
    asked = Interface(files={"pkg/b.py": (), "pkg/z.py": ()})
    course.suite = replace(course.suite, interface=asked, files={"pkg/given.py": b"x"})
    with open_store(course.folder) as store:
        store.save_suite(course.suite)
    names = ("hw/pkg/b.py", "hw/data.csv", "hw/pkg/a.py", "hw/pkg/given.py", "hw/pkg/z.py")
    course.hand_in("s1", files=dict.fromkeys(names, b"x = 1\n"))
    page = marker.get("/student", student="s1").text
    shown = re.findall(r'<h2 class="row file"><code>hw/pkg/(.*)</code>(.*graded)?', page)
    assert [(name, bool(tag)) for name, tag in shown] == [("b.py", 1), ("z.py", 1), ("a.py", 0)]
