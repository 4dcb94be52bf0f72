import json
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

RIGHT = """
def double(x):
    return 2 * x

def quadruple(x):
    return double(double(x))
"""
WRONG = RIGHT.replace("2 * x", "2 + x")
ASSIGNMENT = """
title: Doubling
reference: doubling.py
given:
  x: np.array([1.0, 5.0, 9.0])
questions:
  double:
    points: 2
    public: {typical: {}}
    hidden: {negative: {x: -x}}
    mistakes:
      - {like: x + 2, hint: Multiply; do not add.}
  quadruple:
    points: 4
    builds_on: [double]
    public: {typical: {}}
    plot: {case: typical, x: x}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory, grade, write):
    course = tmp_path_factory.mktemp("course")
    write(course / "doubling", {"assignment.yaml": ASSIGNMENT, "doubling.py": RIGHT})
    grade("build", course / "doubling", "--out", course)
    return course / "doubling.zip"


@pytest.fixture
def folder(built, tmp_path):
    shutil.unpack_archive(built, tmp_path)
    return tmp_path / "doubling"


def test_the_starter_fails_with_a_line_for_each_question(grade, folder):
    assert grade("local", cwd=folder, code=1).stdout.count("TODO") == 2


def test_right_work_passes_and_is_told_of_the_hidden_cases(grade, write, folder):
    output = grade("local", cwd=write(folder, {"doubling.py": RIGHT})).stdout
    assert "5 of 5 points" in output
    assert "1 hidden case, worth 1 more point" in output


def test_public_cases_that_are_worth_nothing_show_no_score(grade, write, tmp_path):
    cases = "{points: 1, public: {a: {x: 2, weight: 0}}, hidden: {b: {x: 3}}}"
    spec = f"title: T\nreference: doubling.py\nquestions: {{double: {cases}}}"
    write(tmp_path / "hw", {"assignment.yaml": spec, "doubling.py": RIGHT})
    grade("build", "hw", "--out", "dist", cwd=tmp_path)
    shutil.unpack_archive(tmp_path / "dist/hw.zip", tmp_path / "dist")
    folder = write(tmp_path / "dist/hw", {"doubling.py": RIGHT})
    output = grade("local", "--html", cwd=folder).stdout
    assert "1 of 1 public case passed." in output and "/ 0" not in output
    assert "/ 0<" not in (folder / "feedback.html").read_text(encoding="utf-8")


def test_wrong_work_gets_its_hint_and_where_to_begin(grade, write, folder):
    output = grade("local", cwd=write(folder, {"doubling.py": WRONG}), code=1).stdout
    assert "Hint: Multiply; do not add." in output
    assert "Fix double first" in output


def test_json_has_the_keys_that_help_lists_on_any_console(grade, write, folder):
    write(folder, {"doubling.py": WRONG.replace("return 2", "print('θ'); return 2")})
    done = grade("local", "--json", cwd=folder, code=1, env={"PYTHONIOENCODING": "ascii"})
    run = json.loads(done.stdout)
    question = run["questions"][0]
    (case,) = question["cases"]
    assert (run["status"], run["passed"], run["score"], run["max_score"]) == ("graded", False, 0, 5)
    assert (question["hint"], question["max_score"]) == ("Multiply; do not add.", 1)
    assert (case["verdict"], case["output"].strip()) == ("wrong answer", "θ")
    documented = grade("local", "--help").stdout.partition("these keys")[2]
    assert [key for key in (*run, *question, *case) if key not in documented] == []


def test_one_question_can_be_checked_in_a_file_named_from_elsewhere(grade, write, folder):
    write(folder, {"draft.py": RIGHT.replace("double(double(x))", "x")})
    done = grade("local", "doubling/draft.py", "-q", "double", "--json", cwd=folder.parent)
    assert [question["name"] for question in json.loads(done.stdout)["questions"]] == ["double"]


def test_unreadable_work_fails_with_no_score(grade, write, folder):
    write(folder, {"empty.ipynb": ""})
    run = json.loads(grade("local", "empty.ipynb", "--json", cwd=folder, code=1).stdout)
    assert (run["status"], run["score"]) == ("unreadable", None)


def test_html_goes_where_it_is_told_and_holds_the_picture(grade, write, folder):
    grade("local", "--html", "mine.html", cwd=write(folder, {"doubling.py": WRONG}), code=1)
    assert "<svg" in (folder / "mine.html").read_text(encoding="utf-8")


def test_html_never_overwrites_the_work_named_after_it(grade, write, folder):
    grade("local", "--html", "draft.py", cwd=write(folder, {"draft.py": RIGHT}))
    assert (folder / "draft.py").read_text(encoding="utf-8") == RIGHT.lstrip()
    assert (folder / "feedback.html").is_file()


@pytest.mark.parametrize(
    ("arguments", "told"),
    [(["-q", "duoble"], "double"), (["absent.py"], "absent.py"), (["--html", "a.txt"], ".html")],
)
def test_bad_usage_is_named_and_exits_2(grade, folder, arguments, told):
    assert told in grade("local", *arguments, cwd=folder, code=2).stderr


def test_outside_an_assignment_it_says_what_it_looked_for(grade, tmp_path):
    assert "suite.numgrade" in grade("local", cwd=tmp_path, code=2).stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_watch_checks_again_on_each_save_until_interrupted(write, folder):
    with (
        subprocess.Popen(
            [sys.executable, "-m", "numgrade", "local", "--watch", "--json"],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as watcher,
        ThreadPoolExecutor(1) as reader,
    ):

        def next_run():
            result, _, waiting = (watcher.stdout.readline() for _ in range(3))
            assert b"Watching" in waiting
            return json.loads(result)

        try:
            assert not reader.submit(next_run).result(60)["passed"]
            write(folder, {"doubling.py": RIGHT})
            assert reader.submit(next_run).result(60)["passed"]
            watcher.send_signal(signal.SIGINT)
            assert watcher.wait(60) == 0
        finally:
            watcher.kill()


def test_the_students_own_modules_are_not_taken_for_installed_ones(folder, grade, write):
    work = "from twice import double\ndef quadruple(x):\n    return 4 * x\n"
    helpers = {"code/twice.py": RIGHT, "twice/notes.txt": "", "click.py": "raise SystemExit(9)"}
    write(folder, {"doubling.py": work, **helpers})
    assert "2 of 2 public cases passed" in grade("local", cwd=folder).stdout


def test_a_package_that_the_sandbox_cannot_see_is_explained(grade, write, tmp_path):
    files = {"assignment.yaml": ASSIGNMENT, "doubling.py": f"import courselib\n{RIGHT}"}
    elsewhere = write(tmp_path / "elsewhere", {"courselib.py": ""})
    environment = {"PYTHONPATH": str(elsewhere)}
    done = grade("verify", write(tmp_path / "hw", files), code=None, env=environment)
    assert done.returncode and "needs courselib" in done.stderr and "PYTHONPATH" in done.stderr
