"""The experiments on one failing question, cheapest first, until one says what is wrong."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from msgspec import msgpack
from msgspec.structs import replace

from numgrade.experiments import dependence, forms, kinds, matching, probes, sizes, sketch, smaller
from numgrade.experiments.bench import Bench, Run, Sample, returned
from numgrade.experiments.edits import Edit
from numgrade.experiments.plan import Plan
from numgrade.judge.compare import compare
from numgrade.judge.verdicts import Judged
from numgrade.records.result import Finding
from numgrade.records.suite import Case, Question
from numgrade.wire.messages import Outcome

_MOST_FINDINGS = 3
# These say what is wrong already, and no other input would help.
_PLAIN_ERRORS = (
    *("NameError", "UnboundLocalError", "ModuleNotFoundError", "ImportError"),
    "NotImplementedError",
)


class Investigator:
    """Looks into one question, for any number of students."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._samples: dict[str, Sample] = {}

    @cached_property
    def _bench(self) -> Bench | None:
        data = self._question.experiments
        return Bench(self._question, msgpack.decode(data, type=Plan)) if data else None

    def findings(self, judged: Sequence[Judged], run: Run, named: bool) -> tuple[Finding, ...]:
        """`named` says that the cases' diagnoses name the slip, so that no call is worth making."""
        pairs = list(zip(self._question.cases, judged, strict=True))
        public = {case.key: (case, one) for case, one in pairs if probes.can_be_varied(case)}
        failed = [(case, one) for case, one in public.values() if _is_wrong(one)]
        failures = Counter(one.exception for _, one in failed or pairs if _is_wrong(one))
        [(commonest, _)] = failures.most_common(1)
        if named or commonest in _PLAIN_ERRORS:
            run = _no_calls
        with np.errstate(all="ignore"):
            found = list(self._explanations(public, failed, run))
            if all(finding.kind == "special" for finding in found):
                sides = [(case, one.passed) for case, one in public.values()]
                found = list(kinds.dividing_line(sides)) or found
            if self._bench and all(f.kind in ("special", "kind of input") for f in found):
                found += smaller.smallest_failure(self._bench, run, commonest)
        return tuple(
            replace(f, text=f.text[0].upper() + f.text[1:]) for f in found[:_MOST_FINDINGS]
        )

    def _explanations(
        self, public: dict[str, tuple[Case, Judged]], failed: list[tuple[Case, Judged]], run: Run
    ) -> Iterator[Finding]:
        if not failed:
            return
        bench = self._bench
        graded = (
            [None if p.inputs else public[p.case][1] for p in bench.plan.probes] if bench else []
        )
        if bench and not any(one and not _is_wrong(one) for one in graded):
            yield from _Inquiry(bench, run, graded).findings()
            return
        # The probes pass, so only the failing cases themselves can show anything.
        raised = bool(failed[0][1].exception)
        cases = [c for c, one in failed if bool(one.exception) == raised]
        cases = [case for case in cases if len(case.inputs) <= probes.MOST_BYTES][:2]
        if len(cases) == 2:
            samples = [self._sample(case) for case in cases]
            edits = partial(forms.other_forms, raised=raised)
            yield from forms.retried(run, samples, edits, raised)[0]

    def _sample(self, case: Case) -> Sample:
        if case.key not in self._samples:
            self._samples[case.key] = Sample(case)
        return self._samples[case.key]


def _is_wrong(judged: Judged) -> bool:
    return judged.result.verdict in ("wrong answer", "error")


def _no_calls(case: Case, inputs: Sequence[bytes]) -> list[Outcome | None]:
    return [None] * len(inputs)


def _remembering(run: Run) -> Run:
    """One call shows what every part of a result depends on."""
    known: dict[bytes, Outcome | None] = {}

    def remembering(case: Case, inputs: Sequence[bytes]) -> list[Outcome | None]:
        new = [one for one in inputs if one not in known]
        known.update(zip(new, run(case, new), strict=True))
        return [known[one] for one in inputs]

    return remembering


