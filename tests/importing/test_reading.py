import pytest

from numgrade.analysis.library import Library
from numgrade.errors import InputError
from numgrade.importing import files
from numgrade.importing.comparisons import comparisons_in
from numgrade.importing.functions import Style, Surroundings, file_of, function_for
from numgrade.importing.names import Names
from numgrade.importing.reading import read_master
from numgrade.importing.reference import make_loadable, notebook_of
from numgrade.starter.cells import cells_of
from numgrade.starter.marked import leaks, stripped
from tests.importing import masters
from tests.importing.masters import cell, code, graded, notebook, prose, question, solution

ANSWER = code("x = 2 # SOLUTION")
STUB = "# YOUR CODE HERE\nraise NotImplementedError()"


@pytest.fixture
def read(tmp_path):
    def master_of(cells):
        (tmp_path / "a.ipynb").write_text(cells if isinstance(cells, str) else notebook(cells))
        return read_master(tmp_path / "a.ipynb")

    return master_of


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ("", "is empty"),
        (notebook(masters.OTTER)[:500], "cut off or damaged"),
        ("<!DOCTYPE html><html>", "a web page"),
        ('{"a": 1}', "has no cells"),
        ([code("x = 1")], "neither an Otter master nor"),
        (masters.otter_work("", "", "", ""), "Give the master"),
        ([solution("a", STUB, checksum="0"), graded("t", "x", 1)], "a student's copy"),
        (notebook(masters.OTTER, kernelspec={"language": "R"}), "written in R"),
        (question("name: a", "", ANSWER, ANSWER)[:-1], "cell 1: its question block has no # END"),
        (question("name: a", "", ANSWER, ANSWER)[:2] * 2, "cell 3: # BEGIN QUESTION stands inside"),
        (question("points: 1", "", ANSWER, ANSWER), "cell 1: the question has no name"),
        (question("name: [", "", ANSWER, ANSWER), "not YAML"),
        (question("name: a\npoints: two", "", ANSWER, ANSWER), 'not "two"'),
        (question("name: a\npoints: [1, 2]", "", ANSWER, ANSWER), "2 points for 1 tests"),
        (question("name: a", "", code("# BEGIN SOLUTION"), ANSWER), "cell 4: # BEGIN SOLUTION"),
        ([graded("t", "### BEGIN HIDDEN TESTS", 1)], "has no END HIDDEN TESTS"),
        ([graded("t", "x", 1)] * 2, '2 questions are called "t"'),
        ([graded("t", "x", "many")], 'not "many"'),
    ],
)
def test_a_damaged_or_unrelated_notebook_is_refused_with_its_cause(read, cells, message):
    with pytest.raises(InputError, match=message):
        read(cells)


def test_a_script_is_refused_under_its_own_name(tmp_path):
    (tmp_path / "lab.py").write_text("x = 1")
    with pytest.raises(InputError, match=r"lab\.py is not a notebook"):
        read_master(tmp_path / "lab.py")


@pytest.mark.parametrize(
    ("total", "own", "shares"),
    [
        ("", [None, None], [0.5, 0.5]),
        ("", [0, None], [0, 1]),
        ("", [2, None], [2, 0]),
        ("points: 5", [2, None, None], [2, 1.5, 1.5]),
        ("points: 5", [1, 1], [1, 1]),
        ("points: {each: 2}", [None, None], [2, 2]),
    ],
)
def test_points_are_shared_as_otter_shares_them(read, total, own, shares):
    tests = [code("x") if p is None else masters.configured(f"points: {p}", "x") for p in own]
    master = read(question(f"name: a\n{total}", "", ANSWER, *tests))
    assert [test.points for test in master.tests] == shares


def test_the_older_and_the_fenced_formats_are_read(read):
    old = [
        prose("Set x.\n\n```\nBEGIN QUESTION\nname: a\npoints: 2\n```"),
        *(ANSWER, code("## Test ##\nx > 0"), code("# HIDDEN TEST\nx")),
        prose("Why?\n```\nBEGIN QUESTION\nname: b\nmanual: true\npoints: 1\n```"),
        prose("**SOLUTION:** It is prime."),
    ]
    new = [
        *question("name: a\npoints: 2", "Set x.", ANSWER, code("x > 0"), code("# HIDDEN\nx")),
        *question("name: b\nmanual: true\npoints: 1", "Why?", prose("It is prime.")),
    ]
    fenced = [prose(f"```otter\n{c['source']}\n```") if c["cell_type"] == "raw" else c for c in new]
    for master in map(read, (old, fenced)):
        tests = [(test.code, test.hidden, test.points) for test in master.tests]
        assert tests == [("x > 0", False, 1), ("x", True, 1)]
        assert [(m.name, m.points, m.prompt) for m in master.manuals] == [("b", 1, "Why?")]
        assert handout(master)[3:] == ["Why?", "**Answer (b):**", ""]


