import os
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from numgrade.batch.settle import regrade
from numgrade.demo.classroom import VARIABLE_SLIPS
from numgrade.records.grade import Mark
from numgrade.store.database import open_store
from numgrade.store.lock import exclusive
from tests.batch.support import saved, start_batch, wait_until
from tests.samples import MARKER, RIGHT, SPEC, one_question, with_centre


def test_the_four_outputs_are_written(batch, course, gradebook):
    batch()
    out = course / "out"
    assert (
        (out / "gradebook.csv")
        .read_text()
        .startswith("student,status,score,max_score,unmarked,centre,spread")
    )
    rows = {name: (row["status"], row["score"]) for name, row in gradebook(out).items()}
    assert rows == {
        "right": ("graded", "10"),
        "median": ("graded", "6"),
        "empty": ("unreadable", ""),
    }
    feedback = (out / "feedback/median.html").read_text()
    assert "The median is not the mean." in feedback
    assert MARKER not in feedback
    assert MARKER in (out / "index.html").read_text()
    with open_store(out) as store:
        provenance = store.result("right").provenance
        assert provenance.suite == store.suite().digest()
    assert list(provenance.files) == ["right.py"]
    assert {"python", "numpy", "scipy"} <= provenance.libraries.keys()


def test_a_rerun_grades_only_what_changed_and_says_who_moved(batch, course, write):
    batch()
    assert "Submissions graded: 0" in batch().stdout
    write(course / "class", {"median.py": RIGHT})
    output = batch().stdout
    assert "Submissions graded: 1" in output
    assert "median: 6 -> 10" in output
    write(
        course / "a",
        {"assignment.yaml": SPEC + "# a comment\ndeadline: {due: 2030-01-01 10:00, zone: UTC}\n"},
    )
    assert "Submissions graded: 0" in batch().stdout
    write(course / "a", {"assignment.yaml": SPEC.replace("points: 6", "points: 7")})
    assert "right: 10 -> 11" in batch().stdout


def test_work_that_leaves_the_folder_keeps_its_grade_and_is_regraded(
    batch, course, write, gradebook
):
    batch()
    (course / "class/right.py").unlink()
    write(course / "a", {"assignment.yaml": SPEC.replace("points: 6", "points: 7")})
    assert "right: This work is not in the latest download" in batch().stdout
    assert gradebook(course / "out")["right"]["score"] == "11"


@pytest.mark.usefixtures("slow_class")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_process_and_resumes_to_the_same_gradebook(batch, course, stop):
    with start_batch(course, "--jobs", "2") as run:
        wait_until(lambda: saved(course / "out") >= 4)
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(stop)
        assert "Traceback" not in run.communicate()[0]
    wait_until(lambda: not any(map(alive, family)))
    kept = saved(course / "out")
    assert f"Submissions graded: {27 - kept}," in batch("--jobs", "4").stdout
    batch("--jobs", "7", out="whole")
    assert (course / "out/gradebook.csv").read_bytes() == (
        course / "whole/gradebook.csv"
    ).read_bytes()


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.usefixtures("slow_class")
def test_a_worker_that_dies_costs_a_retry_and_never_a_zero(batch, course, gradebook):
    with start_batch(course, "--jobs", "2") as run:
        wait_until(lambda: saved(course / "out") >= 4)
        main = psutil.Process(run.pid)
        next(child for child in main.children() if child.cmdline() == main.cmdline()).kill()
        run.communicate()
    errors = [row for row in gradebook(course / "out").values() if row["status"] == "grader-error"]
    assert (run.returncode, [row["score"] for row in errors]) == (3, [""])
    assert "Submissions graded: 1," in batch().stdout


@pytest.mark.usefixtures("slow_class")
def test_a_run_that_cannot_write_says_so_and_resumes(batch, course):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (250_000, 250_000))

    for path in (course / "class").glob("s*.py"):
        path.write_text(f"{path.read_text()}# {os.urandom(15_000).hex()}\n")
    command = [sys.executable, "-m", "numgrade", "batch", "a", "class", "--out", "out"]
    full = subprocess.run(
        command, cwd=course, preexec_fn=small_disk, capture_output=True, text=True, timeout=120
    )
    assert full.returncode == 3
    assert "What was saved is safe" in full.stderr
    assert 0 < saved(course / "out") < 27
    batch("--jobs", "6")
    batch("--jobs", "6", out="whole")
    assert (course / "out/gradebook.csv").read_bytes() == (
        course / "whole/gradebook.csv"
    ).read_bytes()


def test_waiting_for_a_core_is_not_charged(batch, course, write, gradebook):
    busy = (
        "import time\nend = time.process_time() + 0.25\n"
        "while len(x) == 9 and time.process_time() < end: pass"
    )
    write(
        course / "class",
        {f"s{n}.py": with_centre(f"{busy}\nreturn x - x.mean()") for n in range(8)},
    )
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        batch("--jobs", "8")
    finally:
        os.sched_setaffinity(0, cores)
    assert {gradebook(course / "out")[f"s{n}"]["score"] for n in range(8)} == {"10"}


