"""Notices when a class agrees on an answer that is not the reference's."""

from collections import Counter, defaultdict
from collections.abc import Iterator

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

    def against_the_reference(self) -> Iterator[str]:
        for name, counts in self._answers.items():
            [(answer, count)] = counts.most_common(1)
            if answer and count >= _FEWEST and 2 * count > counts.total():
                yield f"{name}: {count} gave the same wrong answer, and {counts['']} passed."
