"""Both scripts are really run, and `setup.sh` is the one real install of the shipped wheel."""

import io
import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path

import pytest

from numgrade.engine.versions import USUAL_LIBRARIES
from numgrade.gradescope.bundle import cautions
from numgrade.gradescope.results import results_json
from numgrade.records.result import CaseResult, QuestionResult, Result
from numgrade.records.suite import Case, Limits, Question, Suite, load_suite

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs on Linux")

# The uid mode needs a Python that other users can read, which one under a home folder is not.
SYSTEM_PYTHON = "/usr/bin/python3"
NOT_A_ZERO = "This is not a zero"


@pytest.fixture(scope="module")
def python():
    usable = f"import sys, ensurepip; sys.exit(sys.version_info[:2] != {sys.version_info[:2]})"
    found = os.path.exists(SYSTEM_PYTHON) and not subprocess.call([SYSTEM_PYTHON, "-c", usable])
    return Path(SYSTEM_PYTHON if found else sys.executable)


@pytest.fixture(scope="module")
def image(built, python):
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        shutil.unpack_archive(built.gradescope, root / "source")
        wanted = (root / "source/requirements.txt").read_text().split()
        quick = [line for line in wanted if not line.startswith(USUAL_LIBRARIES)]
        (root / "source/requirements.txt").write_text("\n".join(quick))
        path = f"{python.parent}{os.pathsep}{os.environ['PATH']}"
        script(root, "setup.sh", PATH=path, PIP_NO_COMPILE="false")
        yield root


