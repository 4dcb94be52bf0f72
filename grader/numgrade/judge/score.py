"""A question's judged cases as its result."""

from collections.abc import Sequence

from msgspec.structs import replace

from numgrade.judge.diagnose import diagnose_together
from numgrade.judge.mistakes import hint_for, wrong_answer
from numgrade.judge.numbers import as_array
from numgrade.judge.verdicts import Judged
from numgrade.records.result import QuestionResult
from numgrade.records.suite import Question
from numgrade.wire.values import unpack


def score(question: Question, credits: Sequence[float]) -> float:
    """A public suite's cases share only the points that hidden cases do not hold."""
    holds_hidden = any(case.hidden for case in question.cases)
    points = question.points if holds_hidden else question.public_points
    total = sum(case.weight for case in question.cases)
    pairs = list(zip(question.cases, credits, strict=True))
    spoilt = {(case.hidden, case.part_of) for case, share in pairs if case.part_of and share < 1}
    earned = sum(c.weight * share for c, share in pairs if (c.hidden, c.name) not in spoilt)
    if earned == total:
        return round(points, 6)
    # Hundredths suit a gradebook, but rounding must not turn a failure into full marks.
    partial = 0.0 if question.all_or_nothing else points * earned / total
    return round(partial, 2) if round(partial, 2) < points else partial


def question_result(
    question: Question, judged: Sequence[Judged], failed_helpers: tuple[str, ...] = ()
) -> QuestionResult:
    cases = [one.result for one in judged]
    hint = fingerprint = ""
    if not all(one.passed for one in judged):
        hint = hint_for(question, judged)
        fingerprint = "" if hint else wrong_answer(judged)
        failed = (c for c, one in zip(question.cases, judged, strict=True) if not one.passed)
        if any(one.result.verdict not in ("passed", "not implemented") for one in judged):
            hint = hint or "\n\n".join(dict.fromkeys(case.hint for case in failed if case.hint))
        wrong = [one.difference for one in judged if one.difference and not one.difference.close]
        if pattern := diagnose_together(wrong):
            cases = [
                replace(c, diagnosis=c.diagnosis or pattern) if c.verdict == "wrong answer" else c
                for c in cases
            ]
    points = score(question, [one.credit for one in judged])
    curve = _curve(question, judged)
    return QuestionResult(
        question.name, points, tuple(cases), hint, failed_helpers, curve, fingerprint
    )


def _curve(question: Question, judged: Sequence[Judged]) -> tuple[float, ...] | None:
    if not (plot := question.plot):
        return None
    case, one = next(
        pair
        for pair in zip(question.cases, judged, strict=True)
        if pair[0].key == f"public:{plot.case}"
    )
    if one.value is None:
        return None
    got, expected = unpack(one.value), unpack(case.expected)
    if plot.part:
        got, expected = got.get(plot.part) if isinstance(got, dict) else None, expected[plot.part]
    values, wanted = as_array(got), as_array(expected)
    if values is None or wanted is None or values.size != wanted.size:
        return None
    return tuple(values.ravel()[list(plot.rows)].real.astype(float).tolist())
