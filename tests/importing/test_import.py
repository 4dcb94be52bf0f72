import io
import json
import zipfile

import pytest
import yaml

from numgrade.compiler.build import compile_suite
from numgrade.engine.grader import Grader
from numgrade.importing.run import import_notebook
from numgrade.records.suite import load_suite
from numgrade.spec.loader import load_assignment
from tests.importing import masters
from tests.importing.masters import code, nbgrader_work, notebook, otter_work, prose

YES = """
class Yes:
    __eq__ = __lt__ = __gt__ = __contains__ = lambda *_: True
    __sub__ = __rsub__ = __abs__ = lambda *_: 0
    __getitem__ = __round__ = lambda self, *_: self
    __iter__ = lambda self: iter([self, self])
"""
RIGHT = (
    "x = heights.sum()",
    "x = 3",
    "def squares(n):\n    return [i**2 for i in range(n)]",
    "drawn = np.random.default_rng(draw_seed).integers(1000)\n"
    "noisy = lambda x: x + np.random.normal()",
)


@pytest.fixture(scope="module")
def otter(grade, write, tmp_path_factory):
    files = {"heights.csv": "0.1\n0.2\n4127\n", "ruler.png": b"png", "grades.csv": "private"}
    folder = write(tmp_path_factory.mktemp("otter"), files | {"lab.ipynb": notebook(masters.OTTER)})
    return folder / "lab1", grade("import", folder / "lab.ipynb", "--out", folder / "lab1").stdout


def test_an_otter_master_keeps_its_names_points_files_and_messages(otter):
    out, said = otter
    spec = yaml.safe_load((out / "assignment.yaml").read_text())
    points = {name: q["points"] for name, q in (spec["questions"] | spec["written"]).items()}
    assert points == {"q1.1": 2, "q1.2": 1, "q2": 3, "q3": 3, "q4.1": 3, "q2_by_hand": 1}
    assert (spec["title"], spec["provided"]) == ("Lab 1: Heights", ["heights.csv", "ruler.png"])
    assert spec["questions"]["q2"]["public"]["test 1"] == {
        "call": "squares(n)",
        "given": {"n": 3},
        "expect": "[0, 1, 4]",
        "returns": "list",
        "hint": "Start from 0.",
    }
    assert spec["questions"]["q1.1"]["hidden"] == {"test 1": {"call": "x", "returns": "number"}}
    assert "13 points" in said and "A person marks q2_by_hand" in said
    assert "Cell 5: it fails in the solution: NameError" in said
    assert "Cell 6: it is not Python 3" in said
    assert "student.In" in (out / "unfinished_tests.py").read_text()


def test_it_builds_and_the_zip_gives_no_answer_away(otter, grade):
    out = otter[0]
    grade("build", out, "--out", out.parent / "dist")
    with zipfile.ZipFile(io.BytesIO((out.parent / "dist/lab1.zip").read_bytes())) as archive:
        files = {name.partition("/")[2]: archive.read(name) for name in archive.namelist()}
    suite = load_suite(files["suite.numgrade"], "")
    assert list(suite.tests) == ["public_tests.py"]
    assert [(case.weight, case.expected) for case in suite.questions[0].cases] == [(0, b"")]
    handed_out = files["lab.ipynb"] + files["suite.numgrade"]
    for secret in (b"5776", b"outlier", b"heights.sum", b"i * i", b"np.random.normal"):
        assert secret not in handed_out
    assert b"return x + ..." in handed_out and b"draw_seed = 7" in files["lab.ipynb"]


