"""`grade similar` on work that is a package, or a notebook of variables."""

import json

GIVEN = "import numpy as np\nheights = np.linspace(1, 2, 9) ** 2 + np.cos(np.arange(9) / 7)\n"
USUAL = ("spread = heights.std()", "middle = np.median(heights)")
OWN = (
    "gaps = heights - heights.sum() / len(heights)\nspread = np.sqrt(gaps.dot(gaps) / gaps.size)",
    "ordered = sorted(heights)\nmiddle = ordered[(len(ordered) - 1) // 2]",
)
COPIED = (
    "n = len(heights)\nd = heights - np.sum(heights) / n\nspread = (d @ d / d.size) ** 0.5",
    "s = sorted(heights)\nplace = (len(s) - 1) // 2\nmiddle = s[place]",
)
CLASS = {"b": OWN, "d": COPIED} | dict.fromkeys("acef", USUAL)


def notebook(*cells):
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    listed = [blank | {"source": source} for source in (GIVEN, *cells)]
    return json.dumps({"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": listed})


def ranked(grade, rows, folder):
    grade("batch", "hw", "class", "--out", "out", cwd=folder)
    grade("similar", "out", cwd=folder)
    assert {row["score"] for row in rows(folder / "out/gradebook.csv")} == {"2"}
    return [(row["student_a"], row["student_b"]) for row in rows(folder / "out/similar.csv")]


def test_variables_in_a_notebook_are_compared_without_the_given_cells(grade, write, rows, tmp_path):
    spec = "title: T\nreference: work.ipynb\nquestions:\n" + "".join(
        f"  {name}: {{points: 1, hidden: {{one: {{call: {name}}}}}}}\n"
        for name in ("spread", "middle")
    )
    marked = (f"{line}  # SOLUTION" for line in USUAL)
    write(tmp_path / "hw", {"assignment.yaml": spec, "work.ipynb": notebook(*marked)})
    write(tmp_path / "class", {f"{who}.ipynb": notebook(*cells) for who, cells in CLASS.items()})
    assert ranked(grade, rows, tmp_path) == [("b", "d")]
    page = (tmp_path / "out/similar.html").read_text()
    assert "d.ipynb, cell 3" in page and "linspace" not in page


def test_each_file_of_a_package_is_compared(grade, write, rows, tmp_path):
    def package(answers, mark=""):
        files = {"stats/__init__.py": ""}
        for name, body in zip(("spread", "middle"), answers, strict=True):
            lines = "".join(f"    {line}{mark}\n" for line in body.split("\n"))
            files[f"stats/{name}.py"] = (
                f"import numpy as np\ndef find(heights):\n{lines}    return {name}\n"
            )
        return files

    spec = (
        "title: T\nreference: model\ngiven: {x: 'np.array([1.0, 5, 2])'}\nquestions:\n"
        + "".join(
            f"  {name}: {{points: 1, public: {{one: {{call: stats.{name}.find(x)}}}}}}\n"
            for name in ("spread", "middle")
        )
    )
    write(
        write(tmp_path / "hw", {"assignment.yaml": spec}) / "model", package(USUAL, "  # SOLUTION")
    )
    for who, answers in CLASS.items():
        write(tmp_path / "class" / who, package(answers))
    assert ranked(grade, rows, tmp_path) == [("b", "d")]
    page = (tmp_path / "out/similar.html").read_text()
    assert "spread.py" in page and "middle.py" in page
