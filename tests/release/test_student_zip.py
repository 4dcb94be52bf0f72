import io
import json
import re
import shutil
import struct
import subprocess
import sys

import nbformat
import pytest

from numgrade.records.suite import load_suite


def test_the_zip_holds_what_a_student_needs_and_no_more(built, members):
    names = {re.sub(r"-.*\.whl", ".whl", name) for name in members(built.student)}
    assert names == {
        f"scaling/{name}"
        for name in (
            *("scaling.py", "scaling.ipynb", "handout.md", "handout.html", "figures/sketch.png"),
            *("suite.numgrade", "numgrade.whl", "units.py", "data/heights.csv"),
            *("test_public.py", "conftest.py", "tests/test_public.py", "install_checker.py"),
        )
    }


def test_no_member_holds_anything_private(built, members):
    full = load_suite(members(built.gradescope)["suite.numgrade"], "suite")
    hidden = [c for q in full.questions for c in q.cases if c.hidden and not c.test]
    marks = [built.seed.encode(), bytes.fromhex(built.seed), b"31337", struct.pack("<d", 31337.25)]
    marks += [str(built.source.parent).encode(), *(case.inputs for case in hidden)]
    assert b"secret" in full.dump() and struct.pack("<d", 31337.25) in full.dump()

    for name, content in members(built.student).items():
        if name.endswith(".whl"):
            content = b"".join(members(io.BytesIO(content)).values())
            assert b"secret_local" not in content
        else:
            assert b"secret" not in (name.encode() + content).lower(), name
        assert [mark for mark in marks if mark in content] == [], name


def test_a_copy_elsewhere_builds_the_same_bytes(built, grade, tmp_path):
    shutil.copytree(built.source, tmp_path / "scaling", copy_function=shutil.copyfile)
    environment = {"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7"}
    flags = ("--notebook", "--gradescope")
    grade("build", ".", "--out", "../out", *flags, cwd=tmp_path / "scaling", env=environment)
    for first in (built.student, built.gradescope):
        assert (tmp_path / "out" / first.name).read_bytes() == first.read_bytes()


def test_the_handout_covers_each_question_and_needs_no_network(folder):
    text = (folder / "handout.md").read_text(encoding="utf-8")
    [wheel] = folder.glob("*.whl")
    assert "\npython install_checker.py\n" in text
    script = (folder / "install_checker.py").read_text(encoding="utf-8")
    assert str([f"./{wheel.name}", "scipy", "matplotlib"]) in script
    for phrase in (
        *("# Scaling & shifting\n\nMeans are", "4 points: 2 public cases, 2 hidden cases"),
        *("Subtract $\\bar x$.", 'def centre(x):\n    """x less its mean."""', ">>> centre(x)"),
        *("**Do not use** `sklearn`", "Why centre?", "`picture.png`", "`units.py`", "grade pack"),
    ):
        assert phrase in text
    page = (folder / "handout.html").read_text(encoding="utf-8")
    assert "<title>Scaling &amp; shifting</title>" in page and "<mfrac>" in page
    assert [link[:15] for link in re.findall(r'(?:src|href)="([^"]*)', page)] == ["data:image/png;"]


def test_pytest_runs_one_item_for_each_public_case(folder):
    (folder / "scaling.py").write_text(
        "import numpy as np\n"
        "def centre(x): return x - np.median(x)\n"
        "def spread(x): return max(abs(x - x.mean()))\n",
        encoding="utf-8",
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert "2 failed, 1 passed in" in done.stdout
    assert "test_public[centre-small]" in done.stdout and "Use the mean" in done.stdout


def test_the_notebook_is_valid_and_carries_its_images(folder):
    notebook = nbformat.read(folder / "scaling.ipynb", as_version=4)
    nbformat.validate(notebook)
    [(name, image)] = notebook.cells[0].attachments.items()
    assert f"(attachment:{name})" in notebook.cells[0].source and "image/png" in image
    sources = [cell.source for cell in notebook.cells]
    assert "**Answer (why):**" in sources and "# figure: picture\n" in sources
    assert sum("grade_check(" in source for source in sources) == 3


def test_a_filled_in_notebook_is_graded_without_complaint(folder, grade, right):
    notebook = nbformat.read(folder / "scaling.ipynb", as_version=4)
    solutions = iter(right.split("\n\n"))
    for cell in notebook.cells:
        if "NotImplementedError" in cell.source:
            cell.source = next(solutions)
        elif cell.source.startswith("**Answer"):
            cell.source += " To compare shapes."
    nbformat.write(notebook, folder / "scaling.ipynb")
    result = json.loads(grade("local", "--json", cwd=folder).stdout)
    assert (result["file"], result["blank_answers"]) == ("scaling.ipynb", ["picture"])
    assert [note for note in result["notes"] if "cell" in note["source"]] == []


SMALL = {
    "f.py": "def f(x):\n    return 2 * x\n",
    "assignment.yaml": """
        title: Small
        reference: f.py
        questions:
          f: {points: 1, public: {one: {x: 1}}, hidden: {two: {x: 2}}}
    """,
}


@pytest.mark.parametrize(
    ("files", "code", "cause"),
    [
        ({"accepted/wrong.py": "def f(x):\n    return x\n"}, 1, "accepted/wrong.py"),
        ({"handout.md": "![](gone.png)"}, 2, "gone.png"),
        (
            {"assignment.yaml": SMALL["assignment.yaml"] + "    provided: [test_public.py]\n"}
            | {"test_public.py": ""},
            2,
            "test_public.py",
        ),
    ],
)
def test_a_faulty_assignment_builds_nothing(tmp_path, write, grade, files, code, cause):
    source = write(tmp_path / "small", SMALL | files)
    assert cause in grade("build", source, "--out", tmp_path / "out", code=code).stderr
    assert not (tmp_path / "out").exists()
