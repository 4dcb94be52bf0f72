"""What can be known of an expression without running it."""

import ast
import symtable
import warnings
from functools import cache


def syntax_error(text: str) -> str | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(text, "<expression>", "eval", dont_inherit=True)
    except SyntaxError as error:
        return error.msg
    except (ValueError, RecursionError, MemoryError):
        return "it is too deeply nested or holds a control character"
    return None


@cache
def free_names(text: str) -> tuple[str, ...]:
    """The names that it takes from outside, in the order they are written."""
    outside: set[str] = set()
    tables = [symtable.symtable(text, "<expression>", "eval")]
    while tables:
        table = tables.pop()
        outside |= {
            s.get_name() for s in table.get_symbols() if s.is_global() and not s.is_assigned()
        }
        tables += table.get_children()
    names = [node for node in ast.walk(ast.parse(text, mode="eval")) if isinstance(node, ast.Name)]
    names.sort(key=lambda node: (node.lineno, node.col_offset))
    return tuple(dict.fromkeys(node.id for node in names if node.id in outside))


@cache
def call_names(call: str, compare: tuple[str, ...]) -> tuple[str, ...]:
    """The free names of a call and of its `compare` entries, which start with an attribute."""
    compared = (name for entry in compare for name in free_names(f"().{entry}"))
    return tuple(dict.fromkeys((*free_names(call), *compared)))
