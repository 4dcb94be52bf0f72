import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from msgspec.structs import replace

from numgrade.engine.grader import Grader
from numgrade.errors import GraderError
from numgrade.judge.redact import redact
from numgrade.sandbox.pool import Sandbox
from tests.batch.support import wait_until
from tests.samples import CENTRE, FILES, OWN_SPREAD, RIGHT, SPEC, one_question, with_centre


@pytest.fixture(scope="module")
def suite(compiled):
    return compiled(FILES)


@pytest.fixture(scope="module")
def whole(suite):
    return replace(suite, run_demonstrations=True)


def verdicts(question):
    return [case.verdict for case in question.cases]


def test_each_case_earns_its_share(suite, submit):
    result, questions = submit(suite, with_centre("return x - x.mean() if len(x) < 20 else x"))
    assert (questions["centre"].score, result.score) == (3, 9)


def test_a_public_suite_scores_only_the_public_points(suite, submit):
    assert submit(suite.public(), RIGHT)[0].score == 4


def test_a_known_mistake_is_recognised_however_it_is_worded(suite, submit):
    body = "s = sorted(x)\nreturn [v - (s[len(s) // 2] + s[~(len(s) // 2)]) / 2 for v in x]"
    for which in (suite, suite.public()):
        assert submit(which, with_centre(body))[1]["centre"].hint == "The median is not the mean."


@pytest.mark.parametrize(
    ("centre", "verdict", "words"),
    [
        ("def centre(x):\n    raise NotImplementedError\n", "not implemented", "not implemented"),
        (CENTRE.replace("centre", "center"), "not defined", 'Is "center" a misspelling'),
        (CENTRE.replace("(x):", "(x, axis):"), "error", "signature is wrong"),
        (CENTRE.replace("(x):", "(x)"), "not defined", "syntax error"),
        (CENTRE.replace("return", ""), "wrong answer", "returned None"),
    ],
)
def test_what_went_wrong_is_named_on_hidden_cases_too(suite, submit, centre, verdict, words):
    questions = submit(suite, f"import numpy as np\n{centre}{OWN_SPREAD}")[1]
    assert set(verdicts(questions["centre"])) == {verdict}
    assert words in questions["centre"].cases[-1].diagnosis
    assert questions["spread"].passed


def test_a_traceback_holds_only_the_students_frames(suite, submit):
    case = submit(suite, with_centre("return np.linalg.inv(x)"))[1]["centre"].cases[0]
    frame = "moments.py, line 3, in centre\n    return np.linalg.inv(x)"
    assert case.traceback == f"{frame}\nThere, x has shape (5,)."
    assert case.message.startswith("LinAlgError")


def test_output_keeps_its_start_and_end_and_costs_nothing(suite, submit):
    noise = "print('start'); print('x' * 10**7); print('end')\n"
    assert submit(suite, with_centre(noise + "return x - x.mean()"))[0].score == 10
    output = submit(suite, with_centre(noise))[1]["centre"].cases[0].output
    assert output.startswith("start") and output.endswith("end\n") and len(output) < 4100


def test_a_function_that_always_hangs_gets_three_full_time_limits(suite, submit):
    centre = submit(suite, with_centre("while True: pass"))[1]["centre"]
    assert verdicts(centre) == ["out of time"] * 4
    assert ["after 0.5 seconds" in case.message for case in centre.cases] == [True] * 3 + [False]


def test_a_hang_in_one_case_keeps_the_others(suite, submit):
    centre = submit(suite, with_centre("while len(x) == 9: pass\nreturn x - x.mean()"))[1]["centre"]
    assert verdicts(centre) == ["passed", "out of time", "passed", "passed"]


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("input()", "keyboard"),
        ("exit()", "exits"),
        ("import os; os._exit(0)", "exited with code 0"),
        ("while True: pass", "still running"),
        ("import no_such_package", "No module named"),
        ("centre = centre(np.ones(2))", "replaces centre"),
    ],
)
def test_top_level_trouble_costs_nothing_and_is_noted(whole, submit, statement, words):
    result = submit(whole, f"import numpy as np\n{CENTRE}{statement}\n{OWN_SPREAD}")[0]
    assert result.score == 10
    assert [(note.line, words in note.text) for note in result.notes] == [(4, True)]


def test_many_slow_statements_have_a_bounded_cost(whole, submit):
    result = submit(
        whole, "while True: pass\n" * 30 + "ONE = 1\n" + with_centre("return ONE * x - x.mean()")
    )[0]
    assert result.score == 10
    assert len(result.notes) == 4


def test_debuggers_do_not_wait(suite, submit):
    body = "import pdb; pdb.set_trace(); breakpoint(); display(x)\nreturn x - x.mean()"
    assert submit(suite, with_centre(body))[0].score == 10


def test_unseeded_randomness_is_the_same_every_time(suite, submit):
    draws = "random.random(), np.random.rand(), np.random.default_rng().random(), hash('a')"
    body = f"import random\nreturn [{draws}]"
    first, second = (submit(suite, with_centre(body))[0] for _ in range(2))
    assert first == second


