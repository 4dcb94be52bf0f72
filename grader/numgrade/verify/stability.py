"""Whether the reference's answer hangs on chance or on rounding."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np

from numgrade.compiler.evaluator import Evaluator
from numgrade.compiler.inputs import Inputs
from numgrade.judge.compare import compare
from numgrade.judge.numbers import Array
from numgrade.records.suite import Case, Suite
from numgrade.wire.messages import Outcome
from numgrade.wire.values import Code, unpack

_NUDGE = 1e-13
_TRIES = 4
Cause = Literal["chance", "rounding", "whole numbers"]


def unstable_cases(suite: Suite, evaluator: Evaluator) -> Iterator[tuple[str, Case, Cause]]:
    plans = {(plan.question, plan.hidden, plan.name): plan for plan in evaluator.assignment.cases}
    for question in suite.questions:
        for case in (case for case in question.cases if case.expected):
            plan = plans[question.name, case.hidden, case.name]
            values = unpack(case.inputs)
            inputs = Inputs(evaluator, plan)
            generated = [name for name in values if inputs.is_generated(plan.given[name])]
            if cause := _cause(evaluator, case, values, generated):
                yield question.name, case, cause


def _cause(
    evaluator: Evaluator, case: Case, values: dict[str, Any], generated: list[str]
) -> Cause | None:
    def moves(changed: dict[str, Any]) -> bool:
        """An exception is no evidence: a changed input may simply be invalid."""
        outcome = evaluator.run(evaluator.call(case.call, values | changed, case.compare))
        if not isinstance(outcome, Outcome) or outcome.value is None:
            return False
        return not compare(unpack(outcome.value), unpack(case.expected), case.rule).close

    if moves({"_reseeded": Code("np.random.seed(1), __import__('random').seed(1)")}):
        return "chance"
    causes: dict[str, Cause] = {"f": "rounding", "iu": "whole numbers"}
    for kinds, cause in causes.items():
        names = [name for name in generated if _can_nudge(values[name], kinds)]
        if names and any(
            moves({n: _nudged(values[n], salt) for n in names}) for salt in range(_TRIES)
        ):
            return cause
    return None


def _can_nudge(value: Any, kinds: str) -> bool:
    if isinstance(value, float):
        return "f" in kinds
    # Labels, signs and masks are exact by nature.
    return (
        isinstance(value, np.ndarray)
        and value.dtype.kind in kinds
        and not np.isin(value, (-1, 0, 1)).all()
    )


def _nudged(value: Any, salt: int) -> Array | float:
    """The nudge is a hash of the number, so numbers that were equal on purpose stay equal."""
    array = np.array(value, dtype=float, ndmin=1)
    bits = array.view(np.uint64) + np.uint64(salt)
    for _ in range(2):
        bits = (bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    nudged: Array = (array * (1 + _NUDGE * (bits / 2.0**64))).reshape(np.shape(value))
    return float(nudged) if isinstance(value, float) else nudged
