import pytest

from numgrade.intake import forbid
from numgrade.records.suite import Case, Question

FORBID = ("sklearn", "numpy.polyfit", "scipy.linalg.lstsq")
PREDICT = "\ndef predict(x):\n    return np.dot(x, x)\n"

USES = [
    "def fit(x): return np.polyfit(x)",
    "import numpy as n\ndef fit(x): return n.polyfit(x).T[0]",
    "from numpy import polyfit as p\ndef fit(x): return p(x)",
    "from numpy import polyfit as fit",
    "from numpy import *\ndef fit(x): return polyfit(x)",
    "from scipy import linalg\ndef fit(x): return linalg.lstsq(x)",
    "import scipy.linalg\ndef fit(x): return scipy.linalg.lstsq(x)",
    "from sklearn.linear_model import *\ndef fit(x): return Ridge()",
    "p = np.polyfit\nq = p\ndef fit(x): return q(x)",
    "a, m = 1, np\ndef fit(x): return m.polyfit(x)",
    "fit = lambda x: np.polyfit(x)",
    "def fit(x):\n    m = np\n    return m.polyfit(x)",
    "def fit(x, m=np): return m.polyfit(x)",
    "def fit(x):\n    from sklearn import svm\n    return svm.SVR()",
    "def fit(x): return getattr(np, 'polyfit')(x)",
    "import importlib\ndef fit(x): return importlib.import_module('scipy.linalg').lstsq(x)",
    "def fit(x): return __import__('scipy.linalg').linalg.lstsq(x)",
    "def solve(x): return np.polyfit(x)\ndef fit(x): return [solve(row) for row in x]",
    "def fit(x):\n    def inner(): return np.polyfit(x)\n    return inner()",
    "from sklearn import svm\nMODEL = svm.SVR()\ndef fit(x): return MODEL.fit(x)",
    "HOW = {}\nHOW['a'] = np.polyfit\ndef fit(x): return HOW['a'](x)",
    "try:\n    from numpy import polyfit\nexcept ImportError:\n    polyfit = None\nfit = polyfit",
    "def fit(x): return np.polyfit(x)\nfit = np.vectorize(fit)",
    "def setup():\n    global p\n    p = np.polyfit\ndef fit(x): return p(x)",
    "class A:\n    def go(self): return np.polyfit(1)\ndef fit(x): return A().go()",
    "class A:\n    def go(s): np.polyfit(1)\ndef run(a): a.go()\ndef fit(x): run(A())",
    "def setup():\n    global m\n    m = np\ndef fit(x): return m.polyfit(x)",
    "import os, sklearn as s; t = s\ndef fit(x): return t.svm",
    "def fit(x): return x.a.b.c(np.polyfit).d.e.f.g.h.i.j",
]
INNOCENT = [
    "def polyfit(x): return x\ndef fit(x): return polyfit(x)",
    "from numpy import *\ndef polyfit(x): return x\ndef fit(x): return polyfit(x)",
    "from numpy import polyfit\ndef polyfit(x): return x\ndef fit(x): return polyfit(x)",
    "from numpy import polyfit\ndef fit(polyfit): return polyfit",
    "from numpy import polyfit\ndef fit(x):\n    polyfit = x\n    return polyfit",
    "from numpy import polyfit\ndef fit(x): return [polyfit for polyfit in x]",
    "def fit(np): return np.polyfit",
    "def fit(x): return x.polyfit() + np.polyfit2(x) + x.np.polyfit",
    'def fit(x):\n    """Like np.polyfit."""\n    return x  # not sklearn',
    "import sklearn\ndef fit(x: sklearn.Array) -> sklearn.Array: return x",
    "from sklearn.metrics import *\nfrom numpy import *\ndef fit(x): return zeros(len(x))",
    "def fit(x): return np.polyfit(x)\ndef fit(x): return x",
    "def fit(x): return x\ndef check(): assert fit(1) == np.polyfit(1)",
    "def fit(x): return x\nx = np.polyfit(1)",
    "class A:\n    def go(s): pass\n    def check(s): np.polyfit(1)\ndef fit(x): return A().go()",
    "def fit(x):  # polyfit\n    while x: x = x.left if x else x.right\n    return fit(x)",
    "np.cache = np.polyfit(1)\ndef fit(x): return np.sum(x)",
]


