"""Which top-level statements run."""

import pytest

from numgrade.records.suite import Interface, Question, Written

TOP = "import numpy as np\nimport matplotlib.pyplot as plt\nv = np.ones(3)\n"


@pytest.fixture
def runs(take):
    """Whether the second line of some code runs, when `answer` is a variable that is asked for."""

    def second_line(code, **changes):
        work = take(
            TOP + code,
            questions=(Question("q", 1, needs={"answer": ""}),),
            interface=Interface(variables=frozenset({"answer"})),
            **changes,
        )
        return any(step.code for step in work.programs[""].modules[0].steps if step.line == 5)

    return second_line


@pytest.mark.parametrize(
    "line",
    ["print(v, len(v))", "plt.plot(v, v)", "figure, ax = plt.subplots()", "v", "table.head()"],
)
def test_a_statement_that_only_shows_something_is_left_out(runs, line):
    assert not runs(f"table = v\n{line}\nanswer = v.sum()")


@pytest.mark.parametrize(
    "code",
    [
        "it = iter(v)\nprint(next(it))\nanswer = next(it)",
        "it = iter(v)\nprint(*it)\nanswer = list(it)",
        "it = [1]; it = iter(it)\nfor x in it: print(x)\nanswer = list(it)",
        "sorted = iter; it = sorted(v)\nprint(*it)\nanswer = list(it)",
        "w = [1]\nprint(w.pop())\nanswer = w",
        "def f(): v[0] = 2\nprint(f())\nanswer = v",
        "def print(x): x[0] = 2\nprint(v)\nanswer = v",
        "np.random.seed(1)\nplt.plot(np.random.rand(3))\nanswer = np.random.rand()",
        "w = v\nnp.round(w, out=w)\nanswer = v",
        "w = 1\ncounts, _, _ = plt.hist(v)\nanswer = counts",
        "_, answer = plt.subplots()\nplt.xlabel('x')",
        "answer = v.plot()\nanswer.set_title('t')",
        "w = 1\nplt.plot(v)\nanswer = plt.gca()",
        "w = 1\nn = len(plt.plot(v))\nanswer = eval('n')",
    ],
)
def test_one_that_could_change_an_answer_runs(runs, code):
    assert runs(code)


def test_a_loop_that_draws_what_cannot_be_used_up_is_left_out(runs):
    assert not runs("w = np.percentile(v, [5, 95])\nfor x in w: plt.axvline(x)\nanswer = w")


def test_plots_run_for_a_figure_that_is_handed_in(runs):
    code = "answer = 1\nplt.plot(v)\nplt.savefig('curve.png')"
    assert runs(code, written=(Written("curve", 1, "Draw it.", figure=True),))
    assert not runs(code)


def test_a_plotting_library_that_nothing_needs_is_not_loaded(take):
    work = take(f"{TOP}def fit(x): return x\nplt.plot(v)\nplt.show()")
    assert work.programs[""].imports == ("numpy",)