def test_a_second_run_on_one_folder_is_refused(batch, course):
    with exclusive(course / "out"):
        assert "another `grade batch`" in batch(code=2).stderr
    batch()


def test_a_missing_package_is_a_grader_error_for_all(batch, course, write, gradebook):
    write(course / "a", {"assignment.yaml": SPEC + "requirements: [no_such_package]\n"})
    assert "no_such_package" in batch(code=3).stdout
    assert {(row["status"], row["score"]) for row in gradebook(course / "out").values()} == {
        ("grader-error", "")
    }
    write(course / "a", {"assignment.yaml": SPEC})
    batch()
    write(course / "a", {"assignment.yaml": SPEC + "requirements: [no_such_package]\n"})
    batch(code=3)
    assert gradebook(course / "out")["right"]["score"] == "10"


def test_another_assignment_in_a_folder_of_the_same_name_is_refused(batch, course, write):
    batch()
    before = (course / "out/gradebook.csv").read_bytes()
    write(course / "a", one_question("def f(x): return x", "public: {one: {x: 1}}"))
    assert 'holds the grades of "Moments"' in batch(code=2).stderr
    assert (course / "out/gradebook.csv").read_bytes() == before
    assert "right: 10 -> 0" in batch("--same-assignment").stdout


def test_files_of_the_users_own_are_not_overwritten(batch, course, write):
    for name in ("gradebook.csv", "feedback/right.html"):
        write(course / "out", {name: "Mine"})
        assert f"{name} was there before" in batch(code=2).stderr
        (course / "out" / name).unlink()
    batch()
    write(course / "out", {"index.html": "Mine"})
    assert "index.html was not written by numgrade" in batch(code=2).stderr
    assert (course / "out/index.html").read_text() == "Mine"


def test_every_score_that_moved_is_in_the_log(batch, course, write):
    write(course / "class", {f"s{n}.py": RIGHT for n in range(45)})
    batch()
    write(course / "a", {"assignment.yaml": SPEC.replace("points: 6", "points: 7")})
    assert "and 7 more, listed in out/batch.log" in batch().stdout
    assert (course / "out/batch.log").read_text().count(" -> ") == 47


def test_a_newer_or_damaged_database_is_left_alone(batch, course):
    batch()
    with closing(sqlite3.connect(course / "out/grades.db")) as db:
        db.execute("PRAGMA user_version = 99")
    assert "newer numgrade" in batch(code=2).stderr
    (course / "out/grades.db").write_bytes(b"not a database" * 100)
    assert "damaged" in batch(code=2).stderr


def test_a_choice_settles_an_ambiguous_submission_for_good(batch, course, write, gradebook):
    write(course / "class/two", {"first.py": RIGHT, "second.py": with_centre("return x")})
    batch()
    assert gradebook(course / "out")["two"]["status"] == "ambiguous"
    with open_store(course / "out") as store:
        store.add_marks([Mark("two", "choice", text="second.py")])
        regrade(store, "two")
        assert store.result("two").score == 6
    batch()
    assert gradebook(course / "out")["two"]["score"] == "6"


def test_the_demo_needs_no_argument_and_spares_other_folders(grade, gradebook, tmp_path):
    grade("demo", cwd=tmp_path)
    rows = gradebook(tmp_path / "demo").values()
    assert [row["status"] for row in rows] == ["graded"] * 200
    assert len({row["score"] for row in rows}) > 2
    ranked = (tmp_path / "demo/similar.csv").read_text().splitlines()
    assert ranked[1].startswith("student-017,student-142,")
    assert "holds other files" in grade("demo", "--out", tmp_path, code=2).stderr


def test_every_slip_of_a_simulated_student_loses_marks(compiled, submit):
    spec = "title: T\nreference: w.py\nquestions: {v: {points: 1, hidden: {a: {}}}}"
    suite = compiled({"assignment.yaml": spec, "w.py": "v = 2.5  # SOLUTION"})
    slips = (f"v = 2.5\n{slip.format(name='v')}" for slip in VARIABLE_SLIPS)
    assert {submit(suite, source)[0].score for source in slips} == {0}


def test_a_later_run_remembers_the_roster_and_its_times(batch, course, write, gradebook):
    deadline = "deadline: {due: 2030-01-01 10:00, zone: UTC, penalty_per_day: 10}\n"
    write(course / "a", {"assignment.yaml": SPEC + deadline})
    write(course, {"roster.csv": "id,submitted at\nright,2030-01-02 09:00\nabsent,\n"})
    batch("--roster", "roster.csv")
    assert "roster given earlier" in batch().stdout
    rows = gradebook(course / "out")
    assert (rows["right"]["score"], rows["absent"]["status"]) == ("9", "missing")