def handout(master):
    make_loadable(master)
    starter = stripped("a.ipynb", notebook_of(master)[0], [m.name for m in master.manuals])
    assert not Library({"a.ipynb": starter.content}).parsed("a.ipynb").losses
    assert not [*leaks({"a.ipynb": starter.content}, {"a.ipynb": starter.removed}, ["x"])]
    return [one["source"] for one in cells_of(starter.content, "a.ipynb")]


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("x = secret # SOLUTION is this", "x = ..."),
        ("def f(secret): # SOLUTION\n    return 1", "# ...\n#     return 1\n# YOUR CODE HERE\n..."),
        ("np.random.seed(secret) # SEED\nsecret # IGNORE\nx = 1 # SOLUTION", "x = ..."),
        ("# x = secret # SOLUTION\nx = 1 # SOLUTION", "...\nx = ..."),
        ("%%time\nx = secret # SOLUTION too", "%%time\nx = ..."),
    ],
)
def test_markers_that_only_otter_takes_still_hide_the_solution(read, text, given):
    assert handout(read(question("name: a", "", code(text), code("x"))))[1] == given


def test_a_handout_may_repeat_a_solution_or_speak_of_markers(read):
    line = "x = sum(range(100)) / len(range(100))"
    cells = [code(line), prose("Write below `# begin solution`."), solution("s", line)]
    master = read([*cells, graded("t", "assert x", 1)])
    assert handout(master)[0] == line and "repeats its solution" in master.remarks[0]


def test_a_courses_own_delimiters_are_read(write, tmp_path):
    config = """
        c.ClearHiddenTests.begin_test_delimeter = "DEBUT"
        c.ClearHiddenTests.end_test_delimeter = 'FIN'
        """
    source = notebook([graded("t", "assert a\n# DEBUT\nassert b\n# FIN", 1)])
    write(tmp_path, {"nbgrader_config.py": config, "source/a/a.ipynb": source})
    tests = read_master(tmp_path / "source/a/a.ipynb").tests
    assert [(t.code, t.hidden) for t in tests] == [
        ("assert a", False),
        ("assert a\nassert b", True),
    ]


def test_students_get_only_the_files_that_they_need(read, write, tmp_path):
    names = ["data/a.csv", "data/key.csv", "util.py", "model.py", "notes.txt", "mine.py", "a.py"]
    write(tmp_path, dict.fromkeys(names, ""))
    settings = cell("raw", "# ASSIGNMENT CONFIG\nstudent_files: [mine.py]")
    answer = code("import util, mine\nimport model # SOLUTION\nx = load('data/a.csv') # SOLUTION")
    master = read(
        [settings, *question("name: a", "", answer, code("# HIDDEN\nopen('data/key.csv')"))]
    )
    found = files.gather(master, tmp_path)
    assert list(found.provided) == ["data/a.csv", "util.py"]
    assert list(found.private) == ["data/key.csv", "mine.py", "model.py"]


GIVEN = [
    code("import numpy as np, matplotlib.pyplot as plt"),
    solution("s", "x = 1\ndef f(a): ..."),
]


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("x = x + 1", "x = student.x"),
        ("assert [x for x in f(x)]", "assert [x for x in student.f(student.x)]"),
        ("for student in f(1):\n    assert student == x", "assert student == student_.x"),
        ("assert type(x) is int", "assert type_of(student.x) == int"),
        ("assert 'x' in globals()", "assert 'x' in Variables(student)"),
        ("assert f.__doc__", "assert attribute_of(student.f, '__doc__')"),
        ("plt.close()", "plt = module_of(student, 'matplotlib.pyplot')"),
        ("with patch('builtins.input'):\n    f(1)", "with patched(student, 'input'):"),
        ("# Why.\nassert x", "# Why."),
    ],
)
def test_a_test_is_rewritten_to_mean_the_same_outside(read, text, line):
    master = read([*GIVEN, graded("t", text, 1)])
    around = Surroundings(Names(master, {}), (), (), (), "")
    written = file_of([function_for("test_t", master.tests[0], Style(), around)], "")
    assert line in map(str.strip, written.split("\n"))


def test_a_public_test_never_gets_a_copy_of_hidden_lines(read):
    first = graded("a", "y = 1\n### BEGIN HIDDEN TESTS\ny = z = 99\n### END HIDDEN TESTS", 1)
    master = read([*GIVEN, first, graded("b", "assert f(y)", 1), graded("c", "assert f(z)", 1)])
    names = Names(master, {})
    function = function_for("test_b", master.tests[2], Style(), Surroundings(names, (), (), (), ""))
    assert "y = 1" in function.text and "99" not in function.text
    assert names.leaning == [master.tests[3]]


@pytest.mark.parametrize(
    ("text", "calls"),
    [
        ("b, c = f(np.ones(2))\nassert len(c) == 2", ["len(f(a)[1])"]),
        ("assert np.allclose([1, 2], f(x), atol=0.1)", ["f(x)"]),
        ("assert (f(1) == [1, 2]).all()", ["f(a)"]),
        # An object of the student's would decide each of these, or they depend on their order.
        ("assert (x == 3) == True", None),
        ("assert round(x - 3) == 0", None),
        ("assert x.equals(3) == True", None),
        ("assert x.pop() == 1", None),
        ("assert f(1) == 1\nassert f(1) == 2", None),
        ("assert f(np.random.rand()) == 1", None),
        ("b = [1]\nassert f(b) == 1\nassert b == [1]", None),
    ],
)
def test_only_a_plain_comparison_becomes_a_call(read, text, calls):
    master = read([*GIVEN, graded("t", text, 1)])
    found = comparisons_in(master.tests[0], Names(master, {}), lambda comparison: comparison)
    assert (found and [comparison.call for comparison in found.found]) == calls
