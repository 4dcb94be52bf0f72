"""Top-level work that no answer depends on is left out, and never at the cost of a mark."""

import pytest

from numgrade.engine.grader import Grader
from tests.notebooks import notebook

SPEC = """
title: Powers
reference: powers.py
limits: {time: 0.5}
questions:
  square: {points: 1, public: {a: {x: 3.0}}, hidden: {b: {x: 5.0}}}
"""
RIGHT = "def square(x):\n    return x**2\n"
ENDLESS = "while True:\n    square(2)\n"
POWERED = "def square(x):\n    return x ** {}\n".format


@pytest.fixture(scope="module")
def suite(compiled):
    return compiled({"assignment.yaml": SPEC, "powers.py": RIGHT})


@pytest.mark.parametrize(
    "source",
    [
        RIGHT + ENDLESS,
        "K = 2\nunused = max(K, 3)\n" + POWERED("K") + "y = square(2)\nz = y + 1\n" + ENDLESS,
        "class Box:\n    def put(self, x):\n        self.x = x\n        return self.x\n"
        + "def square(x):\n    return Box().put(x) ** 2\nx = [1]\nwhile x:\n    x[0] += 1",
        "from sklearn import no_such_part\n" + RIGHT,
        "import pandas as pd\n" + RIGHT + "pd.read_csv('absent.csv')\n",
    ],
)
def test_what_no_answer_needs_does_not_run(suite, submit, source):
    result = submit(suite, source)[0]
    assert (result.score, result.notes) == (1, ())


def test_a_helper_module_needs_none_of_the_main_modules_names(suite, sandbox):
    main = f"import tools\n{RIGHT}size = next(n for n in iter(int, 1) if n)"
    files = {"powers.py": main.encode(), "tools.py": b"class Box:\n    size = 1\n    area = size"}
    result = Grader(suite, sandbox).grade_files(files)
    assert (result.score, result.notes) == (1, ())


def test_a_wrong_value_is_no_reason_to_run_them(suite, submit):
    result = submit(suite, POWERED(3) + ENDLESS)[0]
    assert (result.score, result.notes, result.doubts) == (0, (), ())


@pytest.mark.parametrize(
    "source",
    [
        "class C:\n    k = 9\ndef mend():\n    C.k = 2\n" + POWERED("C.k") + "mend()",
        "class C:\n    k = 9\n    @classmethod\n    def mend(cls):\n        cls.k = 2\n"
        + POWERED("C.k")
        + "C.mend()",
        "class C:\n    k = 9\n" + POWERED("C.k") + "setattr(C, 'k', 2)",
        "import os\n" + POWERED("int(os.getenv('K', 9))") + "os.environ.update(K='2')",
        "import numpy as np\n"
        + POWERED("np.get_printoptions()['precision']")
        + "np.set_printoptions(2)",
        "import decimal\n"
        + POWERED("len(str(decimal.Decimal(10) / 3)[1:])")
        + "decimal.setcontext(decimal.Context(2))",
        "import numpy as np\n" + POWERED("np.load('k.npy')") + "np.save('k', 9)\nnp.save('k', 2)",
        "import random\nrandom.seed(1)\nrandom.random()\nK = 1 + round(random.random())\n"
        + POWERED("K"),
        "class C:\n    known = [9]\n" + POWERED("C.known[-1]") + "C.known.append(2)",
        "def k(kept=[9]):\n    return kept\n" + POWERED("k()[-1]") + "k().append(2)",
        # These raise at first, and get a second run.
        "class C:\n    pass\n" + POWERED("C.k") + "alias = C\nfor alias.k in [2]:\n    pass",
        "vars()['square'] = lambda x: x * x\nif False:\n    def square(x): return 0",
    ],
)
def test_an_answer_gets_what_top_level_code_leaves_for_it(suite, submit, source):
    assert submit(suite, source)[0].score == 1


def test_one_that_ends_its_cell_with_an_error_still_does(suite, sandbox):
    work = notebook("K = 2", POWERED("K"), "assert 1 > 2\nK = 9")
    assert Grader(suite, sandbox).grade_files({"powers.ipynb": work}).passed


def test_they_run_for_everyone_if_the_reference_needs_them(compiled, sandbox):
    state = "settings = {'k': 9}\ndef use(k):\n    settings['k'] = k\n"
    cells = ["import state", "def square(x):\n    return x ** state.settings['k']", "state.use(2)"]
    spec = SPEC.replace("powers.py", "powers.ipynb") + "provided: [state.py]\n"
    suite = compiled({"assignment.yaml": spec, "powers.ipynb": notebook(*cells), "state.py": state})
    result = Grader(suite.public(), sandbox).grade_files({"powers.ipynb": notebook(*cells)})
    assert result.passed