def test_unreadable_work_that_leaves_the_folder_keeps_its_row(batch, course, write, gradebook):
    write(course / "class", {"damaged.zip": "PK, but no more"})
    batch()
    (course / "class/damaged.zip").unlink()
    write(course / "a", {"assignment.yaml": SPEC.replace("points: 6", "points: 7")})
    batch()
    assert gradebook(course / "out")["damaged"]["status"] == "unreadable"


def test_the_last_minute_is_on_time_and_an_older_attempt_is_flagged(
    batch, course, write, gradebook
):
    deadline = "deadline: {due: 2030-01-01 23:59, zone: UTC, penalty_per_day: 10}\n"
    write(course / "a", {"assignment.yaml": SPEC + deadline})
    write(course, {"roster.csv": "id,submitted at\nright,2030-01-01 23:59:30\n"})
    batch("--roster", "roster.csv")
    assert gradebook(course / "out")["right"]["score"] == "10"
    write(course, {"roster.csv": "id,submitted at\nright,2030-01-01 09:00\n"})
    assert "right: This attempt is earlier" in batch("--roster", "roster.csv").stdout


def test_installing_what_a_student_imports_regrades_them(grade, batch, course, write):
    write(course / "class", {"needy.py": "import rare\n" + with_centre("return rare.centre(x)")})
    write(course / "class", {"far.py": "import outer\n" + with_centre("return outer.centre(x)")})
    write(course / "site-packages", {"outer.py": "from rare import centre"})
    env = {"PYTHONPATH": str(course / "site-packages")}
    grade("batch", "a", "class", "--out", "out", cwd=course, env=env)
    write(course / "site-packages", {"rare.py": "def centre(x): return x - x.mean()"})
    output = grade("batch", "a", "class", "--out", "out", cwd=course, env=env).stdout
    assert "needy: 6 -> 10" in output and "far: 6 -> 10" in output


def test_a_student_taken_off_the_roster_leaves_no_feedback_page(batch, course, write):
    write(course, {"roster.csv": "id\nright\nleaver\n"})
    batch("--roster", "roster.csv")
    assert (course / "out/feedback/leaver.html").exists()
    write(course, {"roster.csv": "id\nright\n", "out/feedback/notes.html": "A TA's own file"})
    batch("--roster", "roster.csv")
    pages = {path.stem for path in (course / "out/feedback").iterdir()}
    assert pages == {"right", "median", "empty", "notes"}


def test_a_reference_that_cannot_work_in_the_sandbox_gives_no_zeros(
    batch, course, write, gradebook
):
    write(course, {"elsewhere.txt": ""})
    reference = with_centre(f"open({str(course / 'elsewhere.txt')!r})\nreturn x - x.mean()")
    write(course / "a", {"moments.py": reference})
    assert "The reference itself fails centre" in batch(code=3).stdout
    assert {row["status"] for row in gradebook(course / "out").values()} == {"grader-error"}


def test_a_student_whose_id_is_a_modules_name_can_import_it(batch, course, write, gradebook):
    source = "import statistics\n" + with_centre("return x - statistics.mean(x)")
    write(course / "class", {"statistics.py": source})
    batch()
    assert gradebook(course / "out")["statistics"]["score"] == "10"


@pytest.mark.parametrize(("right", "said"), [(1, True), (4, False)])
def test_a_class_that_agrees_against_the_reference_is_pointed_out(
    grade, write, tmp_path, right, said
):
    spec = "title: T\nreference: f.py\nquestions: {f: {points: 1, public: {a: {x: 3.5}}}}"
    bodies = ["x * x", "x ** 2", "abs(x) ** 2", "pow(x, 2)", *["2 * x"] * right]
    work = {f"class/s{n}.py": f"def f(x): return {body}" for n, body in enumerate(bodies)}
    write(tmp_path, {"hw/assignment.yaml": spec, "hw/f.py": "def f(x): return x + x", **work})
    shown = grade("batch", "hw", "class", "--out", "out", cwd=tmp_path).stdout
    assert (f"f: 4 gave the same wrong answer, and {right} passed" in shown) == said


def test_untouched_starters_are_no_agreement_against_the_reference(grade, write, tmp_path):
    spec = "title: T\nreference: f.py\nquestions: {f: {points: 1, public: {a: {x: 3.5}}}}"
    starter = "def f(x):\n    y = 0.0\n    return y\n"
    marked = starter.replace("    return", "    y = x + x  # SOLUTION NO PROMPT\n    return")
    work = {f"class/s{n}.py": starter for n in range(5)}
    write(tmp_path, {"hw/assignment.yaml": spec, "hw/f.py": marked, **work})
    assert "same wrong" not in grade("batch", "hw", "class", "--out", "out", cwd=tmp_path).stdout
