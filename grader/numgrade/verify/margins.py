"""How much room each case leaves between right answers and wrong ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from numgrade.judge.compare import compare
from numgrade.judge.numbers import as_array
from numgrade.judge.verdicts import Judged
from numgrade.records.suite import Case, Question, Suite
from numgrade.wire.values import unpack

ROOM = 10.0
"""The factor wanted on each side of the tolerance."""


@dataclass(frozen=True)
class Margin:
    """Errors as multiples of the case's tolerance."""

    question: str
    case: Case
    accepted: float | None
    """The worst accepted solution's."""
    mistake: float | None
    """The nearest caught mistake's."""
    mistake_name: str

    @property
    def thin(self) -> bool:
        return 1 / ROOM < (self.accepted or 0) < math.inf or (self.mistake or math.inf) < ROOM

    def advice(self) -> str:
        right, wrong = self.accepted or 0.0, self.mistake or math.inf
        facts = []
        if right > 1 / ROOM:
            facts.append(f"an accepted solution uses {right:.0%} of the tolerance")
        if wrong < ROOM:
            facts.append(f"{self.mistake_name} is only {wrong:.2g} times the tolerance away")
        low, high = right * ROOM, wrong / ROOM
        if low > high:
            return f"{' and '.join(facts)}. No tolerance leaves room for both: change the inputs."
        scale = (
            min(math.sqrt(low * high), low * ROOM)
            if low > 1
            else max(math.sqrt(low * high), high / ROOM)
        )
        rule = self.case.rule
        return f"{' and '.join(facts)}. Try rtol: {rule.rtol * scale:.0e} and atol: {rule.atol * scale:.0e}."


def margins(suite: Suite, accepted: list[dict[str, list[Judged]]]) -> Iterator[Margin]:
    for question in suite.questions:
        for index, case in enumerate(question.cases):
            if case.expected:
                right = max(
                    (judged[question.name][index].excess for judged in accepted), default=None
                )
                wrong = min(_caught(question, case), default=(None, ""))
                yield Margin(question.name, case, right, *wrong)


def _caught(question: Question, case: Case) -> Iterator[tuple[float, str]]:
    for mistake in question.mistakes:
        if case.key in mistake.failed:
            value = mistake.failed[case.key]
            distance = (
                compare(unpack(value), unpack(case.expected), case.rule).excess
                if value
                else math.inf
            )
            yield distance, mistake.name


def zero_would_pass(case: Case) -> bool:
    """Whether a nonzero answer lies wholly inside the absolute tolerance, beyond rounding noise."""
    array = as_array(unpack(case.expected)) if case.expected else None
    if array is None or not array.size:
        return False
    return bool(1e-13 < np.abs(array + 0.0).max() <= case.rule.atol)
