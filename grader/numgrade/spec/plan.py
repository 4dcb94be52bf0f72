"""Each case with everything that it inherits filled in."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from msgspec.structs import asdict, replace

from numgrade.spec.expressions import call_names, free_names
from numgrade.spec.judging import inherited
from numgrade.spec.outline import Outline
from numgrade.spec.problems import Address
from numgrade.spec.schema import LATER_KEYS, AssignmentSpec, CaseSpec, QuestionSpec, RuleSpec


@dataclass(frozen=True)
class Given:
    name: str
    text: str
    address: Address
    outer: "Given | None"
    """The definition that this one overrides."""


@dataclass(frozen=True)
class CasePlan:
    question: str
    name: str
    hidden: bool
    spec: CaseSpec
    """With the keys that it inherits, but only its own `given`."""
    address: Address
    given: dict[str, Given]
    call: str
    call_address: Address
    compare: tuple[str, ...]
    file: str
    """The notebook that its call named, if it named one."""

    @property
    def names(self) -> tuple[str, ...]:
        """What the call and its `compare` entries name."""
        return call_names(self.call, self.compare)

    @property
    def judges(self) -> tuple[str, ...]:
        """Its `check` and `measure` expressions."""
        return (*(self.spec.check or ()), *filter(None, [self.spec.measure]))

    @property
    def stdin(self) -> str:
        return as_typed(self.spec.stdin)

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


def plan_cases(spec: AssignmentSpec, outline: Outline) -> Iterator[CasePlan]:
    for question_name, question in spec.questions.items():
        above: Address = ("questions", question_name)
        for part, cases in (("public", question.public), ("hidden", question.hidden)):
            for name, case in cases.items():
                address = (*above, part, name)
                given: dict[str, Given] = {}
                for at, layer in (((), spec), (above, question), (address, case)):
                    for key, typed in layer.given.items():
                        text = outline.qualified(typed, {*given, *layer.given})
                        given[key] = Given(key, text, (*at, "given", key), given.get(key))
                call = case.call or question.call or _default_call(question_name, outline, given)
                call, file = outline.localised(outline.qualified(call, given))
                yield CasePlan(
                    question_name,
                    name,
                    part == "hidden",
                    _filled_in(case, question, spec),
                    address,
                    given,
                    "None" if case.test else call,
                    (*(address if case.call else above), "call"),
                    () if case.test else tuple(_first(case.compare, question.compare, ())),
                    file,
                )


def _filled_in(case: CaseSpec, question: QuestionSpec, spec: AssignmentSpec) -> CaseSpec:
    top = RuleSpec(rtol=spec.rtol, atol=spec.atol, same_shape=spec.same_shape)
    keys = asdict(inherited(case, question, top))
    keys["stdin"] = _first(case.stdin, question.stdin, spec.stdin, [])
    # A case that says what it expects is compared, even in a question that has a check.
    if not (case.expect or case.raises or case.test):
        bounded = case if case.at_least or case.at_most else question
        keys |= {"at_least": bounded.at_least, "at_most": bounded.at_most}
        keys["check"] = _first(case.check, question.check, [])
        keys["measure"] = case.measure or question.measure
    return replace(case, **keys)


def as_typed(lines: list[str] | None) -> str:
    return "".join(f"{line}\n" for line in lines or ())


def keys_that_are_inputs(spec: AssignmentSpec, outline: Outline) -> frozenset[str]:
    """The later keys of a case that this assignment has as the names of inputs."""
    layers: list[Any] = [spec]
    names: set[str] = set()
    for name, question in spec.questions.items():
        layers += (question, *question.public.values(), *question.hidden.values())
        names.update(outline.parameters.get(name, ()))
        names.update(n for mistake in question.mistakes for n in free_names(mistake.like or "0"))
    for layer in layers:
        texts = [*layer.given.values(), getattr(layer, "call", None) or "0"]
        names.update(layer.given, *map(free_names, texts))
        names.update(*(free_names(entry) for entry in getattr(layer, "compare", None) or ()))
    return LATER_KEYS & names - outline.names


def relative_name(name: str) -> str:
    """A path as typed on any system, as a key of the assignment's files."""
    return posixpath.normpath(name.replace("\\", "/"))


def _first(*values: Any) -> Any:
    return next(value for value in values if value is not None)


def _default_call(question: str, outline: Outline, given: dict[str, Given]) -> str:
    if outline.is_variable(question):
        return question
    arguments = [
        name if required else f"{name}={name}"
        for name, required in outline.parameters.get(question, {}).items()
        if required or name in given
    ]
    return f"{question}({', '.join(arguments)})" if question.isidentifier() else "None"
