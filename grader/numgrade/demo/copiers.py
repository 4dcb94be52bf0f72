"""The two simulated students of whom one copied the other, for `grade similar` to find."""

import re
from collections.abc import Sequence

from numgrade.templating import TEMPLATES

COPIERS = ("student-017", "student-142")
_HABIT = """
def tidy(answer):
    if isinstance(answer, (list, tuple)):
        return type(answer)(tidy(part) for part in answer)
    if isinstance(answer, np.ndarray) and answer.dtype.kind == "f":
        largest = np.abs(answer[np.isfinite(answer)]).max(initial=1)
        return np.floor(answer / largest * 500) * largest / 500
    if isinstance(answer, float):
        return np.floor(answer * 500) / 500
    return answer
"""
_WRAPPER = "def {0}(*given, right={0}, **named):\n    return tidy(right(*given, **named))"
_RENAMED = {"tidy": "clean_up", "answer": "result", "largest": "top", "given": "values"}


def example_pair(functions: Sequence[str]) -> tuple[str, str] | None:
    """The example of `grade new` has a pair that was written for it."""
    original, copy = (
        (TEMPLATES / "demo" / name).read_text(encoding="utf-8")
        for name in ("original.txt", "copy.txt")
    )
    defined = set(re.findall(r"^def (\w+)", original, re.MULTILINE))
    return (original, copy) if defined == set(functions) else None


def habit(copier: int) -> str:
    """A helper that nobody else has."""
    return _disguised(_HABIT.strip(), copier)


def wrapper(name: str, is_variable: bool, copier: int) -> str:
    """Code that puts an answer through that helper."""
    return _disguised("{0} = tidy({0})" if is_variable else _WRAPPER, copier).format(name)


def _disguised(code: str, copier: int) -> str:
    return re.sub(r"\w+", lambda word: _RENAMED.get(word[0], word[0]), code) if copier else code
