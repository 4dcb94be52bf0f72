"""Whether the same call gives the same outcome again, which most other experiments need."""

from collections.abc import Sequence

from msgspec.structs import replace

from numgrade.experiments.bench import Run, returned
from numgrade.judge.compare import compare
from numgrade.records.result import Finding
from numgrade.records.suite import Case
from numgrade.wire.messages import Outcome

_REMEMBERS = (
    "Two calls with the same inputs give different results. Is something kept from call to call?"
)
_RANDOM = "Your result depends on random numbers. Does the question ask for anything random?"


def unsteady(run: Run, seen: Sequence[tuple[Case, Outcome]]) -> list[Finding] | None:
    """None if it is steady, and no finding if the reason is not known. `seen` are earlier calls."""
    if not seen or (reason := _reason(run, *seen[0])) is None:
        return None
    confirmed = reason and len(seen) > 1 and _reason(run, *seen[1]) == reason
    return [Finding("unsteady", reason)] if confirmed else []


def _reason(run: Run, case: Case, before: Outcome) -> str | None:
    once, twice = run(case, [case.inputs] * 2)
    [reseeded] = run(replace(case, seed=case.seed + 1), [case.inputs])
    if not (once and twice and reseeded):
        return ""
    if not _same(once, twice, case):
        return _REMEMBERS
    if not _same(once, reseeded, case):
        return _RANDOM
    return None if _same(once, before, case) else ""


def _same(first: Outcome, second: Outcome, case: Case) -> bool:
    if first.value == second.value or first.value is None or second.value is None:
        return first.value == second.value
    return compare(returned(first), returned(second), case.rule).close
