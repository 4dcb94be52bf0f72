"""Notices when a class agrees on an answer that is not the reference's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache

from numgrade.records.result import Result

_FEWEST = 4


class Consensus:
    def __init__(self) -> None:
        self._answers: dict[str, Counter[str]] = defaultdict(Counter)
        """By question, how many gave each answer. The reference's is the empty string."""

    def add(self, result: Result) -> None:
        for question in result.questions:
            if question.passed or (question.wrong_answer and not question.hint):
                self._answers[question.name][question.wrong_answer] += 1

    def against_the_reference(self, starter: Callable[[], Result]) -> Iterator[str]:
        """`starter` grades the untouched starter, whose answers are nobody's opinion."""
        starter = cache(starter)
        for name, counts in self._answers.items():
            if any(answer and n >= _FEWEST and n > counts[""] for answer, n in counts.items()):
                blank = {q.wrong_answer for q in starter().questions if q.name == name} - {""}
                own = Counter({answer: n for answer, n in counts.items() if answer not in blank})
                for answer, count in own.most_common(1):
                    if answer and count >= _FEWEST and 2 * count > own.total():
                        yield f"{name}: {count} gave the same wrong answer, and {own['']} passed."
