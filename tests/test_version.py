import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import numgrade


@pytest.mark.parametrize("module", ["text.py", "judge/compare.py"])
def test_a_change_to_any_module_changes_the_graders_version(tmp_path, module):
    shutil.copytree(Path(numgrade.__file__).parent, tmp_path / "numgrade")
    code = "from numgrade.version import grader_version; print(grader_version())"

    def version():
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)

    before = version()
    with open(tmp_path / "numgrade" / module, "a", encoding="utf-8") as file:
        file.write("# changed\n")
    assert version() != before
