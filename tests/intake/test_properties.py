import ast
import json
import tempfile
from contextlib import suppress
from pathlib import Path

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from numgrade.errors import InputError
from numgrade.intake.files import read_files
from numgrade.parsing.recovery import parse
from numgrade.records.submission import Submission
from numgrade.records.suite import Written

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)

PIECES = [
    *"()[]{}:,=@%!?#\\\t\f\r\0'\" λ\ufeff",
    *["\n", "\n", "\n    ", '"""', "'''", "x", "fit", "def ", "def fit(x):", "class A:", "else:"],
    *["return ", "import ", "from . import *", "np.polyfit", "lambda ", "why = ", "global x"],
    *["%time ", "%%time", "%%bash", "# %%", "# ", "# Commented out IPython magic\n", "finally:"],
    *["get_ipython().run_cell_magic('time', '', '", "get_ipython().system('", "')", "try:"],
]
soup = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
json_values = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", "markdown"]) | soup,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["cell_type", "source", "outputs", "data", "image/png", "attachments"]),
            inner,
        )
    ),
    max_leaves=8,
)
name_pieces = ["..", ".", "/", "\\", "C:", "a", "A", "é", " ", ".py", "\n", "x" * 200, "/"]
names = st.lists(st.sampled_from(name_pieces), min_size=1, max_size=6).map("".join)

SOUND = [
    "import os, sys",
    "@a\n# why\n@b(1,\n2)\ndef f(x,\ny):\n    '''It's\ndef g(): (\n'''\n\n# aside\n    return x",
    "class A(\n    B,\n):\n\tdef f(self): pass\n\tx = 1",
    "try:\n    a\nexcept E:\n    b\nelse:\n    c\nfinally:\n    d",
    "if a: b\nelif c: d\nelse: e",
    "x = (a\n%b\n!= c)  # ) '",
    "x = a \\\n%b; y = '\\\n!ls'",
    "x = f'{a!r} (' + r'\\'['",
    "match x:\n    case [1]:\n        pass",
    "cd = ls -1",
]


def check_can_be_sent(work):
    assert (work.status == "graded") == bool(work.programs)
    assert work.programs or work.reason
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(work), type=type(work)) == work
    for module in work.programs[""].modules if work.programs else ():
        assert all(step.source in work.programs[""].sources for step in module.steps)


@seeded
@given(soup, soup)
def test_any_text_gives_a_status(take, notebook, first, second):
    extras = {"forbid": ("numpy.polyfit",), "written": (Written("why", 1, "", figure=True),)}
    check_can_be_sent(take({"ridge.py": first.encode(), "x.py": second.encode()}, **extras))
    check_can_be_sent(take({"ridge.ipynb": notebook(first, second)}, **extras))


@seeded
@given(json_values)
def test_any_json_gives_a_status(take, cells):
    check_can_be_sent(take({"ridge.ipynb": json.dumps({"cells": cells}).encode()}))


@seeded
@given(st.lists(st.sampled_from(SOUND), max_size=5))
def test_recovery_agrees_with_python_on_what_is_sound(statements):
    code = "\n".join(statements)
    parsed = parse(f"print 1\n{code}", "a.py")
    expected = ast.parse(f"\n{code}").body
    assert len(parsed.losses) == 1
    assert [ast.dump(node, include_attributes=True) for node in parsed.nodes] == [
        ast.dump(node, include_attributes=True) for node in expected
    ]


@seeded
@given(soup)
def test_no_damage_inside_one_function_costs_its_neighbours(take, notebook, damage):
    inside = damage.replace("\r", "").replace("\f", "").replace("\n", "\n    ")
    code = f"def before():\n    pass\ndef fit(x):\n    {inside}\n\ndef after():\n    pass\n"
    steps = take({"ridge.ipynb": notebook(code)}).programs[""].modules[0].steps
    assert {1, code.count("\n") - 1} <= {step.line for step in steps}


def unzip(data):
    with tempfile.TemporaryDirectory() as folder, suppress(InputError):
        path = Path(folder, "a.zip")
        path.write_bytes(data)
        return read_files(Submission("a", {"a.zip": path}))[0]
    return {}


@seeded
@given(st.lists(names, max_size=6))
def test_whatever_a_zip_names_can_be_written_inside_one_folder(zipped, listed):
    files = unzip(zipped(dict.fromkeys(["ridge.py", *listed], b"x = 1")))
    assert files["ridge.py"] == b"x = 1"
    with tempfile.TemporaryDirectory() as folder:
        for name in files:
            path = Path(folder, name).resolve()
            assert path.is_relative_to(Path(folder).resolve())
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)


@seeded
@given(st.dictionaries(st.integers(0, 119), st.integers(0, 255), min_size=1, max_size=3))
def test_a_corrupted_zip_never_gives_other_content(zipped, changes):
    data = bytearray(zipped({"ridge.py": b"x = 1234"}))
    for position, value in changes.items():
        data[position] = value
    assert set(unzip(data).values()) <= {b"x = 1234"}