def test_changing_an_input_costs_marks_only_where_the_question_says(compiled, suite, submit):
    source = with_centre("x -= x.mean()\nreturn x")
    centre = submit(suite, source)[1]["centre"]
    assert (centre.score, centre.cases[0].changed) == (4, ("x",))
    strict = compiled(
        {**FILES, "assignment.yaml": SPEC.replace("points: 4", "points: 4\n    keep_inputs: yes")}
    )
    assert set(verdicts(submit(strict, source)[1]["centre"])) == {"changed its input"}


@pytest.mark.parametrize("returns", ["self", "None", "(1, 2)"])
def test_fit_may_return_anything(compiled, submit, returns):
    model = (
        "class f:\n  def fit(self, y):\n    self.m_ = y.mean(); return {}\n"
        "  def predict(self, n): return [self.m_] * n"
    )
    question = """
call: f().fit(y)
compare: [m_, predict(2)]
public:
  attributes: {y: np.arange(4.0)}
  nested: {y: np.ones(2), call: '[f().fit(y)][0]'}
  chained: {call: f().fit(np.ones(2)).predict(1), compare: []}
"""
    suite = compiled(one_question(model.format("self"), question))
    assert submit(suite, model.format(returns))[0].score == 4


def test_raises_accepts_only_that_exception(compiled, submit):
    suite = compiled(
        one_question("def f(x): raise ValueError", "public: {a: {x: 1, raises: ValueError}}")
    )
    bodies = ("raise UnicodeError", "raise KeyError", "return 1")
    assert [submit(suite, f"def f(x): {body}")[0].score for body in bodies] == [4, 0, 0]


def test_a_question_can_have_limits_of_its_own(compiled, submit):
    spec = SPEC.replace("points: 4", "points: 4\n    limits: {memory: 900, time: 5}")
    suite = compiled({**FILES, "assignment.yaml": spec})
    source = with_centre(
        "np.empty(5 * 10**7)\nreturn x - x.mean()", "def spread(x): np.empty(5 * 10**7)"
    )
    questions = submit(suite, source)[1]
    assert questions["centre"].passed
    assert questions["spread"].cases[0].verdict == "out of memory"


@pytest.mark.parametrize(
    "use",
    [
        "np.average(x)",
        "eval('np.aver' + 'age(x)')",
        "getattr(np, 'aver' + 'age')(x)",
        "__import__('stati' + 'stics').mean(x)",
    ],
)
def test_a_forbidden_use_costs_its_question(compiled, submit, use):
    suite = compiled({**FILES, "assignment.yaml": SPEC + "forbid: [np.average, statistics]\n"})
    questions = submit(suite, with_centre(f"return x - {use}"))[1]
    assert set(verdicts(questions["centre"])) == {"forbidden"}
    assert questions["spread"].passed


def test_a_library_may_use_what_students_may_not(compiled, submit):
    suite = compiled({**FILES, "assignment.yaml": SPEC + "forbid: [np.average]\n"})
    assert submit(suite, with_centre("np.cov(x)\nreturn x - x.mean()"))[0].score == 10


def test_a_figure_saved_by_the_script_is_collected(compiled, submit):
    suite = compiled(
        {
            **FILES,
            "assignment.yaml": SPEC + "written: {curve: {points: 1, prompt: Draw, figure: true}}\n",
        }
    )
    result = submit(suite, RIGHT + r"open('curve.png', 'wb').write(b'\x89PNG\r\n\x1a\n...')")[0]
    assert result.answers["curve"].image.endswith(b"...")


def test_a_dead_sandbox_is_a_grader_error_and_then_recovers(suite):
    with Sandbox() as sandbox:
        grader = Grader(suite, sandbox)
        sandbox._parents[()]._interpreter.popen.kill()
        statuses = [grader.grade_files({"moments.py": RIGHT.encode()}).status for _ in range(2)]
    assert statuses == ["grader-error", "graded"]


@pytest.mark.parametrize(
    "more",
    [
        {"assignment.yaml": SPEC + "requirements: [no_such_package]\n"},
        {"assignment.yaml": SPEC + "requirements: ['numpy<1']\n"},
        {"assignment.yaml": SPEC + "provided: tools.py\n", "tools.py": "import no_such_package"},
        {"moments.py": "import no_such_package\n" + RIGHT},
    ],
)
def test_a_package_that_the_assignment_needs_is_the_graders_problem(compiled, more):
    with pytest.raises(GraderError, match="which this Python lacks"):
        compiled(FILES | more)


def test_importing_a_forbidden_package_or_checking_with_it_costs_nothing(compiled, submit):
    suite = compiled({**FILES, "assignment.yaml": SPEC + "forbid: [sklearn]\n"})
    check = "from sklearn.preprocessing import scale\nprint(scale([1.0, 2.0]))\n"
    result = submit(suite, check + with_centre("import sklearn\nreturn x - x.mean()"))[0]
    assert result.score == 10
    assert not any("NameError" in note.text for note in result.notes)


