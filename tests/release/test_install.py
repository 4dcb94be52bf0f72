"""A student's real install, in environments that a course has set up. Needs a package index."""

import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import PathDistribution

import pytest
from packaging.requirements import Requirement

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses POSIX paths")
OLDEST_NUMPY = {10: "1.23.5", 11: "1.23.5", 12: "1.26.0"}.get(sys.version_info.minor)
ASSIGNMENT = {
    "f.py": "import numpy as np\ndef f(x):\n    return np.cumsum(x)\n",
    "assignment.yaml": """
        title: Small
        reference: f.py
        questions:
          f:
            points: 1
            public: {one: {x: "np.arange(3.0)"}}
            hidden: {two: {x: "np.ones(4)"}}
            mistakes: [{like: f(x) + 1, hint: "Start at $x_0$."}]
    """,
}


@pytest.fixture(scope="module")
def handed_out(tmp_path_factory, write, grade):
    home = tmp_path_factory.mktemp("install")
    grade("build", write(home / "small", ASSIGNMENT), "--out", home, "--notebook")
    return home / "small.zip"


def run(*command, cwd=None, code=0, **variables):
    # pip reads PIP_NO_COMPILE as the value of its `compile` option.
    environment = os.environ | {"PYTHONPATH": "", "PIP_NO_COMPILE": "0"} | variables
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.mark.skipif(not OLDEST_NUMPY, reason="no old NumPy has a wheel for this Python")
def test_few_packages_are_installed_and_an_old_numpy_stays(handed_out, tmp_path):
    python, grade = tmp_path / "venv/bin/python", tmp_path / "venv/bin/grade"
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    run(sys.executable, "-m", "pip", "--python", python, "install", "pip", f"numpy=={OLDEST_NUMPY}")
    shutil.unpack_archive(handed_out, tmp_path)
    folder = tmp_path / "small"
    run(python, "small/install_checker.py", cwd=tmp_path)
    listed = json.loads(run(python, "-m", "pip", "list", "--format=json", "--exclude=pip"))
    versions = {package["name"]: package["version"] for package in listed}
    assert versions["numpy"] == OLDEST_NUMPY and "scipy" in versions
    assert len(versions.keys() - {"tomli", "exceptiongroup", "typing_extensions"}) < 20

    (folder / "f.py").write_text("import numpy as np\ndef f(x):\n    return np.cumsum(x) + 1\n")
    assert "Start at" in run(grade, "local", "--html", cwd=folder, code=1)
    assert "<math" in (folder / "feedback.html").read_text(encoding="utf-8")
    (folder / "f.py").write_text(ASSIGNMENT["f.py"])
    assert "1 passed" in run(python, "-m", "pytest", cwd=folder)
    assert "Packed f.py." in run(grade, "pack", cwd=folder)
    assert "pack" in run(grade, "--help")
    assert "staff install numgrade" in run(grade, "verify", ".", cwd=folder, code=3)


def test_the_wheel_asks_a_mac_for_no_sandbox(handed_out, tmp_path):
    shutil.unpack_archive(handed_out, tmp_path)
    shutil.unpack_archive(next(tmp_path.glob("small/*.whl")), tmp_path / "wheel", "zip")
    required = [*map(Requirement, PathDistribution(next(tmp_path.glob("wheel/*-info"))).requires)]

    def on_a_mac(extra):
        mac = {"sys_platform": "darwin", "extra": extra}
        return {r.name for r in required if not r.marker or r.marker.evaluate(mac)}

    assert "nono-py" in on_a_mac("staff") - on_a_mac("")


def test_the_setup_cell_works_the_first_time_that_pip_uses_the_users_folder(
    handed_out, members, tmp_path
):
    notebook = json.loads(members(handed_out)["small/f.ipynb"])
    [cell] = (text for c in notebook["cells"] if "install_" in (text := "".join(c["source"])))
    shutil.copy(handed_out, tmp_path)
    # Only an environment that sees the system's packages has a user's folder.
    run(sys.executable, "-m", "venv", "--without-pip", "--system-site-packages", tmp_path / "hub")
    python, home = tmp_path / "hub/bin/python", str(tmp_path / "home")
    run(sys.executable, "-m", "pip", "--python", python, "install", "pip")
    code = f"{cell}\nprint(grade_check.__code__.co_filename)"
    shown = run(python, "-c", code, cwd=tmp_path, PIP_USER="1", PYTHONUSERBASE=home)
    assert "The checker is ready." in shown and home in shown
