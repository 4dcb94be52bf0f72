"""Whether the reference's answer hangs on chance or on rounding."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from numgrade.compiler.evaluator import ReferenceEvaluator
from numgrade.compiler.inputs import Inputs
from numgrade.compiler.nudge import nudged
from numgrade.judge.compare import compare
from numgrade.judge.numbers import unwrapped
from numgrade.records.suite import Case, Suite
from numgrade.sandbox.meter import Stopped
from numgrade.wire.messages import Outcome
from numgrade.wire.values import unpack

_NUDGE = 1e-13
_TRIES = 4
Cause = Literal["chance", "rounding", "whole numbers"]


def unstable_cases(
    suite: Suite, evaluator: ReferenceEvaluator
) -> Iterator[tuple[str, Case, Cause]]:
    plans = {(plan.question, plan.hidden, plan.name): plan for plan in evaluator.assignment.cases}
    for question in suite.questions:
        evaluator.go_to(question.name)
        for case in (c for c in question.cases if c.expected and not (c.check or c.form)):
            plan = plans[question.name, case.hidden, case.name]
            values = unpack(case.inputs)
            inputs = Inputs(evaluator, plan)
            generated = [name for name in values if inputs.is_generated(plan.given[name])]
            if suite.reads_variables(question) and _drawn_while_loading(evaluator, case, values):
                yield question.name, case, "chance"
            elif cause := _cause(evaluator, case, values, generated):
                yield question.name, case, cause


def _drawn_while_loading(evaluator: ReferenceEvaluator, case: Case, values: dict[str, Any]) -> bool:
    call = evaluator.call(case.call, values, case)
    return _differs(evaluator.run_on_twin(call, evaluator.limits, "another seed"), case)


def _differs(outcome: Outcome | Stopped, case: Case) -> bool:
    """An exception is no evidence: a changed input may simply be invalid."""
    if not isinstance(outcome, Outcome) or outcome.value is None:
        return False
    return not compare(unpack(outcome.value), unpack(case.expected), case.rule).close


def _cause(
    evaluator: ReferenceEvaluator, case: Case, values: dict[str, Any], generated: list[str]
) -> Cause | None:
    def moves(changed: dict[str, Any], seed: int = case.seed) -> bool:
        call = evaluator.call(case.call, values | changed, replace(case, seed=seed))
        return _differs(evaluator.run(call), case)

    if moves({}, case.seed ^ 1):
        return "chance"
    causes: dict[str, Cause] = {"f": "rounding", "iu": "whole numbers"}
    for kinds, cause in causes.items():
        names = [name for name in generated if _can_nudge(values[name], kinds)]
        if names and any(
            moves({n: nudged(values[n], salt, _NUDGE, kinds) for n in names})
            for salt in range(_TRIES)
        ):
            return cause
    return None


def _can_nudge(value: Any, kinds: str) -> bool:
    value = unwrapped(value)
    return isinstance(value, float | np.ndarray) and np.asarray(value).dtype.kind in kinds
