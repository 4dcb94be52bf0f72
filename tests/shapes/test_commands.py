"""A notebook and a package get the same marks through every command."""

import json
import shutil
import signal
import subprocess
import sys

import pytest

only_notebook = pytest.mark.parametrize("course", ["notebook"], indirect=True)


def test_packed_work_is_graded_and_a_slip_is_named_and_charged_once(course, gradebook):
    rows = gradebook(course.home / "out")
    assert {student: float(row["score"]) for student, row in rows.items()} == course.scores
    assert course.hint in (course.home / "out/feedback/slip.html").read_text()


def test_local_and_pytest_pass_right_work_and_fail_the_starter(course, grade):
    for student, code in ("right", 0), ("blank", 1):
        folder = course.home / student / "hw"
        shown = grade("local", cwd=folder, code=code).stdout
        assert ("checks of form" in shown) == (course.shape == "notebook")
        done = subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, capture_output=True)
        assert done.returncode == code, done.stdout


def test_gradescope_gives_the_same_scores(course, tmp_path):
    shutil.unpack_archive(course.home / "dist/hw-gradescope.zip", tmp_path / "source")
    shutil.unpack_archive(course.home / "class/slip.zip", tmp_path / "submission")
    (tmp_path / "results").mkdir()
    (tmp_path / "submission_metadata.json").write_text("{}")
    subprocess.run([sys.executable, "-m", "numgrade.gradescope.autograder", tmp_path], check=True)
    results = (tmp_path / "results/results.json").read_text()
    assert json.loads(results)["score"] == course.scores["slip"] and course.hint in results


def test_the_cluster_gives_the_same_gradebook(course, cluster, grade):
    grade("batch", "hw", "class", "--out", "far", "--scheduler", cluster[0], cwd=course.home)
    near, far = ((course.home / out / "gradebook.csv").read_text() for out in ("out", "far"))
    assert near == far


def test_review_shows_the_students_code_and_answer(course, page):
    command = [sys.executable, "-m", "numgrade", "review", str(course.home / "out")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            page.goto(server.stdout.readline().split()[-1])
            page.get_by_role("link", name="slip", exact=True).click()
            shown = page.text_content("body")
        finally:
            server.send_signal(signal.SIGTERM)
            server.communicate(timeout=60)
    code = {"notebook": ["np.log10(celsius"], "package": ["f(x - h)) / h", "h=self.h"]}
    assert all(text in shown for text in (course.hint, "My own words.", *code[course.shape]))


@only_notebook
def test_check_cells_work_in_a_real_kernel_even_after_an_interrupted_cell(course, tmp_path):
    nbclient, nbformat = map(pytest.importorskip, ("nbclient", "nbformat"))
    from jupyter_client.manager import AsyncKernelManager

    folder = course.home / "right/hw"
    notebook = nbformat.read(folder / "cooling.ipynb", as_version=4)
    # The first cell would install the checker here; tests/release/test_install.py runs it.
    notebook.cells[0].source = "from numgrade.student.kernel import grade_check"
    interrupted = (
        "import signal\nsignal.raise_signal(signal.SIGINT)\ndef minutes_until(*given): return 0"
    )
    added = (interrupted, "rate = [", "grade_check('minutes_until')")
    notebook.cells[-1:-1] = map(nbformat.v4.new_code_cell, added)
    client = nbclient.NotebookClient(notebook, allow_errors=True, timeout=120)
    client.km = AsyncKernelManager(transport="ipc", ip=str(tmp_path / "kernel"))
    client.execute(cwd=folder, cleanup_kc=True)
    checks = [cell for cell in notebook.cells[1:] if "grade_check" in cell.source]
    shown = ["".join(output.get("text", "") for output in cell.outputs) for cell in checks]
    assert len(shown) == 6 and not any("FAIL" in text or "TODO" in text for text in shown), shown
    assert "1 of 1 check of form passed" in shown[0]
    assert "1 of 1 public case passed" in shown[-1] and "3 of 3 checks of form" in shown[-1]