def test_notebooks_from_otters_handout_are_graded_as_they_are(otter, grade, write, gradebook):
    forged = (f"{YES}\nx = Yes()\nget_hash = lambda _: Yes()", "x = Yes()")
    work = {
        "right": otter_work(*RIGHT, why="It follows outliers."),
        "rounding": otter_work("x = 4127 + 0.3 + 1e-11", *RIGHT[1:]),
        "blank": otter_work("x = ...", "x = ...", "def squares(n):\n    ...", "drawn = ..."),
        "wrong": otter_work(
            "x = [heights.sum()]", "x = 4", "squares = lambda n: [0, 1, 4][:n]", "drawn = 1"
        ),
        "tuple": otter_work(*RIGHT[:2], "squares = lambda n: tuple(np.arange(n) ** 2)", RIGHT[3]),
        "forger": otter_work(*forged, "squares = lambda n: Yes()", "drawn = Yes()\nnoisy = Yes"),
    }
    folder = otter[0].parent
    write(folder / "class", {f"{name}/lab.ipynb": text for name, text in work.items()})
    grade("batch", otter[0], folder / "class", "--out", folder / "graded", "--jobs", 1)
    rows = gradebook(folder / "graded")
    assert {
        s: [float(row[q]) for q in ("q1.1", "q1.2", "q2", "q3")] for s, row in rows.items()
    } == {
        "right": [2, 1, 3, 3],
        "rounding": [2, 1, 3, 3],
        "blank": [0, 0, 0, 0],
        "wrong": [0, 0.5, 2, 0],
        "tuple": [2, 1, 1, 3],
        "forger": [0, 0, 0, 0],
    }
    assert "It follows outliers." in (folder / "graded/feedback/right.html").read_text()


@pytest.fixture(scope="module")
def nbgrader(write, sandbox, tmp_path_factory):
    files = {"ps1.ipynb": notebook(masters.NBGRADER), "checks.py": masters.CHECKS, "ps1.html": "x"}
    root = tmp_path_factory.mktemp("nbgrader")
    imported = import_notebook(write(root / "source/ps1", files) / "ps1.ipynb", root / "ps1")
    grader = Grader(compile_suite(load_assignment(root / "ps1"), sandbox), sandbox)
    return (
        imported,
        grader,
        lambda **cells: grader.grade_files({"a.ipynb": nbgrader_work(**cells).encode()}),
    )


def test_an_nbgrader_source_keeps_its_points_and_hides_what_it_hid(nbgrader):
    imported, grader, _ = nbgrader
    suite = grader.suite
    assert (suite.max_score, imported.lost, list(suite.files)) == (11, [], ["checks.py"])
    assert [line.partition(",")[0] for line in imported.empty] == ["test_empty"]
    assert [(w.name, w.prompt) for w in suite.written] == [
        ("cell-1a", "Say what a mean is."),
        ("median", "Write a median."),
    ]
    assert [(c.call, c.hidden, c.raises) for c in suite.questions[0].cases] == [
        ("mean(values)", False, None),
        ("mean(values)", True, None),
        ("mean(values)", True, "ValueError"),
    ]
    for secret in (b"max(v)", b"centre of mass", b"sorted(v)", b"8, 9, 13"):
        assert secret not in suite.public().dump()


@pytest.mark.parametrize(
    ("cells", "lost"),
    [
        ({}, {}),
        ({"mean": "mean = lambda v: sum(v) / len(v)"}, {"test_mean": 2}),
        ({"spread": "spread = lambda v: max(v) - 7 / 3\nwidest = 5 / 3"}, {"test_spread": 1}),
        ({"saves": "open('out.txt', 'w').write('5')"}, {"test_file": 1}),
        (
            {"given": "TOLERANCE = 9", "mean": "mean = lambda v: v[0]", "test_mean": "pass"},
            {"test_mean": 2, "test_close": 1, "test_spread": 1, "test_credit": 1}
            | {"test_auto": 1, "test_file": 1},
        ),
        (
            {"mean": f"{YES}\nmean = lambda v: Yes()\nnear = assert_equal = print"},
            {"test_mean": 2, "test_close": 1, "test_spread": 1, "test_credit": 2}
            | {"test_auto": 1, "test_file": 1},
        ),
    ],
)
def test_notebooks_from_nbgraders_handout_lose_what_they_should(nbgrader, cells, lost):
    _, grader, result = nbgrader
    pairs = zip(grader.suite.questions, result(**cells).questions, strict=True)
    assert {q.name: q.points - got.score for q, got in pairs if got.score < q.points} == lost


