"""Variables as answers, and where in a notebook or script a question is judged."""

import pytest

from numgrade.engine.grader import Grader
from numgrade.errors import InputError
from tests.notebooks import check, notebook, sources

TOP = "import numpy as np\nnp.random.seed(5)\nv = np.array([1.0, 2.0, 6.0])"
SCALED = "def scaled(x):\n    return x * mid"
SPEC = """
title: Lab
reference: lab.ipynb
limits: {time: 0.3, top_level: 1}
questions:
  first: {points: 1, call: mid, hidden: {a: {}}}
  scaled: {points: 2, builds_on: first, public: {a: {x: 2.0}}, hidden: {b: {x: 86753.0}}}
  second: {points: 4, call: mid, builds_on: first, hidden: {a: {}}}
  noise: {points: 8, hidden: {a: {}}}
"""


def lab(first="mid = v.mean()", scaled=SCALED, second="mid = v - mid", checks=True, last=()):
    cells = [
        *(TOP, "md:The mean.", first, check("first"), "md:A function.", scaled, check("scaled")),
        *("md:Now it grows.", "v *= 10", second, check("second")),
        *("md:A draw.", "noise = np.random.rand(2)", check("noise"), "md:The end.", *last),
    ]
    return notebook(*(cell for cell in cells if checks or "grade_check" not in cell))


@pytest.fixture(scope="module")
def suite(compiled):
    marked = lab(
        "mid = v.mean()  # SOLUTION", f"{SCALED}  # SOLUTION", "mid = v - mid # SOLUTION", False
    )
    marked = marked.replace(b"rand(2)", b"rand(2)  # SOLUTION")
    return compiled({"assignment.yaml": SPEC, "lab.ipynb": marked})


@pytest.fixture(scope="module")
def graded(suite, sandbox):
    grader = Grader(suite, sandbox)
    return lambda content: grader.grade_files({"lab.ipynb": content})


def test_the_starter_is_the_notebook_with_blanks_and_a_check_below_each_answer(suite):
    blank = lab("mid = ...", "def scaled(x):\n    return ...", "mid = ...")
    expected = [text.replace("np.random.rand(2)", "...") for text in sources(blank)]
    assert sources(suite.interface.starter["lab.ipynb"]) == expected


def test_the_untouched_starter_is_not_implemented(suite, graded):
    result = graded(suite.interface.starter["lab.ipynb"])
    assert {case.verdict for q in result.questions for case in q.cases} == {"not implemented"}


@pytest.mark.parametrize(
    ("work", "score"),
    [
        (lab(), 15),
        (lab(checks=False), 15),
        (lab(last=["mid = noise = scaled = None", "while True: pass"]), 15),
        (lab(first="mid = v.mean()\nmid = ..."), 15),
        (lab(scaled=f"{SCALED} + 0 * np.random.rand()"), 15),
        (lab(second="mid = v"), 11),
        (lab(scaled="def scaled(x):\n    return x * 3.5"), 13),
        (lab(first="mid = np.median(v)"), 14),
        (lab(first="mid = np.median(v)", second="mid = v + mid"), 10),
        (lab(first="mid = np.median(v)", second=""), 10),
    ],
    ids=[
        *("right", "no check cells", "later cells", "a blank left below", "a case draws"),
        *("wrong variable", "wrong function", "followed through", "own slip too", "left out"),
    ],
)
def test_each_question_is_judged_at_its_place(graded, work, score):
    assert graded(work).score == score


def test_a_variable_that_changed_after_an_error_in_its_cell_is_put_before_a_person(graded):
    result = graded(lab(second="mid = v - mid\nprint(deleted)\nmid = v"))
    assert "line 3: Jupyter would not have run" in " ".join(result.doubts)
    assert graded(lab(second="mid = v\nprint(deleted)")).doubts == ()


def test_with_nothing_to_say_where_a_name_was_meant_a_person_looks(graded):
    result = graded(notebook(TOP, "mid = v.mean()", SCALED, "v *= 10", "mid = v - mid"))
    assert "The check cell of first is missing" in " ".join(result.doubts)


@pytest.mark.parametrize(
    ("answer", "diagnosis"),
    [
        ("mid = -1", ""),
        ("mid = np.array([[7.0]])", ""),
        (
            "mid = v",
            "mid should be a single number, and is a list, Series or array of one dimension.",
        ),
        ("mid = 'three'", "mid should be a single number, and is text."),
        ("mdi = 3", 'mid is not defined. Is "mdi" a misspelling of it?'),
    ],
)
def test_students_can_check_the_form_and_not_the_value(suite, sandbox, answer, diagnosis):
    result = Grader(suite.public(), sandbox).grade_files({"lab.ipynb": lab(first=answer)})
    [case] = result.questions[0].cases
    assert (case.name, case.diagnosis, result.questions[0].score) == ("form", diagnosis, 0)


