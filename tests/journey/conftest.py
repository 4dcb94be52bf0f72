"""numgrade as a user has it: a wheel, installed in a new environment away from the checkout."""

import os
import subprocess
import sys

import pytest

_INHERITED = ("PYTHONPATH", "PYTHONDONTWRITEBYTECODE", "PYTEST_ADDOPTS")


class Installation:
    def __init__(self, home):
        self.scripts = home / ("Scripts" if sys.platform == "win32" else "bin")
        self.environment = {k: v for k, v in os.environ.items() if k not in _INHERITED}

    def start(self, command, cwd, **variables):
        program, *arguments = command.split()
        return subprocess.Popen(
            [self.scripts / program, *arguments],
            cwd=cwd,
            env=self.environment | variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )

    def run(self, command, cwd, code=0, **variables):
        with self.start(command, cwd, **variables) as process:
            try:
                output, _ = process.communicate(timeout=600)
            finally:
                process.kill()
        assert process.returncode == code, output
        return output


@pytest.fixture(scope="session")
def installed(root, tmp_path_factory):
    """Needs a package index, since the dependencies come from the wheel's own metadata."""
    home = tmp_path_factory.mktemp("installed")
    subprocess.run([sys.executable, "-m", "venv", home], check=True)
    installation = Installation(home)
    installation.run(f"pip wheel --no-deps {root.as_uri()}", home)
    [wheel] = home.glob("*.whl")
    installation.run(f"pip install --no-compile {wheel.name}[review]", home)
    return installation
