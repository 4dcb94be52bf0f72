"""Looks for one small change to the student's code that makes the public cases right."""

import ast
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from msgspec.structs import replace

from numgrade.experiments import sketch
from numgrade.experiments.bench import Evidence, Sample, Subject, returned
from numgrade.experiments.code.changes import NUMPY, OF_TYPES, OF_VALUES, REMOVALS, Kind, Rewrite
from numgrade.experiments.code.reading import Definition, Reading
from numgrade.experiments.code.rewrites import rewrites
from numgrade.judge.compare import compare
from numgrade.records.result import Finding
from numgrade.wire.messages import Outcome
from numgrade.wire.trials import Replace

SecondSlip = Callable[[Callable[[Sample], Any], bool], str]
"""Words for what is wrong with changed code, given its values and whether code was removed."""
_MOST, _AT_ONCE, _MOST_ENDLESS = 200, 16, 4
_STEPS = 30_000
"""The lines that all the tries may run together, so that slow code gets few."""
_ORDER = {kind: number for number, kind in enumerate(Kind)}


class _Candidate(NamedTuple):
    definition: Definition
    rewrite: Rewrite
    trial: Replace


class _Mended(NamedTuple):
    share: float
    """Of what is wrong, from 0 to 1."""
    outcome: str


def search(
    subject: Subject, reading: Reading, evidence: Evidence, second_slip: SecondSlip
) -> Iterator[Finding]:
    """The first change that mends everything, or else the one that mends most."""
    sample, before = evidence.failed[0]
    keys = sketch.keys_of([sample.expected])
    right = sample.right_parts(before, keys)
    best: tuple[_Mended, _Candidate] | None = None
    idle: set[bytes] = set()
    for candidate, outcome in _tried(subject, reading):
        if not outcome.value or outcome.value in idle:
            continue
        value, mended = returned(outcome), None
        if (now := sample.right_parts(value, keys)) > right:
            mended = _confirmed(subject, evidence, candidate, keys, now - right)
        elif now == right and not best:
            values = partial(_value, subject, candidate, {sample.case.inputs: value})
            if words := second_slip(values, candidate.rewrite.kind in REMOVALS):
                mended = _Mended(0.1, f"a second slip remains: {words}")
            idle.update(() if mended else [outcome.value])
        else:
            idle.add(outcome.value)
        if mended and (not best or mended.share > best[0].share):
            best = (mended, candidate) if _matters(subject, reading, candidate, outcome) else best
        if best and best[0].share == 1:
            break
    if best:
        (_, words), (definition, (kind, node, _), _) = best
        place = f"{definition.quote(node)} ({definition.place(node)})"
        yield Finding(
            "repair",
            f"Look at {place}. With {kind.value}, {words}",
            example=(definition.line(node),),
            summary=f"A change in one place helps: {kind.value}.",
        )