@pytest.mark.parametrize("code", USES)
def test_a_forbidden_use_hits_only_the_question_that_reaches_it(take, code):
    work = take(f"import numpy as np\n{code}{PREDICT}", forbid=FORBID)
    assert list(work.forbidden) == ["fit"]
    assert work.notes == ()


@pytest.mark.parametrize("code", INNOCENT)
def test_code_that_reaches_nothing_forbidden_is_not_hit(take, code):
    assert take(f"import numpy as np\n{code}{PREDICT}", forbid=FORBID).forbidden == {}


def test_a_main_block_that_rebinds_a_global_to_compare_costs_nothing(take):
    code = "w = 1\ndef fit(x): return w\nif __name__ == '__main__':\n    w = np.polyfit(1)"
    work = take(f"import numpy as np{PREDICT}{code}", forbid=FORBID)
    assert (work.forbidden, work.programs[""].places["fit"]) == ({}, (4,))


def test_the_line_of_the_use_is_given(take, notebook):
    cells = notebook("from numpy import polyfit as p", "def fit(x):\n    x = 1\n    return p(x)")
    note = take({"ridge.ipynb": cells}, forbid=FORBID).forbidden["fit"]
    assert str(note) == "ridge.ipynb, cell 2, line 3: numpy.polyfit is not allowed in fit."


def test_a_use_in_checking_code_is_only_a_note(take):
    work = take("import numpy as np\ndef fit(x): return x\nprint(np.polyfit(1))", forbid=FORBID)
    assert work.forbidden == {}
    assert [(note.line, "costs nothing" in note.text) for note in work.notes] == [(3, True)]


@pytest.mark.parametrize(
    "main",
    [
        "import util\ndef fit(x): return util.bad(x)\ndef predict(x): return util.good(x)",
        "from util import *\ndef fit(x): return bad(x)\ndef predict(x): return good(x)",
        "from util import bad as fit, good\ndef predict(x): return good(x)",
    ],
)
def test_a_use_is_followed_into_helper_modules(take, main):
    util = "import numpy as np\ndef good(x): return x\ndef bad(x):\n    return np.polyfit(x)"
    work = take({"ridge.py": main, "util.py": util}, forbid=FORBID)
    assert {name: (note.source, note.line) for name, note in work.forbidden.items()} == {
        "fit": ("util.py", 4)
    }


def test_the_instructors_modules_may_use_anything(take):
    course = b"import sklearn\ndef load(): return sklearn.datasets"
    files = {"ridge.py": "import course\ndef fit(x): return course.load()", "course.py": course}
    assert take(files, forbid=FORBID, files={"course.py": course}).forbidden == {}


def test_a_questions_own_rule_applies_to_it_alone(take):
    questions = (
        Question("fit", 1, needs={"fit": ""}, forbid=("sorted",)),
        Question("predict", 1, needs={"predict": ""}),
    )
    work = take("def fit(x): return sorted(x)\npredict = fit", questions=questions)
    assert (list(work.forbidden), work.notes) == (["fit"], ())


def test_a_method_hits_only_the_questions_that_call_it(take):
    questions = tuple(
        Question(
            name, 1, (Case("a", False, call="Model()", compare=(f"{name}()",)),), {"Model": ""}
        )
        for name in ("fit", "score")
    )
    code = """
        import sklearn
        class Model:
            def fit(self): return 1
            def score(self): return self._r2()
            def _r2(self): return sklearn.metrics.r2_score()
    """
    assert list(take(code, questions=questions, forbid=FORBID).forbidden) == ["score"]


def test_a_search_that_gives_up_says_so(take, monkeypatch):
    monkeypatch.setattr(forbid, "MAX_VISITS", 2)
    work = take("import sklearn\ndef fit(x): return [[[sklearn.svm]]]", forbid=FORBID)
    assert "too tangled" in work.notes[0].text
