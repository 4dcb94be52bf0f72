"""Which top-level statements can affect a name.

The analysis goes by words alone and pools those of all modules, so it may find a link that is not
there. That only makes a statement run which need not have.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from types import CodeType

from numgrade.analysis.bytecode import READS, operands, words_in
from numgrade.analysis.imports import import_targets, named_by
from numgrade.parsing.syntax import (
    ASSIGNMENTS,
    DEFINITIONS,
    IMPORTS,
    assigned_names,
    is_script,
    statements,
)
from numgrade.wire.program import COMMAND, nested

_DRAWING = ("matplotlib", "seaborn", "ipywidgets", "IPython.display")
_FIXED = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.Tuple, ast.operator, ast.unaryop, ast.Load)
_SHOWING = frozenset({"print", "display", "len", "range", "round", "type", "str", "repr", "abs"})
_BUILTINS = frozenset({*vars(builtins), "display"})
_PLAIN = (ast.Expr, ast.Assign, ast.If, ast.Pass)
_READING = frozenset(
    {"head", "tail", "describe", "info", "summary", "value_counts", "format", "round", "mean"}
)
"""Methods of tables, arrays and text that change nothing."""
_PLOTTING = frozenset(
    "plot hist scatter boxplot bar barh imshow errorbar axhline axvline fill_between legend grid "  # noqa: SIM905
    "tight_layout set_xlabel set_ylabel set_title set_xlim set_ylim set_xscale set_yscale "
    "suptitle".split()
)
"""Methods of tables and axes that change nothing but a picture."""
_COLLECTIONS = (ast.List, ast.Tuple, ast.Dict, ast.ListComp, ast.DictComp, ast.BinOp)
_COLLECTING = frozenset(
    "list tuple dict range sorted array arange linspace logspace zeros unique percentile quantile "  # noqa: SIM905
    "tolist to_numpy".split()
)
"""Functions and methods that give a list, an array or their like."""
_LASTING = frozenset({"stripplot", "catplot", "savefig", "imsave"})
"""Plotting functions that draw from the global generator, or write a file."""


class Flow:
    """The names that a program's top-level statements bind and use.

    Statements are known by their position in `compiled`.
    """

    UNBOUNDED = ("exec", "globals", "get_ipython")
    """A statement with one of these words can use or bind any name."""
    SETTINGS = (COMMAND, "chdir", "argv", "seterr", "simplefilter", "filterwarnings")
    """One with any of these can affect code that shares no name with it."""
    SEEDING = ("seed", "manual_seed")
    WRITING = ("open", "save", "savez", "savetxt", "to_csv", "dump", "write_text", "extractall")

    def __init__(self, compiled: list[tuple[ast.stmt, CodeType]]) -> None:
        self._nodes = [node for node, _ in compiled]
        self._code = [code for _, code in compiled]
        self.words = list(map(words_in, self._code))
        """For each statement, the globals and attributes that it names."""
        self.scripts = {index for index, node in enumerate(self._nodes) if is_script(node)}
        """The statements that do more than import, define or set a constant."""
        self.binds = [set(bound(node)) for node in self._nodes]
        self.binders: dict[str, list[int]] = defaultdict(list)
        self._users: dict[str, list[int]] = defaultdict(list)
        self._data: set[str] = set()
        """Names whose values can change without being bound again."""
        self.drawers: set[str] = set()
        """Names that stand for a plotting library."""
        self.drawing_imports: set[int] = set()
        imported: set[str] = set()
        for index, (node, binds) in enumerate(zip(self._nodes, self.binds, strict=True)):
            for name in binds:
                self.binders[name].append(index)
            for word in self.words[index]:
                self._users[word].append(index)
            if isinstance(node, IMPORTS):
                imported |= binds
                if "*" not in binds and all(n.startswith(_DRAWING) for n in named_by([node])):
                    self.drawers |= binds
                    self.drawing_imports.add(index)
            elif not _sets_a_constant(node):
                self._data |= binds - {getattr(node, "name", "")}
        self._data -= imported
        self._uses = cache(self._names_used)
        self.showing = set(filter(self._only_shows, self.scripts))
        """Statements that print or draw, and run none of the student's functions."""

    def affecting(
        self, names: Iterable[str], start: Iterable[int] = (), changes: bool = True
    ) -> set[int]:
        """The statements that bind `names`, those in `start`, and what they use in turn.

        With `changes`, also those that may change such a value in place.
        """
        found: set[int] = set()
        seen: set[str] = set()
        carriers: set[str] = set()
        pending, indices = [*names, "*"], list(start)
        while pending or indices:
            if not indices:
                if (name := pending.pop()) not in seen:
                    seen.add(name)
                    indices += self.binders.get(name, ())
                    if changes and name in self._data:
                        indices += self._touching(name, carriers)
            elif (index := indices.pop()) not in found:
                found.add(index)
                pending += self._uses(index)
        return found

    def pictures(self) -> list[int]:
        """The statements that may add to the current figure, which has no name to follow."""
        return [index for index in self.scripts if self.draws(index)] + self.saying(*self.drawers)

    def saying(self, *words: str) -> list[int]:
        """The script statements that hold one of these words, or call a function that does."""
        carriers: set[str] = set()
        return [index for word in words for index in self._touching(word, carriers)]

    def draws(self, index: int) -> bool:
        words = self.words[index]
        return not (words.isdisjoint(self.drawers) and words.isdisjoint(_PLOTTING))

    def _names_used(self, index: int) -> Iterable[str]:
        words = self.words[index]
        if self._data.isdisjoint(words):
            return words
        # `self.w` is no use of a global called `w`, but `util.w` may be.
        nodes = list(ast.walk(self._nodes[index]))
        named = {node.id for node in nodes if isinstance(node, ast.Name)}
        if isinstance(nodes[0], DEFINITIONS) and named & words & self._data:  # nor is a local `w`
            named = {name for code in nested(self._code[index]) for name in operands(code, READS)}
        named.update(n.attr for n in nodes if isinstance(n, ast.Attribute) and self._in_module(n))
        return words - (self._data - named)

    def _in_module(self, node: ast.AST) -> bool:
        root = root_of(node)
        return root in self.binders and root not in self._data

    def _touching(self, name: str, carriers: set[str]) -> Iterator[int]:
        """Script statements that get hold of a value, by its name or through a function."""
        pending = [name]
        while pending:
            if (word := pending.pop()) not in carriers:
                carriers.add(word)
                for index in self._users.get(word, ()):
                    if index not in self.scripts:
                        pending += self.binds[index]
                    elif index not in self.showing:
                        yield index

    def _only_shows(self, index: int) -> bool:
        statement = self._nodes[index]
        prints = not self.words[index].isdisjoint(("print", "display"))
        if not (prints or isinstance(statement, ast.Expr) or self.draws(index)):
            return False
        nodes = list(ast.walk(statement))
        local = {n.arg for n in nodes if isinstance(n, ast.arg)}
        local |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        for node in nodes:
            match node:
                case ast.Call(ast.Name(name)):
                    builtin = name in _SHOWING and name not in self.binders
                    harmless = builtin or name in self.drawers
                case ast.Call(ast.Attribute(_, name) as function):
                    looks = (name in _READING or name in _PLOTTING) and name not in self._methods
                    harmless = looks or (root_of(function) in self.drawers and name not in _LASTING)
                case ast.Name(name, ast.Load()):  # an unknown name is an error, which ends a cell
                    harmless = name in self.binders or name in _BUILTINS or name in local
                case ast.For(iter=over) | ast.comprehension(iter=over) | ast.Starred(over):
                    harmless = not isinstance(over, ast.Name) or self._is_collection(over.id)
                case ast.Attribute(ctx=use) | ast.Subscript(ctx=use):
                    harmless = isinstance(use, ast.Load) or root_of(node) in self.drawers
                case ast.keyword("out" | "inplace") | ast.Call():
                    harmless = False
                case _:
                    harmless = not isinstance(node, ast.stmt) or isinstance(node, _PLAIN)
            if not harmless:
                return False
        return True

    def _is_collection(self, name: str, hops: int = 3) -> bool:
        """Whether it is surely no iterator, which a loop over it would use up."""

        def collects(node: ast.stmt) -> bool:
            match node:
                case ast.Assign([ast.Name()], ast.Name(other)):
                    return hops > 0 and self._is_collection(other, hops - 1)
                case ast.Assign([ast.Name()], ast.Call(ast.Name(maker) | ast.Attribute(_, maker))):
                    return maker in _COLLECTING and maker not in {*self._methods, *self.binders}
                case ast.Assign([ast.Name()], value):
                    return isinstance(value, _COLLECTIONS)
            return False

        binders = self.binders.get(name, ())
        return bool(binders) and all(collects(self._nodes[index]) for index in binders)

    @cached_property
    def _methods(self) -> set[str]:
        """The names of the student's own functions and methods."""
        nodes = statements(self._nodes, into_definitions=True)
        return {node.name for node in nodes if isinstance(node, DEFINITIONS)}


