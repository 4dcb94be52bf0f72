"""Each case with everything that it inherits filled in."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from numgrade.records.suite import Rule
from numgrade.spec.expressions import call_names, free_names
from numgrade.spec.problems import Place
from numgrade.spec.reference import Outline
from numgrade.spec.schema import AssignmentSpec, CaseSpec


@dataclass(frozen=True)
class Given:
    name: str
    text: str
    place: Place
    outer: "Given | None"
    """The definition that this one overrides."""


@dataclass(frozen=True)
class CasePlan:
    question: str
    name: str
    hidden: bool
    spec: CaseSpec
    place: Place
    given: dict[str, Given]
    call: str
    call_place: Place
    compare: tuple[str, ...]
    rule: Rule

    @property
    def names(self) -> tuple[str, ...]:
        """What the call and its `compare` entries name."""
        return call_names(self.call, self.compare)

    @property
    def raises(self) -> str | None:
        return self.spec.raises and self.spec.raises.rpartition(".")[2]

    @property
    def test_file(self) -> str | None:
        return self.spec.test and relative_name(self.spec.test.partition("::")[0])

    def sources(self, given: Given) -> dict[str, Given]:
        """The inputs that one input is made from."""
        found = {
            name: given.outer if name == given.name else self.given.get(name)
            for name in free_names(given.text)
        }
        return {name: source for name, source in found.items() if source}


def plan_cases(spec: AssignmentSpec, source: Outline) -> Iterator[CasePlan]:
    for question_name, question in spec.questions.items():
        above: Place = ("questions", question_name)
        for part, cases in (("public", question.public), ("hidden", question.hidden)):
            for name, case in cases.items():
                place = (*above, part, name)
                given: dict[str, Given] = {}
                for at, layer in (((), spec), (above, question), (place, case)):
                    for key, text in layer.given.items():
                        given[key] = Given(key, text, (*at, "given", key), given.get(key))
                default = Rule()
                rule = Rule(
                    _first(case.rtol, question.rtol, spec.rtol, default.rtol),
                    _first(case.atol, question.atol, spec.atol, default.atol),
                    _first(case.any_order, question.any_order, default.any_order),
                )
                call = case.call or question.call or _default_call(question_name, source, given)
                yield CasePlan(
                    question_name,
                    name,
                    part == "hidden",
                    case,
                    place,
                    given,
                    "None" if case.test else call,
                    (*(place if case.call else above), "call"),
                    () if case.test else tuple(_first(case.compare, question.compare, ())),
                    rule,
                )


def relative_name(name: str) -> str:
    """A path as typed on any system, as a key of the assignment's files."""
    return posixpath.normpath(name.replace("\\", "/"))


def _first(*values: Any) -> Any:
    return next(value for value in values if value is not None)


def _default_call(question: str, source: Outline, given: dict[str, Given]) -> str:
    arguments = [
        name if required else f"{name}={name}"
        for name, required in source.parameters.get(question, {}).items()
        if required or name in given
    ]
    return f"{question}({', '.join(arguments)})" if question.isidentifier() else "None"
