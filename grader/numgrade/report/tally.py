"""How the class did, counted one grade at a time.

Everything that is counted has a tag, such as "status:missing". Each student's tags go into the
class report, where a click on a count lists exactly those who were counted.
"""

import re
import statistics
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from numgrade.records.grade import Grade
from numgrade.records.result import CaseResult, QuestionResult
from numgrade.records.suite import Suite
from numgrade.report.account import Account, for_staff
from numgrade.report.pasting import mistake_entry
from numgrade.store.standing import maximums, ticks

BINS = 10
_MOST_SHOWN = 8
"""Of each kind of cause but hints, for one question."""
_EXCEPTION = re.compile(r"[A-Za-z_][\w.]{0,60}(?=:|$)")


class Cause(Struct):
    """Why some students failed one question."""

    tag: str
    kind: Literal["hint", "finding", "failure", "wrong answer"]
    """A "failure" is another verdict, such as an error. A "wrong answer" has nothing said of it."""
    text: str
    student: str = ""
    example: tuple[Account, CaseResult] | None = None
    entry: str = ""
    """YAML that would make it a known mistake."""


class Tally:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._questions = {question.name: question for question in suite.questions}
        self._maximums = maximums(suite)
        self._causes: dict[str, dict[str, Cause]] = defaultdict(dict)
        self.counts: Counter[str] = Counter()
        """Students, by tag."""
        self.statuses: Counter[str] = Counter()
        self.scores: dict[str, list[float]] = defaultdict(list)
        """By question, with marks and overrides; under "", the totals."""

    def add(self, grade: Grade) -> list[str]:
        """Returns the student's tags."""
        self.statuses[grade.status] += 1
        for name, score in (grade.scores | {"": grade.score}).items():
            if score is not None:
                self.scores[name].append(score)
        tags = list(self._tags(grade))
        self.counts.update(tags)
        return tags

    def mean(self, question: str = "") -> float:
        return statistics.fmean(self.scores[question] or [0])

    def median(self) -> float:
        return statistics.median(self.scores[""] or [0])

    def causes(self, question: str) -> tuple[list[Cause], dict[str, int]]:
        """The commonest first, and by kind how many students had one too rare to show."""
        shown: list[Cause] = []
        rarer: Counter[str] = Counter()
        for cause in sorted(self._causes[question].values(), key=lambda c: -self.counts[c.tag]):
            alike = sum(other.kind == cause.kind for other in shown)
            if cause.kind == "hint" or (cause.example and alike < _MOST_SHOWN):
                shown.append(cause)
            else:
                rarer[cause.kind] += self.counts[cause.tag]
        return shown, rarer

    def unmade_mistakes(self, question: str) -> list[str]:
        made = "\n\n".join(cause.text for cause in self._causes[question].values())
        hints = dict.fromkeys(mistake.hint for mistake in self._questions[question].mistakes)
        return [hint for hint in hints if f"\n\n{hint}\n\n" not in f"\n\n{made}\n\n"]

    def _tags(self, grade: Grade) -> Iterator[str]:
        yield f"status:{grade.status}"
        if grade.attention:
            yield "attention"
        if grade.unmarked or any(mark.kind == "rubric" for mark in grade.stale):
            yield "unmarked"
        if grade.score is not None:
            yield f"bin:{_score_bin(grade.score, grade.max_score)}"
        for name, score in grade.scores.items():
            if score is None or score < self._maximums[name]:
                yield f"{'unmarked' if score is None else 'lost'}:{name}"
        for result in grade.result.questions if grade.result else ():
            failed = [n for n, case in enumerate(result.cases) if case.verdict != "passed"]
            yield from (f"failed:{result.name}:{number}" for number in failed)
            if failed:
                yield self._cause(grade.student.id, result).tag
        for written in self._suite.written if grade.scores else ():
            if mark := grade.mark("rubric", written.name):
                yield f"marked:{written.name}"
                missed = set(range(len(written.rubric))) - set(ticks(mark, written))
                yield from (f"missed:{written.name}:{number}" for number in sorted(missed))

    def _cause(self, student: str, result: QuestionResult) -> Cause:
        failed = [n for n, case in enumerate(result.cases) if case.verdict != "passed"]
        number = next((n for n in failed if result.cases[n].verdict != "wrong answer"), failed[0])
        case = result.cases[number]
        found = " ".join(f.summary or f.text for f in result.findings if f.kind != "example")
        if result.hint and (result.explains or not found):
            cause = Cause("", "hint", result.hint)
        elif found:
            cause = Cause("", "finding", found)
        elif case.verdict == "wrong answer":
            cause = Cause("", "wrong answer", result.wrong_answer or student)
        else:
            raised = _EXCEPTION.match(case.message) if case.verdict == "error" else None
            cause = Cause("", "failure", raised[0] if raised else case.verdict)
        cause.tag = f"cause:{result.name}:{zlib.crc32(f'{cause.kind}{cause.text}'.encode()):08x}"
        cause = self._causes[result.name].setdefault(cause.tag, cause)
        # A wrong answer's example waits for a second student, so a class of one-offs keeps none.
        if cause.example is None and (
            cause.kind in ("failure", "finding") or self.counts[cause.tag]
        ):
            account = for_staff(self._questions[result.name], result)
            shown = account.cases[number] if account.cases else CaseResult("", False, case.verdict)
            cause.student, cause.example = student, (account, shown)
            if cause.kind in ("finding", "wrong answer"):
                cause.entry = mistake_entry(result, student, found or case.diagnosis, cause.tag)
        return cause


def _score_bin(score: float, max_score: float) -> int:
    """Each bin holds its lower edge; the last also holds full marks and more."""
    return max(0, min(BINS - 1, int(round(BINS * score / (max_score or 1), 6))))
