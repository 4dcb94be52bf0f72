"""Other libraries' values come back as they went, and forged records are refused."""

import contextlib
import datetime as dt
import subprocess
import sys
from fractions import Fraction
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import msgpack
from scipy import sparse

from numgrade.judge.show import show
from numgrade.judge.verdicts import judge_case
from numgrade.records.suite import Case, Question, Rule
from numgrade.wire.messages import Outcome
from numgrade.wire.values import WireError, native, pack, unpack
from tests.wire.samples import COLUMNS, frames, one_of_each

seeded = settings(derandomize=True, deadline=None, max_examples=60)


def sent(value):
    """As an input travels: through the compiler, which holds only records, to a program."""
    return unpack(pack(unpack(pack(value))), native)


@pytest.mark.parametrize("name", COLUMNS)
def test_each_kind_of_column_survives_as_values_as_an_index_and_when_empty(name):
    series = COLUMNS[name].rename(("a", 1))
    for part in (series, series[:0], series[::-1]):
        pd.testing.assert_series_equal(sent(part), part, check_exact=True)
    pd.testing.assert_index_equal(sent(pd.Index(series)), pd.Index(series))


@seeded
@given(frames())
def test_frames_survive(frame):
    for table in (frame, frame.set_axis(range(frame.shape[1]), axis=1), frame.iloc[:, :0]):
        pd.testing.assert_frame_equal(sent(table), table, check_exact=True)


def test_a_pivot_keeps_its_levels_and_a_calendar_its_frequency():
    days = pd.date_range("2024-03-30", periods=4, tz="Europe/Paris", name="day")
    table = pd.DataFrame({"k": list("abab"), "v": np.arange(4.0)}, days)
    pivot = table.pivot_table(index="day", columns="k", values=["v"])
    pd.testing.assert_frame_equal(sent(pivot), pivot, check_freq=False)
    assert sent(table).index.freq == days.freq


@pytest.mark.parametrize(
    "value",
    [
        Fraction(-(3**70), 7),
        np.float32(0.1),
        dt.date(1066, 10, 14),
        dt.datetime(2024, 2, 29, 1, 2, 3, 4),
        dt.datetime(2024, 7, 1, tzinfo=ZoneInfo("Asia/Kolkata")),
        dt.datetime(2024, 7, 1, tzinfo=dt.timezone(-dt.timedelta(hours=3))),
        dt.time(23, 59),
        dt.timedelta(days=-2, microseconds=5),
        np.datetime64("2024-02-29"),
        np.timedelta64(90, "m"),
        pd.Timestamp("2024-01-01 00:00:00.000000001", tz="America/New_York"),
        pd.Timedelta(-5, "ns"),
        pd.Period("2024Q3"),
        pd.Interval(pd.Timestamp("2024"), pd.Timestamp("2025"), "left"),
    ],
    ids=repr,
)
def test_single_values_keep_their_class(value):
    back = sent({value: [value]})
    assert back == {value: [value]}
    assert type(back[value][0]) is type(value)
    assert str(back[value][0]) == str(value)


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "dia", "lil", "dok", "bsr"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_a_sparse_matrix_keeps_its_class(layout, kind):
    matrix = getattr(sparse, f"{layout}_{kind}")(np.triu(np.arange(12, dtype="f4").reshape(3, 4)))
    back = sent(matrix)
    assert (type(back), back.dtype, (back != matrix).nnz) == (type(matrix), matrix.dtype, 0)


def test_a_huge_sparse_matrix_takes_only_its_entries():
    matrix = sparse.eye(200_000, format="csr")
    assert len(pack(matrix)) < 20 * matrix.nnz
    assert sent(matrix).shape == matrix.shape


def test_an_array_with_named_fields_keeps_them():
    table = np.array([("Ada", 1.5, 3), ("Bo", 2.5, 4)], [("name", "U3"), ("x", "f8"), ("n", "i4")])
    assert sent(table).dtype == table.dtype and sent(table).tolist() == table.tolist()