class _Inquiry:
    """One student's function on the two probes, where it has not been seen to pass."""

    def __init__(self, bench: Bench, run: Run, graded: list[Judged | None]) -> None:
        self._bench, self._run, self._graded = bench, run, graded

    def findings(self) -> list[Finding]:
        bench = self._bench
        # A probe that is a public case has been run already, so this may take no call at all.
        outcomes = [
            Outcome(one.value) if one else self._run(sample.case, [sample.case.inputs])[0]
            for sample, one in zip(bench.samples, self._graded, strict=True)
        ]
        raised = [not outcome.value for outcome in outcomes if outcome]
        if len(raised) < len(outcomes):
            return []
        values = list(map(returned, outcomes))
        wrong = [] if any(raised) else self._wrong_parts(values)
        found, settled = self._matched(values, wrong)
        left = [part for part in wrong if part not in settled]
        if not left and not all(raised):
            return found
        if unsteady := self._unsteady(0, outcomes[0]):
            confirmed = unsteady.text and self._unsteady(1, outcomes[1]) is unsteady
            return [unsteady] if confirmed else found
        if all(raised):
            return (
                self._retried(raised=True)
                or list(sizes.harmless_sizes(bench, self._run, self._message(outcomes[0])))
                or self._special(range(len(bench.keys)))
            )
        return self._unmatched(values, left, found) + found

    def _message(self, outcome: Outcome | None) -> str:
        """What the first probe raised."""
        if graded := self._graded[0]:
            return graded.result.message
        return outcome.failure.text if outcome and outcome.failure else ""

    def _unmatched(self, values: list[Any], left: list[int], found: list[Finding]) -> list[Finding]:
        bench, run, part = self._bench, self._run, left[0]
        if not all(bench.flats(value)[part] for value in values):
            return self._retried(raised=False)
        varied = _remembering(run)
        for some in left:
            if ignored := dependence.of_inputs(bench, varied, values, some):
                return ignored
        if bench.plan.slow:
            return []
        gap = min(
            bench.gaps(bench.sketches(value), right)[part]
            for value, right in zip(values, bench.right, strict=True)
        )
        return (
            ([] if found else self._retried(raised=False))
            or (list(dependence.of_pieces(bench, run, values, part)) if gap < np.inf else [])
            or (self._special([part]) if gap > sketch.CLEARLY and not found else [])
        )

    def _wrong_parts(self, values: Sequence[Any]) -> list[int]:
        """Those that are wrong on both probes."""
        bench, wrong = self._bench, set(range(len(self._bench.keys)))
        for value, sample in zip(values, bench.samples, strict=True):
            sides = (sketch.parts(side, bench.keys) for side in (value, sample.expected))
            rules = (sketch.part_rule(sample.case.rule, key) for key in bench.keys)
            wrong -= {n for n, d in enumerate(map(compare, *sides, rules)) if d.close}
        return sorted(wrong)

    def _matched(self, values: Sequence[Any], wrong: list[int]) -> tuple[list[Finding], list[int]]:
        """What the wrong parts are the right answer for, and the parts that need no more said."""
        matches = {part: m for part in wrong if (m := matching.match(self._bench, values, part))}
        if not matches:
            return [], []
        # The answer for a constant may mean that the input is ignored, which is more to the point.
        settled = [p for p, (first, *_) in matches.items() if not (first.edit and first.edit.fixes)]
        return matching.explained(self._bench, matches, wrong), settled

    def _unsteady(self, probe: int, before: Outcome | None) -> Finding | None:
        """Why the same call does not give the same outcome again, which all that follows needs."""
        case = self._bench.samples[probe].case
        once, twice = self._run(case, [case.inputs] * 2)
        [reseeded] = self._run(replace(case, seed=case.seed + 1), [case.inputs])
        if not (before and once and twice and reseeded):
            return _UNKNOWN
        if not _same(once, twice, case):
            return _REMEMBERS
        if not _same(once, reseeded, case):
            return _RANDOM
        return None if _same(once, before, case) else _UNKNOWN

    def _retried(self, raised: bool) -> list[Finding]:
        bench = self._bench

        def edits(sample: Sample) -> list[Edit]:
            counts = [] if bench.plan.altered or raised else forms.counts_off(sample)
            return [*forms.other_forms(sample, raised), *counts]

        telling = raised or any(
            sketch.is_telling(sketch.flat(s.expected, sketch.PLAIN)) for s in bench.samples
        )
        found, values = (
            forms.retried(self._run, bench.samples, edits, raised) if telling else ([], [])
        )
        second = self._matched(values, self._wrong_parts(values))[0] if values else []
        return found + [Finding(f.kind, f"In that form, {f.text}") for f in second]

    def _special(self, parts: Sequence[int]) -> list[Finding]:
        return list(matching.special_cases(self._bench, self._run, list(parts)))


_UNKNOWN = Finding("unsteady", "")
_REMEMBERS = Finding(
    "unsteady",
    "Two calls with the same inputs give different results. Is something kept from call to call?",
)
_RANDOM = Finding(
    "unsteady", "Your result depends on random numbers, and the right answer does not."
)


def _same(first: Outcome, second: Outcome, case: Case) -> bool:
    if first.value == second.value or first.value is None or second.value is None:
        return first.value == second.value
    return compare(returned(first), returned(second), case.rule).close
