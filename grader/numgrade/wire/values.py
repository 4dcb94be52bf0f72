"""Python values as plain data. Nothing is pickled, and `unpack` trusts nothing.

None, booleans, numbers, text and bytes are MessagePack's own. Anything else is a list that starts
with a tag. Other libraries' values go through `codecs`.
"""

import math
import numbers
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set, ValuesView
from typing import Any

import numpy as np
from msgspec import MsgspecError, Struct, msgpack, structs

from numgrade.wire import codecs
from numgrade.wire.codecs import frames, scalars, structured
from numgrade.wire.codecs.figures import Drawing
from numgrade.wire.codecs.record import Record
from numgrade.wire.messages import LARGE

MAX_DEPTH = 32
_MAX_INT_BITS = 14_000  # Python refuses to print longer integers
_NUMBERS = "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split()  # noqa: SIM905
_TIMES = [f"{kind}8[{unit}]" for kind in "mM" for unit in "Y M W D h m s ms us ns".split()]  # noqa: SIM905
_DTYPES = {dtype.str: dtype for dtype in map(np.dtype, _NUMBERS + _TIMES)}
_NARROW = {"float16": np.float16, "float32": np.float32}
_TAGS = {kind: tag for tag, kind in codecs.RECORDS.items()}
_SCALARS = frozenset({type(None), bool, int, float, str, bytes})


class WireError(Exception):
    """The bytes are not a packed value."""


class Opaque(Struct, frozen=True):
    """An object that is not data, by its description."""

    description: str
    handle: int | None = None
    """Finds the object again in the process that holds it."""


class StandIn:
    """Stands for an object of another process, so is never data, whatever methods it has."""


class Code(Struct, frozen=True):
    """An input that is not data, such as a function, by the expression that makes it."""

    text: str


Keep = Callable[[object], int]
Revive = Callable[[Any], Any]
_decoder = msgpack.Decoder(ext_hook=lambda code, data: data)


def pack(value: object, keep: Keep | None = None) -> bytes:
    """`keep` gives a handle to each object that is not data."""
    return msgpack.encode(_plain(value, keep, 0))


