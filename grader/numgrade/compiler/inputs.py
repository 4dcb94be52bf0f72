"""A case's inputs, made from its `given` expressions."""

import ast
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from numgrade.compiler.evaluator import Evaluator, Fault, first_opaque
from numgrade.spec.expressions import free_names
from numgrade.spec.plan import CasePlan, Given
from numgrade.spec.problems import Place
from numgrade.wire.values import Code, unpack


@dataclass
class Inputs:
    """One case's inputs, each made when first needed."""

    evaluator: Evaluator
    case: CasePlan
    _made: dict[Place, Any] = field(default_factory=dict)

    def named(self, names: Iterable[str]) -> dict[str, Any]:
        return self._gather(self.case.given[name] for name in names if name in self.case.given)

    def value(self, text: str, place: Place) -> Any:
        inputs = self.named(free_names(text))
        return unpack(self.evaluator.value(text, inputs, place, self.case.name))

    def is_generated(self, given: Given) -> bool:
        sources = self.case.sources(given).values()
        return "rng" in free_names(given.text) or any(map(self.is_generated, sources))

    def _gather(self, givens: Iterable[Given]) -> dict[str, Any]:
        """An input that is code comes after the inputs that it refers to."""
        values: dict[str, Any] = {}
        for given in givens:
            value = self._make(given)
            if isinstance(value, Code):
                values |= self._gather(self.case.sources(given).values())
            values[given.name] = value
        return values

    def _make(self, given: Given) -> Any:
        if given.place not in self._made:
            try:
                self._made[given.place] = ast.literal_eval(given.text)
            except (ValueError, TypeError):
                self._made[given.place] = self._evaluate(given)
        return self._made[given.place]

    def _evaluate(self, given: Given) -> Any:
        case = self.case
        sources = case.sources(given)
        inputs = self._gather(sources.values())
        random = "rng" in free_names(given.text) and "rng" not in sources
        if random:
            inputs["rng"] = Code(f"np.random.default_rng({self._stream(given)})")
        data = self.evaluator.value(given.text, inputs, given.place, case.name)
        if opaque := first_opaque(data):
            if random or given.name in sources:
                text = f'"{given.name}" is a {opaque.description}, not data, so it cannot use'
                raise Fault(
                    given.place, f'{text} "rng" or itself. Draw its numbers in other inputs.'
                )
            return Code(str(given.text))
        return unpack(data)

    def _stream(self, given: Given) -> int:
        """An override that builds on the outer value must not repeat that value's draws."""
        case, depth = self.case, 0
        while given.outer and given.name in free_names(given.text):
            given, depth = given.outer, depth + 1
        parts = (
            self.evaluator.assignment.spec.seed,
            case.question,
            case.hidden,
            case.name,
            given.name,
            depth,
        )
        return int.from_bytes(hashlib.sha256(repr(parts).encode()).digest()[:16], "big")
