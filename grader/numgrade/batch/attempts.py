"""Grading a student who uploaded more than once.

The latest attempt is graded. But Brightspace and Blackboard call every upload an attempt, so one
may hold only a helper, a report, or the main file without its helper.
"""

from msgspec.structs import replace

from numgrade.engine.grader import Grader
from numgrade.intake.files import EARLIER
from numgrade.records.result import Note, Result

_LATEST = ""
_NO_ANSWER = ("not defined", "not implemented")


def grade_attempts(
    grader: Grader, files: dict[str, bytes], notes: tuple[Note, ...], choice: str | None, key: str
) -> Result:
    """`files` are as `read_files` gives them, and `choice` is the one that a person picked."""
    if not any(name.startswith(EARLIER) for name in files):
        return grader.grade_files(files, notes, choice, key=key)
    attempts = _Attempts(grader, files, key)
    if choice in files:
        folder, name = _split(choice)
        result = attempts.grade(folder, name)
        if folder != _LATEST:
            notes += (Note("This earlier attempt was graded in place of the latest.", choice),)
    else:
        result = attempts.grade(_LATEST)
        if _lacks_an_answer(result):
            result = attempts.weigh(result)
    return replace(result, notes=notes + result.notes)


class _Attempts:
    def __init__(self, grader: Grader, files: dict[str, bytes], key: str) -> None:
        self._grader, self._key = grader, key
        self._files: dict[str, dict[str, bytes]] = {_LATEST: {}}
        self._newest: dict[str, bytes] = {}
        """The last version that was uploaded of each file."""
        for path, data in files.items():
            folder, name = _split(path)
            self._files.setdefault(folder, {})[name] = data
            self._newest.setdefault(name, data)

    def grade(self, folder: str, choice: str | None = None) -> Result:
        """One attempt: alone, or with the files of other uploads if it does better with them."""
        own = self._files[folder]
        result = self._grader.grade_files(own, choice=choice, key=self._key)
        complete = result.passed and len(result.answers) == len(self._grader.suite.written)
        if result.status == "graded" and not complete:
            joined = self._newest | {result.main: own[result.main]}
            if joined != own:
                result = self._better(result, joined, own)
        return replace(
            result,
            main=result.main and folder + result.main,
            candidates=tuple(folder + name for name in result.candidates),
        )

    def weigh(self, latest: Result) -> Result:
        """Puts the work before a person if an earlier attempt has what the latest lacks."""
        for folder in list(self._files)[1:]:
            earlier = self.grade(folder)
            if earlier.status == "grader-error":
                return earlier
            if earlier.candidates or earlier.score > latest.score:
                names = (*(earlier.candidates or (earlier.main,)), latest.main)
                reason = (
                    f"The latest attempt lacks answers that one from {folder[len(EARLIER) : -1]} "
                    "has. Say which file to grade. Lateness goes by the latest attempt, unless "
                    "the roster gives another time."
                )
                return Result("ambiguous", reason, candidates=tuple(filter(None, names)))
        return latest

    def _better(self, alone: Result, joined: dict[str, bytes], own: dict[str, bytes]) -> Result:
        helped = self._grader.grade_files(joined, choice=alone.main, key=self._key)
        if helped.status == "grader-error":
            return helped
        if (helped.score, len(helped.answers)) <= (alone.score, len(alone.answers)):
            return alone
        added = ", ".join(sorted(name for name in joined if joined[name] != own.get(name))[:6])
        # Naming the main file above drew a note that a person picked it.
        notes = (n for n in helped.notes if n.line or n.source != alone.main or n in alone.notes)
        return replace(helped, notes=(Note(f"Read with {added}, from another upload."), *notes))


def _split(path: str) -> tuple[str, str]:
    """The attempt's folder, with its slash, and the name within it."""
    cut = path.index("/") + 1 if path.startswith(EARLIER) else 0
    return path[:cut], path[cut:]


def _lacks_an_answer(result: Result) -> bool:
    if result.status != "graded":
        return result.status == "unreadable"
    return not result.score or any(
        all(case.verdict in _NO_ANSWER for case in question.cases) for question in result.questions
    )
