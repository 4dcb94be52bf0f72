"""From `grade batch` to the gradebook, through the real command and a real browser."""

import signal
import subprocess
import sys

import pytest

from numgrade.compiler.build import bare_suite, compile_suite
from numgrade.demo.classroom import simulate
from numgrade.folders import files_under
from numgrade.images import image_type
from numgrade.intake.work import take_in
from numgrade.release.handout import make_handout
from numgrade.spec.loader import load_assignment

expect = pytest.importorskip("playwright.sync_api").expect

RIGHT = "def double(x):\n    return 2 * x\n"
FILES = {
    "double/double.py": RIGHT,
    "double/assignment.yaml": """
        title: Doubling
        reference: double.py
        questions:
          double: {points: 4, public: {small: {x: 3}}, hidden: {large: {x: 50}}}
        written:
          why: {points: 2, prompt: Explain., rubric: [{points: 2, text: Explains it}]}
        """,
    "class/plain/double.py": RIGHT + 'why = "Because it is twice."\n',
    "class/unsure/first.py": "def double(x):\n    return x\n",
    "class/unsure/second.py": RIGHT,
}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot signal one child to stop")
def test_a_settled_submission_and_a_mark_reach_the_gradebook_and_survive_a_regrade(
    page, grade, write, gradebook, tmp_path
):
    batch = ("batch", "double", "class", "--out", "out", "--jobs", 1)
    grade(*batch, cwd=write(tmp_path, FILES))
    assert gradebook(tmp_path / "out")["unsure"]["status"] == "ambiguous"

    command = [sys.executable, "-m", "numgrade", "review", str(tmp_path / "out")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as server:
        try:
            address = server.stdout.readline().split()[-1]
            assert address.startswith("http://127.0.0.1:")
            page.goto(address)
            page.get_by_role("link", name="unsure").click()
            for file, total in (("first.py", "0 / 6"), ("second.py", "4 / 6")):
                page.get_by_role("radio", name=file).check()
                page.get_by_role("button", name="Grade this file").click()
                expect(page.locator(".total")).to_have_text(total, timeout=60_000)
            page.get_by_role("link", name="Doubling").click()
            page.get_by_role("link", name="why").click()
            page.get_by_label("Explains it").check()
            page.get_by_role("button", name="Save and go on").click()
            expect(page.locator("#the-saved")).to_contain_text("Saved 2 / 2 for plain")
        finally:
            server.send_signal(signal.SIGTERM)
            server.communicate(timeout=60)
    assert server.returncode == 0

    marked = gradebook(tmp_path / "out")
    assert (marked["plain"]["score"], marked["unsure"]["score"]) == ("6", "4")
    grade(*batch, cwd=tmp_path)
    assert gradebook(tmp_path / "out") == marked


def test_the_demos_students_hand_in_figures(root, tmp_path):
    assignment = load_assignment(root / "assignments/polynomial")
    simulate(assignment, tmp_path, 12)
    suite, paths = bare_suite(assignment), sorted(tmp_path.iterdir())
    assert {path.suffix for path in paths} == {"", ".ipynb"}
    for path in paths:
        files = files_under(path) if path.is_dir() else {path.name: path.read_bytes()}
        assert image_type(take_in(files, suite).answers["degrees_figure"].image)


def test_a_handout_with_long_formulas_fits_a_phone(page, root, sandbox):
    assignment = load_assignment(root / "assignments/ridge")
    page.set_viewport_size({"width": 360, "height": 700})
    page.set_content(
        make_handout(assignment, compile_suite(assignment, sandbox), "a.whl").html(None)
    )
    assert "A question scores 0 if its code uses" in page.inner_text("main")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
