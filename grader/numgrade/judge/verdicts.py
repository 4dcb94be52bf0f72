"""One case's outcome, judged."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from msgspec import Struct

from numgrade.errors import nearest
from numgrade.judge.compare import Difference, compare
from numgrade.judge.diagnose import diagnose
from numgrade.judge.explain import exception_line, explain, traceback_text
from numgrade.judge.show import shorten, show
from numgrade.records.result import CaseResult, Verdict
from numgrade.records.suite import Case, Question
from numgrade.wire.messages import Failure, Outcome
from numgrade.wire.values import WireError, unpack

_STOPS: dict[Verdict, str] = {
    "out of time": "It did not finish in time. Does every loop end?",
    "out of memory": "It ran out of memory.",
    "over a limit": "It went over the limit on threads or files.",
    "crashed": "It ended the Python process.",
    "not run": "It was not run, because an earlier case of this question did not finish.",
}


class Judged(Struct, frozen=True):
    result: CaseResult
    value: bytes | None = None
    difference: Difference | None = None
    exception: str = ""

    @property
    def passed(self) -> bool:
        return self.result.verdict == "passed"

    @property
    def excess(self) -> float:
        return self.difference.excess if self.difference else 0.0 if self.passed else math.inf


def unanswered(case: Case, verdict: Verdict, message: str = "", diagnosis: str = "") -> Judged:
    """A case that gave neither a value nor an exception."""
    diagnosis = diagnosis or _STOPS.get(verdict, "")
    return Judged(CaseResult(case.name, case.hidden, verdict, diagnosis, message=message))


def undefined(name: str, defined: tuple[str, ...], others: tuple[str, ...]) -> str:
    """`others` are the names that questions ask for, which are no misspelling of this one."""
    close = nearest(name, (n for n in defined[:1000] if n not in others and len(n) < 100))
    return f"{name} is not defined." + (f' Is "{close}" a misspelling of it?' if close else "")


def judge_case(question: Question, case: Case, outcome: Outcome, sources: dict[str, str]) -> Judged:
    def result(verdict: Verdict, diagnosis: str = "", **details: Any) -> CaseResult:
        if verdict != "passed":
            details["output"] = shorten(outcome.output, question.limits.output + 100)
        return CaseResult(case.name, case.hidden, verdict, diagnosis, changed=changed, **details)

    changed = tuple(name for name in case.shown_inputs if name in outcome.changed)
    if failure := outcome.failure:
        verdict, diagnosis = _failed(question, case, failure)
        if verdict in ("passed", "not implemented"):
            return Judged(result(verdict, diagnosis))
        trace = traceback_text(failure, sources)
        details = result(verdict, diagnosis, message=exception_line(failure), traceback=trace)
        return Judged(details, exception=shorten("".join(failure.kinds[:1]), 100))

    data, difference = outcome.value or b"", None
    if data != case.expected or not data:
        try:
            got = unpack(data)
        except WireError:
            return unanswered(case, "crashed", "It sent something that is not a value.")
        if case.raises:
            message = f"It returned a value; expected {case.raises}."
            diagnosis = "It should have raised an exception."
            return Judged(
                result("wrong answer", diagnosis, message=message, returned=show(got)), data
            )
        expected = unpack(case.expected)
        difference = compare(got, expected, case.rule)
        if not difference.close:
            diagnosis = diagnose(difference, got, expected, case.rule, lambda: set(_sizes(case)))
            shown = {
                "message": explain(difference, case),
                "returned": show_value(got, case.compare),
            }
            return Judged(result("wrong answer", diagnosis, **shown), data, difference)
    if changed and question.keep_inputs:
        diagnosis = (
            "The value is right, but this question does not allow changing an input in place."
        )
        return Judged(result("changed its input", diagnosis), data, difference)
    return Judged(result("passed"), data, difference)


def show_value(value: Any, compare: tuple[str, ...]) -> str:
    if compare and isinstance(value, dict):
        return "\n".join(f"{entry} = {show(value.get(entry), 1)}" for entry in compare)
    return show(value)


def _sizes(case: Case) -> Iterator[int]:
    for value in unpack(case.inputs).values():
        if isinstance(value, list) or (isinstance(value, np.ndarray) and value.ndim):
            yield len(value)


def _failed(question: Question, case: Case, failure: Failure) -> tuple[Verdict, str]:
    """Exceptions that show the call never got going must not pass for an expected one."""
    kinds, wanted = failure.kinds, case.raises
    if "Forbidden" in kinds:
        return "forbidden", "It uses something that this assignment forbids."
    if "NotImplementedError" in kinds and wanted != "NotImplementedError":
        if len(failure.frames) > 1:
            return "error", "It calls something that is not implemented yet."
        return "not implemented", "It is not implemented yet."
    if "NotDefined" in kinds:
        return "not defined", "Something that the case calls is not defined."
    if not failure.frames and "TypeError" in kinds and "argument" in failure.text:
        signatures = " and ".join(question.needs.values())
        return "error", f"The signature is wrong. Keep the starter's parameters: {signatures}."
    if not failure.frames and "AttributeError" in kinds:
        return "error", "The object lacks an attribute or a method that the question asks for."
    if wanted and wanted in kinds:
        return "passed", ""
    return "error", "It raised another kind of exception than it should." if wanted else ""
