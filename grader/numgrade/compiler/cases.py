"""One planned case, compiled."""

from typing import Any

from numgrade.compiler.evaluator import Fault, first_opaque, why
from numgrade.compiler.inputs import Inputs
from numgrade.errors import did_you_mean
from numgrade.judge.compare import compare
from numgrade.judge.explain import explain
from numgrade.judge.show import show
from numgrade.judge.verdicts import show_value
from numgrade.records.suite import Case, Limits
from numgrade.sandbox.meter import Stopped
from numgrade.spec.expressions import free_names
from numgrade.spec.plan import CasePlan
from numgrade.wire.messages import Loaded
from numgrade.wire.values import Code, unpack


def value_case(inputs: Inputs, limits: Limits) -> Case:
    plan, evaluator = inputs.case, inputs.evaluator
    values = inputs.named(plan.names)
    _check_shippable(inputs, values)
    call = evaluator.call(plan.call, values, plan.compare)
    outcome = evaluator.run(call, limits)
    subject = f'in case "{plan.name}" the reference'
    if plan.raises:
        if isinstance(outcome, Stopped) or not outcome.failure:
            raise Fault((*plan.place, "raises"), f"{subject} does not raise {plan.raises}")
        if plan.raises not in outcome.failure.kinds:
            raise Fault((*plan.place, "raises"), f"{subject} raises {why(outcome)}")
        expected = b""
    elif isinstance(outcome, Stopped) or outcome.value is None:
        raise Fault(plan.place, f"{subject} failed: {why(outcome)}")
    elif opaque := first_opaque(expected := outcome.value):
        advice = 'Name what to compare of it under "compare".'
        raise Fault(plan.call_place, f"the value holds a {opaque.description}, not data. {advice}")

    value = unpack(expected) if expected else None
    case = Case(
        plan.name,
        plan.hidden,
        plan.spec.weight,
        str(plan.call),
        tuple(map(str, plan.compare)),
        call.inputs,
        expected,
        plan.raises,
        rule=plan.rule,
        shown_inputs={name: show(given) for name, given in values.items()},
        shown_expected=show_value(value, plan.compare) if expected else f"raises {plan.raises}",
    )
    if plan.spec.expect is not None:
        _check_stated(inputs, plan.spec.expect, case, value)
    return case


def _check_shippable(inputs: Inputs, values: dict[str, Any]) -> None:
    assignment = inputs.evaluator.assignment
    for name, value in values.items():
        for used in free_names(value.text) if isinstance(value, Code) else ():
            if used not in (*values, "np", "math") and used in {
                *assignment.source.names,
                *assignment.modules,
            }:
                text = f'"{name}" is not data, so it is made on students\' side, without "{used}"'
                raise Fault(inputs.case.given[name].place, text)


def _check_stated(inputs: Inputs, text: str, case: Case, value: Any) -> None:
    place = (*inputs.case.place, "expect")
    stated = inputs.value(text, place)
    if case.compare:
        if not isinstance(stated, list | tuple) or len(stated) != len(case.compare):
            raise Fault(place, '"expect" should list one value for each entry of "compare"')
        stated = dict(zip(case.compare, stated, strict=True))
    difference = compare(value, stated, case.rule)
    if not difference.close:
        raise Fault(place, f'the reference disagrees with "expect". {explain(difference, case)}')


def test_cases(plan: CasePlan, collected: Loaded) -> list[Case]:
    """One for each test and parameter set that the plan's node id covers."""
    test = (plan.spec.test or "").partition("::")[2]
    target = f"{plan.test_file}::{test}" if test else str(plan.test_file)
    nodes = [
        n for n in collected.names if n == target or n.startswith((f"{target}[", f"{target}::"))
    ]
    if not nodes:
        causes = "".join(f": {failure.text}" for _, failure in collected.failures[:1])
        advice = causes or did_you_mean(target, collected.names)
        raise Fault((*plan.place, "test"), f'pytest finds no test "{target}"{advice}')
    return [
        Case(
            f"{plan.name} {node.removeprefix(target).lstrip(':')}".rstrip(),
            plan.hidden,
            plan.spec.weight,
            call=node,
            test=node,
        )
        for node in nodes
    ]
