"""The student's functions that a call runs, as text and syntax that can be quoted and changed."""

import ast
import marshal
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import accumulate
from types import CodeType
from typing import NamedTuple, TypeVar

from msgspec import MsgspecError, msgpack

from numgrade.experiments.bench import Sample, Subject, returned
from numgrade.judge.show import shorten
from numgrade.wire.messages import Outcome
from numgrade.wire.trials import SEEN, Function, Held, Patch, Raised, Trace, Traced, Watch, Watched

Code = ast.expr | ast.stmt | ast.keyword
Splice = tuple[int, int, str]
"""The text to put between two offsets."""
UNKNOWN = Held("")
_MOST_FUNCTIONS, _MOST_LINES, _MOST_QUOTED = 40, 300, 70
_COMPUTED = ast.Name | ast.Attribute | ast.Subscript | ast.BinOp | ast.UnaryOp | ast.Call
_T = TypeVar("_T")


class Definition:
    """One function or method."""

    def __init__(self, function: Function, source: str) -> None:
        self.function = function
        lines = source.split("\n")
        indent = _indent(lines[function.first - 1])
        end = function.last
        # A closing bracket or the rest of a string may follow the last line that has code.
        while end < len(lines) and _continues(lines[end], indent):
            end += 1
        # The class gives private names and `super()` their meaning. Line numbers are kept.
        above = [""] * (function.first - 1)
        above[-1:] = [f"class {function.owner or '_'}:"] if indent else above[-1:]
        self._lines = [line.encode() for line in (*above, *lines[function.first - 1 : end])]
        self._text = b"\n".join(self._lines)
        self._starts = [0, 0, *accumulate(len(line) + 1 for line in self._lines)]
        [node] = ast.parse(self._text).body
        node = node.body[0] if isinstance(node, ast.ClassDef) else node
        if not isinstance(node, ast.FunctionDef):
            raise ValueError("a lambda")
        self.node = node
        self.seen: dict[ast.expr, Held] = {}
        """The first value of each expression, once the call has been watched."""

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """Those that ran, in the order of the text."""
        found = (n for n in self.parents if isinstance(n, ast.stmt))
        ran = set(self.function.lines)
        return sorted((s for s in found if not ran.isdisjoint(head(s))), key=self.span)

    @cached_property
    def parts(self) -> dict[ast.stmt, list[ast.expr]]:
        """The expressions of each statement that ran."""
        return {statement: list(expressions(statement)) for statement in self.statements}

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: n for n in ast.walk(self.node) for child in ast.iter_child_nodes(n)}

    @cached_property
    def reads(self) -> set[str]:
        """The names that the lines which ran read."""
        nodes = (node for found in self.parts.values() for node in found)
        return {node.id for node in nodes if isinstance(node, ast.Name) and is_read(node)}

    @cached_property
    def unread(self) -> list[str]:
        """The variables and parameters that are not among them."""
        names = (name for name in self.function.variables if name.isidentifier())
        return [name for name in names if name != "self" and name not in self.reads]

    @cached_property
    def stores(self) -> dict[str, list[int]]:
        """By variable, the lines that assign it."""
        found: dict[str, list[int]] = {}
        for node in self.parents:
            if isinstance(node, ast.Name | ast.Attribute) and isinstance(node.ctx, ast.Store):
                found.setdefault(self.text(node), []).append(node.lineno)
        return {name: sorted(lines) for name, lines in found.items()}

    @cached_property
    def counters(self) -> set[str]:
        """The variables of its loops."""
        loops = (node for node in self.parents if isinstance(node, ast.For | ast.comprehension))
        return {self.text(node) for loop in loops for node in expressions(loop.target)}

    @cached_property
    def parameters(self) -> list[str]:
        given = self.node.args
        return [node.arg for node in (*given.posonlyargs, *given.args, *given.kwonlyargs)]

    def statement_at(self, raised: Raised | None) -> ast.stmt | None:
        here = raised and raised.source == self.function.source
        found = (s for s in self.statements[::-1] if raised and here and raised.line in head(s))
        return next(found, None)

    def held(self, node: ast.expr) -> Held:
        """For a name or an attribute of `self`."""
        name = self.text(node)
        return self.function.variables.get(name) or self.function.outer.get(name, UNKNOWN)

    def span(self, node: Code) -> tuple[int, int]:
        end = self._starts[node.end_lineno or 0] + (node.end_col_offset or 0)
        return self._starts[node.lineno] + node.col_offset, end

    def text(self, node: Code) -> str:
        start, end = self.span(node)
        return self._text[start:end].decode()

    def between(self, left: Code, right: Code) -> Splice:
        start, end = self.span(left)[1], self.span(right)[0]
        return start, end, self._text[start:end].decode()

    def line(self, node: Code) -> tuple[str, str, str]:
        """The line on which it starts, as a finding shows it."""
        return (
            "code",
            f"Line {node.lineno}",
            shorten(self._lines[node.lineno - 1].decode().strip(), 200),
        )

    def indent(self, node: ast.stmt) -> Splice:
        """What stands before a statement on its line."""
        start, end = self._starts[node.lineno], self.span(node)[0]
        return start, end, self._text[start:end].decode()

    def quote(self, node: Code) -> str:
        text = self.text(node)
        text = text.partition("\n")[0] if hasattr(node, "orelse") else text
        return f"`{shorten(' '.join(text.replace('`', ' ').split()), _MOST_QUOTED)}`"

    def place(self, node: Code) -> str:
        return f"{self.function.source}, line {node.lineno}"

    def located(self, node: Code) -> str:
        """Quoted with its place, and with the code around it if it may stand there twice."""
        around: ast.AST | None = self.parents.get(node)
        while isinstance(around, ast.Tuple | ast.List | ast.keyword):
            around = self.parents[around]
        short = isinstance(node, ast.Name | ast.Constant | ast.Slice | ast.keyword)
        within = short and isinstance(around, ast.expr | ast.Assign | ast.AugAssign)
        context = f" in {self.quote(around)}" if within else ""  # type: ignore[arg-type]
        return f"{self.quote(node)}{context} ({self.place(node)})"

    def patch(self, splices: Sequence[Splice]) -> Patch | None:
        """The function's code with these changes. None if they do not make Python."""
        text = self._text
        for start, end, new in sorted(splices, reverse=True):
            text = text[:start] + new.encode() + text[end:]
        try:
            code = compile(text, self.function.source, "exec", dont_inherit=True)
        except SyntaxError:
            return None
        for _ in range(1 + bool(self.node.col_offset)):
            code = [c for c in code.co_consts if isinstance(c, CodeType)][-1]
        return Patch(self.function.source, self.function.first, marshal.dumps(code))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _continues(line: str, indent: int) -> bool:
    return _indent(line) > indent or bool(re.match(r"\s*($|[#)\]}])", line))


