"""An Otter master and an nbgrader source, and what students make of each tool's handout."""

import hashlib
import json
import re
import textwrap


def cell(kind, text, output=None, **metadata):
    made = {"cell_type": kind, "metadata": metadata, "source": textwrap.dedent(text).strip("\n")}
    shown = [{"output_type": "execute_result", "data": {"text/plain": [output]}}] if output else []
    return made | ({"outputs": shown, "execution_count": 1} if kind == "code" else {})


def code(text, output=None, **metadata):
    return cell("code", text, output, **metadata)


def prose(text, **metadata):
    return cell("markdown", text, **metadata)


def notebook(cells, **metadata):
    return json.dumps({"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})


def block(name, *cells, settings=""):
    return [cell("raw", f"# BEGIN {name}\n{settings}"), *cells, cell("raw", f"# END {name}")]


def question(settings, text, solution, *tests):
    parts = [prose(text), *block("SOLUTION", solution), *(block("TESTS", *tests) if tests else ())]
    return block("QUESTION", *parts, settings=settings)


def configured(settings, text, output=None):
    return code(f'""" # BEGIN TEST CONFIG\n{settings}\n""" # END TEST CONFIG\n{text}', output)


def md5(value):
    return hashlib.md5(str(value).encode()).hexdigest()


OTTER = [
    cell(
        "raw",
        """
        # ASSIGNMENT CONFIG
        files: [heights.csv]
        seed: {variable: draw_seed, autograder_value: 42, student_value: 7}
        """,
    ),
    prose("# Lab 1: Heights\n\n![](ruler.png)"),
    code("""
        import hashlib
        import numpy as np
        def get_hash(value):
            return hashlib.md5(str(value).encode()).hexdigest()
        heights = np.loadtxt("heights.csv")
        """),
    code("draw_seed = 42"),
    code("print(heigths)  # see what a slip does"),
    code("3 + * 4"),
    *question(
        "name: q1.1\npoints: 2",
        "Add up the heights.",
        code("x = heights.sum() #SOLUTION"),
        code(f"assert get_hash(x) == '{md5(0.1 + 0.2 + 4127)}'"),
    ),
    *question(
        "name: q1.2",
        "Count them.",
        code("x = len(heights)  # SOLUTION"),
        code("0 < x < 10", "True"),
        code("# HIDDEN\nx", "3"),
    ),
    *question(
        "name: q2\npoints: 4",
        "Write `squares`.",
        code("""
            def squares(n):
                # BEGIN SOLUTION
                return [i * i for i in range(n)]
                # END SOLUTION
            """),
        configured("points: 1\nfailure_message: Start from 0.", "squares(3)", "[0, 1, 4]"),
        code("## Hidden Test ##\nassert squares(1) == [0]\nassert squares(77)[-1] == 5776"),
        code("for value in squares(2):\n    print(value)", "0\n1\n"),
        configured("points: 1\nhidden: true", "assert 'squares' in In[-1]"),
    ),
    *question(
        "name: q3\npoints: [1, 2]",
        "Draw.",
        code("""
            drawn = np.random.default_rng(draw_seed).integers(1000)  # SOLUTION
            def noisy(x):
                return x + np.random.normal()  # SOLUTION NO PROMPT
                ''' # BEGIN PROMPT
                return x + ...
                '''; # END PROMPT
            """),
        code("# HIDDEN\nassert drawn == np.random.default_rng(42).integers(1000)"),
        code("np.random.seed(0)\nassert abs(noisy(1) - 2.764) < 0.001"),
    ),
    *question(
        "name: q4.1\nmanual: true\npoints: 3",
        "Why is the mean not robust?",
        prose("**SOLUTION:** One outlier moves it."),
    ),
    prose("That is all."),
]


def otter_work(*answers, why="_Type your answer here, replacing this text._"):
    """Otter's handout, with `answers` in the cells of q1.1, q1.2, q2 and q3."""
    cells = [code('import otter\ngrader = otter.Notebook("lab.ipynb")'), *OTTER[1:3]]
    cells.append(code("draw_seed = 7"))
    for name, answer in zip(("q1.1", "q1.2", "q2", "q3"), answers, strict=True):
        cells += [prose(f"Question {name}"), code(answer), code(f'grader.check("{name}")')]
    cells += [prose("<!-- BEGIN QUESTION -->\n\nWhy is the mean not robust?"), prose(why)]
    cells += [prose("<!-- END QUESTION -->\n\nThat is all."), code("grader.export(pdf=False)")]
    return notebook(cells)


def graded(name, text, points):
    return code(text, nbgrader={"grade": True, "grade_id": name, "points": points})


def solution(name, text, kind="code", **more):
    return cell(kind, text, nbgrader={"solution": True, "grade_id": name, **more})


NBGRADER = [
    code("TOLERANCE = 0.01", nbgrader={"locked": True, "grade_id": "given", "schema_version": 1}),
    solution(
        "mean",
        """
        def mean(values):
            \"\"\"The mean.\"\"\"
            ### BEGIN SOLUTION
            if not values:
                raise ValueError("empty")
            return sum(values) / len(values)
            ### END SOLUTION
        """,
    ),
    graded(
        "test_mean",
        """
        from nose.tools import assert_equal, assert_raises
        assert_equal(mean([1, 3]), 2)
        ###BEGIN HIDDEN TESTS
        assert_equal(mean([8, 9, 13]), 10)
        assert_raises(ValueError, mean, [])
        #END HIDDEN TESTS
        """,
        "2",
    ),
    graded(
        "test_close",
        """
        from checks import near
        sample = [1, 2, 4]
        near(mean(sample), 2.33, TOLERANCE)
        """,
        1,
    ),
    solution("spread", "def spread(v):\n    return max(v) - mean(v)\nwidest = spread(sample)"),
    graded(
        "test_spread",
        """
        assert_equal(round(widest, 2), round(spread(sample), 2))
        assert 1.6 < widest < 1.7
        kept = mean
        del mean
        try:
            assert_raises(NameError, spread, sample)
        finally:
            mean = kept
        """,
        1,
    ),
    graded("test_credit", "score = (mean([2]) == 2) + (mean([1, 2]) == 1.5)\nscore", 2),
    graded("test_auto", "### AUTOTEST mean([1, 2, 2]); type(mean([1]))", 1),
    graded("test_empty", "mean == 3\nprint('Well done')", 0.5),
    solution("saves", "open('out.txt', 'w').write(str(mean([4, 6])));"),
    graded("test_file", "assert open('out.txt').read() == '5.0'", 1),
    prose("Say what a mean is."),
    solution("cell-1a", "A centre of mass.", "markdown", grade=True, points=1.5, schema_version=3),
    prose("Write a median."),
    solution("median", "median = lambda v: sorted(v)[len(v) // 2]", grade=True, points=1),
]
CHECKS = "def near(a, b, within):\n    assert abs(a - b) < within, 'too far'\n"


def nbgrader_work(**changed):
    """nbgrader's handout with the solutions filled in, and the cells of these ids changed."""
    cells = []
    for one in NBGRADER:
        name = one["metadata"].get("nbgrader", {}).get("grade_id")
        text = re.sub(r"(?s)#+BEGIN HIDDEN.*END HIDDEN TESTS", "", one["source"])
        cells.append(one | {"source": textwrap.dedent(changed.get(name, text))})
    return notebook(cells)
