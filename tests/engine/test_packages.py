"""A reference that is a folder: several files of the student's, among the instructor's own."""

import pytest

from numgrade.engine.grader import Grader
from numgrade.errors import InputError
from tests.notebooks import notebook

BASE = "class Model:\n    def miss(self, v):\n        return abs(self._guess(v) - v).sum()\n"
MEAN = """\
from .base import Model
from .sums import total

class Mean(Model):
    def _guess(self, v):
        return total(v) / len(v)  # SOLUTION

    def fit(self, v):
        self.centre = sorted(v)[len(v) // 2]  # SOLUTION

    def shifted(self, v):
        return v - self.centre  # SOLUTION
"""
SUMS = """\
def total(v):
    result = 0
    for x in v:
        result = result + x  # SOLUTION
    return result

def quick_total(v):
    return v.sum()  # SOLUTION
"""
DRIVER = [
    "import numpy as np\nfrom models import Mean",
    "error = Mean().miss(np.arange(4.0))  # SOLUTION",
]
FILES = {
    "solution/models/__init__.py": "from .mean import Mean\n",
    "solution/models/base.py": BASE,
    "solution/models/mean.py": MEAN,
    "solution/models/sums.py": SUMS,
    "solution/secret.py": "KEY = 1\n",
    "solution/report.ipynb": notebook(*DRIVER),
    "assignment.yaml": """
        title: Package
        reference: solution
        private: [solution/secret.py]
        given: {v: "np.array([1.0, 2.0, 9.0])"}
        questions:
          total: &cases {points: 1, public: {a: {}}, hidden: {b: {v: np.arange(5.0)}}}
          quick_total: {<<: *cases, points: 2, forbid: [for, while]}
          miss: {<<: *cases, points: 4, call: models.mean.Mean().miss(v), builds_on: total}
          fit: {<<: *cases, points: 8, call: Mean().fit(v), compare: centre}
          shifted: {<<: *cases, points: 16, call: Mean().fit(v).shifted(v), builds_on: fit}
          error: {points: 32, call: report.error, hidden: {a: {}}, builds_on: total}
    """,
}
WORK = {"models/mean.py": MEAN, "models/sums.py": SUMS, "report.ipynb": notebook(*DRIVER)}


@pytest.fixture(scope="module")
def suite(compiled):
    return compiled(FILES)


@pytest.fixture(scope="module")
def graded(suite, sandbox):
    grader = Grader(suite, sandbox)

    def grade(files, choice=None):
        encoded = {n: t if isinstance(t, bytes) else t.encode() for n, t in files.items()}
        return grader.grade_files(encoded, choice=choice)

    return grade


def test_marked_files_are_the_students_and_the_rest_are_given(suite):
    assert set(suite.interface.starter) == set(WORK)
    assert set(suite.files) == {"models/__init__.py", "models/base.py"}
    assert b"v.sum()" not in suite.public().dump() and b"KEY" not in suite.public().dump()


@pytest.mark.parametrize(
    ("files", "score"),
    [
        (WORK, 63),
        ({f"hw/final/{name}": text for name, text in WORK.items()}, 63),
        ({"mean-1.py": MEAN, "sums (2).py": SUMS, "report.ipynb": WORK["report.ipynb"]}, 63),
        ({**WORK, "models/sums.py": "from .mine import *", "models/mine.py": SUMS}, 63),
        ({"my_sums.py": SUMS}, 3),
        ({**WORK, "models/sums.py": SUMS.replace("+ x", "- x")}, 62),
        ({**WORK, "models/sums.py": SUMS.replace("v.sum()", "v.sum(")}, 61),
        ({**WORK, "models/sums.py": SUMS.replace("v.sum()", "total(v)")}, 61),
        ({**WORK, "models/mean.py": MEAN.replace("// 2", "- 1")}, 55),
        ({**WORK, "models/mean.py": MEAN.replace("// 2", "- 1").replace("v - s", "v + s")}, 39),
        (
            {
                **WORK,
                "models/mean.py": MEAN.replace("total(v) / len(v)", "0"),
                "models/base.py": BASE.replace("self._guess(v)", "v.mean()"),
            },
            27,
        ),
    ],
    ids=[
        *("edited files only", "in folders", "flat and renumbered", "a module of their own"),
        *("one renamed file", "a slip in a helper", "a syntax error", "a borrowed loop"),
        *("a slip in a method", "slips in two methods", "edits to a given file"),
    ],
)
def test_the_files_are_found_and_graded_together(graded, files, score):
    assert graded(files).score == score


def test_two_versions_go_to_a_person_and_one_pick_settles_all_their_files(graded):
    wrong = {**WORK, "models/sums.py": "def total(v): return 0", "models/mean.py": f"{MEAN}x = 1"}
    files = {f"{v}/{n}": t for v, work in (("a", wrong), ("b", WORK)) for n, t in work.items()}
    result = graded(files)
    assert (result.status, result.candidates) == (
        "ambiguous",
        ("a/models/mean.py", "b/models/mean.py"),
    )
    assert graded(files, choice="b/models/mean.py").score == 63


def test_none_of_the_files_is_no_zero(graded):
    assert graded({"lab3.py": "def newton(f):\n    return f"}).status == "unreadable"


