"""Correct helpers, for follow-through credit. Only values cross: the code stays in its process."""

import hashlib
from dataclasses import dataclass

from msgspec.structs import replace

from numgrade.engine import relay
from numgrade.errors import GraderError
from numgrade.intake.program import build_program
from numgrade.records.suite import Question, Suite
from numgrade.sandbox.meter import Meter, Stopped
from numgrade.sandbox.runner import Runner
from numgrade.wire.messages import Ask, Outcome
from numgrade.wire.program import Program
from numgrade.wire.values import holds_opaque

_MEMO_BYTES = 16 * 2**20
_ENTRY_BYTES = 200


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
    """Answers a student's calls of `names`, which may call back functions that they are passed."""

    reference: Runner
    student: Runner
    names: tuple[str, ...]
    question: Question
    memo: Memo

    def __call__(self, ask: Ask, turn: Meter) -> Outcome:
        key = hashlib.sha256(f"{ask.action}{self.names}".encode() + ask.inputs).digest()
        if key in self.memo:
            return Outcome(self.memo[key])
        call, limits = relay.from_student(ask, self.names), self.question.limits
        try:
            self.reference.start(limits.memory)
        except Stopped as stop:
            raise GraderError(f"The reference did not load. {stop}") from None
        self.reference.answer = self._call_back
        outcome = relay.for_student(self.reference.call(call, limits, turn))
        # A handle means something only to the process that gave it.
        if outcome.value is not None and not holds_opaque(ask.inputs + outcome.value):
            self.memo.remember(key, outcome.value)
        return outcome

    def _call_back(self, ask: Ask, turn: Meter) -> Outcome:
        limits = self.question.limits
        outcome = self.student.call(
            relay.to_student(ask, limits.output, self.question.forbid), limits
        )
        if isinstance(outcome, Stopped):
            raise outcome
        return outcome
