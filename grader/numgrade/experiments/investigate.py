"""The experiments on one failing question, cheapest first, until one says what is wrong."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from msgspec import msgpack
from msgspec.structs import replace

from numgrade.experiments import (
    dependence,
    forms,
    kinds,
    matching,
    probes,
    sizes,
    sketch,
    smaller,
    two_slips,
)
from numgrade.experiments.bench import Bench, Cases, Evidence, Sample, Subject, returned
from numgrade.experiments.code import exceptions, reading, repair
from numgrade.experiments.edits import Edit
from numgrade.experiments.plan import Plan
from numgrade.judge.compare import compare
from numgrade.judge.verdicts import Judged
from numgrade.records.result import Finding
from numgrade.records.suite import Case, Question
from numgrade.wire.messages import Outcome

_MOST_FINDINGS = 3
_WEAK = ("special", "kind of input", "shape")
"""These narrow the search without naming the slip, so an example is added."""
# No other input would mend these.
_PLAIN_ERRORS = ("NameError", "UnboundLocalError", "ModuleNotFoundError", "ImportError")
_REMEMBERS = (
    "Two calls with the same inputs give different results. Is something kept from call to call?"
)
_RANDOM = "Your result depends on random numbers, and the right answer does not."


class Investigator:
    """Looks into one question, for any number of students."""

    def __init__(self, question: Question) -> None:
        self.question = question
        self.cases = Cases([case for case in question.cases if probes.can_be_varied(case)])
        self.listed = two_slips.Listed(question.mistakes, self.cases)

    @cached_property
    def bench(self) -> Bench | None:
        data = self.question.experiments
        return Bench(self.question, msgpack.decode(data, type=Plan)) if data else None

    def findings(self, judged: Sequence[Judged], subject: Subject) -> tuple[Finding, ...]:
        with np.errstate(all="ignore"), warnings.catch_warnings():
            warnings.simplefilter("ignore")  # compiling the student's code may give some
            found = _Inquiry(self, judged, subject).findings()[:_MOST_FINDINGS]
        return tuple(replace(f, text=f.text[0].upper() + f.text[1:]) for f in found)


def _is_wrong(judged: Judged) -> bool:
    return judged.result.verdict in ("wrong answer", "error")


class _Inquiry:
    """One student's failing answer to the question."""

    def __init__(self, owner: Investigator, judged: Sequence[Judged], subject: Subject) -> None:
        self._bench, self._cases, self._listed = owner.bench, owner.cases, owner.listed
        self._subject, self._run = subject, subject.run
        self._judged = {c.key: one for c, one in zip(owner.question.cases, judged, strict=True)}
        self._public = sum(not case.hidden and not case.form for case in owner.question.cases)
        ordinary = (self._judged[sample.case.key] for sample in self._cases.ordinary)
        self._exception = next(filter(_is_wrong, (*ordinary, *judged))).exception
        """Of the most ordinary case that fails; empty if that gives a wrong value."""

    def findings(self) -> list[Finding]:
        if self._exception == "NotImplementedError":
            return []
        if self._exception in _PLAIN_ERRORS:
            return [*self._explained(), *self._repaired()]
        matched, left = self._matched(self._values) if self._values else ([], [0])
        if not left:
            return matched
        if (unsteady := self._unsteady()) is not None:
            found = unsteady or matched or [*self._dividing_line()]
            return found if unsteady else [*self._explained(), *found]
        steps: list[Callable[[], Iterable[Finding]]] = [self._retried, self._repaired]
        if self._exception:
            steps += (self._dividing_line, partial(self._special, []))
        else:
            steps[:0] = (partial(self._ignored, left), self._with_a_known_mistake)
            steps += (partial(self._pieces, left), self._dividing_line, self._shape)
            steps += [partial(self._special, left[:1])] * (not matched)
        first = [*self._explained()] if self._exception else []
        found = [*first, *next(filter(None, (list(step()) for step in steps)), []), *matched]
        found += [] if self._exception else self._explained()
        if self._bench and all(finding.kind in _WEAK for finding in found):
            found += smaller.smallest_failure(self._bench, self._run, self._exception)
        return found

    # What is known without a further call, or for a call on each probe.

    @cached_property
    def _evidence(self) -> Evidence:
        pairs = [(sample, self._judged[sample.case.key]) for sample in self._cases.ordinary]
        pairs.sort(key=lambda pair: pair[1].exception != self._exception)
        failed = [(s, returned(Outcome(one.value))) for s, one in pairs if _is_wrong(one)]
        passed = [sample for sample, one in pairs if one.passed]
        left_out = self._public - len(failed) - len(passed)
        return Evidence(failed, passed, "case tried" if left_out else "public case")

    @cached_property
    def _with_probes(self) -> Evidence:
        """The probes come first if they give wrong values, since most is known of them."""
        failed, samples = self._evidence.failed, self._bench.samples if self._bench else []
        probed = [
            (s, returned(outcome)) for s, outcome in zip(samples, self._outcomes, strict=False)
        ]
        both = [*probed, *failed] if self._values and not self._exception else [*failed, *probed]
        distinct = {(sample.case.key, sample.case.inputs): (sample, v) for sample, v in both}
        return self._evidence._replace(failed=list(distinct.values()))

    @cached_property
    def _outcomes(self) -> list[Outcome]:
        """On the two probes; none unless both fail. One that is a public case has been run."""
        if not (bench := self._bench) or not any(
            _is_wrong(self._judged[c.key]) for c in self._cases.all
        ):
            return []
        graded = [None if p.inputs else self._judged[p.case] for p in bench.plan.probes]
        if any(one and not _is_wrong(one) for one in graded):
            return []
        outcomes = [
            Outcome(one.value) if one else self._run(sample.case, [sample.case.inputs])[0]
            for sample, one in zip(bench.samples, graded, strict=True)
        ]
        return [*filter(None, outcomes)] if all(outcomes) else []

    @cached_property
    def _values(self) -> list[Any]:
        """On the two probes; none unless both give a value, and some part is wrong in both."""
        values = [returned(outcome) for outcome in self._outcomes if outcome.value]
        return values if len(values) == 2 and self._wrong_parts(values) else []

    @cached_property
    def _behind(self) -> two_slips.Behind:
        return two_slips.Behind(self._listed, self._evidence.failed)

    def _wrong_parts(self, values: Sequence[Any]) -> list[int]:
        assert self._bench
        pairs = zip(self._bench.samples, values, strict=True)
        right = set().union(*(s.right_parts(value, self._bench.keys) for s, value in pairs))
        return [part for part in range(len(self._bench.keys)) if part not in right]

    def _matched(self, values: Sequence[Any]) -> tuple[list[Finding], list[int]]:
        """What the wrong parts are the right answer for, and the parts that need more said."""
        assert self._bench
        wrong = self._wrong_parts(values)
        matches = {part: m for part in wrong if (m := matching.match(self._bench, values, part))}
        # The answer for a constant may mean that the input is ignored, which is more to the point.
        settled = [p for p, (first, *_) in matches.items() if not (first.edit and first.edit.fixes)]
        found = matching.explained(self._bench, matches, wrong) if matches else []
        return found, [part for part in wrong if part not in settled]

    def _dividing_line(self) -> Iterator[Finding]:
        return kinds.dividing_line([(c, self._judged[c.key].passed) for c in self._cases.all])

    def _shape(self) -> Iterator[Finding]:
        return sizes.of_result(self._evidence.failed, self._cases)

    # Experiments on the inputs.

    def _unsteady(self) -> list[Finding] | None:
        """None if the same call gives the same outcome again, which all that follows needs."""
        if not self._evidence.failed:
            return None
        pairs = [
            (sample.case, self._judged[sample.case.key].value)
            for sample, _ in self._evidence.failed
        ]
        if self._bench and self._outcomes:
            pairs = [
                (s.case, o.value) for s, o in zip(self._bench.samples, self._outcomes, strict=True)
            ]
        if (text := self._unsteadiness(*pairs[0])) is None:
            return None
        confirmed = text and len(pairs) > 1 and self._unsteadiness(*pairs[1]) == text
        return [Finding("unsteady", text)] if confirmed else []

    def _unsteadiness(self, case: Case, before: bytes | None) -> str | None:
        """Empty if the reason is not known."""
        once, twice = self._run(case, [case.inputs] * 2)
        [reseeded] = self._run(replace(case, seed=case.seed + 1), [case.inputs])
        if not (once and twice and reseeded):
            return ""
        if not _same(once, twice, case):
            return _REMEMBERS
        if not _same(once, reseeded, case):
            return _RANDOM
        return None if _same(once, Outcome(before), case) else ""

    def _is_numeric(self, part: int) -> bool:
        bench = self._bench
        return bool(bench and self._values and all(bench.flats(v)[part] for v in self._values))

    def _ignored(self, parts: Sequence[int]) -> list[Finding]:
        if not self._bench or not self._is_numeric(parts[0]):
            return []
        run = dependence.remembering(self._run)
        found = (dependence.of_inputs(self._bench, run, self._values, part) for part in parts)
        return next(filter(None, found), [])

    def _gap(self, part: int) -> float:
        """The lesser of the two from the right answers. NaN where there is no time for more."""
        if not (bench := self._bench) or bench.plan.slow or not self._is_numeric(part):
            return np.nan
        pairs = zip(self._values, bench.right, strict=True)
        return float(min(bench.gaps(bench.sketches(value), right)[part] for value, right in pairs))

    def _pieces(self, parts: Sequence[int]) -> Iterator[Finding]:
        if self._bench and self._gap(parts[0]) < np.inf:
            yield from dependence.of_pieces(self._bench, self._run, self._values, parts[0])

    def _special(self, parts: list[int]) -> Iterator[Finding]:
        """With no `parts`, for code that raises on both probes."""
        raises = self._outcomes and not any(outcome.value for outcome in self._outcomes)
        if self._bench and (self._gap(parts[0]) > sketch.CLEARLY if parts else raises):
            parts = parts or list(range(len(self._bench.keys)))
            yield from matching.special_cases(self._bench, self._run, parts)

    def _with_a_known_mistake(self) -> Iterator[Finding]:
        return self._behind.a_slip_of_scale(self._run)

    def _retried(self) -> list[Finding]:
        """On the probes, or where those pass, on two of the cases that fail."""
        raised, bench = bool(self._exception), self._bench
        alike = [s for s, value in self._evidence.failed if (value is None) == raised]
        probed = self._outcomes and all(bool(o.value) != raised for o in self._outcomes)
        samples = bench.samples if bench and probed else alike[:2]
        telling = any(sketch.is_telling(sketch.flat(s.expected, sketch.PLAIN)) for s in samples)
        if len(samples) < 2 or not (raised or telling):
            return []

        def edits(sample: Sample) -> list[Edit]:
            counted = raised or not bench or bench.plan.altered
            return [
                *forms.other_forms(sample, raised),
                *([] if counted else forms.counts_off(sample)),
            ]

        found, values = forms.retried(self._run, samples, edits, raised)
        second = self._matched(values)[0] if values and probed else []
        if values and not second:
            return []
        return found + [Finding(f.kind, f"In that form, {f.text}") for f in second]

    # Experiments on the code.

    @cached_property
    def _reading(self) -> reading.Reading | None:
        """Of the most ordinary case that fails."""
        return self._read(self._with_probes.failed[0][0]) if self._with_probes.failed else None

    def _read(self, sample: Sample) -> reading.Reading | None:
        """None unless it fails here as it did when it was graded."""
        found = reading.read(self._subject, sample)
        raised = found.raised.text.partition(":")[0] if found and found.raised else ""
        graded = self._judged[sample.case.key].exception if sample in self._cases.ordinary else None
        return found if raised == (self._exception if graded is None else graded) else None

    def _explained(self) -> Iterator[Finding]:
        """The exception, which may be a second slip that only unusual cases show."""
        raising = (s for s, _ in self._evidence.failed if self._judged[s.case.key].exception)
        if sample := next(raising, None):
            found = self._reading if self._exception else self._read(sample)
            if found:
                yield from exceptions.explain(self._subject, found, self._cases.dimensions(sample))

    def _repaired(self) -> Iterator[Finding]:
        if self._reading:
            yield from repair.search(self._subject, self._reading, self._with_probes, self._second)

    def _second(self, value_of: two_slips.ValueOf, removed: bool) -> str:
        """What is still wrong after a change to the code, if that has a name.

        It is asked of every change, so it starts from the sample whose value is known.
        """
        (sample, before), *_ = self._with_probes.failed
        words = ""
        if self._bench and self._bench.samples[0].case == sample.case:
            words = two_slips.altered_answer(self._bench, value_of, before)
        if not words and not removed and self._behind.starts_with(sample):
            words = self._behind.a_change(value_of)
        return words


def _same(first: Outcome, second: Outcome, case: Case) -> bool:
    if first.value == second.value or first.value is None or second.value is None:
        return first.value == second.value
    return compare(returned(first), returned(second), case.rule).close
