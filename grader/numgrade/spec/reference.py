"""The reference's source: the files it is made of and the names it defines."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from numgrade.errors import InputError
from numgrade.records.suite import Reference
from numgrade.text import python_text


@dataclass(frozen=True)
class Source:
    reference: Reference
    signatures: dict[str, str] = field(default_factory=dict)
    """Of its functions and classes, without annotations: "fit_ridge(X, y, lam)"."""
    parameters: dict[str, dict[str, bool]] = field(default_factory=dict)
    """For each of those, whether each parameter is required."""
    classes: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    """Everything bound at its top level, imports too."""


def parse(path: Path) -> ast.Module:
    try:
        return ast.parse(python_text(path.read_bytes(), str(path)), str(path))
    except SyntaxError as error:
        raise InputError(f"{path}:{error.lineno}: {error.msg}") from None


def read_reference(path: Path) -> Source:
    trees = {path: parse(path)}
    # Relative imports only work if the reference is loaded as a member of its package.
    package = any(isinstance(n, ast.ImportFrom) and n.level for n in ast.walk(trees[path]))
    package = package or (path.parent / "__init__.py").is_file()
    base = path.parent.parent if package else path.parent
    pending = [path, *([path.parent / "__init__.py"] if package else [])]
    seen: set[Path] = set()
    while pending:
        file = pending.pop()
        if file not in seen and file.is_file():
            seen.add(file)
            pending += _imported(trees.get(file) or parse(file), file, base)
    files = {file.relative_to(base).as_posix(): file.read_bytes() for file in sorted(seen)}

    body = trees[path].body
    defined = {n.name: _arguments(n) for n in body if isinstance(n, ast.FunctionDef | ast.ClassDef)}
    return Source(
        Reference(path.relative_to(base).as_posix(), files),
        {name: f"{name}({ast.unparse(arguments)})" for name, arguments in defined.items()},
        {name: _required(arguments) for name, arguments in defined.items()},
        frozenset(node.name for node in body if isinstance(node, ast.ClassDef)),
        frozenset(name for node in body for name in _bound(node)),
    )


def _imported(tree: ast.Module, file: Path, base: Path) -> Iterator[Path]:
    """Every file under `base` that the imports could mean."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            start, names = base, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = file.parents[node.level - 1] if node.level else base
            names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names if start.is_relative_to(base) else ():
            folder = start
            for part in name.strip(".").split("."):
                yield folder / f"{part}.py"
                folder /= part
                yield folder / "__init__.py"


def _arguments(node: ast.FunctionDef | ast.ClassDef) -> ast.arguments:
    if isinstance(node, ast.FunctionDef):
        arguments = node.args
    else:
        methods = {item.name: item for item in node.body if isinstance(item, ast.FunctionDef)}
        arguments = ast.arguments([], [], None, [], [], None, [])
        if "__init__" in methods:
            arguments = methods["__init__"].args
            arguments.args = arguments.args[1:]
    for item in ast.walk(arguments):
        if isinstance(item, ast.arg):
            item.annotation = None
    return arguments


def _required(arguments: ast.arguments) -> dict[str, bool]:
    positional = arguments.posonlyargs + arguments.args
    count = len(positional) - len(arguments.defaults)

    return {a.arg: index < count for index, a in enumerate(positional)} | {
        a.arg: False for a in arguments.kwonlyargs
    }


def _bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    else:
        for child in ast.iter_child_nodes(node):
            yield from _bound(child)
