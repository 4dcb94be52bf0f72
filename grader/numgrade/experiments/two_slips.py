"""Recognises a listed mistake behind a second slip of scale, as when a mean stands for a sum."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from numgrade.experiments import bench, sketch
from numgrade.experiments.bench import Cases, Run, Sample, returned
from numgrade.experiments.edits import Edit, by_formula
from numgrade.judge.numbers import Array
from numgrade.records.result import Finding
from numgrade.records.suite import Mistake
from numgrade.wire.messages import Outcome

# What is passed for a number, and what the code must then be making of it.
_SCALES = (
    ("{v} / {n}", "{v} * {n}"),
    ("{v} / (2 * {n})", "{v} * 2 * {n}"),
    ("{v} * {n}", "{v} / {n}"),
    ("{v} * {n} / 2", "{v} * 2 / {n}"),
    ("{v} / 2", "2 * {v}"),
    ("2 * {v}", "{v} / 2"),
)
_MOST_NUMBERS = 2


class TwoSlips:
    def __init__(self, mistakes: Sequence[Mistake], cases: Cases) -> None:
        self._mistakes, self._cases = mistakes, cases
        self._tables: dict[str, Array] = {}

    def findings(self, failed: Sequence[tuple[Sample, Any]], run: Run) -> Iterator[Finding]:
        """`failed` are public cases with the student's values, the most ordinary first."""
        precise = [pair for pair in failed if _is_precise(pair[1])][:3] if self._mistakes else []
        if len(precise) < 3:
            return
        samples = [sample for sample, _ in precise]
        dimensions = self._cases.dimensions(samples[0])
        try:
            factors = bench.factors(samples, dimensions)
        except (KeyError, IndexError):  # the cases have inputs of different kinds
            return
        scaled = [
            (by_formula(name, slot, passed, n=rows), acted.format(v=name, n=rows.length), name)
            for name, slot in [p for p in samples[0].slots.items() if type(p[1].value) is float][
                :_MOST_NUMBERS
            ]
            for rows in dimensions[:1]
            for passed, acted in _SCALES
        ]

        def fits(number: int, value: Any) -> Any:
            """By factor and mistake."""
            amounts = np.array([[[1, f.amounts[number], abs(f.amounts[number])]] for f in factors])
            ours = sketch.sketch(sketch.flat(value, sketch.PLAIN) if _is_precise(value) else None)
            theirs = amounts * self._table(samples[number])
            return sketch.gap(ours, theirs, samples[number].case.rule) <= 1

        def hits(edit: Edit | None) -> Any:
            found: Any = True
            for number, (sample, value) in enumerate(precise):
                if np.any(found):
                    value = returned(sample.outcomes(run, [edit])[0]) if edit else value
                    found = found & fits(number, value)
            return np.argwhere(found)

        for edit, acted, name in [(None, "", ""), *scaled]:
            if len(found := hits(edit)):
                factor = factors[found[0][0]]
                hints = {self._mistakes[m].hint for f, m in found if f == found[0][0]}
                slips = [f"your code treats `{name}` as if it were `{acted}`"] * bool(edit)
                if found[0][0]:
                    slips += [f"your result is {factor.words.format('what it would be')}"]
                if slips and len(hints) == 1:
                    text = f"{', and '.join(slips)}. Apart from that, it shows a known mistake:"
                    yield Finding("two slips", f"{text} {hints.pop()}")
                return

    def _table(self, sample: Sample) -> Array:
        """The sketch of each mistake's value. One that passes the case has the right answer."""
        if (key := sample.case.key) not in self._tables:
            packed = (mistake.failed.get(key, sample.case.expected) for mistake in self._mistakes)
            flats = (sketch.flat(returned(Outcome(value)), sketch.PLAIN) for value in packed)
            self._tables[key] = np.array(list(map(sketch.sketch, flats)))
        return self._tables[key]


def _is_precise(value: Any) -> bool:
    flat = sketch.flat(value, sketch.PLAIN)
    return bool(flat and np.isfinite(flat[0]).all() and sketch.is_fractional(flat[0]))