def bound(statement: ast.AST) -> Iterator[str]:
    """The globals that a statement binds, or sets a part of. A star import binds "*"."""
    pending = [statement]
    while pending:
        match node := pending.pop():
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                yield node.name
                for inner in statements([node], into_definitions=True):
                    yield from inner.names if isinstance(inner, ast.Global) else ()
            case ast.Import() | ast.ImportFrom():
                yield from (name for name, _ in import_targets(node, ""))
            case ast.Name(ctx=use) | ast.Attribute(ctx=use) | ast.Subscript(ctx=use) if (
                not isinstance(use, ast.Load)
            ):
                yield root_of(node)
            case ast.comprehension() | ast.Lambda():
                pass
            case _:
                pending += ast.iter_child_nodes(node)


def root_of(node: ast.AST) -> str:
    """The name that a chain of attributes, items and calls starts at, if it starts at one."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def is_fixed(value: ast.expr) -> bool:
    """Whether it is a function, or a value that nothing can change."""
    parts = ast.walk(value)
    return isinstance(value, ast.Lambda) or all(isinstance(part, _FIXED) for part in parts)


def _sets_a_constant(node: ast.stmt) -> bool:
    if not isinstance(node, ASSIGNMENTS) or node.value is None or not assigned_names(node):
        return False
    return is_fixed(node.value)