def test_no_cell_that_ran_after_a_hidden_input_is_quoted(graded):
    spy = "seen = []\ndef scaled(x):\n    seen.append(x)\n    return x * mid"
    result = graded(lab(scaled=spy, second="assert len(seen) > 9, seen\nmid = v - mid"))
    assert result.score == 15
    assert "[2.0]" in result.notes[0].text and "86753" not in repr(result.notes)


def test_what_an_answer_needs_has_a_time_limit_of_its_own(graded):
    def training(seconds):
        return f"import time\nfor mid in [v.mean()]:\n    time.sleep({seconds})"

    assert graded(lab(first=training(0.5))).score == 15
    stopped = graded(lab(first=training(5)))
    assert "still running after 1 seconds" in " ".join(stopped.doubts)


def test_a_name_that_several_cells_work_on_needs_a_check_cell(compiled):
    spec = "title: T\nreference: a.ipynb\nquestions: {x: {points: 1, hidden: {a: {}}}}"
    files = {"assignment.yaml": spec, "a.ipynb": notebook("x = 1  # SOLUTION", "x = 2  # SOLUTION")}
    with pytest.raises(InputError, match=r'cells 1, 2 all work on x.*grade_check\("x"\)'):
        compiled(files)


def test_without_markers_a_notebook_gives_a_starter_of_signatures(compiled):
    suite = compiled({"assignment.yaml": SPEC.replace("second", "#"), "lab.ipynb": lab(second="")})
    assert suite.interface.starter["lab.py"].decode().split("\n\n\n")[1:] == [
        "mid = ...",
        "def scaled(x):\n    raise NotImplementedError",
        "noise = ...\n",
    ]


RMS = "def rms(v):\n    return (sum(x * x for x in v) / len(v)) ** POWER"
WRONG = "def rms(v):\n    return 1.0"


@pytest.fixture(scope="module")
def functions(compiled, sandbox):
    spec = """
        title: T
        reference: hw.py
        limits: {time: 0.3}
        questions: {rms: {points: 2, public: {a: {v: [3, 4]}}, hidden: {b: {v: [1, 2, 9]}}}}
    """
    return Grader(compiled({"assignment.yaml": spec, "hw.py": f"POWER = 0.5\n{RMS}"}), sandbox)


@pytest.mark.parametrize(
    ("cells", "score", "note"),
    [
        (["POWER = 0.5", RMS, check("rms"), "POWER = 3"], 2, ""),
        (["POWER = 0.5", RMS, "POWER = 3"], 2, "cell 3, line 1: rms was judged before this"),
        (["POWER = 0.5", RMS, "sum = 0", "len = 1"], 2, "cell 3, line 1: rms was judged before"),
        (["POWER = 0.5", RMS, "rms = rms([1])"], 2, "replaces rms"),
        (["POWER = 0.5", RMS, "def rms(v):\n    raise NotImplementedError"], 2, ""),
        ([RMS, check("rms"), "POWER = 0.5"], 2, ""),
        ([RMS, "if __name__ == '__main__':\n    POWER = 0.5\n    input()"], 2, ""),
        (
            [
                RMS,
                "def main():\n    global POWER\n    POWER = 0.5",
                "if __name__ == '__main__': main()",
            ],
            2,
            "",
        ),
        (["POWER = 0.5", RMS, "if __name__ == '__main__':\n    POWER = 3"], 2, ""),
        (["import time", *["time.sleep(0.25)"] * 5, "POWER = abs(0.5)", RMS], 2, "took too long"),
        (["POWER = 0.5", RMS, WRONG], 0, ""),
        ([WRONG, "from statistics import fmean as rms"], 0, "replaces rms"),
        (
            [
                "def rms(v):\n    return 12.5 ** 0.5 if v[0] == 3 else K",
                "K = (86 / 3) ** 0.5",
                "K = 0",
            ],
            1,
            "",
        ),
    ],
)
def test_the_answer_is_the_students_own_as_they_ran_it(functions, cells, score, note):
    result = functions.grade_files({"hw.ipynb": notebook(*cells)})
    said = "\n".join(map(str, result.notes))
    assert result.score == score
    assert note in said if note else not said


@pytest.mark.parametrize("parameters", ["*arguments", "v=None", "v, /"])
def test_a_later_definition_that_takes_the_same_call_is_the_answer(functions, parameters):
    right = "def rms(v):\n    return (sum(x * x for x in v) / len(v)) ** 0.5"
    assert functions.grade_files({"hw.ipynb": notebook(right)}).passed
    wrong = f"def rms({parameters}):\n    return -1.0"
    assert functions.grade_files({"hw.ipynb": notebook(right, wrong)}).score == 0


def test_a_librarys_function_that_is_imported_later_earns_nothing(compiled, submit):
    spec = (
        "title: T\nreference: hw.py\nquestions: {median: {points: 1, public: {a: {v: [1, 2, 9]}}}}"
    )
    suite = compiled({"assignment.yaml": spec, "hw.py": "def median(v):\n    return sorted(v)[1]"})
    for later in (
        "from numpy import median",
        "from numpy import *",
        "import numpy\nmedian = numpy.median",
    ):
        assert submit(suite, f"def median(v):\n    return 0\n{later}")[0].score == 0


