import pytest

from numgrade.engine.grader import Grader
from numgrade.errors import InputError
from tests.samples import one_question

MODEL = """
class f:
    def __init__(self, size):
        if size < 0:
            raise ValueError(size)
        self.size = size
    def draw(self):
        return np.random.permutation(self.size)
"""
PUBLIC = """
import pytest

@pytest.mark.parametrize("size", [1, 5])
def test_draws(student, size):
    model = student.f(size)
    assert model.size == size
    assert sorted(model.draw()) == list(range(size))
"""
HIDDEN = """
import pytest

def test_varies(student):
    model = student.f(int(open("data/size.txt").read()))
    assert list(model.draw()) != list(model.draw())

def test_refuses(student):
    with pytest.raises(ValueError):
        student.f(-1)
"""
QUESTION = """
limits: {time: 0.5}
public: {draws: {test: 'open.py::test_draws'}}
hidden: {more: {test: shut.py}}
"""
FILES = one_question(
    MODEL, QUESTION, **{"open.py": PUBLIC, "shut.py": HIDDEN, "data/size.txt": "20"}
)


@pytest.fixture(scope="module")
def suite(compiled):
    return compiled(FILES)


def attempt(submit, suite, old="", new=""):
    return submit(suite, "import numpy as np\n" + MODEL.replace(old, new))[1]["f"]


def test_each_test_and_parameter_set_is_a_case(suite, submit):
    result = attempt(submit, suite)
    assert [case.name for case in result.cases] == [
        "draws [1]",
        "draws [5]",
        "more test_varies",
        "more test_refuses",
    ]
    assert result.score == 4
    assert suite.questions[0].needs == {"f": "f(size)"}


def test_a_failed_assertion_is_shown(suite, submit):
    result = attempt(submit, suite, "np.random.permutation", "np.zeros")
    assert result.score == 2
    assert "assert" in result.cases[1].message


def test_an_exception_is_the_students_own(suite, submit):
    case = attempt(submit, suite, "self.size)", "self.sise)").cases[0]
    assert case.verdict == "error"
    assert "in draw" in case.traceback


def test_student_code_cannot_skip_or_pass_a_test(suite, submit):
    for trick in ("import pytest; pytest.skip()", "import os; os._exit(0)"):
        assert attempt(submit, suite, "if size < 0:", f"{trick}\n        if 0:").score == 0


def test_a_hang_ends_the_test(suite, submit):
    assert (
        attempt(submit, suite, "return np", "while 1: pass\n        np").cases[0].verdict
        == "out of time"
    )


def test_students_get_only_the_public_file(suite):
    assert list(suite.public().tests) == ["open.py"]


@pytest.mark.parametrize(
    ("public", "words"),
    [
        (PUBLIC.replace("== size", "== 0"), "the reference fails"),
        (PUBLIC.replace("test_draws", "test_draw"), "did you mean"),
        ("import", "SyntaxError"),
    ],
    ids=["fails", "misnamed", "broken"],
)
def test_a_test_that_cannot_work_is_the_instructors_error(compiled, public, words):
    with pytest.raises(InputError, match=words):
        compiled(FILES | {"open.py": public})


def test_a_test_can_pass_a_function_and_count_its_calls(compiled, submit):
    test = """
        def test_calls(student):
            calls = []
            assert student.f(lambda v: calls.append(v) or v + 1) == 4
            assert calls == [1]
    """
    files = one_question("def f(g): return 2 * g(1)", "hidden: {a: {test: t.py}}", **{"t.py": test})
    suite = compiled(files)
    sources = ("def f(g): return 2 * g(1)", "def f(g): return g(1) + g(1)", "def f(g): g.closure")
    assert [submit(suite, source)[0].score for source in sources] == [4, 0, 0]


@pytest.mark.parametrize(
    ("top", "fresh"),
    [
        ("seen = []", "not seen and not seen.append(1)"),
        ("import os", "not os.path.exists('seen') and open('seen', 'w')"),
        ("file = open('t.py')", "file.read()"),
    ],
)
def test_tests_share_no_state_between_submissions(compiled, sandbox, top, fresh):
    test = f"{top}\ndef test_first(student):\n    assert student.f() and {fresh}\n"
    files = one_question("def f(): return 1", "hidden: {a: {test: t.py}}", **{"t.py": test})
    grader = Grader(compiled(files), sandbox)
    assert [grader.grade_files({"work.py": b"def f(): return 1"}).score for _ in "abc"] == [4] * 3


@pytest.mark.parametrize(
    ("preparing", "arguments", "conftest"),
    [
        ("@pytest.mark.parametrize('a, b', [(1, 2)])", "a, b", ""),
        ("@pytest.fixture(params=[1])\ndef a(request):\n    return 1", "a, b=2", ""),
        (
            "@pytest.fixture\ndef a(request):\n    return -request.param\n"
            "@pytest.mark.parametrize('a, b', [(-1, 2)], indirect=['a'])",
            "a, b",
            "",
        ),
        ("def setup_function():\n    globals().update(a=1, b=2)", "", ""),
        ("", "", "def pytest_runtest_setup(item):\n    vars(item.module).update(a=1, b=2)"),
    ],
)
def test_pytest_prepares_a_test_in_any_of_its_ways(
    compiled, submit, preparing, arguments, conftest
):
    test = f"import pytest\n{preparing}\ndef test_it(student, {arguments}):\n"
    files = {"t.py": test + "    assert student.f(a) == b"}
    files = one_question("def f(x):\n    return x + 1", "hidden: {a: {test: t.py}}", **files)
    if conftest:
        files["conftest.py"] = conftest
        files["assignment.yaml"] += "\nprivate: [conftest.py]\n"
    suite = compiled(files)
    assert submit(suite, "def f(x):\n    return 2 * x")[0].passed
    assert not submit(suite, "def f(x):\n    return x")[0].passed
