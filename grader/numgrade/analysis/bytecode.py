"""The names in compiled code, where the compiler has already told globals from locals."""

import dis
from functools import lru_cache
from types import CodeType

from numgrade.wire.program import nested

READS = ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FROM_DICT_OR_GLOBALS")
WRITES = ("STORE_NAME", "STORE_GLOBAL")


def words_in(code: CodeType) -> frozenset[str]:
    """The globals and attributes that it names, in nested code too."""
    return frozenset(word for inner in nested(code) for word in inner.co_names)


@lru_cache(maxsize=2048)  # disassembling is slow, and a class shares its starter's code
def operands(code: CodeType, operations: tuple[str, ...]) -> frozenset[str]:
    return frozenset(i.argval for i in dis.get_instructions(code) if i.opname in operations)