@pytest.mark.parametrize(
    "files",
    [
        {"pkg/__init__.py": "", "pkg/hw.py": "from .k import POWER", "pkg/k.py": "POWER = 0.5"},
        {"hw.py": "from pkg.k import POWER", "k.py": "POWER = 0.5"},
        {"src/hw.py": "from ..lib.k import POWER", "lib/k.py": "POWER = 0.5"},
        {"src/hw.py": "from . import k\nPOWER = k.POWER", "src/k.py": "POWER = 0.5"},
        {"src/hw.py": "POWER = float(open('../k.txt').read())", "k.txt": "0.5"},
        {
            "hw.py": "import pickle\nclass K: pass\nPOWER = pickle.load(open('k.pkl', 'rb')).p",
            "k.pkl": "c__main__\nK\n(tR}Vp\nF0.5\nsb.",
        },
    ],
)
def test_helpers_and_data_are_found_where_the_student_had_them(functions, files):
    encoded = {n: (f"{t}\n{RMS}" if "hw" in n else t).encode() for n, t in files.items()}
    assert functions.grade_files(encoded).score == 2


@pytest.mark.parametrize(
    ("files", "score", "doubt"),
    [
        ({"hw.py": "def rms(v): pass", "hw.txt": f"POWER = 0.5\n{RMS}"}, 2, ""),
        ({"hw.py": WRONG, "notes.txt": f"POWER = 0.5\n{RMS}"}, 0, "notes.txt also holds answers"),
        ({"hw.py": WRONG, "final.py": f"POWER = 0.5\n{RMS}"}, 0, "final.py also holds answers"),
        ({"lab3.py": "def newton(f):\n    return f"}, 0, "Is it the right file?"),
        ({"hw.py": WRONG}, 0, ""),
    ],
)
def test_a_zero_is_quiet_only_if_no_other_file_may_be_the_work(functions, files, score, doubt):
    result = functions.grade_files({name: text.encode() for name, text in files.items()})
    assert result.score == score
    assert doubt in " ".join(result.doubts) if doubt else not result.doubts


def test_a_function_in_a_markdown_cell_is_pointed_out(functions):
    result = functions.grade_files({"hw.ipynb": notebook("def rms(v): pass", f"md:{RMS}")})
    assert "cell 2: rms is written in a Markdown cell" in str(result.notes[0])


def test_a_case_that_hands_a_variable_to_a_function_leaves_it_as_it_was(compiled, sandbox):
    spec = """
        title: T
        reference: a.ipynb
        questions:
          largest: {points: 1, call: largest(v), public: {a: {}}}
          first: {points: 2, hidden: {a: {}}}
    """
    cells = ["v = [3, 1, 2]", "def largest(x):\n    return max(x)  # SOLUTION", check("largest")]
    cells.append("first = v[0]  # SOLUTION")
    suite = compiled({"assignment.yaml": spec, "a.ipynb": notebook(*cells)})
    cells[1] = "def largest(x):\n    x.sort()\n    return x[-1]"
    assert Grader(suite, sandbox).grade_files({"a.ipynb": notebook(*cells)}).score == 3


@pytest.mark.parametrize(("seed", "code"), [("np.random.seed(1)", 0), ("", 1)])
def test_verify_fails_a_variable_that_hangs_on_an_unseeded_draw(grade, write, tmp_path, seed, code):
    spec = "title: T\nreference: a.py\nquestions: {x: {points: 1, hidden: {a: {}}}}"
    script = f"import numpy as np\n{seed}\nx = np.random.rand()  # SOLUTION\n"
    done = grade("verify", write(tmp_path, {"assignment.yaml": spec, "a.py": script}), code=code)
    assert ("global random generator" in done.stdout + done.stderr) == bool(code)


def test_each_cell_and_each_show_starts_a_new_figure(compiled, sandbox):
    spec = """
        title: T
        reference: a.ipynb
        requirements: [matplotlib]
        questions: {plot: {points: 1, call: plt.gca(), hidden: {a: {}}}}
    """
    top, trial, plot = "import matplotlib.pyplot as plt", "plt.plot([9, 9])", "plt.plot([1, 2])"
    marked = notebook(top, f"{plot}  # SOLUTION\nplt.show()", check("plot"))
    grader = Grader(compiled({"assignment.yaml": spec, "a.ipynb": marked}), sandbox)
    scores = [
        grader.grade_files({"a.ipynb": notebook(top, *cells, check("plot"), trial)}).score
        for cells in ([trial, plot], [f"{trial}\nplt.show()\n{plot}"], [f"{trial}\n{plot}"])
    ]
    assert scores == [1, 1, 0]
    unplaced = grader.grade_files({"a.ipynb": notebook(top, plot, trial)})
    assert unplaced.score == 0 and "check cell of plot is missing" in unplaced.doubts[-1]