def script(root, name, **environment):
    done = subprocess.run(
        ["bash", root / "source" / name],
        cwd=root,
        env={**os.environ, "AUTOGRADER_ROOT": str(root), **environment},
        capture_output=True,
        encoding="utf-8",
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stderr


@pytest.fixture
def submit(image, write):
    def run(files, **environment):
        for name in ("submission", "results"):
            shutil.rmtree(image / name, ignore_errors=True)
            (image / name).mkdir()
        write(image / "submission", files)
        write(image, {"submission_metadata.json": "{}"})
        log = script(image, "run_autograder", **environment)
        return json.loads((image / "results" / "results.json").read_bytes()), log

    return run


def seen_at_once(results):
    return results["output"], [row for row in results["tests"] if row["visibility"] == "visible"]


def scores(results):
    return {row["name"]: row["score"] for row in results["tests"] if "score" in row}


@pytest.mark.parametrize("mode", ["landlock", "uid"])
def test_student_code_is_graded_and_cannot_open_the_graders_files(
    submit, image, right, python, mode
):
    if mode == "uid" and (os.geteuid() or str(python) != SYSTEM_PYTHON):
        pytest.skip("needs root and the system's Python")
    closed = ["source/suite.numgrade", "results/results.json", "submission_metadata.json"]
    nosy = f"""
for path in {[str(image / name) for name in closed]}:
    try:
        open(path).close()
        centre = None
    except PermissionError:
        pass
why = "<b>Because.</b>"
"""
    results, log = submit({"hw/scaling.py": right + nosy}, NUMGRADE_SANDBOX=mode)
    assert (results["score"], scores(results)) == (6, {"centre": 4, "spread": 2}), log
    assert results["output_format"] == results["test_output_format"] == "text"
    answers = [row for row in results["tests"] if row["name"].endswith("handed in")]
    assert [row["status"] for row in answers] == ["passed", "failed"]
    assert "<b>Because.</b>" in answers[0]["output"]


def test_hidden_cases_change_nothing_that_is_seen_at_once(submit, right):
    good, _ = submit({"scaling.py": right})
    sly = right.replace(
        "return x - x.mean()", "return x - x.mean() if len(x) < 7 else print(x) or x"
    )
    bad, _ = submit({"scaling.py": sly})
    assert seen_at_once(bad) == seen_at_once(good)
    assert scores(bad) == {"centre": 3, "spread": 2}
    text = json.dumps(bad)
    assert "A secret hint" in text and text.count("secret") == 1 and "3133" not in text


def test_an_endless_loop_costs_only_its_question(submit, right):
    results, _ = submit({"scaling.py": right + "def spread(x):\n    while True: pass\n"})
    assert scores(results) == {"centre": 4, "spread": 0}
    assert "out of time" in str(seen_at_once(results))


def test_unreadable_work_is_told_why(submit):
    results, _ = submit({"scaling.ipynb": b""})
    assert results["score"] == 0 and "scaling.ipynb is empty" in results["output"]


@pytest.mark.parametrize(
    ("environment", "cause"),
    [({"NUMGRADE_SANDBOX": "broken"}, "NUMGRADE_SANDBOX"), ({"AUTOGRADER_SECONDS": "0.01"}, "124")],
)
def test_a_grader_fault_is_never_shown_as_an_earned_zero(submit, right, environment, cause):
    results, log = submit({"scaling.py": right}, **environment)
    assert cause in log and NOT_A_ZERO in results["output"]
    assert [(row["max_score"], NOT_A_ZERO in row["output"]) for row in results["tests"]] == [
        (4, True),
        (2, True),
    ]


def test_the_installed_wheel_checks_work_and_rebuilds_itself(image, built, folder, right, members):
    def installed(*arguments):
        command = [image / "venv" / "bin" / "grade", *arguments]
        return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")

    (folder / "scaling.py").write_text(right, encoding="utf-8")
    assert installed("local").returncode == 0
    assert "from its repository" in installed("new", "../new").stderr
    done = installed("build", built.source, "--out", "../again")
    assert done.returncode == 0, done.stderr
    [wheel] = folder.glob("*.whl")
    again = members(folder.parent / "again" / "scaling.zip")[f"scaling/{wheel.name}"]
    assert members(io.BytesIO(again)) == members(wheel)


def test_the_image_has_the_versions_that_the_assignment_was_built_with(image, built, members):
    assert (
        f"pandas=={version('pandas')}\n" in members(built.gradescope)["requirements.txt"].decode()
    )
    ask = "import numpy, sys; print(numpy.__version__, sys.version_info[:2])"
    found = subprocess.check_output([image / "venv/bin/python", "-c", ask], text=True)
    assert found == f"{version('numpy')} {sys.version_info[:2]}\n"


def test_the_scripts_are_executable_and_cases_fit_the_default_container(built):
    with zipfile.ZipFile(built.gradescope) as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o111
        suite = load_suite(archive.read("suite.numgrade"), "suite")
    assert max(part.limits.memory for part in (suite, *suite.questions)) <= 512


@pytest.mark.parametrize(("seconds", "warned"), [(5, False), (200, True)])
def test_time_limits_that_could_overrun_the_deadline_are_pointed_out(seconds, warned):
    question = Question("f", 1, (Case("a", False), Case("b", True)), limits=Limits(time=seconds))
    assert bool(list(cautions(Suite("a", "A", "f.py", (question,))))) == warned


def test_a_run_that_fails_on_hidden_cases_says_so_only_once_published():
    suite = Suite("a", "A", "f.py", (Question("f", 2, (Case("a", False), Case("b", True))),))
    cases = (CaseResult("a", False, "passed"), CaseResult("b", True, "passed"))
    public = Result("graded", questions=(QuestionResult("f", 1, cases[:1]),))
    full = Result("graded", questions=(QuestionResult("f", 2, cases),))
    stopped = json.loads(results_json(suite, public))
    assert seen_at_once(stopped) == seen_at_once(json.loads(results_json(suite, public, full)))
    assert [NOT_A_ZERO in row["output"] for row in stopped["tests"] if "score" in row] == [True]


def test_running_out_of_the_containers_smaller_memory_is_shown_to_staff():
    suite = Suite("a", "A", "f.py", (Question("f", 1, (Case("a", False),)),))
    cases = (CaseResult("a", False, "out of memory"),)
    result = Result("graded", questions=(QuestionResult("f", 0, cases),))
    row = json.loads(results_json(suite, result, result))["tests"][-1]
    assert row["visibility"] == "hidden" and "out of memory" in row["output"]


def test_only_its_owner_can_read_the_zip_that_holds_the_solution(built):
    assert not built.gradescope.stat().st_mode & 0o077


def test_a_doubtful_loss_of_marks_is_shown_to_staff_alone(submit, right):
    results, _ = submit({"scaling.py": right + "def spread(x):\n    return open('scale.txt')\n"})
    [row] = (row for row in results["tests"] if row["visibility"] == "hidden")
    assert "attention" in row["name"] and "scale.txt" in row["output"] and "score" not in row