def test_without_markers_students_get_signatures_and_no_other_code(compiled, sandbox):
    spec = "title: T\nreference: s\nquestions: {f: {points: 1, call: pkg.a.f(1), public: {a: {}}}}"
    suite = compiled(
        {
            "assignment.yaml": spec,
            "s/pkg/a.py": "from .secret import g\ndef f(x):\n    return g(x)",
            "s/pkg/secret.py": "def g(x):\n    return x + 1",
            "s/table.csv": "1\n",
        }
    )
    assert (list(suite.interface.starter), list(suite.files)) == (["pkg/a.py"], ["table.csv"])
    assert b"secret" not in suite.public().dump()
    assert Grader(suite, sandbox).grade_files({"a.py": b"def f(x): return 2"}).score == 1


def test_a_module_that_only_a_marked_part_imports_is_not_handed_out(compiled):
    spec = "title: T\nreference: hw.py\nquestions: {f: {points: 1, public: {a: {}}}}"
    main = "import units\nfrom secret import K  # SOLUTION\ndef f():\n    return K  # SOLUTION"
    others = {"units.py": "METRE = 1", "secret.py": "K = 2"}
    suite = compiled({"assignment.yaml": spec, "hw.py": main, **others})
    assert list(suite.files) == ["units.py"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (("reference: solution", "reference: ."), "cannot hold assignment.yaml"),
        (("compare: centre}", "compare: centre, builds_on: error}"), "is asked in report.ipynb"),
        (("forbid: [for, while]", "builds_on: total, call: total(v)"), "nothing would be left"),
        (("[for, while]", "[np.ployfit]"), 'did you mean "polyfit"'),
        (("[for, while]", "[sort]"), "Write it in full, as np.sort or list.sort"),
        (("reference: solution", "reference: solution\n        markers: {begin: x}"), '"end"'),
        (("[for, while]", "[lambda]"), "only for and while"),
        (("[for, while]", "[sklern]"), 'did you mean "sklearn"'),
        (("[for, while]", "[list.order]"), "names nothing"),
    ],
)
def test_what_cannot_work_is_refused(compiled, change, cause):
    with pytest.raises(InputError, match=cause):
        compiled({**FILES, "assignment.yaml": FILES["assignment.yaml"].replace(*change)})


def test_a_function_may_have_its_modules_name(compiled, sandbox):
    spec = """
        title: T
        reference: s
        given: {x: 3, y: twice(x)}
        questions:
          twice:
            points: 1
            public: {a: {}, b: {call: twice.twice(y)}, c: {call: "list(map(twice, [x]))"}}
          other:
            points: 1
            call: twice(y)
            public: {a: {}}
            mistakes: [{like: twice(y) + 1, hint: H}]
    """
    marked = "def twice(x):\n    return 2 * x  # SOLUTION"
    suite = compiled(
        {"assignment.yaml": spec, "s/twice.py": marked, "s/more.py": "K = 1  # SOLUTION"}
    )
    grader = Grader(suite, sandbox)
    assert grader.grade_files({"twice.py": b"def twice(x): return x + x"}).score == 2
    wrong = grader.grade_files({"twice.py": b"def twice(x): return x + x + 1"})
    assert (wrong.score, wrong.questions[1].hint) == (0, "H")


def test_a_course_keeps_its_own_markers_and_its_source_folder(compiled, sandbox):
    spec = """
        title: T
        reference: hw
        markers: {begin: YOUR CODE HERE, end: END YOUR CODE}
        questions:
          add: {points: 1, call: "tiny.add(1, 2)", public: {a: {}}}
          twice: {points: 2, call: twice(4), builds_on: add, public: {a: {}}}
    """
    body = "    ### YOUR CODE HERE (1 line)\n    return {}\n    ### END YOUR CODE\n"
    ops, app = "import tiny\ndef add(a, b):\n" + body, "import tiny\ndef twice(x):\n" + body
    suite = compiled(
        {
            "assignment.yaml": spec,
            "hw/python/tiny/__init__.py": "from .ops import *\nONE = 1",
            "hw/python/tiny/ops.py": ops.format("a + b * tiny.ONE"),
            "hw/apps/app.py": app.format("tiny.add(x, x)"),
        }
    )
    starter = suite.interface.starter["apps/app.py"].decode()
    assert starter == app.replace("return {}", "raise NotImplementedError")
    for added, score in ("b + a * tiny.ONE", 3), ("a * b", 2):
        work = {
            "ops.py": ops.format(added).encode(),
            "app.py": app.format("tiny.add(x, x)").encode(),
        }
        result = Grader(suite, sandbox).grade_files(work)
        assert (result.score, result.notes) == (score, ())


def test_a_syntax_error_in_the_reference_is_not_blamed_on_its_markers(compiled):
    spec = "title: T\nreference: a.ipynb\nquestions: {x: {points: 1, hidden: {a: {}}}}"
    with pytest.raises(InputError, match=r"cell 2, line 1: (?!.*marked)"):
        compiled({"assignment.yaml": spec, "a.ipynb": notebook("x = 1  # SOLUTION", "y = = 2")})


def test_a_reference_may_read_its_data_from_the_web_or_from_colab(compiled, sandbox):
    spec = "title: T\nreference: a.ipynb\nquestions: {total: {points: 1, hidden: {a: {}}}}"
    given = (
        "import numpy as np\nfrom urllib.request import urlopen\n"
        "x = np.loadtxt(urlopen('https://course.invalid/x.csv'))\n"
        "y = np.loadtxt('/content/drive/MyDrive/y.csv')"
    )
    files = {"a.ipynb": notebook(given, "total = x + y  # SOLUTION")}
    suite = compiled({"assignment.yaml": spec, "data/x.csv": "3", "data/y.csv": "4", **files})
    assert Grader(suite, sandbox).grade_files({"a.ipynb": notebook(given, "total = 7")}).score == 1
