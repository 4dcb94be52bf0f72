"""Recognises known mistakes by their values, and fingerprints the unknown ones."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from numgrade.judge.compare import compare
from numgrade.judge.numbers import as_array
from numgrade.judge.show import show
from numgrade.judge.verdicts import Judged
from numgrade.records.suite import Case, Mistake, Question
from numgrade.wire.codecs.frames import Frame
from numgrade.wire.codecs.record import Record
from numgrade.wire.values import Opaque, unpack

# These say that the code never got as far as making the mistake.
_SLIPS = ("NameError", "UnboundLocalError", "ModuleNotFoundError", "NotImplementedError")
_MOST, _LUCK = 0.66, 0.1
_SAMPLE = 64


def matching_mistakes(question: Question, judged: Sequence[Judged]) -> list[Mistake]:
    """Those that fail the same cases with the same values.

    A mistake can turn a fair case into a tie or a singular system, where its value depends on how
    it is worded. So if none agrees everywhere, agreeing on most cases will do, but only in
    floating-point values, which do not agree by chance.
    """
    pairs = [(c, j) for c, j in zip(question.cases, judged, strict=True) if not c.test]
    failed = [(case, one) for case, one in pairs if not _right(one)]
    if not failed or all(one.value is None for _, one in pairs):
        return []
    keys = {case.key for case, _ in failed}
    everywhere, mostly = [], []
    for mistake in question.mistakes:
        either = len(keys | mistake.failed.keys())
        needed = max(2, _MOST * either)
        # An ill-posed case may pass by luck for one wording and not for another.
        if len(keys ^ mistake.failed.keys()) <= either * _LUCK:
            agreed = _agreed(mistake, failed, allowed_misses=int(len(failed) - min(needed, either)))
            if len(agreed) == either:
                everywhere.append(mistake)
            elif sum(map(_is_fractional, agreed)) >= needed:
                mostly.append(mistake)
    return everywhere or mostly


def _agreed(
    mistake: Mistake, failed: list[tuple[Case, Judged]], allowed_misses: int
) -> list[Judged]:
    agreed = []
    for tried, (case, one) in enumerate(failed, 1):
        if case.key in mistake.failed and _agrees(case, one, mistake.failed[case.key]):
            agreed.append(one)
        elif tried - len(agreed) > allowed_misses:
            break
    return agreed


def _is_fractional(judged: Judged) -> bool:
    got = judged.difference and judged.difference.got
    if not isinstance(got, np.ndarray) or got.dtype.kind not in "fc":
        return False
    return bool((np.isfinite(got) & (got != np.round(got))).any())


def hint_for(question: Question, judged: Sequence[Judged]) -> str:
    """A wrong hint is worse than none, so where two fit, neither is given."""
    hints = {mistake.hint for mistake in matching_mistakes(question, judged)}
    return hints.pop() if len(hints) == 1 else ""


def _right(judged: Judged) -> bool:
    return judged.result.verdict in ("passed", "changed its input")


def _agrees(case: Case, judged: Judged, mistaken: bytes | None) -> bool:
    if mistaken is None:
        return judged.result.verdict == "error" and judged.exception not in _SLIPS
    if judged.value is None:
        return False
    return (
        judged.value == mistaken or compare(unpack(judged.value), unpack(mistaken), case.rule).close
    )


def wrong_answer(judged: Sequence[Judged]) -> str:
    """Equal for equal wrong values, to about four digits. Empty if no value was wrong."""
    if not any(one.result.verdict == "wrong answer" and one.value for one in judged):
        return ""
    digest = hashlib.sha256()
    for one in judged:
        digest.update(one.result.verdict.encode())
        if one.value and not _right(one):
            digest.update(" ".join(_outline(unpack(one.value))).encode())
    return digest.hexdigest()[:16]


def _outline(value: Any) -> Iterator[str]:
    array = as_array(value)
    if array is not None and not isinstance(value, Frame):
        flat = array.ravel()[:: max(1, array.size // _SAMPLE)]
        yield str(np.squeeze(array).shape)
        noise = 1e-9 * min(1.0, np.abs(flat + 0.0).max(initial=0))
        yield from (f"{x:.4g}" if not abs(x) <= noise else "0" for x in flat.tolist())
    elif isinstance(value, Record):
        yield from _outline([getattr(value, name) for name in value.__struct_fields__])
    elif isinstance(value, np.ndarray):
        yield show(value)
    elif isinstance(value, dict | list | tuple):
        for item in list(value.values() if isinstance(value, dict) else value)[:_SAMPLE]:
            yield from _outline(item)
    else:
        yield repr(value) if isinstance(value, str | Opaque) else type(value).__name__
