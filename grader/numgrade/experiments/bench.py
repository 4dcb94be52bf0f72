"""A question's two probes, with all that is the same for every student worked out once."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from msgspec.structs import replace

from numgrade.experiments import sketch
from numgrade.experiments.edits import Edit, alterations
from numgrade.experiments.inputs import dimensions, layout, slots, with_values
from numgrade.experiments.plan import Plan
from numgrade.experiments.variations import Variation, variations
from numgrade.judge.numbers import Array
from numgrade.records.suite import Case, Question
from numgrade.wire.messages import LARGE, Outcome
from numgrade.wire.values import WireError, pack, unpack

Run = Callable[[Case, Sequence[bytes]], list[Outcome | None]]
"""Makes a case's call on each of these inputs. None stands for one that did not finish."""


def returned(outcome: Outcome | None) -> Any:
    """Its value; None if there is none."""
    try:
        return unpack(outcome.value) if outcome and outcome.value else None
    except WireError:
        return None


class Sample:
    """A case, ready to have its inputs edited."""

    def __init__(self, case: Case) -> None:
        self.case = case
        self.inputs = unpack(case.inputs)
        self.expected = unpack(case.expected)
        self.slots = slots(self.inputs)
        self.values = {name: slot.value for name, slot in self.slots.items()}
        self._edited: dict[str, bytes | None] = {}

    def edited(self, edit: Edit) -> bytes | None:
        """None if the edit cannot be made on these inputs, or changes nothing."""
        if edit.words not in self._edited:
            self._edited[edit.words] = self._made(edit)
        return self._edited[edit.words]

    def outcomes(self, run: Run, edits: Sequence[Edit]) -> list[Outcome | None]:
        made = list(map(self.edited, edits))
        outcomes = iter(run(self.case, [inputs for inputs in made if inputs]))
        return [next(outcomes) if inputs else None for inputs in made]

    def _made(self, edit: Edit) -> bytes | None:
        try:
            with np.errstate(all="raise", under="ignore"):
                new = edit.make(self.values)
            if any(type(v) is complex or not np.size(v) for v in new.values()):
                return None
            packed = pack(with_values(self.inputs, new) if not edit.raw else self.inputs | new)
        except (ArithmeticError, IndexError, KeyError, TypeError, ValueError):
            return None
        return None if packed == self.case.inputs else packed


class Bench:
    def __init__(self, question: Question, plan: Plan) -> None:
        cases = {case.key: case for case in question.cases if not case.hidden}
        self.plan = plan
        self.samples = [
            Sample(
                replace(cases[p.case], inputs=p.inputs, expected=p.expected)
                if p.inputs
                else cases[p.case]
            )
            for p in plan.probes
        ]
        self.case = self.samples[0].case
        self.keys = sketch.keys_of([sample.expected for sample in self.samples])
        self.rules = [sketch.part_rule(self.case.rule, key) for key in self.keys]
        self._public = list(cases.values())
        # Sizes that happen to be equal in the probes may differ in another case.
        others = (c for c in self._public if c.call == self.case.call and 0 < len(c.inputs) < LARGE)
        first = self.samples[0].slots
        examples = (slots(unpack(case.inputs)) for case in others)
        alike = [one for one in examples if layout(one) == layout(first)]
        self.dimensions = dimensions([*(sample.slots for sample in self.samples), *alike])

    @cached_property
    def alterations(self) -> dict[str, Edit]:
        return {edit.words: edit for edit in alterations(self.samples[0].slots, self.dimensions)}

    @cached_property
    def variations(self) -> list[Variation]:
        return list(variations(self.samples[0].slots, self.dimensions, self._public))

    @cached_property
    def right(self) -> Array:
        """The sketches of the right answers, by probe and part."""
        return np.array([self.sketches(sample.expected) for sample in self.samples])

    @cached_property
    def table(self) -> Array:
        """The plan's sketches, by probe, alteration and part."""
        shape = (len(self.samples), len(self.plan.altered), len(self.keys), 3)
        return np.frombuffer(self.plan.sketches, "<f8").reshape(shape)

    def flats(self, value: Any) -> list[tuple[Array, float] | None]:
        return list(map(sketch.flat, sketch.parts(value, self.keys), self.rules))

    def sketches(self, value: Any) -> Array:
        return np.array(list(map(sketch.sketch, self.flats(value))))

    def gaps(self, ours: Array, theirs: Array) -> Array:
        """Between two sketches of each part."""
        return np.array(list(map(sketch.gap, ours, theirs, self.rules)))

    def subject(self, part: int | None) -> str:
        return sketch.subject(None if part is None else self.keys[part], self.case)