def _tried(subject: Subject, reading: Reading) -> Iterator[tuple[_Candidate, Outcome]]:
    """A line where one change has made a loop endless is then left alone."""
    endless: set[tuple[Definition, int]] = set()
    candidates = islice(_candidates(subject, reading), min(_MOST, _STEPS // max(reading.steps, 1)))
    safe = (one for one in candidates if (one.definition, one.rewrite.node.lineno) not in endless)
    while len(endless) < _MOST_ENDLESS and (some := list(islice(safe, _AT_ONCE))):
        outcomes = subject.attempt([(reading.sample.case, one.trial) for one in some])
        for one, outcome in zip(some, outcomes, strict=True):
            if not outcome:
                return
            if outcome.failure and "Overrun" in outcome.failure.kinds:
                endless.add((one.definition, one.rewrite.node.lineno))
            yield one, outcome


def _candidates(subject: Subject, reading: Reading) -> Iterator[_Candidate]:
    found = []
    for definition in reading.definitions:
        raising = definition.statement_at(reading.raised)
        if raising or (definition.function.owner or definition.node.name) not in subject.sound:
            found += [
                (statement is not raising, _ORDER[rewrite.kind], definition, rewrite)
                for statement in definition.statements
                if statement is raising or not _only_reports(statement)
                for rewrite in rewrites(definition, statement)
                if rewrite.kind not in (OF_VALUES if reading.raised else OF_TYPES)
            ]
    seconds, seen = 0.01 + 5e-5 * reading.steps, set()
    for *_, definition, rewrite in sorted(found, key=lambda entry: entry[:2]):
        function = definition.function
        if (key := (function.source, function.first, rewrite.splices)) not in seen:
            seen.add(key)
            if code := definition.compiled(rewrite.splices):
                trial = Replace(function.source, function.first, code, seconds)
                yield _Candidate(definition, rewrite, trial)


def _only_reports(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant() | ast.Call(func=ast.Name(id="print"))) | ast.Assert():
            return True
    return False


def _matters(subject: Subject, reading: Reading, candidate: _Candidate, mended: Outcome) -> bool:
    """Where the result does not depend on the value that raised, any change may silence it."""
    definition, rewrite, trial = candidate
    if not reading.raised or isinstance(rewrite.node, ast.stmt):
        return True
    spoilt = [
        (start, end, f"{NUMPY}.multiply({text}, 1.37)") for start, end, text in rewrite.splices
    ]
    code = definition.compiled(spoilt)
    [outcome] = (
        subject.attempt([(reading.sample.case, replace(trial, code=code))]) if code else [None]
    )
    return not outcome or outcome.value != mended.value


def _value(subject: Subject, candidate: _Candidate, known: dict[bytes, Any], sample: Sample) -> Any:
    if sample.case.inputs in known:
        return known[sample.case.inputs]
    return returned(subject.attempt([(sample.case, candidate.trial)])[0])


def _passes(outcome: Outcome | None, sample: Sample) -> bool:
    value = outcome and outcome.value
    return bool(value) and compare(returned(outcome), sample.expected, sample.case.rule).close


def _confirmed(
    subject: Subject,
    evidence: Evidence,
    candidate: _Candidate,
    keys: Sequence[sketch.Key],
    gained: set[int],
) -> _Mended | None:
    """`gained` are the parts of the result that it has mended on the first input."""
    failed = [sample for sample, _ in evidence.failed]
    samples = [*failed, *evidence.passed]
    outcomes = subject.attempt([(sample.case, candidate.trial) for sample in samples])
    passes = list(map(_passes, outcomes, samples))
    if not all(passes[len(failed) :]):
        return None
    mended = [sample for sample, passed in zip(failed, passes, strict=False) if passed]
    if all(passes) and len(samples) + _telling(mended, None) > 2:
        return _Mended(1, f"every {evidence.noun} passes.")
    raised = evidence.failed[0][1] is None
    alike = [sample for sample, value in evidence.failed if (value is None) == raised]
    if mended == alike and len(evidence.passed) + _telling(mended, None) > 2:
        left = "give a wrong value" if raised else "raise"
        return _Mended(0.9, f"every {evidence.noun} passes, but for those that {left}.")
    # Short of everything, a change has to give precise numbers on most inputs.
    for part in (None, *sorted(gained)) if len(keys) > 1 else (None,):
        if part is not None:
            pairs = zip(failed, outcomes, strict=False)
            mended = [s for s, o in pairs if part in s.right_parts(returned(o), keys)]
        key = None if part is None else keys[part]
        if 2 * len(mended) > len(failed) and _telling(mended, key) > 1:
            words = "your result" if part is None else sketch.subject(key, failed[0].case)
            where = f"every {evidence.noun}" if len(mended) == len(failed) else "most cases"
            outcome = f"{words} is right in {where}"
            share = len(mended) / len(failed) * (1 if part is None else len(gained) / len(keys))
            return _Mended(min(share, 0.99), f"{outcome}. A second slip remains.")
    return None


def _telling(samples: Sequence[Sample], key: sketch.Key) -> int:
    """How many have an answer that no code arrives at by chance."""
    answers = (sketch.parts(sample.expected, [key])[0] for sample in samples)
    return sum(sketch.is_telling(sketch.flat(answer, sketch.PLAIN)) for answer in answers)
