"""How the class did, counted one grade at a time."""

import statistics
from collections import Counter

from msgspec import Struct

from numgrade.records.grade import Grade
from numgrade.records.result import QuestionResult
from numgrade.records.suite import Question, Suite
from numgrade.report.account import CaseAccount, for_staff

BINS = 10
_GROUPS_SHOWN = 8


class Group(Struct):
    """Students who return the same wrong values, which no hint explains."""

    key: str
    student: str
    example: CaseAccount
    count: int = 2


class QuestionTally:
    def __init__(self, question: Question) -> None:
        self.question = question
        self.earned = 0.0
        self.passed = 0
        self.cases = [0] * len(question.cases)
        """How many passed each case."""
        self.hints = Counter({mistake.hint: 0 for mistake in question.mistakes})
        self._seen_once: set[str] = set()
        self._groups: dict[str, Group] = {}

    def add(self, student_id: str, result: QuestionResult) -> None:
        self.earned += result.score
        self.passed += result.passed
        for number, case in enumerate(result.cases):
            if case.verdict == "passed":
                self.cases[number] += 1
        key = result.wrong_answer
        if result.hint:
            self.hints[result.hint] += 1
        elif key in self._groups:
            self._groups[key].count += 1
        elif key in self._seen_once:
            # The example waits for a second student, so a class of one-offs keeps none.
            failed = (c for c in for_staff(self.question, result).cases if c.verdict != "passed")
            if example := next(failed, None):
                self._seen_once.remove(key)
                self._groups[key] = Group(key, student_id, example)
        elif key:
            self._seen_once.add(key)

    def groups(self) -> list[Group]:
        """The largest ones."""
        return sorted(self._groups.values(), key=lambda group: -group.count)[:_GROUPS_SHOWN]

    def ungrouped(self) -> int:
        """Students with an unexplained wrong answer that is in none of `groups`."""
        everyone = len(self._seen_once) + sum(group.count for group in self._groups.values())
        return everyone - sum(group.count for group in self.groups())


class Tally:
    def __init__(self, suite: Suite) -> None:
        self.questions = {question.name: QuestionTally(question) for question in suite.questions}
        self.statuses: Counter[str] = Counter()
        self.scores: list[float] = []
        self.bins = [0] * BINS
        self.judged = 0
        """Students whose code was run. An override can grade someone whose code was not."""
        self.attention = 0
        self.unmarked = 0

    def add(self, grade: Grade) -> None:
        self.statuses[grade.status] += 1
        self.attention += bool(grade.attention)
        self.unmarked += bool(grade.unmarked)
        if grade.score is not None:
            self.scores.append(grade.score)
            self.bins[score_bin(grade.score, grade.max_score)] += 1
        if grade.result is not None and grade.result.status == "graded":
            self.judged += 1
            for result in grade.result.questions:
                self.questions[result.name].add(grade.student.id, result)

    def averages(self) -> dict[str, float]:
        if not self.scores:
            return {}
        return {"mean": statistics.fmean(self.scores), "median": statistics.median(self.scores)}


def score_bin(score: float, max_score: float) -> int:
    """Each bin holds its lower edge; the last also holds full marks and more."""
    return max(0, min(BINS - 1, int(round(BINS * score / (max_score or 1), 6))))
