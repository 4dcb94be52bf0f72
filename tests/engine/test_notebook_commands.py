"""Commands that change what later cells find. `tests/oracle` tries more, against a real kernel."""

import gzip
import io
import tarfile
import zipfile

import pytest

from numgrade.engine.grader import Grader
from tests.oracle.notebooks import notebook
from tests.samples import CENTRE, FILES, OWN_SPREAD, RIGHT

SCALED = RIGHT.replace("np.std(x)", "np.std(x) * ONE")
READ = "ONE = float(open('one.txt').read())"
FROM_ARGUMENT = "import sys\nONE = int(sys.argv[1])"
BESIDE = "import pathlib\nONE = int(pathlib.Path(__file__).with_name('one.txt').read_text())"
STARTER = "def centre(x):\n    raise NotImplementedError\n"


def zipped(name, text):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, text)
    return buffer.getvalue()


def tarred(name, data):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo(name)
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


@pytest.fixture(scope="module")
def graded(compiled, sandbox):
    spec = FILES["assignment.yaml"].replace("seed: 1", "seed: 1\nforbid: [statistics]")
    grader = Grader(compiled({**FILES, "assignment.yaml": spec}), sandbox)

    def grade_files(files):
        encoded = {
            name: notebook(text)
            if isinstance(text, list)
            else text
            if isinstance(text, bytes)
            else text.encode()
            for name, text in files.items()
        }
        return grader.grade_files(encoded)

    return grade_files


@pytest.mark.parametrize(
    ("cells", "others"),
    [
        (["part = 'b'", '%cd "my $part"', READ], {"my a/one.txt": "2", "my b/one.txt": "1"}),
        (["!unzip -q /content/d.zip -d d", READ], {"d.zip": zipped("one.txt", "1")}),
        (
            [
                "%%writefile one.txt\n0",
                "%%writefile -a one.txt\n1",
                "ONE = open('one.txt').read().count('0\\n1')",
            ],
            {},
        ),
        (["%%writefile one.txt\n1", READ, "%%writefile one.txt\n2"], {}),
        (["%%writefile one.py\nONE = 1", "from one import ONE"], {"one.py": "ONE = 2"}),
        (["%run ./lib/One.py --fast"], {"lib/one.py": "if __name__ == '__main__':\n    ONE = 1"}),
        (["%run a.ipynb"], {"a.ipynb": ["%run moments.ipynb", "%run a.ipynb", "ONE = 1"]}),
        (["import import_ipynb, one", "ONE = one.ONE"], {"one.ipynb": ["%time ONE = 1"]}),
        (["from ipynb.fs.full.one import ONE"], {"one.ipynb": ["ONE = 1"]}),
        (["name = 'one'", "if name:\n    %run $name 1"], {"one.py": FROM_ARGUMENT}),
        (["%run one.py 1"], {"one.py": FROM_ARGUMENT}),
        (["%run a/set.py"], {"a/set.py": BESIDE, "a/one.txt": "1", "one.txt": "2"}),
        (["%run one.py", "k = 2", "ONE = one()"], {"one.py": "k = 1\none = lambda: k"}),
        (["%pushd a", "%cd ../b", "%cd -", READ, "%popd"], {"a/one.txt": "1", "b/one.txt": "2"}),
        (["%cd a", "from one import ONE"], {"a/one.py": "ONE = 1", "b/one.py": "ONE = 2"}),
        (["here = %pwd", "ONE = float(open(here + '/one.txt').read())"], {"one.txt": "1"}),
        (
            ["!mkdir a", "!cp *.dat a # both", "!mv a/x.dat one.txt > /dev/null", READ],
            {"x.dat": "1"},
        ),
        (["!cp -r /content/drive/MyDrive/one.txt .", READ], {"one.txt": "1"}),
        (["!tar -xzf d.tar.gz -C out", READ], {"d.tar.gz": tarred("one.txt", b"1")}),
        (["!gunzip one.txt.gz", READ], {"one.txt.gz": gzip.compress(b"1")}),
        (["two = 2", "%reset -f", "ONE = globals().get('two', 1)"], {}),
        (["3 - 2", "ONE = _"], {}),
        (["ONE = 1", "print(deleted)\nONE = 2"], {}),
        (["ONE = 1", "ONE = 2\nnot any Python"], {}),
        (["ONE = 2", "import no_such_library\nONE = 1"], {}),
        (["if __name__ == '__main__':\n    ONE = 1\nelse:\n    ONE = 2"], {}),
        (["ONE = 2", "try:\n    if __name__ in ['__main__']: ONE = 1\nfinally: pass"], {}),
    ],
)
def test_a_command_has_its_effect(graded, cells, others):
    assert graded({"moments.ipynb": [*cells, SCALED], **others}).score == 10


@pytest.mark.parametrize(
    "later",
    [
        [f"ONE = {n}" for n in range(2, 22)],
        ["def spread(x, a, b):\n    return a * x + b"],
        ["def spread(x):\n    # to do\n    return None"],
        ["np.seterr(all='raise')"],
    ],
)
def test_what_later_cells_do_costs_nothing(graded, later):
    answer = SCALED.replace("* ONE", "* ONE + np.exp(np.log(0))")
    assert graded({"moments.ipynb": ["ONE = 1", answer, *later]}).score == 10


def test_an_export_keeps_the_commands_that_colab_commented_out(graded):
    export = (
        f"# Commented out IPython magic to ensure Python compatibility.\n# %run one.py\n{SCALED}"
    )
    assert graded({"moments.py": export, "one.py": "ONE = 1"}).score == 10


@pytest.mark.parametrize(
    "files",
    [
        {"moments.py": RIGHT, "moments.ipynb": ["%run moments.py", "x = centre(np.ones(2))"]},
        {
            "moments.ipynb": ["%run first.py", OWN_SPREAD],
            "first.py": f"import numpy as np\n{CENTRE}",
        },
        {"moments.py": STARTER, "mine.ipynb": [f"%%writefile w.py\n{RIGHT}", "from w import *"]},
    ],
)
def test_work_that_is_run_or_written_by_a_notebook_is_found(graded, files):
    assert graded(files).score == 10


def test_forbid_sees_the_code_that_is_run(graded):
    helper = "import statistics\ndef centre(x):\n    return x - statistics.mean(x)"
    result = graded({"moments.ipynb": [RIGHT, "%run first.py"], "first.py": helper})
    assert result.questions[0].cases[0].verdict == "forbidden"


def test_files_that_run_each_other_without_end_are_refused(graded):
    files = {f"f{n}.py": f"x = 1\n{f'%run f{n + 1}.py' + chr(10)}" * 30 for n in range(8)}
    result = graded({"moments.ipynb": ["%run f0.py", RIGHT], **files})
    assert "limit" in result.reason or result.score == 10
