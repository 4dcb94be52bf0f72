"""A question's judged cases as its result."""

from collections.abc import Sequence

from msgspec.structs import replace

from numgrade.judge.diagnose import diagnose_together
from numgrade.judge.mistakes import hints_for, wrong_answer
from numgrade.judge.numbers import as_array
from numgrade.judge.verdicts import Judged
from numgrade.records.result import QuestionResult
from numgrade.records.suite import Case, Question
from numgrade.wire.values import pack, unpack

_NONE = pack(None)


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
    cases = tuple(one.result for one in judged)
    points = score(question, [one.credit for one in judged])
    result = QuestionResult(question.name, points, cases, curve=_curve(question, judged))
    if result.passed:
        return replace(result, failed_helpers=failed_helpers)
    pairs = list(zip(question.cases, judged, strict=True))
    hints, whole = hints_for(question, judged)
    wrong = [
        (case, one.difference, one.result.diagnosis)
        for case, one in pairs
        if one.difference and not one.difference.close
    ]
    revised = diagnose_together(wrong, any(one.value not in (None, _NONE) for one in judged))
    return replace(
        result,
        cases=tuple(
            replace(one.result, diagnosis=revised[case.key]) if case.key in revised else one.result
            for case, one in pairs
        ),
        hint="\n\n".join(hints or _case_hints(pairs)),
        explains="all" if whole else "some" if hints else "",
        failed_helpers=failed_helpers,
        wrong_answer="" if hints else wrong_answer(judged),
    )


def _case_hints(pairs: Sequence[tuple[Case, Judged]]) -> list[str]:
    if all(one.result.verdict in ("passed", "not implemented") for _, one in pairs):
        return []
    return list(dict.fromkeys(case.hint for case, one in pairs if case.hint and not one.passed))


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
