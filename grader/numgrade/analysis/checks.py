"""What a notebook's own test cells do for the cells below them."""

import ast
import re
from collections.abc import Collection, Iterable

from numgrade.analysis.flow import bound
from numgrade.parsing.magics import tidy_cell
from numgrade.parsing.recovery import parse
from numgrade.parsing.syntax import ASSIGNMENTS, DEFINITIONS, IMPORTS

_NOSE = re.compile(r"(?m)^([ \t]*)from nose\.tools import")
_WORD = re.compile(r"[^\W\d]\w*")


def without_nose(code: str) -> str:
    """nose is no longer kept up, and `numgrade.testing` has its assertions."""
    return _NOSE.sub(r"\1from numgrade.testing import", code)


def names_read(node: ast.AST) -> set[str]:
    return {
        n.id for n in ast.walk(node) if isinstance(n, ast.Name) and type(n.ctx) is not ast.Store
    }


def is_snapshot(node: ast.AST) -> bool:
    """Whether it keeps what a variable holds now, as `before = account.balance` does."""
    match node:
        case ast.Assign([ast.Name()], ast.Attribute() | ast.Subscript() | ast.Name()):
            return True
        case ast.Assign([ast.Name()], ast.Call(ast.Attribute(_, "copy" | "deepcopy"))):
            return True
    return False


def set_up_in(
    test: str, above: Iterable[str], below: Iterable[str], asked: Collection[str]
) -> tuple[str, str]:
    """The imports, and the other set-up, of a test cell that other cells cannot do without.

    `above` and `below` are the code cells that are not tests. `asked` are the names that later
    tests read, of which a snapshot can be taken only here.
    """
    nodes = parse(tidy_cell(test), "").nodes
    binding = [n for n in nodes if isinstance(n, IMPORTS + ASSIGNMENTS + DEFINITIONS)]
    names = {name for node in binding for name in bound(node)}
    wanted = _read_first(names, below) if names else set()
    wanted |= {
        name for node in binding if is_snapshot(node) for name in bound(node) if name in asked
    }
    # A function further up may use what is only imported here.
    imported = {name for node in binding if isinstance(node, IMPORTS) for name in bound(node)}
    wanted |= imported.intersection(_WORD.findall("\n".join(above))) if imported else set()
    kept: list[ast.stmt] = []
    for node in reversed(binding):
        own = set(bound(node))
        if own & wanted or ("*" in own and "nose" not in ast.unparse(node)):
            kept.insert(0, node)
            wanted = (wanted - own) | names_read(node)
    imports = "\n".join(ast.unparse(node) for node in kept if isinstance(node, IMPORTS))
    rest = "\n".join(ast.unparse(node) for node in kept if not isinstance(node, IMPORTS))
    return without_nose(imports), rest


def _read_first(names: set[str], cells: Iterable[str]) -> set[str]:
    """Those of the names that the cells use before they give them a value of their own."""
    found: set[str] = set()
    open_names = set(names)
    for text in cells:
        if not open_names.isdisjoint(_WORD.findall(text)):
            for node in parse(tidy_cell(text), "").nodes:
                local = {n.arg for n in ast.walk(node) if isinstance(n, ast.arg)}
                found |= (open_names & names_read(node)) - local
                open_names -= {*found, *bound(node)}
    return found
