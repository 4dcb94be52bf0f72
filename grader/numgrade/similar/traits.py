"""The small hashed pieces by which submissions are compared, grouped by part of the assignment."""

import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress

from numgrade.similar.code import Listing
from numgrade.similar.expressions import MODULE
from numgrade.similar.flow import Computed, DataFlow
from numgrade.similar.graph import Value, reachable

OTHER = "other code"
WORDING = "lines as typed"
"""The part that holds each line's text, comments and dead code too."""
SPELLING = "spelling"
"""The part that holds what the graph forgets: `for` or `while`, `+=` or `append`, `<` or `>`."""
TEXTUAL = (WORDING, SPELLING)

Line = tuple[str, int]
"""A text's label and a line's number."""
_SHORTEST_LINE = 6


class Traits:
    """The traits of one submission's code, and where in it they come from."""

    def __init__(self, code: Listing, fixed: Collection[str]) -> None:
        """`fixed` names the functions, classes, methods and variables of the assignment."""
        self.code = code
        self.parts: dict[str, set[int]] = {WORDING: {key for _, key in self.lines()}}
        """By function, method or variable."""
        self._flow = DataFlow(fixed)
        self._part_of: dict[Value, str] = {}
        # Code that is too deeply nested to follow is still compared by its lines.
        with suppress(RecursionError):
            seen: set[Value] = set()
            for part, roots in self._roots():
                keys = self.parts.setdefault(part, set())
                for value in reachable(roots, seen):
                    self._part_of[value] = part
                    keys.update(value.keys[1:])
            self.parts[SPELLING] = {_spelling(step) for _, step in self.steps()}

    def lines(self) -> Iterator[tuple[Line, int]]:
        """Each line that has a trait, with that trait."""
        for label, text in self.code.texts.items():
            for number, line in enumerate(text.split("\n"), 1):
                if key := line_trait(line):
                    yield (label, number), key

    def steps(self) -> Iterator[tuple[str, Computed]]:
        """The statements that some result depends on, each with its part."""
        for step in self._flow.steps:
            # Of `not c`, the graph often keeps only `c`, with the branches changed over.
            while step.value.label == "not":
                step = step._replace(value=step.value.parts[0])
            if step.value.parts and (part := self._part_of.get(step.value)):
                yield part, step

    def _roots(self) -> Iterator[tuple[str, list[Value]]]:
        """Each part's results: functions first, then variables, then whatever is left."""
        flow = self._flow
        flow.modules = set(self.code.modules)
        for node, flow.label in self.code.statements:
            flow.statement(node)
        results = {f: (name, flow.results(f, owner)) for name, f, owner in flow.defined}
        for function, (name, values) in results.items():
            if name in flow.fixed or function not in flow.helpers:
                yield name, values
        variables = {n: v for n, v in flow.globals.items() if v.parts and v.label != MODULE}
        yield from ((name, [value]) for name, value in variables.items() if name in flow.fixed)
        yield OTHER, [*variables.values(), *flow.effects]


def line_trait(line: str) -> int:
    """A hash of a line without its spacing, or 0 if the line is too short to tell anything."""
    squeezed = "".join(line.split())
    return zlib.crc32(squeezed.encode(errors="replace")) if len(squeezed) >= _SHORTEST_LINE else 0


def _spelling(step: Computed) -> int:
    """A hash of the kind of syntax that a statement uses for its value."""
    node = step.node
    source = (
        getattr(node, "value", None) or getattr(node, "test", None) or getattr(node, "iter", None)
    )
    words = [node, source, getattr(source, "func", None), *getattr(source, "ops", ())]
    form = " ".join([type(word).__name__ for word in words])
    return hash((zlib.crc32(form.encode()), step.value.keys[2]))
