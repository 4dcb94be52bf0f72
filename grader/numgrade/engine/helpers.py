"""Correct helpers, for follow-through credit. Only values cross: the code stays in its process."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass

from msgspec.structs import replace

from numgrade.errors import GraderError
from numgrade.intake.program import build_program
from numgrade.records.suite import Limits, Suite
from numgrade.sandbox.calls import compile_call
from numgrade.sandbox.meter import Meter, Stopped
from numgrade.sandbox.runner import Runner
from numgrade.wire.messages import Ask, Call, Failure, Outcome
from numgrade.wire.program import Program
from numgrade.wire.values import WireError, unpack

_MAX_VALUE_BYTES = 128 * 2**20
_MEMO_BYTES = 16 * 2**20
_ENTRY_BYTES = 200
_CALL_SHAPE = {"name": str, "arguments": tuple, "keywords": dict}


def reference_program(suite: Suite, changed: dict[str, bytes] | None = None) -> Program:
    assert suite.reference
    program = build_program(suite.reference.main, suite.reference.files | (changed or {}))
    return replace(program, files=suite.private | program.files)


class Memo(dict[bytes, bytes]):
    """Students with a right loop around a wrong helper all make the same calls."""

    size = 0

    def remember(self, key: bytes, value: bytes) -> None:
        self.size += len(value) + _ENTRY_BYTES
        if self.size > _MEMO_BYTES:
            self.clear()
            self.size = 0
        else:
            self[key] = value


@dataclass
class CorrectHelpers:
    """Answers a student's calls of `names`."""

    reference: Runner
    names: Collection[str]
    limits: Limits
    memo: Memo

    def __post_init__(self) -> None:
        table = ", ".join(f"{name!r}: {name}" for name in self.names)
        self._code = compile_call(f"{{{table}}}[name](*arguments, **keywords)")

    def __call__(self, ask: Ask, turn: Meter) -> Outcome:
        key = hashlib.sha256(self._code + ask.inputs).digest()
        if key not in self.memo:
            outcome = self._from_reference(ask, turn)
            if outcome.value is not None:
                self.memo.remember(key, outcome.value)
            return outcome
        return Outcome(self.memo[key])

    def _from_reference(self, ask: Ask, turn: Meter) -> Outcome:
        if not _is_plain_call(ask):
            raise Stopped("crashed", "It sent something that is not a call of a helper.")
        try:
            self.reference.start(self.limits.memory)
        except Stopped as stop:
            raise GraderError(f"The reference did not load. {stop}") from None
        call = Call(self._code, ask.inputs, tuple(self.names), _MAX_VALUE_BYTES, live=True)
        outcome = self.reference.call(call, self.limits, turn)
        if isinstance(outcome, Stopped):
            raise outcome
        if outcome.failure:
            # The text and the frames could quote the reference's source.
            text = "a correct helper does not accept these arguments"
            return Outcome(failure=Failure(outcome.failure.kinds, text))
        return Outcome(outcome.value)


def _is_plain_call(ask: Ask) -> bool:
    """Any other input could replace a name in the expression, or be code for it to run."""
    try:
        inputs = unpack(ask.inputs)
    except WireError:
        return False
    return isinstance(inputs, dict) and {k: type(v) for k, v in inputs.items()} == _CALL_SHAPE
