"""What a module's import statements name."""

import ast
import re
from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct

from numgrade.parsing.source import Source
from numgrade.parsing.syntax import IMPORTS, statements

_RELATIVE = re.compile(r"from[ \t]*\.")
_DYNAMIC_IMPORT = re.compile(r"""(?:import_module|__import__)\(\s*["']([\w.]+)["']""")


class Unit(Struct, frozen=True):
    """A source, under the name by which it is imported."""

    name: str
    source: Source

    @property
    def is_package(self) -> bool:
        return f"/{self.source.path}".endswith("/__init__.py")

    @property
    def usual_path(self) -> str:
        """Where Python would look for it."""
        return self.name.replace(".", "/") + ("/__init__.py" if self.is_package else ".py")

    @property
    def package(self) -> str:
        return self.name if self.is_package else self.name.rpartition(".")[0]


def absolute(node: ast.ImportFrom, package: str) -> str:
    """The module that `from ... import` reads.

    Dots that climb out of `package` are dropped, since students hand in parts of packages.
    """
    parts = package.split(".") if package and node.level else []
    kept = parts[: max(len(parts) - node.level + 1, 0)]
    return ".".join(filter(None, [*kept, node.module]))


def import_targets(node: ast.Import | ast.ImportFrom, package: str) -> list[tuple[str, str]]:
    """Each name that an import binds, with the dotted name that it then stands for."""
    if isinstance(node, ast.ImportFrom):
        module = absolute(node, package)
        return [(a.asname or a.name, f"{module}.{a.name}".lstrip(".")) for a in node.names]
    return [
        (alias.asname, alias.name) if alias.asname else (alias.name.partition(".")[0],) * 2
        for alias in node.names
    ]


def named_by(nodes: Iterable[ast.AST], package: str = "") -> Iterator[str]:
    """The dotted names in those of `nodes` that are imports: `from a import b` gives "a.b"."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (dotted.removesuffix(".*") for _, dotted in import_targets(node, package))


def imported(unit: Unit, nodes: Iterable[ast.stmt] | None = None) -> Iterator[str]:
    """The dotted names that a module imports anywhere, or anywhere in its top-level `nodes`."""
    source = unit.source
    top = [statement.node for statement in source.statements] if nodes is None else nodes
    # `import a, b` may be two statements by now, so count lines.
    lines = {(s.node.lineno, s.label) for s in source.statements if isinstance(s.node, IMPORTS)}
    if source.losses or sum(text.count("import") for text in source.texts.values()) > len(lines):
        yield from named_by(statements(top, into_definitions=True), unit.package)
        for text in source.texts.values():
            yield from _DYNAMIC_IMPORT.findall(text)
    else:
        yield from named_by(top, unit.package)


def make_absolute(unit: Unit) -> None:
    """Rewrites its relative imports as `absolute` reads them."""
    if any(_RELATIVE.search(text) for text in unit.source.texts.values()):
        rewrite, found = _Absolute(unit.package).visit, unit.source.statements
        found[:] = (statement._replace(node=rewrite(statement.node)) for statement in found)


class _Absolute(ast.NodeTransformer):
    def __init__(self, package: str) -> None:
        self._package = package

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        module = absolute(node, self._package)
        new = ast.ImportFrom(module, node.names, 0) if module else ast.Import(node.names)
        return ast.copy_location(new, node)

    def visit(self, node: ast.AST) -> Any:
        return node if isinstance(node, ast.expr) else super().visit(node)