def head(statement: ast.stmt) -> range:
    """Its lines, without those of any statements within it."""
    body = getattr(statement, "body", None)
    last = max(body[0].lineno - 1, statement.lineno) if body else statement.end_lineno or 0
    return range(statement.lineno, last + 1)


def expressions(node: ast.AST) -> Iterator[ast.expr]:
    """Those of a statement's own lines, each after its parts."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.JoinedStr):
            yield from expressions(child)
    if isinstance(node, ast.expr):
        yield node


def called(node: ast.AST) -> str:
    """The last word of what a call calls."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", "") or getattr(function, "id", "")


def reply(outcome: Outcome | None, kind: type[_T]) -> _T | None:
    try:
        return msgpack.decode(returned(outcome), type=kind)
    except (MsgspecError, TypeError):
        return None


class Reading(NamedTuple):
    """What one call runs."""

    sample: Sample
    definitions: list[Definition]
    steps: int
    raised: Raised | None

    @property
    def seconds(self) -> float:
        """Of CPU: more than a call takes, unless a change has made it endless."""
        return 0.01 + 5e-5 * self.steps

    def suspects(self, subject: Subject) -> list[Definition]:
        """The functions that raise, or have not passed a question of their own."""
        return [
            one
            for one in self.definitions
            if one.statement_at(self.raised)
            or (one.function.owner or one.node.name) not in subject.sound
        ]


def read(subject: Subject, sample: Sample, trial: Trace | None = None) -> Reading | None:
    """A function that cannot be parsed by itself is left out."""
    [outcome] = subject.attempt([(sample.case, trial or Trace())])
    if not (trace := reply(outcome, Traced)):
        return None
    definitions = []
    for function in trace.functions[:_MOST_FUNCTIONS]:
        if 0 <= function.last - function.first < _MOST_LINES:
            with suppress(SyntaxError, ValueError, LookupError):
                definitions.append(Definition(function, subject.sources[function.source]))
    return Reading(sample, definitions, trace.steps, trace.raised)


Origins = dict[str, tuple[Definition, ast.expr]]
"""For "NaN" and "infinity", the first expression to hold it."""


def watch(subject: Subject, reading: Reading, finite: bool) -> Origins:
    """Fills in `seen` for each suspect. `finite` asks for the origins too."""
    watched: dict[str, tuple[Definition, ast.expr]] = {}
    patches = []
    for definition in reading.definitions if finite else reading.suspects(subject):
        splices = []
        for node in (node for nodes in definition.parts.values() for node in nodes):
            is_called = getattr(definition.parents[node], "func", None) is node
            if isinstance(node, _COMPUTED) and is_read(node) and not is_called:
                if isinstance(node, ast.Name) and definition.held(node).kind == "module":
                    continue
                # Brackets that close at one place are sorted by key, and inner ones come first.
                key, (start, end) = f"{len(watched):05}", definition.span(node)
                watched[key] = definition, node
                splices += [(start, start, f"{SEEN}(("), (end, end, f"), '{key}')")]
        patches.append(definition.patch(splices))
    trial = Watch(tuple(filter(None, patches)), 10 * reading.seconds, finite)
    found = reply(subject.attempt([(reading.sample.case, trial)])[0], Watched) or Watched({}, {})
    for key in found.held.keys() & watched:
        definition, node = watched[key]
        definition.seen[node] = found.held[key]
    return {word: watched[key] for word, key in found.origins.items() if key in watched}


def is_read(node: ast.expr) -> bool:
    return isinstance(getattr(node, "ctx", None), ast.Load | None)
