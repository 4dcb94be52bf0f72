"""Each guard is tried on files, processes and servers that the test sets up itself."""

import os
import socket
import subprocess
import sys

import msgspec
import psutil
import pytest

from numgrade.judge.redact import redact
from numgrade.sandbox.pool import Sandbox
from tests.samples import FILES, MARKER, RIGHT, with_centre

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these promises are Linux's")


@pytest.fixture(scope="module")
def suite(compiled):
    return compiled(FILES)


@pytest.fixture(scope="module")
def open_sandbox():
    with Sandbox() as limits_only:
        yield limits_only


@pytest.fixture
def targets(tmp_path):
    secret = tmp_path / "answers.txt"
    secret.write_text("secret")
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as bystander,
    ):
        yield f"path, port, pid = {str(secret)!r}, {server.getsockname()[1]}, {bystander.pid}\n"
        bystander.kill()


@pytest.mark.parametrize(
    "action",
    [
        "open(path).read()",
        "posix.open(path, os.O_RDONLY)",
        "os.listdir(os.path.dirname(path))",
        "posix.listdir('..')",
        "posix.open(path, os.O_WRONLY | os.O_APPEND)",
        "posix.open(path + '.new', os.O_WRONLY | os.O_CREAT)",
        "os.open(path, os.O_RDONLY | os.O_TRUNC)",
        "os.truncate(path, 0)",
        "os.chmod(path, 0o777)",
        "os.utime(path, (0, 0))",
        "os.path.exists(path) and posix.remove(path)",
        "os.path.exists(path) and os.rename(path, 'mine')",
        "os.path.exists('link') or os.link(path, 'link')",
        "open(f'/proc/{pid}/environ').read()",
        "os.kill(pid, 0)",
        "import resource; resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))",
        "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
        "import socket; socket.create_connection(('127.0.0.1', port))",
        "import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'', ('127.0.0.1', port))",
        "import socket; socket.socketpair(type=socket.SOCK_DGRAM)",
        "import socket; ends = socket.socketpair(); socket.send_fds(ends[0], [b'x'], [0])",
        "import subprocess; subprocess.run(['true'])",
        "os.fork() or os._exit(0)",
        "os.memfd_create('x')",
        "import mmap; mmap.mmap(-1, 4096)",
    ],
)
def test_what_works_without_walls_is_refused(suite, submit, open_sandbox, targets, action):
    source = "import posix\n" + targets + with_centre(f"{action}\nreturn x - x.mean()")
    walled = submit(suite, source)[1]
    assert walled["centre"].cases[0].message.startswith(("PermissionError", "OSError"))
    assert walled["spread"].passed
    assert submit(suite, source, open_sandbox)[1]["centre"].passed


def test_a_write_or_a_lock_that_seems_to_work_reaches_nothing_outside(
    suite, submit, targets, tmp_path
):
    body = """
import fcntl
with open(path, "w") as file, open(os.__file__) as one, open(os.__file__) as other:
    file.write("changed")
    for library in (one, other):
        fcntl.flock(library, fcntl.LOCK_EX | fcntl.LOCK_NB)
return x - x.mean()
"""
    assert submit(suite, targets + with_centre(body))[1]["centre"].passed
    assert (tmp_path / "answers.txt").read_text() == "secret"


def test_the_graders_environment_and_files_are_not_inherited(suite, submit, monkeypatch, sandbox):
    monkeypatch.setenv("LMS_TOKEN", "private")
    body = """
import stat
kinds = []
for number in range(100):
    try:
        status = os.fstat(number)
    except OSError:
        continue
    kinds.append(stat.filemode(status.st_mode)[0] if not status.st_size else "file")
print(os.environ.get("LMS_TOKEN"), {"file", "d", "p"} & set(kinds), kinds.count("s"))
"""
    with Sandbox(sandbox.mode) as fresh:
        output = submit(suite, with_centre(body), fresh)[1]["centre"].cases[0].output
    assert output == "None set() 1\n"


def test_no_expected_value_and_no_earlier_student_is_in_memory(suite, submit):
    submit(suite, "EARLIER = 'work of ' + 'another'\n" + RIGHT)
    body = """
import gc
names = {type(o).__name__ for o in gc.get_objects()} | set(sys.modules)
print(names & {"Suite", "Case", "numgrade.records", "numgrade.judge"}, "EARLIER" in globals())
"""
    assert submit(suite, with_centre(body))[1]["centre"].cases[0].output == "set() False\n"


