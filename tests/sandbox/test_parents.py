"""Warm parents: their clones and their rehearsals."""

import subprocess
import sys

import psutil

from numgrade.sandbox import interpreter
from numgrade.sandbox.pool import Sandbox
from tests.samples import FILES, RIGHT, with_centre

REHEARSE = """
import psutil
from numgrade.confined import habitat, rehearsal
habitat.prepare()
me = psutil.Process()
for modules, body in rehearsal.PROGRAMS.items():
    habitat.preload(modules)
    held = me.num_fds(), me.num_threads()
    assert rehearsal.perform(body) is None, modules
    assert held == (me.num_fds(), me.num_threads()), modules
import matplotlib.pyplot as plt
assert not plt.get_fignums()
"""


def test_rehearsals_run_and_leave_nothing_open_for_children_to_share(tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", REHEARSE],
        cwd=tmp_path,
        env=interpreter.environment(),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr


def test_a_clone_adds_nothing_to_its_origin_and_outlives_it(compiled, submit, sandbox):
    suite = compiled(FILES)
    source = with_centre("print('pdb' in sys.modules, os.getppid())")

    def seen(opening, within):
        return submit(suite, opening + source, within)[1]["centre"].cases[0].output.split()

    with Sandbox(sandbox.mode) as own:
        loaded, clone = seen("import pdb\n", own)
        plain, origin = seen("", own)
        assert (loaded, plain) == ("True", "False")
        assert psutil.Process(int(clone)).ppid() == int(origin)
        psutil.Process(int(origin)).kill()
        assert submit(suite, f"import pdb\n{RIGHT}", own)[0].passed
        assert submit(suite, f"import pytest\n{RIGHT}", own)[0].passed