def unpack(data: bytes, revive: Revive | None = None, *, copy: bool | None = None) -> Any:
    """`revive` may replace each Opaque, record and array of objects.

    Without it the value is only to be looked at, so a large array is a read-only view of `data`.
    """
    copy = revive is not None or len(data) < LARGE if copy is None else copy
    try:
        return _build(_decoder.decode(data), revive, copy, 0)
    except (MsgspecError, ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise WireError(str(error)) from None


def holds_opaque(data: bytes) -> bool:
    """Quick, and never wrongly false."""
    return b"opaque" in data


def parts_of(data: bytes) -> list[Any]:
    """The records and opaque objects in a packed value."""
    found, pending = [], [unpack(data, copy=False)]
    while pending:
        part = pending.pop()
        if isinstance(part, Record | Opaque):
            found.append(part)
            pending += structs.astuple(part)
        elif isinstance(part, dict):
            pending += (*part, *part.values())
        elif isinstance(part, list | tuple | set | frozenset):
            pending += part
        elif isinstance(part, np.ndarray) and part.dtype == object:
            pending += list(part.flat)
    return found


def native(part: Any) -> Any:
    """A `Revive` that gives each library's own objects."""
    if isinstance(part, Record):
        return part.revive()
    if isinstance(part, np.ndarray) and part.size and all(type(i) is str for i in part.flat):
        return part.astype(str)
    return part


def clean(text: str) -> str:
    """Without lone surrogates, which UTF-8 cannot carry."""
    return text.encode("utf-8", "replace").decode()


def _plain(value: Any, keep: Keep | None, depth: int) -> Any:
    kind = type(value)
    if kind is float or value is None or kind is bool or kind is bytes:
        return value
    if kind is np.ndarray and (dtype := value.dtype.str) in _DTYPES:
        return ["array", dtype, value.shape, _raw(value)]
    if kind is int and value.bit_length() < 64:
        return value
    if kind is np.float64:
        return float(value)
    if kind is str:
        return value if value.isascii() else clean(value)
    if depth >= MAX_DEPTH:
        return ["opaque", "structure that is nested too deeply", None]
    return _plain_compound(value, keep, depth + 1)


def _plain_compound(value: Any, keep: Keep | None, depth: int) -> Any:
    kind = type(value)

    def each(items: Iterable[Any]) -> list[Any]:
        return [_plain(item, keep, depth) for item in items]

    if kind is dict:
        return ["dict", each(value), each(value.values())]
    if kind is list:
        return ["list", each(value)]
    if kind is tuple:
        return ["tuple", each(value)]
    if kind in _TAGS:
        return [_TAGS[kind], *each(structs.astuple(value))]
    if issubclass(kind, StandIn):
        return ["opaque", kind.__name__, keep(value) if keep else None]
    if isinstance(value, np.ndarray):
        return _plain_array(value, each)
    if isinstance(value, str):
        return clean(value)
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return _plain(scalars.encode_numpy(value), keep, depth)
    encoded = codecs.encode(value)
    # Whoever is handed a figure will want to call its methods.
    if encoded is NotImplemented or (keep and isinstance(encoded, Drawing)):
        return ["opaque", clean(kind.__name__), keep(value) if keep else None]
    if encoded is not None:
        return _plain(encoded, keep, depth)
    if isinstance(value, numbers.Number):
        return _plain_number(value)
    if isinstance(value, Opaque):
        return ["opaque", value.description, value.handle]
    if isinstance(value, Code):
        return ["code", value.text]
    if isinstance(value, Mapping):
        return ["dict", each(value.keys()), each(value.values())]
    if isinstance(value, Set):
        return ["set", each(value)]
    if isinstance(value, tuple):
        return ["tuple", each(value)]
    # An iterator that can be called on later stays whole: it may never end.
    if isinstance(value, Sequence | ValuesView) or (isinstance(value, Iterator) and not keep):
        return ["list", each(value)]
    data = _as_data(value)
    if data is not None:
        return _plain(data, keep, depth)
    return ["opaque", clean(kind.__name__), keep(value) if keep else None]


def _plain_number(value: Any) -> Any:
    if isinstance(value, numbers.Integral):
        whole = int(value)
        if whole.bit_length() > _MAX_INT_BITS:
            return ["opaque", "huge integer", None]
        return whole if whole.bit_length() < 64 else ["int", hex(whole)]
    if isinstance(value, complex | np.complexfloating):
        return ["complex", float(value.real), float(value.imag)]
    if type(value).__name__ in _NARROW:
        return [type(value).__name__, float(value)]
    return float(value)


def _plain_array(value: Any, each: Callable[[Iterable[Any]], list[Any]]) -> Any:
    if table := structured.encode(value):
        return each([table])[0]
    array = np.asarray(value)
    if hasattr(value, "mask") and value.mask.any():
        array = np.where(value.mask, np.nan, array)
    if array.dtype.kind in "mM" and array.dtype.str not in _DTYPES:
        array = array.astype(f"{array.dtype.kind}8[ns]")
    if array.dtype.kind not in "biufcmM":
        return ["objects", array.shape, each(array.ravel().tolist())]
    if array.dtype.str not in _DTYPES:  # extended precision, or the other byte order
        array = array.astype({"f": "f8", "c": "c16"}.get(array.dtype.kind, "i8"))
    tag = "matrix" if isinstance(value, np.matrix) else "array"
    return [tag, array.dtype.str, array.shape, _raw(array)]


def _raw(array: Any) -> msgpack.Ext:
    if array.dtype.kind in "mM":
        array = array.view("i8")
    return msgpack.Ext(0, array.data if array.flags.c_contiguous else array.tobytes())


def _as_data(value: Any) -> Any:
    """Containers that no codec knows, by the methods that make them numbers."""
    kind = type(value)
    if hasattr(kind, "__array__"):
        return np.asarray(value)
    if hasattr(kind, "__float__"):
        return float(value)
    return None


def _build(plain: Any, revive: Revive | None, copy: bool, depth: int) -> Any:
    if type(plain) in _SCALARS:
        return plain
    if type(plain) is not list or depth > MAX_DEPTH:
        raise ValueError("not a tagged list")

    def each(items: Any, revive: Revive | None = revive) -> list[Any]:
        if type(items) is not list:
            raise ValueError("not a list")
        return [
            item if type(item) in _SCALARS else _build(item, revive, copy, depth + 1)
            for item in items
        ]

    built: Any
    match plain:
        case ["array" | "matrix" as tag, dtype, shape, data] if type(data) is memoryview:
            array = np.frombuffer(data, _DTYPES[dtype]).reshape(_shape(shape))
            array = array.copy() if copy else array
            return array.view(np.matrix) if tag == "matrix" and array.ndim == 2 else array
        case ["list", items]:
            return each(items)
        case ["tuple", items]:
            return tuple(each(items))
        case ["dict", keys, values]:
            return dict(zip(_keys(each(keys)), each(values), strict=True))
        case ["set", items]:
            return set(_keys(each(items)))
        case ["complex", float(real), float(imaginary)]:
            return complex(real, imaginary)
        case ["float16" | "float32" as tag, float(number)]:
            return _NARROW[tag](number)
        case ["int", str(digits)] if len(digits) * 4 <= _MAX_INT_BITS + 16:
            return int(digits, 16)
        case ["code", str(text)]:
            return Code(text)
        case ["objects", list(shape), items]:
            built = np.fromiter(each(items), dtype=object).reshape(_shape(shape))
        case ["opaque", str(description), None | int() as handle]:
            built = Opaque(description[:200], handle)
        case [str(tag), *fields] if tag in codecs.RECORDS:
            built = codecs.RECORDS[tag](*each(fields, None))
        case ["table", *fields]:
            built = frames.from_format_1(*each(fields, None))
        case _:
            raise ValueError("unknown tag")
    return revive(built) if revive else built


def _shape(shape: Any) -> list[int]:
    if type(shape) is not list or len(shape) > MAX_DEPTH:
        raise ValueError("not a shape")
    for size in shape:
        if type(size) is not int or size < 0:
            raise ValueError("not a shape")
    # Such an array takes no bytes to send, but a list of its rows would fill the memory.
    if 0 in shape and math.prod(size or 1 for size in shape) > 100_000:
        raise ValueError("an empty array with too many rows")
    return shape


def _keys(keys: list[Any]) -> list[Any]:
    keys = [frozenset(key) if type(key) is set else key for key in keys]
    # Keys chosen to collide would take quadratic time to insert.
    if len(keys) > 8 * len(set(map(hash, keys))) + 64:
        raise ValueError("too many keys with one hash")
    return keys
