"""The other ways to confine, and the self-test that guards them all."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest

import numgrade
from numgrade.errors import GraderError
from numgrade.sandbox.pool import Sandbox
from numgrade.sandbox.selftest import confined, self_test
from numgrade.templating import TEMPLATES
from tests.samples import FILES, RIGHT, with_centre

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forces other platforms' paths")
NOBODY = 65534


def test_the_self_test_fails_without_walls():
    with Sandbox() as sandbox, pytest.raises(GraderError) as caught:
        self_test(sandbox, [])
    for fault in ("can read", "can write outside", "can use the network", "--unconfined"):
        assert fault in str(caught.value)


def test_a_course_inside_the_library_folders_is_refused():
    with pytest.raises(GraderError, match="can read"):
        confined([Path(sysconfig.get_path("purelib"))])


def test_batch_refuses_when_the_self_test_fails(grade, write, gradebook, tmp_path):
    write(tmp_path, {**{f"a/{name}": text for name, text in FILES.items()}, "class/s1.py": RIGHT})
    command = ("batch", "a", "class", "--out", "out")
    env = {"NUMGRADE_SANDBOX": "limits"}
    assert "self-test failed" in grade(*command, cwd=tmp_path, env=env, code=3).stderr
    assert not (tmp_path / "out/gradebook.csv").exists()
    grade(*command, "--unconfined", cwd=tmp_path, env=env)
    assert gradebook(tmp_path / "out")["s1"]["score"] == "10"


@pytest.mark.parametrize("mode", ["limits", "landlock", "nono"])
def test_a_fresh_interpreter_per_submission_gives_the_same_results(
    compiled, submit, monkeypatch, mode
):
    suite = compiled(FILES)
    monkeypatch.setenv("NUMGRADE_NO_FORK", "1")
    with Sandbox(mode) as sandbox:
        if mode != "limits":
            self_test(sandbox, [Path(__file__)])
        assert submit(suite, "print('noise')\n" + RIGHT, sandbox)[0].score == 10
        questions = submit(suite, with_centre("while True: pass"), sandbox)[1]
    assert questions["centre"].cases[0].verdict == "out of time"
    assert questions["spread"].passed


@pytest.fixture(scope="module")
def public_python():
    """Runs `grade` on a copy of this Python that any user can read."""
    if os.geteuid() != 0:
        pytest.skip("needs root, to become other users")
    home = Path(tempfile.mkdtemp())
    home.chmod(0o755)
    library = home / Path(sysconfig.get_path("stdlib")).relative_to(sys.base_prefix)
    unused = shutil.ignore_patterns("site-packages", "test", "idlelib", "config-*")
    shutil.copytree(sysconfig.get_path("stdlib"), library, ignore=unused)
    for shared in Path(sys.base_prefix, "lib").glob("libpython*.so*"):
        shutil.copy(shared, home / "lib")
    (home / "bin").mkdir()
    python = shutil.copy(Path(sys.executable).resolve(), home / "bin")
    shutil.copytree(Path(numgrade.__file__).parent, home / "code/numgrade")
    shutil.copytree(TEMPLATES, home / "code/numgrade/templates", dirs_exist_ok=True)
    packages = home / "site-packages"
    packages.mkdir()
    wanted = "numpy msgspec yaml click jinja2 markupsafe chardet psutil landlock pyseccomp"
    wanted += " markdown_it mdit_py_plugins mdurl"
    for name in wanted.split():
        for path in Path(site.getsitepackages()[0]).glob(f"{name}*"):
            (shutil.copytree if path.is_dir() else shutil.copy)(path, packages / path.name)
    for path in Path(site.getsitepackages()[0]).glob("*__mypyc*"):
        shutil.copy(path, packages)
    env = {"PYTHONPATH": f"{home / 'code'}:{packages}", "LD_LIBRARY_PATH": str(home / "lib")}

    def run(*arguments, user=0, **more):
        command = [python, "-m", "numgrade", *arguments]
        return subprocess.run(
            command,
            cwd=home,
            env=env | more,
            user=user,
            capture_output=True,
            text=True,
            timeout=120,
        )

    yield home, run
    shutil.rmtree(home)


def class_in(folder, write):
    spy = with_centre(f"open({str(folder / 'a/moments.py')!r})\nreturn x - x.mean()")
    shut = "import os\nos.mkdir('shut', 0)\n" + RIGHT
    files = {f"a/{name}": text for name, text in FILES.items()}
    write(folder, {**files, "class/right.py": shut, "class/spy.py": spy})
    return ("batch", folder / "a", folder / "class", "--out", folder / "out")


def test_an_ordinary_user_gets_the_same_protection(public_python, write, gradebook):
    home, run = public_python
    command = class_in(home / "user", write)
    os.chown(home / "user", NOBODY, NOBODY)
    done = run(*command, user=NOBODY, TMPDIR=str(home / "user"))
    assert done.returncode == 0, done.stderr
    rows = gradebook(home / "user/out")
    assert (rows["right"]["score"], rows["spy"]["score"]) == ("10", "6")
    assert not list((home / "user").glob("numgrade-*"))


def test_without_landlock_an_unprivileged_uid_and_file_modes_do_the_work(
    public_python, write, gradebook
):
    home, run = public_python
    command = class_in(home / "uid", write)
    litter = Path("/tmp", f"{home.name}-litter")
    littering = f"import os\nassert os.getuid()\nopen({str(litter)!r}, 'w')\nreturn x - x.mean()"
    write(home / "uid", {"class/litter.py": with_centre(littering)})
    refused = run(*command, NUMGRADE_SANDBOX="uid")
    assert refused.returncode == 3
    assert "chmod 700" in refused.stderr

    (home / "uid").chmod(0o700)
    done = run(*command, NUMGRADE_SANDBOX="uid")
    assert done.returncode == 0, done.stderr
    rows = gradebook(home / "uid/out")
    assert (rows["right"]["score"], rows["spy"]["score"]) == ("10", "6")
    assert rows["litter"]["score"] == "10"
    assert not litter.exists()


def test_grade_local_needs_nothing_that_windows_lacks(grade, compiled, write, tmp_path):
    lacking = """
        import os, select, socket, sys
        del os.fork, os.sched_getaffinity, select.poll, socket.send_fds
        sys.modules.update(dict.fromkeys(["termios", "landlock", "pyseccomp"]))
    """
    write(tmp_path, {"windows/sitecustomize.py": lacking})
    source = with_centre("while True: pass")
    write(
        tmp_path / "work", {"suite.numgrade": compiled(FILES).public().dump(), "moments.py": source}
    )
    env = {
        "PYTHONPATH": str(tmp_path / "windows"),
        "NUMGRADE_NO_FORK": "1",
        "NUMGRADE_SANDBOX": "limits",
    }
    done = grade("local", "--json", cwd=tmp_path / "work", env=env, code=1)
    centre, spread = json.loads(done.stdout)["questions"]
    assert (centre["cases"][0]["verdict"], spread["passed"]) == ("out of time", True)