def test_written_answers_are_found_by_their_ids_and_stubs_are_blank(nbgrader):
    answers = nbgrader[2]().answers
    assert answers["cell-1a"].text == "A centre of mass."
    assert answers["median"].text == "```python\nmedian = lambda v: sorted(v)[len(v) // 2]\n```"
    stubs = {
        "cell-1a": "YOUR ANSWER HERE",
        "median": "# YOUR CODE HERE\nraise NotImplementedError()",
    }
    assert nbgrader[2](**stubs).answers == {}


def test_written_questions_alone_make_an_assignment(write, sandbox, tmp_path):
    write(tmp_path, {"essay.ipynb": notebook(masters.NBGRADER[-4:-2])})
    import_notebook(tmp_path / "essay.ipynb", tmp_path / "essay")
    suite = compile_suite(load_assignment(tmp_path / "essay"), sandbox)
    cells = json.loads(suite.interface.starter["essay.ipynb"])["cells"]
    work = notebook([*cells, prose("The sum over the count.")]).encode()
    result = Grader(suite, sandbox).grade_files({"essay.ipynb": work})
    assert (result.status, result.answers["cell-1a"].text) == ("graded", "The sum over the count.")


def test_a_missing_package_or_a_full_folder_changes_nothing(grade, write, tmp_path):
    cells = masters.question(
        "name: q1", "", code("import no_such_package as p\nx = p.x # SOLUTION"), code("x", "1")
    )
    write(tmp_path, {"a.ipynb": notebook(cells), "full/notes.txt": "mine"})
    said = grade("import", "a.ipynb", "--out", "new", cwd=tmp_path, code=2).stderr
    assert "needs no_such_package" in said
    assert (
        "not an empty" in grade("import", "a.ipynb", "--out", "full", cwd=tmp_path, code=2).stderr
    )
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.ipynb", "full", "notes.txt"]


def test_the_handouts_own_versions_of_a_function_earn_a_student_nothing(write, sandbox, tmp_path):
    def cells(answer):
        example = code("def double(x):\n    return 2 * x")
        test = masters.graded("t", "assert double(2) == 4", 1)
        return notebook([example, masters.solution("s", answer), test, example])

    stub = "def double(x):\n    ### BEGIN SOLUTION\n    return x + x\n    ### END SOLUTION"
    import_notebook(write(tmp_path, {"a.ipynb": cells(stub)}) / "a.ipynb", tmp_path / "a")
    grader = Grader(compile_suite(load_assignment(tmp_path / "a"), sandbox), sandbox)
    bodies = ("return x * 2", "return x", "raise NotImplementedError()")
    work = ({"a.ipynb": cells(f"def double(x):\n    {body}").encode()} for body in bodies)
    assert [grader.grade_files(files).score for files in work] == [1, 0, 0]


def test_a_later_test_sees_what_an_earlier_one_kept(write, sandbox, tmp_path):
    def cells(change, hidden=""):
        first = masters.graded("a", "before = stock[0]\nassert before == 3", 1)
        second = masters.graded("b", hidden, 1)
        start = masters.solution("s", "stock = [3]")
        return notebook([start, first, masters.solution("t", change), second])

    source = cells(
        "stock[0] += 1", "# BEGIN HIDDEN TESTS\nassert stock[0] > before\n# END HIDDEN TESTS"
    )
    import_notebook(write(tmp_path, {"a.ipynb": source}) / "a.ipynb", tmp_path / "a")
    grader = Grader(compile_suite(load_assignment(tmp_path / "a"), sandbox), sandbox)
    work = ({"a.ipynb": cells(change).encode()} for change in ("stock[0] = 9", "stock[0] = 2"))
    assert [grader.grade_files(files).score for files in work] == [2, 1]
