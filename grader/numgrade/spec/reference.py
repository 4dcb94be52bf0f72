"""The reference: the files it is made of and the names it defines."""

import ast
import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from numgrade.analysis.library import Library, strictly_read
from numgrade.analysis.scopes import Modules
from numgrade.records.suite import Reference


@dataclass(frozen=True)
class Outline:
    """What reading the reference tells of it."""

    reference: Reference
    signatures: dict[str, str] = field(default_factory=dict)
    """Of its functions and classes, without annotations: "fit_ridge(X, y, lam)"."""
    parameters: dict[str, dict[str, bool]] = field(default_factory=dict)
    """For each of those, whether each parameter is required."""
    classes: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()
    """Everything bound at its top level, imports too."""


class _Folder(Mapping[str, bytes]):
    """Reads only the files that are asked for, and lists none: it may be a whole repository."""

    def __init__(self, root: Path) -> None:
        self._root = root

    def __getitem__(self, name: str) -> bytes:
        if not (self._root / name).is_file():
            raise KeyError(name)
        return (self._root / name).read_bytes()

    def __iter__(self) -> Iterator[str]:
        return iter(())

    def __len__(self) -> int:
        return 0


def read_reference(path: Path) -> Outline:
    # Relative imports only work if the reference is loaded as a member of its package.
    base = path.parents[1] if (path.parent / "__init__.py").is_file() else path.parent
    main = path.relative_to(base).as_posix()
    library = Library(_Folder(base))
    units = strictly_read(library, main)
    paths = {unit.source.path for unit in units} | {main.replace(path.name, "__init__.py")}
    files = {name: library.files[name] for name in sorted(paths) if name in library.files}

    bindings = Modules(units[:1]).main.bindings
    defined = {
        name: node
        for name, found in bindings.items()
        for node, _, _ in found
        if isinstance(node, ast.FunctionDef | ast.ClassDef)
    }
    arguments = {name: _arguments(node) for name, node in defined.items()}
    return Outline(
        Reference(main, files),
        {name: f"{name}({ast.unparse(taken)})" for name, taken in arguments.items()},
        {name: _required(taken) for name, taken in arguments.items()},
        frozenset(name for name, node in defined.items() if isinstance(node, ast.ClassDef)),
        frozenset(bindings),
    )


def _arguments(node: ast.FunctionDef | ast.ClassDef) -> ast.arguments:
    if isinstance(node, ast.FunctionDef):
        arguments = copy.deepcopy(node.args)
    else:
        methods = {item.name: item for item in node.body if isinstance(item, ast.FunctionDef)}
        arguments = ast.arguments([], [], None, [], [], None, [])
        if "__init__" in methods:
            arguments = _arguments(methods["__init__"])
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