def test_tensors_keep_dtype_and_gradients():
    torch = pytest.importorskip("torch")
    for dtype in (torch.bool, torch.int64, torch.bfloat16, torch.float16, torch.complex64):
        tensor = (torch.arange(6).reshape(2, 3).T / 3).to(dtype)
        torch.testing.assert_close(sent(tensor), tensor, rtol=0, atol=0)
    weight = torch.nn.Parameter(torch.tensor([1.0, 2.0]))
    (weight**2).sum().backward()
    back = sent(weight)
    assert (type(back), back.is_leaf, back.grad.tolist()) == (type(weight), True, [2, 4])
    assert sent(2 * weight).requires_grad
    assert sent(torch.eye(3).to_sparse()).is_sparse


def test_jax_arrays_come_back_as_jax_arrays():
    jnp = pytest.importorskip("jax.numpy")
    for array in (jnp.arange(3), jnp.ones((2, 1), "bfloat16") / 3):
        back = sent(array)
        assert (type(back), back.dtype, back.tolist()) == (type(array), array.dtype, array.tolist())


def test_sympy_expressions_come_back_equal():
    sp = pytest.importorskip("sympy")
    x, n, f = sp.Symbol("x", positive=True), sp.Symbol("n", integer=True), sp.Function("f")
    for expression in (
        sp.sqrt(x) * sp.pi + sp.I / 3 - 0.1 * sp.E**n,
        sp.Piecewise((x, x < 1), (sp.oo, True)),
        sp.Eq(f(x).diff(x, 2), sp.Integral(f(x), (x, 0, 1))),
        sp.Sum(x**n / sp.factorial(n), (n, 0, sp.oo)),
        sp.Matrix([[x, 1], [0, sp.Symbol(r"\alpha_{1}")]]),
        sp.Interval.Ropen(0, 1),
        sp.Poly(x**2 + n, x),
        sp.Limit(1 / x, x, 0),
    ):
        assert sent(expression) == expression


@pytest.mark.parametrize(
    "node",
    [
        ("symbol", "__import__('os').getpid()"),
        ("function", "exec", 0),
        ("apply", "sympify", 0),
        ("apply", "Add", 1),
        ("constant", "__class__"),
    ],
)
def test_a_forged_expression_is_never_run(node):
    pytest.importorskip("sympy")
    nodes = msgpack.decode(pack((("symbol", "x"), node)))
    with pytest.raises(WireError):
        unpack(msgpack.encode(["symbolic", nodes, "x"]), native)


def _slots(plain):
    for index, item in enumerate(plain):
        yield plain, index
        if isinstance(item, list):
            yield from _slots(item)


JUNK = [None, -1, 0, 2**62, 1.5, "", "torch", ["list", []], ["tuple", []], ["dict", [], []]]
JUNK += [msgpack.decode(pack(v)) for v in (np.zeros(0), np.eye(2), np.array(["a"]), {"x": 1})]


@settings(seeded, max_examples=1500)
@given(st.data())
def test_a_record_with_any_one_field_forged_is_refused_or_judged(data):
    expected = data.draw(st.sampled_from(one_of_each()))
    plain = [msgpack.decode(data.draw(st.sampled_from([expected, *one_of_each()])))]
    holder, index = data.draw(st.sampled_from(list(_slots(plain))))
    holder[index] = data.draw(st.sampled_from(JUNK))
    forged = msgpack.encode(plain[0])
    rule = Rule(any_order=data.draw(st.booleans()))
    case = Case("c", False, inputs=pack({}), expected=expected, rule=rule)
    judged = judge_case(Question("q", 1), case, Outcome(forged), {})
    assert judged.passed or judged.result.message or judged.result.verdict == "crashed"
    with contextlib.suppress(WireError):
        assert len(show(unpack(forged))) < 2000


def test_no_codec_imports_its_library_to_judge_a_value(tmp_path):
    (tmp_path / "values").write_bytes(msgpack.encode(one_of_each()))
    script = """
import sys, msgspec
from numgrade.judge.compare import compare
from numgrade.records.suite import Rule
from numgrade.wire.values import unpack
for data in msgspec.msgpack.decode(open("values", "rb").read()):
    assert compare(unpack(data), unpack(data), Rule()).close
print(sorted({"pandas", "scipy", "sympy", "torch", "matplotlib"} & sys.modules.keys()))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True)
    assert done.stdout.strip() == b"[]", done.stderr


def test_a_seaborn_grid_is_its_figure():
    grid = pytest.importorskip("seaborn").relplot(x=[1.0, 2.0], y=[3.0, 5.0])
    assert pack(grid) == pack(grid.figure) != pack(None)