def test_top_level_code_that_fills_the_memory_is_left_out(compiled, submit):
    suite = compiled({**FILES, "assignment.yaml": SPEC.replace("time: 0.5", "time: 10")})
    filling = "kept = []\nfor _ in range(10**5): kept.append([0] * 10**4)\n"
    result = submit(replace(suite, run_demonstrations=True), filling + RIGHT)[0]
    assert result.score == 10
    assert [str(note) for note in result.notes] == [
        "moments.py, line 2: This statement was left out. It needed more than 200 MB."
    ]


def test_a_reloaded_helper_module_keeps_its_definitions(suite, sandbox):
    main = "import importlib, mine\n" + "importlib.reload(mine)\n" * 3 + "from mine import *\n"
    files = {"moments.py": main.encode(), "mine.py": RIGHT.encode()}
    result = Grader(suite, sandbox).grade_files(files, choice="moments.py")
    assert (result.score, result.notes) == (10, ())


def test_a_child_killed_from_outside_is_no_zero(compiled, sandbox):
    suite = compiled({**FILES, "assignment.yaml": SPEC.replace("time: 0.5", "time: 30")})
    source = with_centre("open('ready', 'w').write(str(os.getpid()))\nimport time; time.sleep(60)")
    with ThreadPoolExecutor(1) as pool:
        grading = pool.submit(Grader(suite, sandbox).grade_files, {"moments.py": source.encode()})
        wait_until(lambda: any(path.read_text() for path in Path(sandbox.folder).glob("*/ready")))
        os.kill(int(next(Path(sandbox.folder).glob("*/ready")).read_text()), signal.SIGKILL)
    assert grading.result().status == "grader-error"


def test_an_instructors_function_may_use_what_students_may_not(compiled, submit):
    question = "forbid: np.average\npublic: {a: {g: 'lambda v: np.average(v)'}}"
    solution = "def f(g): return g([1, 2])"
    assert submit(compiled(one_question(solution, question)), solution)[0].score == 4


def test_the_order_of_cases_changes_no_grade(compiled, submit):
    slow = "import time\ndef f(n):\n    time.sleep({1: 9, 2: 9, 3: 0.15, 4: 0}[n])\n    return n"
    for order in ((1, 2, 3, 4), (3, 1, 4, 2)):
        cases = ", ".join(f"c{n}: {{n: {n}}}" for n in order)
        question = f"limits: {{time: 0.4}}\npublic: {{{cases}}}"
        assert submit(compiled(one_question("def f(n): return n", question)), slow)[0].score == 2


def test_any_method_that_returns_nothing_may_stand_in_a_chain(compiled, submit):
    model = "class f:\n  def add(self, k): self.k = k{}\n  def find(self, k): return k or None"
    question = "public: {a: {call: 'f().add(1).add(2).k'}, b: {call: '[f().add(1).find(0), 1]'}}"
    suite = compiled(one_question(model.format("; return self"), question))
    assert submit(suite, model.format(""))[0].score == 4


def test_generators_are_seeded_however_the_program_comes_by_them(compiled, submit):
    question = (
        "public: {a: {draw: 'lambda: np.random.rand()'}, b: {draw: 'lambda: np.random.rand()'}}"
    )
    suite = compiled(one_question("def f(draw): return draw()", question))
    assert len({case.expected for case in suite.questions[0].cases}) == 2
    assert submit(suite, "def f(draw): return draw()")[0].score == 4


def test_top_level_code_reads_the_assignments_typed_lines(compiled, submit):
    solution = "k = int(input('k? '))\ndef f(x): return k * x"
    files = one_question(solution, "public: {a: {x: 2, expect: 14}}")
    files["assignment.yaml"] += "stdin: 7\n"
    assert submit(compiled(files), solution)[0].score == 4


def test_a_large_input_is_judged_and_watched_for_changes_as_a_small_one_is(compiled, submit):
    question = "public: {a: {x: 'rng.normal(size=300_000) * 1e-12'}}"
    suite = compiled(one_question("def f(x): return x - x.mean()", question))
    bodies = ("return x - sum(x) / len(x)", "x -= x.mean(); return x", "return 0 * x")
    cases = [submit(suite, f"def f(x): {body}")[1]["f"].cases[0] for body in bodies]
    assert [(case.verdict, case.changed) for case in cases] == [
        ("passed", ()),
        ("passed", ("x",)),
        ("wrong answer", ()),
    ]


def test_a_traceback_says_what_the_failing_line_held_and_only_on_public_cases(compiled, submit):
    cases = "public: {a: {n: 3}}, hidden: {b: {n: 77}}"
    spec = f"title: T\nreference: a.py\nquestions:\n  f: {{points: 1, {cases}}}"
    suite = compiled({"assignment.yaml": spec, "a.py": "def f(n): return n"})
    work = """
        import numpy as np
        def f(n):
            X, w, unused, rate = np.ones((n, 2)), [1.0] * n, None, 1 / 3
            return rate * X @ w  # unused
    """
    result = submit(suite, work)[0]
    public, hidden = redact(result).questions[0].cases
    told = "There, rate is 0.3333; X has shape (3, 2); w is a list of length 3."
    assert public.traceback.endswith(told) and "77" not in repr(hidden)
