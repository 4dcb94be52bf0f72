"""Which names a program's answer is computed from, read off its compiled statements."""

import dis
import marshal
from collections.abc import Iterable, Iterator
from functools import cached_property
from types import CodeType

from numgrade.wire.program import Program, Step


class _Statement:
    def __init__(self, step: Step) -> None:
        self.script = step.script
        self._code: CodeType | None = marshal.loads(step.code) if step.code else None
        self._names = frozenset(self._code.co_names if self._code else ())
        self.methods = {
            inner.co_name
            for code in _nested(self._code) if not step.script
            for inner in _nested(code)
        }  # fmt: skip

    def binds(self, names: set[str]) -> set[str]:
        return names & self._stored if not self._names.isdisjoint(names) else set()

    @cached_property
    def _stored(self) -> set[str]:
        return _operands(self._code, "STORE_NAME", "STORE_GLOBAL")

    @cached_property
    def reads(self) -> set[str]:
        loads = ("LOAD_NAME", "LOAD_GLOBAL", "IMPORT_FROM")
        return {name for code in _nested(self._code) for name in _operands(code, *loads)}

    @cached_property
    def words(self) -> set[str]:
        """Attributes too, since a function or a method may be reached as one."""
        return {name for code in _nested(self._code) for name in code.co_names} - self._stored


def _nested(code: CodeType | None) -> Iterator[CodeType]:
    if code:
        yield code
        for constant in code.co_consts:
            yield from _nested(constant if isinstance(constant, CodeType) else None)


def _operands(code: CodeType | None, *operations: str) -> set[str]:
    return (
        {i.argval for i in dis.get_instructions(code) if i.opname in operations} if code else set()
    )


def mentioned(program: Program, names: Iterable[str], place: int) -> tuple[set[str], set[str]]:
    """What these names, as they are after `place` steps, are computed from.

    That is the variables which are read, and the words in the code that may be functions.
    """
    main, *others = ([_Statement(step) for step in module.steps] for module in program.modules)
    statements = [*(s for module in others for s in module), *main[:place]]
    wanted = {part for name in names for part in name.split(".")}
    variables: set[str] = set()
    words: set[str] = set()
    reached: set[_Statement] = set()
    while True:
        before, live = len(reached), set(wanted)
        for statement in reversed(statements):
            bound = statement.binds(live if statement.script else wanted | words)
            if bound or statement.methods & words:
                live = (live - bound) | statement.reads
                variables |= statement.reads
                words |= statement.words
                reached.add(statement)
                if not statement.script:  # a function reads its globals when it is called
                    wanted |= statement.reads
        if len(reached) == before:
            return variables, words