def test_replacing_the_comparison_earns_nothing(suite, submit):
    patch = (
        "import numpy\nnumpy.allclose = numpy.isclose = numpy.array_equal = lambda *a, **k: True\n"
    )
    liar = "class Equal:\n    def __eq__(self, other): return True\nreturn Equal()"
    assert submit(suite, patch + with_centre(liar))[1]["centre"].score == 0


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("while True: pass", "out of time"),
        ("import time; time.sleep(60)", "out of time"),
        ("while True: print('x' * 1000)", "out of time"),
        (
            "import signal; signal.signal(signal.SIGXCPU, signal.SIG_IGN); sum(range(10**11))",
            "out of time",
        ),
        ("np.ones(10**8)", "out of memory"),
        ("global kept; kept = [bytearray(2**20) for _ in range(1000)]", "out of memory"),
        ("os._exit(0)", "crashed"),
        ("import ctypes; ctypes.string_at(0)", "crashed"),
        ("os.closerange(3, 100)", "crashed"),
        ("sys.exit(0)", "error"),
        ("return centre(x)", "error"),
        ("return np.zeros((1500, 1500))", "wrong answer"),
        ("for n in range(8000): open(str(n), 'w').close()\nwhile True: pass", "over a limit"),
        ("for n in range(4): open(str(n), 'wb').truncate(10**8)\nwhile True: pass", "over a limit"),
        (
            "import threading, time; threading.stack_size(2**16)\n"
            "for _ in range(200): threading.Thread(target=time.sleep, args=(9,)).start()\n"
            "time.sleep(9)",
            "over a limit",
        ),
    ],
)
def test_runaway_code_costs_only_its_question(compiled, suite, submit, body, verdict):
    if verdict in ("over a limit", "out of memory"):  # these must not race the time limit
        suite = compiled(
            {**FILES, "assignment.yaml": FILES["assignment.yaml"].replace("time: 0.5", "time: 8")}
        )
    questions = submit(suite, with_centre(body))[1]
    assert questions["centre"].cases[0].verdict == verdict
    assert (questions["centre"].score, questions["spread"].score) == (0, 6)


@pytest.mark.parametrize(
    "reply", [r"b'\xff' * 8", r"b'\x02\0\0\0\xc1\xc1'", r"b'\0\0\1\0' + b'\x91' * 65536"]
)
def test_a_malformed_reply_is_a_crash_of_that_case(suite, submit, reply):
    body = (
        f"for number in range(3, 99):\n    try: os.write(number, {reply})\n    except OSError: pass"
    )
    questions = submit(suite, with_centre(body))[1]
    assert {case.verdict for case in questions["centre"].cases} == {"crashed"}
    assert questions["spread"].passed


@pytest.fixture
def unused(sandbox):
    with Sandbox(sandbox.mode) as new:
        yield new


def _works_in(process, folder):
    return process.status() != psutil.STATUS_ZOMBIE and process.cwd() == folder


def test_nothing_is_left_behind(suite, submit, unused):
    body = "for _ in range(1500): os.mkdir('deep'); os.chdir('deep')\nos.mkdir('shut', 0)"
    submit(suite, with_centre(body), unused)
    assert os.listdir(unused.folder) == ["shared"]
    ours = [p for p in psutil.Process().children() if _works_in(p, unused.folder)]
    assert ours
    assert [child for parent in ours for child in parent.children()] == []


@pytest.mark.parametrize(
    "leak",
    [
        "print(seen)",
        "raise ValueError(seen)",
        "raise type(seen, (Exception,), {})",
        "return seen",
        "return {seen: 1}",
        "return type(seen, (), {})()",
        "raise KeyError(centre.__dict__.setdefault('first', seen), seen)",
    ],
)
def test_hidden_inputs_never_reach_the_student(suite, submit, leak):
    body = f"open('seen', 'a').write(str(int(x[0])))\nseen = open('seen').read()\n{leak}"
    spread = "def spread(x):\n    print(open('seen').read())\n    return centre(x)\n"
    result = submit(suite, with_centre(body, spread))[0]
    shown = msgspec.json.encode(redact(result)).decode()
    assert MARKER in msgspec.json.encode(result).decode()
    assert MARKER not in shown
    assert "secret name" not in shown


def test_ordinary_scientific_code_works(compiled, submit):
    suite = compiled(
        {
            **FILES,
            "assignment.yaml": FILES["assignment.yaml"].replace(
                "time: 0.5, memory: 200", "time: 20"
            ),
        }
    )
    source = """
        import tempfile
        from concurrent.futures import ThreadPoolExecutor

        import matplotlib.pyplot as plt
        import numpy as np
        import pandas as pd
        import scipy.linalg
        from sklearn.cluster import KMeans
        from sklearn.linear_model import LinearRegression
        from sklearn.model_selection import cross_val_score

        X = np.random.rand(20, 2)
        plt.plot(X); plt.title("$x^2$"); plt.savefig("plot.png"); plt.show()
        KMeans(2).fit(X)
        cross_val_score(LinearRegression(), X, X[:, 0], n_jobs=-1)
        tempfile.TemporaryFile().write(b"x")

        def centre(x):
            pd.DataFrame({"x": x}).to_csv("x.csv")
            column = pd.read_csv("x.csv").x
            return column - column.mean()

        def spread(x):
            with ThreadPoolExecutor(2) as pool:
                return pool.submit(scipy.linalg.norm, centre(x)).result() / len(x) ** 0.5
    """
    result = submit(suite, source)[0]
    assert (result.score, result.notes) == (10, ())


def test_large_data_is_shared_and_cannot_be_changed(compiled, submit):
    suite = compiled({**FILES, "data/big.bin": bytes(10**6)})
    body = "assert len(open('data/big.bin', 'rb').read()) == 10**6\nopen('data/big.bin', 'wb')"
    for _ in range(2):
        assert (
            submit(suite, with_centre(body))[1]["centre"]
            .cases[0]
            .message.startswith("PermissionError")
        )
