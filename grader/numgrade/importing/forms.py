"""The forms that a test can take in assignment.yaml, and the cases that a question's tests make."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from numgrade.importing.comparisons import Comparison
from numgrade.importing.functions import Function
from numgrade.importing.master import Question, Test


@dataclass
class Case:
    """An entry under `public` or `hidden`: its keys, and its pytest function if it has one."""

    test: Test
    hidden: bool
    keys: dict[str, Any]
    function: Function | None = None
    counts: bool = True
    """Whether it takes part in earning the test's points."""
    name: str = ""

    @property
    def gives_credit(self) -> bool:
        return self.function is not None and "give_credit(" in self.function.text


Form = list[Case]
"""One way to write a test: as a pytest function, or as cases with a call."""


@dataclass
class Choices:
    """A test's forms, best first. With none left, it cannot be carried over."""

    forms: list[Form] = field(default_factory=list)
    problem: str = ""
    outdated: bool = False
    """The solution fails it as it was written, and passes only its values."""
    unfinished: Function | None = None
    """The test as far as it could be rewritten."""


def as_test(test: Test, function: Function) -> Form:
    return [Case(test, test.hidden, {}, function)]


def as_values(
    test: Test, comparisons: list[Comparison], rest: Function | None, whole: Function | None
) -> Form:
    """The test as cases with a call.

    `rest` checks what the comparisons do not, and `whole` is the test as it was.

    A public case shows its expected value, which a hash is there to hide. So the values of such a
    test are hidden, and students keep the hash to check their work with.
    """
    conceals = any(comparison.hashed for comparison in comparisons) and not test.hidden
    hidden = test.hidden or conceals
    form = [Case(test, hidden, _keys(comparison)) for comparison in comparisons]
    if rest:
        form.append(Case(test, hidden, {}, rest))
    if conceals and whole:
        form.append(Case(test, False, {}, whole, counts=False))
    return form


def _keys(comparison: Comparison) -> dict[str, Any]:
    keys = {
        "call": comparison.call,
        "given": dict(comparison.given),
        "expect": comparison.expect,
        "raises": comparison.raises,
        "hint": comparison.hint,
    }
    return {key: value for key, value in keys.items() if value} | dict(comparison.keys)


class Cases(NamedTuple):
    """One question's cases."""

    cases: list[Case]
    all_or_nothing: bool = False


def cases_of(question: Question, forms: list[Form]) -> Cases:
    """The cases of one form of each test, named and weighted so that each keeps its points."""
    points = [form[0].test.points for form in forms if form[0].test.points]
    gives_credit = any(case.gives_credit for form in forms for case in form)
    # With one test that has points, `all_or_nothing` says more plainly what `part_of` would.
    as_one = (question.all_or_nothing or len(points) <= 1) and not gives_credit
    cases: list[Case] = []
    for form in forms:
        test = form[0].test
        needed = as_one and (test.whole or question.all_or_nothing)
        weighs = test.points or needed or not points
        # A cell's public lines are run again with its hidden ones, which a case has no need of.
        done = [_without_hint(c.keys) for c in cases if c.test.whole is test and not c.function]
        fresh = (case for case in form if not (as_one and _without_hint(case.keys) in done))
        own = [replace(case, keys=dict(case.keys)) for case in fresh]
        for case, name in zip(own, _names(own, cases), strict=True):
            case.name = name
            hints = dict.fromkeys(filter(None, [test.message, case.keys.pop("hint", "")]))
            if not (weighs and case.counts):
                case.keys["weight"] = 0
            elif not as_one and case is not own[0]:
                case.keys["part_of"] = own[0].name
            elif not as_one and len(set(points)) > 1:
                case.keys["weight"] = test.points
            if hints:
                case.keys["hint"] = "\n\n".join(hints)
        cases += own
    return Cases(cases, as_one and sum("weight" not in case.keys for case in cases) > 1)


def _without_hint(keys: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in keys.items() if key != "hint"}


def _names(form: Form, others: list[Case]) -> Iterator[str]:
    """A name for each case, unlike those of `others`: the test's, with a part number if need be."""
    taken = {(case.hidden, case.name) for case in others}
    for case in form:
        several = sum(other.hidden == case.hidden for other in form) > 1
        number = int(several)
        while (case.hidden, name := case.test.name + f", part {number}" * bool(number)) in taken:
            number = max(number, 1) + 1
        taken.add((case.hidden, name))
        yield name
