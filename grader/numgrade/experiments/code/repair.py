"""Looks for one or two small changes to the student's code that make the public cases right."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from numgrade.errors import listed
from numgrade.experiments import sketch
from numgrade.experiments.bench import Evidence, Sample, Subject, returned
from numgrade.experiments.code.candidates import Candidate, candidates, depth, patches
from numgrade.experiments.code.changes import NUMPY, REMOVALS, K
from numgrade.experiments.code.reading import Definition, Reading, called, read
from numgrade.judge.compare import compare
from numgrade.records.result import Finding
from numgrade.wire.messages import Outcome
from numgrade.wire.trials import Replace, Trace

SecondSlip = Callable[[Callable[[Sample], Any]], str]
"""Words for what is wrong with changed code, given its values."""
_MOST, _MOST_SECOND, _AT_ONCE, _MOST_ENDLESS = 200, 100, 12, 4
_STEPS = 30_000
"""The lines that the tries of one round may run together, so that slow code gets few."""
_NEARER = 10
"""A change that only makes the error smaller has to divide it by this."""
_OF_SCALE = (K.SIZE, K.FACTOR, K.OPERATOR, K.SCALED, K.SIGN, K.BRACKETS)
"""In a caller, one of these may only make up for a slip in the function that it calls."""
_OF_FLOW = (K.EXIT, K.STATEMENT, K.COMPARISON, K.MOVED, K.RETURN, K.OUTER, K.OPTION, K.TIES)
"""These cannot. A change further in that does as well only disables the code that they mend."""
_CUTS = (K.TERM, K.FACTOR, K.STATEMENT, K.MOVED, K.EXIT, K.REDUCE, K.VARIABLE)
"""These get past almost any exception, so that alone is no sign that they are right."""


class _Try(NamedTuple):
    steps: tuple[Candidate, ...]
    """One change, or two that are made together."""
    trial: Replace
    outcome: Outcome


class _Progress(NamedTuple):
    """How far a value is on the way to the right one. The first three count its parts."""

    right: int
    shaped: int
    finite: int
    returned: bool
    nearness: float
    """Minus the mean error of the finite parts."""


class _Mended(NamedTuple):
    share: float
    """Of what is wrong, from 0 to 1."""
    outcome: str
    steps: tuple[Candidate, ...]


class Search:
    def __init__(self, subject: Subject, reading: Reading, evidence: Evidence) -> None:
        self._subject, self._reading, self._evidence = subject, reading, evidence
        self._sample, self._before = evidence.failed[0]
        self._keys = sketch.keys_of([self._sample.expected])
        self._right = self._sample.right_parts(self._before, self._keys)
        self._wanted = [
            sketch.flat(part, sketch.PLAIN)
            for part in sketch.parts(self._sample.expected, self._keys)
        ]
        self._candidates = candidates(reading, reading.suspects(subject))
        self._tried: set[int] = set()
        self._unfinished: dict[bytes, tuple[_Try, set[int]]] = {}
        """By value, the first change to give it, and the parts that are right in it."""
        self.complete = False
        """Whether what was found mends everything."""

    def findings(self, second_slip: SecondSlip) -> Iterator[Finding]:
        """The changes that mend everything, or else the one that mends most."""
        best = self._best(self._candidates, _MOST)
        if best and best.share >= 0.9:
            kind = best.steps[0][0].change.kind
            floor = np.inf if kind in _OF_FLOW else depth(best.steps[0])
            deeper = [c for c in self._candidates if depth(c) > floor and id(c) not in self._tried]
            other = self._best(deeper, _MOST_SECOND)
            best = other if other and other.share >= best.share else best
        else:
            best = self._with_a_second() or best or self._with_a_name(second_slip)
        if best:
            self.complete = best.share == 1
            yield from self._findings(best)

    def _best(self, found: Sequence[Candidate], most: int, *first: Candidate) -> _Mended | None:
        """Of these changes, each made on top of `first`."""
        best, seen = None, set()
        for one in self._tries(found, most, first):
            if not (packed := one.outcome.value) or packed in seen:
                continue
            now = self._sample.right_parts(returned(one.outcome), self._keys)
            whole = len(now) == len(self._keys)
            mended = (
                self._confirmed(one, now) if now > self._right and (whole or not first) else None
            )
            if mended and (not best or self._merit(mended) > self._merit(best)):
                best = mended if self._matters(one) else best
            if not whole:
                seen.add(packed)
                if not first:
                    self._unfinished.setdefault(packed, (one, now))
            if best and best.share >= 0.9:
                break
        return best

    @staticmethod
    def _merit(mended: _Mended) -> tuple[float, int]:
        return mended.share, depth(mended.steps[0])

    def _tries(
        self, found: Sequence[Candidate], most: int, first: tuple[Candidate, ...]
    ) -> Iterator[_Try]:
        """A line where one change has made a loop endless is then left alone."""
        reading, made = self._reading, [edit for step in first for edit in step]
        endless: set[int] = set()

        def trials() -> Iterator[tuple[Candidate, Replace]]:
            known = set()
            for candidate in found:
                key = tuple((edit.definition, edit.splice) for edit in candidate)
                clash = any(a.overlaps(b) for a in made for b in candidate)
                if (
                    key not in known
                    and not clash
                    and candidate[0].change.node.lineno not in endless
                ):
                    known.add(key)
                    if code := patches([*made, *candidate]):
                        yield candidate, Replace(code, reading.seconds)

        pending = islice(trials(), min(most, _STEPS // max(reading.steps, 1)))
        while len(endless) < _MOST_ENDLESS and (some := list(islice(pending, _AT_ONCE))):
            outcomes = self._subject.attempt([(self._sample.case, trial) for _, trial in some])
            for (candidate, trial), outcome in zip(some, outcomes, strict=True):
                if not outcome:
                    return
                if outcome.failure and "Overrun" in outcome.failure.kinds:
                    endless.add(candidate[0].change.node.lineno)
                self._tried.add(id(candidate))
                yield _Try((*first, candidate), trial, outcome)

    def _with_a_second(self) -> _Mended | None:
        """After the change that gets furthest, a second one that mends all the rest."""
        raised, ranked = self._reading.raised, []
        for one, now in self._unfinished.values():
            cut = raised and one.steps[0][0].change.kind in _CUTS
            if now > self._right or (now == self._right and not cut):
                ranked.append((self._progress(returned(one.outcome), now), one))
        start = self._progress(self._before, self._right)
        progress, first = max(ranked, key=lambda pair: pair[0], default=(start, None))
        if not first or progress <= start._replace(nearness=start.nearness / _NEARER):
            return None
        found = self._candidates
        if raised:  # more lines run now
            if not (reading := read(self._subject, self._sample, Trace(first.trial.patches, 1))):
                return None
            self._reading, found = reading, candidates(reading, reading.suspects(self._subject))
        best = self._best(found, _MOST_SECOND, *first.steps)
        return best if best and best.share == 1 else None

    def _progress(self, value: Any, right: set[int]) -> _Progress:
        ours = [sketch.flat(part, sketch.PLAIN) for part in sketch.parts(value, self._keys)]
        pairs = zip(ours, self._wanted, strict=True)
        gaps = [np.abs(a[0] - b[0]) for a, b in pairs if a and b and a[1] == b[1]]
        finite = [gap for gap in gaps if np.isfinite(gap).all()]
        nearness = -sum(float(gap.mean()) for gap in finite)
        return _Progress(len(right), len(gaps), len(finite), value is not None, nearness)

    def _with_a_name(self, second_slip: SecondSlip) -> _Mended | None:
        """A change that leaves a slip which is known by its values."""
        for one, now in self._unfinished.values():
            if now != self._right or one.steps[0][0].change.kind in REMOVALS:
                continue
            if compare(returned(one.outcome), self._before, self._sample.case.rule).close:
                continue  # it changed nothing
            if (hint := second_slip(partial(self._value, one))) and self._matters(one):
                return _Mended(0.1, f"one other slip is left. {hint}", one.steps)
        return None

    def _value(self, one: _Try, sample: Sample) -> Any:
        if sample.case.inputs == self._sample.case.inputs:
            return returned(one.outcome)
        return returned(self._subject.attempt([(sample.case, one.trial)])[0])

    def _matters(self, one: _Try) -> bool:
        """False if zero does as well as the new code: it is empty or zero, or nothing uses it."""
        edits, trials = [edit for step in one.steps for edit in step], []
        for edit, *_ in one.steps:
            node = edit.change.node if edit.change.kind in (K.BOUND, K.FUNCTION) else edit.target
            if isinstance(node, ast.expr) and "with zeros" not in edit.change.words:
                start, end = edit.definition.span(node)
                zeroed = (start, start, f"{NUMPY}.multiply(("), (end, end, "), 0)")
                code = patches([*(e for e in edits if e is not edit), edit], *zeroed)
                trials += [(self._sample.case, Replace(code, one.trial.seconds))] * bool(code)
        return all(not o or o.value != one.outcome.value for o in self._subject.attempt(trials))

    def _confirmed(self, one: _Try, right: set[int]) -> _Mended | None:
        """`right` are the parts of the result that are right on the first input."""
        evidence, keys = self._evidence, self._keys
        failed = [sample for sample, _ in evidence.failed]
        samples = [*failed, *evidence.passed]
        others = self._subject.attempt([(sample.case, one.trial) for sample in samples[1:]])
        outcomes = [one.outcome, *others]
        good = list(map(passes, outcomes, samples))
        if not all(good[len(failed) :]):
            return None
        mended = [sample for sample, passed in zip(failed, good, strict=False) if passed]
        if all(good) and len(samples) + _telling(mended, None) > 2:
            return _Mended(1, f"every {evidence.noun} passes.", one.steps)
        raised = self._before is None
        alike = [sample for sample, value in evidence.failed if (value is None) == raised]
        if mended == alike and len(evidence.passed) + _telling(mended, None) > 2:
            now = "raises an exception" if raised else "gives a wrong value"
            words = f"every {evidence.noun} that now {now} passes. The other failures remain."
            return _Mended(0.9, words, one.steps)
        # Short of everything, a change has to give precise numbers on most inputs.
        gained = sorted(right - self._right)
        for part in (None, *gained) if len(keys) > 1 else (None,):
            if part is not None:
                pairs = zip(failed, outcomes, strict=False)
                mended = [s for s, o in pairs if part in s.right_parts(returned(o), keys)]
            key = None if part is None else keys[part]
            if 2 * len(mended) > len(failed) and _telling(mended, key) > 1:
                words = "your result" if part is None else sketch.subject(key, failed[0].case)
                where = f"every {evidence.noun}" if len(mended) == len(failed) else "most cases"
                share = len(mended) / len(failed) * (1 if part is None else len(gained) / len(keys))
                words = f"{words} is right in {where}, though not everything passes yet."
                return _Mended(min(share, 0.89), words, one.steps)
        return None

    def _findings(self, best: _Mended) -> Iterator[Finding]:
        *first, last = best.steps
        for step in first:
            yield self._finding(step, "Look at {}. If {}, one other slip is left.")
        opening = (
            "Then look at {}. With that first change made, if {},"
            if first
            else "Look at {}. If {},"
        )
        yield self._finding(last, opening, f" {best.outcome}")

    def _finding(self, step: Candidate, opening: str, outcome: str = "") -> Finding:
        definition, change = step[0]
        place = definition.located(change.node)
        text = opening.format(place, change.words + _elsewhere(step)) + outcome
        suspects = self._reading.suspects(self._subject)
        inner = {d.node.name for d in suspects if d.function.depth > definition.function.depth}
        beside = inner & set(map(called, _around(definition, change.node)))
        if change.kind in _OF_SCALE and (callee := min(beside, default="")):
            text += f" That may only make up for a slip in `{callee}`, which this line calls."
        lines = dict.fromkeys(edit.definition.line(edit.change.node) for edit in step)
        summary = re.sub(r"`[^`]*`|(?<=line )\d+|\(\d+, \d+\)", "…", change.words)
        return Finding("repair", text, example=tuple(lines)[:4], summary=f"It helps if {summary}.")


def _around(definition: Definition, node: ast.AST) -> Iterator[ast.AST]:
    """The expressions that it is part of, and their operands."""
    while isinstance(node, ast.expr):
        yield from (node.left, node.right) if isinstance(node, ast.BinOp) else (node,)
        node = definition.parents[node]


def _elsewhere(candidate: Candidate) -> str:
    if len(candidate) == 1:
        return ""
    first, *lines = dict.fromkeys(edit.change.node.lineno for edit in candidate)
    where = f"line{'s' * (len(lines) > 1)} {listed([*map(str, lines)])}"
    return f" (and likewise on {where if lines else f'the rest of line {first}'})"


def passes(outcome: Outcome | None, sample: Sample) -> bool:
    value = outcome and outcome.value
    return bool(value) and compare(returned(outcome), sample.expected, sample.case.rule).close


def _telling(samples: Sequence[Sample], key: sketch.Key) -> int:
    """How many have an answer that no code arrives at by chance."""
    answers = (sketch.parts(sample.expected, [key])[0] for sample in samples)
    return sum(sketch.is_telling(sketch.flat(answer, sketch.PLAIN)) for answer in answers)
