"""Which top-level statements can be left out without changing an answer."""

import ast
import re
from collections.abc import Iterator, Sequence

from numgrade.analysis.flow import Flow, is_fixed, root_of
from numgrade.analysis.imports import named_by
from numgrade.parsing.source import Statement
from numgrade.parsing.syntax import ASSIGNMENTS, DEFINITIONS, FUNCTIONS, IMPORTS, statements

_SLOW = re.compile(r"(?:pandas|scipy|sklearn(?!\.experimental)|statsmodels|sympy|torch|jax)\b")
"""Libraries that take long to load, and change nothing by loading."""
_CONFIGURING = re.compile(
    r"set_?(?:attr|default_|grad_|options?$|printoptions|config|context|recursion|locale)"
    r"|getcontext|use_deterministic|config$|environ$|modules$|reload$|register|patch"
)
"""Words of statements that change how a library behaves from then on."""
_LOADING = re.compile(r"^(?:open|connect)$|(?:^|_|^im)(?:read|load)|from(?:txt|file)")


class Spare:
    def __init__(self, flow: Flow, found: Sequence[Statement], end: int, needed: set[int]) -> None:
        """`found` starts with the main module's `end` statements. Answers depend on `needed`."""
        self._flow = flow
        self._labels = [statement.label for statement in found]
        self._nodes = [statement.node for statement in found]
        self._end = end
        self._needed = needed

    def unused(self, candidates: set[int], left_out: set[int]) -> set[int]:
        """Those whose names neither an answer nor any other statement that runs can use."""
        flow = self._flow
        spare = candidates - self._needed
        if not spare or flow.saying(*Flow.UNBOUNDED, "eval"):
            return set()
        running = {i for i, node in enumerate(self._nodes) if _evaluates_names(node)}
        running -= spare | left_out
        # A helper module cannot see the main module's names, though it may have the same ones.
        helpers = set(range(self._end, len(self._nodes)))
        used = flow.affecting((), running & helpers, changes=False) & helpers
        return spare - used - flow.affecting((), running - helpers, changes=False)

    def slow_imports(self) -> set[int]:
        imports = ((i, node) for i, node in enumerate(self._nodes) if isinstance(node, IMPORTS))
        return {index for index, node in imports if all(map(_SLOW.match, named_by([node])))}

    def demonstrations(self) -> set[int]:
        """The work that follows the last that answers need.

        Earlier work could reach an answer through a random generator, and any through a file.
        """
        scripts, nodes = self._flow.scripts, self._nodes
        if scripts <= self._needed or any(map(self._reads_files, self._needed)):
            return set()
        working = [i for i in self._needed if i in scripts or self._may_be_cut_off(i)]
        first = max((index + 1 for index in working if index < self._end), default=0)
        later = range(first, self._end if working else len(nodes))
        if scripts.isdisjoint(later):
            return set()
        spare = {i for i in later if i in scripts or isinstance(nodes[i], ASSIGNMENTS)}
        return spare.difference(self._flow.saying(*self._lasting_words()))

    def _reads_files(self, index: int) -> bool:
        is_import = isinstance(self._nodes[index], IMPORTS)
        return not is_import and any(map(_LOADING.search, self._flow.words[index]))

    def _may_be_cut_off(self, index: int) -> bool:
        """Whether it changes a name's value, unless an error above it in its cell ends the cell."""
        rebinds = any(self._flow.binders[name][0] < index for name in self._flow.binds[index])
        return rebinds and self._labels[index - 1] == self._labels[index]

    def _lasting_words(self) -> set[str]:
        """The words by which a statement may change a library, a class or a function."""
        flow, nodes = self._flow, self._nodes
        words = set(filter(_CONFIGURING.match, frozenset().union(*flow.words)))
        named = (flow.binds[i] for i, n in enumerate(nodes) if isinstance(n, DEFINITIONS + IMPORTS))
        lasting = {"cls"}.union(*named)
        for index, node in enumerate(nodes):
            if isinstance(node, DEFINITIONS) and (
                lasting.intersection(_altered(node)) or (index in self._needed and _has_state(node))
            ):
                words |= flow.binds[index]
        return words


def _altered(definition: ast.stmt) -> Iterator[str]:
    """The names of which a function or class assigns an attribute or an item."""
    for node in statements([definition], into_definitions=True):
        for target in getattr(node, "targets", None) or [getattr(node, "target", None)]:
            if isinstance(target, ast.Attribute | ast.Subscript):
                yield root_of(target)


def _has_state(node: ast.stmt) -> bool:
    """Whether a function's default, or a class's attribute, is a value that can be changed."""
    if isinstance(node, FUNCTIONS):
        return not all(map(is_fixed, _defaults(node)))
    if isinstance(node, ast.ClassDef):
        return any(map(_has_state, node.body))
    return isinstance(node, ASSIGNMENTS) and node.value is not None and not is_fixed(node.value)


def _evaluates_names(node: ast.stmt) -> bool:
    if isinstance(node, FUNCTIONS):
        return bool(node.decorator_list) or _has_state(node)
    return not isinstance(node, IMPORTS)


def _defaults(node: ast.FunctionDef | ast.AsyncFunctionDef) -> Iterator[ast.expr]:
    return filter(None, (*node.args.defaults, *node.args.kw_defaults))
