import contextlib
from collections import OrderedDict, namedtuple
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from msgspec import msgpack

from numgrade.judge.show import show
from numgrade.wire.messages import Call, Outcome, frame, pieces
from numgrade.wire.values import Opaque, WireError, native, pack, unpack

seeded = settings(derandomize=True, deadline=None, max_examples=200)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()
nested = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.lists(inner, max_size=4).map(tuple)
        | st.dictionaries(scalars, inner, max_size=4)
        | st.sets(scalars, max_size=4)
    ),
    max_leaves=12,
)
tags = st.sampled_from(
    ["array", "matrix", "list", "tuple", "dict", "set", "table", "objects", "int", "opaque", "<f8"]
)
forged = st.recursive(
    tags
    | st.integers(-3, 2**62)
    | st.none()
    | st.binary(max_size=16).map(lambda b: msgpack.Ext(0, b)),
    lambda inner: (
        st.tuples(tags, st.lists(inner, max_size=3)).map(lambda t: [t[0], *t[1]])
        | st.lists(inner, max_size=3)
    ),
    max_leaves=12,
)


@seeded
@given(nested)
def test_plain_values_come_back_as_they_went(value):
    back = unpack(pack(value))
    assert back == value
    assert type(back) is type(value)


@seeded
@given(
    arrays.arrays(
        st.sampled_from(["?", "i1", "u8", ">i4", "f4", ">f8", "c16"]),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_arrays_keep_shape_and_values_and_can_be_changed(array):
    back = unpack(pack(array.T))
    np.testing.assert_array_equal(back, array.T)
    assert back.shape == array.T.shape
    assert back.flags.writeable


@seeded
@given(st.binary(max_size=40) | forged.map(msgpack.encode))
def test_any_bytes_give_a_value_that_can_be_shown_or_a_wire_error(data):
    with contextlib.suppress(WireError):
        assert len(show(unpack(data))) < 2000


@pytest.mark.parametrize(
    ("value", "plain"),
    [
        (np.float32(0.5), 0.5),
        (np.int8(3), 3),
        (np.bool_(True), True),
        (Decimal("0.5"), 0.5),
        (range(2), [0, 1]),
        (map(abs, [-1]), [1]),
        (OrderedDict(a=1), {"a": 1}),
        (namedtuple("Pair", "a b")(1, 2), (1, 2)),
        (3**500, 3**500),
        (object(), Opaque("object")),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_types_become_their_plain_kin(value, plain):
    assert unpack(pack(value)) == plain


def test_a_list_that_holds_itself_is_cut_off():
    loop = []
    loop.append(loop)
    assert b"nested too deeply" in pack(loop)


@pytest.mark.parametrize(
    "plain",
    [
        ["array", "|O", [1], msgpack.Ext(0, bytes(8))],
        ["array", "<f8", [10**9], msgpack.Ext(0, bytes(8))],
        ["array", "<f8", [10**9, 0], msgpack.Ext(0, b"")],
        ["set", [["int", hex(k * (2**61 - 1))] for k in range(500)]],
        ["table", None, ["list", []], 1],
    ],
    ids=["pointers", "false size", "empty rows", "colliding keys", "false table"],
)
def test_values_built_to_hurt_the_grader_are_refused(plain):
    with pytest.raises(WireError):
        unpack(msgpack.encode(plain))


def test_large_values_are_framed_without_a_copy_and_to_the_same_bytes():
    large = pack(np.arange(200_000.0))
    messages = (
        Call(b"a", b"small", (), 1),
        Call(b"b", large, ("f",), 2),
        Outcome(large),
        Outcome(),
    )
    parts = pieces(*messages)
    assert b"".join(parts) == frame(*messages)
    assert sum(part is large for part in parts) == 2


def test_a_large_array_is_a_view_for_the_judge_and_a_copy_for_a_program():
    large = pack(np.arange(200_000.0))
    assert not unpack(large).flags.writeable
    assert unpack(large, native).flags.writeable
