import json
import marshal
import subprocess
import sys

import pytest

from numgrade.engine.reference import reference_programs
from numgrade.errors import InputError
from numgrade.records.suite import Question, Reference, Suite

FIT = "def fit(x):\n    return x\n"


def modules(work):
    return {module.name: module.path for module in work.programs[""].modules}


def build_program(main, files):
    suite = Suite("a", "A", main, (Question("fit", 1),), reference=Reference(main, files))
    return reference_programs(suite)[""]


def test_each_imported_name_is_a_step_and_bare_strings_are_none(take):
    work = take('"""Doc."""\nimport absent, math\nfrom math import gone, pi\n"""Prose."""')
    namespace, failed = {}, []
    for step in work.programs[""].modules[0].steps:
        try:
            exec(marshal.loads(step.code), namespace)
        except ImportError:
            failed.append(step.line)
    assert failed == [2, 3]
    assert namespace["pi"] == namespace["math"].pi
    assert len(work.programs[""].modules[0].steps) == 4


def test_annotations_are_never_evaluated(take, load):
    assert load(take("def fit(x: absent.Array) -> Missing:\n    return x"))["fit"](1) == 1


@pytest.mark.filterwarnings("error")
def test_the_compilers_warnings_cost_nothing(take, load):
    assert load(take('def fit(x):\n    "\\d"\n    return x is 1'))["fit"](1)


@pytest.mark.parametrize(
    ("statement", "script"),
    [
        ("import os", False),
        ("class A: pass", False),
        ("STEP = 1e-3 * 2", False),
        ("square = lambda x: pow(x, 2)", False),
        ("try:\n    import absent\nexcept ImportError:\n    absent = None", False),
        ("w = max(1, 2)", True),
        ("w = [n for n in 'ab']", True),
        ("while False: pass", True),
        ("if True:\n    input()", True),
    ],
)
def test_only_statements_that_do_work_count_as_script(take, statement, script):
    assert take(statement).programs[""].modules[0].steps[0].script is script


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_script_is_read_however_it_was_saved(take, load, encoding, line_end):
    code = "# Ridge regression, with the penalty λ\ndef fit(λ):\n    return 'ρ’'\n"
    fit = load(take(code.replace("\n", line_end).encode(encoding)))["fit"]
    assert (fit(1), fit.__code__.co_firstlineno) == ("ρ’", 2)


def test_a_coding_line_is_honoured(take, load):
    work = take("# coding: latin-1\nname = 'régression'\n".encode("latin-1"))
    assert load(work)["name"] == "régression"


def test_notebooks_are_read_without_trusting_their_structure(take, load, notebook):
    odd = notebook(
        {"cell_type": "markdown", "source": "w = 0"},
        {"cell_type": "code", "source": None, "outputs": [1, {"data": 2}]},
        {"cell_type": "code", "source": "s = '\ud83d'\r\ndef fit(x):\r\n    return x"},
    )
    module = load(take({"ridge.ipynb": b"\xef\xbb\xbf" + odd}))
    assert "w" not in module
    assert module["fit"].__code__.co_filename == "ridge.ipynb, cell 3"
    old = json.dumps({"worksheets": [{"cells": [{"cell_type": "code", "input": [FIT]}]}]})
    assert load(take({"ridge.ipynb": old}))["fit"](1) == 1


def test_helpers_that_the_main_file_reaches_become_modules(take):
    work = take(
        {
            "ridge.py": "import course\ndef fit(x):\n    from tools import maths\n",
            "tools/__init__.py": b"",
            "tools/maths.py": "from . import more\nimport ridge\ndef cost(:\n    pass",
            "tools/more.py": "import scipy.linalg",
            "unused.py": "import torch",
            "course.py": "mine = 1",
        },
        files={"course.py": b""},
    )
    assert modules(work) == {
        "ridge": "ridge.py",
        "tools": "tools/__init__.py",
        "tools.maths": "tools/maths.py",
        "tools.more": "tools/more.py",
    }
    assert {"tools.maths", "scipy.linalg"} <= set(work.programs[""].imports)
    assert "torch" not in work.programs[""].imports
    assert work.broken["cost"].source == "tools/maths.py"


@pytest.mark.parametrize("path", ["util-1.py", "util (2).py", "lib.zip/util.py"])
def test_a_helper_that_was_renamed_or_moved_is_found(take, path):
    work = take({"ridge.py": f"import util\n{FIT}", path: "k = 1"})
    assert modules(work)["util"] == path
    assert [note.source for note in work.notes] == [path]


def test_a_stray_file_does_not_stand_in_for_a_library(take):
    work = take({"ridge.py": f"import random\n{FIT}", "notes/random.py": "k = 1"})
    assert list(modules(work)) == ["ridge"]


def test_the_whole_submission_is_laid_out_but_for_what_the_instructor_supplies(take, notebook):
    names = ["mine.csv", "DATA/x.csv", "course", "handout.html", "test_public.py", "own/data/x.csv"]
    files = {f"hw/{name}": b"1" for name in names}
    files |= {"hw/ridge.py": FIT, "hw/trial.ipynb": notebook("1"), "elsewhere.csv": b"1"}
    program = take(files, files={"data/x.csv": b"2", "course/a.py": b""}).programs[""]
    assert set(program.files) == {
        "hw/ridge.py",
        "hw/mine.csv",
        "hw/own/data/x.csv",
        "elsewhere.csv",
    }
    assert program.home == "hw/"


@pytest.mark.parametrize("filename", ["statistics.py", "numpy.py", "1-ridge.py", "lambda.py"])
def test_the_main_module_gets_a_name_that_hides_nothing(take, filename):
    (name,) = modules(take({filename: FIT}, filename=filename))
    assert name.isidentifier()
    assert name != filename.removesuffix(".py")


def test_a_notebook_can_import_the_script_that_shares_its_name(take, notebook):
    files = {"ridge.ipynb": notebook(f"import ridge\n{FIT}"), "ridge.py": "k = 1"}
    assert modules(take(files)) == {"ridge_work": "ridge.ipynb", "ridge": "ridge.py"}


def test_under_the_main_guard_only_what_an_answer_needs_runs(take, load):
    work = take('if __name__ == "__main__":\n    import torch\n    def fit(x):\n        return x')
    assert (load(work)["fit"](1), work.programs[""].imports) == (1, ())


def test_a_reference_in_a_package_loads_as_a_member_of_it():
    files = {"ref/__init__.py": b"", "ref/ridge.py": b"from ._solve import a", "ref/_solve.py": b""}
    program = build_program("ref/ridge.py", files)
    assert [module.name for module in program.modules] == ["ref.ridge", "ref", "ref._solve"]
    assert program.files == files


def test_a_syntax_error_in_trusted_code_is_an_error():
    with pytest.raises(InputError, match=r"mistakes/a\.py, line 2"):
        build_program("mistakes/a.py", {"mistakes/a.py": b"def fit(x):\n    return +"})


def test_intake_imports_nothing_heavy():
    check = (
        "import sys, numgrade.intake.files, numgrade.intake.work;"
        "sys.exit(any(name in sys.modules for name in ('numpy', 'nbformat')))"
    )
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
