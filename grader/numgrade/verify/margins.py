"""How much room each case leaves between right answers and wrong ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from numgrade.judge.compare import compare
from numgrade.judge.numbers import as_array
from numgrade.judge.verdicts import Judged
from numgrade.records.suite import Case, Mistake, Question, Suite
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
    caught_elsewhere: bool
    """Whether another case catches that mistake with room to spare."""

    @property
    def thin(self) -> bool:
        return 1 / ROOM < (self.accepted or 0) < math.inf or (self.mistake or math.inf) < ROOM

    @property
    def unfair(self) -> bool:
        """In a limiting case some mistake is always near. That matters if it could get away."""
        return self.thin and ((self.accepted or 0) > 1 / ROOM or not self.caught_elsewhere)

    def advice(self) -> str:
        right, wrong = self.accepted or 0.0, self.mistake or math.inf
        facts = []
        if right > 1 / ROOM:
            facts.append(f"an accepted solution uses {right:.0%} of the tolerance")
        if wrong < ROOM:
            facts.append(f"{self.mistake_name} is only {wrong:.2g} times the tolerance away")
        return f"{' and '.join(facts)}. {self._remedy(right * ROOM, wrong / ROOM)}"

    def _remedy(self, low: float, high: float) -> str:
        """Any multiple of the tolerance from `low` to `high` would do: suggest a small step."""
        if low > high:
            return "No tolerance leaves room for both: change the inputs."
        middle = math.sqrt(low * high)
        scale = min(middle, low * ROOM) if low > 1 else max(middle, high / ROOM)
        rule = self.case.rule
        return f"Try rtol: {rule.rtol * scale:.0e} and atol: {rule.atol * scale:.0e}."


def margins(suite: Suite, accepted: list[dict[str, list[Judged]]]) -> Iterator[Margin]:
    for question in suite.questions:
        distances = [(m.name, _distances(question, m)) for m in question.mistakes]
        for index, case in enumerate(question.cases):
            if case.expected and not (case.check or case.form):
                right = max(
                    (judged[question.name][index].excess for judged in accepted), default=None
                )
                caught = (
                    (d[case.key], name, max(d.values()) >= ROOM)
                    for name, d in distances
                    if case.key in d
                )
                yield Margin(question.name, case, right, *min(caught, default=(None, "", True)))


def _distances(question: Question, mistake: Mistake) -> dict[str, float]:
    return {
        case.key: compare(unpack(value), unpack(case.expected), case.rule).excess
        if (value := mistake.failed[case.key]) and case.expected and not case.check
        else math.inf
        for case in question.cases
        if case.key in mistake.failed
    }


def zero_would_pass(case: Case) -> bool:
    """Whether a nonzero answer lies wholly inside the absolute tolerance, beyond rounding noise."""
    array = as_array(unpack(case.expected)) if case.expected else None
    if array is None or not array.size or case.check or case.form:
        return False
    return bool(1e-13 < np.abs(array + 0.0).max() <= case.rule.atol)
